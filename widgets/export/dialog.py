"""The request or its code, for any target, ready to copy or save."""

import re
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from cachewright.app.analysis.exporting import Exported, export
from cachewright.app.core.errors import UserError
from cachewright.app.core.files import write_atomically
from cachewright.app.exporters.formats import SUFFIXES, Format
from cachewright.widgets.export.code_view import CodeView
from cachewright.widgets.parts.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    frame,
    label,
    restyle,
    row,
    scrolling,
)
from cachewright.widgets.parts.dialogs import choose_destination, run_dialog
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session

_CHANNEL = "export"
_FORMATS = {
    "Python": Format.PYTHON,
    "TypeScript": Format.TYPESCRIPT,
    "curl": Format.CURL,
    "JSON": Format.JSON,
}
_MOST_NOTE_LINES = 5


def show_export(parent: QWidget, session: Session, target_id: str | None = None) -> None:
    if session.layout.targets:
        run_dialog(ExportDialog(parent, session, target_id))
    else:
        session.warn("Add a model to the layout first: the code is written for one.")


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, target_id: str | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export code")
        self._session, self._layout = session, session.layout
        self._text = ""
        ids = [target.id for target in self._layout.targets]
        self._targets = QComboBox()
        self._targets.setAccessibleName("Target")
        self._targets.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._targets.setMaximumWidth(360)
        self._targets.addItems(ids)
        self._targets.setCurrentIndex(ids.index(target_id) if target_id in ids else 0)
        self._formats = Switch(list(_FORMATS), "Format")
        self._code = CodeView()
        self._notes = label(kind="small", wrap=True)
        self._notes_area = scrolling(column(self._notes, STRETCH, spacing=0))
        self._notes_area.setProperty("kind", "bare")
        heading = label("Good to know for this target", "strong")
        self._notes_box = frame("sunken", column(heading, self._notes_area, spacing=4, margin=10))
        self._notes_box.hide()
        self._status = ElidedLabel(kind="muted")
        self._save = button("Save…", self._save_file)
        self._copy = button("Copy", self._copy_text, "primary")
        self._copy.setDefault(True)
        top = row(label("Export for", "heading"), self._targets, STRETCH, self._formats)
        bottom = row(self._status, button("Close", self.reject), self._save, self._copy)
        bottom.setStretchFactor(self._status, 1)
        page = column(top, self._code, self._notes_box, bottom, spacing=12, margin=18)
        page.setStretchFactor(self._code, 1)
        self.setLayout(page)
        room = parent.window().size()
        self.resize(min(room.width() - 120, 1100), min(room.height() - 60, 860))
        self._targets.currentIndexChanged.connect(self._write)
        self._formats.chosen.connect(self._write)
        self.finished.connect(lambda: session.jobs.cancel(_CHANNEL))
        self._write()

    @property
    def _format(self) -> Format:
        return list(_FORMATS.values())[self._formats.index]

    def _write(self) -> None:
        self._offer("", "Writing…")
        target = self._layout.targets[self._targets.currentIndex()]
        self._session.jobs.run(
            _CHANNEL,
            export,
            self._layout,
            target,
            self._format,
            on_result=self._show,
            on_error=self._refuse,
        )

    def _show(self, exported: Exported) -> None:
        for index, name in enumerate(exported.labels):
            self._targets.setItemText(index, name)
        self._code.load(exported.text)
        self._show_notes(exported.notes)
        code = "Variables are parameters. The key is read from the environment."
        sample = "The exact body, with each variable's sample."
        self._offer(exported.text, sample if self._format is Format.JSON else code)

    def _refuse(self, message: str) -> None:
        self._code.load("")
        self._show_notes((message,), "danger")
        self._offer("", "Nothing can be exported for this target yet.")

    def _show_notes(self, notes: tuple[str, ...], tone: str = "") -> None:
        self._notes.setText("\n".join(notes))
        restyle(self._notes, tone=tone)
        self._notes_box.setVisible(bool(notes))
        most = self._notes.fontMetrics().lineSpacing() * _MOST_NOTE_LINES
        needed = self._notes.heightForWidth(self._code.width() - 40)
        self._notes_area.setFixedHeight(min(max(needed, 0), most) + 4)

    def _offer(self, text: str, status: str) -> None:
        self._text = text
        self._copy.setEnabled(bool(text))
        self._save.setEnabled(bool(text))
        self._say(status)

    def _say(self, status: str, tone: str = "") -> None:
        self._status.setText(status)
        restyle(self._status, tone=tone)

    def _copy_text(self) -> None:
        QGuiApplication.clipboard().setText(self._text)
        self._say("Copied to the clipboard.", "good")

    def _save_file(self) -> None:
        # The ending keeps a title such as “OpenAI” from hiding the package that the code imports.
        stem = "_".join([*re.findall(r"\w+", self._layout.title.lower()[:60]), "request"])
        suffix = SUFFIXES[self._format]
        suggested = (self._session.folder or Path()) / f"{stem}.{suffix}"
        if path := choose_destination(self, "Save as", suggested, f"{suffix} (*.{suffix})"):
            try:
                write_atomically(path, self._text.encode())
            except UserError as error:
                self._say(str(error), "danger")
            else:
                self._say(f"Saved as {path.name}.", "good")
