"""Prompt text, Markdown and PDF: headings, and placeholders from other template languages."""

import io
import logging
import re
from itertools import pairwise

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import too_large
from cachewright.app.core.progress import report_progress
from cachewright.app.importers.problems import CODE_LIMIT

_FENCE_OR_HEADING = re.compile(
    r"^(?: {0,3}(?P<fence>```|~~~).*|(?P<level>#{1,6})[ \t]+(?P<title>\S.*)"
    r"|(?P<underlined>\w.{0,80})\r?\n(?P<rule>={3,}|-{3,})[ \t\r]*)$",
    re.MULTILINE,
)
# A name alone in braces is never JSON.
_PLACEHOLDER = re.compile(
    r"(?<![{\\\w])\$?\{([A-Za-z_][\w.]{0,63})\}(?!\})|(?<=\w)\$\{(\w{1,64})\}"
)
_JINJA = re.compile(r"\{%[-+]?\s*(?:for|if|macro|include|set)\b|\{\{[#^]|\{\{\s*[\w.]+\s*\|")
_MOST_SECTIONS = 200
_MOST_PAGES = 2_000


def sections_of(text: str) -> list[tuple[str, str]]:
    """Titles and texts, which join to the whole. Cut at the highest level that has two headings."""
    headings, fence = [], None
    for found in _FENCE_OR_HEADING.finditer(text):
        if found["fence"]:
            fence = None if fence == found["fence"] else fence or found["fence"]
        elif not fence:
            level = len(found["level"]) if found["level"] else 1 + found["rule"].startswith("-")
            title = (found["title"] or found["underlined"]).strip(" \t\r#*")[:60]
            headings.append((level, found.start(), title))
    levels = sorted(level for level, _, _ in headings)
    deepest = levels[min(1, len(levels) - 1)] if levels else 0
    cuts = [(start, title) for level, start, title in headings if level <= deepest][:_MOST_SECTIONS]
    if cuts and not text[: cuts[0][0]].strip():
        cuts[0] = 0, cuts[0][1]
    else:
        cuts.insert(0, (0, "Introduction"))
    return [(title, text[a:b]) for (a, title), (b, _) in pairwise([*cuts, (len(text), "")])]


def placeholders_in(text: str) -> list[str]:
    return list(dict.fromkeys(found[0] for found in _PLACEHOLDER.finditer(text)))


def with_native_placeholders(text: str) -> str:
    return _PLACEHOLDER.sub(lambda found: "{{" + (found[1] or found[2]) + "}}", text)


def has_template_logic(text: str) -> bool:
    return bool(_JINJA.search(text))


def pdf_text(data: bytes, name: str) -> str:
    """Lines that the PDF's bookmarks name become Markdown headings."""
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        reader = PdfReader(io.BytesIO(data))
        if len(reader.pages) > _MOST_PAGES:
            raise UserError(f"{name} has more than the limit of {_MOST_PAGES:,} pages.")
        bookmarks = {
            str(item.title).strip() for item in reader.outline if not isinstance(item, list)
        }
        lines, size = [], 0
        for number, page in enumerate(reader.pages):
            report_progress(number / len(reader.pages), f"Reading {name}")
            text = page.extract_text().encode(errors="replace").decode()
            if (size := size + len(text)) > CODE_LIMIT:
                raise too_large(f"The text of {name}", CODE_LIMIT)
            lines += text.splitlines()
    except UserError:
        raise
    except Exception as error:  # a damaged file raises nearly anything
        raise UserError(f"{name} is damaged or locked, so its text cannot be read.") from error
    if not any(map(str.strip, lines)):
        raise UserError(f"{name} has no text to take: its pages may be scans.")
    return "\n".join(f"# {line}" if line and line.strip() in bookmarks else line for line in lines)
