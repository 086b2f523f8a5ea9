"""Records the originals that library packs were made from, so that each counts as delivered where it lies."""

from __future__ import annotations

import json
import os

from msgspec import structs

from skills_manager.adapters import typed_names
from skills_manager.adapters.pack import SKILL
from skills_manager.base.paths import USER, real, relative
from skills_manager.base.text import digest
from skills_manager.delivery import claimed, claimed_edits
from skills_manager.delivery.claimed import CLAIMS
from skills_manager.hub import history
from skills_manager.hub.workspace import Workspace
from skills_manager.library.catalog import Stored
from skills_manager.library.own_files.originals import Claim, Original, Role
from skills_manager.sync import redacted
from skills_manager.sync.writer import Writer


def claim(
    workspace: Workspace,
    run: Writer,
    scope_id: str,
    original: Original,
    stored: Stored,
    *,
    is_alike: bool = True,
    is_read_only: bool = False,
    is_current: bool = True,
) -> None:
    if original.role is Role.SUBAGENT and not original.name:
        original = structs.replace(original, name=typed_names.of(stored.info))
    new = Claim(original, scope_id, stored.info.content if is_alike else "", is_read_only=is_read_only)
    content = claimed.content_now(workspace.toolbox, original, scope_id) if is_alike and not is_read_only else None
    if content is not None:
        if original.role is Role.SERVER:
            workspace.state.redacted.keep({digest(content): content.decode()}, redacted.secrets_in(json.loads(content)))
        elif not (original.role is Role.SUBAGENT and workspace.state.redacted.keep_if_secret(content, original.path)):
            workspace.state.backups.keep(digest(content), content, generated=False)
        files, links = _files_and_links(original.path, stored) if original.role is Role.SKILL else ((), ())
        new = Claim(original, scope_id, new.content if is_current else digest(content), digest(content), files, links)
    others = (one for one in workspace.state.get(CLAIMS, stored.info.id) if one.original.path != original.path)
    run.choose(CLAIMS, (*others, new), stored.info.id)


def renew(workspace: Workspace, run: Writer, pack_id: str, edited: str = "", *, was_current: bool = True) -> None:
    """After a pack took in an edit: each original that holds just what the pack does now keeps its bytes.

    `edited` is the path of the edit, and `was_current` says whether it held all of the pack before.
    """
    scope = workspace.scope(USER)
    stored = workspace.library.packs.get(pack_id)
    for old in (old for old in (scope.claims_on(stored) if stored else ()) if not old.is_read_only):
        assert stored
        if stored.info.kind == SKILL:
            if claimed_edits.is_up_to_date(scope, stored, old.original):
                claim(workspace, run, USER, old.original, stored)
        elif real(old.original.path) == edited:
            # What it holds now is the base for its own fields and secrets, and is rewritten only if the pack has more.
            claim(workspace, run, USER, old.original, stored, is_current=was_current)
    workspace.reload(packs=False)


def take_in_new_files(workspace: Workspace, run: Writer) -> None:
    """Adds the files that the user has put into original skill folders since, to the packs."""
    scope, changed = workspace.scope(USER), []
    for stored in (scope.chosen[key].stored for key in scope.claims if key in scope.chosen):
        if files := claimed_edits.new_files(scope, stored, workspace.state.ledger(USER)):
            run.must(history.pack_edit(workspace, stored.folder, files, stored.info.id))
            changed.append(stored.info.id)
    if changed:
        history.record_new(workspace)
    for pack_id in changed:
        renew(workspace, run, pack_id)


def _files_and_links(folder: str, stored: Stored) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Of the pack's files, those that the folder holds itself, and those that it has a link for."""
    top, files, links = real(folder), list[str](), list[str]()
    for name in (file.path for file in stored.info.files if os.path.lexists(f"{top}/{file.path}")):
        is_link = relative(real(f"{top}/{name}"), top) != name
        (links if is_link else files).append(name)
    return tuple(files), tuple(links)
