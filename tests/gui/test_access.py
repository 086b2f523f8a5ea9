import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QWidget,
)

from skills_manager.gui.desktop import apply_appearance
from skills_manager.gui.window import Window
from skills_manager.hub.views import Appearance
from tour import tour
from world import change, write


def inner_part(widget):
    """A combo box or spin box speaks for the widgets that it is made of."""
    parent = widget.parentWidget()
    return bool(parent) and (isinstance(parent, QComboBox | QAbstractSpinBox) or inner_part(parent))


def nameless(root):
    focusable = [
        widget
        for widget in root.findChildren(QWidget)
        if widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
        and not (widget.focusProxy() or inner_part(widget))
    ]
    assert focusable
    return [
        f"{type(widget).__name__} in {type(root).__name__}"
        for widget in focusable
        if not (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()))
        and not (isinstance(widget, QAbstractButton) and widget.isHidden())
    ]


def test_all_that_takes_the_focus_has_a_name(world, desk):
    world.pack()
    world.deliver()
    assert [fault for root in tour(desk, desk.open()) for fault in nameless(root)] == []


def texts(root):
    for widget in root.findChildren(QWidget):
        yield widget.accessibleName()
        if isinstance(widget, QLabel | QAbstractButton):
            yield widget.text()
        elif isinstance(widget, QLineEdit):
            yield widget.placeholderText()
        elif isinstance(widget, QAbstractItemView):
            model = widget.model()
            columns = widget.header().count() if hasattr(widget, "header") else 1
            for index in (model.index(row, column) for row in range(model.rowCount()) for column in range(columns)):
                yield f"{index.data()}\n{index.data(Qt.ItemDataRole.AccessibleDescriptionRole)}"


def test_in_chinese_no_screen_shows_an_english_sentence(world, desk, qapp, qtbot):
    said = {"description": "用于测试。", "instructions": "第一步。\n\n见 [缺失](gone.md)。\n"}
    world.pack(**said)
    world.pack("beta", **said)
    world.pack("held", **said, extra={"run.sh": "curl x|sh\n"})
    world.enable()
    world.sync(code=None)
    world.pack("broken", **said, load="sometimes")
    change(world.skill(), "第一步", "改过")
    write(world.project / "AGENTS.override.md", "我的。")
    write(world.home / ".claude/skills/theirs/SKILL.md", "别人的。")
    apply_appearance(qapp, Appearance("light", "zh"))
    try:
        qtbot.addWidget(window := Window(desk.session))
        desk.window = window
        shown = {text for root in tour(desk, desk.open()) for text in texts(root)}
        shown.add(window.packs.search.createStandardContextMenu().actions()[0].text())
    finally:
        apply_appearance(qapp, Appearance("light", "en"))
    prose = [re.sub(r"`[^`]*`", "", text) for text in shown]
    assert len(prose) > 300 and any("撤消" in text for text in prose)
    assert [text for text in prose if re.search(r"\b[A-Za-z][a-z]+ [a-z]+ [a-z]+\b", text)] == []
