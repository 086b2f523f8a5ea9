"""Plugins on a machine: a set of our own with every kind of pack, the real ones, and a search for dead paths."""

import json
import os
import re
import sys
import tarfile
from pathlib import Path

import pytest
import yaml

from . import fixture_server
from .arrivals import ARCHIVES, skill
from .machine import Machine, put
from .offline import SETTINGS, Offline
from .sessions import TOKEN, Sessions

_PATH = re.compile(r"(?<![\w/:.-])(?:\$\{CLAUDE_PLUGIN_ROOT\}|[\w.-]+)(?:/[\w.-]*[\w-])+")
_SERVER = {"command": sys.executable, "args": ["server.py"], "env": {"FIXTURE_TOKEN": "${FIXTURE_TOKEN}"}}
_KIT = {
    "migrate/SKILL.md": skill("migrate"),
    "plan/skill.yaml": "format: 2\ndescription: Use to try plan.\nload: manual\n",
    "plan/instructions.md": "Make a plan for $ARGUMENTS.\n",
    "seed/skill.yaml": "format: 2\ndescription: Use to try seed.\nload: manual\ntyped: db:seed\n",
    "seed/instructions.md": "Seed $ARGUMENTS.\n",
    "reader/skill.yaml": "format: 2\nkind: subagent\ndescription: Use to try reader.\nallow: [read, mcp:tracker]\n",
    "reader/instructions.md": "You are the reader.\n",
    "noting/skill.yaml": (
        "format: 2\nkind: hook\ndescription: Notes.\nhooks: {UserPromptSubmit: [{command: scripts/note.sh}]}\n"
    ),
    "noting/scripts/note.sh": '#!/bin/sh\necho fired >> "$HOME/hook.log"\n',
    "tracker/skill.yaml": json.dumps({"format": 2, "kind": "mcp", "description": "Tracks."} | {"server": _SERVER}),
    "tracker/server.py": Path(fixture_server.__file__)
    .read_text(encoding="utf-8")
    .replace("sys.argv[1]", 'os.path.expanduser("~/tracker.log")'),
}


class PluginMachine(Machine):
    def __init__(self, folder: Path, offline: Offline) -> None:
        super().__init__(folder, offline)
        self._env["FIXTURE_TOKEN"] = TOKEN
        self.source, self.sessions = folder / "the source", Sessions(offline, self.home, self.project)
        trust = f'[projects.{json.dumps(str(self.project))}]\ntrust_level = "trusted"\n'
        codex = SETTINGS[".codex/config.toml"].replace("plugins = false", "plugins = true") + trust
        put(self.home, SETTINGS | {".codex/config.toml": codex})
        self.skm("tools", "enable", "claude-code", "codex", "--project", self.project)

    def export_kit(self) -> None:
        put(self.root / "skills/custom", _KIT)
        self.skm("set", "add", "kit", *sorted({name.partition("/")[0] for name in _KIT}))
        self.skm("export", "--plugin", "kit", "-o", self.source)

    def unpack(self, archive: str) -> None:
        if not (ARCHIVES / f"{archive}.tar.gz").exists():
            pytest.skip("There are no repositories at ../shared/repos.")
        with tarfile.open(ARCHIVES / f"{archive}.tar.gz") as packed:
            packed.extractall(self.source.parent, filter="data")
        (self.source.parent / archive).rename(self.source)
        self.commit()

    def commit(self) -> None:
        for step in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message", "Change"]):
            self.git("-C", self.source, *step)

    def add(self, plugin: str) -> None:
        self.skm("add", self.source, "--plugin", plugin, "--enable", "--yes", "--project", self.project)

    def install(self, tool: str, plugin: str, source: Path | None = None) -> None:
        """With the client's own commands."""
        source = source or self.source
        market = json.loads((source / ".claude-plugin/marketplace.json").read_bytes())["name"]
        for arguments in (
            ["marketplace", "add", str(source)],
            ["add" if tool == "codex" else "install", f"{plugin}@{market}"],
        ):
            print(self.sessions.command(tool, "plugin", *arguments)[:2])

    def claude_code_starts_with(self, *options: str) -> dict:
        """Its `skills`, `slash_commands`, `agents`, `mcp_servers` and `tools`."""
        events = map(json.loads, self.sessions.prompt("claude-code", *options).output.splitlines())
        return next(event for event in events if event.get("subtype") == "init")

    def take_log(self, name: str) -> list[str]:
        """What the `hook` or the `tracker` has noted since the last look."""
        log = self.home / f"{name}.log"
        lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines

    def dead_paths(self, root: Path) -> list[str]:
        """Each path in delivered Markdown that leads to something in the plugin at `root`, but not from the copy."""
        dead = []
        for note in (self.root / "skills").rglob(".skm-source.yaml"):
            came = yaml.safe_load(note.read_bytes())
            if "#" not in came["path"] and (original := self.source / came["path"]).is_relative_to(root):
                copies = self._copies_of(note.parent.name)
                assert copies, f"{note.parent.name} was not delivered"
                for file, folder in copies:
                    dead += _dead_in(file, folder, original if original.is_dir() else original.parent, root)
        return dead

    def _copies_of(self, pack: str) -> list[tuple[Path, Path]]:
        """Each Markdown file, with the folder at which the pack's paths start."""
        others = self.project / ".agents/command-files" / pack
        folders = [others, *self.project.glob(f".*/skills/{pack}")]
        single = [*self.project.glob(f".*/agents/{pack}.*"), *self.project.glob(f".*/commands/{pack}.md")]
        return [(file, folder) for folder in folders for file in folder.rglob("*.md")] + [
            (file, others) for file in single
        ]


def _dead_in(file: Path, folder: Path, original: Path, root: Path) -> list[str]:
    below = file.parent.relative_to(folder) if file.is_relative_to(folder) else Path()
    starts = [original / below, original, root]
    if below.parts[:1] == ("bundled",):  # it came from elsewhere in the plugin
        starts += [above.joinpath(*below.parts[1:]) for above in original.parents if above.is_relative_to(root)]

    def leads_somewhere(path: str, folders: list[Path]) -> bool:
        return any(os.path.exists(os.path.normpath(start / path)) for start in folders)

    return [
        f"{file}: {path}"
        for path in _PATH.findall(file.read_text(encoding="utf-8"))
        if not leads_somewhere(path, [file.parent, folder])
        if path.startswith("bundled/")
        or leads_somewhere(path.replace("${CLAUDE_PLUGIN_ROOT}", str(root)), starts[:1] if "../" in path else starts)
        or ("../" in path and leads_somewhere(path, starts[3:]))
    ]
