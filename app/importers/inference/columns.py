"""The same block across many requests, merged into one block with variables."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from cachewright.app.importers.inference.naming import ABOUT_A_PERSON, line_before, name_for
from cachewright.app.importers.inference.rates import clock_rate, rate_of
from cachewright.app.importers.inference.respelling import respelling_of, with_one_line_end
from cachewright.app.importers.inference.spans import Template, template_of
from cachewright.app.importers.inference.traces import Trace
from cachewright.app.layout.document import JSON_KINDS, Block, Kind, Role
from cachewright.app.layout.edits import unused_name
from cachewright.app.layout.variables import Changes, Rate, Variable, escape, fill

FEW_REQUESTS = 20
_MOST_SAMPLES = 12
_SAMPLE_CHARACTERS = 60_000
_DETAIL_SIZE = 80
_DOCUMENT_SIZE = 1_500
_CHANCE_EDGES = 24


class Row(NamedTuple):
    """Some blocks of one request."""

    trace: Trace
    blocks: Sequence[Block]


def literal(block: Block) -> str:
    return fill(block.text, lambda name: "{{" + name + "}}")


def content(block: Block) -> tuple[object, ...]:
    return block.kind, block.role, block.text, block.data, block.url


def _shape(blocks: Sequence[Block]) -> tuple[tuple[Kind, Role], ...]:
    return tuple((block.kind, block.role) for block in blocks)


def _aligned(model: Sequence[Block], blocks: Sequence[Block]) -> dict[int, Block]:
    """For each of the model's blocks, the one that stands in its place."""
    if _shape(model) == _shape(blocks):
        return dict(enumerate(blocks))
    found = {}
    matcher = SequenceMatcher(None, [*map(content, model)], [*map(content, blocks)], autojunk=False)
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        spare = list(blocks[other_start:other_end])
        for index in reversed(range(start, end)):
            alike = [b for b in spare if _shape([b]) == _shape([model[index]])]
            if alike:
                found[index] = alike[-1]
                spare.remove(alike[-1])
    return found


def _sorted_words(text: str) -> list[str]:
    return sorted(re.findall(r"\w+", text))


