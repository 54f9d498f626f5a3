"""The tokens of images, from their size, and of PDFs, from their pages and text."""

import io
import logging
import math
import warnings
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from cachewright.app.catalog.model import Model, Tokenizer
from cachewright.app.catalog.spelling import version_of
from cachewright.app.core.progress import report_progress
from cachewright.app.tokens.counter import Counter

_CLAUDE_LIMITS = (2576, 4784)  # the longest edge in pixels, and the most patches
_CLAUDE_OLD_LIMITS = (1568, 1568)
_CLAUDE_PAGE_FRAME = 75  # beyond a page's text and picture, in recorded one-page files

_GEMINI_BUDGETS = {"low": 280, "medium": 560, "high": 1120, "ultra_high": 2240}
_GEMINI_2_TILE = 258

_OPENAI_LIMITS = {"low": (512, 256), "high": (2048, 2500), "original": (6000, 10_000)}
_OPENAI_PATCHES = {  # tokens a patch
    "gpt-4.1-mini": 1.62,
    "gpt-4.1-nano": 2.46,
    "o4-mini*": 1.72,
    "gpt-5-mini": 1.2,
    "gpt-5-nano": 1.5,
}
_OPENAI_TILES = {  # tokens an image, and a tile
    "gpt-4o-mini*": (2833, 5667),
    "gpt-4*": (85, 170),
    "chatgpt-4o*": (85, 170),
    "gpt-5": (70, 140),
    "gpt-5-*": (70, 140),
    "gpt-5.1*": (70, 140),
    "o[13]*": (75, 150),
}


class Page(NamedTuple):
    width: int  # in points
    height: int
    text: str


def image_size(data: bytes) -> tuple[int, int] | None:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
            return image.size
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        return None


def image_tokens(model: Model, width: int, height: int, detail: str | None = None) -> int:
    """`detail` is OpenAI's detail or Gemini's media resolution, as the request spells it."""
    width, height = max(width, 1), max(height, 1)
    level = _level(detail)
    if model.provider == "anthropic":
        limits = _CLAUDE_LIMITS if model.tokenizer is Tokenizer.CLAUDE_NEW else _CLAUDE_OLD_LIMITS
        return _claude_patches(width, height, *limits)
    if model.provider == "google":
        return _gemini_image(model, width, height, level)
    return _openai_image(model, width, height, level)


def pdf_tokens(
    model: Model, data: bytes, counter: Counter, detail: str | None = None
) -> int | None:
    """None if the file cannot be read."""
    pages = _pages(data)
    if not pages:
        return None
    if model.provider == "google":  # the native text is not in the reported count
        if (version_of(model.family) or 3) < 3:
            return len(pages) * _GEMINI_2_TILE
        budget = _GEMINI_BUDGETS.get(_level(detail), _GEMINI_BUDGETS["medium"])
        return sum(_grid(page.width, page.height, budget) for page in pages)
    tokens = sum(counter.count(page.text, model.tokenizer) for page in pages)
    if model.provider == "anthropic":  # each page is also a picture, at one size on all models
        pictures = (
            _claude_patches(p.width * 10, p.height * 10, *_CLAUDE_OLD_LIMITS) for p in pages
        )
        return tokens + sum(pictures) + len(pages) * _CLAUDE_PAGE_FRAME
    return tokens  # OpenAI publishes no formula, and its reported counts are close to the text's


def _level(detail: str | None) -> str:
    return (detail or "").lower().removeprefix("media_resolution_")


def _gemini_image(model: Model, width: int, height: int, level: str) -> int:
    version = version_of(model.family) or 3
    if version >= 3:
        return _grid(width, height, _GEMINI_BUDGETS.get(level, _GEMINI_BUDGETS["high"]))
    if version != 2 or max(width, height) <= 384:
        return _GEMINI_2_TILE
    crop = min(max(min(width, height) / 1.5, 256), 768)  # Gemini 2.0 adds crops to the whole
    return _GEMINI_2_TILE * (1 + math.ceil(width / crop) * math.ceil(height / crop))


def _openai_image(model: Model, width: int, height: int, level: str) -> int:
    for pattern, factor in _OPENAI_PATCHES.items():
        if fnmatchcase(model.family, pattern):
            return math.ceil(_openai_patches(width, height, 2048, 1536) * factor)
    for pattern, (base, per_tile) in _OPENAI_TILES.items():
        if fnmatchcase(model.family, pattern):
            return base if level == "low" else base + per_tile * _tiles(width, height)
    if (version_of(model.family) or 6) < 5.4:
        limits = (2048, 1536)
    else:
        limits = _OPENAI_LIMITS.get(level, _OPENAI_LIMITS["high"])
    return math.ceil(_openai_patches(width, height, *limits) * 1.2)


def _openai_patches(width: int, height: int, longest_edge: int, most: int) -> int:
    """Squares of 32 pixels. Too many, and it shrinks until one side is a whole number of them."""
    scale = min(1, longest_edge / max(width, height)) / 32
    sides = [width * scale, height * scale]
    if math.prod(map(math.ceil, sides)) > most:
        sides = [side * math.sqrt(most / math.prod(sides)) for side in sides]
        shrink = min(max(math.floor(side + 1e-9), 1) / side for side in sides)
        sides = [side * shrink - 1e-9 for side in sides]
    return math.prod(map(math.ceil, sides))


def _claude_patches(width: int, height: int, longest_edge: int, most: int) -> int:
    """Squares of 28 pixels, at the largest size that fits both limits."""
    patch = 28
    long, short = max(width, height), min(width, height)
    for across in range(math.ceil(min(long, longest_edge) / patch), 0, -1):
        edge = min(long, longest_edge, across * patch)
        down = math.ceil(max(round(short * edge / long), 1) / patch)
        if across * down <= most:
            break
    return across * down


def _tiles(width: int, height: int) -> int:
    """Squares of 512 pixels, once the long side is within 2,048 and the short one within 768."""
    scale = min(1, 2048 / max(width, height), 768 / min(width, height))
    return math.prod(math.ceil(max(round(side * scale), 1) / 512) for side in (width, height))


def _grid(width: int, height: int, budget: int) -> int:
    """The largest grid of this shape that the budget pays for."""
    across = math.isqrt(budget * width // height)
    down = math.isqrt(budget * height // width)
    return across * down or budget


@lru_cache(8)
def _pages(data: bytes) -> tuple[Page, ...] | None:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it narrates every flaw it forgives
    pages = []
    try:
        reader = PdfReader(io.BytesIO(data))
        for page in reader.pages:
            box = page.mediabox
            width, height = (max(round(abs(side)), 1) for side in (box.width, box.height))
            pages.append(Page(width, height, page.extract_text()))
            report_progress(len(pages) / len(reader.pages), "Reading a PDF")
    except Exception:  # a damaged file raises errors of every kind
        return None
    return tuple(pages)
