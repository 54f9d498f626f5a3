"""A variable's samples. Each change is made to the layout at once, so closing loses nothing."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from cachewright.app.layout.edits import set_variable
from cachewright.widgets.design.prompt_editor import PromptEditor
from cachewright.widgets.design.variables_panel import first_line
from cachewright.widgets.parts.basics import STRETCH, button, column, label, named, row
from cachewright.widgets.session import Session


class SamplesDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, name: str) -> None:
        super().__init__(parent)
        self._session, self._name = session, name
        self._step = f"Edit samples of {name}"
        self._samples: tuple[str, ...] = ()
        self.setWindowTitle(f"Samples of {name}")
        self._list = named(QListWidget(), "Samples")
        self._list.setMaximumWidth(230)
        self._editor = PromptEditor("Sample text", variables=False)
        about = "The first sample is the one counted. Further values are made from all of them."
        buttons = row(
            button("Add", self._add),
            button("Remove", self._remove),
            STRETCH,
            button("Done", self.accept, "primary"),
        )
        heading = column(label(self.windowTitle(), "title"), label(about, "muted"), spacing=4)
        panes = row(self._list, self._editor)
        self.setLayout(column(heading, panes, buttons, spacing=12, margin=18))
        self.resize(720, 400)
        self._list.currentRowChanged.connect(lambda at: self._editor.load(self._samples[at]))
        self._editor.edited.connect(self._store)
        QShortcut(QKeySequence.StandardKey.Undo, self).activated.connect(self._undo)
        QShortcut(QKeySequence.StandardKey.Redo, self).activated.connect(self._redo)
        session.changed.connect(self._show)
        self._show()
        self._editor.select(0, 0)
        self._editor.setFocus()

    def _show(self) -> None:
        """With the first sample that differs in the editor."""
        before = self._samples
        samples: tuple[str, ...] = self._session.layout.variable(self._name).samples or ("",)
        if samples == before:
            return
        self._samples = samples
        differing = (n for n, sample in enumerate(samples) if before[n : n + 1] != (sample,))
        at = next(differing, len(samples) - 1)
        with QSignalBlocker(self._list):
            if len(samples) != len(before):
                self._list.clear()
                self._list.addItems([first_line(sample) for sample in samples])
            self._list.item(at).setText(first_line(samples[at]))
            self._list.setCurrentRow(at)
        self._editor.follow(samples[at])

    def _set(self, samples: tuple[str, ...], coalesce: object = None) -> None:
        layout = self._session.layout
        variable = replace(layout.variable(self._name), samples=() if samples == ("",) else samples)
        self._session.apply(self._step, set_variable(layout, variable), coalesce=coalesce)
        self._editor.setFocus()

    def _store(self) -> None:
        samples, at = self._samples, self._list.currentRow()
        self._set((*samples[:at], self._editor.text, *samples[at + 1 :]), (self._step, at))

    def _add(self) -> None:
        self._set((*self._samples, ""))

    def _remove(self) -> None:
        at = self._list.currentRow()
        self._set(self._samples[:at] + self._samples[at + 1 :])

    # Only its own steps, since any other would change something behind the dialog.
    def _undo(self) -> None:
        if self._session.undo_stack.undo_label == self._step:
            self._session.undo()

    def _redo(self) -> None:
        if self._session.undo_stack.redo_label == self._step:
            self._session.redo()
