"""The menu entries that belong to no single page."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QInputDialog

from cachewright.app.layout.edits import pin_baseline
from cachewright.app.layout.examples import EXAMPLE_PREFIX, example_names
from cachewright.widgets.actions import Action, menu_text
from cachewright.widgets.parts.dialogs import ask
from cachewright.widgets.shell.palette import show_palette

if TYPE_CHECKING:
    from cachewright.widgets.window import Window

Key = QKeySequence.StandardKey
_EXAMPLE_TITLES = {"document-qa": "Document Q&A"}


def add_commands(window: Window) -> None:
    session, documents, table = window.session, window.documents, window.session.actions

    def dialog(module: str, function: str) -> Callable[[], object]:
        """Loaded when it is first used, which keeps the start quick."""
        name = f"cachewright.widgets.{module}"
        return lambda: getattr(import_module(name), function)(window, session)

    def has_blocks() -> bool:
        return bool(session.layout.blocks)

    def palette() -> None:
        window.page("compare")
        show_palette(window, table)

    # The Compare page adds its own entries, but is not built until someone may want them.
    table.menu("Analyze").aboutToShow.connect(lambda: window.page("compare"))

    def theme(name: str) -> Action:
        title, choose = f"{name.capitalize()} theme", partial(window.choose_theme, name)
        return Action("View/Theme", title, choose, checked=lambda: window.theme == name)

    def pin() -> None:
        session.edit("Pin baseline", pin_baseline)
        session.notify("Baseline pinned. Later edits show as money gained or lost against it.")

    table.add(
        [
            Action("File", "New layout", documents.new, Key.New, page="design"),
            Action("File", "Open…", documents.choose_and_open, Key.Open),
        ]
    )
    recent = table.menu("File/Open recent")
    recent.aboutToShow.connect(lambda: documents.fill_recent(recent))
    table.add(
        Action(
            "File/Examples",
            _EXAMPLE_TITLES.get(name) or name.replace("-", " ").capitalize(),
            partial(documents.open, EXAMPLE_PREFIX + name),
        )
        for name in example_names()
    )
    table.add(
        [
            Action("File", "Paste a request", window.paste, Key.Paste),
            Action("File", "Save", documents.save, Key.Save, separated=True),
            Action("File", "Save as…", documents.save_as, "Ctrl+Shift+S"),
            Action("File", "Rename layout…", lambda: _rename(window)),
            Action(
                "File",
                "Export code…",
                dialog("export.dialog", "show_export"),
                "Ctrl+E",
                has_blocks,
                separated=True,
            ),
            Action(
                "File",
                "Save report…",
                dialog("report.dialog", "save_report"),
                "Ctrl+Shift+E",
                has_blocks,
            ),
            Action("File", "Quit", window.close, "Ctrl+Q", separated=True),
            Action(
                "Analyze",
                "Compare two requests…",
                dialog("findings.diff_view", "show_diff"),
                enabled=has_blocks,
            ),
            Action(
                "Analyze",
                "Usage in the imported log…",
                dialog("importing.log_view", "show_log"),
                enabled=lambda: session.log is not None,
            ),
            Action("Analyze", "Pin as baseline", pin, enabled=has_blocks, separated=True),
            Action(
                "Analyze",
                "Clear baseline",
                lambda: session.edit("Clear baseline", replace, baseline=None),
                enabled=lambda: session.layout.baseline is not None,
            ),
            Action("Run", "Send test calls…", window.send_test_calls, "Ctrl+Return", has_blocks),
            Action(
                "Run",
                "Verify counts…",
                dialog("testing.verify", "verify_counts"),
                enabled=has_blocks,
            ),
            Action(
                "Run",
                "Keys and endpoints…",
                dialog("testing.keys_dialog", "edit_keys"),
                separated=True,
            ),
            Action("Run", "Test history", lambda: window.page("test").show_history(), page="test"),
            Action("Run", "Gemini caches…", dialog("testing.caches_dialog", "show_caches")),
            *(
                Action("View", name.capitalize(), partial(window.show_page, name), f"Ctrl+{number}")
                for number, name in enumerate(window.PAGES, 1)
            ),
            Action("View", "Commands…", palette, "Ctrl+K", separated=True),
            *map(theme, ("system", "light", "dark")),
            Action("Help", "About Cachewright", lambda: _about(window)),
        ]
    )
    undo, redo = table.add(
        [
            Action(
                "Edit", "Undo", session.undo, Key.Undo, lambda: bool(session.undo_stack.undo_label)
            ),
            Action(
                "Edit", "Redo", session.redo, Key.Redo, lambda: bool(session.undo_stack.redo_label)
            ),
        ]
    )

    def name_steps() -> None:
        stack = session.undo_stack
        for item, verb, step in (
            (undo, "Undo", stack.undo_label),
            (redo, "Redo", stack.redo_label),
        ):
            item.setText(menu_text(f"{verb} {step[0].lower()}{step[1:]}") if step else verb)

    table.menu("Edit").aboutToShow.connect(name_steps)


def _rename(window: Window) -> None:
    session = window.session
    title, chosen = QInputDialog.getText(
        window, "Rename layout", "Title", text=session.layout.title
    )
    if chosen and title.strip():
        session.edit("Rename layout", replace, title=title.strip())


def _about(window: Window) -> None:
    from importlib.metadata import version

    ask(
        window,
        f"Cachewright {version('cachewright')}",
        "A workbench for LLM prompt caching, under the MIT licence. It uses Qt for Python under "
        "the LGPL, and the Inter and JetBrains Mono typefaces under the SIL Open Font License.",
        ("Close",),
    )
