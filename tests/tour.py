"""A walk through the whole app."""

from PySide6.QtWidgets import QDialog, QTabWidget


def tour(desk, window):
    """Each page, tab and dialog, while it is in front."""

    def with_tabs(root):
        desk.settle()
        yield root
        for tabs in root.findChildren(QTabWidget):
            for number in range(tabs.count()):
                tabs.setCurrentIndex(number)
                desk.settle()
                yield root

    yield from (window.sidebar, window.header, window.stop_bar, window.toast)
    window.open_scope(list(desk.session.overview.scopes)[1])
    for key in window.pages:
        window.open_page(key)
        yield from with_tabs(window.page(key))
    window.open_page("discover")
    for number in (1, 2):
        window.page("discover").tabs.setCurrentIndex(number)
        yield from with_tabs(window.page("discover"))
    window.open_page("packs")
    desk.settle()
    details = window.packs.details
    openers = [window.open_palette, window.edit_pack, window.ask_pack, window.ask_set]
    openers += [
        window.import_from,
        window.page("tools").add.click,
        window.page("settings").remove.click,
        window.page("settings").sharing.connect_to.click,
    ]
    for opener in (*openers, details.rename, details.history.compare.click, window.packs.open_trash):
        opener()
        desk.settle()
        (dialog,) = [one for one in window.findChildren(QDialog) if one.isVisible()]
        yield from with_tabs(dialog)
        dialog.reject()
    window.open_setup()
    yield from with_tabs(window.setup)
