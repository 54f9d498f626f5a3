from cachewright.widgets.launch import settle
from tests.widgets.driving import choose, shown_text


def test_the_history_opens_before_the_page_was_ever_shown(shell):
    assert "test" not in shell.pages
    choose(shell, "Test history")
    settle(shell)
    assert "No runs yet" in shown_text(shell)
