"""Labels, buttons and boxes in the theme's looks (see resources/theme.qss for each `kind`)."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from cachewright.widgets.actions import menu_text
from cachewright.widgets.theme import RESOURCES

STRETCH = None
Item = QWidget | QLayout | None


def named[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """With the name that a screen reader gives it."""
    widget.setAccessibleName(name)
    return widget


def without_wheel[Widget: QWidget](widget: Widget) -> Widget:
    """For a box in a list that scrolls: the wheel would change each value that it passes."""
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.wheelEvent = QWheelEvent.ignore  # type: ignore[method-assign]
    return widget


def label(text: str = "", kind: str = "", *, tone: str = "", wrap: bool = False) -> QLabel:
    """Always plain text, so that markup in a user's words stays text."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("kind", kind)
    result.setProperty("tone", tone)
    return result


def selectable(text: QLabel) -> QLabel:
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return text


def centered(text: QLabel) -> QLabel:
    text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return text


def say_or_hide(line: QLabel, text: str, tone: str | None = None) -> None:
    """With nothing to say, the label takes no room."""
    line.setText(text)
    line.setVisible(bool(text))
    if tone is not None:
        restyle(line, tone=tone)


class ElidedLabel(QLabel):
    """One line of plain text that gives way, with an ellipsis, where it has no room."""

    def __init__(self, text: str = "", kind: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("kind", kind)

    def minimumSizeHint(self) -> QSize:
        return QSize(24, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        line = " ".join(self.text().split())
        shown = self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


def restyle(widget: QWidget, **properties: str) -> None:
    """Change `kind` or `tone` on a widget that is already showing."""
    for name, value in properties.items():
        if widget.property(name) != value:
            widget.setProperty(name, value)
            widget.style().unpolish(widget)
            widget.style().polish(widget)


def show_text(line: QLineEdit, text: str) -> None:
    """Setting the same text again would move the cursor of someone who is typing it."""
    if line.text() != text:
        line.setText(text)
        line.setCursorPosition(0)


def tip(text: str) -> str:
    """Plain text as a tooltip that wraps."""
    return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def icon(name: str) -> QIcon:
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter presses the button that has the focus, not the dialog's default one."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


def button(text: str, on_click: Callable[[], object] | None = None, kind: str = "") -> QPushButton:
    result = _Button(menu_text(text), autoDefault=False)
    result.setProperty("kind", kind)
    result.setCursor(Qt.CursorShape.PointingHandCursor)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click:
        result.clicked.connect(lambda: on_click())
    return result


def icon_button(name: str, says: str, on_click: Callable[[], object] | None = None) -> QPushButton:
    result = button("", on_click, "icon")
    result.setIcon(icon(name))
    result.setAccessibleName(says)
    result.setToolTip(tip(says))
    return result


def _filled(box: QBoxLayout, items: tuple[Item, ...], spacing: int, margin: int) -> None:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, QWidget):
            box.addWidget(item)
        else:
            box.addLayout(item)


def row(*items: Item, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    _filled(box := QHBoxLayout(), items, spacing, margin)
    return box


def column(*items: Item, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    _filled(box := QVBoxLayout(), items, spacing, margin)
    return box


def frame(kind: str, content: QLayout | None = None) -> QFrame:
    """card, danger, sunken or rule."""
    result = QFrame()
    result.setProperty("kind", kind)
    if content is not None:
        result.setLayout(content)
    return result


class Card(QFrame):
    """A titled panel. Add controls to `header` and content to `body`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.setAccessibleName(title)
        self.title = ElidedLabel(title, "heading")
        self.title.setMinimumHeight(26)
        self.header = row(self.title, STRETCH)
        self.body = column(self.header)
        self.body.setContentsMargins(14, 10, 14, 12)
        self.setLayout(self.body)


def scrolling(content: QLayout) -> QScrollArea:
    inner = QWidget()
    inner.setLayout(content)
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(inner)
    return area


def set_context_menu(widget: QWidget, menu: QMenu) -> None:
    """It opens on a right click or the menu key."""
    origin = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    widget.customContextMenuRequested.connect(lambda at: menu.popup(origin.mapToGlobal(at)))


def clear(box: QLayout) -> None:
    while (item := box.takeAt(0)) is not None:
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)
