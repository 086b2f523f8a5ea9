"""A pack's one figure: the tokens that it adds to each conversation, in the tool that pays most for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from skills_manager.delivery import claimed, kind
from skills_manager.delivery.outputs import outputs_of
from skills_manager.delivery.rule_text import Renderer
from skills_manager.hub.sync import what_if_files
from skills_manager.hub.sync.what_if_files import Changes
from skills_manager.hub.workspace import Workspace
from skills_manager.library.catalog import Stored
from skills_manager.loading.files import Disk
from skills_manager.loading.loads import Loader
from skills_manager.loading.memo import Memo
from skills_manager.loading.tokens import pack_tokens
from skills_manager.selection.scope import Scope
from skills_manager.selection.scope_settings import WhatIf
from skills_manager.sync.ledger_keys import address_of


def loader_for(workspace: Workspace, scope: Scope) -> Loader:
    return Loader(scope.toolbox, Disk(scope.boundary), "" if scope.is_user else scope.root, Memo(workspace.paths.cache))


def as_loaded(scope: Scope, loader: Loader) -> Counter[str]:
    """By pack, from the loader's files."""
    dearest = Counter[str]()
    for tool in scope.tools_in_use:
        dearest |= pack_tokens(loader, tool)
    return dearest


def if_on(scope: Scope, loader: Loader, renderer: Renderer, packs: Sequence[Stored]) -> Counter[str]:
    """By pack, for packs that are off or on offer. Each gets the whole budget, so the others don't change its figure."""
    if not packs:
        return Counter()
    tools = scope.tools or scope.tools_in_use
    ids = {stored.info.id for stored in packs}
    scope = scope.what_if(WhatIf(tools, packs_on=tuple(packs), released=ids, hides_secrets=True))
    changes: Changes = {}
    for key, state in (scope.inherited | scope.chosen).items():
        if key in ids and not kind.check(state.stored):
            job = kind.Job(scope, {key: state}, {}, (), renderer)
            changes |= what_if_files.putting(scope.root, kind.wanted(state.stored.info.kind, job).wanted)
    return as_loaded(scope, loader.over(what_if_files.with_output(loader.files, changes)))


def if_saved(workspace: Workspace, scope: Scope, pack: Stored) -> int:
    """Of a pack with unsaved changes, as the list would have it after the next sync."""
    key, loader = pack.info.id, loader_for(workspace, scope)
    state = (scope.inherited | scope.chosen).get(key)
    if not state:
        return if_on(scope, loader, workspace.renderer(f"{scope.id} draft"), [pack])[key]
    load = pack.info.load or ("listed" if state.stored.info.load else state.load)
    scope, changes = scope.what_if(WhatIf(changed={key: (pack, load)})), Changes()
    for level in filter(None, (scope.user, scope)):
        items = workspace.state.ledger(level.id).items
        written = [address_of(place, item.shape) for place, item in items.items() if item.owner_id == key]
        originals = claimed.wanted(level, workspace.state.backups.get)
        wanted = outputs_of(level, workspace.renderer(f"{level.id} draft"), more=originals).wanted
        changes |= what_if_files.removing(level.root, written)
        changes |= what_if_files.putting(level.root, (item for item in wanted if item.owner.id == key))
    return as_loaded(scope, loader.over(what_if_files.with_output(loader.files, changes)))[key]
