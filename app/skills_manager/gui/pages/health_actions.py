"""The Health page's actions on the selected skills."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from skills_manager.gui import dialogs
from skills_manager.gui.pages.page import Page
from skills_manager.gui.side_by_side import SideBySide
from skills_manager.gui.widgets import label
from skills_manager.hub.language import later, tr
from skills_manager.hub.packs import compression, editing
from skills_manager.hub.scopes import toggles
from skills_manager.hub.trust import quarantine
from skills_manager.hub.types import USER

NAMES = {
    "disable": later("Switch off"),
    "route": later("Route by task"),
    "compress": later("Shorten…"),
    "quarantine": later("Quarantine"),
}


def carry_out(page: Page, action: str, names: Sequence[str], layer: str) -> None:
    session, scope_id = page.session, page.scope_id

    def quarantined(result: quarantine.Quarantined) -> None:
        text = "\n".join([tr("Quarantined. The Packs page's menu brings it back."), *map(str, result.problems[:3])])
        session.said.emit(text, bool(result.problems), result.run)

    if action == "disable":
        session.do(
            partial(toggles.switch_packs, USER if layer == "user" else scope_id, names, False), tr("Switched off")
        )
    elif action == "route":
        session.do(partial(editing.set_load, names, "routed", scope_id), tr("Loading changed"))
    elif action == "quarantine":
        session.change(partial(quarantine.quarantine, names, scope_id), quarantined)
    else:
        session.read(partial(compression.propose, names, scope_id), partial(_offer, page))


def _offer(page: Page, proposals: list[compression.Proposal]) -> None:
    proposals = [one for one in proposals if one.description != one.old_description]
    if not proposals:
        page.session.said.emit(tr("These descriptions are short already."), False, 0)
        return
    sides = SideBySide(tr("Now"), tr("Proposed"))
    sides.show_texts(
        "".join(f"{one.id}\n{one.old_description.strip()}\n\n" for one in proposals),
        "".join(f"{one.id}\n{one.description}\n\n" for one in proposals),
    )
    saving = tr(
        "Saves about {n} tokens in each conversation.", n=f"{sum(one.before - one.after for one in proposals):,}"
    )
    dialog = dialogs.Dialog(page, tr("Shorter descriptions"), [label(saving), sides], tr("Accept"), 900)
    dialog.resize(900, 540)
    accept = partial(compression.accept, proposals, page.scope_id)
    dialog.accepted.connect(lambda: page.session.change(accept, lambda run: page.session.said.emit(saving, False, run)))
    dialog.open()