class Merger:
    """Collects the variables and notes of one layout."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self.notes: list[str] = []
        self.smoothed: list[str] = []
        self._names: dict[tuple[tuple[int, str], ...], str] = {}

    def blocks(self, rows: Sequence[Row]) -> list[Block]:
        """In the commonest arrangement, with its first request's values as the first samples."""
        shapes = Counter(_shape(row.blocks) for row in rows)
        usual, count = shapes.most_common(1)[0]
        rows = sorted(rows, key=lambda row: _shape(row.blocks) != usual)
        if count < len(rows):
            self.notes.append(
                f"{len(rows) - count:,} of the {len(rows):,} requests compared have more or fewer "
                "parts than the rest. The layout follows the commonest arrangement."
            )
        aligned = [(row.trace, _aligned(rows[0].blocks, row.blocks)) for row in rows]
        return [
            self._merged([(trace, found[index]) for trace, found in aligned if index in found])
            for index in range(len(usual))
        ]

    def _merged(self, column: list[tuple[Trace, Block]]) -> Block:
        traces, blocks = [trace for trace, _ in column], [block for _, block in column]
        first = blocks[0]
        markers = Counter(block.breakpoint for block in blocks)
        first = replace(first, breakpoint=markers.most_common(1)[0][0])
        contents = [content(block) for block in blocks]
        if len(set(contents)) == 1:
            return first
        changing = replace(first, rate=rate_of(contents, traces))
        if any(block.data or block.url for block in blocks):
            return changing
        texts = [literal(block) for block in blocks]
        if first.kind not in JSON_KINDS:
            return replace(first, text=self._text(texts, traces, first))
        words = _sorted_words(texts[0])
        if all(_sorted_words(text) == words for text in set(texts)) and first.kind is Kind.TOOLS:
            self.smoothed.append(
                "Tools or their keys come in a different order each time. The layout has one order."
            )
            return first
        template = template_of(texts)
        if _inside_strings(template):
            return replace(first, text=self._spelled(template, traces, first))
        return changing

    def _text(self, texts: list[str], traces: Sequence[Trace], block: Block) -> str:
        if respelling := respelling_of(texts):
            name, template = respelling
            return self._spelled(template, traces, block, name)
        if block.role is Role.SYSTEM and (alike := with_one_line_end(texts)) != texts:
            texts = alike
            self.smoothed.append("Line ends change between requests. The layout has one kind.")
        template = template_of(texts)
        pieces, spans = template
        free = len(spans) == 1 and sum(" " in value for value in spans[0]) * 2 > len(texts)
        if free and sum(map(len, pieces)) < _CHANCE_EDGES and not re.search("[:\n<]", pieces[0]):
            template = Template(["", ""], [tuple(texts)])
        return self._spelled(template, traces, block)

    def _spelled(
        self, template: Template, traces: Sequence[Trace], block: Block, name: str = ""
    ) -> str:
        text, context = "", ""
        for before, values in zip(template.pieces, template.spans, strict=False):
            context = (context + before)[-200:]
            spelled = escape(before)
            spelled += "\\" * (len(spelled) - len(spelled.rstrip("\\")))
            if name:
                variable = self.variable(name, values, traces)
            else:
                variable = self._span(before, context, values, traces, block)
            text += spelled + "{{" + variable + "}}"
        return text + escape(template.pieces[-1])

    def _span(
        self,
        before: str,
        context: str,
        values: tuple[str, ...],
        traces: Sequence[Trace],
        block: Block,
    ) -> str:
        personal = block.role is Role.SYSTEM and _reads_as_personal(context, values)
        if personal:
            fallback = "user_detail"
        elif block.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT, Kind.DOCUMENT):
            fallback = block.kind.value
        elif max(map(len, values)) > _DOCUMENT_SIZE and not any(t.previous for t in traces):
            fallback = "document"
        else:
            fallback = {Role.USER: "question", Role.ASSISTANT: "reply"}.get(block.role, "detail")
        return self.variable(name_for(before, values, fallback), values, traces, personal=personal)

    def variable(
        self, name: str, values: tuple[str, ...], traces: Sequence[Trace], *, personal: bool = False
    ) -> str:
        """Its name. What always has the value of an earlier variable is that variable."""
        evidence = tuple((trace.index, value) for trace, value in zip(traces, values, strict=True))
        if evidence not in self._names:
            few = len(values) < FEW_REQUESTS
            rate = clock_rate(values, traces) or rate_of(values, traces)
            # With too few requests to see a user come back, the wording is all there is to go by.
            strangers = len({t.user or t.thread for t in traces}) == len(set(values))
            if few and personal and strangers and rate.changes is not Changes.CLOCK:
                rate = Rate(Changes.USER)
            name = unused_name(name, [variable.name for variable in self.variables], "_")
            self.variables.append(Variable(name, rate, _samples(values), guessed=few))
            self._names[evidence] = name
        return self._names[evidence]


def _inside_strings(template: Template) -> bool:
    """A variable in JSON is filled in as part of a string."""
    quotes = 0
    for before, values in zip(template.pieces, template.spans, strict=False):
        quotes += re.sub(r"\\.", "", before).count('"')
        if (
            quotes % 2 == 0
            or before.endswith("\\")
            or any(re.search(r'["\\\n]', v) for v in values)
        ):
            return False
    return True


def _reads_as_personal(before: str, values: Sequence[str]) -> bool:
    sentence = line_before(before).rpartition(". ")[2]
    return max(map(len, values)) <= _DETAIL_SIZE and bool(ABOUT_A_PERSON.search(sentence))


def _samples(values: Sequence[str]) -> tuple[str, ...]:
    distinct = list(dict.fromkeys(values))
    fitting = _SAMPLE_CHARACTERS * len(distinct) // max(sum(map(len, distinct)), 1)
    return tuple(distinct[: max(min(fitting, _MOST_SAMPLES), 2)])
