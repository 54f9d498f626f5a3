"""What one call pays for that it could have read, and the root cause of each part of that."""

from typing import NamedTuple

from cachewright.app.advice.divergence import Divergence, How
from cachewright.app.advice.earlier import Call
from cachewright.app.advice.findings import DRIFT, Code
from cachewright.app.advice.text_changes import Change
from cachewright.app.cache.mechanisms import lives_of, minimum_of
from cachewright.app.cache.outcome import Effect, Miss
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.core.prefix import Content, Lifetime

LEAST_TOKENS = 64  # fewer are the rest of a sentence, or a greeting that two users share
_WORTH_EXPLAINING = 256  # repeated tokens: far from a high minimum, yet one wonders why they miss
_KEPT = (Effect.READ, Effect.WRITTEN)
_MISSES = {
    Miss.EXPIRED: Code.EXPIRES_BETWEEN_CALLS,
    Miss.NOT_READY: Code.COLD_FAN_OUT,
    Miss.OUT_OF_REACH: Code.LOOKBACK_EXCEEDED,
}


class Loss(NamedTuple):
    code: Code
    segment: int
    tokens: int
    how: How = How.PLAIN
    change: Change | None = None
    setting: str = ""
    size: int = 0  # of the prefix concerned


def places_entries(route: Route) -> bool:
    """Whether breakpoints decide what is cached."""
    return route.mechanism.takes_markers or route.mechanism is Mechanism.GEMINI_EXPLICIT


def kept_tokens(call: Call) -> int:
    """How much of the call is in the cache afterwards."""
    return max([b.tokens for b in call.outcome.breakpoints if b.effect in _KEPT], default=0)


def losses_of(call: Call, earlier: Call | None, parting: Divergence | None) -> list[Loss]:
    outcome, shared = call.outcome, call.shared_tokens
    if refusal := outcome.refusal:
        at = len(call.keys) - 1 if refusal.segment is None else refusal.segment
        return [Loss(Code(refusal.code), at, 0, How.REFUSED)]

    losses = []
    minimum, marked = minimum_of(call.route), places_entries(call.route)
    explained = outcome.read
    if outcome.miss and outcome.missed_tokens > explained:
        size = outcome.missed_tokens
        if outcome.miss is not Miss.OUT_OF_REACH or kept_tokens(call) >= size:
            losses.append(
                Loss(_MISSES[outcome.miss], _ending(call, size), size - explained, size=size)
            )
            explained = size

    reusable = shared + (parting.head + parting.stranded if parting else 0)
    if reusable >= max(minimum, 1):
        unread = max(shared - explained, 0)
        if parting and earlier:
            code, how, head, stranded, change, setting = parting
            if not marked:  # what precedes the change is read, once it is long enough
                lost = stranded + (0 if explained else shared + head)
            elif how is How.SHARES_BLOCK and not kept_tokens(call):
                lost, unread = 0, unread + head
            else:
                lost = head + stranded
                # The change spoiled the entry that would have held the start too.
                # Told by position: the earlier call's count may be an estimate.
                points = earlier.outcome.breakpoints
                spoiled = any(b.segment >= call.shared and b.effect in _KEPT for b in points)
                if spoiled and (code is not Code.VARIABLE_IN_PREFIX or lost > unread):
                    lost, unread = lost + unread, 0
                if code in DRIFT and kept_tokens(call) > shared:  # the rest is never cached
                    lost = min(lost, kept_tokens(call) - explained)
            if lost >= LEAST_TOKENS:
                losses.append(Loss(code, call.shared, lost, how, change, setting))
        if marked and unread >= LEAST_TOKENS:
            losses += _unmarked(call, unread, max(shared, explained) - explained, minimum)
    return losses + _too_short(call, reusable, minimum)


def is_disproved(loss: Loss, call: Call) -> bool:
    """What the provider reported outranks what was predicted."""
    if not (usage := call.reported):
        return False
    if loss.how is How.REFUSED:
        return usage.input_tokens > 0
    if loss.code is Code.BELOW_MINIMUM and not kept_tokens(call) and (usage.read or usage.written):
        return True
    return 2 * call.unforeseen > loss.tokens > 0


def _unmarked(call: Call, unread: int, in_whole_segments: int, minimum: int) -> list[Loss]:
    outcome, end = call.outcome, call.shared
    if end and call.idle >= lives_of(call.route)[Lifetime.LONG].seconds:
        return []
    if unread - in_whole_segments >= LEAST_TOKENS:
        return [Loss(Code.NO_BREAKPOINT, end, unread, How.SHARES_BLOCK)]
    if end == len(call.keys) and outcome.read:  # the very same question is a retry
        end -= 1
    while end and call.prefix.segments[end - 1].content is Content.FRAMING:
        end -= 1
    size = call.sizes[end - 1] if end else 0
    unread -= call.shared_tokens - size
    # A breakpoint that is there now only had to wait for the start to be seen again.
    if size < minimum or unread < LEAST_TOKENS or _is_kept(call, end - 1):
        return []
    return [Loss(Code.NO_BREAKPOINT, end - 1, unread, size=size)]


def _is_kept(call: Call, segment: int) -> bool:
    return any(b.segment == segment and b.effect in _KEPT for b in call.outcome.breakpoints)


def _too_short(call: Call, reusable: int, minimum: int) -> list[Loss]:
    outcome = call.outcome
    unread = not outcome.read and reusable < minimum
    asked_for = call.route.mechanism is Mechanism.ANTHROPIC
    for point in reversed(outcome.breakpoints):
        if point.effect is Effect.BELOW_MINIMUM and (asked_for or not point.automatic):
            idle = unread and (reusable >= point.tokens or not kept_tokens(call))
            lost = point.tokens if idle else 0
            return [Loss(Code.BELOW_MINIMUM, point.segment, lost, size=point.tokens)]
    if unread and outcome.breakpoints and reusable >= min(minimum / 3, _WORTH_EXPLAINING):
        end, lost = max(call.shared - 1, 0), reusable if 3 * reusable >= minimum else 0
        return [Loss(Code.BELOW_MINIMUM, end, lost, How.SHARES_BLOCK, size=reusable)]
    return []


def _ending(call: Call, size: int) -> int:
    return next((i for i, tokens in enumerate(call.sizes) if tokens >= size), len(call.sizes) - 1)
