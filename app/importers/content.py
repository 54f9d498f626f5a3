"""Inputs that are part of a prompt rather than a request: text, a PDF, an image, tools."""

from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import decode, too_large
from cachewright.app.core.readable_json import pretty
from cachewright.app.core.wording import plural
from cachewright.app.importers.keys import CALLS_AN_API, drop_credentials, text_without_keys
from cachewright.app.importers.problems import CODE_LIMIT
from cachewright.app.importers.prose import (
    has_template_logic,
    pdf_text,
    placeholders_in,
    sections_of,
    with_native_placeholders,
)
from cachewright.app.importers.python_calls import STARTS_AS_CODE
from cachewright.app.layout.document import PDF, Block, Kind, Layout, Role
from cachewright.app.layout.edits import add_block, in_messages, new_block, unused_name
from cachewright.app.layout.variables import NEVER, escape

KEY_NOTE = "A key was removed."
_SIGNATURES = {
    b"%PDF-": PDF,
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
}


@dataclass(frozen=True, slots=True)
class Choices:
    split_headings: bool = False
    convert_placeholders: bool = False
    pdf_as_text: bool = False


@dataclass(frozen=True, slots=True)
class Offers:
    """Which of the choices would make a difference."""

    sections: tuple[str, ...] = ()
    placeholders: tuple[str, ...] = ()
    pdf: bool = False

    def __bool__(self) -> bool:
        return bool(self.sections or self.placeholders or self.pdf)


@dataclass(frozen=True, slots=True)
class Content:
    blocks: tuple[Block, ...]
    description: str
    notes: tuple[str, ...] = ()
    offers: Offers = Offers()


def media_type_of(head: bytes) -> str | None:
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return "image/webp"
    return next((kind for start, kind in _SIGNATURES.items() if head.startswith(start)), None)


def media_content(data: bytes, media_type: str, name: str, choices: Choices) -> Content:
    pdf = media_type == PDF
    if pdf and (choices.pdf_as_text or choices.split_headings):
        return text_content(pdf_text(data, name), name, choices)
    kind = Kind.DOCUMENT if pdf else Kind.IMAGE
    block = new_block(Layout(), kind, PurePath(name).stem, data=data, media_type=media_type)
    return Content((block,), "a PDF" if pdf else "an image", offers=Offers(pdf=pdf))


def tools_content(tools: list[Any]) -> Content:
    notes = (KEY_NOTE,) if drop_credentials(tools) else ()
    text = escape(pretty(tools))
    block = new_block(Layout(), Kind.TOOLS, "Tools", text=text)
    return Content((block,), plural(len(tools), "tool"), notes)


def text_of(data: bytes, name: str) -> str:
    if len(data) > CODE_LIMIT:
        raise too_large(f"{name} holds no request, and as prompt text it", CODE_LIMIT)
    if "\0" in (text := decode(data, name)):
        raise UserError(f"{name} is not text, a PDF or an image.")
    if not text.strip():
        raise UserError(f"{name} is empty.")
    return text


def text_content(given: str, name: str, choices: Choices) -> Content:
    text = text_without_keys(given)
    notes = [KEY_NOTE] if text != given else []
    if STARTS_AS_CODE.match(text) and CALLS_AN_API.search(text):
        notes.append("No call that Cachewright reads is in this code, so it became prompt text.")
    if has_template_logic(text):
        notes.append("Template loops, conditions and filters are kept as plain text, not run.")
    placeholders, sections = placeholders_in(text), sections_of(text)
    parts = sections if choices.split_headings else [(PurePath(name).stem, text)]
    convert = with_native_placeholders if choices.convert_placeholders else str
    blocks = tuple(
        new_block(Layout(), Kind.TEXT, title, text=convert(part)) for title, part in parts
    )
    offers = Offers(
        ()
        if choices.split_headings or len(sections) < 2
        else tuple(title for title, _ in sections),
        () if choices.convert_placeholders else tuple(placeholders),
    )
    description = f"prompt text in {len(blocks)} blocks" if len(blocks) > 1 else "prompt text"
    return Content(blocks, description, tuple(notes), offers)


def with_content(layout: Layout, blocks: tuple[Block, ...]) -> Layout:
    """New content is taken to be stable, so it goes ahead of the question and the history."""
    for block in blocks:
        ahead = (
            index
            for index, other in enumerate(layout.blocks)
            if in_messages(other) and (block.role is Role.SYSTEM or layout.rate_of(other) != NEVER)
        )
        layout = add_block(layout, named_apart(layout, block), next(ahead, None))
    return layout


def named_apart(layout: Layout, block: Block) -> Block:
    """With a name and an id that the layout does not use."""
    name = unused_name(block.name, {other.name for other in layout.blocks})
    return replace(block, id=new_block(layout, block.kind, name).id, name=name)
