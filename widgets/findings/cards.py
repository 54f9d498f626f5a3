"""One finding as a card."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QPushButton, QSizePolicy, QWidget

from cachewright.app.advice.findings import Finding, Severity
from cachewright.app.core.wording import Dollars, money, plural
from cachewright.widgets.findings.marked_text import ExcerptView
from cachewright.widgets.parts.basics import STRETCH, column, label, row, tip

_MARGIN = 11


def amount(per_thousand: float, finding: Finding, dollars: Dollars | None = None) -> str:
    """By the month where the finding's volume is known."""
    if finding.cost and finding.monthly_cost:
        monthly = per_thousand * finding.monthly_cost / finding.cost
        return f"{(dollars or Dollars.for_bills([monthly]))(monthly)} a month"
    return f"{money(per_thousand)} per 1,000 calls"


class FindingCard(QFrame):
    clicked = Signal()

    def __init__(
        self,
        finding: Finding,
        buttons: Sequence[QPushButton],
        requests: int = 0,
        dollars: Dollars | None = None,
        cure: str = "",
    ) -> None:
        """`requests` is the size of the log, for a finding that comes from one.

        `cure` says how the layout is free of that.
        """
        super().__init__()
        self.finding = finding
        self._pairs: list[tuple[QBoxLayout, int]] = []
        _give_way(self)
        urgent = finding.severity is not Severity.NOTE and not requests
        self.setProperty("kind", "danger" if urgent else "card")
        self.setAccessibleName(finding.headline)
        self.setAccessibleDescription(f"{finding.severity}: {finding.message}")
        self.setToolTip(tip(f"{finding.severity.capitalize()}: {finding.code}"))
        if finding.block:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        body = column(_text(finding.headline, "strong"), _text(finding.message, "muted"), spacing=6)
        body.setContentsMargins(_MARGIN, 10, _MARGIN, _MARGIN)
        if cure:
            body.insertWidget(1, _text(cure, "strong", "good"))
        # The editor highlights a variable itself; what two calls sent can only be shown here.
        if finding.excerpt and (finding.excerpt.was is not None or requests):
            body.addWidget(ExcerptView(finding.excerpt))
        seen = f"in {finding.requests:,} of {plural(requests, 'request')}" if requests else ""
        model = f"on {finding.models[0]}"
        if finding.severity is Severity.ERROR and len(finding.models) > 1:
            model += f" and {len(finding.models) - 1} more"
        if finding.severity is Severity.ERROR:
            refused = label("Refused", "strong", tone="danger")
            body.addLayout(self._pair(refused, label(seen or model, "small")))
        elif finding.cost:
            cost = amount(finding.cost, finding, dollars)
            figure = label(cost, "title" if urgent else "strong", tone="danger" if urgent else "")
            body.addLayout(self._pair(figure, label(seen or model, "small")))
        elif finding.cost is None and finding.severity is Severity.WARNING:
            body.addWidget(
                _text(f"Cost unknown: there is no price for {finding.models[0]}", "small")
            )
        if not (finding.fixes or cure) and finding.severity is not Severity.NOTE:
            body.addWidget(_text(finding.advice))
        for first in range(0, len(buttons), 2):
            body.addSpacing(0 if first else 2)
            body.addLayout(self._pair(*buttons[first : first + 2]))
        if finding.fixes and finding.fixes[0].caution:
            body.addWidget(_text(finding.fixes[0].caution, "small"))
        self.setLayout(body)

    def _pair(self, *widgets: QWidget) -> QBoxLayout:
        """Side by side where there is room, or else one under the other."""
        box = row(*widgets, STRETCH, spacing=6)
        for widget in widgets:
            widget.ensurePolished()
        self._pairs.append((box, sum(widget.sizeHint().width() + 6 for widget in widgets)))
        return box

    def resizeEvent(self, event: QResizeEvent) -> None:
        for box, width in self._pairs:
            fits = width + 2 * _MARGIN <= self.width()
            box.setDirection(box.Direction.LeftToRight if fits else box.Direction.TopToBottom)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.clicked.emit()
        else:
            super().keyPressEvent(event)


def _text(text: str, kind: str = "", tone: str = "") -> QLabel:
    _give_way(result := label(text, kind, tone=tone, wrap=True))
    return result


def _give_way(widget: QWidget) -> None:
    """So that nothing long in it widens the panel."""
    policy = widget.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    widget.setSizePolicy(policy)
