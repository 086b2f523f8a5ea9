"""A plan is plain data. A dry run, a diff, a check and the app's preview all show the one that sync would apply."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Literal

from msgspec import Struct, field

from skills_manager.adapters.headers import Draft
from skills_manager.adapters.pack import Companion, PackInfo
from skills_manager.base.atomic import Content
from skills_manager.base.boundary import NO_BOUNDARY, Boundary
from skills_manager.base.problem import Problem
from skills_manager.sync.conflict import Conflict
from skills_manager.sync.records import Entry, Kind
from skills_manager.sync.writer import Batch

Action = Literal["create", "update", "restore", "remove"]

Overwrite = Mapping[str, Content | None]
"""The conflicts that the user gave up, by handle, each with the content that they gave up."""


class Wanted(Struct, gc=False):
    """One item that a scope should hold: a skill folder, a rule file, or a block in the file at `path`."""

    kind: Kind
    path: str
    id: str
    version: str
    source: str
    """The pack's digest."""
    tools: tuple[str, ...]
    recipe: str
    """Equal recipes give equal content, so an unchanged item is never rendered."""
    draft: Callable[[], Draft]
    companions: tuple[Companion, ...] = ()
    companion: Callable[[Companion], Content] | None = None
    trusted: bool = False
    """Whether we chose the path ourselves, so that it may lie outside the project."""
    private: bool = False
    """Whether only the user may read its main file. A block's shared file keeps the mode that it has."""


class Request(Struct):
    """What one scope should hold, and what sync must know to get there safely."""

    scope: str
    root: str
    wanted: list[Wanted]
    known: Mapping[str, PackInfo] = {}
    """The packs we have. Output of any other is removed only if the ledger lists it."""
    frozen: Collection[str] = ()
    """Packs that can't be read now. Their last good output stays."""
    spared: Collection[str] = ()
    """Packs that may belong in more places than are known now. Nothing of theirs is removed."""
    places: Collection[tuple[Kind, str]] = ()
    """Where to look for output that the ledger does not list. Paths hold `{id}`, but for shared files."""
    protected: Collection[str] = ()
    boundary: Boundary = NO_BOUNDARY
    claims_any_pack: bool = False
    """Whether output of packs that we don't have is ours too, if its header holds. For the emergency stop."""
    past_texts: Callable[[str], Iterable[str]] = lambda pack: ()
    """The text of each file in each recorded version of a pack."""
    overwrite: Overwrite = {}
    unattended: bool = False

    def knows(self, pack: str) -> bool:
        return pack in self.known or (self.claims_any_pack and "." not in pack)


class Change(Struct, gc=False):
    key: str
    path: str
    pack: str
    action: Action
    tools: tuple[str, ...] = ()
    batch: Batch | None = None
    settled: Entry | None = None
    """The recipe, hash and time that the ledger gets once the batch is through."""


class Plan(Struct):
    scope: str
    root: str
    in_sync: int = 0
    changes: list[Change] = field(default_factory=list)
    failed: list[Change] = field(default_factory=list)
    """Once it is applied: the changes that could not be made."""
    kept: list[Conflict] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    link_targets: set[str] = field(default_factory=set)
    was_empty: dict[str, bool] = field(default_factory=dict)

    def batches(self) -> list[Batch]:
        """Changes to one shared file share a batch."""
        return list({id(change.batch): change.batch for change in self.changes if change.batch}.values())
