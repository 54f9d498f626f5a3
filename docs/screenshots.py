"""Regenerate docs/images by doing each walkthrough in the real window."""

import json
import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from cachewright.app.analysis.worker import Worker
from cachewright.app.layout.examples import read_example
from cachewright.widgets.launch import application, settle
from cachewright.widgets.window import Window

IMAGES = Path(__file__).with_name("images")


def two_requests() -> str:
    handbook = max((block.text for block in read_example("support-bot").blocks), key=len)
    calls = {
        "2026-12-01T09:00:20Z": "Can I return boots that I wore once?",
        "2026-12-01T09:01:07Z": "My tent is late. Where is it?",
    }
    marker = {"cache_control": {"type": "ephemeral"}}
    bodies = (
        {
            "model": "claude-sonnet-5-5",
            "max_tokens": 600,
            "system": [{"type": "text", "text": f"Current time: {now}\n\n{handbook}", **marker}],
            "messages": [{"role": "user", "content": question}],
        }
        for now, question in calls.items()
    )
    return "\n".join(map(json.dumps, bodies))


def main() -> None:
    application(offscreen=True)
    window = Window(Worker(), Worker(), "light")
    window.setFixedSize(1440, 900)
    window.show_page("design")
    window.show()
    window.session.may_replace = lambda: True

    def save(name: str, widget: QWidget = window) -> None:
        settle(window)
        window.notices.hide()
        widget.grab().save(str(IMAGES / f"{name}.png"))

    def choose(title: str) -> None:
        table = window.session.actions
        table.trigger(next(action for action, _ in table.entries if action.title == title))

    def click(parent: QWidget, text: str) -> None:
        next(b for b in parent.findChildren(QAbstractButton) if b.text() == text).click()

    def save_code() -> None:
        click(dialog := QApplication.activeModalWidget(), "Python")
        save("export", dialog)
        dialog.close()

    choose("Support bot")
    save("design")
    window.show_page("present")
    settle(window)
    window.page("present").stage.go(2)
    save("present")

    window.show_page("design")
    QApplication.clipboard().setText(two_requests())
    window.paste()
    QApplication.clipboard().clear()
    save("pasted")
    choose("Apply the first fix")
    save("fixed")
    QTimer.singleShot(0, save_code)
    choose("Export code…")

    choose("Document Q&A")
    window.show_page("compare")
    settle(window)
    click(window, "Ranked at best setting")
    save("compare")
    window.shut_down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CACHEWRIGHT_HOME"] = home
        main()
