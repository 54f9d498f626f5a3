"""The preview of an image or a PDF."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cachewright.app.analysis.design_jobs import Preview, preview
from cachewright.app.layout.document import Block
from cachewright.widgets.design.prompt_editor import PromptEditor
from cachewright.widgets.parts.basics import STRETCH, ElidedLabel, button, column, row
from cachewright.widgets.session import Session


class Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName("Image preview")

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.size().boundedTo(self.image.size())
        box = QRect(
            self.rect().topLeft(),
            self.image.size().scaled(room, Qt.AspectRatioMode.KeepAspectRatio),
        )
        box.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(box, self.image)


class MediaView(QWidget):
    def __init__(self, session: Session, choose_file: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._source: object = None
        self._description = ElidedLabel(kind="muted")
        self.picture = Picture()
        self._text = PromptEditor("Text of the PDF", variables=False)
        self._text.setReadOnly(True)
        top = row(self._description, STRETCH, button("Choose file…", choose_file, "link"))
        self.setLayout(box := column(top, spacing=4))
        box.addWidget(self.picture, 1)
        box.addWidget(self._text, 1)

    def show_block(self, block: Block) -> None:
        if (source := (block.data, block.url)) == self._source:
            return
        self._source = source
        self._session.jobs.cancel("media")
        if block.data:
            self._show(Preview("Reading the file…"))
            self._session.jobs.run(
                "media",
                preview,
                block.data,
                block.kind,
                on_result=self._show,
                on_error=lambda message: self._show(Preview(message)),
            )
        elif block.url:
            self._show(Preview("The provider fetches this address, so it is not counted here."))
        else:
            self._show(Preview("Choose a file, or type its address above."))

    def _show(self, found: Preview) -> None:
        self._description.setText(found.description)
        self.picture.image = QImage.fromData(found.png) if found.png else QImage()
        self.picture.setVisible(not found.text)
        self.picture.update()
        self._text.setVisible(bool(found.text))
        self._text.load(found.text)
