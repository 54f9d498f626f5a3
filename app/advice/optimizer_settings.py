"""The cheapest way to cache one order of blocks on one target."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, pairwise, product, takewhile
from typing import NamedTuple

from cachewright.app.advice.losses import places_entries
from cachewright.app.advice.optimizer_orders import PER_REQUEST, pace_of
from cachewright.app.cache.anthropic import MOST_MARKERS
from cachewright.app.cache.mechanisms import lives_of
from cachewright.app.cache.outcome import Effect
from cachewright.app.catalog.model import Mechanism, Route
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Block, Kind, Layout, Role
from cachewright.app.layout.parts import conversation_of
from cachewright.app.layout.traffic import DAY, Traffic
from cachewright.app.layout.variables import Changes, Rate
from cachewright.app.tokens.counter import Counter
from cachewright.app.traffic.bill import Bill, bill_of
from cachewright.app.traffic.sharing import cold_call
from cachewright.app.traffic.stream import mean_turns
from cachewright.app.traffic.template import MarkableTemplate, Template, marked_template

SHORT, LONG = Lifetime
NEGLIGIBLE = 0.004  # of the bill: a smaller saving is not worth a change
OBJECT_SECONDS = (300, 3_600, DAY, 60, 120, 600, 900, 1_800, 7_200, 10_800, 21_600, 43_200)
_OWN = Rate(Changes.CONVERSATION).speed
# Work is counted, not timed, so that results repeat. A million is about two seconds.
_QUICK_WORK, _THOROUGH_WORK = 22_000, 130_000

Marks = tuple[tuple[str, Lifetime], ...]  # block ids, in the order they are sent


class Setting(NamedTuple):
    target: Target
    marks: Marks


class Tuner:
    """Prices settings, and remembers each price."""

    def __init__(
        self,
        layout: Layout,
        route: Route,
        traffic: Traffic,
        counter: Counter,
        tick: Callable[[int], None],
    ) -> None:
        self._tick = tick  # told the work of each pricing, and may cancel the search
        self.layout, self._route, self._traffic, self._counter = layout, route, traffic, counter
        self._blocks = [block for block in layout.blocks if block.enabled]
        self._position = {block.id: at for at, block in enumerate(self._blocks)}
        points = (
            (b.id, b.breakpoint.lifetime_on(route.target.id)) for b in layout.blocks if b.breakpoint
        )
        marks = tuple((at, life) for at, life in points if life and at in self._position)
        self.current = Setting(route.target, marks)
        self.off = Setting(self._target(CacheMode.OFF), marks)
        self.costs: dict[Setting, float] = {}
        self.route = cache(load_catalog().route)
        self.bill = cache(self._bill)
        self._markable = cache(lambda t: MarkableTemplate(layout, self.route(t), counter))
        self._compiled = cache(partial(marked_template, layout))
        self._places = sorted(set(self._find_places()), key=self._position.__getitem__)
        turns = min(mean_turns(traffic), 8) if conversation_of(layout) else 1
        self._work = 400 + round((len(self._blocks) + 10) * (len(self._places) + 1) * turns)
        lives = lives_of(route)
        self._lifetimes = (SHORT, LONG) if lives[SHORT] != lives[LONG] else (SHORT,)

    def cost(self, setting: Setting) -> float:
        """Infinite if refused or unpriced. On a model with no prices at all, a stand-in."""
        if setting not in self.costs:
            self._tick(self._work)
            bill = self.bill(setting)
            if bill.uncached.cost.total is None and not bill.refusal:
                self.costs[setting] = bill.weight
            else:
                self.costs[setting] = math.inf if bill.total is None else bill.total
        return self.costs[setting]

    def search(self, *, thorough: bool, hint: Setting | None = None) -> None:
        """The hint is what did best in a similar order."""
        most = max(_THOROUGH_WORK // self._work, 50) if thorough else _QUICK_WORK // self._work
        plain = [self.current, self.off] if thorough else []
        if CacheMode.AUTOMATIC in self._route.modes and (thorough or not self._takes_markers):
            marks = () if self._takes_markers else self.current.marks
            plain.append(Setting(automatic := self._target(CacheMode.AUTOMATIC), marks))
            if self._may_prewarm and not self._takes_markers:
                plain.append(Setting(replace(automatic, prewarm=True), marks))
        if hint and all(place in self._position for place, _ in hint.marks):
            plain.append(Setting(hint.target, self._ordered(hint.marks)))
        for setting in plain:
            self.cost(setting)
        if self._takes_markers:
            seeds = [*self._seeds(singly=thorough and most > 30 * len(self._places)), *self.costs]
            marking = (seed for seed in dict.fromkeys(seeds) if self.uses_marks(seed))
            for seed in sorted(marking, key=self.cost)[: 4 if thorough else 1]:
                self._descend(seed, most, thorough=thorough)
        elif CacheMode.EXPLICIT in self._route.modes:
            self._try_objects(most, thorough=thorough)

    @property
    def leader(self) -> Setting:
        return min(self.costs, key=self.costs.__getitem__)

    def best(self, at_most: float = math.inf) -> Setting:
        """The least change that comes negligibly close to the cheapest."""
        self.search(thorough=True)
        least = self.cost(self.leader)
        limit = min(least * (1 + NEGLIGIBLE), at_most, self.cost(self.off), self.cost(self.usual()))
        limit = max(min(limit, self.cost(self.current)), least) * (1 + 1e-12)
        good = [setting for setting, cost in self.costs.items() if cost <= limit]
        best = min(good, key=lambda setting: (self._effort(setting), self.costs[setting]))
        return best if best == self.current else self._tidied(best)

    def _tidied(self, setting: Setting) -> Setting:
        """Without the breakpoints that stay under the minimum."""
        template = self.template(setting)
        segments = template.shape(0).prefix.segments
        placed = cold_call(template, 0, self.layout.assumptions).breakpoints
        idle = {segments[p.segment].block for p in placed if p.effect is Effect.BELOW_MINIMUM}
        for place in filter(idle.__contains__, dict(setting.marks)):
            fewer = Setting(setting.target, tuple(m for m in setting.marks if m[0] != place))
            setting = fewer if self.cost(fewer) <= self.cost(setting) else setting
        return setting

    def usual(self) -> Setting:
        """One short breakpoint after the stable start; elsewhere, the provider's own caching."""
        if not self._takes_markers:
            return Setting(self._target(CacheMode.AUTOMATIC), self.current.marks)
        changing = (at for at, block in enumerate(self._blocks) if pace_of(self.layout, block))
        stable = self._blocks[: next(changing, None)]
        marks = tuple((block.id, SHORT) for block in stable[-1:])
        return Setting(self._target(CacheMode.EXPLICIT), marks)

    def uses_marks(self, setting: Setting) -> bool:
        route = self.route(setting.target)
        return places_entries(route) and route.mode is not CacheMode.OFF

    @property
    def _takes_markers(self) -> bool:
        return self._route.mechanism.takes_markers

    def _target(self, mode: CacheMode) -> Target:
        target = replace(self._route.target, keep_warm=False, prewarm=False)
        return target if mode is self._route.mode else replace(target, mode=mode)

    def _bill(self, setting: Setting) -> Bill:
        return bill_of(self.template(setting), self._traffic, self.layout.assumptions)

    def template(self, setting: Setting) -> Template:
        target, marks = setting[0], dict(setting.marks)
        route = self.route(target)
        # Settings that differ only in these are sent the same prompt, so they share a compilation.
        plain = replace(target, keep_warm=False, prewarm=False, cache_seconds=None)
        marks_itself = route.platform == "bedrock" and route.mode is CacheMode.AUTOMATIC
        if self._takes_markers and route.mode is not CacheMode.OFF and not marks_itself:
            return Template(self.layout, route, self._markable(plain).marked(marks).shape)
        return self._compiled(self.route(plain), self._counter, setting.marks).living(route)

    def _find_places(self) -> Iterator[str]:
        """A breakpoint is only ever best just before something new starts to change."""
        seen: set[tuple[int, int]] = set()
        in_turn = passing = False
        for at, block in enumerate(self._blocks):
            pace = pace_of(self.layout, block)
            opens = block.kind is Kind.CONVERSATION
            ends_kept = in_turn and block.this_turn_only and not passing
            if at and (ends_kept if in_turn else opens or not seen.issuperset(pace)):
                yield from self._at_or_before(at - 1)
            yield from [block.id] * opens
            in_turn, passing = in_turn or opens, passing or ends_kept
            if PER_REQUEST in pace and not in_turn:
                return
            seen.update(pace)
        # A Gemini cache cannot hold the whole request.
        yield from (block.id for block in self._blocks[-1 if self._takes_markers else -2 :])

    def _at_or_before(self, at: int) -> Iterator[str]:
        """Some blocks may take no breakpoint, so the nearest one that surely does is tried too."""
        yield self._blocks[at].id
        sure = next((b for b in self._blocks[at::-1] if _surely_markable(b)), None)
        if sure and sure is not self._blocks[at] and self._blocks[at].kind is not Kind.CONVERSATION:
            yield sure.id

    def _try_objects(self, most: int, *, thorough: bool) -> None:
        """Every place for a working day, and then other lives, on the best places first."""

        def setting(place: str, seconds: int) -> Setting:
            target = replace(self._target(CacheMode.EXPLICIT), cache_seconds=max(seconds, 60))
            return Setting(target, ((place, SHORT),))

        day = math.ceil(self._traffic.hours_per_day * 3_600)
        clocks = (v.rate.seconds for v in self.layout.variables if v.rate.changes is Changes.CLOCK)
        lives = (day, *OBJECT_SECONDS, *clocks) if thorough else (day, *OBJECT_SECONDS[:2])
        places = self._places[: max(most // 3, 2)]
        for place in sorted(places, key=lambda place: self.cost(setting(place, 3_600))):
            for seconds in () if self.bill(setting(place, 3_600)).refusal else lives:
                if len(self.costs) < most + len(places):
                    self.cost(setting(place, seconds))

    def _seeds(self, *, singly: bool) -> Iterator[Setting]:
        """After the longest runs of text and the last block that is kept; or after one alone."""
        ends = list(accumulate(len(block.text) for block in self._blocks))
        sizes = pairwise([0, *(ends[self._position[place]] for place in self._places)])
        runs = {place: end - start for place, (start, end) in zip(self._places, sizes, strict=True)}
        if conversation_of(self.layout):  # one at the end serves all that is a conversation's own
            own = (b.id for b in self._blocks if self.layout.rate_of(b).speed >= _OWN)
            runs |= dict.fromkeys(runs.keys() & set(own), 0)
            kept = list(takewhile(lambda block: not block.this_turn_only, self._blocks))
            runs |= {block.id: ends[-1] for block in kept[-1:] if block.id in runs}
        longest = sorted(filter(runs.get, runs), key=runs.__getitem__)[-MOST_MARKERS:]
        target = replace(self._target(CacheMode.EXPLICIT), prewarm=self._may_prewarm)
        for chosen in (longest, *([place] for place in self._places[: None if singly else 1])):
            for lifetime in self._lifetimes:
                marks = self._ordered((place, lifetime) for place in chosen)
                yield Setting(target, marks)
                if not self._traffic.batch and (singly or chosen is not longest):
                    yield Setting(replace(target, keep_warm=True), marks)

    @property
    def _may_prewarm(self) -> bool:
        """A batch runs when the provider likes, so nothing can be warmed for it."""
        return self._traffic.burst > 1 and not self._traffic.batch

    def _descend(self, setting: Setting, most: int, *, thorough: bool) -> None:
        """To the best neighbor, until none is better or so many settings have been priced."""
        while True:
            near = self._near(setting, thorough=thorough)
            afforded = (each for each in near if each in self.costs or len(self.costs) < most)
            better = min(afforded, key=self.cost, default=setting)
            if self.cost(better) >= self.cost(setting) * (1 - 1e-9):
                return
            setting = better

    def _near(self, setting: Setting, *, thorough: bool) -> Iterator[Setting]:
        target, marks = setting[0], dict(setting.marks)
        if not self._traffic.batch:
            yield Setting(replace(target, keep_warm=not target.keep_warm), setting.marks)
        if self._may_prewarm:
            yield Setting(replace(target, prewarm=not target.prewarm), setting.marks)
        places = dict.fromkeys([*self._places, *dict(self.current.marks if thorough else ())])
        for place in dict.fromkeys([*places, *marks]):
            others = {other: life for other, life in marks.items() if other != place}
            yield Setting(target, self._ordered(others.items()))
            for lifetime in self._lifetimes:
                if len(others) < MOST_MARKERS:
                    yield Setting(target, self._with(others, place, lifetime))
        for place, free in product(marks if thorough else (), places):
            others = {other: life for other, life in marks.items() if other != place}
            yield Setting(target, self._with(others, free, marks[place]))
        if not thorough and self._route.mechanism is Mechanism.ANTHROPIC:
            return  # its automatic breakpoint is only one more on the last block
        yield Setting(replace(target, mode=self._target(CacheMode.EXPLICIT).mode), setting.marks)
        for lifetime in self._lifetimes if CacheMode.AUTOMATIC in self._route.modes else ():
            mode = self._target(CacheMode.AUTOMATIC).mode
            earlier = ((place, LONG if lifetime is LONG else life) for place, life in setting.marks)
            yield Setting(replace(target, mode=mode, lifetime=lifetime), tuple(earlier))

    def _with(self, marks: dict[str, Lifetime], place: str, lifetime: Lifetime) -> Marks:
        """No long breakpoint may follow a short one."""
        at = self._position[place]
        forced = (m for m in marks if (self._position[m] < at) == (lifetime is LONG))
        return self._ordered((marks | dict.fromkeys((*forced, place), lifetime)).items())

    def _ordered(self, marks: Iterable[tuple[str, Lifetime]]) -> Marks:
        return tuple(sorted(marks, key=lambda mark: self._position[mark[0]]))

    def _effort(self, setting: Setting) -> int:
        """Extra calls and cache objects are code for the user to write."""
        (was, old), (now, new) = self.current, setting
        chores = (now.keep_warm > was.keep_warm) + (now.prewarm > was.prewarm)
        chores += now.cache_seconds != was.cache_seconds
        edits = (now != was) + (now.mode != was.mode) + len(set(old) ^ set(new))
        hasty = 0 < (now.cache_seconds or 0) < OBJECT_SECONDS[0]  # real bursts take a while
        return 10 * chores + edits + hasty


def _surely_markable(block: Block) -> bool:
    return block.role is not Role.ASSISTANT and block.kind is not Kind.OTHER and bool(block.text)
