"""A small record of each request in a log, threaded into conversations with no session ids."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from cachewright.app.core.request import Json, Request

_TEXT_FIELDS = ("text", "content", "parts", "output", "result", "call_id", "tool_use_id", "id")
_CALL_FIELDS = (
    "tool_calls",
    "functionCall",
    "function_call",
    "functionResponse",
    "function_response",
)
_REPLY_TYPES = ("reasoning", "thought", "model_output")
_TURNS_BACK = 4  # that one request may add at once
_EDGE = 80


@dataclass(slots=True, eq=False)
class Trace:
    index: int  # in file order
    at: float | None
    user: str | None
    replies: int  # how many earlier turns it carries
    keys: list[tuple[int, ...]]  # of its last turns, newest first; the surest of each turn first
    prompt: int = 0
    thread: int = 0  # the index of its conversation's first request
    previous: Trace | None = None
    added: int = 0  # turns since the previous


def text_in(value: Any) -> str:
    """The words of a message in any API's spelling, whatever its markers."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join([text_in(item) for item in value])
    if isinstance(value, dict):
        words = [text_in(value[name]) for name in _TEXT_FIELDS if value.get(name)]
        return "\n".join(words + [str(value[name]) for name in _CALL_FIELDS if value.get(name)])
    return ""


def messages_in(body: Json) -> list[Any]:
    given = body.get("messages") or body.get("contents") or body.get("input") or []
    return given if isinstance(given, list) else [given]


def side_of(message: Any) -> str:
    if not isinstance(message, dict):
        return "user"
    role, kind = message.get("role"), str(message.get("type"))
    if role in ("assistant", "model") or kind in _REPLY_TYPES or kind.endswith("_call"):
        return "assistant"
    return "system" if role in ("system", "developer") else "user"


def trace_of(request: Request, index: int) -> Trace:
    spoken = (m for m in messages_in(request.body) if side_of(m) != "system")
    turns: list[tuple[list[Any], list[Any]]] = [([], [])]  # a reply, and what the user then said
    for side, run in groupby(spoken, side_of):
        if side == "assistant":
            turns.append((list(run), []))
        else:
            turns[-1][1].extend(run)
    keys = [_keys(*turn) for turn in turns[: -_TURNS_BACK - 2 : -1]]
    return Trace(index, request.at, request.user, len(turns) - 1, keys)


def _keys(reply: list[Any], then: list[Any]) -> tuple[int, ...]:
    """A reminder may be taken off either end of a turn when it is replayed."""
    answer, said = hash(text_in(reply)), text_in(then).strip()
    first, last = said[:_EDGE].partition("\n")[0], said[-_EDGE:].rpartition("\n")[2]
    keys = hash((answer, said)), hash((answer, 0, first)), hash((answer, 1, last))
    return (*keys, answer) if reply else keys


def in_time_order(traces: list[Trace]) -> list[Trace]:
    """A line without a time follows the one before it."""
    latest, times = 0.0, {}
    for trace in traces:
        times[trace] = latest = latest if trace.at is None else trace.at
    return sorted(traces, key=times.__getitem__)


def link_conversations(traces: list[Trace]) -> None:
    """A request continues the earlier one whose last turn it replays."""
    ended_with: dict[int, list[Trace]] = defaultdict(list)
    continued: set[Trace] = set()

    def candidates(trace: Trace) -> Iterator[tuple[int, Trace]]:
        for sureness in range(4):
            for added, keys in enumerate(trace.keys[1:], 1):
                earlier = ended_with.get(keys[sureness]) if sureness < len(keys) else None
                while earlier and earlier[-1] in continued:
                    earlier.pop()
                if earlier and (sureness < 3 or len(earlier) == 1):
                    yield added, earlier[-1]

    for trace in traces:
        trace.thread = trace.index
        for added, previous in candidates(trace):
            if previous.user == trace.user and previous.replies + added >= trace.replies:
                trace.previous, trace.added, trace.thread = previous, added, previous.thread
                continued.add(previous)
                break
        for key in trace.keys[0]:
            ended_with[key].append(trace)


def threads_of(traces: list[Trace]) -> list[list[Trace]]:
    threads: dict[int, list[Trace]] = defaultdict(list)
    for trace in traces:
        threads[trace.thread].append(trace)
    return list(threads.values())
