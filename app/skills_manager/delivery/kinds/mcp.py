"""The kind `mcp`: one entry among each tool's MCP servers."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from msgspec import structs

from skills_manager.adapters.documents import tool_state
from skills_manager.adapters.documents.addresses import Folder, Key
from skills_manager.adapters.kinds import server as servers
from skills_manager.adapters.kinds import server_entries, settings, variables
from skills_manager.adapters.kinds.server import Server
from skills_manager.adapters.kinds.server_entries import CannotSay
from skills_manager.adapters.kinds.settings import Settings
from skills_manager.adapters.pack import Pack
from skills_manager.adapters.tools import McpPlace
from skills_manager.base import atomic
from skills_manager.base.language import tr
from skills_manager.base.paths import join, real
from skills_manager.base.problem import Problem
from skills_manager.delivery import pack_folder, recipients, setting_edits
from skills_manager.delivery.kind import Backup, Edit, Job, Outputs, Search
from skills_manager.delivery.recipients import Recipient
from skills_manager.delivery.shortfalls import Shortfall, Shortfalls
from skills_manager.library.candidate import Candidate
from skills_manager.library.catalog import Stored
from skills_manager.library.originals import Claim
from skills_manager.library.pack_files import PackFile
from skills_manager.library.settings_files import OUR_SERVER
from skills_manager.selection.scope import Scope
from skills_manager.sync.owners import PackOwner
from skills_manager.sync.plan import Value, Wanted
from skills_manager.sync.plan_entries import entry_digest

_PLACEHOLDER = "your-server-program"
"""The command that a new pack starts with. No tool should try to run it."""


def find(search: Search) -> Iterator[Candidate]:
    return recipients.found_in(search, lambda places: places.mcp.files if places.mcp else (), "mcp")


def read(stored: Stored) -> Server:
    if OUR_SERVER in (stored.info.id, stored.info.typed):
        raise Problem(tr("That is the name of Skills Manager's own server."), fix=tr("Choose another name."))
    return server_of(stored.pack)


def server_of(pack: Pack) -> Server:
    return servers.read(settings.as_fields(pack.settings))


def with_files_at(pack: Pack, folder: str) -> Server:
    """The pack's server, with each word that names one of its files leading into `folder`."""
    server = server_of(pack)

    def located(word: str) -> str:
        name = pack_folder.file_named(word, pack)
        return f"{folder}/{name}" if name else word.replace(variables.PACK_FOLDER, folder)

    return structs.replace(server, launch=variables.in_every_text(server.launch, located)) if pack.files else server


def secrets_of(scope: Scope, stored: Stored) -> dict[str, str]:
    """The values that this machine has for the references of a pack."""
    if stored.in_place and scope.in_place:
        return scope.in_place.server_at(scope.in_place.variants[stored.info.id][0].original)[1]
    server = server_of(stored.pack)
    kept = {} if stored.library else scope.secrets.of(stored.info.id, server.destination)
    used = {found["name"] for found in variables.references([server.launch, server.for_tool])}
    return {name: value for name, value in kept.items() if name in used}


def wanted(job: Job) -> Outputs:
    scope, shortfalls, found = job.scope, Shortfalls(), list[Wanted]()

    @cache
    def prepared(stored: Stored) -> tuple[Server, dict[str, str]]:
        secrets = secrets_of(scope, stored)
        shown = {name: tr("(the value of {name}, from this machine)", name=name) for name in secrets}
        return with_files_at(
            stored.pack, pack_folder.path(scope, stored.info)
        ), shown if scope.trial.hides_secrets else secrets

    may_hold_secrets = cache(lambda path: scope.is_user and not recipients.git_may_track(path))
    for to in (to for to in recipients.of(job) if not to.has_it_unchanged(scope)):
        if not (place := to.places.mcp):
            shortfalls.add(Shortfall.NO_PLACE, [to.tool], to.pack, [tr("MCP servers")])
            continue
        path = next((path for path in place.prefer if os.path.lexists(join(scope.root, path))), place.path)
        address = Key(path, (place.key, to.name))
        if recipients.would_double(scope, to, path):
            shortfalls.add(Shortfall.WOULD_DOUBLE, [to.tool], to.pack)
            continue
        if to.personal and all(one.address != address for one in found) and recipients.is_the_teams(scope, path, found):
            shortfalls.add(Shortfall.SHARED_FILE, [to.tool], to.pack)
            continue
        server, secrets = prepared(to.stored)
        given = secrets if secrets and may_hold_secrets(path) else {}
        entry = _entry_for(to, place, server, given, shortfalls)
        if entry is not None and to.tool not in to.chosen.has:
            if secrets and not given:
                shortfalls.add(Shortfall.ONLY_A_REFERENCE, [to.tool], to.pack, list(secrets))
            # Where git may track the file, a variable's value in the place of its name must not pass in silence.
            rewritten = server_entries.as_the_tool_rewrites_it(entry, place)
            accepted = rewritten if rewritten != entry and may_hold_secrets(path) else entry
            updated = partial(tool_state.updated, ours=entry, rewritten=accepted)
            value = Value(updated, partial(_means_the_same, to.name, entry, place))
            found.append(_wanted(to.stored, address, (to.tool,), value, personal=to.personal, private=bool(given)))
            found += pack_folder.wanted(
                scope, to, [pack_folder.file_named(read(to.stored).launch.get("command", ""), to.stored.info)]
            )
    return recipients.as_outputs(job, found, shortfalls)


