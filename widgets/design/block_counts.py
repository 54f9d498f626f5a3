"""The selected block's tokens on every target."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.map_rows import CacheMap
from cachewright.app.layout.document import Block
from cachewright.widgets.design.map_painter import write
from cachewright.widgets.parts.basics import tip
from cachewright.widgets.theme import colors, font


class BlockCounts(QWidget):
    """Painted, because labels that change with every key would lay the page out again."""

    def __init__(self) -> None:
        super().__init__()
        self._counts: list[tuple[str, str]] = []
        self._problem = ""
        self.setAccessibleName("Tokens in this block")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFixedHeight(18)

    def show_counts(self, shown: CacheMap, block: Block) -> None:
        self._counts = [(row.label, row.block_count(block.id)) for row in shown.rows]
        problems = (row.problem or "" for row in shown.rows if not row.spans)
        self._problem = next((problem for problem in problems if f"“{block.name}”" in problem), "")
        if not block.enabled:
            self._problem = "This block is switched off, so it is not sent."
        listed = "\n".join(f"{title}: {count} tokens" for title, count in self._counts)
        self.setAccessibleDescription(self._problem or listed)
        self.setToolTip(tip(self._problem or listed))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, free = colors(), QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(free, theme.card)
            painter.setFont(font(12))
            if self._problem:
                write(painter, free, self._problem, theme.danger)
                return
            for shown, (title, count) in enumerate(self._counts):
                title = title.removeprefix("Claude ")
                room = free.width() - 50 * (shown + 1 < len(self._counts))
                if painter.fontMetrics().horizontalAdvance(f"{title}  {count}") > room:
                    write(painter, free, f"{len(self._counts) - shown} more", theme.muted)
                    break
                free.adjust(write(painter, free, title, theme.muted) + 6, 0, 0, 0)
                free.adjust(write(painter, free, count, theme.text) + 16, 0, 0, 0)
