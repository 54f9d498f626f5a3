"""The report as a file. It runs in the command, or in the window's worker process."""

import re
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtSvg import QSvgGenerator

from cachewright.app.analysis import savings_words as words
from cachewright.app.analysis.savings import Story, savings_story
from cachewright.app.analysis.savings_report import Report, form_of
from cachewright.app.analysis.savings_tables import appendix, as_csv
from cachewright.app.core.files import write_atomically
from cachewright.app.core.progress import report_progress
from cachewright.widgets.launch import application
from cachewright.widgets.report import bars
from cachewright.widgets.report.canvas import Canvas, face
from cachewright.widgets.report.maps import paint_change
from cachewright.widgets.theme import LIGHT, RESOURCES, apply_theme

_CHART_WIDTH = 1040  # charts are drawn at a slide's size, and scaled to the page
_MARGIN, _TEXT_WIDTH, _TEXT_HEIGHT = 52, 690, 1010  # A4, at 96 to the inch
_ABOVE_SECTION = 20  # the margin by which a section's heading is known
_SCALE = _TEXT_WIDTH / _CHART_WIDTH


class _Chart(NamedTuple):
    height: int
    paint: Callable[[Canvas, QRectF], None]

    def draw(self, painter: QPainter) -> None:
        self.paint(Canvas(painter), QRectF(0, 0, _CHART_WIDTH, self.height))


def write_report(report: Report, path: Path) -> Story:
    form, story = form_of(path), savings_story(report.layout, report.target_id, report.title)
    report_progress(0.9, "Writing the report")
    if form == ".csv":
        data = as_csv(story)
    else:
        application(offscreen=True)
        apply_theme("light")
        data = (_pdf if form == ".pdf" else _html)(story, report.prompt_text)
    write_atomically(path, data)
    return story


def _charts(story: Story) -> dict[str, _Chart]:
    bills, ranked = bars.bill_bars(story.outlook), bars.ranking_bars(story)
    crowded = len(ranked) > 6
    heights = (214, min(len(ranked) * 36, 372) + 44) if crowded else (264, len(ranked) * 46 + 44)
    return {
        "bills": _Chart(heights[0], lambda c, box: bars.paint_bars(c, box, bills)),
        "ranking": _Chart(heights[1], lambda c, box: bars.paint_bars(c, box, ranked)),
        "change": _Chart(224, lambda c, box: paint_change(c, box.adjusted(0, 8, -8, -16), story)),
    }


def _page(story: Story, prompt_text: bool, charts: dict[str, str], fonts: dict[int, str]) -> str:
    """With no fonts to embed, it is styled for Qt's smaller HTML."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template("report.html").render(
        story=story,
        words=words,
        appendix=appendix(story),
        blocks=[block for block in story.layout.blocks if block.enabled and prompt_text],
        charts=charts,
        fonts=fonts,
        c=LIGHT,
        most_ranked=bars.MOST_RANKED,
    )


def _html(story: Story, prompt_text: bool) -> bytes:
    charts = {name: _svg(name, chart) for name, chart in _charts(story).items()}
    fonts = {
        weight: b64encode((RESOURCES / "fonts" / f"Inter-{name}.otf").read_bytes()).decode()
        for weight, name in ((400, "Regular"), (600, "SemiBold"))
    }
    return _page(story, prompt_text, charts, fonts).encode(errors="replace")


def _svg(name: str, chart: _Chart) -> str:
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    svg.setOutputDevice(buffer := QBuffer())
    svg.setResolution(96)
    with QPainter(svg) as painter:
        chart.draw(painter)
    drawing = bytes(buffer.data().data()).decode().partition("<defs>")[2]
    # Qt opens a group for each change of pen.
    drawing = re.sub(r"<g [^<>]*>\s*</g>\s*", "", drawing)
    return f'<svg id="{name}" viewBox="0 0 {_CHART_WIDTH} {chart.height}"><defs>{drawing}'


def _keep_tables_whole(document: QTextDocument) -> None:
    """A short table that would straddle two pages starts the second, with its headings."""
    layout = document.documentLayout()
    for table in document.rootFrame().childFrames()[1:]:  # the first is the opening page's
        first = document.findBlock(table.firstPosition() - 1)
        while first.previous().blockFormat().topMargin() >= _ABOVE_SECTION:
            first = first.previous()
        top = layout.blockBoundingRect(first).top()
        bottom = layout.blockBoundingRect(document.findBlock(table.lastPosition())).bottom() + 8
        if top // _TEXT_HEIGHT != bottom // _TEXT_HEIGHT and bottom - top < _TEXT_HEIGHT / 2:
            style = first.blockFormat()
            style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(first).setBlockFormat(style)
            document.setPageSize(document.pageSize())  # a partial layout would lose later text


def _pdf(story: Story, prompt_text: bool) -> bytes:
    """Qt lays out the text around blank images, and the charts are drawn there as vectors."""
    writer = QPdfWriter(buffer := QBuffer())
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(story.title)
    writer.setCreator("Cachewright")
    document, charts = QTextDocument(), _charts(story)
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(face(12))
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    (blank := QImage(1, 1, QImage.Format.Format_ARGB32)).fill(Qt.GlobalColor.transparent)
    spaces = {}
    for name, chart in charts.items():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), blank)
        spaces[name] = f'<img src="{name}" width="1" height="{chart.height * _SCALE:.0f}">'
    document.setHtml(_page(story, prompt_text, spaces, {}))
    document.setPageSize(QSizeF(_TEXT_WIDTH, _TEXT_HEIGHT))
    _keep_tables_whole(document)
    pages, tops, block = document.pageCount(), {}, document.begin()
    while block.isValid():
        for piece in block.textFormats():
            if piece.format.isImageFormat():
                top = document.documentLayout().blockBoundingRect(block).top()
                tops[piece.format.toImageFormat().name()] = top + block.layout().lineAt(0).y()
        block = block.next()
    with QPainter(writer) as painter:
        for page in range(pages):
            report_progress(page / pages, "Writing the report")
            if page:
                writer.newPage()
            painter.resetTransform()
            painter.translate(_MARGIN, _MARGIN - page * _TEXT_HEIGHT)
            area = QRectF(0, page * _TEXT_HEIGHT, _TEXT_WIDTH, _TEXT_HEIGHT)
            document.drawContents(painter, area)
            foot, canvas = QRectF(0, area.bottom() + 14, _TEXT_WIDTH, 16), Canvas(painter)
            canvas.text(foot.adjusted(0, 0, -120, 0), story.title, 10, "muted")
            canvas.text(foot, f"Page {page + 1} of {pages}", 10, "muted", right=True)
            for name, top in tops.items():
                if top // _TEXT_HEIGHT == page:
                    painter.save()
                    painter.translate(0, top)
                    painter.scale(_SCALE, _SCALE)
                    charts[name].draw(painter)
                    painter.restore()
    return bytes(buffer.data().data())
