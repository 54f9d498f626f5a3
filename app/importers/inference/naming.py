"""A name for a changing span, from what it holds and the words before it."""

import re
from collections.abc import Sequence

from cachewright.app.importers.inference.alignment import TIME
from cachewright.app.layout.variables import EVERY_REQUEST, NEVER, Changes, Rate

_LABEL = re.compile(r"""(?:<([\w-]+)[^<>]*>|([^\W\d][\w -]*)["'*]*\s*[:=][\s"'*#]*)\s*\Z""")
_ID = re.compile(r"(?=.*\d)[\w-]{5,}")
_FILLER = frozenset(
    {"a", "an", "the", "is", "are", "was", "of", "to", "for", "with", "you", "your", "this"}
    | {"and", "in", "on", "at", "by", "s", "it", "as", "my", "i", "here", "following", "from"}
)
_PHRASE_SIZE = 48
ABOUT_A_PERSON = re.compile(
    r"(?i)\b(?:user|customer|client|shopper|member|patient|student|employee|caller|player"
    r"|subscriber|visitor|guest|account|profile)(?:\b|_)|talking (?:to|with)|speaking (?:to|with)"
)


def line_before(text: str) -> str:
    return text[-120:].rstrip().rpartition("\n")[2]


def name_for(before: str, values: Sequence[str], fallback: str) -> str:
    """`fallback` says what free text in this place would be: a question, a tool's result."""
    if not any(value.strip(" \t\r\n\u00a0\u200b\ufeff") for value in values):
        return "whitespace"
    line = line_before(before)
    label = _LABEL.search(line)
    named = _slug((label[1] or label[2]) if label else "", 3)
    if all(TIME.fullmatch(value) for value in values):
        return named or ("current_time" if re.search("[:分]", values[0]) else "today")
    if named or max(map(len, values)) > _PHRASE_SIZE:
        return named or fallback
    if all("@" in value and " " not in value for value in values):
        return "email"
    if all(len(value) >= 16 and _ID.fullmatch(value) for value in values):
        return "request_id"
    sentence = "" if before.endswith("\n") else re.split(r"[.!?] ", line + " ")[-1]
    if re.search(r"(?i)(?:talking|speaking|chatting) (?:to|with) *$", sentence):
        return "user_name"
    if fallback == "question" and any(" " in value for value in values):
        return fallback
    return _slug(sentence, 2) or fallback


def _slug(words: str, most: int) -> str:
    telling = [w for w in re.findall(r"[^\W\d_][^\W_]*", words.lower()) if w not in _FILLER]
    return "_".join(telling[-most:])[:40]


_RATES_BY_WORD = (
    ("time|timestamp|now|datetime", Rate(Changes.CLOCK, seconds=1)),
    ("today|date", Rate(Changes.CLOCK)),
    ("system|instructions|handbook|manual|policy|policies|rules|guidelines|examples", NEVER),
    ("question|query|input|message|request", EVERY_REQUEST),
    ("session|conversation|thread", Rate(Changes.CONVERSATION)),
    ("user|username|customer|client|profile|account", Rate(Changes.USER)),
)


def rate_by_name(name: str, *, constant: bool) -> Rate:
    """For a name in code, whose values are never seen."""
    words = name.split("_")
    telling = (rate for hints, rate in _RATES_BY_WORD if set(hints.split("|")).intersection(words))
    return next(telling, NEVER if constant else EVERY_REQUEST)
