import json
import subprocess
import sys
from dataclasses import replace

import pytest
from PIL import Image
from pypdf import PdfWriter
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLineEdit,
    QListWidget,
    QPushButton,
    QSpinBox,
    QWidget,
)

from cachewright.app.analysis.map_rows import State
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import Target
from cachewright.app.layout import edits
from cachewright.app.layout.document import Block, Kind, Layout, Role, Trim, Turn
from cachewright.app.layout.examples import read_example
from cachewright.app.layout.file import read_layout
from cachewright.app.layout.variables import Changes, Rate
from cachewright.widgets.design.block_model import Line
from cachewright.widgets.design.prompt_editor import PromptEditor
from cachewright.widgets.launch import settle
from cachewright.widgets.theme import LIGHT
from tests.replies import Answer
from tests.servers import Server
from tests.widgets.driving import choose, click, find, load, on_dialog, pick_file, shown_text

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
SONNET = Target("claude-sonnet-5-5")


@pytest.fixture
def page(window):
    load(window, read_example("support-bot"))
    return window.page("design")


def layout_of(page):
    return page.window().session.layout


def ids(page):
    return [block.id for block in layout_of(page).blocks]


def place_of(page, block_id, line=Line.BLOCK):
    index = page.blocks.blocks.index(page.blocks.blocks.row_of(block_id, line))
    page.blocks.scrollTo(index)
    return page.blocks.visualRect(index)


def click_row(page, block_id, line=Line.BLOCK):
    QTest.mouseClick(page.blocks.viewport(), LEFT, pos=place_of(page, block_id, line).center())


def drag(page, start, end):
    QTest.mousePress(page.blocks.viewport(), LEFT, pos=start)
    QTest.mouseMove(page.blocks.viewport(), end)
    page.blocks.repaint()
    QTest.mouseRelease(page.blocks.viewport(), LEFT, pos=end)


def pick(parent, name, text):
    box = find(parent, QComboBox, name)
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())


def fate(page, block_id):
    settle(page.window())
    span = page.live.primary.block_spans()[block_id]
    return span.state, span.stranded


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    window = widget.window()
    at = widget.mapTo(window, widget.rect().center())
    how = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window.windowHandle(), QDragEnterEvent(QPointF(at), *how))
    QApplication.sendEvent(window.windowHandle(), QDropEvent(QPointF(at), *how))
    settle(window)


def test_a_layout_is_built_by_hand_saved_reopened_and_sent(window, qtbot, tmp_path):
    page, session = window.page("design"), window.session
    with Server(script=[Answer(), Answer(read=600)]) as server:
        load(window, Layout(targets=(replace(SONNET, base_url=server.url),)))
        assert "Add a block" in shown_text(page)
        choose(window, "Text")
        QTest.keyClicks(QApplication.focusWidget(), "You answer questions about returns. ")
        click(page, "+ Breakpoint")
        choose(window, "Text")
        pick(page, "Role", "User")
        QTest.keyClicks(page.editor.text, "{{question}}")
        assert fate(page, "text") == (State.PLAIN, False)
        assert "short of the minimum of 512" in page.live.primary.block_spans()["text"].why

        click_row(page, "text")
        QApplication.clipboard().setText("".join(f"Rule {n}: refund it. " for n in range(70)))
        QTest.keyClick(page.editor.text, Qt.Key.Key_V, CONTROL)
        QTest.keyClicks(page.editor.text, "Be brief. ")
        assert page.live.primary.block_count("text").startswith("≈")
        assert fate(page, "text") == (State.READ, False)
        assert page.live.primary.block_count("text").isdigit()
        assert page.live.primary.flags[0].tokens > 512

        on_dialog(pick_file(path := tmp_path / "mine.cachewright.yaml"))
        choose(window, "Save")
        settle(window)
        built = session.layout
        choose(window, "New layout")
        on_dialog(pick_file(path))
        choose(window, "Open…")
        settle(window)
        assert session.layout == built == read_layout(path)

        def confirm(dialog):
            qtbot.waitUntil(find(dialog, name="Send").isEnabled, timeout=30_000)
            click(dialog, "Send")

        on_dialog(confirm)
        click(window, "Send test calls")
        qtbot.waitUntil(lambda: len(server.calls) >= 2, timeout=60_000)
        qtbot.waitUntil(lambda: not window.page("test").caller.running, timeout=30_000)
    system = server.calls[1].body["system"][-1]
    assert system["text"].endswith(built.blocks[0].text)
    assert "cache_control" in system
    assert server.calls[0].body["system"] == server.calls[1].body["system"]


