"""Questions to the user. Their text is always plain."""

import re
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from cachewright.widgets.parts.basics import STRETCH, Item, button, column, label, row, selectable


def run_dialog(dialog: QDialog) -> int:
    """Show it modally. Its fields can be read until control returns to the event loop."""
    room = dialog.screen().availableSize() * 0.95
    if dialog.width() > room.width() or dialog.height() > room.height():
        dialog.resize(dialog.size().boundedTo(room))
    result = dialog.exec()
    dialog.deleteLater()
    return result


def titled_dialog(
    parent: QWidget, title: str, *content: Item, accept: str = "", heading: str = ""
) -> QDialog:
    """Under the content stand Cancel and `accept`, or with nothing to accept, Close."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    cancel = [button("Cancel", dialog.reject)] if accept else []
    go = button(accept or "Close", dialog.accept, "primary")
    top = label(heading or title, "title", wrap=True)
    dialog.setLayout(column(top, *content, row(STRETCH, *cancel, go), spacing=14, margin=20))
    go.setDefault(bool(accept))
    return dialog


def ask(parent: QWidget, title: str, message: str, choices: Sequence[str]) -> str | None:
    """The first choice is the default, so make it the safe one. Escape gives None."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(460)
    buttons = [button(choice, kind="" if n else "primary") for n, choice in enumerate(choices)]
    for number, choice in enumerate(buttons, 1):
        choice.clicked.connect(lambda _=False, number=number: dialog.done(number))
        choice.setAutoDefault(True)
    text = selectable(label(message, wrap=True))
    heading = label(title, "title", wrap=True)
    dialog.setLayout(column(heading, text, row(STRETCH, *buttons[::-1]), spacing=14, margin=20))
    buttons[0].setDefault(True)
    buttons[0].setFocus()
    number = run_dialog(dialog)
    return choices[number - 1] if number else None


def choose_file(
    parent: QWidget, title: str, kinds: str = "", folder: Path | None = None
) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder or ""), kinds)
    return Path(name) if name else None


def choose_destination(
    parent: QWidget, title: str, suggested: Path | str, kinds: str
) -> Path | None:
    """A name with none of the endings in `kinds`, such as "Pictures (*.png)", gets the first."""
    dialog = QFileDialog(parent, title, str(suggested), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    if not run_dialog(dialog):
        return None
    # Qt's default ending skips "bot-1.2", and is added after a native dialog's check for a clash.
    name, endings = dialog.selectedFiles()[0], tuple(re.findall(r"\*(\.[\w.]+)", kinds))
    if name.lower().endswith(endings):
        return Path(name)
    path = Path(name + endings[0])
    clash = f"Replace {path.name}?", "A file of that name exists.", ("Cancel", "Replace")
    return None if path.exists() and ask(parent, *clash) != "Replace" else path
