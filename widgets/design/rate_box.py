"""Choosing how often something changes."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from cachewright.app.layout.variables import NEVER, Changes, Rate
from cachewright.widgets.parts.basics import named, row, without_wheel

_ONE_OF = Rate(Changes.ONE_OF)
_OTHER_CLOCK = Rate(Changes.CLOCK, 900)
_RATES = (
    NEVER,
    *(Rate(Changes.CLOCK, seconds) for seconds in (604_800, 86_400, 3_600, 60, 1)),
    _OTHER_CLOCK,
    _ONE_OF,
    *(Rate(changes) for changes in (Changes.USER, Changes.CONVERSATION, Changes.REQUEST)),
)
_TITLES = {_ONE_OF: "one of…", _OTHER_CLOCK: "every…"}


class RateBox(QWidget):
    chosen = Signal()  # by the user; the choice is `rate`

    def __init__(self, name: str) -> None:
        super().__init__()
        self.rate = NEVER
        self._kind = named(without_wheel(QComboBox(maxVisibleItems=len(_RATES))), name)
        self._kind.addItems([_TITLES.get(rate, str(rate)) for rate in _RATES])
        self._number = without_wheel(QSpinBox(minimum=1, maximum=99_999_999))
        self._number.setKeyboardTracking(False)
        self._number.setAccessibleName(f"{name}: how many")
        self._number.setFixedWidth(82)
        self.setLayout(row(self._kind, self._number, spacing=4))
        self._kind.activated.connect(lambda index: self._choose(_RATES[index], _RATES[index]))
        self._number.valueChanged.connect(self._number_typed)
        self._show(NEVER, NEVER)

    def show_rate(self, rate: Rate) -> None:
        if rate != self.rate:
            alike = [listed for listed in _RATES if listed.changes is rate.changes]
            listed = next((r for r in alike if r.seconds == rate.seconds), alike[-1])
            self._show(rate, listed)

    def _show(self, rate: Rate, listed: Rate) -> None:
        self.rate = rate
        self._kind.setCurrentIndex(_RATES.index(listed))
        self._number.setVisible(listed in _TITLES)
        with QSignalBlocker(self._number):
            self._number.setSuffix("" if listed is _ONE_OF else " s")
            number = rate.count if listed is _ONE_OF else rate.seconds
            self._number.setValue(min(number, self._number.maximum()))

    def _choose(self, rate: Rate, listed: Rate) -> None:
        self._show(rate, listed)
        self.chosen.emit()

    def _number_typed(self, number: int) -> None:
        listed = _RATES[self._kind.currentIndex()]
        rate = replace(listed, count=number) if listed is _ONE_OF else Rate(Changes.CLOCK, number)
        self._choose(rate, listed)
