"""The job behind the Design page: one call of a layout, through every target's cache."""

import json
from collections import Counter as Tally
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from cachewright.app.analysis.engine import route_of, shared_counter, try_routes
from cachewright.app.analysis.map_changes import CallPair
from cachewright.app.analysis.map_rows import CacheMap, Row, State, View
from cachewright.app.analysis.map_spans import Call, flags_of, spans_of
from cachewright.app.cache.mechanisms import open_cache
from cachewright.app.cache.outcome import Outcome
from cachewright.app.catalog.cost import cost_of, uncached_cost
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.catalog.options import option_notes, priced_for
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Prefix
from cachewright.app.core.progress import report_progress
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Layout
from cachewright.app.layout.parts import conversation_of, designed_moment
from cachewright.app.layout.values import TURN_GAP_SECONDS, Moment, identity
from cachewright.app.layout.variables import Changes, Rate
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.compile import compile_prefix, prefix_of
from cachewright.app.wire.render import Rendered, render

_HOUR = 3_600


def cache_map(layout: Layout, view: View = View.REPEAT, estimate: bool = False) -> CacheMap:
    """With `estimate`, no tokenizer is loaded: the answer comes at once, however long the text."""
    counter = Counter(estimate=True) if estimate else shared_counter()
    pair = CallPair(layout, *moments(layout, view))
    routes, rows = try_routes(layout.targets), []
    for done, target in enumerate(layout.targets):
        if isinstance(route := routes[target.id], UserError):
            rows.append(_unreachable(target, route))
            continue
        report_progress(done / len(routes), f"Counting tokens for {route.label}")
        row = Row(route.target.id, route.label, route.model.tokenizer)
        try:
            row = _row(row, layout, route, view, counter, pair)
        except UserError as error:
            row = replace(row, problem=str(error))
        if layout.baseline and not estimate:
            row = replace(row, baseline_cost=_baseline_cost(layout.baseline, route, view, counter))
        rows.append(row)
    return CacheMap(view, tuple(rows), {b.id: b.name for b in layout.blocks}, estimate)


def _unreachable(target: Target, error: UserError) -> Row:
    model = load_catalog().model(target.model)
    return Row(target.id, target.name or model.name, model.tokenizer, str(error))


def moments(layout: Layout, view: View) -> tuple[Moment, Moment]:
    """The call that warms the cache, and the call that is shown: the editor's, where it can be."""
    now = designed_moment(layout)
    if view is View.OTHER_USER:
        rates = [*(v.rate for v in layout.variables), *(block.rate for block in layout.blocks)]
        drawn = [r for r in rates if r and r.changes is Changes.ONE_OF and r.count > 1]
        others = [now._replace(user=1, conversation=number) for number in range(1, 100)]
        # Another user seldom shares a tenant or document, so show one who does not.
        return min(
            others, key=lambda m: sum(identity(r, m) == identity(r, now) for r in drawn)
        ), now
    if now.turn:
        return now.at_turn(now.turn - 1), now
    if conversation_of(layout) and view is View.REPEAT:
        return now, now.next_turn()
    return now.next_turn(), now


def _calls(
    layout: Layout, route: Route, view: View, counter: Counter
) -> tuple[Rendered, Prefix, Prefix, Outcome]:
    """The shown call's body, the earlier call's prefix, its own, and what the cache makes of it."""
    before, now = moments(layout, view)
    cache = open_cache(route, layout.assumptions)
    rendered = render(layout, route, now)
    earlier = prefix = prefix_of(rendered, route, counter)
    if view is not View.FIRST:
        earlier = compile_prefix(layout, route, counter, before)
        cache.call(earlier, 0.0)
    return rendered, earlier, prefix, cache.call(prefix, TURN_GAP_SECONDS)


