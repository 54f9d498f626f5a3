"""A text editor that never alters a character and never stalls, whatever the text's size.

The text is a Python string. Qt's document is only a picture of it: every editing action is
turned into a splice of the string, and the picture is then redrawn where it changed.
"""

from PySide6.QtCore import QEvent, QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QDragLeaveEvent,
    QDropEvent,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QMenu, QPlainTextDocumentLayout, QPlainTextEdit, QTextEdit

from cachewright.app.core.difference import Splice, splice_between
from cachewright.widgets.design.lines import Lines

# Some platforms rewrite line ends on the clipboard, so our own copies also travel as bytes.
_EXACT = "application/x-cachewright-text"
_SLICE = 24_000  # characters added to the picture between two turns of the event loop

_Key, _Move = QKeySequence.StandardKey, QTextCursor.MoveOperation
_DELETIONS = {
    _Key.Backspace: _Move.PreviousCharacter,
    _Key.Delete: _Move.NextCharacter,
    _Key.DeleteStartOfWord: _Move.PreviousWord,
    _Key.DeleteEndOfWord: _Move.NextWord,
    _Key.DeleteEndOfLine: _Move.EndOfBlock,
}
_WINDOW_KEYS = (_Key.Undo, _Key.Redo)
_KEEP = QTextCursor.MoveMode.KeepAnchor


