"""Blocks made from files, and blocks that follow one.

A linked block keeps the file's last content, so a layout opens whole without the file.
"""

import mimetypes
import os
from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Any

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import MB, decode, read_bytes
from cachewright.app.layout.document import IMAGE_TYPES, PDF, Block, Kind, Layout
from cachewright.app.layout.edits import new_block, update_block

LINK_LIMIT = 32 * MB
_BINARY_KINDS = {PDF: Kind.DOCUMENT, **dict.fromkeys(IMAGE_TYPES, Kind.IMAGE)}
mimetypes.add_type("image/webp", ".webp")


def content_of(path: Path) -> dict[str, Any]:
    """The fields of a block that hold this file's content."""
    data = read_bytes(path, LINK_LIMIT)
    if (media_type := mimetypes.guess_type(path.name)[0]) in _BINARY_KINDS:
        return {"text": "", "data": data, "media_type": media_type}
    return {"text": decode(data, path.name), "data": None}


def block_from_file(layout: Layout, path: Path, **fields: Any) -> Block:
    content = content_of(path)
    kind = _BINARY_KINDS.get(content.get("media_type", ""), Kind.TEXT)
    return new_block(layout, kind, path.stem, **content, **fields)


def link_text(path: Path, folder: Path | None) -> str:
    """Relative where the layout has a folder on the same drive, so the two can move together."""
    path = path.resolve()
    if folder is None or folder.resolve().drive != path.drive:
        return path.as_posix()
    return Path(os.path.relpath(path, folder.resolve())).as_posix()


def linked_path(link: str, folder: Path | None) -> Path:
    """Worked out without touching the disk: a link may name a network share."""
    return Path(os.path.normpath((folder.resolve() if folder else Path.cwd()) / link))


def may_follow(link: str, folder: Path | None, allowed: Container[str]) -> bool:
    """Without the user's say, a layout reads only visible files inside its own folder."""
    path = linked_path(link, folder)
    if str(path) in allowed:
        return True
    if folder is None or "\0" in link or not path.is_relative_to(home := folder.resolve()):
        return False
    real = Path(os.path.realpath(path))
    return real.is_relative_to(home) and not any(
        name.startswith(".") for name in real.relative_to(home).parts
    )


def refresh_links(
    layout: Layout, folder: Path | None, allowed: Container[str] = ()
) -> tuple[Layout, dict[str, str]]:
    """The layout with its files' present content, and by block id why any kept its last."""
    problems = {}
    for block in layout.blocks:
        if not block.link:
            continue
        try:
            if not may_follow(block.link, folder, allowed):
                raise UserError(
                    f"{block.link} is hidden or outside the layout's folder, so it is not read "
                    "until you link it yourself."
                )
            if not os.path.isfile(path := linked_path(block.link, folder)):  # noqa: PTH113
                raise UserError(f"{block.link} is missing.")
            content = content_of(path)
            if replace(block, **content) != block:
                layout = update_block(layout, block.id, **content)
        except UserError as error:
            problems[block.id] = f"{error} “{block.name}” keeps its last content."
    return layout, problems


def rebase_links(layout: Layout, old: Path | None, new: Path) -> Layout:
    """The same files, as seen from a layout saved in another folder."""
    for block in layout.blocks:
        if block.link and old != new:
            link = link_text(linked_path(block.link, old), new)
            layout = update_block(layout, block.id, link=link)
    return layout