def _row(
    row: Row, layout: Layout, route: Route, view: View, counter: Counter, pair: CallPair
) -> Row:
    rendered, earlier, prefix, outcome = _calls(layout, route, view, counter)
    route = priced_for(route, rendered.request.body)
    counts: Tally[str] = Tally()
    for segment in prefix.segments:
        if segment.block:
            counts[segment.block] += segment.tokens
    model, usage = route.model, outcome.usage()
    notes = [f"Not counted: {what}" for what in prefix.missing]
    notes += [note.removesuffix(".") for note in option_notes(route)]
    if route.mode is CacheMode.OFF and outcome.breakpoints:
        notes.append("This model caches even with caching switched off")
    if route.mechanism is Mechanism.GEMINI_EXPLICIT and outcome.read and not outcome.created:
        notes.append("Storage is billed apart, by the hour")
    if model.context_window and prefix.tokens > model.context_window:
        notes.append(f"Too long for the context window of {model.context_window:,} tokens")
    row = replace(
        row,
        problem=outcome.refusal.message if outcome.refusal else None,
        counts=dict(counts),
        tokens=prefix.tokens,
        estimated=prefix.estimated,
        reported=prefix.reported,
        error=prefix.error,
        minimum=model.minimum,
        minimum_assumed_from=model.minimum_assumed_from,
        hit_chance=outcome.hit_chance if outcome.read else 1.0,
        cost=None if outcome.refusal else cost_of(usage, model.rates).input,
        uncached_cost=uncached_cost(usage, model.rates).input,
        notes=(*notes, *rendered.dropped),
    )
    changed = set(prefix.settings) ^ set(earlier.settings)
    call = Call(route, view, prefix, outcome, row, min((s.name for s in changed), default=None))
    stretches = list(pair.stretches(earlier, prefix))
    spans = tuple(spans_of(call, stretches))
    changing = (stretch.block for stretch in stretches if stretch.change and not changed)
    culprit = next(changing, None) if any(span.stranded for span in spans) else None
    flags = tuple(flags_of(call, layout, rendered.idle_breakpoints))
    read = {span.block for span in spans if span.state is State.READ}
    row = replace(row, notes=(*row.notes, *islice(_fast_clocks(layout, read), 1)))
    return replace(row, spans=spans, flags=flags, culprit=culprit)


def _fast_clocks(layout: Layout, read: set[str | None]) -> Iterator[str]:
    """The two calls fall within one tick, which much real traffic will not."""
    fast = [variable for variable in layout.variables if _is_fast(variable.rate)]
    for block in (block for block in layout.blocks if block.id in read):
        rates = {f"{{{{{v.name}}}}}": v.rate for v in fast if v.name in block.variable_names}
        if block.rate and _is_fast(block.rate):
            rates[f"“{block.name}”"] = block.rate
        for what, rate in rates.items():
            yield f"{what} {rate.clause}, and the call after that reads less"


def _is_fast(rate: Rate) -> bool:
    return rate.changes is Changes.CLOCK and rate.seconds < _HOUR


@lru_cache(maxsize=32)
def _baseline_cost(baseline: Layout, route: Route, view: View, counter: Counter) -> float | None:
    """A target that the baseline also has is priced with the settings it had then."""
    if isinstance(earlier := try_routes(baseline.targets).get(route.target.id), Route):
        route = earlier
    try:
        rendered, _, _, outcome = _calls(baseline, route, view, counter)
    except UserError:
        return None
    rates = priced_for(route, rendered.request.body).model.rates
    return None if outcome.refusal else cost_of(outcome.usage(), rates).input


def request_body(layout: Layout, target_id: str, view: View) -> tuple[str, str]:
    """The body of the call that the map shows, and a line on where it goes and what it omits."""
    route = route_of(layout, target_id)
    rendered = render(layout, route, moments(layout, view)[1])
    request = rendered.request
    text = json.dumps(request.body, indent=2, ensure_ascii=False)
    if request.cache_object:
        text = f"{json.dumps(request.cache_object, indent=2, ensure_ascii=False)}\n\n{text}"
    first = ["The first body creates the cache object."] if request.cache_object else []
    return text, " ".join([*first, *rendered.dropped])
