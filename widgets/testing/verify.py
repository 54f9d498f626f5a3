"""Asking each provider's count endpoint, and putting its count beside ours."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.experiment_setup import Count, our_counts, verify_count
from cachewright.app.core.wording import tokens
from cachewright.widgets.parts.basics import STRETCH, button, row
from cachewright.widgets.parts.dialogs import run_dialog
from cachewright.widgets.parts.tables import fill_table, make_table
from cachewright.widgets.session import Session
from cachewright.widgets.testing.dialog import CallDialog
from cachewright.widgets.testing.keys_dialog import edit_keys

_HEADERS = ("Target", "Sent to", "Our count", "Reported", "Ours is off by")
_ABOUT = (
    "Sends the prompt to each provider's count endpoint, which is free and touches no cache."
    " The reported count then replaces ours until the prompt changes."
)


def verify_counts(parent: QWidget, session: Session) -> None:
    run_dialog(VerifyDialog(parent, session))
    session.refresh()


class VerifyDialog(CallDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Verify counts")
        self._counts: list[Count] = []
        self._table = make_table("Counts")
        self._asking = button("Ask the providers", partial(self._ask, 0), "primary")
        self._asking.setEnabled(False)
        keys = button("Keys and endpoints…", lambda: edit_keys(self, session))
        buttons = row(keys, STRETCH, button("Close", self.accept), self._asking)
        self.arrange(_ABOUT, self._table, buttons)
        self.resize(720, 420)
        self.run(our_counts, session.layout, then=self._start)

    def _start(self, counts: list[Count]) -> None:
        self._counts = counts
        self._finish()

    def _ask(self, index: int) -> None:
        def answered(count: Count) -> None:
            self._counts[index] = count
            self._ask(index + 1)

        if index == len(self._counts):
            self._finish()
            return
        self._asking.setEnabled(False)
        self._draw(index)
        count = self._counts[index]

        def failed(problem: str) -> None:
            answered(replace(count, problem=problem))

        self.call(verify_count, count, self.caller.grants, then=answered, otherwise=failed)

    def _finish(self) -> None:
        self._draw(None)
        self._asking.setEnabled(any(count.request for count in self._counts))
        self.show_problem(
            "\n".join(f"{c.route.label}: {c.problem}" for c in self._counts if c.problem)
        )

    def _draw(self, asking: int | None) -> None:
        rows = []
        for index, count in enumerate(self._counts):
            route, ours, theirs = count.route, count.ours, count.theirs
            reported = "asking…" if index == asking else tokens(theirs) if theirs else "–"
            off = f"{ours / theirs - 1:+.1%}".replace("-", "−") if ours and theirs else "–"
            counted = tokens(ours, estimated=count.estimated)
            rows.append((route.label, route.base_url or route.endpoint, counted, reported, off))
        fill_table(self._table, _HEADERS, rows, texts=2)
