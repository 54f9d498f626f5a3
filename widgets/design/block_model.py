"""The rows of the block list: section headings, blocks, and the breakpoints between them."""

from enum import Enum, auto
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from cachewright.app.analysis.map_rows import CacheMap, Flag, Span
from cachewright.app.layout.document import Block, Kind, Layout
from cachewright.app.layout.edits import in_messages
from cachewright.app.layout.variables import Rate
from cachewright.widgets.design import map_words
from cachewright.widgets.parts.basics import tip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLES = [Qt.ItemDataRole.DisplayRole]


class Line(Enum):
    SECTION = auto()
    BLOCK = auto()
    BREAKPOINT = auto()


class Entry(NamedTuple):
    line: Line
    block: str  # the id of the block that a heading precedes, or that a breakpoint follows
    title: str = ""  # of a heading or a breakpoint


def _entries(layout: Layout) -> list[Entry]:
    entries, section, breakpoints = [], "", 0
    for block in layout.blocks:
        # System text that follows a message stays among the messages.
        later = in_messages(block) or section == "Messages"
        own = "Tools" if block.kind is Kind.TOOLS else "Messages" if later else "System"
        if own != section:
            entries.append(Entry(Line.SECTION, block.id, section := own))
        entries.append(Entry(Line.BLOCK, block.id))
        if block.breakpoint:
            breakpoints += 1
            entries.append(Entry(Line.BREAKPOINT, block.id, f"Breakpoint {breakpoints}"))
    return entries


def _shape(block: Block) -> tuple[object, ...]:
    return block.id, block.kind, block.role, block.breakpoint


class BlockModel(QAbstractListModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.entries: list[Entry] = []
        self.blocks: dict[str, Block] = {}
        self.map = CacheMap()
        self._layout = Layout()
        self._rows: dict[tuple[str, Line], int] = {}
        self._rates: dict[str, Rate] = {}
        self._spans: dict[str | None, Span] = {}

    def show_layout(self, layout: Layout) -> None:
        old, self._layout = self._layout, layout
        changed = [(a, b) for a, b in zip(old.blocks, layout.blocks, strict=False) if a is not b]
        if old.variables is not layout.variables:
            self._rates.clear()
        if len(old.blocks) == len(layout.blocks) and all(
            _shape(a) == _shape(b) for a, b in changed
        ):
            for _, block in changed:
                self.blocks[block.id] = block
                self._rates.pop(block.id, None)
                self._redraw(block.id, Line.BLOCK)
            return
        self.beginResetModel()
        self.entries, self.blocks = _entries(layout), {block.id: block for block in layout.blocks}
        self._rows = {(entry.block, entry.line): n for n, entry in enumerate(self.entries)}
        self._rates.clear()
        self.endResetModel()

    def show_map(self, shown: CacheMap) -> None:
        self.map = shown
        if shown.rows and (primary := shown.rows[0]).edited:
            for block_id in primary.edited:
                self._redraw(block_id, Line.BLOCK)
            for flag in primary.flags:
                self._redraw(flag.block, Line.BREAKPOINT)
        else:
            self._spans = shown.rows[0].block_spans() if shown.rows else {}
            if self.entries:
                self.dataChanged.emit(self.index(0), self.index(len(self.entries) - 1), _ROLES)

    def _redraw(self, block_id: str | None, line: Line) -> None:
        if (row := self.row_of(block_id, line)) >= 0:
            self.dataChanged.emit(self.index(row), self.index(row), _ROLES)

    def row_of(self, block_id: str | None, line: Line = Line.BLOCK) -> int:
        return self._rows.get((block_id or "", line), -1)

    def rate(self, block: Block) -> Rate:
        if block.id not in self._rates:
            self._rates[block.id] = self._layout.rate_of(block)
        return self._rates[block.id]

    def rate_text(self, block: Block) -> str:
        if not block.enabled:
            return "off"
        return "grows" if block.kind is Kind.CONVERSATION else str(self.rate(block))

    def count(self, block: Block) -> str:
        return self.map.rows[0].block_count(block.id) if self.map.rows and block.enabled else ""

    def span_of(self, block: Block) -> Span | None:
        return self._spans.get(block.id)

    def blamed(self, block: Block) -> bool:
        return bool(self.map.rows) and self.map.rows[0].culprit == block.id

    def flag(self, block: Block) -> Flag | None:
        return self.map.rows[0].flag_after(block.id) if self.map.rows else None

    def breakpoint_title(self, entry: Entry) -> str:
        point = self.blocks[entry.block].breakpoint
        lifetime = "by model" if point is None or point.overrides else point.lifetime
        return f"{entry.title} · {lifetime}"

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid() or self.entries[index.row()].line is Line.SECTION:
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        entry = self.entries[index.row()]
        block = self.blocks[entry.block]
        if role == Qt.ItemDataRole.DisplayRole:
            if entry.line is Line.BREAKPOINT:
                return self.breakpoint_title(entry)
            return entry.title or block.name
        if entry.line is Line.SECTION:
            return None
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(self._story(entry, block))
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return self._story(entry, block)
        return None

    def _story(self, entry: Entry, block: Block) -> str:
        if entry.line is Line.BREAKPOINT:
            placed = ((row, row.flag_after(block.id)) for row in self.map.rows)
            return "\n".join(
                f"{row.label}: {row.count(flag.tokens)} tokens, "
                f"{row.against_minimum(flag.tokens) if flag.needs_minimum else 'not used'}."
                f"{map_words.added_note(row, flag)}"
                for row, flag in placed
                if flag
            )
        if not block.enabled:
            return f"{block.name} is switched off, so it is not sent."
        if (span := self.span_of(block)) is None:
            return block.name
        row = self.map.rows[0]
        return f"{row.label}\n{map_words.span_story(row, span, {block.id: block.name})}"