def _entry_for(
    to: Recipient, place: McpPlace, server: Server, secrets: dict[str, str], shortfalls: Shortfalls
) -> Settings | None:
    """None if the tool does not get it."""

    def note(reason: Shortfall, *details: str) -> None:
        shortfalls.add(reason, [to.tool], to.pack, details)

    if server.launch.get("command") == _PLACEHOLDER:
        note(Shortfall.PLACEHOLDER)
        return None
    is_enforced = server_entries.can_enforce(server, place)
    if not is_enforced and to.tool not in server.unrestricted_in:
        note(Shortfall.NOT_ENFORCED)
        return None
    try:
        entry = server_entries.to_entry(server, place, secrets)
    except CannotSay as what:
        note(Shortfall.CANNOT_SAY, str(what))
        return None
    if not is_enforced:
        note(Shortfall.UNRESTRICTED)
    if lost := [f"`{key}`" for own in server.for_tool.values() for key in own if key not in entry]:
        note(Shortfall.FIELDS_LOST, *lost)
    return entry


def _means_the_same(name: str, entry: Settings, place: McpPlace, on_disk: Any) -> bool:
    """Whether it starts the same server with the same limits, whatever secrets and fields of its own it has."""
    try:
        one, other = (server_entries.from_entry(name, side, place)[0] for side in (entry, on_disk))
    except Problem:
        return False
    return (one.launch, one.allow, one.deny) == (other.launch, other.allow, other.deny)


def _wanted(
    stored: Stored, address: Key, tools: tuple[str, ...], value: Value, *, personal: bool, private: bool
) -> Wanted:
    info = stored.info
    return Wanted(
        address,
        PackOwner(info.id),
        tools,
        info.digest,
        lambda: value,
        personal,
        info.version,
        info.digest,
        private=private,
    )


def for_original(scope: Scope, stored: Stored, claim: Claim, backup: Backup) -> Wanted | None:
    """The user's own entry. None where its tool can't have the server as the pack has it now."""
    as_found = recipients.as_found(claim, backup)
    original = claim.original
    if not (place := scope.toolbox.native_places(original.tool, user=True).mcp):
        return None
    entry, secrets = json.loads(as_found) if as_found else None, secrets_of(scope, stored)
    own = server_entries.from_entry(original.name, entry, place)[1] if entry else {}
    if entry is None or claim.content != stored.info.content or any(map(scope.secrets.is_replaced, own.values())):
        entry = _rewritten(scope, stored.pack, claim, entry, secrets)
    if entry is None:
        return None

    def given(on_disk: Any) -> Any:
        """What the tool had saved in the entry comes back with it, but never replaces what it has saved since."""
        return entry if on_disk is None else tool_state.updated(on_disk, tool_state.without_saved(entry))

    def typed_in() -> str:
        kept = backup(claim.file_digest) if claim.file_digest and entry == json.loads(as_found or "null") else None
        return atomic.as_bytes(kept or b"").decode(errors="replace")

    address, tools = Key(original.file, (place.key, original.name)), scope.holders.of([original])
    return _wanted(
        stored,
        address,
        tools,
        Value(given, is_claimed=True, typed_in=typed_in),
        personal=False,
        private=bool(own or secrets),
    )