def test_the_example_opens_on_its_flaw(page):
    assert page.window().session.selected == "time"
    assert fate(page, "handbook") == (State.WRITTEN, True)
    (mark,) = page.editor.text.extraSelections()
    assert mark.cursor.selectedText() == "{{now}}"


def test_the_list_is_a_sound_model(page, qtmodeltester):
    qtmodeltester.check(page.blocks.blocks)
    choose(page.window(), "Duplicate")
    qtmodeltester.check(page.blocks.blocks)
    model = page.blocks.blocks
    titles = [model.index(n).data() for n in range(model.rowCount())]
    assert titles[:5] == [
        "Tools",
        "6 order tools",
        "System",
        "Role and tone",
        "Breakpoint 1 · short",
    ]


def test_dragging_the_timestamp_down_frees_the_handbook_and_shows_the_gain(page):
    window = page.window()
    window.resize(1440, 900)
    choose(window, "Pin as baseline")
    settle(window)
    drag(page, place_of(page, "time").center(), place_of(page, "question").topLeft() + QPoint(9, 3))
    assert ids(page)[-2:] == ["time", "question"]
    assert layout_of(page).block("time").role is Role.USER
    assert fate(page, "handbook") == (State.READ, False)
    assert page.live.primary.cost < page.live.primary.baseline_cost / 2
    choose(window, "Undo")
    assert fate(page, "handbook") == (State.WRITTEN, True)


def test_a_breakpoint_is_dragged_changed_for_one_target_and_deleted(page):
    start = place_of(page, "role", Line.BREAKPOINT).center()
    drag(page, start, place_of(page, "tools").bottomLeft() + QPoint(9, -3))
    assert layout_of(page).block("role").breakpoint is None
    settle(page.window())
    assert "short of the minimum of 4,096" in shown_text(page.editor)
    click(page, "Long")
    pick(page, "Lifetime on Claude Haiku 4.5", "None")
    point = layout_of(page).block("tools").breakpoint
    assert point.lifetime_on("claude-sonnet-5-5") is Lifetime.LONG
    assert point.lifetime_on("claude-haiku-4-5") is None
    QTest.keyClick(page.blocks, Qt.Key.Key_Delete)
    assert layout_of(page).block("tools").breakpoint is None


def test_every_structural_edit_works_by_keyboard_and_undoes(page):
    window, original = page.window(), layout_of(page)
    page.blocks.setFocus()
    QTest.keyClick(page.blocks, Qt.Key.Key_Down)
    assert window.session.selected == "handbook"
    QTest.keyClick(page.blocks, Qt.Key.Key_Up, Qt.KeyboardModifier.AltModifier)
    assert ids(page)[2:4] == ["handbook", "time"]
    QTest.keyClick(page.blocks, Qt.Key.Key_Return)
    assert page.editor.text.hasFocus()
    page.editor.text.select(100, 100)
    QTest.keySequence(page.editor.text, "Ctrl+Shift+Return")
    assert layout_of(page).block("handbook").text == original.block("handbook").text[:100]
    click_row(page, "handbook")
    QTest.keyClick(page.blocks, Qt.Key.Key_J, CONTROL)
    assert layout_of(page).block("handbook") == original.block("handbook")
    QTest.keyClick(page.blocks, Qt.Key.Key_D, CONTROL)
    QTest.keyClick(page.blocks, Qt.Key.Key_F2)
    QTest.keyClicks(QApplication.focusWidget(), "<b>Spare")
    choose(window, "Pin in place")
    choose(window, "Switch off")
    spare = window.session.selected_block
    assert (spare.name, spare.pinned, spare.enabled) == ("<b>Spare", True, False)
    QTest.keyClick(page.blocks, Qt.Key.Key_Delete)
    assert spare.id not in ids(page)
    while window.session.undo_stack.undo_label:
        choose(window, "Undo")
    assert layout_of(page) == original


