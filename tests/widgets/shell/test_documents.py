import errno
import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLineEdit, QProgressBar

from cachewright.app.analysis.worker import Worker
from cachewright.app.core.preferences import read_preferences
from cachewright.app.core.progress import report_progress
from cachewright.app.layout import edits
from cachewright.app.layout.document import Block, Layout
from cachewright.app.layout.file import read_layout, write_layout
from cachewright.widgets.launch import settle
from cachewright.widgets.shell.crashes import report_exception
from tests.widgets.driving import choose, click, find, on_dialog, pick_file, shown_text

LAYOUT = Layout("Mine", blocks=(Block("a", "A", text="one\r\n"),))


@pytest.fixture
def path(tmp_path):
    write_layout(LAYOUT, path := tmp_path / "mine.cachewright.yaml")
    return path


@pytest.fixture
def opened(shell, path):
    shell.documents.open(str(path))
    settle(shell)
    assert shell.session.layout == LAYOUT
    return shell


def edit(window, text="edited"):
    window.session.edit("Type", edits.update_block, "a", text=text)


def said(window):
    return "\n".join(window.notices.messages)


def save(window, title="Save"):
    choose(window, title)
    settle(window)


@pytest.mark.parametrize("name", ["copy", "copy-1.2"])
def test_save_as_adds_the_ending_and_is_remembered(opened, tmp_path, name):
    edit(opened)
    on_dialog(pick_file(tmp_path / name))
    save(opened, "Save as…")
    copy = tmp_path / f"{name}.cachewright.yaml"
    assert read_layout(copy) == opened.session.layout
    assert not opened.isWindowModified()
    assert read_preferences().last == read_preferences().recent[0] == str(copy)


def test_an_added_ending_overwrites_nothing_unasked(opened, tmp_path):
    (taken := tmp_path / "v1.2.cachewright.yaml").write_text("theirs")
    on_dialog(pick_file(tmp_path / "v1.2"), "Cancel")
    save(opened, "Save as…")
    assert taken.read_text() == "theirs"


def test_what_is_typed_during_a_save_stays_unsaved(opened, path):
    edit(opened, "first")
    choose(opened, "Save")
    edit(opened, "second")
    settle(opened)
    assert (read_layout(path).blocks[0].text, opened.isWindowModified()) == ("first", True)
    choose(opened, "Undo")
    assert not opened.isWindowModified()


def test_closing_waits_for_a_save(opened, path):
    for text in ("first", "second"):
        edit(opened, text)
        choose(opened, "Save")
    assert opened.close()
    assert read_layout(path).blocks[0].text == "second"


def test_undoing_to_the_saved_state_is_not_a_change(opened):
    edit(opened)
    assert opened.isWindowModified()
    choose(opened, "Undo")
    assert not opened.isWindowModified()
    choose(opened, "Redo")
    assert opened.session.layout.blocks[0].text == "edited"


def test_closing_with_unsaved_work_asks(opened, path):
    edit(opened)
    on_dialog("Cancel")
    assert not opened.close()
    on_dialog("Save")
    assert opened.close()
    assert read_layout(path).blocks[0].text == "edited"


def test_a_broken_file_is_named_and_left_alone(opened, tmp_path):
    (broken := tmp_path / "broken.yaml").write_text("cachewright: 9\n")
    opened.documents.open(str(broken))
    settle(opened)
    assert "broken.yaml, line 1" in said(opened)
    assert (opened.session.layout, broken.read_text()) == (LAYOUT, "cachewright: 9\n")


def break_the_disk(code):
    """For the rest of the process that runs it."""

    def fail(descriptor):
        raise OSError(code, os.strerror(code))

    os.fsync = fail


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS], ids=["full disk", "read-only"])
def test_a_failed_save_keeps_the_file_and_the_work(opened, path, code, qtbot):
    opened.session.writing.run("break", break_the_disk, code, on_result=bool)
    edit(opened)
    on_dialog("Save")
    assert not opened.close()
    assert f"{os.strerror(code)}. Your work is still open" in said(opened)
    qtbot.waitUntil(lambda: "No safety copy" in said(opened))
    assert opened.session.modified
    assert read_layout(path) == LAYOUT


def test_a_file_changed_by_git_is_reloaded_and_can_be_undone(opened, path, qtbot):
    write_layout(replace(LAYOUT, title="Theirs"), path)
    qtbot.waitUntil(lambda: opened.session.layout.title == "Theirs")
    assert not opened.session.modified
    choose(opened, "Undo")
    assert opened.session.layout == LAYOUT


def test_a_file_changed_under_unsaved_work_is_not_overwritten_unasked(opened, path, qtbot):
    edit(opened)
    write_layout(replace(LAYOUT, title="Theirs"), path)
    qtbot.waitUntil(lambda: "Your edits are kept" in said(opened))
    on_dialog("Cancel")
    save(opened)
    assert read_layout(path).title == "Theirs"
    on_dialog("Overwrite")
    save(opened)
    assert read_layout(path).blocks[0].text == "edited"


def test_a_linked_file_is_followed_until_it_goes_missing(opened, tmp_path, qtbot):
    (file := tmp_path / "rules.md").write_text("first")
    opened.session.edit("Link", edits.update_block, "a", link="rules.md")
    qtbot.waitUntil(lambda: opened.session.layout.blocks[0].text == "first")
    file.write_text("second draft")
    qtbot.waitUntil(lambda: opened.session.layout.blocks[0].text == "second draft")
    file.unlink()
    qtbot.waitUntil(lambda: "rules.md is missing" in said(opened))
    assert opened.session.layout.blocks[0].text == "second draft"


