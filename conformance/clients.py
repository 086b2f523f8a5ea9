"""Asking each client what it loads."""

import json
import platform
import re
from pathlib import Path
from typing import NamedTuple

from .offline import Offline

TOOLS = ("codex", "gemini-cli", "copilot", "opencode", "cline")
PROCESSOR = "arm64" if platform.machine() == "aarch64" else "x64"
_GEMINI_SKILL = re.compile(r"^(\S+) \[(\w+)\][^\n]*\n  Description: (.*?)\n  Location: +([^\n]+)$", re.M | re.S)
_CODEX_ANSWER = re.compile(r'^\{"id":2,.*\n', re.M)


class Skill(NamedTuple):
    name: str
    description: str
    path: Path


class Clients:
    """The five clients, as a user with this home sees them in this folder."""

    def __init__(self, offline: Offline, home: Path, cwd: Path) -> None:
        self._offline, self._home, self._cwd = offline, home, cwd

    def skills(self, tool: str) -> list[Skill]:
        """The enabled skills, less the client's built-in ones."""
        ask = {
            "codex": self._codex_skills,
            "gemini-cli": self._gemini_skills,
            "copilot": self._copilot_skills,
            "opencode": self._opencode_skills,
            "cline": self._cline_skills,
        }
        return ask[tool]()

    def codex_prompt(self) -> str:
        """All the text that Codex would send to the model."""
        items = self._json("codex", "debug", "prompt-input", "hi")
        return "\n".join(part.get("text", "") for item in items for part in item.get("content", []))

    def copilot_rules(self) -> list[tuple[Path, list[str]]]:
        """Each instruction file, with its `applyTo`."""
        rows = self._json("copilot", "instruction", "list", "--json")
        return [(self._path(row["sourcePath"]), row.get("applyTo", [])) for row in rows if not row["defaultDisabled"]]

    def cline_rules(self) -> list[tuple[Path, str]]:
        """Each rule file, with its text."""
        rows = self._json("cline", "config", "rules", "--json")
        return [(self._path(row["path"]), row["instructions"]) for row in rows]

    def ask_codex(self, method: str, **parameters: object) -> tuple[dict, str]:
        """The app server's listing for this folder, and all that it printed."""
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "conformance", "version": "0"}}},
            {"method": "initialized"},
            {"id": 2, "method": method, "params": {"cwds": [str(self._cwd)], **parameters}},
        ]
        request = "".join(f"{json.dumps(message)}\n" for message in messages)
        output = self._offline.run(
            ["codex", "app-server"], self._home, self._cwd, request, lambda text: bool(_CODEX_ANSWER.search(text))
        )
        [listing] = json.loads(_CODEX_ANSWER.findall(output)[0])["result"]["data"]
        return listing, output

    def _codex_skills(self) -> list[Skill]:
        listing, _ = self.ask_codex("skills/list", forceReload=True)
        print(f"Codex rejected: {listing['errors']}")
        return self._read([row for row in listing["skills"] if row["scope"] in ("repo", "user") and row["enabled"]])

    def _gemini_skills(self) -> list[Skill]:
        found = _GEMINI_SKILL.findall(self._offline.run(["gemini", "skills", "list"], self._home, self._cwd))
        return [Skill(name, text, self._path(path)) for name, state, text, path in found if state == "Enabled"]

    def _copilot_skills(self) -> list[Skill]:
        rows = self._json("copilot", "skill", "list", "--json")
        ours = [row for row in rows if row["source"] != "builtin" and row["enabled"]]
        return self._read([{**row, "path": f"{row['path']}/SKILL.md"} for row in ours])

    def _opencode_skills(self) -> list[Skill]:
        # The `opencode` launcher is set up by an install script, and those are not run.
        rows = self._json(str(self._offline.modules / f"opencode-linux-{PROCESSOR}/bin/opencode"), "debug", "skill")
        return self._read([{**row, "path": row["location"]} for row in rows if row["location"] != "<built-in>"])

    def _cline_skills(self) -> list[Skill]:
        return self._read(self._json("cline", "config", "skills", "--json"))

    def _read(self, rows: list[dict]) -> list[Skill]:
        return [Skill(row["name"], row.get("description", ""), self._path(row["path"])) for row in rows]

    def _path(self, shown: str) -> Path:
        return self._home / shown[2:] if shown.startswith("~/") else self._cwd / shown

    def _json(self, *command: str) -> list[dict]:
        return json.loads(self._offline.run(list(command), self._home, self._cwd))
