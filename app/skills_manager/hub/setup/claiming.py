"""Records the originals that library packs were made from, so that each counts as delivered where it lies."""

from __future__ import annotations

import os
from collections.abc import Mapping

from skills_manager.base import disk
from skills_manager.base.paths import USER, real, relative
from skills_manager.delivery.claimed import CLAIMS
from skills_manager.hub.setup.intake import Became
from skills_manager.hub.workspace import Workspace
from skills_manager.library import originals
from skills_manager.library.catalog import Stored
from skills_manager.library.originals import Claim, Original, Role, Search
from skills_manager.sync.writer import Writer


def claim_imported(workspace: Workspace, run: Writer, scope_id: str, became: Mapping[str, Became]) -> None:
    """After a plain import, so that switching a pack on finds no conflict with the file that it was made from."""
    root = workspace.paths.home if scope_id == USER else scope_id
    search = Search(workspace.toolbox, root, workspace.boundary(scope_id), ())
    found = [one for one in search.found() if one.role is not Role.INSTRUCTIONS]
    by_target = {real(path): pack for path, pack in became.items()}
    for original in found:
        pack = became.get(original.path) or by_target.get(real(original.path))
        if pack and pack.is_alike:
            is_read_only = scope_id != USER or originals.must_stay_a_source(original, search)
            claim(workspace, run, scope_id, original, pack.stored, is_read_only=is_read_only)


def claim(
    workspace: Workspace,
    run: Writer,
    scope_id: str,
    original: Original,
    stored: Stored,
    *,
    is_alike: bool = True,
    is_read_only: bool = False,
) -> None:
    new = Claim(original, scope_id, stored.info.content if is_alike else "", is_read_only=is_read_only)
    main = real(originals.skill_file(original.path) if original.role is Role.SKILL else original.path)
    if is_alike and not is_read_only and (found := disk.read(main)):
        workspace.state.backups.keep(found.digest, disk.whole(main, found), generated=False)
        files, links = _files_and_links(original.path, stored) if original.role is Role.SKILL else ((), ())
        new = Claim(original, scope_id, new.content, found.digest, files, links)
    others = (one for one in workspace.state.get(CLAIMS, stored.info.id) if one.original.path != original.path)
    run.choose(CLAIMS, (*others, new), stored.info.id)


def _files_and_links(folder: str, stored: Stored) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Of the pack's files, those that the folder holds itself, and those that it has a link for."""
    top, files, links = real(folder), list[str](), list[str]()
    for name in (file.path for file in stored.info.files if os.path.lexists(f"{top}/{file.path}")):
        is_link = relative(real(f"{top}/{name}"), top) != name
        (links if is_link else files).append(name)
    return tuple(files), tuple(links)
