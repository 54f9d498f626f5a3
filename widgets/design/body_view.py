"""The exact body that one target is sent."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QWidget

from cachewright.app.analysis.design_jobs import request_body
from cachewright.widgets.design.live_map import LiveMap
from cachewright.widgets.design.prompt_editor import PromptEditor
from cachewright.widgets.parts.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    named,
    row,
    say_or_hide,
    tip,
)
from cachewright.widgets.session import Session


class BodyView(QWidget):
    def __init__(self, session: Session, live: LiveMap) -> None:
        super().__init__()
        self._session, self._live = session, live
        self._targets: list[tuple[str, str]] = []
        self.target_id: str | None = None
        self._choice = named(QComboBox(), "Target")
        self._choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._choice.activated.connect(self._choose)
        self._note = ElidedLabel(kind="small")
        self.body = PromptEditor("Request body", bare=True, variables=False)
        self.body.setReadOnly(True)
        buttons = button("Copy", self._copy, "link"), button("Export code…", self._export, "link")
        self.setLayout(
            column(row(self._choice, STRETCH, *buttons), self._note, self.body, spacing=4)
        )

    def refresh(self) -> None:
        labels = {row.target_id: row.label for row in self._live.map.rows}
        ids = [target.id for target in self._session.layout.targets]
        if (targets := [(id_, labels.get(id_, id_)) for id_ in ids]) != self._targets:
            self._targets = targets
            self._choice.clear()
            self._choice.addItems([title for _, title in targets])
        if not ids:
            self._session.jobs.cancel("body")
            self._show(("", "Add a model to see its request."))
            return
        self.target_id = self.target_id if self.target_id in ids else ids[0]
        self._choice.setCurrentIndex(ids.index(self.target_id or ""))
        self._session.jobs.run(
            "body",
            request_body,
            self._session.layout,
            self.target_id,
            self._live.view,
            on_result=self._show,
            on_error=lambda message: self._show(("", message), "danger"),
        )

    def _choose(self, index: int) -> None:
        self.target_id = self._targets[index][0]
        self.refresh()

    def _show(self, result: tuple[str, str], tone: str = "") -> None:
        text, note = result
        if text != self.body.text:
            self.body.load(text)
        say_or_hide(self._note, note, tone)
        self._note.setToolTip(tip(note))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.body.text)
        self._session.notify("Request body copied.")

    def _export(self) -> None:
        from cachewright.widgets.export.dialog import show_export

        show_export(self, self._session, self.target_id)
