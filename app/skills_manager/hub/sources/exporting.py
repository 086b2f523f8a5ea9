"""Packs as standard skill folders, with nothing of ours in them."""

from __future__ import annotations

import os
import tempfile
import zipfile
from collections.abc import Sequence

from skills_manager.base import disk
from skills_manager.base.atomic import Copy
from skills_manager.base.language import tr
from skills_manager.base.paths import real, within
from skills_manager.base.problem import Problem, UsageProblem
from skills_manager.delivery.skill_folder import skill_draft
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
        folders = {stored.info.id: _as_skill(stored) for stored in packs}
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
        return list(folders), [problem for stored in packs for problem in stored.left_out()]


def _as_skill(stored: Stored) -> Files:
    skill_md = PackFile(skill_draft(stored.pack).content.encode(), False, stored.source.pack.private)
    return {"SKILL.md": skill_md} | {file.path: stored.source.file(file.path) for file in stored.info.files}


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
