"""A layout's findings: each cause once for all its targets, priced by the fix that cures it."""

from collections.abc import Sequence
from dataclasses import replace

from cachewright.app.advice.divergence import How
from cachewright.app.advice.examiner import Cause, Examiner
from cachewright.app.advice.findings import Code, Excerpt, Finding, Fix, Severity, ranked
from cachewright.app.advice.fixes import Case, as_variables, candidate_fixes
from cachewright.app.advice.likely import suggestions
from cachewright.app.advice.rehearsal import rehearse, traffic_for
from cachewright.app.advice.sentences import culprit, finding_of, name_in
from cachewright.app.advice.text_changes import excerpt_of
from cachewright.app.catalog.model import Route
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.progress import report_progress
from cachewright.app.core.target import CacheMode
from cachewright.app.layout.document import Block, Layout
from cachewright.app.layout.parts import conversation_of
from cachewright.app.layout.variables import Changes, Mention, mentions
from cachewright.app.tokens.counter import Counter
from cachewright.app.traffic.bill import Bill, monthly_bill

# Of the input bill. A fix that saves less is a note, and then not worth mentioning.
_WORTH_A_WARNING, _WORTH_A_NOTE = 0.1, 0.01
_DRIFT = (Code.WHITESPACE_DRIFT, Code.KEY_ORDER, Code.TOOL_ORDER)
# The rehearsal is too short to prove these, so only a fix that saves money does.
_NEEDS_PROOF = (
    Code.NO_BREAKPOINT,
    Code.WRITE_NEVER_READ,
    Code.EXPIRES_BETWEEN_CALLS,
    Code.COLD_FAN_OUT,
)
_ANYWHERE = (Code.SETTINGS_CHANGED, Code.EXPIRES_BETWEEN_CALLS, Code.COLD_FAN_OUT)


def layout_findings(
    layout: Layout, routes: Sequence[Route], counter: Counter
) -> tuple[Finding, ...]:
    if not any(block.enabled for block in layout.blocks):
        return ()
    # A target with caching off beside others is there to be compared with.
    routes = [route for route in routes if route.mode is not CacheMode.OFF] or routes
    found: dict[tuple[object, ...], list[tuple[Cause, int]]] = {}
    for route in routes:
        examiner = Examiner()
        for call in rehearse(layout, route, counter):
            examiner.add(call)
        causes = examiner.causes()
        in_bursts = any(cause.loss.code is Code.COLD_FAN_OUT for cause in causes)
        for cause in causes:
            code, refused = cause.loss.code, cause.loss.how is How.REFUSED
            # Expiring ahead of a burst is the same cold start, and a plan to keep warm cures it.
            if code is Code.EXPIRES_BETWEEN_CALLS and (in_bursts or route.target.keep_warm):
                continue
            block = None if code in _ANYWHERE else culprit(cause).block
            size = cause.call.route.model.minimum if code is Code.BELOW_MINIMUM else 0
            found.setdefault((code, refused, block, size), []).append((cause, examiner.calls))
    findings = [_priced(layout, causes, counter) for causes in found.values()]
    notes = _likely(layout, routes[0], counter) if routes else []
    return ranked([*filter(None, findings), *notes])


def bill_for(layout: Layout, target_id: str, counter: Counter) -> Bill:
    """Simulated even where a hit rate was measured, since that says nothing of an edit."""
    target = next(target for target in layout.targets if target.id == target_id)
    traffic = replace(traffic_for(layout), measured=())
    return monthly_bill(layout, load_catalog().route(target), counter, traffic)


def _priced(layout: Layout, causes: list[tuple[Cause, int]], counter: Counter) -> Finding | None:
    cause, calls = causes[0]
    routes = [each.call.route for each, _ in causes]
    code, block = cause.loss.code, layout.block(culprit(cause).block or layout.blocks[0].id)
    what, span, excerpt = _blame(layout, block, cause)
    finding = finding_of(cause, calls, lambda segment: name_in(layout, segment), what)
    models = tuple(dict.fromkeys(route.label for route in routes))
    finding = replace(finding, models=models, span=span, lines=(), where=finding.where.strip("“”"))
    if code not in (*_DRIFT, Code.SETTINGS_CHANGED):
        finding = replace(finding, excerpt=excerpt)

    bill = bill_for(layout, routes[0].target.id, counter)
    fixes, share = _best_fixes(code, Case(layout, routes, block), bill, counter)
    if finding.severity is Severity.ERROR:
        return replace(finding, fixes=fixes)
    if fixes and (share >= _WORTH_A_NOTE or code in _DRIFT):
        costly = share >= _WORTH_A_WARNING or code in _DRIFT
        severity = Severity.WARNING if costly else Severity.NOTE
        finding = replace(finding, severity=severity, cost=fixes[0].saving, fixes=fixes)
    elif code in _NEEDS_PROOF or (code is not Code.BELOW_MINIMUM and (fixes or not finding.tokens)):
        return None
    elif code is Code.BELOW_MINIMUM and not finding.tokens:
        finding = replace(finding, cost=None)
    if finding.cost is None or not (layout.traffic and layout.traffic.volume_known):
        return finding
    return replace(finding, monthly_cost=finding.cost * bill.calls / 1_000)


