"""Two requests side by side: where the prefix breaks on each target."""

from collections.abc import Callable
from dataclasses import replace

from cachewright.app.advice.divergence import changed_settings, setting_value
from cachewright.app.advice.earlier import Call
from cachewright.app.advice.examiner import Examiner
from cachewright.app.advice.findings import Severity, ranked
from cachewright.app.advice.sentences import finding_of, name_in
from cachewright.app.advice.text_changes import marked_runs
from cachewright.app.analysis.cache_map import moments
from cachewright.app.analysis.check_jobs import Break, Diff
from cachewright.app.analysis.check_log import path_of
from cachewright.app.analysis.engine import shared_counter, usable_routes
from cachewright.app.analysis.map_rows import View
from cachewright.app.analysis.playing import Player
from cachewright.app.cache.mechanisms import open_cache
from cachewright.app.catalog.model import Route
from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Prefix, Segment
from cachewright.app.core.request import Request
from cachewright.app.importers.problems import Problem
from cachewright.app.importers.requests import read_requests
from cachewright.app.importers.sources import Source
from cachewright.app.layout.document import Layout
from cachewright.app.layout.values import TURN_GAP_SECONDS
from cachewright.app.wire.adopt import layout_from_request
from cachewright.app.wire.compile import compile_prefix


def diff_calls(layout: Layout, view: View) -> Diff:
    counter, breaks = shared_counter(), []
    for route in usable_routes(layout.targets):
        first, second = (compile_prefix(layout, route, counter, m) for m in moments(layout, view))
        breaks.append(_break(route, first, second, lambda segment: name_in(layout, segment)))
    second_name = "Another user’s call" if view is View.OTHER_USER else "The same user’s next call"
    return Diff(("One call", second_name), tuple(breaks))


def diff_requests(
    source: Source, name: str, layout: Layout, wanted: tuple[int, ...], by_line: bool
) -> Diff:
    """Two requests of a log, by number or line: as sent, then on the layout's other targets."""
    found: list[tuple[int, Request] | None] = [None, None]
    count = 0
    for count, request in enumerate(read_requests(source, name, []), 1):
        place = request.line if by_line else count
        sides = [side for side in (0, 1) if wanted[side] == place and not found[side]]
        for side in sides[:1] if by_line else sides:  # one line may hold several
            found[side] = count, request
        if found[0] and found[1]:
            break
    else:
        raise UserError(f"{name} has no request after number {count:,}.")
    numbers, requests = (found[0][0], found[1][0]), (found[0][1], found[1][1])
    counter = shared_counter()
    played = [Player(counter).play(request, 0.0) for request in requests]
    if isinstance(played[0], Problem) or isinstance(played[1], Problem):
        raise UserError(next(str(each) for each in played if isinstance(each, Problem)))
    sent = played[1].route
    breaks = [_break(sent, played[0].prefix, played[1].prefix, path_of)]
    if others := [r for r in usable_routes(layout.targets) if r.model.family != sent.model.family]:
        adopted = [replace(layout_from_request(r), targets=layout.targets) for r in requests]
        for route in others:
            first, second = (compile_prefix(each, route, counter) for each in adopted)
            breaks.append(_break(route, first, second, path_of))
    names = [f"Request {n:,}, line {r.line:,}" for n, r in zip(numbers, requests, strict=True)]
    return Diff((names[0], names[1]), tuple(breaks), numbers)


def _break(route: Route, old: Prefix, new: Prefix, name_of: Callable[[Segment], str]) -> Break:
    cache, examiner = open_cache(route), Examiner()
    for prefix, at in ((old, 0.0), (new, TURN_GAP_SECONDS)):
        call = Call(route, prefix, at, cache.call(prefix, at))
        examiner.add(call)
    outcome = call.outcome
    findings = ranked(finding_of(cause, 2, name_of) for cause in examiner.causes())
    verdict = "Nothing that the two calls share is lost."
    if findings and (findings[0].severity is not Severity.NOTE or findings[0].tokens):
        verdict = findings[0].message
    elif not outcome.read:
        verdict = "The two calls share too little for this target to cache."
    same = call.shared_tokens
    result = Break(route.label, None, new.tokens, same, outcome.read, new.estimated, verdict)
    if call.shared >= min(len(old.segments), len(new.segments)):
        return result

    was, now = old.segments[call.shared], new.segments[call.shared]
    where, texts = name_of(now), [s.text or f"({s.content})" for s in (was, now)]
    if settings := changed_settings(old, new, now.section):
        where, texts = settings[0], [setting_value(prefix, settings[0]) for prefix in (old, new)]
    first, second, equal = marked_runs(*texts)
    if not settings and new.count:
        same += min(new.count(now.text[:equal]), now.tokens)
    return result._replace(where=where, same=max(same, outcome.read), first=first, second=second)
