"""The kind `hook`: entries in the settings of each tool that runs Claude Code's format, and the pack's scripts."""

from __future__ import annotations

import contextlib
import json
import re
from functools import partial
from typing import Any

from msgspec import structs

from skills_manager.adapters.documents import hook_identity
from skills_manager.adapters.documents.addresses import Element
from skills_manager.adapters.kinds import hook
from skills_manager.adapters.kinds.hook import DIALECTS, EVENTS_OF, SHARED_EVENTS, WORD, Hook
from skills_manager.adapters.kinds.secret_values import Hider
from skills_manager.adapters.kinds.settings import Settings
from skills_manager.adapters.kinds.variables import PACK_FOLDER
from skills_manager.adapters.pack import Pack
from skills_manager.adapters.skill_variables import PROJECT_DIR
from skills_manager.adapters.tools import PackHookPlace
from skills_manager.base import atomic
from skills_manager.base.checkouts import checkout_of
from skills_manager.base.language import tr
from skills_manager.base.paths import join, real, relative
from skills_manager.base.problem import Problem
from skills_manager.delivery import pack_folder, recipients
from skills_manager.delivery.edits import setting_edits
from skills_manager.delivery.kind import Edit, Job, Outputs
from skills_manager.delivery.recipients import Recipient
from skills_manager.delivery.shortfalls import Shortfall, Shortfalls
from skills_manager.kinds.hook.settings import hooks_of
from skills_manager.library import settings_files
from skills_manager.library.files.pack_files import PackFile
from skills_manager.library.tool_files import hook_import
from skills_manager.selection.scope import Scope
from skills_manager.sync.plan import Value, Wanted

_PROJECT_VARIABLE = re.compile(rf"\$(?:{PROJECT_DIR}\b|\{{{PROJECT_DIR}\}})")
_TOP_OF_CHECKOUT = "$(git rev-parse --show-toplevel)"


def wanted(job: Job) -> Outputs:
    scope, shortfalls, found = job.scope, Shortfalls(), list[Wanted]()
    for to in recipients.of(job, shortfalls):
        if not (place := to.places.pack_hooks):
            to.note(Shortfall.OTHER_HOOK_FORMAT)
            continue
        path = _file_for(scope, to, place, found)
        hooks = _hooks_for(scope, to, place) if path else []
        found += (_wanted(scope, to, path, one, place) for one in hooks)
        found += pack_folder.wanted(scope, to, programs_of(hooks, to.stored.pack)) if hooks else []
        if hooks and DIALECTS[place.format].needs_trust:
            to.note(Shortfall.NEEDS_TRUST)
    _note_other_readers(job, found, shortfalls)
    return recipients.as_outputs(job, found, shortfalls)


def _file_for(scope: Scope, to: Recipient, place: PackHookPlace, found: list[Wanted]) -> str:
    """'' if the tool gets no entry in this scope."""
    if recipients.would_double(scope, to, place.path):
        to.note(Shortfall.WOULD_DOUBLE)
        return ""
    if _runs_from_home(scope, to):
        # What is committed already is a teammate's too, and stays.
        is_committed = (locked := scope.lock.packs.get(to.pack)) and any(
            key.startswith(f"{place.path}#") for key in locked.outputs
        )
        to.note(Shortfall.FIRES_TWICE if is_committed else Shortfall.ON_EVERYWHERE)
        return place.path if is_committed else ""
    if not to.personal or any(one.address.path == place.path and one.owner.id == to.pack for one in found):
        return place.path
    if recipients.is_the_teams(scope, path := place.local or place.path, found):
        to.note(Shortfall.SHARED_FILE)
        return ""
    return path


def _runs_from_home(scope: Scope, to: Recipient) -> bool:
    if (
        not scope.user
        or not (chosen := scope.user.chosen.get(to.pack))
        or chosen.stored.info.kind != to.stored.info.kind
    ):
        return False
    at_home = partial(scope.toolbox.native_places, user=True)
    files = {place.path for tool in scope.user.tools if chosen.is_for(tool) and (place := at_home(tool).pack_hooks)}
    return bool((own := at_home(to.tool).pack_hooks) and own.path in files)


def _hooks_for(scope: Scope, to: Recipient, place: PackHookPlace) -> list[Hook]:
    hooks = []
    for one in hooks_of(to.stored.pack):
        unknown = [f"`{key}`" for key in one.further if key not in (*DIALECTS[place.format].knows, "shell")]
        if one.event not in EVENTS_OF.get(to.tool, SHARED_EVENTS):
            to.note(Shortfall.NO_SUCH_EVENT, one.event)
        elif unknown:
            to.note(Shortfall.CANNOT_SAY, *unknown)
        elif not _runs_the_original(scope, to.stored.pack, one.event, place):
            hooks.append(one)
    return hooks


def _runs_the_original(scope: Scope, pack: Pack, event: str, place: PackHookPlace) -> bool:
    for path in (
        join(scope.root, path) for path in (place.path, place.local) if path and hook.SAME_AS in pack.settings
    ):
        with contextlib.suppress(Problem):  # sync reports a file that it can't read, once it has to write there
            found = hook_import.hooks_in(settings_files.values_in(scope.boundary.check(path)).get("hooks"), path)
            if any(
                isinstance(one, Hook) and (one.event, hook.mark_of(one.command)) == (event, pack.settings[hook.SAME_AS])
                for one in found
            ):
                return True
    return False


