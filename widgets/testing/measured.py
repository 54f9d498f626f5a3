"""Handing a measured hit rate to the Compare page."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from cachewright.app.calls.summary import TargetSummary
from cachewright.app.core.wording import percent
from cachewright.widgets.parts.dialogs import ask
from cachewright.widgets.session import Session


def use_in_compare(parent: QWidget, session: Session, target: TargetSummary) -> None:
    if all(own.id != target.target_id for own in session.layout.targets):
        session.warn(f"The open layout has no target called {target.target_id}.")
        return
    if session.layout.traffic is None:
        session.warn("Choose your traffic on the Compare page first, then send the hit rate again.")
        session.show_page("compare")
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
        traffic = session.layout.traffic.with_measured(target.target_id, rates[choice])
        session.edit("Use measured hit rate", replace, traffic=traffic)
        session.show_page("compare")
