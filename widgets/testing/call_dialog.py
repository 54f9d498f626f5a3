"""Everything about one call: the counts, the reply, and the usage exactly as it came."""

import json

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from cachewright.app.calls.runs import Call, Run, Status
from cachewright.app.calls.summary import predicted_counts, reported_counts, seconds
from cachewright.app.core.wording import money, tokens
from cachewright.widgets.parts.basics import STRETCH, button, column, label, row
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.parts.tables import fill_table, make_table
from cachewright.widgets.theme import code_font

_HEADERS = ("Tokens", "Input", "Read", "Written", "Plain", "Output")


def show_call(parent: QWidget, run: Run, call: Call) -> None:
    dialog = QDialog(parent)
    route = run.columns[call.column].route
    dialog.setWindowTitle(f"{route.label} · {run.name_of(call)}")
    rows = [["Predicted", *predicted_counts(call), "–"]]
    if call.status is Status.DONE:
        output = call.reported.output if call.reported else None
        rows.append(["Reported", *reported_counts(call), tokens(output)])
    table = make_table("Tokens")
    fill_table(table, _HEADERS, rows)
    table.setFixedHeight(42 + 30 * len(rows))
    said = call.error or call.explanation or call.forecast.reason
    note = label(said, tone="danger" if call.error else "", wrap=True)
    usage = json.dumps(call.raw_usage, indent=2) if call.raw_usage else ""
    panes = row(
        column(label("REPLY", "caption"), _text("Reply", call.reply), spacing=4),
        column(label("RAW USAGE", "caption"), _text("Raw usage", usage), spacing=4),
        spacing=14,
    )
    top = column(label(dialog.windowTitle(), "title"), label(_facts(call), "muted"), spacing=4)
    close = row(STRETCH, button("Close", dialog.accept, "primary"))
    dialog.setLayout(column(top, table, note, panes, close, spacing=14, margin=20))
    note.setVisible(bool(said))
    dialog.resize(760, 520)
    run_dialog(dialog)


def _facts(call: Call) -> str:
    if call.status is not Status.DONE:
        billed = "Possibly billed. " * call.possibly_billed
        return f"{billed}Worst-case cost: {money(call.forecast.worst_cost)}."
    facts = [
        f"Cost {money(call.cost)}",
        call.uncached_cost is not None and f"{money(call.uncached_cost)} with no cache",
        f"first token {seconds(call.first_token_seconds)}",
        call.answered_by and f"answered by {call.answered_by[:60]}",
    ]
    return " · ".join(fact for fact in facts if fact)


def _text(name: str, text: str) -> QPlainTextEdit:
    box = QPlainTextEdit(text, readOnly=True, placeholderText="None")
    box.setAccessibleName(name)
    box.setFont(code_font(12))
    return box
