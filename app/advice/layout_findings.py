"""A layout's findings: each cause once for all its targets, priced by the fix that cures it."""

from collections.abc import Sequence
from dataclasses import replace

from cachewright.app.advice.case import Case
from cachewright.app.advice.divergence import How
from cachewright.app.advice.examiner import Cause, Examiner
from cachewright.app.advice.findings import DRIFT, Code, Finding, Fix, Severity, ranked
from cachewright.app.advice.fixes import as_variables, candidate_fixes
from cachewright.app.advice.likely import suggestions
from cachewright.app.advice.rehearsal import rehearse, traffic_for
from cachewright.app.advice.sentences import culprit, finding_of, name_in
from cachewright.app.advice.text_changes import drift_of, excerpt_of, finest_changes
from cachewright.app.cache.mechanisms import minimum_of
from cachewright.app.catalog.model import Route
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.progress import report_progress
from cachewright.app.core.target import CacheMode
from cachewright.app.layout.document import Block, Layout
from cachewright.app.layout.edits import set_variable, update_block
from cachewright.app.layout.variables import NEVER, Changes, Mention, Variable, mentions
from cachewright.app.tokens.counter import Counter
from cachewright.app.traffic.bill import Bill, monthly_bill

# Of the input bill. A fix that saves less is a note, and then not worth mentioning.
_WORTH_A_WARNING, _WORTH_A_NOTE = 0.1, 0.01
_HARDLY_A_HIT = 0.05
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
        if not any(cause.loss.how is How.REFUSED for cause in causes):
            causes = [*causes, *_refused_when_empty(layout, route, counter)]
        for cause in _root_causes(layout, route, causes):
            code, refused = cause.loss.code, cause.loss.how is How.REFUSED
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


def _refused_when_empty(layout: Layout, route: Route, counter: Counter) -> list[Cause]:
    """A variable that is only sometimes empty may leave a breakpoint on nothing."""
    emptied = layout
    for variable in layout.variables:
        if "" in variable.samples:
            emptied = set_variable(emptied, Variable(variable.name, NEVER, ("",)))
    if emptied == layout:
        return []
    examiner = Examiner()
    examiner.add(next(rehearse(emptied, route, counter)))
    return [cause for cause in examiner.causes() if cause.loss.code is Code.UNMARKABLE_BLOCK]


def _root_causes(layout: Layout, route: Route, causes: list[Cause]) -> list[Cause]:
    for cause in causes:
        blamed = _blamed(layout, cause)
        if blamed and (drift := drift_of(layout.variable(blamed.name).samples)):
            cause.loss = cause.loss._replace(code=drift)
    codes = {cause.loss.code for cause in causes}
    symptoms = set()
    if Code.VARIABLE_IN_PREFIX in codes:  # its fix places the breakpoint too
        symptoms.add(Code.NO_BREAKPOINT)
    if not codes.isdisjoint(DRIFT):
        symptoms.add(Code.WRITE_NEVER_READ)
    if Code.COLD_FAN_OUT in codes or route.target.keep_warm:
        symptoms.add(Code.EXPIRES_BETWEEN_CALLS)
    return [cause for cause in causes if cause.loss.code not in symptoms]


def _block_of(layout: Layout, cause: Cause) -> Block:
    return layout.block(culprit(cause).block or layout.blocks[0].id)


def _blamed(layout: Layout, cause: Cause) -> Mention | None:
    """The variable nearest to where two calls first differ."""
    if cause.loss.code not in (Code.VARIABLE_IN_PREFIX, *DRIFT):
        return None
    block = _block_of(layout, cause)
    at = cause.loss.change.start if cause.loss.change else 0
    changing = [
        m for m in mentions(block.text) if layout.variable(m.name).rate.changes is not Changes.NEVER
    ]
    return min(changing, key=lambda m: abs(_filled_at(layout, block, m) - at), default=None)


def _described(layout: Layout, cause: Cause, calls: int) -> Finding:
    """In terms of the layout's own blocks and variables, not of the calls that were made up."""
    block, blamed = _block_of(layout, cause), _blamed(layout, cause)
    span = excerpt = what = None
    if blamed:
        span = blamed.start, blamed.end
        excerpt = excerpt_of(block.text, *span)
        what = f"{excerpt.now} {layout.variable(blamed.name).rate.clause}"
    elif block.rate:
        what = f"It {block.rate.clause}"
    finding = finding_of(cause, calls, lambda segment: name_in(layout, segment), what)
    if blamed and finding.code in DRIFT:
        was, now = (*layout.variable(blamed.name).samples, "", "")[:2]
        start, end, old_start, old_end = (*finest_changes(was, now), (0, 0, 0, 0))[0]
        filled = block.text[: blamed.start] + now + block.text[blamed.end :]
        shown = blamed.start + start, blamed.start + end
        excerpt = excerpt_of(filled, *shown, was[old_start:old_end])
    elif finding.code is Code.SETTINGS_CHANGED:
        excerpt = finding.excerpt
    return replace(finding, span=span, excerpt=excerpt, lines=(), where=finding.where.strip("“”"))


