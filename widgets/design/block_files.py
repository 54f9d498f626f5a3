"""Files into blocks: dropped, chosen or linked. They are read in the background."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.design_jobs import blocks_from_files
from cachewright.app.layout import edits
from cachewright.app.layout.document import Block, Kind, Layout, Role
from cachewright.app.layout.links import link_text
from cachewright.widgets.parts.dialogs import choose_file
from cachewright.widgets.session import Session

_MEDIA = "Images and PDFs (*.png *.jpg *.jpeg *.gif *.webp *.pdf)"


def with_block(layout: Layout, block: Block, index: int) -> tuple[Layout, str]:
    """The block at or near `index`, with an id, a name and a role that suit its place."""
    name = edits.unused_name(block.name, {other.name for other in layout.blocks})
    block = replace(block, id=edits.new_block(layout, block.kind, name).id, name=name)
    if block.kind is Kind.TEXT or (block.kind is Kind.DOCUMENT and not block.data):
        block = replace(block, role=edits.role_at(layout, replace(block, role=Role.SYSTEM), index))
    elif block.kind is not Kind.TOOLS:
        messages = (n for n, other in enumerate(layout.blocks) if edits.in_messages(other))
        index = max(index, next(messages, len(layout.blocks)))
    return edits.add_block(layout, block, index), block.id


class BlockFiles:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent, self._session = parent, session
        self._reading: set[str] = set()
        session.document_changed.connect(self._abandon)

    def add(self, paths: list[Path], index: int) -> None:
        def place(blocks: list[Block]) -> None:
            layout, at, block_id = self._session.layout, index, ""
            for block in blocks:
                layout, block_id = with_block(layout, block, min(at, len(layout.blocks)))
                at += 1
            self._session.apply("Add from file", layout)
            self._session.select(block_id)

        self._read(paths, place)

    def choose_and_add(self, index: int) -> None:
        if path := choose_file(self._parent, "Add a file", folder=self._session.folder):
            self.add([path], index)

    def choose_content(self, *, linked: bool) -> None:
        session, chosen = self._session, self._session.selected_block
        kinds = _MEDIA if chosen and (chosen.kind is Kind.IMAGE or chosen.data) else ""
        title = "Link to a file" if linked else "Choose a file"
        if not chosen or not (path := choose_file(self._parent, title, kinds, session.folder)):
            return

        def fill(blocks: list[Block]) -> None:
            block = next((b for b in session.layout.blocks if b.id == chosen.id), None)
            if block is None:
                return
            read = blocks[0]
            if bool(read.data) != (block.kind is Kind.IMAGE) and block.kind is not Kind.DOCUMENT:
                wanted = "an image or a PDF" if block.kind is Kind.IMAGE else "text"
                session.warn(f"“{block.name}” needs {wanted}. Add {path.name} as a new block.")
                return
            if linked:
                session.allow_link(path)
            session.edit(
                title,
                edits.update_block,
                block.id,
                kind=read.kind if read.data else block.kind,
                role=Role.USER if read.data and block.role is Role.SYSTEM else block.role,
                text=read.text,
                data=read.data,
                media_type=read.media_type,
                url=None,
                link=link_text(path, session.folder) if linked else None,
            )

        self._read([path], fill)

    def _read(self, paths: list[Path], use: Callable[[list[Block]], None]) -> None:
        self._reading.add(channel := f"read {paths}")
        self._session.jobs.run(channel, blocks_from_files, paths, on_result=use)

    def _abandon(self) -> None:
        while self._reading:
            self._session.jobs.cancel(self._reading.pop())
