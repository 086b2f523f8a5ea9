"""What the prompt hook adds to a prompt. It imports little, since it runs before every one."""

from __future__ import annotations

import contextlib
import json
import os

from skills_manager.base import checkouts
from skills_manager.base.paths import Paths, project_file
from skills_manager.base.problem import Problem
from skills_manager.hub.routing import snapshots
from skills_manager.routing import reply, stop_phrases, use_log

# Claude Code's cap, past which the model sees only a preview. The others state none.
OUTPUT_CAP = 10_000
_STOPPED = "All skills but the core ones are stopped. Don't follow them any more. `skm resume` brings them back."


def answer(prompt: str, folder: str, tool: str, conversation: str) -> str:
    """The context to add to a prompt: the matching packs that this conversation has not had yet."""
    paths = Paths.current()
    if stop_phrases.is_stop(prompt):
        from skills_manager.hub.sync import emergency_stop

        emergency_stop.stop_without_waiting()
        return _STOPPED
    with snapshots.current(paths, _scope_around(paths, folder)) as snapshot:
        try:
            matches = snapshot.match(prompt, embedder=snapshots.embedder(paths, snapshot))
        except Problem:  # the model is damaged, and words alone still find most
            matches = snapshot.match(prompt)
        settings, cards = snapshot.settings, snapshot.cards(match.id for match in matches)
    has_files = tool in settings["tools"]
    cards = [card for card in cards if (not card.tools or tool in card.tools) and not (card.always and has_files)]
    if not cards:
        return ""
    with use_log.opened(paths) as log:
        given = log.given(conversation)
        composed = reply.compose([card for card in cards if card.id not in given], settings["budget"], OUTPUT_CAP)
        log.add([*composed.whole, *composed.shortened], "hook", conversation)
    return composed.text


def _scope_around(paths: Paths, folder: str) -> str:
    """The scope for a folder. Only registered projects count, so a stranger's repository can't inject its packs."""
    registered = []
    with contextlib.suppress(OSError, ValueError, KeyError), open(paths.projects, "rb") as file:
        registered = list(json.load(file)["projects"])
    project = checkouts.project_around(folder, registered, only_registered=True)
    return project if project and os.path.lexists(project_file(project)) else "user"
