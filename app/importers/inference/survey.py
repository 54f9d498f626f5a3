"""One pass over a whole log: its prompts, its conversations, and which requests to compare."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from xxhash import xxh3_64_intdigest

from cachewright.app.core.request import Request
from cachewright.app.importers.inference.prompts import Prompts
from cachewright.app.importers.inference.traces import (
    Trace,
    in_time_order,
    link_conversations,
    threads_of,
    trace_of,
)
from cachewright.app.wire.usage import read_usage

MOST_COMPARED = 120
_FROM_EACH_END = 3  # of a long conversation
_THREADS_A_USER = 3


@dataclass(frozen=True, slots=True)
class Group:
    """The requests made from one prompt."""

    title: str
    traces: list[Trace]  # in time order
    models: Counter[str]
    output_tokens: float | None  # the reported mean


def survey(requests: Iterable[Request]) -> list[Group]:
    """The commonest prompt comes first."""
    prompts, traces, models, outputs = Prompts(), [], [], []
    for index, request in enumerate(requests):
        traces.append(trace := trace_of(request, index))
        trace.prompt = prompts.number(request)
        models.append(request.model)
        usage = request.usage and read_usage(request.api, request.usage)
        outputs.append(usage.output if usage else None)
    ordered = in_time_order(traces)
    link_conversations(ordered)
    merged = prompts.merged(Counter(t.prompt for t in traces if t.previous is None))
    members: dict[int, list[Trace]] = defaultdict(list)
    for trace in ordered:
        members[merged[traces[trace.thread].prompt]].append(trace)
    groups = []
    for number, own in members.items():
        reported = [count for trace in own if (count := outputs[trace.index]) is not None]
        used = Counter(models[trace.index] for trace in own)
        groups.append(
            Group(prompts.titles[number], own, used, fmean(reported) if reported else None)
        )
    return sorted(groups, key=lambda group: -len(group.traces))


def to_compare(traces: list[Trace]) -> list[Trace]:
    """Whole users and both ends of their conversations, drawn evenly from all of the log."""
    if len(traces) <= MOST_COMPARED:
        return traces
    by_user: dict[str, list[list[Trace]]] = defaultdict(list)
    for thread in threads_of(traces):
        by_user[thread[0].user or f"#{thread[0].index}"].append(thread)
    threads_a_user = max(_THREADS_A_USER, MOST_COMPARED // len(by_user))
    chosen: set[Trace] = set()
    for user in sorted(by_user, key=lambda name: xxh3_64_intdigest(name.encode())):
        threads = by_user[user]
        for thread in threads[:: max(len(threads) // threads_a_user, 1)][:threads_a_user]:
            if len(chosen) < MOST_COMPARED:
                chosen.update(thread[:_FROM_EACH_END], thread[-_FROM_EACH_END:])
    return [trace for trace in traces if trace in chosen]
