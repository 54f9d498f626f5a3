"""Getting the vocabulary that makes Gemini's counts exact."""

from pathlib import Path

from PySide6.QtWidgets import QProgressBar, QWidget

from cachewright.app.analysis.models import install_vocabulary
from cachewright.app.core.errors import UserError
from cachewright.app.tokens.gemma_file import download_address, uninstall
from cachewright.app.tokens.vocabularies import gemma_path
from cachewright.widgets.models.forms import JobDialog
from cachewright.widgets.parts.basics import STRETCH, button, column, label, row
from cachewright.widgets.parts.dialogs import choose_file, run_dialog
from cachewright.widgets.session import Session

_MISSING = (
    "Gemini's counts are estimates (≈) until Cachewright has the vocabulary of Gemma, which Google "
    "counts Gemini's text with. It is one file of about 33 MB, and nothing of yours is sent."
)
_INSTALLED = "Gemma's vocabulary is installed, and Gemini's text is counted with it."


def offer_gemini_vocabulary(parent: QWidget, session: Session) -> None:
    run_dialog(VocabularyDialog(parent, session))


class VocabularyDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Gemini's vocabulary")
        installed = gemma_path().exists()
        about = label(_INSTALLED if installed else _MISSING, wrap=True)
        about.setMinimumWidth(500)
        self._bar = QProgressBar()
        self._bar.setAccessibleName("Progress")
        self._bar.hide()
        self._ways = [
            button("Choose a file…", self._choose),
            button("Download again" if installed else "Download", self._install, "primary"),
        ]
        buttons = row(STRETCH, button("Close" if installed else "Cancel", self.reject), *self._ways)
        if installed:
            buttons.insertWidget(0, button("Remove", self._remove))
        address = label(f"From {download_address()}", "small", wrap=True)
        title = label(self.windowTitle(), "title")
        body = column(
            title, about, address, self._bar, self.problem, buttons, spacing=14, margin=20
        )
        body.setSizeConstraint(body.SizeConstraint.SetFixedSize)
        self.setLayout(body)
        session.jobs.progress.connect(self._advance)

    def show_problem(self, message: str | None) -> None:
        """No message means that work is starting."""
        super().show_problem(message)
        self._bar.setValue(0)
        self._bar.setVisible(not message)
        for way in self._ways:
            way.setEnabled(bool(message))

    def _advance(self, fraction: float, _doing: str) -> None:
        self._bar.setValue(round(fraction * 100))

    def _choose(self) -> None:
        if path := choose_file(self, "Choose Gemma's tokenizer.json", "Tokenizer (*.json)"):
            self._install(path)

    def _install(self, path: Path | None = None) -> None:
        self.show_problem(None)
        done = "Gemini's text is now counted with Gemma's vocabulary."
        self.run(install_vocabulary, path, then=lambda _: self._finish(done))

    def _remove(self) -> None:
        try:
            uninstall()
        except UserError as error:
            self.show_problem(str(error))
        else:
            self._finish("Gemini's counts are estimates again.")

    def _finish(self, message: str) -> None:
        self.session.notify(message)
        self.session.refresh()
        self.accept()
