"""Handing a measured hit rate to the Compare page."""

from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.compare import with_hit_rate
from cachewright.app.calls.runs import Run
from cachewright.app.calls.summary import summarize
from cachewright.app.core.wording import percent
from cachewright.app.layout.measured import fingerprint
from cachewright.widgets.parts.dialogs import ask
from cachewright.widgets.session import Session


def use_in_compare(parent: QWidget, session: Session, run: Run, column: int) -> None:
    target, prompt = summarize(run).targets[column], run.columns[column].prompt
    if prompt != fingerprint(session.layout, target.target_id):
        session.warn(
            "This was measured on another prompt or target than the open layout has. Send the"
            " calls again, or use “Open its layout” in the history."
        )
        return
    rates = {
        f"With cold calls: {percent(target.overall_hit_rate)}": target.overall_hit_rate,
        f"Warm calls only: {percent(target.improved.hit_rate)}": target.improved.hit_rate,
    }
    question = (
        "It replaces the simulated hit rate on the Compare page. Warm calls alone suit steady"
        " traffic that keeps the cache alive; the lower figure is the cautious one."
    )
    choice = ask(parent, f"Which hit rate for {target.label}?", question, (*rates, "Cancel"))
    if choice in rates:
        session.edit("Use measured hit rate", with_hit_rate, target.target_id, rates[choice])
        session.show_page("compare")
