"""From a paste, a drop or an opened file to the layout on the screen."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.importing import Imported, import_source
from cachewright.app.core.wording import plural
from cachewright.app.importers.content import Choices, Content, with_content
from cachewright.app.layout.traffic import Arrivals, Traffic
from cachewright.widgets.importing.questions import choose_conversions, choose_prompt
from cachewright.widgets.session import Session


def import_into(
    parent: QWidget,
    session: Session,
    source: Path | bytes,
    name: str,
    choices: Choices | None = None,
) -> None:
    """Requests and logs open as a new layout. Anything else joins the one that is open."""

    def arrived(imported: Imported) -> None:
        content = imported.content
        if imported.arrivals:
            _set_arrivals(session, imported.arrivals)
        elif content is None:
            _open(parent, session, imported, source, name)
        elif (
            choices
            or not content.offers
            or (chosen := choose_conversions(parent, name, content.offers)) == Choices()
        ):
            _add(session, imported, content, name)
        elif chosen:
            import_into(parent, session, source, name, chosen)

    # A channel for each source, so that files dropped together all arrive.
    channel = f"import {hash(source)}"
    session.jobs.run(channel, import_source, source, name, choices, on_result=arrived)


def _open(
    parent: QWidget, session: Session, imported: Imported, source: Path | bytes, name: str
) -> None:
    chosen = imported.candidates[0]
    if len(imported.candidates) > 1 or imported.problems:
        if (picked := choose_prompt(parent, name, imported)) is None:
            return
        chosen = picked
    several = sum(candidate.requests for candidate in imported.candidates) > 1
    if session.replace_document(chosen.layout, log=source if several else None):
        session.show_page("design")
        found = f"Imported {chosen.description}"
        if variables := chosen.layout.variables:
            found += f", with {plural(len(variables), 'variable')}"
        session.notify(" ".join((f"{found}.", *imported.notes, *chosen.notes)))


def _add(session: Session, imported: Imported, content: Content, name: str) -> None:
    before = session.layout
    if not before.blocks and not before.targets:
        session.replace_document(imported.candidates[0].layout)
    else:
        session.apply(f"Add {name}", with_content(before, content.blocks))
    known = {block.id for block in before.blocks}
    session.select(next(block.id for block in session.layout.blocks if block.id not in known))
    session.show_page("design")
    session.notify(" ".join((f"Added {content.description}.", *content.notes)))


def _set_arrivals(session: Session, arrivals: Arrivals) -> None:
    traffic = session.layout.traffic or Traffic(volume_known=False)
    session.apply(
        "Use arrival times", replace(session.layout, traffic=traffic.with_arrivals(arrivals))
    )
    session.notify(f"Traffic now follows the {plural(arrivals.calls, 'call')} in {arrivals.name}.")
