"""A kind of pack is one module in `delivery/kinds`, named as `kind:` in `skill.yaml` names it."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple, Protocol, cast

from msgspec import Struct, field

from skills_manager.adapters.pack import KINDS, Pack
from skills_manager.base.atomic import Content
from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.delivery.budget import Fitted, Piece
from skills_manager.delivery.rule_text import Renderer
from skills_manager.delivery.shortfalls import Shortfalls
from skills_manager.library.catalog import Stored
from skills_manager.library.found import Found
from skills_manager.library.import_candidates import Finder
from skills_manager.library.originals import Claim
from skills_manager.library.pack_files import PackFile
from skills_manager.selection.pack_state import PackState
from skills_manager.selection.scope import Scope
from skills_manager.settings.toolbox import Toolbox
from skills_manager.sync.conflict import Conflict
from skills_manager.sync.plan import Wanted
from skills_manager.sync.records import Item

Backup = Callable[[str], Content | None]
"""Gives an earlier file by its digest."""


class Search(NamedTuple):
    """Where an import looks."""

    toolbox: Toolbox
    project: str
    """'' to search the tools' places at user level alone."""
    named: Sequence[str]
    """The paths that the user gave. With any, the tools' places are not searched, and the kind `skill` reads all."""
    finder: Finder


class Job(NamedTuple):
    """The packs of one kind that are on in a scope, by id."""

    scope: Scope
    committed: dict[str, PackState]
    """What the scope's own settings switch on, for `scope.tools`. `scope.personal_tools` get them as personal files."""
    personal: dict[str, PackState]
    """What comes from the user level or from personal additions. It goes only to personal files."""
    staying: Collection[str]
    """Packs whose last output stays as it is."""
    renderer: Renderer
    taken: Sequence[Piece] = ()
    """See `Outputs.taken`."""


class Reach(NamedTuple):
    """One of the user's own rules, in one tool's prompt."""

    pack: str
    tool: str
    path: str
    """The bridge that takes it there, or '' where the tool reads an original."""
    tokens: int
    """In every conversation, so 0 for a rule that loads only with some files."""


class Outputs(Struct):
    """What a scope should hold, and what that costs."""

    wanted: list[Wanted] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    """What some tool does not get, and why. That is no failure."""
    unrendered: set[str] = field(default_factory=set)
    """Packs of which some output could not be made. None of theirs is removed."""
    fitted: dict[str, Fitted] = field(default_factory=dict)
    """What the budget has made of each pack's rule."""
    tokens: dict[str, int] = field(default_factory=dict)
    """Of the rule text that each tool loads."""
    listing: dict[str, int] = field(default_factory=dict)
    """The tokens of each tool's own list of what we deliver."""
    reached: list[Reach] = field(default_factory=list)
    taken: list[Piece] = field(default_factory=list)
    """The room that bridges take in the tools' files."""
    shortfalls: list[Shortfalls] = field(default_factory=list)
    """What `notes` says, by pack and tool."""
    tracked: set[str] = field(default_factory=set)
    """The places of personal files that git tracks, and that therefore get none."""


class Edit(NamedTuple):
    """The user's changes to one delivered item."""

    scope: Scope
    stored: Stored
    conflicts: list[Conflict]
    item: Item | None
    """What the ledger has for it."""
    versions: Callable[[], Iterator[Pack]]
    """The pack as it is, and then as it was, newest first. The item was made from one of these."""
    backup: Backup


class Kind(Protocol):
    """The four functions that a kind's module offers."""

    def find(self, search: Search) -> Iterator[Found]:
        """Things of this kind outside the library, each with the files that it would have as a pack."""

    def read(self, stored: Stored) -> object:
        """What the kind needs of a pack. A Problem makes the pack broken: it is reported, and its output stays."""

    def wanted(self, job: Job) -> Outputs: ...

    def adopt(self, edit: Edit) -> dict[str, PackFile | None]:
        """The pack's files that change when the edit is taken into it. Raises a Problem if it can't be."""


class WithOriginals(Protocol):
    """What the kinds `subagent` and `mcp` offer too, since setup makes such packs from the user's own files."""

    def for_original(self, scope: Scope, stored: Stored, claim: Claim, backup: Backup) -> Wanted | None:
        """What the original should hold. The backups have what it held when the pack was made."""


@cache
def kind_named(name: str) -> Kind:
    module = f"skills_manager.kinds.{name.replace('-', '_')}.delivery"
    try:
        return cast(Kind, importlib.import_module(module))
    except ModuleNotFoundError as error:
        if not module.startswith(f"{error.name}."):
            raise
    message = tr("There is no kind of pack '{name}'.", name=name)
    raise Problem(message, fix=tr("Remove `kind`, or upgrade Skills Manager."))


def kinds_in(toolbox: Toolbox) -> Iterator[Kind]:
    """The built-in kinds, and each other that some tool has a place for."""
    places = [places for tool in toolbox.tools.values() for places in (tool.project, tool.user)]
    for name in dict.fromkeys([*KINDS, *(name for one in places for name in one.kinds)]):
        with contextlib.suppress(Problem):  # a tool file for a newer release
            yield kind_named(name)


def check(stored: Stored) -> Problem | None:
    """The reason that a pack's kind can't deliver it, or None."""
    try:
        kind_named(stored.info.kind).read(stored)
    except Problem as problem:
        problem.path, problem.pack = problem.path or stored.folder, stored.info.id
        return problem
    return None
