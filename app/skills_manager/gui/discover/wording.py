"""How Discover words what the hub tells of a pack."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence

from skills_manager.gui.labels import SEVERITIES, counted_kinds
from skills_manager.hub.language import tr, tr_count
from skills_manager.hub.sources.offers import Offer
from skills_manager.hub.types import kind_named

_A_DAY = 24 * 3600


def ago(moment: float) -> str:
    days = int(time.time() - moment) // _A_DAY
    if days > 60:
        return time.strftime("%Y-%m-%d", time.localtime(moment))
    return tr_count(days, "{n} day ago", "{n} days ago") if days > 0 else tr("today")


def costs(offers: Sequence[Offer]) -> str:
    listed, used = sum(one.facts.tokens for one in offers), sum(one.facts.tokens_in_use for one in offers)
    return tr("{listed} tokens a conversation, {used} when used", listed=f"{listed:,}", used=f"{used:,}")


def runs(offers: Sequence[Offer]) -> str:
    scripts = sum(len(one.facts.scripts) for one in offers)
    programs = counted_kinds(Counter(offer.kind for offer in offers if kind_named(offer.kind).runs))
    counted = tr_count(scripts, "{n} script", "{n} scripts") if scripts else "" if programs else tr("No script")
    uses_network = any(one.facts.uses_network for one in offers)
    network = tr("uses the network") if uses_network else tr("no network request found")
    if programs and not uses_network:  # what a server or a hook starts is not scanned
        network = ""
    return ", ".join(filter(None, [programs, counted, network]))


def findings(offers: Sequence[Offer]) -> list[str]:
    """The worst first."""
    found = [(offer.name, one) for offer in offers for one in offer.facts.findings]
    found.sort(key=lambda pair: list(SEVERITIES).index(pair[1].severity))
    return [
        f"{tr(SEVERITIES[one.severity])}: {tr(one.why)}\n{name}/{one.file}:{one.line}: {one.excerpt}"
        for name, one in found
    ]


def scan(offers: Sequence[Offer]) -> str:
    counts = Counter(one.severity for offer in offers for one in offer.facts.findings)
    found = [f"{tr(name)} {counts[severity]}" for severity, name in SEVERITIES.items() if counts[severity]]
    return ", ".join(found) or tr("Nothing suspicious found")
