"""The orders and splits worth trying. Blocks that change alike move together, in their order."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from cachewright.app.advice.moves import isolate_changes
from cachewright.app.layout.document import Block, Kind, Layout, Role
from cachewright.app.layout.edits import in_messages
from cachewright.app.layout.parts import conversation_of
from cachewright.app.layout.variables import EVERY_REQUEST, NEVER, Changes, Rate

Pace = tuple[tuple[int, int], ...]  # the speeds of all that changes in a block, fastest first
PER_REQUEST = EVERY_REQUEST.speed
_FAST_CLOCK = Rate(Changes.CLOCK, seconds=600).speed
_CONTENT = (Kind.TEXT, Kind.DOCUMENT, Kind.IMAGE)
_STAYS, _HISTORY, _OPENS_TURN, _TURN, _ENDS_TURN = range(1_000, 1_005)  # ranks, after the front's


class Late(Enum):
    """How a block is sent once it is behind the conversation."""

    KEPT = auto()  # ahead of the question, and replayed in later history
    PASSING = auto()  # ahead of the question, for this turn only
    LAST = auto()  # after the question, for this turn only


class Plan(NamedTuple):
    front: tuple[Pace, ...] = ()  # these come first, in this order
    late: frozenset[Pace] = frozenset()  # these go behind the conversation
    how: Late = Late.KEPT
    whole: frozenset[str] = frozenset()  # blocks that are not split
    left: frozenset[str] = frozenset()  # blocks that are not brought to the front


class Arranged(NamedTuple):
    layout: Layout
    split: Layout  # after the splits, before the moves
    sources: dict[str, str]  # the block that each new one was split from


def pace_of(layout: Layout, block: Block) -> Pace:
    rates = {layout.rate_of(block), block.rate or NEVER}
    rates.update(layout.variable(name).rate for name in block.variable_names)
    speeds = {rate.speed for rate in rates} - {NEVER.speed}
    return (PER_REQUEST,) if PER_REQUEST in speeds else tuple(sorted(speeds, reverse=True))


class Orders:
    """Nothing crosses a pinned block, and the turns of a dialogue move only as one."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._conversation = conversation_of(layout)
        blocks = [block for block in layout.blocks if block.enabled]
        history = blocks.index(self._conversation) if self._conversation else len(blocks)
        self._walls = {block.id for block in blocks if block.pinned}
        while blocks and blocks[-1].role is Role.ASSISTANT:  # a prefilled reply stays last
            self._walls.add(blocks.pop().id)
        opening, turn = [b for b in blocks[:history] if in_messages(b)], blocks[history + 1 :]
        last = max((at for at, b in enumerate(opening) if not _is_content(b)), default=-1)
        first = next((at for at, b in enumerate(turn) if not _is_content(b)), len(turn))
        start, end = (
            (blocks.index(opening[0]), blocks.index(opening[last]) + 1) if last >= 0 else (0, 0)
        )
        self._dialogue, self._loop = (
            {b.id for b in run} for run in (blocks[start:end], turn[first:])
        )
        for run in (self._dialogue, self._loop):
            self._walls |= run if run & self._walls else set()
        speeds = {speed for block in blocks[start:end] for speed in pace_of(layout, block)}
        self._dialogue_pace = tuple(sorted(speeds, reverse=True))
        # A turn must keep something for the user to say.
        self._question = None
        if not any(PER_REQUEST in pace_of(layout, block) for block in turn[:first]):
            self._question = next((block.id for block in turn[:first][::-1]), None)

        self._pieces: dict[str, list[Block]] = {}  # what remains of a block, then what was lifted
        fixed = self._walls | self._dialogue | self._loop | {self._question}
        for block in blocks:
            if block.id not in fixed and pace_of(layout, block):
                layout, lifted = isolate_changes(layout, block.id)
                if lifted != [block.id]:
                    self._pieces[block.id] = [layout.block(each) for each in (block.id, *lifted)]
        self._paces = {
            block: self._dialogue_pace if block.id in self._dialogue else pace_of(layout, block)
            for block in (*self._layout.blocks, *layout.blocks)
        }

    def stable_first(self, *, split: bool) -> Plan:
        blocks = self._paces if split else self._layout.blocks
        whole = frozenset(() if split else self._pieces)
        paces = {self._paces[b] for b in blocks if b.enabled}
        return Plan(tuple(sorted(pace for pace in paces if PER_REQUEST not in pace)), whole=whole)

    def starts(self) -> Iterator[Plan]:
        plan = self.stable_first(split=True)
        yield plan
        for how in Late if self._conversation else ():
            yield plan._replace(late=frozenset({(PER_REQUEST,)}), how=how)
        # A clock that ticks within minutes spoils more than what changes with the user.
        if fast := tuple(pace for pace in plan.front if any(map(_ticks_fast, pace))):
            slow = tuple(pace for pace in plan.front if pace not in fast)
            yield plan._replace(front=slow + fast)
            if self._conversation:
                late = frozenset({*fast, (PER_REQUEST,)})
                yield plan._replace(front=slow, late=late, how=Late.PASSING)

    def near(self, plan: Plan) -> Iterator[Plan]:
        """The likeliest first, since a large layout cannot try them all."""
        moves = []
        for pace in self.stable_first(split=True).front:
            others = tuple(each for each in plan.front if each != pace)
            at = plan.front.index(pace) if pace in plan.front else len(others)
            for to in range(others[:1] == ((),), len(others) + 1) if pace else ():
                front = (*others[:to], pace, *others[to:])
                distance = 1 if to == len(others) else abs(to - at)
                moves.append((distance, plan._replace(front=front, late=plan.late - {pace})))
            for how in Late if self._conversation else ():
                late = plan._replace(front=others, late=plan.late | {pace, (PER_REQUEST,)}, how=how)
                moves.append(((1 if how is plan.how else 2) + 9 * (not pace), late))
        moves += [(0, plan._replace(how=how)) for how in Late if self._conversation]
        yield from (each for _, each in sorted(moves, key=lambda move: move[0]))

    def simpler(self, plan: Plan) -> Iterator[Plan]:
        """Each undoes some of its changes."""
        yield plan._replace(front=plan.front[:-1])
        for pace in sorted(plan.late):
            yield plan._replace(late=plan.late - {pace})
        for block_id in self._pieces:
            yield plan._replace(whole=plan.whole | {block_id})
        for block in self._layout.blocks[::-1]:
            if self._conversation and block.id == self._conversation.id:
                break
            yield plan._replace(left=plan.left | {block.id})
            if not self._conversation and self._paces[block]:
                break

    def arranged(self, plan: Plan) -> Arranged:
        ranked: list[tuple[Block, int]] = []
        sources: dict[str, str] = {}
        in_turn, floor = False, 0
        for block in self._layout.blocks:
            pieces = [block] if block.id in plan.whole else self._pieces.get(block.id, [block])
            ranks = [self._rank(plan, piece, floor, in_turn=in_turn) for piece in pieces]
            if len(set(ranks)) == 1:
                pieces, ranks = [block], ranks[:1]
            if not block.enabled:
                ranks = [ranked[-1][1] if ranked else 0]
            ranked += zip(pieces, ranks, strict=True)
            sources |= {piece.id: block.id for piece in pieces[1:]}
            in_turn = in_turn or block is self._conversation
            floor = ranks[0] if block.id in self._dialogue else floor
        # Each wall is a stretch of its own, and blocks are sorted within their stretch.
        walls = [block.id in self._walls for block, _ in ranked]
        stretches = [
            2 * passed - wall for passed, wall in zip(accumulate(walls), walls, strict=True)
        ]
        order = sorted(
            range(len(ranked)),
            key=lambda at: (ranked[at][0].kind is not Kind.TOOLS, stretches[at], ranked[at][1]),
        )
        split = [block for block, _ in ranked]
        blocks = tuple(self._settled(split, order, plan.how))
        return Arranged(
            replace(self._layout, blocks=blocks),
            replace(self._layout, blocks=tuple(split)),
            sources,
        )

    def _rank(self, plan: Plan, block: Block, floor: int, *, in_turn: bool) -> int:
        if block is self._conversation:
            return _HISTORY
        pace = self._paces[block]
        early = pace in plan.front and (block.id not in plan.left or block.id in self._dialogue)
        if in_turn:
            if block.id in self._loop or block.id == self._question:
                return _TURN
            if not early:
                return _ENDS_TURN if block.this_turn_only and plan.how is Late.LAST else _TURN
        if early:
            return max(plan.front.index(pace), floor)
        if pace not in plan.late or block.id in self._dialogue or not _is_content(block):
            return _STAYS
        return _ENDS_TURN if self._loop or plan.how is Late.LAST else _OPENS_TURN

    def _settled(self, blocks: list[Block], order: list[int], how: Late) -> Iterator[Block]:
        """System text that lands among the messages becomes the user's. Never the reverse."""
        history = blocks.index(self._conversation) if self._conversation else len(blocks)
        first_message = next((at for at, b in enumerate(blocks) if b.enabled and in_messages(b)), 0)
        among_messages = in_turn = False
        for at in order:
            block = blocks[at]
            if among_messages and at < first_message and block.role is Role.SYSTEM:
                block = replace(block, role=Role.USER, starts_message=False)
            if at != history and in_turn != (at > history):
                block = replace(block, this_turn_only=in_turn and how is not Late.KEPT)
            among_messages = among_messages or (block.enabled and in_messages(block))
            in_turn = in_turn or at == history
            yield block


def _ticks_fast(speed: tuple[int, int]) -> bool:
    return speed[0] == _FAST_CLOCK[0] and speed > _FAST_CLOCK


def _is_content(block: Block) -> bool:
    return block.kind in _CONTENT and block.role is not Role.ASSISTANT
