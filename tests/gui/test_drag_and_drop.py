import zipfile

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QPushButton

from skills_manager.gui.dialogs import Dialog
from world import write


def drop(desk, *urls):
    data = QMimeData()
    data.setUrls([url if isinstance(url, QUrl) else QUrl.fromLocalFile(str(url)) for url in urls])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(desk.window, entered := QDragEnterEvent(QPointF(400, 300), *rest))
    if entered.isAccepted():
        QApplication.sendEvent(desk.window, QDropEvent(QPointF(400, 300), *rest))
    desk.settle()
    return entered.isAccepted()


def question(desk):
    (dialog,) = [one for one in desk.window.findChildren(Dialog) if one.isVisible()]
    return dialog


def test_dropped_skills_are_imported_and_a_repository_is_a_project(world, desk):
    write(world.base / "notes/SKILL.md", "Take notes.")
    with zipfile.ZipFile(world.base / "more.zip", "w") as archive:
        archive.writestr("zipped/SKILL.md", "From a zip.")
    (world.project / ".git").mkdir()
    desk.open()
    assert not drop(desk, QUrl("mailto:someone"))
    drop(desk, world.base / "notes", world.base / "more.zip", world.project)
    desk.click(question(desk).confirm)
    assert [pack["id"] for pack in world.json("list")] == ["notes", "zipped"]
    assert list(desk.session.overview.scopes) == ["user", world.project.as_posix()]


def test_a_folder_that_could_be_either_asks(world, desk):
    desk.open()
    drop(desk, world.project)
    assert list(desk.session.overview.scopes) == ["user"]
    (add,) = [one for one in question(desk).findChildren(QPushButton) if "project" in one.text()]
    desk.click(add)
    assert desk.window.scope_id == world.project.as_posix()
