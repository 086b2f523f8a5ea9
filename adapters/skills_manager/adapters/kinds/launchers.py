"""Which words of a server's command line say what it runs, behind launchers such as `npx`, `uvx` or `docker run`."""

from __future__ import annotations

import re

_CONTAINERS = frozenset(("docker", "podman", "nerdctl", "finch", "container", "docker-compose"))
_LEADS_ON = _CONTAINERS | {
    *("npx", "pnpx", "bunx", "dnx", "uvx", "npm", "pnpm", "yarn", "bun", "deno", "node", "tsx", "ts-node"),
    *("uv", "pipx", "poetry", "python", "py", "go", "cargo", "dotnet", "java", "jbang", "ruby", "php"),
    *("env", "sudo", "cmd", "wsl", "sh", "bash", "zsh", "pwsh", "powershell", "mcp-proxy", "supergateway"),
    *("run", "exec", "dlx", "x", "tool", "compose", "/c", "/d", "/s", "--", "--stdio", "--entrypoint"),
}
"""Programs and their commands that start whatever is named after them."""
_TAKES_NO_VALUE = re.compile(r"-(?:y|i|t|it|ti|q|A|m|c|jar|-yes|-rm|-init|-interactive|-quiet|-silent)")
_VERSION = re.compile(r"(?<=.)(?:@|==)[\w.^~-]+$")
_TAG = re.compile(r"(?::[\w.-]+)?(?:@sha256:\w+)?$")


def what_runs(words: list[str]) -> list[str]:
    """The words up to the package, image or script, without its version.

    A word after an unknown flag may be that flag's value or the package, so it counts, and so does the next.
    """
    counted: list[str] = []
    is_open, in_container, before = True, False, ""
    for word in words:
        program = re.sub(r"[\d.]*(?:\.exe|\.cmd)?$", "", re.split(r"(?<=.)[/\\]", word.lower())[-1])
        if program in _LEADS_ON or word in _LEADS_ON:
            is_open, in_container = True, in_container or program in _CONTAINERS
            counted.append(word)
        elif not is_open or _only_passes_a_variable(before, word):
            pass
        elif word.startswith("-"):
            counted += [_VERSION.sub("", word)] if "=" in word else []
        elif not counted or _may_take_a_value(before) or re.match(r"\w+=(?!=)", word):
            counted.append(_VERSION.sub("", word) if counted else word)
        else:
            counted.append(_TAG.sub("", word, count=1) if in_container else _VERSION.sub("", word))
            # `ssh HOST COMMAND` and `docker exec CONTAINER COMMAND` name a place first.
            is_open = words[0] == "ssh" or (in_container and "exec" in counted)
        before = word
    return counted


def _may_take_a_value(word: str) -> bool:
    return word.startswith("-") and word != "--" and "=" not in word and not _TAKES_NO_VALUE.fullmatch(word)


def _only_passes_a_variable(before: str, word: str) -> bool:
    return before in ("-e", "--env") and bool(re.fullmatch(r"[A-Z_][A-Z\d_]*(?:=\$\{\w+\})?", word))
