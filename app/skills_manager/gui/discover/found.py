"""A row of the results, whether it comes from a search or from a pasted address."""

from __future__ import annotations

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from skills_manager.gui.labels import counted_kinds, kind_name
from skills_manager.hub.language import later, tr, tr_count
from skills_manager.hub.sources import results
from skills_manager.hub.sources.offers import Listing
from skills_manager.hub.sources.wish import Wish

Mark = tuple[str, str]
"""Its text and the name of its theme colour."""
_STATUSES = {"deprecated": later("deprecated"), "internal": later("internal")}


class Found(NamedTuple):
    wish: Wish
    name: str
    line: str
    source: str
    marks: list[Mark]
    tokens: int | None = None
    """None until its files are fetched."""
    installed: str = ""
    """The id that it had in the library when it was found."""
    changed: float = 0
    is_elsewhere: bool = False
    """Whether reading it takes a repository that the user has not named. That waits for a click."""

    @property
    def key(self) -> str:
        return repr((self.wish.source, self.wish.ref, self.wish.plugin, self.wish.names))


def _kind(kind: str, parts: dict[str, int]) -> list[Mark]:
    if kind == "plugin":
        return [(tr("plugin: {parts}", parts=counted_kinds(parts)) if parts else tr("plugin"), "muted")]
    return [] if kind == "skill" else [(kind_name(kind), "muted")]


def _warnings(facts: results.Facts) -> list[Mark]:
    marks = [(tr(_STATUSES[facts.status]), "bad")] if facts.status else []
    if facts.findings:
        is_grave = facts.findings[0].severity in ("critical", "high")
        marks.append((tr_count(len(facts.findings), "{n} finding", "{n} findings"), "bad" if is_grave else "warning"))
    return marks + [(tr("uses the network"), "warning")] * facts.uses_network


def from_search(result: results.Result) -> Found:
    warnings = _warnings(result.facts)  # they get the room that a plugin's parts would take
    marks = _kind(result.kind, {} if warnings else Counter(part.kind for part in result.parts)) + warnings
    if result.overlaps:
        marks.append((tr("like your {pack}", pack=result.overlaps), "warning"))
    line = result.description
    if result.installs is not None:
        marks.append(("skills.sh", "accent"))
        line = tr_count(
            result.installs,
            "{n} install",
            "{n} installs",
        )
    changed = datetime.fromisoformat(result.changed).timestamp() if result.changed else 0
    tokens = result.facts.tokens if result.is_read else None
    return Found(
        result.wish, result.name, line, result.label, marks, tokens, result.installed, changed, not result.is_read
    )


def from_listing(typed: str, label: str, listing: Listing) -> list[Found]:
    plugins = [
        Found(Wish(typed, plugin=one.name), one.name, one.description, label, _kind("plugin", one.parts))
        for one in listing.plugins
        if not one.refusal
    ]
    return plugins + [
        Found(
            Wish(typed, names=[one.path]),
            one.name,
            one.description,
            label,
            _kind(one.kind, {}) + _warnings(one.facts),
            one.facts.tokens,
            one.id if one.installed else "",
        )
        for one in listing.skills
    ]
