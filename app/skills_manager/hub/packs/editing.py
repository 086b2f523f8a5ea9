"""Changing fields of packs. The rest of each file stays as it was typed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from skills_manager.adapters import pack_source
from skills_manager.adapters.pack import SKILL
from skills_manager.adapters.pack_source import SKILL_MD, SKILL_YAML
from skills_manager.base.paths import read_text
from skills_manager.hub import history
from skills_manager.hub.locked_copies import is_pinned, refuse_pinned
from skills_manager.hub.workspace import Workspace
from skills_manager.library.catalog import Stored
from skills_manager.library.editing.editable_pack import EditablePack
from skills_manager.sync import writer
from skills_manager.sync.writer import Batch


def field_edit(stored: Stored, changes: dict[str, Any]) -> Batch:
    """The write that changes these fields in a pack's `skill.yaml` or `SKILL.md`."""
    refuse_pinned(stored)
    own = stored.own_files
    path = own.get(SKILL_MD) or own[SKILL_YAML]
    old = read_text(path) or ""
    if SKILL_MD in own:
        new = pack_source.edit_skill_md(old, changes, stored.pack.instructions, path)
    else:
        new = pack_source.edit_yaml(old, changes, path)
    return writer.edit(path, old, new, pack=stored.info.id)


def set_load(names: Sequence[str] | None, load: str, scope_id: str) -> list[str]:
    """Sets the `load` of the skills among the packs, and returns those that changed.

    None means every listed pack that is on in the scope and not locked.
    """
    with Workspace.writing("load") as (workspace, run):
        if names is None:
            chosen = workspace.scope(scope_id).chosen.values()
            packs = [one.stored for one in chosen if one.load == "listed" and not is_pinned(one.stored)]
        else:
            packs = [workspace.find(name, scope_id) for name in names]
        packs = [stored for stored in packs if stored.info.kind == SKILL]
        changed = {stored.info.id: stored for stored in packs if stored.info.load != load}
        history.record_scope(workspace, scope_id)
        run.must(*(field_edit(stored, EditablePack(stored).load_changes(load)) for stored in changed.values()))
        return list(changed)
