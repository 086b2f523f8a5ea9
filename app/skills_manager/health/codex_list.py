"""How Codex fits its list of skills into its limit. `conformance/test_health.py` checks it."""

from __future__ import annotations

from collections.abc import Iterable

from skills_manager.health.fitted_list import Fitted, Shown
from skills_manager.health.inventory import ContextItem, Inventory
from skills_manager.health.listings import codex_line
from skills_manager.health.tool_settings import CODEX, Codex, home_of

# The skills that Codex 0.177.4 lists before all others, with the length of each one's description.
_OWN_SKILLS = {"imagegen": 570, "openai-docs": 624, "skill-creator": 106, "skill-installer": 225}
_WINDOW, _PERCENT, _MOST_TOKENS = 272_000, 2, 10_000
_OTHER_WINDOWS = {
    "gpt-6.2-sol": 500_000, "gpt-6.1-sol": 500_000, "gpt-6.1-terra": 500_000, "gpt-daybreak-red-latest": 372_000,
}  # fmt: skip
_FREE_FOR_FOLDERS = 142
"""The bytes of its table of skills folders that don't count against the limit."""


def fit(inventory: Inventory) -> Fitted:
    """Descriptions, where they are on, are cut evenly. If even the names don't fit, some skills are left out."""
    entries = [entry for entry in inventory.entries[CODEX] if entry.text]
    entries.sort(key=lambda entry: (entry.layer != "project", entry.bare.partition(": (file: ")[0], entry.file))
    own = _own_skills(inventory.codex)
    folders = _table(dict.fromkeys(inventory.listings.codex_root(entry.file) for entry in entries))
    own_folder = _table([f"{home_of(inventory.installed, CODEX)}/skills/.system"] if own else [])
    for_folders = max(0, len((folders + own_folder).encode(errors="replace")) - _FREE_FOR_FOLDERS + 3) // 4
    entries = own + entries
    used, (limit, rule) = for_folders + sum(_cost(entry.text) for entry in entries), _limit(inventory.codex)
    if used <= limit:
        shown = list(map(Shown.whole, entries))
    elif (room := limit - for_folders - sum(_cost(entry.bare) for entry in entries)) >= 0:
        shown = _cut_evenly(entries, room)
    else:
        shown = _names_that_fit(entries, limit - for_folders)
    return Fitted(used, limit, "tokens", rule, shown[len(own) :], folders)


def _table(folders: Iterable[str]) -> str:
    return "".join(f"- `r{number}` = `{folder}`\n" for number, folder in enumerate(folders))


def _cost(line: str) -> int:
    """Codex takes four bytes for a token, and rounds each line up."""
    return (len(line.encode(errors="replace")) + 3) // 4


def _own_skills(settings: Codex) -> list[ContextItem]:
    found = []
    for name, length in _OWN_SKILLS.items() if settings.own_skills else ():
        line = codex_line(name, f"{name}/SKILL.md", "x" * length if settings.descriptions else "")
        found.append(ContextItem(CODEX, "", name, "user", "skill", 0, line.description, text=line.text, bare=line.bare))
    return found


def _limit(settings: Codex) -> tuple[int, str]:
    how = ", at 4 bytes a token. Its own skills count too."
    if settings.max_list_tokens:
        return min(settings.max_list_tokens, _MOST_TOKENS), f"Set by skills.max_context_tokens{how}"
    window = settings.window or _OTHER_WINDOWS.get(settings.model, _WINDOW)
    return max(1, window * _PERCENT // 100), f"{_PERCENT}% of a window of {window:,} tokens{how}"


def _with_description(entry: ContextItem, kept: int) -> str:
    return entry.bare.replace(": (file: ", f": {entry.description[:kept]} (file: ", 1) if kept else entry.bare


def _cut_evenly(entries: list[ContextItem], room: int) -> list[Shown]:
    """Each description gets one more character in turn, while there is room."""
    shown, growing = [Shown(entry, entry.bare, 0) for entry in entries], list(range(len(entries)))
    while growing:
        turn, growing = growing, []
        for index in turn:
            entry, text, kept = shown[index]
            longer = _with_description(entry, kept + 1)
            if kept < len(entry.description) and (extra := _cost(longer) - _cost(text)) <= room:
                shown[index], room = Shown(entry, longer, kept + 1), room - extra
                growing.append(index)
    return shown


def _names_that_fit(entries: list[ContextItem], room: int) -> list[Shown]:
    shown = []
    for entry in entries:
        fits = _cost(entry.bare) <= room
        room -= _cost(entry.bare) if fits else 0
        shown.append(Shown(entry, entry.bare if fits else "", 0))
    return shown