def _rewritten(
    scope: Scope, pack: Pack, claim: Claim, as_found: Settings | None, secrets: dict[str, str]
) -> Settings | None:
    """It keeps its own secrets, and the fields of its own that the pack has none for."""
    original, server = claim.original, with_files_at(pack, pack_folder.path(scope, pack))
    place = scope.toolbox.native_places(original.tool, user=True).mcp
    assert place
    if as_found:
        old, own_secrets = server_entries.from_entry(original.name, as_found, place)
        server = structs.replace(server, for_tool=old.for_tool | server.for_tool)
        if old.destination == server.destination:
            secrets = secrets | {name: one for name, one in own_secrets.items() if not scope.secrets.is_replaced(one)}
    if not server_entries.can_enforce(server, place) and original.tool not in server.unrestricted_in:
        return None
    given = {} if secrets and recipients.git_may_track(original.file) else secrets
    try:
        return server_entries.to_entry(server, place, given | server_entries.typed_references(as_found or {}, place))
    except CannotSay:
        return None


def adopt(edit: Edit) -> dict[str, PackFile | None]:
    conflict, scope, stored = edit.conflicts[0], edit.scope, edit.stored
    if not isinstance(conflict.address, Key):
        assert isinstance(conflict.address, Folder)
        return setting_edits.of_scripts(edit)
    name, place = conflict.address.pointer[-1], _place_of(scope, conflict.path)
    theirs, ours = (json.loads(atomic.as_bytes(side)) if side else None for side in (conflict.theirs, conflict.ours))
    written = _as_written(edit, place) if edit.item else ours
    if written is None:
        raise setting_edits.both_changed()
    server, folder = server_of(stored.pack), pack_folder.path(scope, stored.info)
    kept = secrets_of(scope, stored)

    def parsed(entry: Settings) -> tuple[Server, dict[str, str]]:
        """With the pack's own names for the secrets that it knows, and for its folder."""
        names = {value: f"${{{key}}}" for key, value in kept.items()} | {folder: variables.PACK_FOLDER}
        for value, reference in names.items():
            entry = variables.in_every_text(entry, partial(_replaced, value, reference))
        return server_entries.from_entry(name, entry, place)

    before = server.as_settings()
    after = setting_edits.merged(
        before, *(parsed(one)[0].as_settings() for one in (written, theirs or {}, ours or written))
    )
    if not stored.library:
        had, has = (parsed(one)[1] for one in (written, theirs or {}))
        new = {key: value for key, value in has.items() if had.get(key) != value}
        destination = servers.read(settings.as_fields(after)).destination
        # The user made this edit, so the secrets follow it to the program or host that it names.
        scope.secrets.keep(stored.info.id, destination, kept | new, replacing=[kept[key] for key in new if key in kept])
    return setting_edits.saved(edit, before, after)


def _replaced(old: str, new: str, text: str) -> str:
    """A short value counts only as a whole, since it may well be part of some other word."""
    return text.replace(old, new) if len(old) >= 8 or text == old else text


def _place_of(scope: Scope, path: str) -> McpPlace:
    places = (scope.toolbox.native_places(tool, user=scope.is_user).mcp for tool in scope.toolbox.tools)
    return next(one for one in places if one and path in (real(join(scope.root, file)) for file in one.files))


def _as_written(edit: Edit, place: McpPlace) -> Settings | None:
    """The entry before the edit: the user's original, or what some version of the pack gave."""
    assert edit.item
    scope, secrets = edit.scope, secrets_of(edit.scope, edit.stored)
    claim = next(
        (one for one in scope.claims_on(edit.stored) if real(one.original.path) == edit.conflicts[0].place), None
    )
    as_found = json.loads(recipients.as_found(claim, edit.backup) or "null")

    def possible() -> Iterator[Settings | None]:
        yield as_found
        for pack in edit.versions():
            yield _rewritten(scope, pack, claim, as_found, secrets) if claim else None
            for given in (secrets, {}):
                with contextlib.suppress(CannotSay):
                    yield server_entries.to_entry(with_files_at(pack, pack_folder.path(scope, pack)), place, given)

    return next((one for one in possible() if one and entry_digest(one) == edit.item.files[""].text_digest), None)
