"""A short run of a layout's calls that follows its traffic, for the examiner to watch."""

from collections.abc import Iterator
from dataclasses import replace
from hashlib import shake_128

from cachewright.app.advice.earlier import Call
from cachewright.app.advice.text_changes import drift_of
from cachewright.app.cache.mechanisms import open_cache
from cachewright.app.catalog.model import Route
from cachewright.app.core.prefix import Prefix, Segment
from cachewright.app.core.progress import report_progress
from cachewright.app.layout.document import Kind, Layout, Trim
from cachewright.app.layout.parts import conversation_of, designed_moment
from cachewright.app.layout.traffic import DAY, Spacing, Traffic
from cachewright.app.layout.values import TURN_GAP_SECONDS, Moment, value
from cachewright.app.layout.variables import NEVER, Changes
from cachewright.app.tokens.counter import Counter
from cachewright.app.traffic.stream import open_seconds
from cachewright.app.wire.compile import compile_prefix

_USUAL_TURNS, _MOST_TURNS = 4, 40
_MOST_AT_ONCE = 4
_SHORT_VALUE = 60  # characters
_UNEVEN = (0.7, 2.2, 0.2, 1.2, 0.7)  # random gaps, as multiples of their mean


def traffic_for(layout: Layout) -> Traffic:
    """Its own; or else a steady stream of users who each take a few turns, with no volume."""
    if layout.traffic:
        return layout.traffic
    turns = _turns_that_show_trimming(layout) if conversation_of(layout) else 1
    return Traffic(
        DAY / TURN_GAP_SECONDS,
        turns=turns,
        gap_seconds=TURN_GAP_SECONDS,
        spacing=Spacing.EVEN,
        volume_known=False,
    )


def rehearse(layout: Layout, route: Route, counter: Counter) -> Iterator[Call]:
    cache = open_cache(route, layout.assumptions)
    moments = _moments(layout, traffic_for(layout))
    for done, moment in enumerate(moments):
        report_progress(done / len(moments), f"Checking {route.label}")
        prefix = compile_prefix(layout, route, counter, moment)
        # Only a burst is bound to collide: at other times the cache is warm long before.
        is_burst = layout.traffic and layout.traffic.burst > 1 and not route.target.prewarm
        wait = layout.assumptions.first_token_seconds if is_burst else 0
        outcome = cache.call(prefix, moment.at, moment.at + wait)
        yield Call(route, _disguised(prefix, layout, moment), moment.at, outcome)


def _disguised(prefix: Prefix, layout: Layout, moment: Moment) -> Prefix:
    """Generated values are a few samples, slightly varied, and would pass for stable text."""
    noise = {}
    for variable in layout.variables:
        if variable.rate.changes is not Changes.NEVER and not drift_of(variable.samples):
            text = value(variable, moment)
            if len(text) > _SHORT_VALUE:
                digest = shake_128(text.encode(errors="surrogatepass"))
                noise[text] = digest.hexdigest(len(text))[: len(text)]
    varied = {
        b.id for b in layout.blocks if b.kind is Kind.CONVERSATION or b.rate not in (None, NEVER)
    }

    def disguised(segment: Segment) -> Segment:
        text = "" if segment.block in varied else segment.text
        for sample, stand_in in noise.items():
            text = text.replace(sample, stand_in)
        return segment if text == segment.text else segment._replace(text=text)

    return replace(prefix, segments=tuple(map(disguised, prefix.segments)))


def _turns_that_show_trimming(layout: Layout) -> int:
    conversation = conversation_of(layout)
    if conversation and conversation.trim is not Trim.APPEND:
        return conversation.window + _USUAL_TURNS + 1
    return max(_USUAL_TURNS, min(designed_moment(layout).turn + 1, 2 * _USUAL_TURNS))


def _moments(layout: Layout, traffic: Traffic) -> list[Moment]:
    turns = min(traffic.turns, _turns_that_show_trimming(layout))
    first_turn = max(turns - _MOST_TURNS, 0)
    at_once = min(traffic.burst, _MOST_AT_ONCE)
    starts = 2 if turns > 2 * _USUAL_TURNS else 3 if turns * at_once > 2 else 6
    starts_a_day = traffic.calls_per_day / traffic.turns / traffic.burst
    wait = open_seconds(traffic) / starts_a_day if starts_a_day > 1 else DAY / starts_a_day
    uneven = (1.0,) if traffic.spacing is Spacing.EVEN else _UNEVEN

    # Begun just before the fastest clock ticks, so that the run sees it change.
    rates = [*(v.rate for v in layout.variables), *(block.rate for block in layout.blocks)]
    tick = min((r.seconds for r in rates if r and r.changes is Changes.CLOCK), default=0)
    at = max(tick - wait * uneven[0] * 1.5, 0.0)
    moments = []
    for start in range(starts):
        for number in range(start * at_once, (start + 1) * at_once):
            moment = Moment(at, start % traffic.users, number)
            for turn in range(turns):
                if turn >= first_turn:
                    moments.append(moment)
                moment = moment.next_turn(traffic.gap_seconds * uneven[turn % len(uneven)])
        at += wait * uneven[start % len(uneven)]
    return sorted(moments, key=lambda moment: moment.at)
