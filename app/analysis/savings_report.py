"""A report that has been asked for."""

from dataclasses import dataclass
from pathlib import Path

from cachewright.app.core.errors import UserError
from cachewright.app.layout.document import Layout

FORMS = {".pdf": "PDF", ".html": "Web page", ".csv": "Spreadsheet"}


@dataclass(frozen=True, slots=True)
class Report:
    layout: Layout
    title: str | None = None
    target_id: str | None = None
    prompt_text: bool = False


def form_of(path: Path) -> str:
    suffix = {".htm": ".html"}.get(path.suffix.lower(), path.suffix.lower())
    if suffix not in FORMS:
        raise UserError(f"The name “{path.name}” must end in .html, .pdf or .csv.")
    return suffix
