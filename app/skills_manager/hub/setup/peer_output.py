"""Finds the output of ruler or rulesync that packs can take the place of, and makes the writes that remove it."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from skills_manager.adapters.documents.marked_text import MarkedText
from skills_manager.base import disk, remedies
from skills_manager.base.language import tr
from skills_manager.base.paths import posix, read_text, real, relative, within
from skills_manager.base.problem import Problem
from skills_manager.hub.workspace import Workspace
from skills_manager.library.other_managers import peer_sources
from skills_manager.library.other_managers.peer_edits import Edits
from skills_manager.library.other_managers.peer_settings import Settings
from skills_manager.library.other_managers.peers import Output, Peer
from skills_manager.settings.toolbox import Toolbox
from skills_manager.sync import writer
from skills_manager.sync.records import Step
from skills_manager.sync.writer import Batch, Write


class Removal(NamedTuple):
    paths: list[str]
    """Files, skill folders and links, with the links above them followed."""
    batches: list[Batch]
    notes: list[Problem]
    outputs: dict[str, Output]
    """What goes, by each path under which a tool read it."""


def removal(
    workspace: Workspace, peer: Peer, settings: Settings, places: Sequence[str], brought: Collection[str]
) -> Removal:
    """What is in `places` goes, if nobody has edited it and all its sources are among `brought`."""
    result, edits = Removal([], [], [], {}), Edits(peer)
    for path in dict.fromkeys(path for place in (*places, *settings.output_paths) for path in _at(peer, place)):
        link = _link_to_sources(peer, path)
        target = link or real(f"{peer.root}/{path}")
        if not (output := peer.output_at(path)):
            continue
        if reason := _reason_to_leave(edits, path, output, brought):
            result.notes.append(reason)
            continue
        result.outputs[path] = output
        if target not in result.paths:
            result.paths.append(target)
            aside = Batch([writer.move(link, workspace.state.aside(link), peer.root)]) if link else None
            result.batches.append(aside or _removing(peer.root, target))
    return result


def places_of(toolbox: Toolbox, tools: Sequence[str], folders: Collection[str]) -> list[str]:
    """Where these tools read, in each of `folders`, which are like `api/` or ''."""
    places: list[str] = []
    for tool in tools:
        usual = toolbox.native_places(tool, user=False)
        places += [*usual.all_read(), usual.local, *toolbox.tools[tool].peer_places]
    return [folder + place for folder in folders for place in dict.fromkeys(places) if place]


def _at(peer: Peer, place: str) -> Iterator[str]:
    """The skill folders in a place, or else its files."""
    full = posix(os.path.normpath(f"{peer.root}/{place}"))
    if not within(full, peer.root) or not peer.boundary.lets(full):
        return
    if place.endswith("skills"):
        yield from (relative(folder, peer.root) for folder in peer_sources.skill_folders(peer.boundary, full))
    elif os.path.isdir(full):
        yield from (f"{place}/{name}" for name in sorted(disk.walk(full)) if not name.startswith("skills/"))
    elif os.path.isfile(full):
        yield place


def _link_to_sources(peer: Peer, path: str) -> str:
    """The link at or above `path` by which a tool reads the sources themselves, or ''. Only that link may go."""
    names = path.split("/")
    for depth in range(1, len(names) + 1):
        so_far = "/".join([peer.root, *names[:depth]])
        if f"/.{peer.program}/" in f"/{relative(real(so_far), peer.root)}/":
            return f"{real(os.path.dirname(so_far))}/{names[depth - 1]}"
    return ""


def _reason_to_leave(edits: Edits, path: str, output: Output, brought: Collection[str]) -> Problem | None:
    peer = edits.peer
    if edits.found_in(path, output):
        text = tr("This differs from what {program} generates, so it is not replaced.", program=peer.program)
        fix = remedies.COPY_EDITS_THEN_SYNC
        return Problem(text, path=f"{peer.root}/{path}", fix=fix)
    if not all(source.path in brought or not source.body.strip() for source in output.sources):
        return Problem(tr("This is not replaced, since its source was not brought over."), path=f"{peer.root}/{path}")
    return None


def _removing(project: str, path: str) -> Batch:
    if not os.path.isdir(path):
        text = read_text(path) or ""
        ours = "\n".join(block.text for block in MarkedText(text).blocks)
        return writer.edit(path, text, ours or None, project)
    files = ((f"{path}/{name}", disk.read(f"{path}/{name}")) for name in disk.walk(path))
    return Batch([Write(Step(project, file, found.digest, users=True)) for file, found in files if found])
