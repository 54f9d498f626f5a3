"""What a desktop user takes for granted, on every page."""

from collections import Counter

import pytest
from PySide6.QtCore import QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QFont, QFontInfo, QStyleHints, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QSpinBox,
)

from cachewright.app.core.target import Target
from cachewright.app.layout import edits
from cachewright.app.layout.document import Block, Layout
from cachewright.app.layout.examples import read_example
from cachewright.app.layout.file import read_layout
from cachewright.app.layout.variables import Changes, Rate, Variable
from cachewright.widgets.actions import MENUS
from cachewright.widgets.launch import settle
from cachewright.widgets.parts.dialogs import choose_destination, run_dialog
from cachewright.widgets.theme import DARK, LIGHT, code_font
from tests.widgets.driving import choose, click, find, load, on_dialog, pick_file

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def bot(window):
    load(window, read_example("support-bot"))
    return window


def tab_stops(window, forward=True):
    stops = []
    while window.focusNextPrevChild(forward) and window.focusWidget() not in stops:
        stops.append(window.focusWidget())
    return stops


def name_of(widget):
    return widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text())


def test_every_control_has_a_name_and_no_two_commands_share_a_key(bot):
    for page in bot.PAGES:
        bot.show_page(page)
        settle(bot)
        stops = tab_stops(bot)
        assert len(stops) > 3
        assert [stop for stop in stops if not name_of(stop)] == []
    keys = Counter(
        k.toString() for _, item in bot.session.actions.entries for k in item.shortcuts()
    )
    assert [key for key, uses in keys.items() if uses > 1] == []


def test_tab_follows_the_page_in_both_directions(bot):
    bot.page("design").blocks.setFocus()
    stops = tab_stops(bot)
    landmarks = ["Block name", "Block text", "Sample of now", "Preview", "Cache map", "Blocks"]
    assert [name for name in dict.fromkeys(map(name_of, stops)) if name in landmarks] == landmarks
    assert tab_stops(bot, forward=False) == stops[::-1]


def test_alt_opens_each_menu(bot, qtbot):
    for name in MENUS:
        QTest.keyClick(bot, name[0].lower(), Qt.KeyboardModifier.AltModifier)
        menu = bot.session.actions.menu(name)
        qtbot.waitUntil(menu.isVisible)
        for _ in range(2):
            QTest.keyClick(QApplication.activePopupWidget() or bot.menuBar(), Qt.Key.Key_Escape)


def test_the_theme_follows_the_system_until_one_is_chosen(shell, monkeypatch):
    def system_turns(scheme):  # no offscreen platform has a scheme of its own
        monkeypatch.setattr(QStyleHints, "colorScheme", lambda _: scheme)
        QApplication.styleHints().colorSchemeChanged.emit(scheme)
        return shell.palette().window().color().name()

    choose(shell, "System theme")
    assert system_turns(Qt.ColorScheme.Dark) == DARK.window
    assert system_turns(Qt.ColorScheme.Light) == LIGHT.window
    choose(shell, "Light theme")
    assert system_turns(Qt.ColorScheme.Dark) == LIGHT.window
    shell.session.actions.menu("View").aboutToShow.emit()
    themes = shell.session.actions.menu("View/Theme").actions()
    assert [item.text() for item in themes if item.isChecked()] == ["Light theme"]


def test_the_desktops_fonts_do_not_replace_the_windows(shell):
    QApplication.setFont(QFont("serif"), "QLabel")  # as GNOME's and macOS's themes do
    QApplication.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Light)
    shell.session.notify("Saved.")
    settle(shell)
    assert find(shell.notices, QLabel).font().family() == "Inter"


def test_a_dot_in_a_suggested_name_is_not_an_ending(shell, tmp_path):
    on_dialog(pick_file(tmp_path / "call"))
    assert choose_destination(shell, "Save", "gpt-6.2.py", "py (*.py)") == tmp_path / "call.py"


def test_the_palette_knows_the_commands_of_a_page_not_yet_opened(bot):
    on_dialog(QDialog.reject)
    choose(bot, "Commands…")
    assert (bot.page_name, "compare" in bot.pages) == ("design", True)


def test_a_clock_in_seconds_needs_no_number_box(bot):
    clock = Variable("now", Rate(Changes.CLOCK, 1))
    bot.session.edit("Change rate", edits.set_variable, clock)
    assert find(bot, QComboBox, "How often now changes").currentText() == "every second"


