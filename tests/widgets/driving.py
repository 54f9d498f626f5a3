"""Driving the real window the way a user does: by the text on the screen."""

import os

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QListView,
    QWidget,
)

from cachewright.app.analysis.worker import Worker
from cachewright.widgets.launch import settle


def _in_environment(environment, function, *arguments):
    os.environ.clear()
    os.environ.update(environment)
    return function(*arguments)


class SharedWorker(Worker):
    """A real worker process that outlives a test's window, so its tokenizers load once."""

    def run(self, function, arguments, listen):
        return super().run(_in_environment, (dict(os.environ), function, *arguments), listen)

    def stop(self):
        self.cancel()


def find(parent, kind=QWidget, name=None):
    """The one visible widget of a kind with this text or accessible name."""
    found = [
        widget
        for widget in parent.findChildren(kind)
        if widget.isVisible()
        and (name is None or name in (widget.accessibleName(), widget.property("text")))
    ]
    assert found, f"no visible {kind.__name__} called {name!r}"
    return found[0]


def click(parent, text):
    target = find(parent, QAbstractButton, text)
    assert target.isEnabled(), f"{text!r} is disabled"
    QTest.mouseClick(target, Qt.MouseButton.LeftButton)


def choose(window, title):
    """Trigger the menu entry with this title."""
    found = [item for action, item in window.session.actions.entries if action.title == title]
    assert found, f"no menu entry {title!r}"
    found[0].trigger()


def shown_text(parent):
    return "\n".join(label.text() for label in parent.findChildren(QLabel) if label.isVisible())


def on_dialog(*steps):
    """Run each step on the next modal dialog to open. A text clicks that button."""
    seen = QApplication.activeModalWidget()
    timer = QTimer(QApplication.instance(), interval=10, objectName="on_dialog")

    def look():
        dialog = QApplication.activeModalWidget()
        if dialog is None or dialog is seen:
            return
        timer.stop()
        timer.deleteLater()
        if steps[1:]:
            on_dialog(*steps[1:])
        try:
            steps[0](dialog) if callable(steps[0]) else click(dialog, steps[0])
        except BaseException:
            dialog.reject()
            raise

    timer.timeout.connect(look)
    timer.start()


def pick_file(path):
    """A step for `on_dialog` that types a path into a file dialog."""

    def step(dialog):
        assert isinstance(dialog, QFileDialog)
        dialog.setDirectory(str(path.parent))  # Qt may shorten the text to the bare name
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.findChild(QListView, "listView").clearSelection()  # it would win over the text
        dialog.accept()

    return step


def load(window, layout, **document):
    window.session.mark_saved(window.session.path)
    window.session.replace_document(layout, saved=True, **document)
    settle(window)
