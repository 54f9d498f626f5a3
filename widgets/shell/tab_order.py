"""Tab follows the page as it is laid out, not the order in which its parts came to be built."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QSplitter, QWidget


def next_stop(window: QWidget, forward: bool) -> QWidget | None:
    stops = sorted(
        (
            (_place(widget), widget)
            for widget in window.findChildren(QWidget)
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            and widget.isVisible()
            and widget.isEnabled()
            and not widget.focusProxy()
            and widget.window() is window
        ),
        key=lambda stop: stop[0],
        reverse=not forward,
    )
    here = _place(window.focusWidget() or window)
    beyond = [stop for stop in stops if (stop[0] > here if forward else stop[0] < here)]
    return (beyond or stops)[0][1] if stops else None


def _place(widget: QWidget) -> tuple[int, ...]:
    if widget.isWindow() or (parent := widget.parentWidget()) is None:
        return ()
    if isinstance(parent, QSplitter):
        return *_place(parent), parent.indexOf(widget)
    laid_out = (box := parent.layout()) is not None and _place_in(box, widget)
    return *_place(parent), *(laid_out or (parent.children().index(widget),))


def _place_in(box: QLayout, widget: QWidget) -> tuple[int, ...]:
    if (index := box.indexOf(widget)) >= 0:
        return (index,)
    for inner in box.children():
        if isinstance(inner, QLayout) and (place := _place_in(inner, widget)):
            return box.indexOf(inner), *place
    return ()