KILLED_WINDOW = """
import os, sys
from PySide6.QtCore import QTimer
from cachewright.app.analysis.worker import Worker
from cachewright.app.core.folders import data_folder
from cachewright.app.layout.document import Layout
from cachewright.widgets.launch import application
from cachewright.widgets.window import Window

app = application(offscreen=True)
window = Window(Worker(), Worker())
window.session.apply("Type", Layout("Hours of work"))
timer = QTimer(interval=20)
timer.timeout.connect(lambda: any(data_folder().glob("recovered/*.yaml")) and os._exit(9))
timer.start()
app.exec()
"""


def test_unsaved_work_survives_a_kill(make_window):
    assert subprocess.run([sys.executable, "-c", KILLED_WINDOW], timeout=60).returncode == 9
    window = make_window()
    on_dialog("Restore")
    window.recovery.offer()
    settle(window)
    assert (window.session.layout.title, window.session.modified) == ("Hours of work", True)


@pytest.mark.parametrize("changed", [False, True])
def test_restored_work_asks_before_it_overwrites_a_changed_file(
    opened, make_window, path, user_folder, qtbot, changed
):
    edit(opened)
    if changed:
        write_layout(replace(LAYOUT, title="Theirs"), path)
    qtbot.waitUntil(lambda: any(user_folder.glob("recovered/*.yaml")))
    (copy,) = user_folder.glob("recovered/*.yaml")
    copy.copy(copy.with_name("killed.cachewright.yaml"))
    opened.shut_down()
    window = make_window()
    on_dialog("Restore", *["Cancel"] * changed)
    window.recovery.offer()
    settle(window)
    assert window.session.path == path
    save(window)
    assert read_layout(path).blocks[0].text == ("one\r\n" if changed else "edited")


def test_a_damaged_copy_is_named_and_kept(shell, user_folder):
    (copy := user_folder / "recovered/cut.cachewright.yaml").write_text("# unsaved cha")
    shell.recovery.offer()
    assert f"{copy} is damaged" in said(shell)
    assert copy.exists()


def test_a_second_window_leaves_the_first_ones_work_alone(opened, make_window, user_folder, qtbot):
    edit(opened)
    qtbot.waitUntil(lambda: any(user_folder.glob("recovered/*.yaml")))
    second = make_window(Worker(), Worker())
    second.recovery.offer()
    assert "also open in another window" in said(second)
    second.close()
    (copy,) = user_folder.glob("recovered/*.yaml")
    assert read_layout(copy) == opened.session.layout


@pytest.mark.parametrize("damage", ["{cut sho", "[]", '{"recent": [1]}'])
def test_damaged_settings_are_set_aside(make_window, user_folder, damage):
    (user_folder / "settings.json").write_text(damage)
    assert "settings file was damaged" in said(make_window())
    assert (user_folder / "settings.damaged.json").read_text() == damage


def test_a_dead_worker_is_restarted(make_window):
    window = make_window(Worker(), Worker())
    results, errors = [], []
    window.session.jobs.run("a", os._exit, 1, on_result=results.append, on_error=errors.append)
    window.session.jobs.run("b", abs, -2, on_result=results.append)
    settle(window)
    assert "background process stopped" in said(window)
    assert (results, len(errors)) == ([2], 1)


def test_a_newer_job_supersedes_an_older_one(shell):
    results = []
    for number in (-1, -2, -3):
        shell.session.jobs.run("a", abs, number, on_result=results.append)
    settle(shell)
    assert results == [3]


def work_until(flag):
    while not flag.exists():
        report_progress(0.5, "Waiting")
        time.sleep(0.01)
    return "patient"


def test_a_patient_job_gives_way_and_still_finishes(shell, tmp_path, qtbot):
    jobs, flag, results = shell.session.jobs, tmp_path / "flag", []
    with qtbot.waitSignal(jobs.progress, timeout=60_000):
        jobs.run("a", work_until, flag, on_result=results.append, patient=True)
    jobs.run("b", flag.touch, on_result=results.append)
    settle(shell)
    assert results == [None, "patient"]


def test_slow_work_shows_in_the_header_and_can_be_cancelled(window, tmp_path, qtbot):
    errors = []
    settle(window)
    window.session.jobs.run(
        "a", work_until, tmp_path / "never", on_result=bool, on_error=errors.append
    )
    qtbot.waitUntil(lambda: "Waiting…" in shown_text(window))
    bar = find(window, QProgressBar)
    assert bar.mapToGlobal(QPoint()).y() < window.page("design").mapToGlobal(QPoint()).y()
    click(window, "Cancel this work")
    assert errors == ["Cancelled."]


def test_an_unexpected_exception_is_shown_and_logged_without_keys(shell, user_folder, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-planted-0123456789abcdefghij")
    report_exception(shell.session, ValueError(f"bad header {key}"))
    for text in (said(shell), (user_folder / "errors.log").read_text()):
        assert "bad header" in text
        assert key not in text


def test_the_palette_runs_a_command_by_name(opened, qtbot):
    edit(opened)
    on_dialog(lambda dialog: qtbot.keyClicks(find(dialog, QLineEdit), "undo\r"))
    choose(opened, "Commands…")
    assert opened.session.layout == LAYOUT
