"""Writing a fetched pack into the library, with our notes on where it came from."""

from __future__ import annotations

import os
from collections.abc import Iterable

from skills_manager.base.problem import Problem
from skills_manager.hub import history
from skills_manager.hub.workspace import Workspace
from skills_manager.library import ignored_files, origin
from skills_manager.library.catalog import Stored
from skills_manager.library.fetching import Fetched
from skills_manager.library.ignored_files import IgnoredFiles
from skills_manager.library.origin import Origin
from skills_manager.library.pack_files import Files, PackFile, with_modes
from skills_manager.sync import writer
from skills_manager.sync.writer import Batch, Writer


def upstream_name(stored: Stored, came: Origin) -> str:
    """What a pack is called at its source. Its id here may have a prefix."""
    return stored.info.skill_name or os.path.basename(came.path) or stored.info.id


def notes_on(workspace: Workspace, fetched: Fetched, folder: str) -> Files:
    """What we record beside a fetched pack: where it came from, and which files no `.gitignore` keeps back."""
    rules_above = IgnoredFiles(workspace.paths.root).above(folder)
    tracked = ignored_files.still_tracking(fetched.source.shared_files(), rules_above)
    return {origin.FILE: PackFile(fetched.origin.text().encode()), **tracked}


def as_folder(workspace: Workspace, fetched: Fetched, folder: str) -> Batch:
    """The writes for a fetched pack, laid out as at its source so that later versions merge file by file."""
    files = fetched.source.shared_files() | notes_on(workspace, fetched, folder)
    return writer.new_folder(folder, with_modes(files), os.path.basename(folder))


def note_arrivals(workspace: Workspace, run: Writer, texts: Iterable[tuple[str, str]]) -> None:
    """Records `compliance` texts that came from elsewhere, so that the network gate does not trust them.

    Call it before the pack is written.
    """
    for key, text in texts:
        workspace.trust.note_arrival(key, text)
    workspace.save_trust(run)


def write_new(workspace: Workspace, run: Writer, new: dict[str, Fetched]) -> tuple[list[str], list[Problem]]:
    """Writes packs under these ids. Returns those that were written, and why any other was not."""
    for key in new:  # what was approved under this id was another pack
        workspace.trust.approved.pop(key, None)
    note_arrivals(workspace, run, ((key, one.source.pack.compliance) for key, one in new.items()))
    batches = {key: as_folder(workspace, one, f"{workspace.paths.skills}/custom/{key}") for key, one in new.items()}
    run.apply(list(batches.values()))
    history.record_new(workspace)
    return [key for key, batch in batches.items() if not batch.error], [
        one.error for one in batches.values() if one.error
    ]