class TextView(QPlainTextEdit):
    edited = Signal()  # by the user; the result is `text`
    redrawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._lines = Lines("")
        self._wanted: tuple[int, int] | None = None  # a selection that is not drawn yet
        self._loader = QTimer(self, singleShot=True, interval=0)
        self._loader.timeout.connect(self._draw_more)
        self.busy_drawing = False
        self.setTabChangesFocus(True)
        self.setUndoRedoEnabled(False)
        self.cursorPositionChanged.connect(self._cursor_moved)
        self.textChanged.connect(self._undo_stray_edit)

    @property
    def text(self) -> str:
        return self._lines.text

    @property
    def fully_drawn(self) -> bool:
        return self._lines.shown == len(self.text)

    def load(self, text: str) -> None:
        """Show another text, from its start."""
        self._restart(text, (0, 0))

    def follow(self, text: str) -> None:
        """Show a later or earlier state of the same text, with the cursor at the change."""
        if text != self.text:
            self._apply(text, splice_between(self.text, text))

    def selection(self) -> tuple[int, int]:
        """Start and end as offsets into `text`."""
        return self._wanted or self._range_of(self.textCursor())

    def select(self, start: int, end: int) -> None:
        self._wanted = (start, end)
        if end <= self._lines.shown:
            self._wanted = None
            self.setTextCursor(self.cursor_over(start, end))

    def cursor_over(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(self._position(start))
        cursor.setPosition(self._position(end), _KEEP)
        return cursor

    def colored(self, start: int, end: int, ink: str, paper: str = "") -> QTextEdit.ExtraSelection:
        selection = QTextEdit.ExtraSelection()
        selection.cursor = self.cursor_over(start, end)
        selection.format.setForeground(QColor(ink))
        if paper:
            selection.format.setBackground(QColor(paper))
        return selection

    def visible_range(self) -> tuple[int, int]:
        bottom = self.cursorForPosition(self.viewport().rect().bottomRight())
        start = self._lines.offset(self.firstVisibleBlock().blockNumber(), 0)
        return start, self._lines.offset(bottom.blockNumber(), bottom.block().length())

    def replace(self, start: int, end: int, typed: str) -> None:
        if not self.isReadOnly() and (typed or start < end):
            text = "".join((self.text[:start], typed, self.text[end:]))
            self._apply(text, Splice(start, end, start + len(typed)))
            self.edited.emit()

    # The picture

    def _apply(self, text: str, splice: Splice) -> None:
        start, old_end, new_end = splice
        small = max(old_end, new_end) - start < _SLICE
        if small and (self.fully_drawn or old_end < self._lines.shown):
            self._draw(*self._lines.replace(text, splice))
            self.select(new_end, new_end)
        elif start > self._lines.shown:
            self._lines.text = text
            self._wanted = (new_end, new_end)
            self._loader.start()
        else:
            self._restart(text, (new_end, new_end))
        self.redrawn.emit()

    def _restart(self, text: str, selection: tuple[int, int]) -> None:
        """Dropping a large document is far quicker than emptying it."""
        old, document = self.document(), QTextDocument(self)
        document.setDocumentLayout(QPlainTextDocumentLayout(document))
        document.setUndoRedoEnabled(False)
        document.setDefaultFont(old.defaultFont())
        document.setDefaultTextOption(old.defaultTextOption())
        document.setDocumentMargin(old.documentMargin())
        if old.parent() is self:
            old.deleteLater()
        self._lines, self.busy_drawing = Lines(text), True
        self.setExtraSelections([])
        self.setDocument(document)
        self._wanted = selection
        self._draw_more()

    def _draw_more(self) -> None:
        anchor, position = self.textCursor().anchor(), self.textCursor().position()
        scrolled = self.verticalScrollBar().value()
        self._draw(*self._lines.grow(_SLICE))
        if self._wanted and self._wanted[1] <= self._lines.shown:
            self.select(*self._wanted)
        elif self.textCursor().position() != position:  # it stood at the end, which has moved on
            cursor, wanted = self.textCursor(), self._wanted
            cursor.setPosition(anchor)
            cursor.setPosition(position, _KEEP)
            self.setTextCursor(cursor)
            self.verticalScrollBar().setValue(scrolled)
            self._wanted = wanted
        if not self.fully_drawn:
            self._loader.start()
        self.redrawn.emit()

    def _draw(self, first: int, last: int, picture: str) -> None:
        document = self.document()
        cursor, final = QTextCursor(document), document.findBlockByNumber(last)
        cursor.setPosition(document.findBlockByNumber(first).position())
        cursor.setPosition(final.position() + final.length() - 1, _KEEP)
        self.busy_drawing = True
        cursor.insertText(picture)
        self.busy_drawing = False

    def _position(self, offset: int) -> int:
        line, column = self._lines.position(min(offset, self._lines.shown))
        return self.document().findBlockByNumber(line).position() + column

    def _offset(self, position: int) -> int:
        block = self.document().findBlock(position)
        return self._lines.offset(block.blockNumber(), position - block.position())

    def _range_of(self, cursor: QTextCursor) -> tuple[int, int]:
        return self._offset(cursor.selectionStart()), self._offset(cursor.selectionEnd())

    def _cursor_moved(self) -> None:
        if not self.busy_drawing:
            self._wanted = None

    def _undo_stray_edit(self) -> None:
        """Should Qt edit the picture by a road that is not handled below, draw it again."""
        if not self.busy_drawing and self.document().characterCount() != self._drawn_size():
            QTimer.singleShot(0, self, lambda: self.load(self.text))

    def _drawn_size(self) -> int:
        return self._position(self._lines.shown) + 1

    # Editing

    def event(self, event: QEvent) -> bool:
        overriding = event.type() is QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and any(map(event.matches, _WINDOW_KEYS)):
            event.ignore()
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move = next((move for key, move in _DELETIONS.items() if event.matches(key)), None)
        control, alt = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier
        shortcut = event.modifiers() & (control | alt) == control  # both together are AltGr
        if move or event.key() == Qt.Key.Key_Backspace:
            self._delete(move or _Move.PreviousCharacter)
        elif event.matches(_Key.DeleteCompleteLine):
            cursor = self.textCursor()
            cursor.select(QTextCursor.SelectionType.LineUnderCursor)
            self.replace(*self._range_of(cursor), "")
        elif event.matches(_Key.Cut):
            self.cut()
        elif event.matches(_Key.SelectAll):
            self.selectAll()
        elif event.matches(_Key.InsertParagraphSeparator) or event.matches(
            _Key.InsertLineSeparator
        ):
            start, end = self.selection()
            self.replace(start, end, self._lines.line_end_near(start))
        elif not shortcut and event.text() >= " " and event.text() != "\x7f":
            self.replace(*self.selection(), event.text())
        else:
            super().keyPressEvent(event)

    def _delete(self, move: QTextCursor.MoveOperation) -> None:
        start, end = self.selection()
        cursor = self.textCursor()
        if self._wanted and start == end and move is _Move.PreviousCharacter:
            start = max(end - 1 - self.text.endswith("\r\n", 0, end), 0)
        # Crossing a cut in a long line covers no text, so it can take a second step.
        while start == end and not self._wanted and cursor.movePosition(move, _KEEP):
            start, end = self._range_of(cursor)
        self.replace(start, end, "")

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        cursor = self.textCursor()
        if event.replacementLength():
            start = max(cursor.position() + event.replacementStart(), 0)
            limit = self.document().characterCount() - 1
            cursor.setPosition(min(start, limit))
            cursor.setPosition(min(start + event.replacementLength(), limit), _KEEP)
        if event.commitString() or event.preeditString() or event.replacementLength():
            replaced = self._wanted or self._range_of(cursor)
            self._compose(QInputMethodEvent())
            self.replace(*replaced, event.commitString())
        self._compose(QInputMethodEvent(event.preeditString(), event.attributes()))

    def _compose(self, event: QInputMethodEvent) -> None:
        """Text under composition is drawn by Qt, and is not in the document."""
        if not self.textCursor().hasSelection():
            self.busy_drawing = True
            super().inputMethodEvent(event)
            self.busy_drawing = False

    def selectAll(self) -> None:
        super().selectAll()
        self._wanted = None if self.fully_drawn else (0, len(self.text))

    def cut(self) -> None:
        self.copy()
        self.replace(*self.selection(), "")

    def createMimeDataFromSelection(self) -> QMimeData:
        start, end = self.selection()
        data = QMimeData()
        data.setText(self.text[start:end])
        data.setData(_EXACT, self.text[start:end].encode(errors="surrogatepass"))
        return data

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """Files are left to the page, which makes blocks of them."""
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def insertFromMimeData(self, source: QMimeData) -> None:
        if text := _text_of(source):
            self.replace(*self.selection(), text)

    def dropEvent(self, event: QDropEvent) -> None:
        at = self._offset(self.cursorForPosition(event.position().toPoint()).position())
        text = _text_of(event.mimeData())
        start, end = self.selection()
        if event.source() not in (self, self.viewport()):
            self.replace(at, at, text)
        elif at < start:
            self.replace(at, end, text + self.text[at:start])
        elif at > end:
            self.replace(start, at, self.text[end:at] + text)
        self.dragLeaveEvent(QDragLeaveEvent())  # removes the drop cursor
        event.setDropAction(Qt.DropAction.CopyAction)  # or Qt would remove the selection itself
        event.accept()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        selected, writable = self.textCursor().hasSelection(), not self.isReadOnly()
        menu.addAction("Cut", self.cut).setEnabled(selected and writable)
        menu.addAction("Copy", self.copy).setEnabled(selected)
        menu.addAction("Paste", self.paste).setEnabled(writable)
        menu.addAction("Select all", self.selectAll)
        menu.addSeparator()
        menu.addActions(self.actions())
        menu.popup(event.globalPos())


def _text_of(source: QMimeData) -> str:
    if source.hasFormat(_EXACT):
        return bytes(source.data(_EXACT).data()).decode(errors="surrogatepass")
    return source.text()