def test_awkward_text_survives_typing_undo_and_redo(window):
    text = "a\r\nb\rc\u00a0d\u2028e\u2029😀 \t"
    load(window, Layout(targets=(SONNET,), blocks=(Block("odd", "Odd", text=text),)))
    editor = window.page("design").editor.text
    editor.setFocus()
    QTest.keyClick(editor, Qt.Key.Key_End, CONTROL)
    QTest.keyClicks(editor, "xy")
    assert window.session.selected_block.text == f"{text}xy"
    QTest.keyClick(editor, Qt.Key.Key_Z, CONTROL)
    assert window.session.selected_block.text == editor.text == text
    choose(window, "Redo")
    assert editor.text == f"{text}xy"


@pytest.mark.parametrize(
    "title", ["Text", "Tools", "Document", "Image", "Tool call", "Tool result"]
)
def test_each_kind_is_added_where_it_can_be_sent(page, title):
    choose(page.window(), title)
    block = page.window().session.selected_block
    assert block.kind == title.lower().replace(" ", "_")
    if edits.in_messages(block):
        assert ids(page).index(block.id) > ids(page).index("handbook")
    settle(page.window())
    assert all(row.spans or row.problem for row in page.live.map.rows)


def test_a_result_answers_the_call_before_it(page):
    click_row(page, "question")
    choose(page.window(), "Tool call")
    name = find(page, QLineEdit, "Tool name")
    name.selectAll()
    QTest.keyClicks(name, "get_order")
    choose(page.window(), "Tool result")
    call, result = layout_of(page).blocks[-2:]
    assert (result.tool_name, result.call_id) == ("get_order", call.call_id)


def test_turns_and_trimming_are_edited(page):
    click_row(page, "conversation")
    before = layout_of(page).block("conversation").turns
    click(page, "+ Add turn")
    QTest.keyClicks(find(page, PromptEditor, "Assistant's turn"), "Done.")
    pick(page, "History", "Keep the latest turns")
    find(page, QSpinBox, "Turns kept").setValue(2)
    talk = layout_of(page).block("conversation")
    assert (talk.turns, talk.trim, talk.window) == ((*before, Turn("", "Done.")), Trim.SLIDING, 2)
    find(page, QListWidget, "Turns").setCurrentRow(0)
    click(page, "Remove")
    assert layout_of(page).block("conversation").turns[0] == before[1]
    click_row(page, "question")
    click(page, "This turn only")
    assert layout_of(page).block("question").this_turn_only


def test_a_variables_rate_and_samples_drive_the_map(page):
    pick(page, "How often now changes", "daily")
    assert fate(page, "handbook") == (State.READ, False)
    pick(page, "How often now changes", "one of…")
    find(page, QSpinBox, "How often now changes: how many").setValue(40)
    assert layout_of(page).variable("now").rate == Rate(Changes.ONE_OF, count=40)
    click(page, "Another user")
    assert fate(page, "handbook") == (State.WRITTEN, True)

    def add_sample(dialog):
        click(dialog, "Add")
        QTest.keyClicks(find(dialog, PromptEditor), "noon")
        click(dialog, "Done")

    on_dialog(add_sample)
    click(page, "Samples of now")
    QTest.keyClicks(find(page, QLineEdit, "Sample of now"), "At ")
    samples = layout_of(page).variable("now").samples
    assert (samples[0][:5], samples[-1]) == ("At 20", "noon")


