"""Compare's commands. They are listed before the board, which is slow to load, exists."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from cachewright.app.layout.traffic import PRESET_NAMES
from cachewright.widgets.parts.pictures import PICTURES

if TYPE_CHECKING:
    from cachewright.widgets.compare.board import Board


ORDERS = ("Ranked as designed", "Ranked at best setting")
CHARTS = ("Cost breakdown", "Cost by call rate", "Timeline", "Lifetimes")
OF_A_MODEL = "Analyze/Selected model"


class Command(NamedTuple):
    menu: str
    title: str
    run: Callable[[Board], object]
    ready: Callable[[Board], object] | None = None  # if given, it waits for the board's figures
    shortcut: str = ""
    separated: bool = False


def _each[T](menu: str, titles: dict[str, T], run: Callable[[T, Board], object]) -> list[Command]:
    return [
        Command(menu, title, partial(run, choice), separated=not at)
        for at, (title, choice) in enumerate(titles.items())
    ]


def _numbered(titles: tuple[str, ...]) -> dict[str, int]:
    return {title: at for at, title in enumerate(titles)}


def _of_a_model(title: str, run: Callable[[Board], object]) -> Command:
    return Command(OF_A_MODEL, title, run, lambda board: board.selected)


_PRESETS = {name: key for key, name in PRESET_NAMES.items()}
_TRAFFIC = "Analyze/Traffic"

COMMANDS = (
    Command(
        "Analyze",
        "Apply the optimizer’s changes",
        lambda board: board.optimizer.apply(),
        lambda board: board.optimizer.ready(),
        "Ctrl+Shift+O",
        separated=True,
    ),
    Command("Analyze", "Copy the comparison", lambda board: board.copy(), lambda b: b.comparison),
    *_each("Analyze", _numbered(ORDERS), lambda at, board: board.rank(at)),
    *_each(_TRAFFIC, _PRESETS, lambda key, board: board.traffic.use_preset(key)),
    Command(_TRAFFIC, "Load arrival times…", lambda b: b.traffic.choose_arrivals(), separated=True),
    Command(_TRAFFIC, "Remove the arrival times", lambda board: board.traffic.drop_arrivals()),
    Command(_TRAFFIC, "Switch batch prices", lambda board: board.traffic.switch_batch()),
    Command(_TRAFFIC, "Assumptions…", lambda board: board.traffic.edit_assumptions()),
    *_each("Analyze/Chart", _numbered(CHARTS), lambda at, board: board.charts.choose(at)),
    *_each("Analyze/Chart", PICTURES, lambda kind, board: board.charts.picture(kind)),
    _of_a_model("Show the arithmetic", lambda board: board.explain()),
    _of_a_model("Use its best setting", lambda board: board.use_best()),
    _of_a_model("Enter a measured hit rate…", lambda board: board.measure()),
    _of_a_model("Edit its settings…", lambda board: board.edit_target()),
    _of_a_model("Order the blocks for it", lambda board: board.make_primary()),
    _of_a_model("Remove it", lambda board: board.remove_target()),
)
