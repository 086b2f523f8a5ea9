"""The Packs page. Each has a switch: for the chosen scope, or for membership of the chosen set."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QComboBox, QListView, QMenu, QStackedWidget, QWidget

from skills_manager.gui import dialogs, theme
from skills_manager.gui.budget_meter import BudgetMeter
from skills_manager.gui.edit_pack import edit_pack
from skills_manager.gui.labels import SEVERITIES, kind_choices, kind_name, local_time, scope_name
from skills_manager.gui.pages.import_bar import ImportBar
from skills_manager.gui.pages.import_dialog import ImportDialog
from skills_manager.gui.pages.pack_details import PackDetails
from skills_manager.gui.pages.page import Page
from skills_manager.gui.rows import Row, RowList
from skills_manager.gui.session import Session
from skills_manager.gui.text_and_tables import current_row, fill_table, table
from skills_manager.gui.widgets import (
    STRETCH,
    action,
    button,
    chips,
    column,
    empty_state,
    frame,
    label,
    menu_button,
    offer,
    row,
    search_box,
    split,
)
from skills_manager.hub.app import overview
from skills_manager.hub.language import later, tr
from skills_manager.hub.packs import editing, library_packs, trash
from skills_manager.hub.packs.trash import Trashed
from skills_manager.hub.scopes import toggles
from skills_manager.hub.sources import team
from skills_manager.hub.trust import quarantine
from skills_manager.hub.types import USER, shown
from skills_manager.hub.views import PackFacts, PackView

_BY_COST, _BY_LAST_USE = 1, 2
_LOADING, _LIST, _WELCOME = range(3)
_WITHDRAWN = {
    "stopped": (later("Stopped"), "muted"),
    "held": (later("Held"), "bad"),
    "quarantined": (later("Quarantined"), "muted"),
}
_LOAD_ACTIONS = {
    "routed": later("Route the selected packs by task"),
    "listed": later("List the selected packs"),
    "always": later("Always load the selected packs"),
}
_NEW_KINDS = {
    "skill": later("Skill: instructions for a task"),
    "subagent": later("Subagent: a helper with its own prompt and limits"),
    "mcp": later("MCP server: more tools for the agent"),
    "hook": later("Hook: a command that runs at an event"),
}
_CREATED = {
    "skill": later("Created {path}. Edit it to write its instructions."),
    "subagent": later("Created {path}. Edit it to write its prompt."),
    "mcp": later("Created {path}. Edit it to give its command or address."),
    "hook": later("Created {path}. Edit it to say what runs, and when."),
}


class PacksPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.set_id: str | None = None
        self._views: dict[str, PackView] = {}
        self._states: dict[str, tuple[str, str]] = {}
        self._wanted_key = ""
        self.search = search_box(tr("Search packs"), self._filter)
        self.filters, filter_row = chips(self, [tr("All"), tr("On"), tr("Off")], self._filter)
        self.list = RowList(tr("Packs"), self._describe)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.flipped.connect(self._flip)
        self.list.moved.connect(self._show_details)
        self.details = PackDetails(session)
        self.details.named.connect(self._select_when_listed)
        self.count = label(role="muted")
        self._facts: dict[str, PackFacts] = {}
        self.order = QComboBox()
        self.order.setAccessibleName(tr("Sort by"))
        self.order.addItems([tr("By name"), tr("By cost"), tr("By last use"), tr("By risk")])
        self.order.activated.connect(lambda _: self._load_facts())
        self.kind = QComboBox()
        self.kind.setAccessibleName(tr("Kind"))
        offer(self.kind, kind_choices())
        self.kind.currentIndexChanged.connect(lambda _: self._filter())
        self.hint = label(role="warning", wrap=True)
        self.new = button(tr("New pack"), self.ask_new, icon="plus")
        self.more = menu_button(button("", icon="more", name=tr("More")), self._fill_menu)
        self.use_set = menu_button(button(tr("Use this set in…")), self._fill_set_menu)
        importer = button(tr("Import"), self.open_import, icon="import")
        bar = column(
            row(self.search, self.use_set, importer, self.new, self.more),
            row(filter_row, STRETCH, self.count, self.kind, self.order),
            self.hint,
            margins=(theme.MARGIN, 12),
            gap=10,
        )
        self.stack = QStackedWidget()
        self.stack.addWidget(frame(column()))
        self.stack.addWidget(split(frame(column(bar, self.list, gap=0)), self.details, (560, 460)))
        self.stack.addWidget(self._welcome())
        self.import_bar, self.meter = ImportBar(self, self.open_import), BudgetMeter()
        self.setLayout(column(self.import_bar, self.stack, self.meter, gap=0))

    def _welcome(self) -> QWidget:
        self.starter = button(tr("Add the starter packs"), self._add_starter, role="primary")
        return empty_state(
            "packs",
            tr("Write a skill once, use it in every tool"),
            tr("Try the starter packs, bring in your skills, or write one. Nothing goes to a tool until you sync."),
            self.starter,
            button(tr("Import"), self.open_import, icon="import"),
            button(tr("New pack"), self.ask_new, icon="plus"),
            button(tr("Trash"), self._open_trash, icon="trash"),
        )

    def refresh(self) -> None:
        overview, report = self.session.overview, self.scope.report
        self._views = {view.info.id: view for view in overview.packs_in(USER if self.set_id else self.scope_id)}
        if overview.planned:
            self.import_bar.refresh()
        self.meter.show_scope(self.scope)
        self.meter.setVisible(bool(self._views) and not self.set_id)
        self._states = dict.fromkeys(self.scope.updates, (tr("Update"), "accent"))
        self._states |= {conflict.pack: (tr("Kept"), "muted") for conflict in report.kept}
        self._states |= dict.fromkeys((change.pack for change in report.changes), (tr("Pending"), "warning"))
        self._states |= {key: (tr(_WITHDRAWN[why][0]), _WITHDRAWN[why][1]) for key, why in self.scope.withdrawn.items()}
        self._states |= {conflict.pack: (tr("Conflict"), "bad") for conflict in report.conflicts}
        self.stack.setCurrentIndex(_LIST if self._views else _WELCOME if self.session.loaded else _LOADING)
        self.use_set.setVisible(bool(self.set_id))
        self.hint.setText(tr("No tool is switched on here, so packs go nowhere. Choose some on the Tools page."))
        self.hint.setVisible(overview.planned and not self.set_id and not report.tools)
        self._load_facts()
        if self._wanted_key in self._views:
            self.list.go_to(self._wanted_key)
            self._wanted_key = ""
        self._show_details()

    def _load_facts(self) -> None:
        """Use and risk take a scan to know, so they are read only to sort by."""

        def loaded(facts: dict[str, PackFacts]) -> None:
            self._facts = facts
            self._filter()

        self._filter()
        if self.order.currentIndex() > _BY_COST:
            self.session.read(partial(overview.pack_facts, self.scope_id), loaded)

    def _rank(self, key: str) -> tuple[int, str]:
        facts = self._facts.get(key)
        if self.order.currentIndex() == _BY_COST:
            return self._views[key].info.listing, ""
        if self.order.currentIndex() == _BY_LAST_USE:
            return 0, facts.last_used if facts else ""
        return -(*SEVERITIES, "").index(facts.risk if facts else ""), ""

    def _sort_value(self, key: str) -> str:
        facts = self._facts.get(key)
        if self.order.currentIndex() == _BY_COST:
            return tr("{n} tokens", n=f"{self._views[key].info.listing:,}")
        if self.order.currentIndex() == _BY_LAST_USE:
            return facts.last_used[:10] or tr("never used") if facts and facts.uses is not None else tr("Unknown")
        return tr(SEVERITIES[facts.risk]) if self.order.currentIndex() and facts and facts.risk else ""

    @property
    def _on(self) -> Collection[str]:
        chosen = self.session.overview.sets.get(self.set_id or "")
        return chosen.packs if chosen else self.scope.on

    def _filter(self) -> None:
        words, wanted = self.search.text().casefold().split(), self.filters.checkedId()
        on = self._views.keys() & self._on
        keys = [key for key in self._views if not wanted or (key in on) == (wanted == 1)]
        if kind := self.kind.currentData():
            keys = [key for key in keys if self._views[key].info.kind == kind]
        if words:
            keys = [key for key in keys if self._views[key].holds(words)]
        if self.order.currentIndex():
            keys.sort(key=self._rank, reverse=True)
        self.list.show_keys(keys)
        self.count.setText(tr("{on} of {all} on", on=f"{len(on):,}", all=f"{len(self._views):,}"))

    def _describe(self, key: str) -> Row:
        view, on = self._views.get(key), key in self._on
        if not view:
            return Row(key, "")
        reason = "" if self.set_id else self.scope.on.get(key, "")
        origin = {"core": tr("core"), "user": tr("from the user level"), "personal": tr("personal"), "pack": ""}.get(
            reason, reason.removeprefix("set ")
        )
        pill = self._states.get(key) or ((tr("In sync"), "good") if on and self.scope.report.tools else None)
        aside = " · ".join(
            filter(
                None,
                [
                    kind_name(view.info.kind),
                    key if key != view.info.name.lower().replace(" ", "-") else "",
                    tr("in place") if view.in_place else origin,
                    tr("Routed") if view.info.load == "routed" else "",
                    self._sort_value(key),
                ],
            )
        )
        return Row(view.info.name, view.info.summary, aside, None if self.set_id else pill, on)

    def _flip(self, keys: list[str], on: bool) -> None:
        if chosen := self.session.overview.sets.get(self.set_id or ""):
            chosen.packs = (*chosen.packs, *keys) if on else tuple(set(chosen.packs) - set(keys))
            self.session.change(partial(toggles.change_set, chosen.label, keys if on else (), () if on else keys))
        elif self.scope_id in self.session.overview.scopes:
            self._states |= dict.fromkeys(keys, (tr("Pending"), "warning"))
            self.session.switch({self.scope_id: keys}, on)

    def _show_details(self) -> None:
        self.details.show_pack(self._views.get(self.list.current or ""), USER if self.set_id else self.scope_id)

    def show_grid(self, on: bool) -> None:
        self._grid_wanted = on

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def edit_current(self) -> None:
        if key := self.list.current:
            edit_pack(self, self.session, key, USER if self.set_id else self.scope_id)

    def reveal(self, pack_id: str) -> None:
        self.search.clear()
        self.filters.button(0).click()
        self.list.go_to(pack_id)
        self.list.setFocus()

    def _add_starter(self) -> None:
        self.session.do(
            partial(library_packs.init, starter=True),
            tr("Added the starter packs. Add a project, switch packs on, then sync."),
        )

    def open_import(self, *paths: str) -> None:
        ImportDialog(self, list(paths)).open()

    def _select_when_listed(self, key: str) -> None:
        """Selects a new pack as soon as an overview lists it."""
        self._wanted_key = key
        self.search.clear()
        self.kind.setCurrentIndex(0)

    def ask_new(self) -> None:
        def created(view: PackView) -> None:
            self._select_when_listed(view.info.id)
            self.session.said.emit(tr(_CREATED[view.info.kind], path=shown(view.path)), False, 0)

        def create(name: str, description: str) -> None:
            self.session.change(
                partial(library_packs.new, name, kind=kinds.currentData(), description=description), created
            )

        kinds = QComboBox()
        kinds.setAccessibleName(tr("Kind"))
        offer(kinds, {kind: tr(text) for kind, text in _NEW_KINDS.items()})
        kinds.setCurrentIndex(max(0, kinds.findData(self.kind.currentData())))
        questions = [(tr("Name"), tr("Release notes")), (tr("Description"), tr("Use when… Produces…"))]
        dialogs.ask(
            self, tr("New pack"), questions, tr("Create"), create, column(label(tr("Kind"), "muted"), kinds, gap=4)
        )

    def _fill_menu(self, menu: QMenu) -> None:
        keys = list(self.list.keys)
        action(menu, tr("Switch on all shown"), partial(self._flip, keys, True) if keys else None)
        action(menu, tr("Switch off all shown"), partial(self._flip, keys, False) if keys else None)
        menu.addSeparator()
        skills = [key for key in self.list.selected if self._views[key].info.kind == "skill"]
        for load, text in _LOAD_ACTIONS.items() if skills else ():
            action(menu, tr(text), partial(self.session.change, partial(editing.set_load, skills, load, self.scope_id)))
        menu.addSeparator()
        selected, in_project = self.list.selected, self.scope_id != USER and self.list.selected
        for text, work in (
            (
                tr("Switch on for me alone"),
                partial(toggles.switch_personal, self.scope_id, "packs", selected, True),
            ),
            (tr("Copy into the project"), partial(team.copy_in, selected, self.scope_id)),
        ):
            action(menu, text, partial(self.session.change, work) if in_project else None)
        menu.addSeparator()
        action(menu, tr("Add the starter packs"), self._add_starter)
        action(menu, tr("Trash and quarantine"), self._open_trash)

    def _fill_set_menu(self, menu: QMenu) -> None:
        for key, scope in self.session.overview.scopes.items():
            on = self.set_id in scope.sets
            work = partial(toggles.switch_packs, key, [self.set_id or ""], not on)
            action(menu, scope_name(key), partial(self.session.change, work), checked=on)

    def _open_trash(self) -> None:
        items: list[Trashed] = []

        def show(trashed: list[Trashed]) -> None:
            items.extend(trashed)
            listed = table(tr("Trash"), [tr("Name"), tr("Removed"), tr("From")])
            fill_table(
                listed,
                [
                    (item.id, local_time(item.removed) if item.removed else tr("Quarantined"), shown(item.original))
                    for item in items
                ],
            )
            content = listed if items else label(tr("The trash is empty."), "muted")
            dialog = dialogs.Dialog(self, tr("Trash and quarantine"), [content], tr("Restore") if items else "", 620)
            dialog.accepted.connect(
                lambda: self.session.do(
                    partial(quarantine.restore, items[current_row(listed)].id), tr("The pack is back.")
                )
            )
            dialog.open()

        self.session.read(quarantine.listing, items.extend)
        self.session.read(trash.listing, show)
