"""The one thing that test calls need at every start."""

from cachewright.app.calls.leftovers import has_records
from cachewright.widgets.session import Session


def clean_up_at_start(session: Session) -> None:
    """Deletes the Gemini cache objects that a crash left behind."""
    if has_records():
        from cachewright.widgets.testing.caller import caller_of

        caller_of(session).clean_up()
