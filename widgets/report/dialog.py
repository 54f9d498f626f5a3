"""Saving the report from the window."""

import re
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from cachewright.app.analysis.savings_report import FORMS, Report
from cachewright.widgets.parts.basics import label
from cachewright.widgets.parts.dialogs import choose_destination, run_dialog, titled_dialog
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session


def _write(report: Report, path: Path) -> None:
    """A job, so that only the worker loads the engine and the writer."""
    from cachewright.widgets.report.writer import write_report

    write_report(report, path)


def save_report(parent: QWidget, session: Session, target_id: str | None = None) -> None:
    layout = session.layout
    if not layout.targets:
        session.warn("There is no model to price the prompt on. Add a target first.")
        return

    title = QLineEdit(layout.title)
    model = QComboBox()
    model.setMinimumContentsLength(20)
    model.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    model.addItems(ids := [target.id for target in layout.targets])
    model.setCurrentIndex(ids.index(target_id) if target_id in ids else 0)
    form = Switch(list(FORMS.values()), "Format")
    prompt_text = QCheckBox("Include the prompt’s text")
    form.chosen.connect(lambda index: prompt_text.setEnabled(list(FORMS)[index] != ".csv"))
    fields = QFormLayout(verticalSpacing=10)
    for name, field in (("Title", title), ("Model", model), ("Format", form), ("", prompt_text)):
        field.setAccessibleName(name)
        fields.addRow(name, field)
    about = (
        "It shows what your changes since the baseline save. If there are none, it shows what the"
        " optimizer’s would save."
    )
    note = label(about, "muted", wrap=True)
    dialog = titled_dialog(parent, "Save report", note, fields, accept="Save…")
    dialog.setFixedSize(540, dialog.heightForWidth(540))
    if not run_dialog(dialog):
        return
    report = Report(layout, title.text().strip(), model.currentText(), prompt_text.isChecked())
    suffix, kind = list(FORMS.items())[form.index]
    name = re.sub(r"\W+", "-", report.title or "").strip("-")[:60] or "savings"
    suggested = (session.folder or Path()) / f"{name}{suffix}"
    if path := choose_destination(parent, "Save report", suggested, f"{kind} (*{suffix})"):
        saved = f"Saved the report as {path}."
        session.jobs.run(
            f"report {path}", _write, report, path, on_result=lambda _: session.notify(saved)
        )
