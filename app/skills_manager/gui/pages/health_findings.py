"""What the scan, the doctor and the check of hooks have found, each as a card with its remedy."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from skills_manager.gui import dialogs
from skills_manager.gui.labels import SEVERITIES
from skills_manager.gui.pages import health_actions
from skills_manager.gui.pages.health_cards import Card, Remedy
from skills_manager.gui.pages.page import Page
from skills_manager.gui.text_and_tables import text_view
from skills_manager.gui.widgets import label, open_folder
from skills_manager.hub.health.doctor import Finding
from skills_manager.hub.health.reports import HookFinding, Security, SkillFinding
from skills_manager.hub.language import tr
from skills_manager.hub.scopes import toggles
from skills_manager.hub.types import in_app, shown


class Scanned(NamedTuple):
    skill: str
    findings: tuple[SkillFinding, ...]
    """The worst first."""
    state: str
    """As in `ScopeView.withdrawn`, or ''."""


def by_skill(security: Security, withdrawn: dict[str, str]) -> list[Scanned]:
    found = defaultdict(list)
    for finding in security.findings:
        found[finding.skill].append(finding)
    return [Scanned(skill, tuple(findings), withdrawn.get(skill, "")) for skill, findings in found.items()]


def scan_card(page: Page, open_pack: Callable[[str], object], one: Scanned) -> Card:
    worst = one.findings[0]
    text = f"{tr(worst.why)}\n{worst.file}:{worst.line}: {worst.excerpt}"
    if more := len(one.findings) - 1:
        text += "\n" + tr("And {n} more.", n=more)
    remedy: Remedy = tr("Read"), partial(_read, page, one)
    if one.state == "held":
        remedy = tr("Read and allow"), partial(open_pack, one.skill)
    return Card(f"{one.skill} · {tr(SEVERITIES[worst.severity])}", text, remedy)


def _read(page: Page, one: Scanned) -> None:
    view = text_view(tr("Findings"))
    view.setPlainText(
        "\n\n".join(
            f"{tr(SEVERITIES[f.severity])}: {tr(f.why)}\n{shown(f.folder)}/{f.file}:{f.line}\n{f.excerpt}"
            for f in one.findings
        )
    )
    can_be_put_away = ":" not in one.skill and one.state != "quarantined"  # a colon marks a plugin's skill
    what = label(tr("Quarantine puts it out of every tool's reach. It can be brought back."), "muted", wrap=True)
    items = [view, what] if can_be_put_away else [view]
    dialog = dialogs.Dialog(page, one.skill, [*items], tr("Quarantine") if can_be_put_away else "", 700)
    dialog.ask(partial(health_actions.carry_out, page, "quarantine", [one.skill], ""))


def of_hook(found: HookFinding) -> Finding:
    return Finding("", "hook", f"{found.event}: {found.message}", found.fix, next(iter(found.sources), ""))


def problem_card(page: Page, remedies: dict[str, Remedy], one: Finding) -> Card:
    """`remedies` are by the name of the check. For any other, the button leads to the file."""
    remedy = remedies.get(one.check)
    if one.check == "off":
        switch = partial(toggles.switch_tools, page.scope_id, [one.tool], True)
        remedy = tr("Switch on"), partial(page.session.do, switch, tr("Tools changed"))
    elif not remedy and os.path.isdir(folder := one.path if os.path.isdir(one.path) else os.path.dirname(one.path)):
        remedy = tr("Open its folder"), partial(open_folder, folder)
    lines = shown(one.path) if one.path else "", in_app(one.fix)
    return Card(one.message, "\n".join(filter(None, lines)), remedy)
