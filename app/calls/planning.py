"""Working out every request of an experiment, what it should report and what it can cost."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from cachewright.app.cache.mechanisms import lives_of, open_cache
from cachewright.app.cache.outcome import Case, Effect, Miss, Outcome
from cachewright.app.calls.cold_start import disclosure, render_cold
from cachewright.app.calls.owners import new_id
from cachewright.app.calls.runs import Call, Column, Experiment, Forecast, Plan, Run, Trial
from cachewright.app.calls.schedule import BEFORE, Step, waves
from cachewright.app.catalog.cost import cost_of
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.catalog.options import option_notes, priced_for
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Lifetime, Prefix
from cachewright.app.core.progress import report_progress
from cachewright.app.core.request import Api, Request
from cachewright.app.core.usage import Basis, Usage
from cachewright.app.core.wording import tokens
from cachewright.app.layout.document import Layout
from cachewright.app.layout.file import dump_layout
from cachewright.app.layout.measured import fingerprint
from cachewright.app.layout.parts import conversation_of
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.compile import prefix_of
from cachewright.app.wire.render import Rendered, render

_MOST_A_TARGET = 200
_WAVE_SECONDS = 2.0  # assumed between calls; a write is readable halfway through
_SLOW_CALL_SECONDS = 15
_OBJECT_SECONDS = 300  # a Gemini cache object's life, unless the run or the layout says otherwise
_EXACT_MARGIN, _ESTIMATE_MARGIN = 0.05, 0.3
_BILLED_WRITES = (Mechanism.ANTHROPIC, Mechanism.OPENAI_BREAKPOINTS)
_MISSES = {
    Miss.EXPIRED: "The wait is longer than the entry's lifetime.",
    Miss.NOT_READY: "The entry is not readable until the first reply starts.",
    Miss.OUT_OF_REACH: "The earlier entry is further back than the provider looks.",
}


class _Planned(NamedTuple):
    call: Call
    request: Request
    untagged: tuple[Request, int] | None


def plan_run(layout: Layout, experiment: Experiment, counter: Counter) -> Plan:
    if not any(block.enabled for block in layout.blocks):
        raise UserError("There is nothing to send. Add a block on the Design page.")
    if not layout.targets:
        raise UserError("There is nowhere to send it. Add a target, or tick one.")
    schedule = waves(layout, experiment)
    if sum(map(len, schedule)) * experiment.rounds > _MOST_A_TARGET:
        raise UserError(
            f"A run makes at most {_MOST_A_TARGET} calls to a target. Use fewer calls or rounds."
        )
    columns: list[Column] = []
    planned: list[_Planned] = []
    for index, route in enumerate(load_catalog().routes(layout.targets)):
        notes = _general_notes(layout, experiment, route)
        try:
            planned += list(_column(index, route, schedule, experiment, counter, notes))
            prompt = fingerprint(layout, route.target.id)
            columns.append(Column(route, tuple(dict.fromkeys(notes)), prompt=prompt))
        except UserError as error:
            columns.append(Column(route, problem=str(error)))
    run = Run(new_id(), layout.title, experiment, tuple(columns), tuple(p.call for p in planned))
    untagged = {number: p.untagged for number, p in enumerate(planned) if p.untagged}
    return Plan(run, tuple(p.request for p in planned), dump_layout(layout), untagged)


def can_diagnose(route: Route) -> bool:
    pair = route.api, route.mechanism
    offered = (Api.MESSAGES, Mechanism.ANTHROPIC), (Api.RESPONSES, Mechanism.OPENAI_BREAKPOINTS)
    return route.platform == "first_party" and pair in offered


def _general_notes(layout: Layout, experiment: Experiment, route: Route) -> list[str]:
    warm = "Cold start is off, so a call may read what another arm or run wrote."
    notes = [disclosure(route) if experiment.start_cold else warm]
    if experiment.trial is Trial.CONVERSATION and not conversation_of(layout):
        notes.append("The layout has no conversation, so its question is kept as history.")
    if experiment.diagnose and can_diagnose(route) and route.api is Api.RESPONSES:
        notes.append("OpenAI is allowed to store these requests, to diagnose misses against them.")
    return notes


def _column(
    index: int,
    route: Route,
    schedule: list[list[Step]],
    experiment: Experiment,
    counter: Counter,
    notes: list[str],
) -> Iterator[_Planned]:
    lasts = sum(_SLOW_CALL_SECONDS + wave[0].wait for wave in schedule)
    arms = {step.arm: step.layout for wave in schedule for step in wave}
    routes = {arm: _route_of(arm, layout, route, lasts) for arm, layout in arms.items()}
    for round_ in range(experiment.rounds):
        salts = {arm: secrets.token_hex(4) for arm in arms}
        caches = {arm: open_cache(routes[arm], arms[arm].assumptions) for arm in arms}
        earlier: dict[str, Prefix] = {}
        at = 0.0
        for number, wave in enumerate(schedule, round_ * len(schedule)):
            report_progress(number / len(schedule) / experiment.rounds, f"Planning {route.label}")
            at += _WAVE_SECONDS + wave[0].wait
            for step in wave:
                own, salt = routes[step.arm], salts[step.arm] if experiment.start_cold else None
                rendered, limit = _rendered(step, own, salt, experiment.max_output)
                prefix = prefix_of(rendered, own, counter)
                outcome = caches[step.arm].call(prefix, at, at + _WAVE_SECONDS / 2)
                priced = priced_for(own, rendered.request.body)
                notes += [*_call_notes(rendered, prefix, outcome), *option_notes(priced)]
                reason = _reason(step.layout, earlier.get(step.arm), prefix, outcome)
                earlier[step.arm] = prefix
                forecast = _forecast(priced, prefix, outcome, limit, reason)
                place = index, step.arm, round_, step.label, number
                call = Call(*place, step.opens, step.wait, forecast)
                first = step.opens and not round_
                untagged = _untagged(step, own, prefix, counter) if first else None
                yield _Planned(call, rendered.request, untagged)


def _route_of(arm: str, layout: Layout, route: Route, lasts: float) -> Route:
    """The baseline keeps its own cache settings, and a cache object lives no longer than needed."""
    target = route.target
    if arm == BEFORE and (old := next((t for t in layout.targets if t.id == target.id), None)):
        target = replace(target, mode=old.mode, lifetime=old.lifetime)
        route = load_catalog().route(target)
    if route.mechanism is Mechanism.GEMINI_EXPLICIT:
        long = any(
            b.breakpoint and b.breakpoint.lifetime_on(target.id) is Lifetime.LONG
            for b in layout.blocks
        )
        designed = lives_of(route)[Lifetime.LONG if long else Lifetime.SHORT].seconds
        target = replace(target, cache_seconds=round(min(designed, max(lasts, _OBJECT_SECONDS))))
    return replace(route, target=target)


def _rendered(step: Step, route: Route, salt: str | None, limit: int) -> tuple[Rendered, int]:
    """With a short output limit, and the most output that the request can then be billed for."""
    settings = step.layout.settings
    if route.api is Api.MESSAGES and (settings.thinking or "").isdecimal():
        limit += int(settings.thinking or 0)  # changing the budget would change the cache
    limit = min(limit, settings.max_output or limit)
    layout = replace(step.layout, settings=replace(settings, max_output=limit))
    moment = step.moment
    rendered = render_cold(layout, route, moment, salt) if salt else render(layout, route, moment)
    body = rendered.request.body
    if "max_tokens" in body and "max_completion_tokens" in body:  # the setting holds only one
        body = body | {"max_tokens": limit, "max_completion_tokens": limit}
        rendered = replace(rendered, request=replace(rendered.request, body=body))
    config = body.get("generationConfig") or body.get("generation_config") or {}
    asked = body.get("n") or config.get("candidateCount") or config.get("candidate_count")
    replies = asked if isinstance(asked, int) else 1
    return rendered, max(limit, body.get("max_output_tokens") or 0) * replies


def _untagged(
    step: Step, route: Route, tagged: Prefix, counter: Counter
) -> tuple[Request, int] | None:
    """So that the provider's count of the tagged request can stand for the layout's own."""
    rendered = render(step.layout, route, step.moment)
    own = prefix_of(rendered, route, counter).segments
    if len(own) != len(tagged.segments):
        return None
    count = partial(counter.count, tokenizer=route.model.tokenizer)
    pairs = zip(tagged.segments, own, strict=True)
    return rendered.request, sum(count(a.text) - count(b.text) for a, b in pairs if a.key != b.key)


def _call_notes(rendered: Rendered, prefix: Prefix, outcome: Outcome) -> Iterator[str]:
    yield from rendered.dropped
    if outcome.refusal:
        yield f"Expect a refusal. {outcome.refusal.message}"
    if prefix.missing:
        yield f"Left out of the cost, since it cannot be counted: {'; '.join(prefix.missing)}."
    if rendered.request.api is Api.RESPONSES and rendered.request.body.get("conversation"):
        yield "OpenAI adds these calls to the stored conversation that the request names."
    if rendered.request.cache_object:
        yield "A Gemini cache object is made for this run, and deleted when the run ends."


def _forecast(route: Route, prefix: Prefix, outcome: Outcome, limit: int, reason: str) -> Forecast:
    usage = outcome.usage()
    low, high = (outcome.usage(case).read or 0 for case in (Case.FEWEST_HITS, Case.MOST_HITS))
    margin = 1 + max(prefix.error, _ESTIMATE_MARGIN if prefix.estimated else _EXACT_MARGIN)
    size, stored = outcome.input_tokens * margin, outcome.stored_token_hours * margin
    plain = Usage(Basis.PREDICTED, size, 0, 0, 0, limit, stored, outcome.created * margin)
    dearest = [plain]
    if route.mechanism in _BILLED_WRITES or usage.written:
        for lifetime in {point.lifetime for point in outcome.breakpoints}:
            long = size * (lifetime is Lifetime.LONG)
            dearest.append(replace(plain, write_short=size - long, write_long=long))
    costs = [cost_of(case, route.model.rates).total for case in dearest]
    worst = None if None in costs else max(cost or 0 for cost in costs)
    cost = cost_of(usage, route.model.rates).input
    unknown = bool(prefix.missing or route.unpriced_options)
    return Forecast(usage, low, high, cost, worst, prefix.estimated, unknown, prefix.error, reason)


def _reason(layout: Layout, earlier: Prefix | None, prefix: Prefix, outcome: Outcome) -> str:
    """Our own account of where reading has to stop."""
    if outcome.miss:
        return _MISSES[outcome.miss]
    points = outcome.breakpoints
    if points and all(point.effect is Effect.BELOW_MINIMUM for point in points):
        return "The prefix is under this model's minimum, so nothing is cached."
    if earlier is None:
        return ""
    if changed := [setting.name for setting in prefix.settings if setting not in earlier.settings]:
        return f"The {changed[0]} setting differs from the call before."
    same = 0
    for old, new in zip_longest(earlier.segments, prefix.segments):
        if old is None or new is None:
            return "It only adds to the call before."
        if old.key != new.key:
            where = f"“{layout.block(new.block).name}”" if new.block else "the provider's own text"
            shared = tokens(same, estimated=prefix.estimated)
            return f"It first differs from the call before in {where}, after {shared} tokens."
        same += new.tokens
    return "It is identical to the call before."
