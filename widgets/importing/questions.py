"""The two things an import may ask: which prompt, and how to cut up text."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from cachewright.app.analysis.importing import Imported
from cachewright.app.core.wording import plural
from cachewright.app.importers.content import Choices, Offers
from cachewright.app.importers.logs import Candidate
from cachewright.app.importers.problems import Problem
from cachewright.widgets.parts.basics import Item, column, label
from cachewright.widgets.parts.dialogs import run_dialog, titled_dialog
from cachewright.widgets.parts.tables import fill_table, make_table

_PROBLEMS_SHOWN = 500
_EXAMPLES_SHOWN = 4


def _bad_lines(problems: Sequence[Problem]) -> Item:
    lines = [str(problem) for problem in problems[:_PROBLEMS_SHOWN]]
    if len(problems) > len(lines):
        lines.append(f"And {len(problems) - len(lines):,} more.")
    listing = QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)
    listing.setAccessibleName("Bad lines")
    listing.setFixedHeight(listing.fontMetrics().lineSpacing() * min(len(lines) + 1, 6) + 20)
    heading = f"{plural(len(problems), 'line')} could not be read. The rest was used."
    return column(label(heading, tone="warning"), listing, spacing=6)


def choose_prompt(parent: QWidget, name: str, imported: Imported) -> Candidate | None:
    candidates = imported.candidates
    table = make_table("Prompts")
    rows = [(c.layout.title, c.layout.targets[0].model, f"{c.requests:,}") for c in candidates]
    fill_table(table, ("Prompt", "Model", "Requests"), rows, texts=2)
    table.setFixedHeight(
        table.horizontalHeader().sizeHint().height() + table.rowHeight(0) * min(len(rows), 8) + 4
    )
    table.selectRow(0)
    content: list[Item] = [table]
    title = f"Import {name}"
    if len(candidates) > 1:
        title = f"{name} holds {len(candidates)} different prompts"
        content.insert(0, label("A layout is one prompt. Which do you want to work on?", "muted"))
    if imported.problems:
        content.append(_bad_lines(imported.problems))
    dialog = titled_dialog(parent, "Import", *content, accept="Import", heading=title)
    dialog.setMinimumWidth(680)
    table.doubleClicked.connect(dialog.accept)
    table.setFocus(Qt.FocusReason.OtherFocusReason)
    return candidates[max(table.currentRow(), 0)] if run_dialog(dialog) else None


def _examples(names: Sequence[str]) -> str:
    more = len(names) - _EXAMPLES_SHOWN
    return ", ".join(names[:_EXAMPLES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def choose_conversions(parent: QWidget, name: str, offers: Offers) -> Choices | None:
    """Nothing is ticked to begin with: what was pasted stays as it is unless the user says."""
    offered = {
        "pdf_as_text": offers.pdf
        and ("Take its text instead of the file", "Fewer tokens, but without pictures or layout."),
        "split_headings": (offers.sections or offers.pdf)
        and (
            "Split into a block at each heading",
            _examples(offers.sections) or "Its text is cut at its bookmarks.",
        ),
        "convert_placeholders": offers.placeholders
        and ("Turn placeholders into variables", _examples(offers.placeholders)),
    }
    boxes, content = {}, []
    for choice, words in offered.items():
        if isinstance(words, tuple) and words:
            boxes[choice] = QCheckBox(words[0])
            detail = label(words[1], "muted", wrap=True)
            detail.setIndent(24)
            content.append(column(boxes[choice], detail, spacing=2))
    heading = f"Add {name} to the layout"
    dialog = titled_dialog(parent, "Import", *content, accept="Add", heading=heading)
    dialog.setMinimumWidth(480)
    if not run_dialog(dialog):
        return None
    return Choices(**{choice: box.isChecked() for choice, box in boxes.items()})
