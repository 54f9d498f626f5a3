"""The Design page: blocks, the editor and findings, over the cache map."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from cachewright.app.layout.document import Kind
from cachewright.app.layout.file import SUFFIX
from cachewright.widgets.design.block_files import BlockFiles
from cachewright.widgets.design.block_list import BlockList
from cachewright.widgets.design.commands import BlockCommands
from cachewright.widgets.design.editor_card import EditorCard
from cachewright.widgets.design.live_map import LiveMap
from cachewright.widgets.design.map_card import MapCard
from cachewright.widgets.findings.panel import FindingsPanel
from cachewright.widgets.parts.basics import Card, button, column, icon_button, set_context_menu
from cachewright.widgets.session import Session

_GAP = 10
_MAP_SHARE = 0.44  # of the page's height, at most, until the user drags the divider


def _split(orientation: Qt.Orientation, *panes: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=_GAP)
    for pane in panes:
        splitter.addWidget(pane)
    return splitter


class BlockDropZone(QSplitter):
    """Files dropped on the list or the editor become blocks. Elsewhere the window opens them."""

    def __init__(self, blocks: BlockList, files: BlockFiles, commands: BlockCommands) -> None:
        super().__init__(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=_GAP)
        self._blocks, self._files, self._commands = blocks, files, commands
        self.setAcceptDrops(True)

    @staticmethod
    def _paths(event: QDropEvent) -> list[Path]:
        names = (url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        return [Path(name) for name in names if not name.endswith((SUFFIX, ".jsonl", ".har"))]

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(self._paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        viewport = self._blocks.viewport()
        at = viewport.mapFrom(self, event.position().toPoint())
        on_list = viewport.rect().contains(at)
        place = self._blocks.gap_at(at) if on_list else self._commands.next_place()
        self._files.add(self._paths(event), place)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()


class DesignPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.live = LiveMap(self, session)
        self.blocks = BlockList(session, self.live)
        self.editor = EditorCard(session, self.live, self.blocks)
        files = BlockFiles(self, session)
        self._commands = BlockCommands(session, self.blocks, self.editor, files)
        self.map_card = MapCard(session, self.live)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(lambda: self._commands.fill_menu(self._menu))

        self._left = BlockDropZone(self.blocks, files, self._commands)
        self._left.addWidget(self._list_card())
        self._left.addWidget(self.editor)
        self.notice_area = self.editor  # so that no message hides a bar or a finding's fix
        self._top = _split(Qt.Orientation.Horizontal, self._left, FindingsPanel(session))
        self._rows = _split(Qt.Orientation.Vertical, self._top, self.map_card)
        self.setLayout(column(self._rows, margin=12))
        self._dragged: set[QSplitter] = set()
        for splitter in (self._left, self._top, self._rows):
            splitter.splitterMoved.connect(lambda *_, moved=splitter: self._dragged.add(moved))
        self._target_count = 0

        self.blocks.opened.connect(self.editor.focus_content)
        set_context_menu(self.blocks, self._menu)
        self.map_card.body_requested.connect(self.editor.show_body)
        self.map_card.view.block_chosen.connect(self.blocks.choose)
        self.map_card.view.breakpoint_chosen.connect(
            lambda block_id: self.blocks.choose(block_id, on_breakpoint=True)
        )
        session.changed.connect(self._fit_targets)
        session.document_changed.connect(self._invite_typing, Qt.ConnectionType.QueuedConnection)
        self.live.first_shown.connect(self._open_on_culprit)

    def _list_card(self) -> Card:
        card = Card("Blocks")
        add, more = button("+ Add", kind="link"), icon_button("more", "Block commands")
        add.setMenu(self._session.actions.menu("Block/Add"))
        more.setMenu(self._menu)
        for widget in (button("+ Breakpoint", self._commands.add_breakpoint, "link"), add, more):
            card.header.addWidget(widget)
        card.header.setSpacing(0)
        card.header.setContentsMargins(4, 0, 0, 0)
        card.body.addWidget(self.blocks, 1)
        card.body.setContentsMargins(10, 10, 10, 8)
        card.body.setSpacing(2)
        card.setMinimumWidth(260)
        return card

    def _invite_typing(self) -> None:
        block = self._session.selected_block
        if block and block.kind is Kind.TEXT and not block.text and self.isVisible():
            self.editor.focus_content()

    def _open_on_culprit(self) -> None:
        """A layout opens on the block that spoils its cache, unless the user has begun already."""
        session, row = self._session, self.live.primary
        untouched = not session.undo_stack.undo_label and self.editor.text.selection() == (0, 0)
        if row and row.culprit and untouched and session.selected == session.layout.blocks[0].id:
            session.select(row.culprit)

    def showEvent(self, event: QShowEvent) -> None:
        if self.focusWidget() is None:
            self.blocks.setFocus()

    def _fit_targets(self) -> None:
        if len(self._session.layout.targets) != self._target_count:
            self._fit()

    def _fit(self) -> None:
        self._target_count = len(self._session.layout.targets)
        width, height = self._rows.width(), self._rows.height() - _GAP
        side = min(max(round(width * 0.25), 270), 400)
        bars = min(self.map_card.height_for(self._target_count, height), round(height * _MAP_SHARE))
        for splitter, sizes in (
            (self._rows, [height - bars, bars]),
            (self._top, [width - side - _GAP - 10, side + 10]),
            (self._left, [side, width - 2 * (side + _GAP) - 10]),
        ):
            if splitter not in self._dragged:
                splitter.setSizes(sizes)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
