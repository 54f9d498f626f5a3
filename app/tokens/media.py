"""The tokens of images, from their size, and of PDFs, from their pages and text."""

import io
import logging
import math
import warnings
from functools import lru_cache
from typing import NamedTuple

from cachewright.app.catalog.model import Model, Tokenizer
from cachewright.app.catalog.spelling import version_of
from cachewright.app.core.progress import report_progress
from cachewright.app.tokens.counter import Counter

_GEMINI_IMAGE = {"low": 280, "medium": 560, "high": 1120, "ultra_high": 2240}
_GEMINI_PAGE = {"low": 280, "medium": 560, "high": 1120}
_GEMINI_2_TILE = 258


class Page(NamedTuple):
    width: float  # in points
    height: float
    text: str


def image_size(data: bytes) -> tuple[int, int] | None:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
            return image.size
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def image_tokens(model: Model, width: int, height: int, detail: str | None = None) -> int:
    """`detail` is OpenAI's detail or Gemini's media resolution, as the request spells it."""
    width, height = max(width, 1), max(height, 1)
    if model.provider == "anthropic":
        edge, most = (2576, 4784) if model.tokenizer is Tokenizer.CLAUDE_NEW else (1568, 1568)
        return _patches(width, height, 28, edge, most)
    if model.provider == "google":
        return (
            _GEMINI_2_TILE if _before_gemini_3(model) else _GEMINI_IMAGE.get(_level(detail), 1120)
        )
    return math.ceil(_patches(width, height, 32, 2048, 2500) * 1.2)


def pdf_tokens(
    model: Model, data: bytes, counter: Counter, detail: str | None = None
) -> int | None:
    """None if the file cannot be read."""
    pages = _pages(data)
    if pages is None:
        return None
    text = sum(counter.count(page.text, model.tokenizer) for page in pages)
    if model.provider == "google":
        return len(pages) * (
            _GEMINI_2_TILE if _before_gemini_3(model) else _GEMINI_PAGE.get(_level(detail), 560)
        )
    return text + sum(image_tokens(model, int(p.width * 2), int(p.height * 2)) for p in pages)


def _before_gemini_3(model: Model) -> bool:
    return (version_of(model.family) or 3) < 3


def _level(detail: str | None) -> str:
    return (detail or "").lower().removeprefix("media_resolution_")


def _patches(width: int, height: int, patch: int, longest_edge: int, most: int) -> int:
    """The patches that cover an image, once it is shrunk to fit both limits."""
    long, short = max(width, height), min(width, height)
    for across in range(math.ceil(min(long, longest_edge) / patch), 0, -1):
        edge = min(long, longest_edge, across * patch)
        down = math.ceil(max(round(short * edge / long), 1) / patch)
        if across * down <= most:
            break
    return across * down


@lru_cache(8)
def _pages(data: bytes) -> tuple[Page, ...] | None:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it narrates every flaw it forgives
    pages = []
    try:
        reader = PdfReader(io.BytesIO(data))
        for page in reader.pages:
            box = page.mediabox
            pages.append(Page(abs(box.width), abs(box.height), page.extract_text()))
            report_progress(len(pages) / len(reader.pages), "Reading a PDF")
    except Exception:  # a damaged file raises errors of every kind
        return None
    return tuple(pages)
