"""Loads the rules from `scan_rules.yaml`, whose header explains each key."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from skills_manager.security.findings import RULES_FILE

NETWORK = "network-request"


class Variant(NamedTuple):
    """One way of writing what a rule looks for."""

    words: tuple[frozenset[str], ...]
    holds: tuple[str, ...]
    invisible: bool
    match: str
    near: tuple[str, ...]
    lines: int
    unless: str
    excuse: str
    kinds: tuple[str, ...]
    view: str


class Rule(NamedTuple):
    id: str
    severity: str
    when_run: str
    why: str
    variants: tuple[Variant, ...]


class RuleSet:
    """Some rules, indexed by the words that they need, so that most patterns never have to be compiled or run."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.variants = [(rule, variant) for rule in rules for variant in rule.variants]
        words = {word for _, variant in self.variants for group in variant.words for word in group}
        self.words = frozenset(word.encode() for word in words if word.isascii())
        self.phrases = [word for word in words if not word.isascii()]
        self.openers = frozenset(word for _, variant in self.variants for group in variant.words[:1] for word in group)
        self.always = any(not variant.words for _, variant in self.variants)

    def candidates(self, text: str) -> list[tuple[Rule, Variant]]:
        """The variants that may match, because the text has a word from each of their groups."""
        # One pass over the text, however many words the rules name.
        seen = {word.decode() for word in self.words.intersection(text.encode().translate(_WORDS_ONLY).split())}
        if not text.isascii():
            seen.update(phrase for phrase in self.phrases if phrase in text)
        if not self.always and seen.isdisjoint(self.openers):
            return []
        return [(rule, variant) for rule, variant in self.variants if not any(map(seen.isdisjoint, variant.words))]


_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256))


@cache
def _document() -> Any:
    import yaml

    with open(RULES_FILE, "rb") as file:
        return yaml.load(file.read(), yaml.CBaseLoader)


@cache
def rules() -> tuple[Rule, ...]:
    return tuple(
        Rule(
            name,
            row["severity"],
            row.get("when_run", row["severity"]),
            row["why"],
            tuple(map(_variant, row["variants"])),
        )
        for name, row in _document()["rules"].items()
    )


def _variant(row: Any) -> Variant:
    return Variant(
        words=tuple(frozenset(group.split()) for group in row.get("words", ())),
        holds=tuple(row.get("holds", "").split()),
        invisible=row.get("invisible") == "true",
        match=row["match"],
        near=tuple(row.get("near", ())),
        lines=int(row.get("lines", 0)),
        unless=row.get("unless", ""),
        excuse=row.get("excuse", ""),
        kinds=tuple(row.get("in", "prose script data").split()),
        view=row.get("view", "plain"),
    )


@cache
def reported() -> RuleSet:
    """The rules of a full scan: all but the one for network requests."""
    return RuleSet(rule for rule in rules() if rule.id != NETWORK)


@cache
def gating(script: bool) -> RuleSet:
    """The rules that can hold a pack back: the critical ones and, for a script, the one for network requests."""
    return RuleSet(rule for rule in rules() if rule.severity == "critical" or (script and rule.id == NETWORK))


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    # ASCII word boundaries, because Chinese prose puts no space before a command.
    return re.compile(_expanded(pattern), re.M | re.A)


def _expanded(pattern: str) -> str:
    """Replaces each `<<term>>` in a pattern with its definition."""
    terms = _document()["terms"]
    return re.sub(r"<<(\w+)>>", lambda term: f"(?:{_expanded(terms[term[1]])})", pattern.replace("\n", ""))