def _note_other_readers(job: Job, found: list[Wanted], shortfalls: Shortfalls) -> None:
    """A pack may be limited to some tools, but they can't be kept apart in a file that they share."""
    scope, packs = job.scope, job.personal | job.committed
    for tool in scope.tools:
        place = scope.toolbox.native_places(tool, user=scope.is_user).pack_hooks
        for one in (one for one in found if place and one.address.path in (place.path, place.local)):
            if not packs[one.owner.id].is_for(tool):
                shortfalls.add(Shortfall.RUNS_IT_TOO, [tool], one.owner.id)


def _file_named(word: str, pack: Pack) -> str:
    """The file of the pack that a word of a command names, or ''."""
    return pack_folder.file_named(re.sub("[\"']", "", word), pack)


def from_the_packs_folder(command: str, pack: Pack) -> str:
    """A hook's command, with each word that names one of the pack's files starting at `PACK_FOLDER`."""

    def located(word: re.Match[str]) -> str:
        name = _file_named(word[0], pack)
        return f'"{PACK_FOLDER}/{name}"' if name else word[0]

    return WORD.sub(located, command)


def programs_of(hooks: list[Hook], pack: Pack) -> list[str]:
    """The pack's files that are run directly."""
    first_words = (word for each in hooks for word in WORD.findall(each.command.rpartition("; ")[2])[:1])
    return [_file_named(word, pack) for word in first_words]


def _folder(scope: Scope, pack: Pack, place: PackHookPlace, file: str) -> str:
    """The folder of the pack's scripts, as it stands between double quotes. A hook may start in any sub-folder."""
    # Started in a sub-folder, Claude Code runs the project's personal hooks with that as `$CLAUDE_PROJECT_DIR`.
    is_absolute, folder = scope.is_user or file == place.local, pack_folder.path(scope, pack)
    path = re.sub(r'["$`]', r"\\\g<0>", join(scope.root, folder) if is_absolute else folder)
    return path if is_absolute else f"{_project_folder(scope, place)}/{path}"


def _project_folder(scope: Scope, place: PackHookPlace) -> str:
    if DIALECTS[place.format].sets_the_project:
        return f"${PROJECT_DIR}"
    if scope.is_user:
        return "$(git rev-parse --show-toplevel 2>/dev/null || pwd)"
    checkout = checkout_of(scope.root)
    return f"{_TOP_OF_CHECKOUT}/{relative(scope.root, checkout.top)}".rstrip("/") if checkout else "."


def _as_the_tool_runs_it(scope: Scope, pack: Pack, one: Hook, place: PackHookPlace, file: str) -> Hook:
    command = from_the_packs_folder(one.command, pack).replace(PACK_FOLDER, _folder(scope, pack, place, file))
    dialect = DIALECTS[place.format]
    if not dialect.sets_the_project:
        command = _PROJECT_VARIABLE.sub(lambda _: _project_folder(scope, place), command)
    further = {key: value for key, value in one.further.items() if key in dialect.knows}
    return structs.replace(one, command=command, further=further)


def _wanted(scope: Scope, to: Recipient, path: str, typed: Hook, place: PackHookPlace) -> Wanted:
    as_run = _as_the_tool_runs_it(scope, to.stored.pack, typed, place, path)
    address = Element(path, ("hooks", as_run.event), hook_identity.of(as_run.command))
    return to.gets(address, to.stored.info.digest, Value(lambda on_disk: as_run.as_group(), partial(_runs, as_run)))


def _runs(one: Hook, group: Any) -> bool:
    found = hook_import.hooks_in({one.event: [group]}, "")
    return any(
        isinstance(other, Hook) and (other.command, other.matcher) == (one.command, one.matcher) for other in found
    )


def adopt(edit: Edit) -> dict[str, PackFile | None]:
    conflict, scope, pack = edit.conflicts[0], edit.scope, edit.stored.pack
    if not isinstance(address := conflict.address, Element):
        return setting_edits.of_scripts(edit)
    places = (scope.toolbox.native_places(tool, user=scope.is_user).pack_hooks for tool in scope.toolbox.tools)
    place, file = next(
        (one, path)
        for one in filter(None, places)
        for path in (one.path, one.local)
        if conflict.path == real(join(scope.root, path))
    )
    event, hooks = address.pointer[1], hooks_of(pack)
    as_run = [_as_the_tool_runs_it(scope, pack, one, place, file) for one in hooks]
    index = next(
        (at for at, one in enumerate(as_run) if one.event == event and re.match(address.identity, one.command)), None
    )
    if index is None:
        raise Problem(tr("The pack no longer has this hook."), fix=tr("Keep it or overwrite it."))

    def as_in_the_pack(one: Hook | Problem) -> Hook:
        if isinstance(one, Problem):
            raise one
        command = one.command.replace(as_run[index].command, hooks[index].command, 1)
        command = command.replace(_folder(scope, pack, place, file), PACK_FOLDER)
        not_delivered = {key: value for key, value in hooks[index].further.items() if key not in as_run[index].further}
        return structs.replace(one, command=Hider(pack.id).text(command), further=not_delivered | one.further)

    group: Settings = json.loads(atomic.as_bytes(conflict.theirs or b"{}"))
    edited = list(map(as_in_the_pack, hook_import.hooks_in({event: [group]}, conflict.path)))
    return setting_edits.saved(
        edit, hook.as_settings(hooks), hook.as_settings([*hooks[:index], *edited, *hooks[index + 1 :]])
    )
