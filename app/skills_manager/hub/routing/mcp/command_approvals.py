"""Approvals for running a pack's commands. Each is for one path, and ends when the content there changes."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from skills_manager.adapters import ids
from skills_manager.base import disk
from skills_manager.base.language import tr
from skills_manager.base.paths import real
from skills_manager.base.problem import Problem
from skills_manager.execution import template
from skills_manager.hub.routing.mcp import catalogue
from skills_manager.hub.routing.mcp.options import Options
from skills_manager.hub.workspace import Workspace
from skills_manager.library.serving.served_skill import Skill
from skills_manager.sync.facts import MAY_RUN_COMMANDS
from skills_manager.sync.records import Toggle
from skills_manager.sync.writer import Writer

# All else counts, also what a pack's delivery leaves out: a script may load `.env`, `node_modules` or bytecode.
_INERT = frozenset((".git", ".hg", ".svn", ".DS_Store", "Thumbs.db", "desktop.ini"))
MAX_FOLDERS = 10_000


class PackCommands(NamedTuple):
    id: str
    path: str
    commands: list[str]
    approved: bool


def commands(name: str, scope_id: str) -> PackCommands:
    """A pack's commands, and whether they may run. `name` is a pack, on or off, or a skill in the SKILL2MCP folders."""
    with Workspace.reading() as workspace:
        [skill] = _named(workspace, [name], scope_id)
    found = template.commands(skill.text)
    return PackCommands(skill.name, skill.path, found, is_approved(skill))


def set_approved(names: Sequence[str] | None, scope_id: str, approved: bool) -> list[PackCommands]:
    """Approves or revokes commands. None means every pack that is served in the scope and holds commands."""
    with Workspace.writing("approve" if approved else "revoke") as (workspace, run):
        skills = _named(workspace, names, scope_id)
        for skill in skills:
            set_in(run, scope_id, skill, approved)
        return [PackCommands(skill.name, skill.path, template.commands(skill.text), approved) for skill in skills]


def set_in(run: Writer, scope_id: str, skill: Skill, approved: bool) -> None:
    """Approves or revokes one skill's commands, as part of `run`."""
    content = _content_hash(skill) if approved else ""
    if run.state.get(MAY_RUN_COMMANDS, catalogue.approval_key(skill.path)) != content:
        run.state.put(MAY_RUN_COMMANDS, content, catalogue.approval_key(skill.path))
        key = f"exec {content[:12] or 'revoked'} {real(skill.path)}"
        toggle = Toggle(scope_id, "approved" if approved else "revoked", skill.info.id, skill.info.version, key=key)
        run.run.toggles.append(toggle)


def is_approved(skill: Skill, workspace: Workspace | None = None) -> bool:
    """Whether the skill's present content is approved.

    With no `workspace`, the lock is released before the files are read.
    """
    with contextlib.nullcontext(workspace) if workspace else Workspace.reading() as opened:
        approved = opened.state.get(MAY_RUN_COMMANDS, catalogue.approval_key(skill.path))
    return bool(approved) and approved == _content_hash(skill)


def _named(workspace: Workspace, names: Sequence[str] | None, scope_id: str) -> list[Skill]:
    """A name means what the server would serve by it."""
    problems: list[Problem] = []
    served = catalogue.gather(workspace, Options.from_environment(scope_id), problems.append)
    if names is None:
        return [skill for skill in served.skills.values() if template.commands(skill.text)]
    return [
        served.get(name) or served.get(ids.from_name(name)) or Skill.of(workspace.find(name, scope_id))
        for name in names
    ]


def _content_hash(skill: Skill) -> str:
    """Hashes the skill's files and the text that was already read, so that what runs is what was compared."""
    whole = sha256(skill.info.digest.encode())
    try:
        for entry in _entries(skill.path) if os.path.isdir(skill.path) else ():
            target = os.readlink(entry.path) if entry.is_symlink() else ""
            found = disk.read(entry.path) if entry.is_file() else None
            whole.update(ascii((entry.path[len(skill.path) :], target, found and found.digest)).encode())
    except OSError as error:
        raise Problem.from_os(error) from None
    return whole.hexdigest()


def _entries(top: str) -> Iterator[os.DirEntry[str]]:
    """Every entry under `top`. Linked folders are followed, each once."""
    folders, seen = [top], {real(top)}
    while folders:
        with os.scandir(folders.pop()) as listing:
            entries = sorted((entry for entry in listing if entry.name not in _INERT), key=lambda entry: entry.name)
        yield from entries
        for entry in entries:
            if entry.is_dir() and (target := real(entry.path)) not in seen:
                seen.add(target)
                folders.append(entry.path)
        if len(seen) > MAX_FOLDERS:
            message = tr("This reaches more than the limit of {limit:,} folders for an approval.", limit=MAX_FOLDERS)
            raise Problem(message, path=top)
