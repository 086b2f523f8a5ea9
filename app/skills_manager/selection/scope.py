"""A scope, and the packs that are on in it."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Protocol

from skills_manager.adapters import ids
from skills_manager.adapters.pack import SKILL
from skills_manager.adapters.pack_source import SKILL_MD
from skills_manager.base.boundary import NO_BOUNDARY, Boundary
from skills_manager.base.git import Answer, Repo
from skills_manager.base.paths import USER
from skills_manager.base.problem import Problem
from skills_manager.library.catalog import Catalog, Stored
from skills_manager.library.in_place import InPlace
from skills_manager.library.originals import Claim, Original, Role, skill_file
from skills_manager.selection import audiences, holders, installed_plugins
from skills_manager.selection.audiences import Audience
from skills_manager.selection.competition import Rivalry
from skills_manager.selection.gates import Gates
from skills_manager.selection.holders import Holders
from skills_manager.settings.files import Config, ProjectFile, ScopeFile, Sets, tool_id
from skills_manager.settings.kept_secrets import KeptSecrets
from skills_manager.settings.lock import Lock, Locked, LockFile
from skills_manager.settings.toolbox import Toolbox


class Why(StrEnum):
    """Why a pack is on in a scope."""

    PACK = "pack"
    """The scope's settings name it."""
    SET = "set"
    CORE = "core"
    USER = "user"
    """It is on at user level, and so in every project."""
    PERSONAL = "personal"
    IN_PLACE = "in place"
    """It is a file of the user's in a tool's place, and nobody has switched it off."""


class WhatIf(NamedTuple):
    """Departures from a scope's settings, for a preview or a trial. See `Scope.what_if`."""

    tools: tuple[str, ...] | None = None
    packs_on: tuple[Stored, ...] = ()
    released: Collection[str] = ()
    """Packs that pass as if nothing held them back: no gate, no quarantine and no emergency stop."""
    delivery: str = ""
    without: Collection[str] = ()
    """Files that count as deleted, by their real paths."""
    hides_secrets: bool = False
    """For output that is only shown."""


class Chosen(NamedTuple):
    """A pack that is on in a scope, and passes the gates."""

    stored: Stored
    load: str
    reason: Why
    has: tuple[str, ...] = ()
    """The tools that load it already, from a file of the user's. They get no copy."""
    originals: tuple[Original, ...] = ()
    """Those files. The first is the source of a pack that is in place."""

    @property
    def is_users_rule(self) -> bool:
        """Whether it came as always-on text of the user's, which goes out whole and as nothing else."""
        came_as_text = any(original.role in (Role.INSTRUCTIONS, Role.RULE) for original in self.originals)
        return came_as_text and self.load == "always"

    def is_for(self, tool: str) -> bool:
        tools = self.stored.info.tools
        return not tools or tool in map(tool_id, tools)


class History(Protocol):
    """What this machine remembers of its library's packs."""

    @property
    def author(self) -> str:
        """A digest that tells this library from a teammate's."""

    def has_had(self, stored: Stored, content: str) -> bool: ...

    def comes_after(self, stored: Stored, content: str) -> bool:
        """Whether the pack has moved on from this content, and not back from it."""

    def was_imported(self, stored: Stored) -> bool:
        """Whether an import or a setup made the pack, for one that doesn't say where from."""

    def first_compliance(self, stored: Stored) -> str:
        """The `compliance` text that the pack had when we first saw it."""


