"""The map one edit later, guessed in well under a frame while the exact one is worked out."""

from dataclasses import replace
from itertools import zip_longest
from operator import attrgetter

from cachewright.app.analysis.map_rows import CacheMap, Row, Span, State
from cachewright.app.core.difference import splice_between
from cachewright.app.layout.document import Block, Layout
from cachewright.app.tokens.estimate import estimate

_CONTEXT = 40  # characters either side of an edit, as a letter may only lengthen a token
_SAMPLE = 8_192

Edit = tuple[str, str]  # a stretch of a block's text, before and after


def edits_between(old: Layout, new: Layout) -> dict[str, Edit]:
    """By block id. A block that appears or goes is an edit from or to nothing."""
    touched = [pair for pair in zip_longest(old.blocks, new.blocks) if pair[0] is not pair[1]]
    before = {was.id: was for was, _ in touched if was and was.enabled}
    after = {now.id: now for _, now in touched if now and now.enabled}
    edits = {}
    for block_id in before | after:
        if (was := before.get(block_id)) is (now := after.get(block_id)):
            continue
        old_text, new_text = _text(was), _text(now)
        if old_text != new_text:
            start, old_end, new_end = splice_between(old_text, new_text)
            start = max(start - _CONTEXT, 0)
            edits[block_id] = (
                old_text[start : old_end + _CONTEXT],
                new_text[start : new_end + _CONTEXT],
            )
    return edits


def _text(block: Block | None) -> str:
    if block is None:
        return ""
    return "\n".join(f"{t.user}\n{t.assistant}" for t in block.turns) or block.text


def patched(shown: CacheMap, layout: Layout, edits: dict[str, Edit]) -> CacheMap:
    """Counts and bars follow the edits. What is read or written waits for the exact map."""
    growth = {
        tokenizer: {
            block_id: estimate(new, tokenizer, _SAMPLE) - estimate(old, tokenizer, _SAMPLE)
            for block_id, (old, new) in edits.items()
        }
        for tokenizer in {row.tokenizer for row in shown.rows}
    }
    rows = shown.rows
    for block_id, (_, text) in edits.items():
        rows = tuple(
            _grown(row, layout, block_id, growth[row.tokenizer][block_id] if text else -row.tokens)
            for row in rows
        )
    return replace(shown, rows=rows, names={block.id: block.name for block in layout.blocks})


def _grown(row: Row, layout: Layout, block_id: str, growth: int) -> Row:
    if not row.spans and row.problem:
        return row
    spans = list(row.spans)
    if own := [index for index, span in enumerate(spans) if span.block == block_id]:
        index = max(own, key=lambda index: spans[index].tokens)
    else:
        index = _place_for(spans, layout, block_id)
        spans.insert(index, Span(block_id, 0, State.PLAIN, False, "This is being counted."))
    span = spans[index]
    growth = max(growth, -span.tokens)
    end = sum(map(attrgetter("tokens"), spans[: index + 1]))
    spans[index] = span._replace(tokens=span.tokens + growth)
    scale = (row.tokens + growth) / row.tokens if row.tokens else 1.0
    return replace(
        row,
        spans=tuple(spans),
        flags=tuple(
            flag._replace(tokens=flag.tokens + growth)
            if flag.tokens > end or (flag.tokens == end and own)
            else flag
            for flag in row.flags
        ),
        counts=row.counts | {block_id: row.counts.get(block_id, 0) + growth},
        tokens=row.tokens + growth,
        cost=row.cost and row.cost * scale,
        uncached_cost=row.uncached_cost and row.uncached_cost * scale,
        reported=False,
        edited=row.edited | {block_id},
    )


def _place_for(spans: list[Span], layout: Layout, block_id: str) -> int:
    ids = [block.id for block in layout.blocks]
    earlier = set(ids[: ids.index(block_id)] if block_id in ids else ())
    return max((i + 1 for i, span in enumerate(spans) if span.block in earlier), default=0)
