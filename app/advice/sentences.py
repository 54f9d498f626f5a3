"""A cause in the user's words, with the characters at fault."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cachewright.app.advice.divergence import How, beyond_start, moved_segments, setting_value
from cachewright.app.advice.earlier import Call
from cachewright.app.advice.examiner import Cause
from cachewright.app.advice.findings import Code, Excerpt, Finding
from cachewright.app.advice.likely import kind_of_value
from cachewright.app.advice.text_changes import excerpt_of, finest_changes, visible, whole_words
from cachewright.app.cache.anthropic import LOOKBACK
from cachewright.app.cache.mechanisms import lives_of, minimum_of
from cachewright.app.catalog.model import Mechanism
from cachewright.app.core.prefix import Content, Lifetime, Section, Segment
from cachewright.app.core.wording import duration, tokens
from cachewright.app.layout.document import Layout

_TOOL_NAME = re.compile(r'"name": ?"([^"]+)"|^type (\S+) = ', re.MULTILINE)
_SETTING_NAMES = {
    "prompt_cache_key": "cache key",
    "tool_choice": "tool choice",
    "parallel_tool_calls": "parallel tool use setting",
    "effort": "reasoning effort",
    "images": "presence of images",
    "thinking": "thinking setting",
    "web_tools": "set of web tools",
}
_REFUSALS = {
    Code.TOO_MANY_BREAKPOINTS: ("Too many breakpoints", "Drop the breakpoints that save least."),
    Code.TTL_ORDER: ("Lifetimes in the wrong order", "Put long lifetimes before short ones."),
    Code.UNMARKABLE_BLOCK: ("A breakpoint where none can go", "Move it to a block that takes one."),
    Code.CACHE_CONFLICT: ("Instructions beside a cache object", "Move them into the cache object."),
    Code.BELOW_MINIMUM: ("The cache object is too small", "Put more in it, or do without it."),
}


class Words(NamedTuple):
    headline: str
    message: str
    advice: str


def name_in(layout: Layout, segment: Segment) -> str:
    return f"“{layout.block(segment.block).name}”" if segment.block else "the prompt"


def culprit(cause: Cause) -> Segment:
    """The part to point at. For what was moved or removed, that is not where the calls part."""
    at, segments = cause.loss.segment, cause.call.prefix.segments
    if earlier := cause.earlier:
        old, new = _parted(cause, earlier)
        if cause.loss.code is Code.CONTENT_MOVED:
            moved = moved_segments(old, new, behind_reply=True) or moved_segments(old, new)
            return max(moved or new, key=lambda segment: segment.tokens)
        if cause.loss.how is How.REMOVED:
            return old[0]
    while segments[at].content is Content.FRAMING and at + 1 < len(segments):
        at += 1
    return segments[at]


def _parted(cause: Cause, earlier: Call) -> tuple[Sequence[Segment], Sequence[Segment]]:
    """The earlier call and this one, from where they part."""
    call, at = cause.call, cause.loss.segment
    old = beyond_start(call, earlier) if at == call.shared else earlier.prefix.segments[at:]
    return old, call.prefix.segments[at:]


def finding_of(
    cause: Cause, calls: int, name_of: Callable[[Segment], str], what: str | None = None
) -> Finding:
    """`what` says what changes, where a layout knows better than a comparison can."""
    segment, loss = culprit(cause), cause.loss
    span, excerpt, value = _characters(cause, segment)
    where = name_of(segment)
    name = where if segment.block else _in_plain_words(segment)
    headline, message, advice = _words(cause, name, what or _changing(value, excerpt))
    lines = (cause.earlier.line,) if cause.earlier else ()
    return Finding(
        loss.code,
        cause.severity,
        headline[0].upper() + headline[1:],
        message,
        advice,
        where=loss.setting or where,
        models=(cause.call.route.label,),
        requests=cause.requests,
        tokens=cause.tokens // cause.requests,
        # The first call is cold whatever the layout, so it says nothing of the rate of loss.
        cost=None if cause.usd is None else cause.usd * 1_000 / max(calls - 1, cause.requests),
        block=None if loss.setting else segment.block,
        span=span,
        excerpt=excerpt,
        lines=(*lines, cause.call.line),
    )


def _in_plain_words(segment: Segment) -> str:
    if segment.content is Content.TOOL:
        return "the tools"
    if segment.section is Section.SYSTEM or segment.role == "system":
        return "the system prompt"
    return {"assistant": "a reply", "tool": "a tool result"}.get(segment.role, "a user message")


def _characters(cause: Cause, at: Segment) -> tuple[tuple[int, int] | None, Excerpt | None, str]:
    loss, earlier = cause.loss, cause.earlier
    if loss.setting and earlier:
        was, now = (setting_value(call.prefix, loss.setting) for call in (earlier, cause.call))
        return None, excerpt_of(now, 0, len(now), was), now
    if loss.code is Code.CONTENT_MOVED or not earlier:
        return None, None, ""
    old, new = _parted(cause, earlier)
    change = loss.change
    if loss.code is Code.TOOL_ORDER or loss.how is How.TOOL_LIST:
        if loss.code is Code.TOOL_ORDER:
            old, new = earlier.prefix.segments, cause.call.prefix.segments
        was, now = (_tool_names(side) or side[0].text for side in (old, new))
        return None, excerpt_of(now, 0, len(now), was), ""
    if loss.how is How.DROPPED:
        return None, excerpt_of("", 0, 0, old[0].text), ""
    if loss.how is How.REMOVED:
        start, end = change[2:] if change and change.start == change.end else (0, len(at.text))
        return (start, end), excerpt_of(at.text, start, end), ""
    if not change:
        return None, None, ""
    if loss.code is Code.WHITESPACE_DRIFT:
        change = (*finest_changes(old[0].text, at.text), change)[0]
    else:
        change = whole_words(at.text, change)
    start, end, old_start, old_end = change
    excerpt = excerpt_of(at.text, start, end, old[0].text[old_start:old_end])
    return (start, end), excerpt, at.text[start:end]


def _shuffled_within(cause: Cause) -> bool:
    """The part at fault kept its place, and the earlier call has no part just like it."""
    part = culprit(cause)
    return cause.earlier is not None and (
        part is cause.call.prefix.segments[cause.loss.segment]
        and all(part.key != other.key for other in cause.earlier.prefix.segments)
        and any(
            (part.path, len(part.text)) == (s.path, len(s.text))
            for s in cause.earlier.prefix.segments
        )
    )


def _tool_names(segments: Sequence[Segment]) -> str:
    named = (_TOOL_NAME.search(s.text) for s in segments if s.content is Content.TOOL)
    return ", ".join(found[1] or found[2] for found in named if found)


def _changing(value: str, excerpt: Excerpt | None) -> str:
    if not value or not excerpt:
        return "Its content changes between calls"
    kind = kind_of_value(value) or "text"
    return f"{kind.capitalize()} (“{excerpt.now}”) changes between calls"


def _words(cause: Cause, name: str, what: str) -> Words:
    loss, call = cause.loss, cause.call
    lost = tokens(cause.tokens / cause.requests, estimated=call.prefix.estimated)
    if refusal := call.outcome.refusal:
        headline, advice = _REFUSALS[loss.code]
        return Words(headline, refusal.message, advice)
    written = call.outcome.write_short + call.outcome.write_long
    again = "written again" if written >= loss.tokens else "paid for again"
    unread = f"{lost} tokens are {again} instead of read"
    match loss.code, loss.how:
        case Code.VARIABLE_IN_PREFIX, How.TOOL_LIST:
            return Words(
                f"A changing list of tools strands {lost} stable tokens",
                f"Tools come first and differ between calls, so {unread}.",
                "Always send the same tools, and restrict or defer those that a call may not use.",
            )
        case Code.VARIABLE_IN_PREFIX, _ if culprit(cause).content is Content.TOOL:
            return Words(
                f"A change in {name} strands {lost} stable tokens",
                f"{what} inside a tool definition, and tools come first, so {unread}.",
                "Keep tool definitions fixed, and send the changing value in the last message.",
            )
        case Code.VARIABLE_IN_PREFIX, How.SHARES_BLOCK:
            return Words(
                f"A change in {name} spoils {lost} stable tokens",
                f"{what} in the same block as stable text, so {unread}.",
                "Split the block before the change, and put the breakpoint on the stable part.",
            )
        case Code.VARIABLE_IN_PREFIX, _:
            inside = 2 * culprit(cause).tokens > loss.tokens or not culprit(cause).block
            return Words(
                f"{'A change in ' * inside}{name} strands {lost} stable tokens",
                f"{what}, so {lost} stable tokens after it are {again} instead of read.",
                "Move that line behind everything that changes more slowly, history included.",
            )
        case Code.TOOL_ORDER, _:
            return Words(
                "The tools arrive in a different order",
                f"The same tools are listed in another order from call to call, so {unread}.",
                "Sort the tools by name before sending them.",
            )
        case Code.KEY_ORDER, _:
            return Words(
                f"JSON keys change order in {loss.setting or name}",
                f"The JSON means the same but is spelled in another order, so {unread}.",
                "Write the JSON with its keys sorted, or build it once and reuse it.",
            )
        case Code.WHITESPACE_DRIFT, _:
            return Words(
                f"Invisible characters change in {name}",
                f"The text differs only in spacing or invisible characters, so {unread}.",
                "Normalize spaces and line ends before sending.",
            )
        case Code.HISTORY_REWRITTEN, How.DROPPED:
            return Words(
                "A sliding window rewrites the history",
                f"Dropping the oldest turn changes how the conversation starts, so {unread}.",
                "Only append, or drop many turns at once and seldom.",
            )
        case Code.HISTORY_REWRITTEN, how:
            edit = "sent for one turn and then removed" if how is How.REMOVED else "edited later"
            return Words(
                "Earlier turns are rewritten",
                f"Text in {name} is {edit}, so {unread}.",
                "Replay each turn exactly as it was first sent.",
            )
        case Code.CONTENT_MOVED, _ if _shuffled_within(cause):
            return Words(
                f"Passages change places in {name}",
                f"The same passages come in another order each time, so {unread}.",
                "Send them in one fixed order.",
            )
        case Code.CONTENT_MOVED, _:
            return Words(
                f"{name} moves on every call",
                f"The same content comes at a new position each time, so {unread}.",
                "Keep it in one place, ahead of whatever changes or grows.",
            )
        case Code.SETTINGS_CHANGED, _:
            setting = _SETTING_NAMES.get(loss.setting, visible(loss.setting).replace("_", " "))
            return Words(
                f"The {setting} changes between calls",
                f"The cache is kept apart for each {setting}, so {unread}.",
                f"Hold the {setting} constant for calls that share a prompt.",
            )
    return _of_breakpoints(cause, name, lost, unread)


def _of_breakpoints(cause: Cause, name: str, lost: str, unread: str) -> Words:
    call, route = cause.call, cause.call.route
    match cause.loss.code:
        case Code.LOOKBACK_EXCEEDED:
            reach = "is not at a place where the provider looks for one"
            if route.mechanism is Mechanism.ANTHROPIC:
                reach = f"lies beyond the {LOOKBACK} blocks that a breakpoint searches"
            return Words(
                "The last cache entry is out of reach",
                f"It {reach}, so {unread}.",
                "Add a breakpoint where the previous call ended.",
            )
        case Code.NO_BREAKPOINT:
            alike = "well into" if cause.loss.how is How.SHARES_BLOCK else "to the end of"
            doubt = ", according to the provider’s guide (some recorded calls hit even so)"
            doubt *= call.outcome.read_at_best >= cause.loss.size > 0
            return Words(
                f"{lost} repeated tokens are never cached",
                f"Calls are alike {alike} {name}, but no breakpoint is there, so {unread}{doubt}.",
                "Put a breakpoint at the end of the repeated part.",
            )
        case Code.WRITE_NEVER_READ:
            return Words(
                f"{name} is cached but never read",
                f"{lost} tokens a call are written at a premium, and no later call repeats them.",
                "Remove that breakpoint, or turn the automatic one off.",
            )
        case Code.EXPIRES_BETWEEN_CALLS:
            points = [p for p in call.outcome.breakpoints if p.tokens >= cause.loss.size]
            life = lives_of(route)[points[0].lifetime if points else Lifetime.SHORT].seconds
            return Words(
                "The cache expires between calls",
                f"Gaps such as {duration(call.idle)} outlast its lifetime of {duration(life)}, "
                f"so {unread}.",
                "Use a longer lifetime, send keep-warm calls, or do not cache.",
            )
        case Code.COLD_FAN_OUT:
            return Words(
                "Parallel calls all start cold",
                f"They are sent before the first reply makes the entry readable, so {unread}.",
                "Send one call first, and the rest when its reply begins.",
            )
    return _below_minimum(cause, name)


def _below_minimum(cause: Cause, name: str) -> Words:
    route, size = cause.call.route, cause.loss.size
    minimum, rates = minimum_of(route), route.model.rates
    short = tokens(minimum - size, estimated=cause.call.prefix.estimated)
    assumed = route.model.minimum is None or route.model.minimum_assumed_from
    verdict = ""
    if cause.tokens and rates.read is not None and rates.input is not None:
        pays = minimum * rates.read < size * rates.input
        verdict = f"; adding that many would {'pay on a warm cache' if pays else 'not pay'}"
    if minimum - size <= size * cause.call.prefix.error:
        verdict += ", though the count is too close to call"
    marked = cause.loss.how is not How.SHARES_BLOCK
    return Words(
        f"The breakpoint after {name} does nothing on {route.label}"
        if marked
        else f"The repeated text is too short to cache on {route.label}",
        f"The prefix there is {short} tokens short of that model’s "
        f"{'assumed ' if assumed else ''}minimum of {minimum:,}{verdict}.",
        "Move the breakpoint behind more stable text, or add some."
        if marked
        else "Put more stable text first.",
    )
