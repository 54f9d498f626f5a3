"""The Design page's jobs. Each imports the engine only when it runs, in the worker process."""

import json
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from cachewright.app.analysis.map_rows import CacheMap, View
from cachewright.app.core.collector import collection_paused
from cachewright.app.core.errors import UserError
from cachewright.app.core.wording import plural
from cachewright.app.layout.document import Block, Kind, Layout
from cachewright.app.layout.links import block_from_file
from cachewright.app.layout.tool_lists import listed

_THUMBNAIL = (1_200, 800)
_PAGES_SHOWN = 3


class Preview(NamedTuple):
    description: str
    png: bytes = b""
    text: str = ""


def cache_map(layout: Layout, view: View, estimate: bool) -> CacheMap:
    from cachewright.app.analysis.cache_map import cache_map

    # A full collection walks the tokenizers' vocabularies, which would double the wait.
    with collection_paused():
        return cache_map(layout, view, estimate)


def request_body(layout: Layout, target_id: str, view: View) -> tuple[str, str]:
    from cachewright.app.analysis.cache_map import request_body

    return request_body(layout, target_id, view)


def blocks_from_files(paths: list[Path]) -> list[Block]:
    blocks = [block_from_file(Layout(), path) for path in paths]
    return [replace(b, kind=Kind.TOOLS) if _defines_tools(b.text) else b for b in blocks]


def _defines_tools(text: str) -> bool:
    marks = {"input_schema", "inputSchema", "parameters", "function", "functionDeclarations"}
    with suppress(ValueError, RecursionError):
        tools = listed(json.loads(text))
        return bool(tools) and all(isinstance(t, dict) and marks & t.keys() for t in tools)
    return False


def preview(data: bytes, kind: Kind) -> Preview:
    size = f"{max(len(data) / 1024, 1):,.0f} KB"
    try:
        found = _image_preview(data) if kind is Kind.IMAGE else _pdf_preview(data)
    except Exception as error:  # both readers raise many kinds on a damaged file
        raise UserError(f"There is no preview of this file ({size}). It is sent as is.") from error
    return found._replace(description=f"{found.description} · {size}")


def _image_preview(data: bytes) -> Preview:
    from PIL import Image

    with Image.open(BytesIO(data)) as image:
        description = f"{image.format} · {image.width:,} × {image.height:,} pixels"
        image.thumbnail(_THUMBNAIL)
        image.convert("RGBA").save(png := BytesIO(), "PNG", compress_level=1)
    return Preview(description, png=png.getvalue())


def _pdf_preview(data: bytes) -> Preview:
    from pypdf import PdfReader

    pages = PdfReader(BytesIO(data)).pages
    text = "\n\n".join(page.extract_text() for page in pages[:_PAGES_SHOWN]).strip()
    shown = f", text of the first {_PAGES_SHOWN} shown" if len(pages) > _PAGES_SHOWN else ""
    return Preview(f"PDF · {plural(len(pages), 'page')}{shown}", text=text or "It holds no text.")
