"""The calls that each kind of experiment makes, and in what order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cachewright.app.calls.runs import Experiment, Trial
from cachewright.app.core.errors import UserError
from cachewright.app.core.wording import duration
from cachewright.app.layout.document import Kind, Layout, Role, Turn
from cachewright.app.layout.edits import add_block, new_block
from cachewright.app.layout.parts import conversation_of, designed_moment
from cachewright.app.layout.values import TURN_GAP_SECONDS, Moment
from cachewright.app.layout.variables import Changes

BEFORE, AFTER = "Before", "After"
AT_ONCE, WARMED = "All at once", "Warmed first"


class Step(NamedTuple):
    arm: str
    label: str
    layout: Layout
    moment: Moment
    opens: bool = False
    wait: float = 0.0


def waves(layout: Layout, experiment: Experiment) -> list[list[Step]]:
    """One round. The steps of a wave are sent together."""
    count = experiment.calls
    match experiment.trial:
        case Trial.BEFORE_AFTER:
            if layout.baseline is None:
                raise UserError(
                    "Before and after needs a baseline. Apply a fix, or pin one and then edit."
                )
            arms = _repeats(BEFORE, layout.baseline, count), _repeats(AFTER, layout, count)
            return [[step] for pair in zip(*arms, strict=True) for step in pair]
        case Trial.CONVERSATION:
            talking = _with_conversation(layout)
            turns = (Moment(turn * TURN_GAP_SECONDS, turn=turn) for turn in range(count))
            return [[Step("", f"Turn {m.turn + 1}", talking, m, not m.turn)] for m in turns]
        case Trial.USERS:
            users = (_elsewhere(layout, n)._replace(user=n) for n in range(count))
            return [[Step("", f"User {m.user + 1}", layout, m, not m.user)] for m in users]
        case Trial.FAN_OUT:
            warming = Step(WARMED, "Warming call", layout, designed_moment(layout), opens=True)
            return [_burst(AT_ONCE, layout, count), [warming], _burst(WARMED, layout, count)]
        case Trial.LIFETIME:
            return [[step] for step in _probes(layout, experiment)]
    return [[step] for step in _repeats("", layout, count)]


def _repeats(arm: str, layout: Layout, count: int) -> Iterator[Step]:
    moment = designed_moment(layout)
    for number in range(count):
        yield Step(arm, f"Repeat {number}" if number else "First call", layout, moment, not number)
        moment = moment.next_turn()


def _elsewhere(layout: Layout, conversation: int) -> Moment:
    moment = designed_moment(layout)
    return moment._replace(conversation=conversation, at=moment.at + conversation)


def _burst(arm: str, layout: Layout, count: int) -> list[Step]:
    return [Step(arm, f"Parallel {n}", layout, _elsewhere(layout, n)) for n in range(1, count + 1)]


def _probes(layout: Layout, experiment: Experiment) -> Iterator[Step]:
    """The same request each time, so that only the wait can explain a miss.

    From three calls up, the second goes at once, to show that there was an entry to lose.
    """
    moment, wait = designed_moment(layout), experiment.wait_seconds
    yield Step("", "First call", layout, moment, opens=True)
    if experiment.calls > 2:
        yield Step("", "At once", layout, moment)
    for _ in range(max(experiment.calls - 2, 1)):
        yield Step("", f"After {duration(wait)}", layout, moment, wait=wait)


def _with_conversation(layout: Layout) -> Layout:
    """Without a conversation of its own, the layout's changing question becomes the turns."""
    if conversation_of(layout):
        return layout
    blocks = tuple(block for block in layout.blocks if block.enabled)
    layout, start = replace(layout, blocks=blocks), len(blocks)
    for index, block in reversed(list(enumerate(blocks))):
        asks = index == len(blocks) - 1 or layout.rate_of(block).changes is Changes.REQUEST
        if block.role is not Role.USER or not asks:
            break
        start = index
    turn = Turn("" if start < len(blocks) else "Go on.", "Understood.")
    history = new_block(layout, Kind.CONVERSATION, "Conversation", turns=(turn,))
    return add_block(layout, history, start)
