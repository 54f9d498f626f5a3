"""One layout for all the requests made from a prompt."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from cachewright.app.core.progress import report_progress
from cachewright.app.core.request import Request
from cachewright.app.importers.content import named_apart
from cachewright.app.importers.inference.alignment import TIME
from cachewright.app.importers.inference.columns import FEW_REQUESTS, Merger, Row, literal
from cachewright.app.importers.inference.conversations import carries_history, conversation_blocks
from cachewright.app.importers.inference.pattern import traffic_of
from cachewright.app.importers.inference.survey import Group
from cachewright.app.importers.inference.traces import Trace
from cachewright.app.layout.document import Block, Kind, Layout, Role, Settings
from cachewright.app.layout.edits import add_block
from cachewright.app.layout.variables import fill
from cachewright.app.wire.adopt import layout_from_request

_TIME_OR_ID = re.compile(rf"\b(?:{TIME.pattern}|[0-9a-f]{{8}}(?:-?[0-9a-f]{{4}}){{2,6}}\b)")
_UNTITLED = "Imported prompt"
_MOST_SUGGESTED = 3
_SEARCHED = 200_000
_HELD_CONSTANT = {"effort": "effort", "thinking": "thinking", "tool_choice": "tool choice"}


def infer_layout(
    group: Group, compared: Sequence[tuple[Trace, Request]]
) -> tuple[Layout, list[str]]:
    """The layout, and what the user should know about how it was arrived at."""
    traces, layouts = [trace for trace, _ in compared], []
    for done, (_, request) in enumerate(compared):
        report_progress(done / len(compared), "Comparing requests")
        layouts.append(layout_from_request(request))
    target = Counter(each.targets[0] for each in layouts).most_common(1)[0][0]
    layout = next(each for each in layouts if each.targets[0] == target)
    layout = replace(layout, title=group.title or _UNTITLED)
    if len(layouts) == 1:
        return layout, _likely_variables(layout)
    merger = Merger()
    rows = [Row(trace, each.blocks) for trace, each in zip(traces, layouts, strict=True)]
    if carries_history(group.traces) and any(trace.replies for trace in traces):
        blocks = conversation_blocks(rows, group.traces, merger)
    else:
        blocks = merger.blocks(rows)
    if not any(group.title.rstrip("…") in literal(block) for block in blocks):  # it changes
        layout = replace(layout, title=_UNTITLED)
    settings = _settings(layout.settings, [each.settings for each in layouts], traces, merger)
    traffic, about_traffic = traffic_of(group.traces, group.output_tokens)
    if len(group.models) > 1:
        merger.smoothed.append(
            f"The model changes between requests; the layout uses the commonest, {target.model}."
        )
    layout = replace(layout, smoothed=tuple(dict.fromkeys(merger.smoothed)))
    notes = [*layout.smoothed, *merger.notes, about_traffic]
    if any(variable.guessed for variable in merger.variables):
        notes.append(
            f"With fewer than {FEW_REQUESTS} requests, how often each variable changes is a guess."
        )
    if len(compared) < len(group.traces):
        notes.append(
            f"{len(compared):,} of the {len(group.traces):,} requests were compared in full."
        )
    layout = replace(layout, settings=settings, variables=tuple(merger.variables), traffic=traffic)
    return _with_blocks(layout, blocks), [note for note in dict.fromkeys(notes) if note]


def _likely_variables(layout: Layout) -> list[str]:
    """One request cannot show what changes, but times and ids usually do."""
    likely = [
        f"{found[0]} in “{block.name}”"
        for block in layout.blocks
        if block.role is Role.SYSTEM and block.kind is Kind.TEXT
        for found in islice(_TIME_OR_ID.finditer(block.text, 0, _SEARCHED), _MOST_SUGGESTED)
    ]
    listed = "; ".join(likely[:_MOST_SUGGESTED])
    return [f"May be a variable: {listed}. A second request would show."] if likely else []


def _settings(
    kept: Settings, seen: list[Settings], traces: list[Trace], merger: Merger
) -> Settings:
    for name, words in _HELD_CONSTANT.items():
        if len({getattr(settings, name) for settings in seen}) > 1:
            merger.smoothed.append(
                f"The {words} setting changes between requests, which can empty the cache. "
                "The layout holds it constant."
            )
    keys = tuple(fill(settings.cache_key or "", str) for settings in seen)
    if len(set(keys)) == 1 or not all(keys):
        return kept
    return replace(kept, cache_key="{{" + merger.variable("cache_key", keys, traces) + "}}")


def _with_blocks(layout: Layout, blocks: list[Block]) -> Layout:
    """Blocks come from different requests, so their names and ids may clash."""
    layout = replace(layout, blocks=())
    for block in blocks:
        layout = add_block(layout, named_apart(layout, block))
    return layout