def test_samples_are_undone_in_their_dialog_and_escape_loses_none(page, qtbot):
    pick(page, "How often now changes", "daily")
    variable = layout_of(page).variable("now")

    def edit(dialog):
        dialog.activateWindow()
        qtbot.waitUntil(dialog.isActiveWindow)
        editor = find(dialog, PromptEditor)
        click(dialog, "Remove")
        click(dialog, "Add")
        QTest.keyClicks(editor, "noon")
        for _ in range(5):
            QTest.keySequence(editor, QKeySequence.StandardKey.Undo)
        assert layout_of(page).variable("now") == variable
        assert editor.text in variable.samples
        for _ in range(3):
            QTest.keySequence(editor, QKeySequence.StandardKey.Redo)
        assert editor.text == "noon"
        QTest.keyClick(editor, Qt.Key.Key_Escape)

    on_dialog(edit)
    click(page, "Samples of now")
    assert layout_of(page).variable("now").samples == (*(variable.samples[1:] or [""]), "noon")


def test_a_breakpoints_menu_offers_nothing_that_acts_on_its_block(page):
    menu = find(page, QPushButton, "Block commands").menu()
    for on_breakpoint in (False, True):
        page.blocks.choose("handbook", on_breakpoint=on_breakpoint)
        menu.aboutToShow.emit()
        titles = {item.text() for item in menu.actions()}
        assert {"Delete", "Switch short or long lifetime"} <= titles
        assert ("Switch off" in titles) != on_breakpoint


def test_settings_reach_the_request_body(page):
    click(page, "Settings")
    limit = find(page, QLineEdit, "Output limit")
    limit.selectAll()
    QTest.keyClicks(limit, "7x7")
    click(page, "Request body")
    settle(page.window())
    assert json.loads(find(page, PromptEditor, "Request body").text)["max_tokens"] == 77
    pick(page, "Target", "GPT-6.1 Sol")
    settle(page.window())
    click(page.editor, "Copy")
    assert json.loads(QApplication.clipboard().text())["max_output_tokens"] == 77


def test_broken_tool_json_is_said_and_mends(page):
    click_row(page, "tools")
    QTest.keyClicks(page.editor.text, "x")
    settle(page.window())
    assert all("6 order tools" in row.problem for row in page.live.map.rows)
    assert "JSON" in find(page, QWidget, "Tokens in this block").accessibleDescription()
    QTest.keyClick(page.editor.text, Qt.Key.Key_Backspace)
    assert fate(page, "tools") == (State.READ, False)


def test_dropped_files_become_blocks_with_previews(page, tmp_path):
    Image.new("RGB", (300, 200), "teal").save(photo := tmp_path / "photo.png")
    (writer := PdfWriter()).add_blank_page(200, 200)
    writer.write(manual := tmp_path / "manual.pdf")
    (notes := tmp_path / "notes.md").write_bytes(b"one\r\ntwo ")
    (tools := tmp_path / "more.json").write_text('[{"name": "a", "input_schema": {}}]')
    drop(page.editor.text, notes, tools, manual, photo)
    added = {block.id: block for block in layout_of(page).blocks}
    assert added["notes"].text == "one\r\ntwo "
    kinds = [added[name].kind for name in ("more", "manual", "photo")]
    assert kinds == [Kind.TOOLS, Kind.DOCUMENT, Kind.IMAGE]
    assert "300 × 200 pixels" in shown_text(page.editor)
    assert page.live.primary.counts["photo"] > 0
    click_row(page, "manual")
    settle(page.window())
    assert "1 page" in shown_text(page.editor)


def test_a_linked_block_follows_its_file_until_unlinked(page, qtbot, tmp_path):
    (source := tmp_path / "role.txt").write_text("First")
    on_dialog(pick_file(source))
    choose(page.window(), "Link to a file…")
    settle(page.window())
    QTest.keyClicks(page.editor.text, "ignored")
    assert page.editor.text.text == "First"
    source.write_text("Second version")
    qtbot.waitUntil(lambda: page.editor.text.text == "Second version", timeout=10_000)
    click(page, "Unlink to edit")
    QTest.keyClicks(page.editor.text, "!")
    assert "!" in layout_of(page).block("time").text


