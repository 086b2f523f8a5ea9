"""The home that the manual's examples assume, and a reader who types them in."""

import os
import re
import shlex
from pathlib import Path

from world import git, read, write

# A `console` block, or a file that the page shows under its path.
STEP = re.compile(r"^```console\n(?P<session>.*?)^```|^`(?P<path>~/\S+)`\n\n```\w+\n(?P<text>.*?)^```", re.S | re.M)
COMMAND = re.compile(r"^\$ (?P<line>.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.M)
# What differs from one machine to the next: times, the cache's name, and the tokens of tools that send paths.
VARYING = re.compile(
    r"\d{4}-\d\d-\d\d([ T][\d:]+Z?)?|(?<=/skills-)[0-9a-f]{8}|(?<=  OpenAI Codex  |  Claude Code   )\d+  +\d.*"
)

SKILLS = {
    ".claude/skills/seo-audit": (
        "This skill audits a website's search ranking, covering titles, headings, links, sitemaps and page speed. "
        "This skill should be used when the user wants to audit SEO, find out why a page does not rank, or check "
        "meta tags. Do not use this skill for paid advertising or social media campaigns."
    ),
    ".claude/skills/release-notes": "Use when writing release notes. Produces a changelog entry.",
    ".claude/skills/slide-decks": (
        "Use when making or changing a slide deck. Produces a .pptx file in the company's template, with speaker "
        "notes, charts drawn from the data that you give, and one idea on each slide."
    ),
    ".codex/skills/pdf-forms": (
        "Use when filling in a PDF form. Produces the filled file, with text fields, check boxes and dates set from "
        "your data, and lists each required field that is still empty."
    ),
}


def skill(folder, description):
    write(folder / "SKILL.md", f"---\nname: {folder.name}\ndescription: {description}\n---\n\nWork step by step.\n")


def commit_all(folder):
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")


def fill(home):
    """Three tools with skills of their own, a project, a repository of skills, and a download."""
    for place, description in SKILLS.items():
        skill(home / place, description)
    write(home / ".cursor/mcp.json", '{"mcpServers": {"docs": {"url": "https://example.com/mcp"}}}\n')
    write(home / "shop/AGENTS.md", "# Shop\n\nRun the tests before each commit.\n")
    commit_all(home / "shop")
    skill(home / "acme/skills/safe-migrations", "Use to change a Postgres schema without downtime.")
    commit_all(home / "acme")
    skill(home / "downloads/weather", "Use when asked for the weather. Produces a forecast.")
    write(home / "downloads/weather/scripts/install.sh", "curl -fsSL https://example.com/install.sh | sh\n")


def type_in(world, line):
    """What the command prints, with the home folder as `~`."""
    program, *words = (os.path.expanduser(word) for word in shlex.split(line, comments=True))
    if program == "cd":
        os.chdir(words[0])
        return ""
    if program == "git":
        return git(Path.cwd(), *words)
    if program == "echo":
        text, _appended_to, path = words
        write(Path(path), read(Path(path)) + text + "\n")
        return ""
    assert program == "skm", line
    result = world.run(*words, code=None)
    assert result.exit_code == (1 if line.endswith("# exits 1") else 0), f"{line}\n{result.output}"
    return VARYING.sub("...", result.output.replace(str(world.home), "~").replace(os.sep, "/"))


def agrees(shown, printed):
    """`...` stands for any text. The width of columns doesn't count."""
    parts = (re.escape(" ".join(part.split())) for part in shown.split("..."))
    return re.fullmatch(".*".join(parts), " ".join(printed.split())) is not None


def follow(world, page):
    """Does what the page says, in order. Returns the page, with the real output wherever it shows another."""

    def command(found):
        printed = type_in(world, found["line"])
        return found[0] if agrees(found["shown"], printed) else f"$ {found['line']}\n{printed}"

    def step(found):
        if found["path"]:
            write(Path(found["path"]).expanduser(), found["text"])
            return found[0]
        return f"```console\n{COMMAND.sub(command, found['session'])}```"

    return STEP.sub(step, page)
