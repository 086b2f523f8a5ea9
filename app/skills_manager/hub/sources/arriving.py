"""Our notes beside a fetched pack, on where it came from."""

from __future__ import annotations

import os

from skills_manager.hub.workspace import Workspace
from skills_manager.library import origin
from skills_manager.library.catalog import Stored
from skills_manager.library.files import ignored_files
from skills_manager.library.files.ignored_files import IgnoredFiles
from skills_manager.library.files.pack_files import Files, PackFile
from skills_manager.library.found import Found
from skills_manager.library.offers.fetching import Fetched
from skills_manager.library.origin import Origin


def upstream_name(stored: Stored, came: Origin) -> str:
    """What a pack is called at its source. Its id here may have a prefix."""
    return stored.info.skill_name or os.path.basename(came.path) or stored.info.id


def notes_on(workspace: Workspace, fetched: Fetched, folder: str) -> Files:
    """What we record beside a fetched pack: where it came from, and which files no `.gitignore` keeps back."""
    rules_above = IgnoredFiles(workspace.paths.root).above(folder)
    tracked = ignored_files.still_tracking(fetched.files, rules_above)
    return {origin.FILE: PackFile(fetched.origin.text().encode()), **tracked}


def with_notes(workspace: Workspace, fetched: Fetched, folder: str) -> Found:
    """Its files are laid out as at its source, so that later versions merge file by file."""
    return Found(fetched.where, fetched.pack, fetched.files | notes_on(workspace, fetched, folder), fetched.kind)