def _priced(layout: Layout, causes: list[tuple[Cause, int]], counter: Counter) -> Finding | None:
    cause, routes = causes[0][0], [each.call.route for each, _ in causes]
    code, block = cause.loss.code, _block_of(layout, cause)
    missing = minimum_of(routes[0]) - cause.loss.size if cause.tokens else 0
    bill = bill_for(layout, routes[0].target.id, counter)
    fixes, share = _best_fixes(code, Case(layout, routes, block, missing), bill, counter)
    models = tuple(dict.fromkeys(route.label for route in routes))
    finding = replace(_described(layout, *causes[0]), models=models, fixes=fixes)
    if finding.severity is Severity.ERROR:
        return finding
    if code is Code.BELOW_MINIMUM and cause.loss.how is How.SHARES_BLOCK and bill.hit_rate > 0.1:
        return None  # a conversation soon outgrows it

    if code is Code.BELOW_MINIMUM and (unseen := _without_samples(layout, block)):
        return replace(
            finding,
            severity=Severity.NOTE,
            headline=f"{unseen} needs a sample",
            message=f"Without one it counts as a word or two, so the prompt seems too short to "
            f"cache on {models[0]}.",
            advice="Add a sample of its real size.",
            cost=None,
            fixes=(),
        )

    cost = fixes[0].saving if fixes else finding.cost
    if code is Code.VARIABLE_IN_PREFIX and not fixes:  # it cannot move, so price it held still
        share, cost = _gain(bill, bill_for(_held(layout, block), routes[0].target.id, counter))
    proven = bool(fixes) or code in (Code.VARIABLE_IN_PREFIX, *_NEEDS_PROOF)
    volume_known = bool(layout.traffic and layout.traffic.volume_known)
    severity = finding.severity
    if code in DRIFT:
        severity = Severity.WARNING
    elif cause.loss.how is How.DROPPED and not fixes:
        severity = Severity.NOTE  # a longer history would cost more than its hits save
    elif proven and share < _WORTH_A_NOTE and code is not Code.BELOW_MINIMUM:
        if not _never_hits(bill, routes[0]):
            return None
        # A second cause may hide the gain, or nothing helps: either way, say why it misses.
        severity = Severity.NOTE if code in _NEEDS_PROOF else severity
        cost = finding.cost
    elif proven:
        # What more breakpoints would add to a working cache depends on traffic that is a guess.
        guess = code is Code.NO_BREAKPOINT and not volume_known and bill.hit_rate > 0.6
        severity = Severity.WARNING if share >= _WORTH_A_WARNING and not guess else Severity.NOTE
    monthly = cost * bill.calls / 1_000 if cost is not None and volume_known else None
    return replace(finding, severity=severity, cost=cost, monthly_cost=monthly)


def _without_samples(layout: Layout, last: Block) -> str | None:
    """A variable up to this block that may stand for a long text, as in imported code."""
    blocks = (b for b in layout.blocks[: layout.index(last.id) + 1] if b.enabled)
    variables = (layout.variable(name) for block in blocks for name in block.variable_names)
    unseen = (v for v in variables if not v.samples and v.rate == NEVER)
    return next((f"{{{{{variable.name}}}}}" for variable in unseen), None)


def _never_hits(bill: Bill, route: Route) -> bool:
    return bill.hit_rate < _HARDLY_A_HIT and route.mode is not CacheMode.OFF


def _held(layout: Layout, block: Block) -> Layout:
    for name in block.variable_names:
        layout = set_variable(layout, replace(layout.variable(name), rate=NEVER))
    return update_block(layout, block.id, rate=None)


def _gain(before: Bill, after: Bill) -> tuple[float, float | None]:
    """The share of the input bill that is saved, and the USD per 1,000 calls."""
    share = 1 - after.weight / (before.weight or 1)
    if before.total is None or after.total is None:
        return share, None
    return share, (before.total - after.total) * 1_000 / before.calls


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
        share, saving = _gain(before, after)
        masked = code is Code.SETTINGS_CHANGED and _never_hits(before, case.route)
        if before.refusal or share > 1e-6 or code in (*DRIFT, Code.UNMARKABLE_BLOCK) or masked:
            priced.append((share, replace(fix, saving=saving), bool(after.refusal)))
    # Last come those that leave another refusal, or change what the model is told.
    priced.sort(key=lambda entry: (entry[2], entry[1].rewords, -round(entry[0], 3)))
    best: dict[str, Fix] = {}
    for _, fix, _ in priced:
        best.setdefault(fix.label, fix)
    return tuple(best.values()), priced[0][0] if priced else 0.0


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
