"""Reads all that a source offers, as the entries that search ranks."""

from __future__ import annotations

from collections import Counter

from msgspec import structs

from skills_manager.base.problem import Problem
from skills_manager.hub.sources.fetched_sources import Entry
from skills_manager.hub.sources.results import Facts, Part, Result
from skills_manager.library.network import git
from skills_manager.library.offers import offered_packs
from skills_manager.library.offers.fetching import Fetched, Fetcher
from skills_manager.library.origin import Origin
from skills_manager.library.plugin_packs import plugins
from skills_manager.library.plugin_packs.plugins import Plugin
from skills_manager.routing.words import storable
from skills_manager.security.findings import SEVERITIES

_BODY_LENGTH = 40_000


def read(fetcher: Fetcher, typed: Origin) -> tuple[list[Entry], str, list[Problem]]:
    """Returns the entries, the source's licence, and what in it could not be read."""
    where = fetcher.resolved(typed)
    opened = fetcher.open(where)
    skills, notes = fetcher.under(where)
    try:
        listed = [] if where.path else plugins.listed(fetcher, where)
    except Problem as problem:  # its skills can be had without the marketplace
        listed, notes = [], [*notes, problem]
    licence, source = offered_packs.licence_at(opened.tree), git.without_credentials(where.source)
    base = Result("", "", source, structs.replace(where, source=source).label, "", Facts())
    base.ref, base.commit, base.changed = where.ref, opened.commit, opened.changed

    packs = {one.origin.path: one for one in (*(part for plugin in listed for part in plugin.parts), *skills)}
    licences = {part.origin.path: plugin.licence for plugin in listed for part in plugin.parts}
    entries = {path: _pack_entry(base, one, licences.get(path) or licence) for path, one in packs.items()}
    builds = offered_packs.one_of_each(packs.values())
    names = Counter(one.pack.id for one in builds)
    distinct: dict[tuple[str, str], Entry] = {}
    # Plugins often carry the same file. Of such copies, one that is not deprecated is shown.
    for entry in sorted((entries[one.origin.path] for one in builds), key=lambda one: one.result.facts.status):
        result = entry.result
        if result.path and (names[result.name] > 1 or result.kind != "skill"):
            result.pick = result.path
        distinct.setdefault((result.name, result.hash), entry)
    whole = [_plugin_entry(base, plugin, entries, licence) for plugin in listed if plugin.parts or plugin.elsewhere]
    notes += [plugin.refusal for plugin in listed if plugin.refusal]
    return [*distinct.values(), *whole], licence, notes


def _pack_entry(base: Result, fetched: Fetched, licence: str) -> Entry:
    pack = fetched.pack
    result = structs.replace(base, name=pack.id, pick=pack.id, kind=fetched.kind, path=fetched.origin.path)
    result.description, result.hash = storable(pack.description), pack.content
    result.facts = offered_packs.facts_of(fetched, licence)
    keywords = [storable(word) for word in (pack.name, *pack.triggers, *pack.tags) if word != pack.id]
    return Entry(result, keywords, storable(pack.instructions[:_BODY_LENGTH]))


def _plugin_entry(base: Result, plugin: Plugin, entries: dict[str, Entry], licence: str) -> Entry:
    parts = [entries[part.origin.path].result for part in plugin.parts]
    name, statuses = storable(plugin.name), {part.facts.status for part in parts}
    result = structs.replace(base, name=name, pick=name, kind="plugin", description=storable(plugin.description))
    result.parts, result.is_read = [Part(part.kind, part.name) for part in parts], not plugin.elsewhere
    findings = (found for part in parts for found in part.facts.findings)
    result.facts = Facts(
        0,
        sum(part.facts.tokens_in_use for part in parts),
        [f"{part.name}/{script}" for part in parts for script in part.facts.scripts],
        [line for part in parts for line in part.facts.network],
        any(part.facts.uses_network for part in parts),
        sorted(findings, key=lambda found: SEVERITIES.index(found.severity)),
        storable(plugin.licence) or ("" if plugin.elsewhere else licence),
        statuses.pop() if len(statuses) == 1 else "",
        [files for part in parts for files in part.facts.packs],
    )
    return Entry(result, [], "\n".join(f"{part.name} {part.description}" for part in parts)[:_BODY_LENGTH])
