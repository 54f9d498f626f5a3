"""Any chart or map as a picture for slides."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPaintDevice, QPainter
from PySide6.QtWidgets import QMenu, QWidget

from cachewright.app.core.files import write_atomically
from cachewright.widgets.parts.basics import set_context_menu
from cachewright.widgets.parts.dialogs import choose_destination
from cachewright.widgets.theme import colors

PICTURES = {"Copy as picture": None, "Save as PNG…": "png", "Save as SVG…": "svg"}
_SCALE = 2


def _paint(widget: QWidget, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        painter.fillRect(widget.rect(), QColor(colors().card))
        # A widget with `paint_picture` gives vectors where Qt would embed a bitmap.
        if draw := getattr(widget, "paint_picture", None):
            draw(painter)
        else:
            widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


def picture(widget: QWidget) -> QImage:
    image = QImage(widget.size() * _SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SCALE)
    _paint(widget, image)
    return image


def write_picture(widget: QWidget, path: Path) -> None:
    buffer = QBuffer()
    if path.suffix.lower() == ".svg":
        from PySide6.QtSvg import QSvgGenerator

        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default has no clipping
        svg.setOutputDevice(buffer)
        svg.setSize(widget.size())
        svg.setViewBox(widget.rect())
        svg.setResolution(widget.logicalDpiX())
        _paint(widget, svg)
    else:
        picture(widget).save(buffer, "PNG")  # type: ignore[call-overload]
    write_atomically(path, bytes(buffer.data().data()))


def take_picture(widget: QWidget, name: str, kind: str | None) -> None:
    """Saves that kind of file, or with none, copies it."""
    if kind is None:
        QGuiApplication.clipboard().setImage(picture(widget))
        return
    title = f"Save as {kind.upper()}"
    if path := choose_destination(widget, title, f"{name}.{kind}", f"{kind.upper()} (*.{kind})"):
        write_picture(widget, path)


def add_picture_actions(menu: QMenu, widget: QWidget, name: str) -> None:
    for title, kind in PICTURES.items():
        menu.addAction(title, partial(take_picture, widget, name, kind))


def offer_picture_menu(widget: QWidget, name: str) -> None:
    """On a right click or the menu key."""
    menu = QMenu(widget)
    add_picture_actions(menu, widget, name)
    set_context_menu(widget, menu)