@dataclass(frozen=True)
class Scope:
    """The user level, or one project. It is built whole, and all else is worked out from these fields."""

    id: str
    """`user`, or a project's folder."""
    root: str
    file: ScopeFile
    config: Config
    sets: Sets
    toolbox: Toolbox
    library: Catalog
    gates: Gates
    history: History
    stopped: bool = False
    own: Catalog | None = None
    """A project's own packs."""
    user: Scope | None = None
    personal: ProjectFile | None = None
    """What this person adds to a project."""
    lock_file: LockFile | None = None
    pinned: Catalog | None = None
    """The versions that `skm install` fetched for a project's lock file."""
    boundary: Boundary = NO_BOUNDARY
    set_the_budget: bool = True
    """Whether the budget in the lock file is this person's own setting, rather than a teammate's."""
    in_place: InPlace | None = None
    """The user's own files in the tools' places, where these are sources."""
    claims: Mapping[str, tuple[Claim, ...]] = field(default_factory=dict)
    """The originals in this scope that library packs were made from, by pack."""
    secrets: KeptSecrets = field(default_factory=lambda: KeptSecrets(""))
    our_entries: Callable[[], Collection[str]] = tuple
    """The `entry_path` of each server entry that we wrote here. They have no header to tell them from sources."""
    trial: WhatIf = field(default_factory=WhatIf)

    def what_if(self, trial: WhatIf) -> Scope:
        """A copy of this scope with the trial's changes. No settings are written."""
        return replace(self, trial=trial)

    @property
    def delivery(self) -> str:
        return self.trial.delivery or self.file.delivery

    @property
    def personal_tools(self) -> tuple[str, ...]:
        """The tools that this person adds to a project."""
        return tuple(tool for tool in (self.personal and self.personal.tools) or () if tool not in self.tools)

    @property
    def is_user(self) -> bool:
        return self.id == USER

    @cached_property
    def named_tools(self) -> tuple[str, ...]:
        """The tools that the settings switch on, unknown ones included."""
        if self.trial.tools is not None:
            return self.trial.tools
        named = self.file.tools if isinstance(self.file, ProjectFile) else None
        return self.toolbox.user_tools() if named is None else named

    @cached_property
    def tools(self) -> tuple[str, ...]:
        """The known tools that are on, in the table's order, so that the order of switching changes nothing."""
        return tuple(tool for tool in self.toolbox.tools if tool in self.named_tools)

    @property
    def lacks_a_tool(self) -> bool:
        """Whether a tool that is on is misspelt, or a broken plug-in."""
        if isinstance(self.file, ProjectFile) and self.file.tools is not None:
            return len(self.tools) < len(self.named_tools)
        return bool(self.toolbox.problems)

    @property
    def budget(self) -> int:
        own = self.file.budget if isinstance(self.file, ProjectFile) else None
        usual = self.config.budget if self.set_the_budget or self.lock.budget < 0 else self.lock.budget
        return usual if own is None else own

    @cached_property
    def lock(self) -> Lock:
        return self.lock_file.lock if self.lock_file else Lock()

    def set_members(self, name: str) -> tuple[str, ...]:
        """A set's packs. For a teammate's set, they come from the lock file."""
        return self.sets.members.get(name, self.lock.sets.get(name, ()))

    @cached_property
    def packs(self) -> dict[str, Stored]:
        """Every pack that could be switched on here."""
        return self._stored_packs | self.in_place.packs if self.in_place else self._stored_packs

    @cached_property
    def _stored_packs(self) -> dict[str, Stored]:
        tried = {stored.info.id: stored for stored in self.trial.packs_on}
        if not self.own or not self.pinned:
            return self.library.packs | tried if tried else self.library.packs
        packs = self.pinned.packs | self.library.packs
        for key, locked in self.lock.packs.items():
            mine, pinned = self.library.packs.get(key), self.pinned.packs.get(key)
            if key not in self.reasons or (mine and mine.info.content == locked.hash):
                continue
            if not locked.source:
                if mine and self._is_a_teammates(mine, locked):
                    del packs[key]
            elif pinned and pinned.info.content == locked.hash:
                packs[key] = pinned
            # The project follows the library on from the locked version. Any other version would undo a teammate's.
            elif not (mine and self.history.comes_after(mine, locked.hash)):
                packs.pop(key, None)
        return {key: stored for key, stored in packs.items() if key not in self.own.broken} | self.own.packs | tried

    def _is_a_teammates(self, mine: Stored, locked: Locked) -> bool:
        """Whether the committed output is of someone else's pack, which only shares its id with the user's."""
        return not (locked.own or locked.by == self.history.author or self.history.has_had(mine, locked.hash))

    @property
    def catalogs(self) -> list[Catalog]:
        return [self.library, *filter(None, (self.pinned, self.own))]

    def _expand(self, names: Iterable[str]) -> Iterable[str]:
        """Expands names of groups, sets and packs to pack ids."""
        folders = {key: "/".join(stored.groups) for key, stored in self.packs.items()}
        groups = {folder: set(map(ids.from_name, folder.split("/"))) for folder in set(folders.values()) if folder}
        for name in names:
            yield from (key for key, folder in folders.items() if folder and name in groups[folder])
            yield from self.sets.members.get(name, ())
            # A pack that comes in under the name of the default group must not switch itself on.
            if name != "core" and (name in self.packs or name in self.library.broken):
                yield name

    def implied(self, sets: Iterable[str]) -> dict[str, Why]:
        """The packs that are on without being listed, and why."""
        reasons = dict.fromkeys(self.in_place.on_by_default if self.in_place else (), Why.IN_PLACE)
        reasons |= {pack: Why.SET for name in sets for pack in self.set_members(name)}
        return reasons | dict.fromkeys(self._expand(self.config.default_pack) if self.is_user else (), Why.CORE)

    @cached_property
    def reasons(self) -> dict[str, Why]:
        """Every id that this scope's own settings switch on, whether or not we have the pack."""
        reasons = dict.fromkeys(self.file.packs, Why.PACK) | self.implied(self.file.sets)
        disabled = set(self.file.disabled)
        on = {key: reason for key, reason in reasons.items() if key not in disabled and not self.keeps_private(key)}
        return {
            stored.info.id: Why.PACK for stored in self.trial.packs_on if not self.keeps_private(stored.info.id)
        } | on

    def keeps_private(self, key: str) -> bool:
        """Whether a pack reaches this project only as personal files, however it is switched on."""
        if key in self._kept_out_of_git:
            return self._kept_out_of_git[key] is not Answer.NO
        return bool(self.own and key in self.library.packs and self.library.packs[key].info.personal)

    @cached_property
    def _kept_out_of_git(self) -> dict[str, Answer]:
        """For each of a project's own packs and sources in place. If it is, so are its copies."""
        if not self.own:
            return {}
        variants = self.in_place.variants if self.in_place else {}
        places = {key: self.boundary.on_disk(found[0].original.file) for key, found in variants.items()}
        places |= {key: stored.folder for key, stored in self.own.packs.items()}
        # A pattern such as `mine/*` matches the files of a folder, and not the folder.
        paths = {key: (place, _main_file(place)) for key, place in places.items()}
        answers = Repo(self.root).keeps_from_clones({path for pair in paths.values() for path in pair})
        is_local = {key: Answer.of(os.path.basename(places[key]) in self.toolbox.local_files) for key in places}
        return {
            key: Answer.either(is_local[key], answers[place], answers[main]) for key, (place, main) in paths.items()
        }

    @cached_property
    def unknown_to_git(self) -> list[str]:
        """The packs that are private only because git could not say whether it ignores them."""
        return sorted(key for key, answer in self._kept_out_of_git.items() if answer is Answer.UNKNOWN)

    @cached_property
    def personal_packs(self) -> list[str]:
        """What is on in a project for this person alone."""
        named = [*self.file.packs, *self.implied(self.file.sets), *(one.info.id for one in self.trial.packs_on)]
        off = {*self.file.disabled, *(self.personal.disabled if self.personal else ())}
        private = [key for key in named if self.keeps_private(key) and key not in off]
        return [*(self.personal.packs if self.personal else ()), *private]

    @cached_property
    def chosen(self) -> dict[str, Chosen]:
        """The packs that this scope's settings switch on, and that pass the gates.

        In a project, a pack's load never follows `default_pack`: committed files must be the same for everyone.
        """
        chosen = {}
        for key, reason in self.reasons.items():
            if (stored := self.packs.get(key)) and self._passes(stored):
                core = reason is Why.CORE or (not self.is_user and self.lies_in_core(stored))
                chosen[key] = self._choose(stored, stored.info.load or ("always" if core else "listed"), reason)
        return chosen

    def _choose(self, stored: Stored, load: str, reason: Why) -> Chosen:
        if self.in_place and stored.in_place:
            originals = tuple(variant.original for variant in self.in_place.variants[stored.info.id])
        elif stored.info.id in self.claims:
            originals = tuple(claim.original for claim in self.claims_on(stored))
        elif self._is_in_claude_code(stored):
            return Chosen(stored, load, reason, (installed_plugins.CLAUDE,))
        else:
            return Chosen(
                stored, load, reason, (), holders.as_a_plain_rule(stored) if stored.library == self.id else ()
            )
        return Chosen(stored, load, reason, self.holders.of(originals), originals)

    def _is_in_claude_code(self, stored: Stored) -> bool:
        """Whether that has the pack's plugin itself. What a project has committed for it stays, for the teammates."""
        if not stored.info.plugin or stored.info.plugin not in self._claude_codes_plugins:
            return False
        locked = self.lock.packs.get(stored.info.id)
        return not (locked and any(name.startswith((".claude/", ".mcp.json")) for name in locked.outputs))

    @cached_property
    def _claude_codes_plugins(self) -> set[str]:
        return installed_plugins.names(self.toolbox, "" if self.is_user else self.root)

    def claims_on(self, stored: Stored) -> list[Claim]:
        """The originals that stand for a library pack now."""
        claims = () if stored.library else self.claims.get(stored.info.id, ())
        return self.holders.standing_for(stored.info, claims, self._never_written) if claims else []

    @cached_property
    def _never_written(self) -> set[str]:
        return self.in_place.never_written() if self.in_place else set()

    @cached_property
    def holders(self) -> Holders:
        return Holders(self.toolbox, self.root, (*self.tools, *self.personal_tools), self.boundary)

    @cached_property
    def inherited(self) -> dict[str, Chosen]:
        """What is on for the user and not named by this project. It goes only to personal files."""
        added = {
            key: self._choose(self.packs[key], self.packs[key].info.load or "listed", Why.PERSONAL)
            for key in self.personal_packs
            if key not in self.reasons and key in self.packs and self._passes(self.packs[key])
        }
        from_user = {
            key: chosen._replace(stored=self.packs[key], reason=Why.CORE if chosen.reason is Why.CORE else Why.USER)
            for key, chosen in (self.user.chosen if self.user else {}).items()
            if key not in self.reasons and key not in self.file.disabled and key in self.packs
            if not chosen.stored.in_place and self._passes(self.packs[key])
        }
        return from_user | added

    def lies_in_core(self, stored: Stored) -> bool:
        """Whether the pack is in the `core` group, here or for the teammate who locked this same content."""
        locked = self.lock.packs.get(stored.info.id)
        for_teammate = locked and locked.source and locked.group and locked.hash == stored.info.content
        return "core" in stored.groups or bool(for_teammate)

    def hold_of(self, stored: Stored) -> Problem | None:
        """Why a gate holds the pack, or None."""
        hold = self.gates.hold(stored.key, stored.folder, stored.info, stored.risks, came_with=self._came_with(stored))
        return hold or self.gates.hold_for_acting(stored)

    def came_from_private_file(self, stored: Stored) -> bool:
        """Whether it is or carries a server or hook whose text no repository has."""
        if stored.info.kind == SKILL or not stored.info.acts:
            return False
        if stored.library:
            is_private = stored.library == USER or self.keeps_private(stored.info.id)
        else:
            is_private = audiences.came_from_private_file(stored, self.history.was_imported)
        return is_private and audiences.has_server_or_hook(stored.info.kind, stored.pack.settings)

    def is_unseen(self, stored: Stored, audience: Audience) -> bool:
        """Whether the user has yet to read the pack, as it is now, and let it go to this audience."""
        was_let_go = stored.info.acts in self.gates.trust.shared.get(audience.key, ())
        return not was_let_go and self.came_from_private_file(stored)

    @cached_property
    def unseen(self) -> dict[str, Problem]:
        """The packs that would go into a project's committed files unseen. What is there already needs no OK."""
        on = () if self.is_user else (self.packs[key] for key in self.reasons if key in self.packs)
        acting = [stored for stored in on if stored.info.acts and not self._is_committed(stored)]
        if not acting:
            return {}
        here = audiences.project(self.root)
        return {stored.info.id: audiences.held_back(stored, here) for stored in acting if self.is_unseen(stored, here)}

    def _is_committed(self, stored: Stored) -> bool:
        locked = self.lock.packs.get(stored.info.id)
        return bool(locked and locked.outputs and locked.hash == stored.info.content)

    def _came_with(self, stored: Stored) -> str:
        """The `compliance` text of a `SKILL.md` folder that was put straight into the library, as other apps do."""
        is_dropped_in = stored.info.compliance and not stored.library and SKILL_MD in stored.own_files
        return self.history.first_compliance(stored) if is_dropped_in else ""

    @cached_property
    def quarantined(self) -> set[str]:
        keys = set(self.gates.trust.quarantined)
        return (
            {key for key, stored in self.packs.items() if stored.key in keys}.difference(self.trial.released)
            if keys
            else set()
        )

    @cached_property
    def held(self) -> dict[str, Problem]:
        """The packs that are on, here or for the user, and that a gate keeps back."""
        for_user = [key for key in self.user.reasons if key not in self.file.disabled] if self.user else []
        on = [*self.reasons, *for_user, *self.personal_packs]
        gated = (
            key for key in on if key in self.packs and key not in self.quarantined and key not in self.trial.released
        )
        return {key: hold for key in gated if (hold := self.hold_of(self.packs[key]) or self.unseen.get(key))}

    def _passes(self, stored: Stored) -> bool:
        key = stored.info.id
        is_stopped = self.stopped and key not in self.core and key not in self.trial.released
        return key not in self.held and key not in self.quarantined and not is_stopped

    @cached_property
    def available(self) -> dict[str, Chosen]:
        """The skills that any channel may hand out here."""
        on = (self.inherited | self.chosen).items()
        return {key: chosen for key, chosen in on if chosen.stored.info.kind == SKILL and not chosen.stored.in_place}

    @cached_property
    def core(self) -> set[str]:
        """The packs that `default_pack` names. A project's own pack is never one, whatever it is called."""
        if self.user:
            return self.user.core - (self.own.packs.keys() if self.own else set())
        return set(self._expand(self.config.default_pack))

    @cached_property
    def rivalry(self) -> Rivalry:
        return Rivalry(chosen.stored.info for chosen in self.available.values())

    @cached_property
    def missing(self) -> list[str]:
        """The packs that are switched on but not found. Broken packs are not among them."""
        return [key for key in self.reasons if key not in self.packs and key not in self.broken]

    @cached_property
    def broken(self) -> set[str]:
        """The ids of the packs that can't be read."""
        return {key for catalog in (*self.catalogs, self.in_place) if catalog for key in catalog.broken}

    @cached_property
    def missing_sets(self) -> list[str]:
        named = list(self.file.sets)
        if self.is_user and not self.sets.members:  # with `sets.yaml` emptied, a set of core packs is gone too
            groups = {ids.from_name(os.path.basename(folder)) for folder in self.library.groups}
            others = {"core", *groups, *self.packs, *self.library.broken}
            named += [name for name in self.config.default_pack if name not in others and self.sets.text is not None]
        return [name for name in named if name not in self.sets.members and name not in self.lock.sets]


def _main_file(place: str) -> str:
    """The file that makes a folder a pack, or `place` if that is a file."""
    return next(filter(os.path.isfile, [f"{place}/skill.yaml"]), "") or skill_file(place) or place