def _best_fixes(
    code: Code, case: Case, before: Bill, counter: Counter
) -> tuple[tuple[Fix, ...], float]:
    """Those that help, the best first, and the share of the input bill that it saves."""
    priced = []
    candidates = candidate_fixes(code, case)
    for done, fix in enumerate(candidates):
        report_progress(done / len(candidates), "Pricing fixes")
        after = bill_for(fix.layout, case.route.target.id, counter)
        if after.refusal and (not before.refusal or after.refusal.code == code):
            continue
        share = 1 - _weight(after) / (_weight(before) or 1)
        if before.refusal or share > 1e-6 or code in _DRIFT:
            known = before.total is not None and after.total is not None
            saving = ((before.total or 0) - (after.total or 0)) * 1_000 / before.calls
            priced.append((share, replace(fix, saving=saving if known else None)))
    # One that changes what the model is told is offered, but never first. Ties go to the simplest.
    priced.sort(key=lambda entry: (entry[1].rewords, -round(entry[0], 3)))
    best: dict[str, Fix] = {}
    for _, fix in priced:
        best.setdefault(fix.label, fix)
    return tuple(best.values()), priced[0][0] if priced else 0.0


def _weight(bill: Bill) -> float:
    """The input bill; or where a price is unknown, a stand-in at the usual ratios."""
    usage, uncached = bill.expected.usage, bill.uncached.cost.input
    if uncached and (cost := bill.expected.cost.input) is not None:
        return cost / uncached * bill.uncached.usage.input_tokens
    writes = 1.25 * (usage.write_short or 0) + 2 * (usage.write_long or 0)
    return usage.plain + 0.1 * (usage.read or 0) + writes


def _blame(
    layout: Layout, block: Block, cause: Cause
) -> tuple[str | None, tuple[int, int] | None, Excerpt | None]:
    """What changes in the block and how often, with its place in the block's own text."""
    if cause.loss.code not in (Code.VARIABLE_IN_PREFIX, *_DRIFT):
        return None, None, None
    changing = [
        (mention, rate)
        for mention in mentions(block.text)
        if (rate := layout.variable(mention.name).rate).changes is not Changes.NEVER
    ]
    if not changing:
        rate = layout.rate_of(block)
        return None if block is conversation_of(layout) else f"It {rate.clause}", None, None
    at = cause.loss.change.start if cause.loss.change else 0
    mention, rate = min(changing, key=lambda entry: abs(_filled_at(layout, block, entry[0]) - at))
    excerpt = excerpt_of(block.text, mention.start, mention.end)
    return f"{excerpt.now} {rate.clause}", (mention.start, mention.end), excerpt


def _filled_at(layout: Layout, block: Block, mention: Mention) -> int:
    """About where the mention falls once those before it are filled."""
    earlier = [m for m in mentions(block.text) if m.start < mention.start]
    filled = sum(len("".join(layout.variable(m.name).samples[:1])) for m in earlier)
    return mention.start + filled - sum(m.end - m.start for m in earlier)


def _likely(layout: Layout, route: Route, counter: Counter) -> list[Finding]:
    """Only for a layout that has not yet said what changes, as one made from a single request."""
    if layout.traffic or any(len(variable.samples) > 1 for variable in layout.variables):
        return []
    call = next(rehearse(layout, route, counter))
    notes = []
    for note in suggestions(call, lambda segment: name_in(layout, segment)):
        if note.block and (found := as_variables(layout, layout.block(note.block))):
            fix, span = found
            where = note.where.strip("“”")
            notes.append(replace(note, where=where, span=span, lines=(), fixes=(fix,)))
    return notes
