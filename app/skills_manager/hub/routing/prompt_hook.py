"""What the prompt hook adds to a prompt. It imports little, since it runs before every one."""

from __future__ import annotations

import contextlib
import json
import os
import re
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

from skills_manager.adapters.skill_variables import SESSION_ID
from skills_manager.base import checkouts
from skills_manager.base.paths import Paths, project_file
from skills_manager.base.problem import Problem
from skills_manager.base.text import utf16_units
from skills_manager.hub.routing import snapshots
from skills_manager.hub.routing.listed import Listing
from skills_manager.routing import copies, stop_phrases, use_log
from skills_manager.routing.index import Match, embedder_for
from skills_manager.routing.reply import Card, Limits, utf8_bytes
from skills_manager.routing.snapshot import Snapshot

if TYPE_CHECKING:
    from skills_manager.adapters.tools import PromptHook

_SLASH_COMMAND = r"\s*/[\w:.+-]+(?:\s|$)"
_DOLLAR_NAME = r"(?<![\w$])\$(\w(?:[\w:-]*\w)?)"
_STOPPED = "All skills but the core ones are stopped. Don't follow them any more. `skm resume` brings them back."


def answer(prompt: str, folder: str, tool: str, conversation: str, transcript: str = "") -> str:
    """The context to add to a prompt: the packs that it triggers, and pointers to others that may fit.

    `transcript` is the path of the tool's log of this conversation.
    """
    paths = Paths.current()
    if stop_phrases.is_stop(prompt):
        from skills_manager.hub.sync import emergency_stop

        emergency_stop.stop_without_waiting()
        return _STOPPED
    if re.match(_SLASH_COMMAND, prompt):
        return ""
    scope_id = _scope_around(paths, folder)
    with snapshots.current(paths, scope_id) as snapshot:
        matches = _matches(paths, snapshot, prompt)
        settings, cards = snapshot.settings, snapshot.cards(match.id for match in matches)
    client, listing = _client(settings, tool), Listing(*settings["listings"].get(tool, ()))
    if client.dollar_names and _names_a_skill(prompt, cards, listing):
        return ""
    triggered = {match.id for match in matches if match.score == 1}
    cards = [_in_session(card, conversation) for card in cards if _is_news(card, tool, listing, card.id in triggered)]
    if not cards:
        return ""
    with use_log.opened(paths) as log:
        had = log.given(conversation, client.memory)
        cards = [card for card in cards if card.id not in had or (card.id in triggered and not had[card.id])]
        in_full = [card for card in cards if card.id in triggered and client.takes_text]
        pointers = [card for card in cards if card not in in_full]
        folders = [*_folders_for_copies(client, transcript), snapshots.copies_folder(paths, scope_id)]
        limits = Limits(settings["budget"], client.cap, utf8_bytes if client.counts_bytes else utf16_units)
        composed = copies.compose(in_full, pointers, limits, folders)
        given = [*composed.whole, *composed.shortened, *composed.pointed]
        log.give(conversation, {key: key in triggered for key in given})
        log.add(composed.whole, "hook", conversation)
    return composed.text


def forget(conversation: str) -> None:
    """The conversation was compacted or cleared, so each pack may come again."""
    with use_log.opened(Paths.current()) as log:
        log.forget(conversation)


def _client(settings: dict[str, Any], tool: str) -> PromptHook:
    """From the snapshot, since loading the table of tools would slow every prompt. '' stands for an unknown tool."""
    rows = settings["prompt_hooks"]
    return cast("PromptHook", SimpleNamespace(**rows.get(tool, rows[""])))


def _folders_for_copies(client: PromptHook, transcript: str) -> list[str]:
    own = re.match(client.own_folder, transcript.replace(os.sep, "/")) if os.path.isabs(transcript) else None
    return [f"{own[0]}/skills-manager"] if own and own[0] else []


def _matches(paths: Paths, snapshot: Snapshot, prompt: str) -> list[Match]:
    try:
        return snapshot.match(prompt, embedder=embedder_for(paths.cache, snapshot.settings["model"]))
    except Problem:  # the model is damaged, and words alone still find most
        return snapshot.match(prompt)


def _names_a_skill(prompt: str, cards: list[Card], listing: Listing) -> bool:
    """Whether the user has chosen a skill by `$name`. `$HOME` names none."""
    known = {card.typed for card in cards}
    return any(name in known or listing.has_folder(name) for name in re.findall(_DOLLAR_NAME, prompt)[:20])


def _is_news(card: Card, tool: str, listing: Listing, is_triggered: bool) -> bool:
    """Whether the pack is for this tool, and we would tell it more than it has in every conversation."""
    if card.tools and tool not in card.tools:
        return False
    if not listing.has(card, tool):
        return True
    return card.load != "always" and (is_triggered or not listing.describes)


def _in_session(card: Card, conversation: str) -> Card:
    """Fills in the one variable that differs between conversations."""
    return card._replace(instructions=card.instructions.replace(SESSION_ID, conversation))


def _scope_around(paths: Paths, folder: str) -> str:
    """The scope for a folder. Only registered projects count, so a stranger's repository can't inject its packs."""
    registered = []
    with contextlib.suppress(OSError, ValueError, KeyError), open(paths.projects, "rb") as file:
        registered = list(json.load(file)["projects"])
    project = checkouts.project_around(folder, registered, only_registered=True)
    return project if project and os.path.lexists(project_file(project)) else "user"