def test_find_walks_through_blocks_and_turns(window):
    talk = Block("talk", "Talk", Kind.CONVERSATION, Role.USER, turns=(Turn(), Turn("", "a needle")))
    blocks = Block("a", "A", text="hay"), Block("b", "B", text="😀 NEEDLE"), talk
    load(window, Layout(targets=(SONNET,), blocks=blocks))
    choose(window, "Find in blocks…")
    QTest.keyClicks(wanted := QApplication.focusWidget(), "needle")
    assert "1 of 2" in shown_text(window)
    assert find(window, PromptEditor).extraSelections()[0].cursor.selectedText() == "NEEDLE"
    QTest.keyClick(wanted, Qt.Key.Key_Return)
    assert find(window, PromptEditor, "Assistant's turn").spotlight == (2, 8)


def test_a_highlight_from_elsewhere_is_shown(page):
    click(page, "Settings")
    page.window().session.highlight("role", 4, 7)
    (mark,) = find(page, PromptEditor, "Block text").extraSelections()
    assert mark.cursor.selectedText() == layout_of(page).block("role").text[4:7]


def test_the_map_explains_and_selects(page):
    view, row = page.map_card.view, page.live.primary
    at = view.point_at(0, row.tokens / 2)
    assert "{{now}}" in view.story_at(at)
    QTest.mouseClick(view, LEFT, pos=at.toPoint())
    assert page.window().session.selected == "handbook"
    flag = view.point_at(1, page.live.map.rows[1].flags[0].tokens) + QPointF(3, -18)
    assert "short of the minimum" in view.story_at(flag)
    QTest.mouseClick(view, LEFT, pos=flag.toPoint())
    assert find(page, name="Remove breakpoint")
    QTest.keyClick(view, Qt.Key.Key_Right)
    assert view.accessibleDescription().startswith("Current time")


def test_targets_are_added_promoted_and_removed_at_the_map(page):
    window, view = page.window(), page.map_card.view
    QTest.keyClick(view, Qt.Key.Key_Down)
    choose(window, "Make primary")
    settle(window)
    assert page.live.primary.label == "Claude Haiku 4.5"
    choose(window, "Remove target")
    assert "claude-haiku-4-5" not in [target.id for target in layout_of(page).targets]

    def search(dialog):
        settle(window)
        QTest.keyClicks(find(dialog, QLineEdit, "Search models"), "claude-opus-5-5")
        QTest.keyClick(dialog, Qt.Key.Key_Return)

    on_dialog(search)
    click(page, "+ Add model")
    settle(window)
    assert page.live.map.rows[-1].label == "Claude Opus 5.5"


def test_the_window_loads_no_tokenizer_or_engine():
    heavy = "tiktoken", "ctok", "tokenizers", "genai_prices", "cachewright.app.wire.render"
    code = f"import sys, cachewright.widgets.design.page; print(*sys.modules.keys() & {heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_the_map_is_saved_as_vectors_with_its_legend(page, tmp_path):
    on_dialog(pick_file(path := tmp_path / "map.svg"))
    choose(page.window(), "Save map as SVG…")
    svg = path.read_text(encoding="utf-8")
    assert all(words in svg for words in ("Returns handbook", "Stable but stranded"))
    assert "<image" not in svg


def test_a_bar_has_no_nameless_piece_ahead_of_its_tools(page):
    view, first = page.map_card.view, page.live.primary.spans[0]
    assert first.block is None
    top = view.point_at(0, first.tokens) - QPointF(0, 9)
    picture = view.grab().toImage()
    assert len({picture.pixel(top.toPoint() + QPoint(x, 0)) for x in range(-4, 4)}) == 1
    assert "Added by the provider" in view.story_at(view.point_at(0, first.tokens / 2))


def test_only_shared_text_gets_the_red_stripe(page):
    def stripe(block_id):
        box = place_of(page, block_id)
        return page.blocks.viewport().grab().toImage().pixelColor(box.x() + 10, box.center().y())

    handbook, profile = ids(page)[3:5]
    assert fate(page, handbook)[1]
    assert fate(page, profile)[1]
    assert (stripe(handbook).name(), stripe(profile).name()) == (LIGHT.stranded, LIGHT.plain)
