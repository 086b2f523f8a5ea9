"""Packs as standard skill folders, with nothing of ours in them."""

from __future__ import annotations

import os
import tempfile
import zipfile
from collections import Counter
from collections.abc import Sequence

from skills_manager.adapters import typed_names
from skills_manager.adapters.pack import MANUAL, SKILL
from skills_manager.base import disk
from skills_manager.base.atomic import Copy
from skills_manager.base.language import tr
from skills_manager.base.paths import real, within
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.delivery.skill_folder import SkillFolder
from skills_manager.hub.workspace import Workspace
from skills_manager.library.catalog import Stored
from skills_manager.library.pack_files import Files, PackFile, chunks_of, with_modes
from skills_manager.sync import writer
from skills_manager.sync.records import Step
from skills_manager.sync.writer import Batch, Write, Writer


def export(names: Sequence[str], target: str, scope_id: str) -> tuple[list[str], list[Problem]]:
    """Exports the named packs, or all if none is named.

    A `target` that ends in .zip is an archive. Returns the packs, and the files left out.
    """
    with Workspace.writing("export") as (workspace, run):
        packs = [workspace.find(name, scope_id) for name in names] or list(workspace.scope(scope_id).packs.values())
        target, is_zip = real(target), target.lower().endswith((".zip", ".skill"))
        named = _by_folder_name(packs)
        folders = {
            name: _as_skill(stored) if stored.info.kind == SKILL else _as_pack(stored) for name, stored in named.items()
        }
        if within(target, workspace.paths.root):
            raise UsageProblem(tr("That is inside the library."), path=target, fix=tr("Name a place outside it."))
        if there := next(filter(os.path.lexists, [target] if is_zip else [f"{target}/{key}" for key in folders]), None):
            raise UsageProblem(
                tr("Something is there already, so nothing was exported."), path=there, fix=tr("Name another place.")
            )
        if is_zip:
            _write_zip(run, target, folders)
        else:
            run.must(*(writer.new_folder(f"{target}/{key}", with_modes(files), key) for key, files in folders.items()))
        return [stored.info.id for stored in named.values()], [
            problem for stored in packs for problem in stored.left_out()
        ]


def _by_folder_name(packs: list[Stored]) -> dict[str, Stored]:
    """Each pack under its typed name. Those that share one go by their ids."""
    by_id = {stored.info.id: stored for stored in packs}
    names = {key: typed_names.flat(stored.info) for key, stored in by_id.items()}
    wanted = Counter(name for key in by_id for name in {key, names[key].casefold()})
    return {names[key] if wanted[names[key].casefold()] == 1 else key: stored for key, stored in by_id.items()}


def _as_skill(stored: Stored) -> Files:
    """A manual pack gets both marks, since any tool may come to read it."""
    folder = SkillFolder(stored, policy=stored.info.load == MANUAL)
    files = {file.path: PackFile(folder.content(file), file.executable, file.private) for file in folder.files}
    return {"SKILL.md": PackFile(folder.draft().content.encode(), False, stored.info.private)} | files


def _as_pack(stored: Stored) -> Files:
    """Subagents, servers and hooks have no standard form, so they go as they are here, for `import` or `add`."""
    return stored.source.shared_files()


def _write_zip(run: Writer, target: str, folders: dict[str, Files]) -> None:
    """Whoever can read the archive can read all that is in it, so one private file makes it private."""
    entries = {f"{key}/{name}": file for key, files in folders.items() for name, file in files.items()}
    with tempfile.TemporaryDirectory() as scratch:
        with zipfile.ZipFile(path := f"{scratch}/export.zip", "w") as archive:
            for name, file in entries.items():
                entry = zipfile.ZipInfo(name)
                entry.external_attr, entry.create_system = (0o100000 | file.mode) << 16, 3
                entry.compress_type = zipfile.ZIP_DEFLATED
                with archive.open(entry, "w") as packed:
                    packed.writelines(chunks_of(file.content))
        zipped = disk.read(path)
        assert zipped
        mode = 0o600 if any(file.private for file in entries.values()) else 0
        run.must(Batch([Write(Step("", target, "", zipped.digest, mode=mode, users=True), Copy(path, zipped.digest))]))
