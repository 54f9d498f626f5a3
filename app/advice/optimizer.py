"""The search for the order of blocks that is cheapest on the primary target."""

from cachewright.app.advice.optimizer_orders import Arranged, Orders, Plan
from cachewright.app.advice.optimizer_settings import NEGLIGIBLE, Setting, Tuner
from cachewright.app.catalog.model import Route
from cachewright.app.core.progress import report_progress
from cachewright.app.layout.document import Block, Layout
from cachewright.app.layout.traffic import Traffic
from cachewright.app.tokens.counter import Counter

_WORK_TO_IMPROVE, _WORK_TO_SIMPLIFY, _WORK_IN_ALL = 200_000, 60_000, 450_000  # see Tuner
# At least: an order has to be compiled, and its traffic sampled.
_WORK_OF_AN_ORDER, _WORK_OF_A_BLOCK = 20_000, 1_000
_HOPELESS = 1.3  # times the best cost: a closer look at its settings would not close the gap


class OrderSearch:
    def __init__(self, layout: Layout, route: Route, traffic: Traffic, counter: Counter) -> None:
        self._route, self._traffic, self._counter = route, traffic, counter
        self._orders = Orders(layout)
        self._hint: Setting | None = None
        self._work = 0
        self._searched: set[Tuner] = set()
        self._tuners: dict[tuple[Block, ...], Tuner] = {}

    def tuner(self, layout: Layout) -> Tuner:
        if layout.blocks not in self._tuners:
            self._tuners[layout.blocks] = Tuner(
                layout, self._route, self._traffic, self._counter, self._tick
            )
        return self._tuners[layout.blocks]

    def usual_advice(self) -> Tuner:
        """Whole blocks, stable first. Its `usual` setting is the one breakpoint."""
        return self._tuned(self._orders.stable_first(split=False))

    def cheapest(self) -> tuple[Arranged, float]:
        """And the cost that its setting must not exceed."""
        usual, unchanged = self.usual_advice(), self._tuned(Plan())
        bound = min(
            usual.cost(usual.usual()),
            unchanged.cost(unchanged.current),
            unchanged.cost(unchanged.off),
        )
        plain = Plan(), self._orders.stable_first(split=False)
        plan = self._improved(min(self._orders.starts(), key=self._cost))
        close = self._cost(plan) * (_HOPELESS if self._work < _WORK_TO_IMPROVE else 1)
        rivals = [each for each in plain if self._cost(each) <= close]
        least = min(self._cost(each, thorough=True) for each in (*rivals, plan))
        limit = max(min(least * (1 + NEGLIGIBLE), bound), least) * (1 + 1e-12)
        plan = next(each for each in (*plain, plan) if self._cost(each) <= limit)
        return self._orders.arranged(
            self._simplified(plan, limit, self._work + _WORK_TO_SIMPLIFY)
        ), bound

    def _tuned(self, plan: Plan) -> Tuner:
        return self.tuner(self._orders.arranged(plan).layout)

    def _cost(self, plan: Plan, *, thorough: bool = False) -> float:
        tuner = self._tuned(plan)
        if thorough or tuner not in self._searched:
            self._searched.add(tuner)
            least = self._work + max(_WORK_OF_AN_ORDER, _WORK_OF_A_BLOCK * len(tuner.layout.blocks))
            tuner.search(thorough=thorough, hint=self._hint)
            self._work = max(self._work, least)
        return tuner.cost(tuner.leader)

    def _tick(self, work: int) -> None:
        self._work += work
        report_progress(min(self._work / _WORK_IN_ALL, 1), "Trying orders of blocks")

    def _improved(self, plan: Plan) -> Plan:
        limit = self._cost(plan) * (1 - 1e-4)
        self._hint = self._tuned(plan).leader
        for other in self._orders.near(plan):
            if self._work > _WORK_TO_IMPROVE:
                break
            if self._cost(other) < limit:
                return self._improved(other)
        return plan

    def _simplified(self, plan: Plan, limit: float, until: int) -> Plan:
        self._hint = self._tuned(plan).leader
        for other in self._orders.simpler(plan):
            if self._work > until:
                break
            differs = other.front != plan.front or self._tuned(other) is not self._tuned(plan)
            if differs and self._cost(other) <= limit:
                return self._simplified(other, limit, until)
        return plan
