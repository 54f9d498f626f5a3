"""Layouts from requests: one for each prompt that an input holds."""

import re
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import orjson

from cachewright.app.core.files import MB
from cachewright.app.core.request import Request
from cachewright.app.core.wording import plural
from cachewright.app.importers.content import KEY_NOTE
from cachewright.app.importers.gateways import CLIPPED, CLIPPED_NOTE
from cachewright.app.importers.inference.naming import rate_by_name
from cachewright.app.importers.inference.survey import Group, survey, to_compare
from cachewright.app.importers.inference.template import infer_layout
from cachewright.app.importers.inference.traces import threads_of
from cachewright.app.importers.keys import drop_credentials
from cachewright.app.importers.pasted import Remarks
from cachewright.app.importers.problems import Problem
from cachewright.app.importers.records import stand_in_for
from cachewright.app.importers.requests import read_requests
from cachewright.app.importers.sources import Source
from cachewright.app.layout.document import Layout
from cachewright.app.layout.edits import pin_baseline, set_variable
from cachewright.app.layout.variables import Variable

MOST_CANDIDATES = 12
_HELD_FOR_A_PROMPT = 16 * MB
_ALWAYS_HELD = 4


class Candidate(NamedTuple):
    layout: Layout
    description: str
    requests: int = 0
    notes: tuple[str, ...] = ()


def candidates_in(
    source: Source, name: str, problems: list[Problem], remarks: Remarks
) -> tuple[Candidate, ...]:
    """The input is read twice: all of it for the pattern, and then the requests to compare."""
    groups = survey(read_requests(source, name, problems, remarks))
    if len(groups) > MOST_CANDIDATES:
        remarks.notes.append(
            f"Of {len(groups):,} prompts, the {MOST_CANDIDATES} commonest are offered."
        )
    groups = groups[:MOST_CANDIDATES]
    held = _requests_to_compare(source, name, groups, remarks.notes)
    return tuple(_candidate(group, held, name, remarks) for group in groups)


def _requests_to_compare(
    source: Source, name: str, groups: list[Group], notes: list[str]
) -> dict[int, Request]:
    wanted = {t.index: n for n, group in enumerate(groups) for t in to_compare(group.traces)}
    sizes: list[list[int]] = [[] for _ in groups]
    held, last = {}, max(wanted)
    for index, request in enumerate(read_requests(source, name, [])):
        own = sizes[wanted[index]] if index in wanted else None
        if own is not None and (len(own) < _ALWAYS_HELD or sum(own) < _HELD_FOR_A_PROMPT):
            own.append(len(written := orjson.dumps(request.body)))
            if CLIPPED.encode() in written:
                notes.append(CLIPPED_NOTE)
            if drop_credentials([request.body, request.cache_object]):
                notes.append(KEY_NOTE)
            if not request.model:
                request.model = stand_in_for(request)
                notes.append(
                    f"No model is named, so {request.model} stands in. Change it on Design."
                )
            held[index] = request
        if index == last:
            break
    return held


def _candidate(group: Group, held: dict[int, Request], name: str, remarks: Remarks) -> Candidate:
    layout, notes = infer_layout(
        group, [(t, held[t.index]) for t in group.traces if t.index in held]
    )
    layout = _with_variables_from_code(layout, remarks.variables)
    if unseen := [f"{{{{{v.name}}}}}" for v in layout.variables if not v.samples]:
        names = ", ".join(unseen)
        notes = [
            *notes,
            f"The code does not show {names}: counts are low until you add samples.",
        ]
    if not re.search(r"\w", group.title):
        layout = replace(layout, title=PurePath(name).stem)
    count, conversations = len(group.traces), len(threads_of(group.traces))
    description = f"{plural(count, 'request')} to {layout.targets[0].model}"
    if conversations < count:
        description += f" in {plural(conversations, 'conversation')}"
    return Candidate(pin_baseline(layout), description, count, tuple(notes))


def _with_variables_from_code(layout: Layout, names: dict[str, bool]) -> Layout:
    """A body's own braces are literal text, but those that stand for a name in code are not."""
    if not names:
        return layout
    escaped = re.compile(rf"\\(?=\{{\{{(?:{'|'.join(names)})\}}\}})")
    blocks = tuple(replace(block, text=escaped.sub("", block.text)) for block in layout.blocks)
    key = layout.settings.cache_key and escaped.sub("", layout.settings.cache_key)
    layout = replace(layout, blocks=blocks, settings=replace(layout.settings, cache_key=key))
    used = "".join([key or "", *(block.text for block in blocks)])
    for name, constant in names.items():
        if "{{" + name + "}}" in used:
            rate = rate_by_name(name, constant=constant)
            layout = set_variable(layout, Variable(name, rate, guessed=True))
    return layout