def test_a_new_layout_is_ready_for_typing(bot):
    choose(bot, "New layout")
    settle(bot)
    QTest.keyClicks(QApplication.focusWidget(), "Be kind.")
    assert bot.session.layout.blocks[0].text == "Be kind."


def test_a_field_leaves_undo_to_the_window(bot):
    session, original = bot.session, bot.session.layout
    choose(bot, "Duplicate")
    choose(bot, "Rename")
    QTest.keyClicks(field := QApplication.focusWidget(), "Clock")
    assert session.selected_block.name == "Clock"
    for _ in range(2):
        QTest.keyClick(field, Qt.Key.Key_Z, CONTROL)
    assert session.layout is original


def test_a_number_that_is_still_being_typed_is_saved(window, tmp_path):
    block = Block("menu", "Menu", text="Soup", rate=Rate(Changes.ONE_OF, count=3))
    load(window, Layout(blocks=(block,)), path=(path := tmp_path / "a.cachewright.yaml"))
    (number := find(window, QSpinBox)).setFocus()
    number.selectAll()
    QTest.keyClicks(number, "45")
    QTest.keyClick(number, Qt.Key.Key_S, CONTROL)
    settle(window)
    assert read_layout(path).block("menu").rate.count == 45


def test_scrolling_past_a_variable_leaves_its_rate(bot):
    at, modifier = QPointF(5, 5), Qt.KeyboardModifier.NoModifier
    how = Qt.MouseButton.NoButton, modifier, Qt.ScrollPhase.NoScrollPhase, False
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, 120), *how)
    QApplication.sendEvent(find(bot, QComboBox, "How often now changes"), wheel)
    assert not bot.session.modified


def test_a_first_save_names_the_layout_and_undo_keeps_its_links(window, tmp_path):
    session = window.session
    (rules := tmp_path / "rules.txt").write_text("Be kind.")
    (tmp_path / "old").mkdir()
    session.allow_link(rules)
    load(window, Layout(blocks=(Block("rules", "Rules", text="Be kind.", link=str(rules)),)))
    for path in (tmp_path / "old/shop.cachewright.yaml", tmp_path / "copy.cachewright.yaml"):
        session.edit("Rename", edits.update_block, "rules", name=path.name)
        on_dialog(pick_file(path))
        choose(window, "Save as…")
        settle(window)
        assert not session.modified
    session.undo()
    settle(window)
    assert (session.layout.title, session.layout.block("rules").link) == ("shop", "rules.txt")
    assert session.layout.block("rules").name == "shop.cachewright.yaml"


def test_a_merge_says_what_it_unlinks_and_recasts(bot):
    bot.session.edit(
        "Link", edits.update_block, (last := bot.session.layout.blocks[3]).id, link="a"
    )
    bot.session.select(last.id)
    choose(bot, "Merge with next")
    assert bot.notices.messages == [
        "“Returns handbook” no longer follows a.",
        "“Customer profile” is now system text, which can change the answers.",
    ]


def test_a_notice_hides_no_bar_and_is_in_the_windows_type(bot):
    bot.session.warn("Something to know about, at some length. " * 4)
    settle(bot)
    bars = bot.page("design").map_card
    assert bot.notices.height() > 40
    assert not bot.notices.geometry().intersects(QRect(bars.mapTo(bot, QPoint()), bars.size()))
    assert {text.font().family() for text in bot.notices.findChildren(QLabel)} == {"Inter"}
    assert QFontInfo(code_font()).family() == "JetBrains Mono"


def test_a_dialog_fits_the_screen(shell):
    (dialog := QDialog(shell)).resize(9_000, 300)
    on_dialog(QDialog.reject)
    run_dialog(dialog)
    assert dialog.width() < shell.screen().availableSize().width()


@pytest.mark.parametrize("model", ["my-own-model", "claude-haiku-4-5-20251001"])
def test_a_target_is_priced_from_its_bar(window, qtbot, model):
    load(window, Layout(targets=(Target(model),), blocks=(Block("a", "A", text="Be kind."),)))

    def fill(dialog):
        for price in ("Input", "Cache read"):
            QTest.keyClicks(find(dialog, QLineEdit, price), "1000")
        click(dialog, "Save")

    on_dialog(fill)
    choose(window, "Set its prices…")
    live = window.page("design").live
    qtbot.waitUntil(lambda: live.primary.cost == pytest.approx(live.primary.tokens / 1_000))
