"""A tool is its row in `tools.yaml` and at most one module in `adapters/by_tool/`. Few other files may name one.

A file names a tool if its code has one of these:

- a string without spaces in which a tool's word stands: an id (`"codex"`), a place (`".claude/skills"`, `"CLAUDE.md"`)
  or a variable (`"CODEX_HOME"`);
- a string that is a tool's display name and nothing else;
- a name in which a tool's word stands (`CLAUDE`, `codex_list`), imported modules included.

The words come from the table's ids and folders. Comments, docstrings and sentences are prose, and don't count.
"""

import ast
import re
from pathlib import Path

import pytest
import yaml

from skills_manager.adapters import by_tool, tools

SOURCE = Path(__file__).parents[1] / "app" / "skills_manager"
BASE = Path(tools.__file__).parents[1] / "base"
ROWS = yaml.safe_load(tools.TABLE.read_text(encoding="utf-8"))
MOST_FILES = 8

# Everyday words of English or of Qt. They count only as a whole string, or as a folder with a dot in front.
EVERYDAY = {"cursor", "continue", "amp", "augment", "command", "inference"}
FIRST_WORDS = {tool_id.split("-")[0] for tool_id in ROWS}
PLAIN_WORDS = FIRST_WORDS - EVERYDAY
WHOLE_STRINGS = {*ROWS, *(row["name"] for row in ROWS.values())}
FOLDERS = {
    found
    for row in ROWS.values()
    for found in re.findall(r"""['/](\.[a-z][\w-]*)""", repr([row.get(key) for key in ("detect", "project", "user")]))
} - {".agents", ".config", ".local", ".github"}


def has_a_tools_word(text: str) -> bool:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text.replace("OpenCode", "Opencode"))
    return any(word.lower() in PLAIN_WORDS for word in words)


def string_names_a_tool(text: str) -> bool:
    if text in WHOLE_STRINGS:
        return True
    if " " in text:
        return False
    return has_a_tools_word(text) or any(part in FOLDERS for part in text.split("/"))


def tools_named_in(code: str) -> set[str]:
    named = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Constant):
            if isinstance(node.value, str) and string_names_a_tool(node.value):
                named.add(node.value)
            continue
        names = (getattr(node, field, None) for field in ("id", "attr", "name", "arg", "module"))
        named.update(name for name in names if isinstance(name, str) and has_a_tools_word(name))
    return named


def files_that_name_a_tool() -> dict[str, set[str]]:
    files = [*SOURCE.rglob("*.py"), *BASE.rglob("*.py")]
    named = {
        file.as_posix().rpartition("skills_manager/")[2]: tools_named_in(file.read_text("utf-8")) for file in files
    }
    return {path: names for path, names in sorted(named.items()) if names}


@pytest.mark.parametrize(
    "code",
    [
        'tool == "cursor"',
        'name == "Claude Code"',
        'f"{home}/.cursor/rules"',
        'files = ("AGENTS.md", "GEMINI.md")',
        'os.environ.get("CODEX_HOME")',
        "from tool_settings import CLAUDE",
        "def _for_codex(): ...",
        "class OpenCodeRules: ...",
    ],
)
def test_this_counts_as_naming_a_tool(code):
    assert tools_named_in(code)


@pytest.mark.parametrize("code", ['tr("Restart Codex.")', "cursor = 1  # as in Claude Code", '".agents/skills"'])
def test_this_does_not(code):
    assert not tools_named_in(code)


def test_few_files_outside_the_adapters_name_a_tool():
    files = files_that_name_a_tool()
    assert len(files) <= MOST_FILES, files


def test_each_module_belongs_to_a_row():
    modules = {file.stem for file in Path(by_tool.__file__).parent.glob("[!_]*.py")}
    assert {name.replace("_", "-") for name in modules} <= ROWS.keys()
