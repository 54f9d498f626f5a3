"""Times and ids in a lone request, which probably differ in the next one."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cachewright.app.advice.earlier import Call
from cachewright.app.advice.findings import Code, Finding, Severity
from cachewright.app.advice.text_changes import excerpt_of
from cachewright.app.core.prefix import Content, Segment
from cachewright.app.core.wording import tokens
from cachewright.app.layout.variables import EVERY_REQUEST, Changes, Rate

_MOST_SUGGESTED = 3
_WORTH_A_NOTE = 256  # tokens that a change would cost
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?"
_DAY = (
    r"(?:\d{4}[-/]\d\d[-/]\d\d|\d\d?[/.]\d\d?[/.]\d{4}|\d{4}年\d\d?月\d\d?日"
    rf"|{_MONTH} \d\d?, \d{{4}}|\d\d? {_MONTH} \d{{4}})"
)
_VALUE = re.compile(
    rf"\b(?:(?P<time>{_DAY}(?:T|,? (?:\w{{1,3}} )?)?{_CLOCK}|\d\d:\d\d:\d\d\b"
    rf"|{_DAY} ?\d\d?[时時点]\d\d?分(?:\d\d?秒)?|1[5-9]\d{{8}}(?:\d{{3}})?\b)"
    rf"|(?P<date>{_DAY})"
    r"|(?P<id>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-f]*\d)[0-9a-f]{16,64}\b"
    r"|(?:req|sess|session|trace|user|usr|conv)[_-](?=[A-Za-z]*\d)[A-Za-z0-9]{4,64}))",
    re.ASCII,
)
# Documents are full of dates that never change, so a date counts only as today's.
_TODAY = re.compile(r"(?i)\b(?:today|current|now|date)\b")
_KINDS = {"time": "a time", "date": "a date", "id": "an id"}


class Likely(NamedTuple):
    name: str  # time, date or id
    start: int
    end: int

    @property
    def rate(self) -> Rate:
        return Rate(Changes.CLOCK) if self.name == "date" else EVERY_REQUEST


def kind_of_value(value: str) -> str | None:
    if re.fullmatch(_CLOCK, value):  # seen to change, so it is no verse or ratio
        return _KINDS["time"]
    found = _VALUE.search(value[:100])
    return _KINDS[found.lastgroup] if found and found.lastgroup else None


def likely_variables(text: str) -> Iterator[Likely]:
    for found in _VALUE.finditer(text):
        name, start = found.lastgroup or "", found.start()
        if name != "date" or _TODAY.search(text, max(start - 40, 0), start):
            yield Likely(name, start, found.end())


def suggestions(call: Call, name_of: Callable[[Segment], str]) -> list[Finding]:
    """A note for each of the first few that stand ahead of text worth caching."""
    segments = call.prefix.segments
    marked = [point.segment for point in call.outcome.breakpoints if not point.automatic]
    end = max(marked, default=len(segments) - 2)  # the last part is the question
    notes = []
    for index, segment in enumerate(segments[: end + 1]):
        if segment.content is not Content.TEXT or segment.role == "assistant":
            continue
        at_stake = call.sizes[end] - call.sizes[index] + segment.tokens
        if at_stake >= _WORTH_A_NOTE and (likely := next(likely_variables(segment.text), None)):
            notes.append(_note(likely, segment, name_of(segment), call, at_stake))
        if len(notes) == _MOST_SUGGESTED:
            break
    return notes


def _note(likely: Likely, segment: Segment, where: str, call: Call, at_stake: int) -> Finding:
    excerpt = excerpt_of(segment.text, likely.start, likely.end)
    return Finding(
        Code.VARIABLE_IN_PREFIX,
        Severity.NOTE,
        f"{where} holds what looks like {_KINDS[likely.name]}",
        f"If “{excerpt.now}” changes between calls, up to "
        f"{tokens(at_stake, estimated=call.prefix.estimated)} stable tokens are never read.",
        "Check it together with a second request to be sure.",
        where,
        (call.route.label,),
        requests=1,
        tokens=at_stake,
        block=segment.block,
        span=(likely.start, likely.end),
        excerpt=excerpt,
        lines=(call.line,),
    )
