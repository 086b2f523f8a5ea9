"""A temporary home and project, filled by the real `skm`."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pytest
import yaml

from . import packs
from .clients import TOOLS
from .machine import Machine
from .offline import Offline

CORPUS = Path(__file__).resolve().parents[2] / "shared/corpus"
# Other clients read the folders of Claude Code and Cursor, which could double a skill.
EVERY_TOOL = (*TOOLS, "claude-code", "cursor")
_FRONTMATTER = re.compile(r"\A---\n(.*?\n)---\n", re.S)
_LEFT_OUT = re.compile(r"keeps the name, and '(\S+)' is left out")
_BLOCK = re.compile(r"^<!-- skills-manager/\d+ begin id=(\S+) .*?^<!-- skills-manager end \1 -->$", re.M | re.S)


class Delivery(Machine):
    def __init__(self, folder: Path, offline: Offline) -> None:
        super().__init__(folder, offline)
        self.user_level = self.lean = False
        self.left_out: set[str] = set()
        self.notes: list[str] = []
        packs.write_library(self.root)
        packs.write_foreign_skills(folder / "foreign")
        self.skm("import", folder / "foreign")

    def import_corpus(self) -> None:
        if not CORPUS.is_dir():
            pytest.skip("There is no corpus at ../shared/corpus.")
        assert json.loads(self.skm("import", CORPUS, "--json"))["imported"]

    def lift_budget(self) -> None:
        """Leave only the tools' own size limits."""
        path = self.root / "config.yaml"
        config = yaml.safe_load(path.read_bytes())
        config.setdefault("token_budget", {})["max_inject_tokens"] = 1_000_000
        path.write_text(yaml.safe_dump(config), encoding="utf-8")

    def deliver(self, tools: tuple[str, ...] = EVERY_TOOL, user_level: bool = False, lean: bool = False) -> None:
        self.user_level, self.lean = user_level, lean
        scope = ["--user"] if user_level else ["--project", self.project]
        self.skm("tools", "enable", *tools, *scope)
        self.skm("enable", "--all", *scope)
        if lean:
            self.skm("delivery", "lean", *scope)
        # Two problems are to be expected, and exit 1: an always pack that steps down, and two packs under one name.
        report = json.loads(self.skm("sync", "--json", exits=(0, 1)))
        problems = [one["message"] for scope in report["scopes"] for one in (*scope["problems"], *scope["conflicts"])]
        self.notes = [note["message"] for scope in report["scopes"] for note in scope["notes"]]
        self.left_out = {found[1] for found in map(_LEFT_OUT.search, problems) if found}
        assert [one for one in problems if "should always load" not in one and not _LEFT_OUT.search(one)] == []

    def pack_ids(self) -> list[str]:
        ids = sorted({pack["id"] for pack in json.loads(self.skm("list", "--json"))} - self.left_out)
        assert len(ids) >= packs.COUNT
        return ids

    def manual_ids(self) -> set[str]:
        return {pack["id"] for pack in json.loads(self.skm("list", "--json")) if pack["load"] == "manual"}

    def count_by_pack(self, names: Iterable[str]) -> Counter[str]:
        """How often each pack's id is among `names`. An imported skill is listed by the name that it came with."""
        listed = json.loads(self.skm("list", "--json"))
        id_of = {pack["typed"]: pack["id"] for pack in listed} | {pack["id"]: pack["id"] for pack in listed}
        return Counter(id_of.get(name, name) for name in names)

    def files(self, pattern: str) -> list[Path]:
        """Found by name, wherever they are, so that a file in a place that no client reads counts too."""
        top = self.home if self.user_level else self.project
        return sorted(path for path in top.rglob(pattern) if not path.is_relative_to(self.root))

    @property
    def agents_md(self) -> Path:
        return self.home / ".codex/AGENTS.md" if self.user_level else self.project / "AGENTS.md"


def split(path: Path) -> tuple[dict, str]:
    """Frontmatter and body, read without the code under test."""
    text = path.read_text(encoding="utf-8")
    found = _FRONTMATTER.match(text)
    return (yaml.safe_load(found[1]), text[found.end() :]) if found else ({}, text)


def pack_of(path: Path) -> str:
    """The id in a delivered file's header, or else the file's path."""
    found = re.search(r"skills-manager/\d+ (?:as=.+ )?id=(\S+)", path.read_text(encoding="utf-8"))
    return found[1] if found else str(path)


def blocks(path: Path) -> dict[str, str]:
    """Each pack's block in a shared file, markers included."""
    text = path.read_text(encoding="utf-8")
    found = {block[1]: block[0] for block in _BLOCK.finditer(text)}
    assert len(found) == len(re.findall(r"^<!-- skills-manager/\d+ begin ", text, re.M))
    return found
