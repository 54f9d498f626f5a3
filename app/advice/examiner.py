"""Watches a stream of calls, from a log or from a layout, and counts each root cause once."""

from dataclasses import dataclass, field

from cachewright.app.advice.divergence import How, divergence
from cachewright.app.advice.earlier import Call, EarlierCalls, Family
from cachewright.app.advice.findings import Code, Severity
from cachewright.app.advice.losses import Loss, is_disproved, losses_of
from cachewright.app.advice.unread_writes import UnreadWrites
from cachewright.app.cache.mechanisms import minimum_of
from cachewright.app.catalog.cost import rates_for
from cachewright.app.core.prefix import Section

# A loss is a warning if it is this much of each call that it affects, or this many tokens,
_SHARE_OF_CALL, _MANY_TOKENS = 0.15, 1_024
# and this much of what its prompt, and the whole stream, is billed for.
_SHARE_OF_PROMPT, _SHARE_OF_STREAM = 0.1, 0.005
_SHARE_WORTH_A_NOTE = 0.03
# One or two of these are a release, a second prompt warming up, or a quiet night.
_HARMLESS_ONCE = {
    Code.VARIABLE_IN_PREFIX,
    Code.SETTINGS_CHANGED,
    Code.NO_BREAKPOINT,
    Code.EXPIRES_BETWEEN_CALLS,
}
_ONCE_FOR_ALL_PLACES = {
    Code.TOOL_ORDER,
    Code.HISTORY_REWRITTEN,
    Code.CONTENT_MOVED,
    Code.SETTINGS_CHANGED,
    Code.LOOKBACK_EXCEEDED,
    Code.EXPIRES_BETWEEN_CALLS,
    Code.COLD_FAN_OUT,
}


@dataclass(slots=True)
class Cause:
    """Its loss and calls are those of its clearest instance."""

    loss: Loss
    call: Call
    earlier: Call | None
    requests: int = 0
    tokens: int = 0
    input_tokens: int = 0
    usd: float | None = 0.0
    families: set[Family] = field(default_factory=set)
    severity: Severity = Severity.NOTE


class Examiner:
    def __init__(self) -> None:
        self.calls = 0
        self._billed = 0.0
        self._earlier = EarlierCalls()
        self._writes = UnreadWrites()
        self._causes: dict[tuple[object, ...], Cause] = {}

    def add(self, call: Call) -> tuple[Code, ...]:
        """Calls come in time order. Returns what was wrong with this one."""
        outcome = call.outcome
        self.calls += call.weight
        self._billed += call.billed
        if not call.keys:
            return ()
        earlier = parting = None
        if not outcome.refusal and (earlier := self._earlier.add(call)):
            parting = divergence(call, earlier, self._earlier.is_fixture)
        self._writes.excuse(call.keys[: call.shared])
        lost = 0
        losses = [x for x in losses_of(call, earlier, parting) if not is_disproved(x, call)]
        for loss in losses:
            self._count(loss, call, earlier)
            call.rewritten |= loss.code is Code.HISTORY_REWRITTEN
            lost += loss.tokens
        written = outcome.write_short + outcome.write_long + outcome.created
        if 2 * max(lost, call.unforeseen) <= written:
            self._writes.add(call)
        elif earlier:
            self._writes.excuse(earlier.keys)
        return tuple(loss.code for loss in losses)

    def causes(self) -> list[Cause]:
        found = list(self._causes.values())
        for cause in found:
            of_its_kind = sum(c.requests for c in found if c.loss.code is cause.loss.code)
            cause.severity = self._severity(cause, of_its_kind)
        found += self._never_read()
        return [c for c in found if c.severity is not Severity.NOTE or self._is_worth_a_note(c)]

    def _count(self, loss: Loss, call: Call, earlier: Call | None) -> None:
        key: tuple[object, ...] = loss.code, loss.setting, loss.how is How.REFUSED
        if loss.code not in _ONCE_FOR_ALL_PLACES and loss.how is not How.REFUSED:
            segment = call.prefix.segments[loss.segment]
            # Paths in a conversation shift with every turn.
            place = segment.path if segment.section is Section.SYSTEM else segment.section
            key += (segment.block or place,)
        if (cause := self._causes.get(key)) is None:
            cause = self._causes[key] = Cause(loss, call, earlier)
        elif loss.tokens > 2 * cause.loss.tokens:
            cause.loss, cause.call, cause.earlier = loss, call, earlier
        cause.requests += call.weight
        cause.tokens += loss.tokens * call.weight
        cause.input_tokens += call.outcome.input_tokens * call.weight
        if loss.how is not How.REFUSED:
            cause.families.add(call.family)
        usd = _price(loss, call)
        cause.usd = None if usd is None or cause.usd is None else cause.usd + usd * call.weight

    def _severity(self, cause: Cause, of_its_kind: int) -> Severity:
        if cause.loss.how is How.REFUSED:
            return Severity.ERROR
        repeats = sum(family.calls - 1 for family in cause.families)
        if cause.loss.code is Code.BELOW_MINIMUM:  # a conversation soon outgrows the minimum
            chances = repeats + (cause.loss.how is not How.SHARES_BLOCK)
            habitual = 2 * cause.tokens > cause.loss.tokens * chances
        else:
            excusable = cause.loss.code in _HARMLESS_ONCE
            habitual = not excusable or of_its_kind > 2 or 2 * of_its_kind >= repeats
        billed = sum(family.billed for family in cause.families)
        costly = cause.tokens >= max(_SHARE_OF_PROMPT * billed, _SHARE_OF_STREAM * self._billed)
        return Severity.WARNING if habitual and costly and _is_large(cause) else Severity.NOTE

    def _is_worth_a_note(self, cause: Cause) -> bool:
        if cause.loss.code is Code.BELOW_MINIMUM:
            return True
        return cause.tokens >= _SHARE_WORTH_A_NOTE * cause.input_tokens

    def _never_read(self) -> list[Cause]:
        wasted = self._writes.wasted()
        examples = [w.example for w in sorted(wasted, key=lambda w: -w.tokens) if w.example]
        if not examples:
            return []
        call, loss = examples[0]
        premiums = [w.premium for w in wasted if w.premium is not None]
        cause = Cause(
            loss,
            call,
            None,
            sum(w.calls for w in wasted),
            sum(w.tokens for w in wasted),
            sum(w.input_tokens for w in wasted),
            sum(premiums) if len(premiums) == len(wasted) else None,
        )
        if _is_large(cause) and cause.tokens >= _SHARE_OF_PROMPT * self._billed:
            cause.severity = Severity.WARNING
        return [cause]


def _is_large(cause: Cause) -> bool:
    return cause.tokens >= min(_SHARE_OF_CALL * cause.input_tokens, _MANY_TOKENS * cause.requests)


def _price(loss: Loss, call: Call) -> float | None:
    """What the lost tokens cost above the price of reading them."""
    outcome = call.outcome
    rates = rates_for(call.route.model.rates, outcome.input_tokens)
    if loss.how is How.REFUSED or rates.input is None or rates.read is None:
        return None
    read = (
        max(loss.tokens, minimum_of(call.route)) if loss.code is Code.BELOW_MINIMUM else loss.tokens
    )
    long = min(loss.tokens, outcome.write_long)
    short = min(loss.tokens - long, outcome.write_short)
    paid = (
        long * (rates.write_long or rates.input)
        + short * (rates.write_short or rates.input)
        + (loss.tokens - long - short) * rates.input
    )
    return max(paid - read * rates.read, 0) * outcome.hit_chance / 1e6
