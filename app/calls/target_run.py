"""One target's calls in a run. It stops at its first failure, and the other targets carry on."""

import asyncio
import time
from dataclasses import replace
from itertools import groupby

import orjson

from cachewright.app.calls import cache_objects
from cachewright.app.calls.addresses import address_for
from cachewright.app.calls.budget import Budget
from cachewright.app.calls.connection import Connection
from cachewright.app.calls.keys import Grants, is_trusted
from cachewright.app.calls.ledger import CacheObject, recorded
from cachewright.app.calls.owners import new_id
from cachewright.app.calls.planning import can_diagnose
from cachewright.app.calls.recorder import Recorder
from cachewright.app.calls.results import finished, unfinished
from cachewright.app.calls.runs import Call, Status
from cachewright.app.calls.sending import Exchange, as_sent, send, with_diagnosis
from cachewright.app.catalog.cost import sum_if_known
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Request
from cachewright.app.core.wording import money

_CLOSING_SECONDS = 8


class TargetRun:
    def __init__(self, recorder: Recorder, column: int, grants: Grants, budget: Budget) -> None:
        self._recorder, self._column, self._grants, self._budget = recorder, column, grants, budget
        self._experiment = recorder.run.experiment
        self._route = recorder.run.columns[column].route
        self._numbers = [n for n, call in enumerate(recorder.run.calls) if call.column == column]
        self._objects: dict[bytes, CacheObject] = {}  # by content
        self._mark = f"cachewright-{recorder.run.id}-{column}-"  # starts its objects' labels
        self._making = asyncio.Lock()
        self._previous: dict[tuple[str, int], str | None] = {}  # reply ids, by arm and round
        self._overrun = 1.0  # how far a real cost has passed its supposed worst case
        self._dearest = 0.0  # real cost of a call, which stands in for an unknown worst case
        self._problem = ""
        if self._numbers:
            try:
                address = address_for(self._route)
                self._connection = Connection(address, grants, self._experiment.timeout)
            except UserError as error:
                self._problem = str(error)

    def _call(self, number: int) -> Call:
        return self._recorder.run.calls[number]

    async def send_all(self) -> None:
        for _, grouped in groupby(self._numbers, lambda number: self._call(number).wave):
            wave = list(grouped)
            if self._problem:
                self._recorder.change_call(wave[0], status=Status.REFUSED, error=self._problem)
                return
            if not await self._send_wave(wave):
                return  # the forecasts of later calls assume that this one was answered

    async def _send_wave(self, wave: list[int]) -> bool:
        worst = sum(self._worst(self._call(number)) for number in wave)
        if self._budget.fits(worst):
            await self._wait(wave[0])
        if not await self._budget.reserve(worst):
            error = (
                f"Stopped before passing the cap of {money(self._budget.cap)}:"
                f" {money(self._budget.spent)} is spent, and going on could cost {money(worst)}."
            )
            self._recorder.change_call(wave[0], status=Status.REFUSED, at=None, error=error)
            return False
        try:
            async with asyncio.TaskGroup() as together:
                for number in wave:
                    together.create_task(self._send(number))
        finally:
            self._budget.settle(worst, sum(self._charge(self._call(n)) for n in wave))
        return all(self._call(number).status is Status.DONE for number in wave)

    def _worst(self, call: Call) -> float:
        worst = call.forecast.worst_cost
        return self._dearest if worst is None else worst * self._overrun

    def _charge(self, call: Call) -> float:
        """Against the cap, whatever is in doubt counts at its worst."""
        if call.cost is None:
            return self._worst(call) if call.possibly_billed or call.status is Status.DONE else 0
        self._dearest = max(self._dearest, call.cost)
        if worst := call.forecast.worst_cost:
            self._overrun = max(self._overrun, call.cost / worst)
        stored = call.forecast.usage.stored_token_hours
        return call.cost + stored * (self._route.model.rates.storage_per_hour or 0) / 1e6

    async def _wait(self, number: int) -> None:
        if seconds := self._call(number).wait:
            self._recorder.change_call(number, status=Status.WAITING, at=time.time() + seconds)
            try:
                await asyncio.sleep(seconds)
            finally:
                self._recorder.change_call(number, status=Status.PLANNED, at=None)

    async def _send(self, number: int) -> None:
        call, planned = self._call(number), self._recorder.requests[number]
        address, exchange, created = self._connection.address, Exchange(), 0.0
        request = replace(planned, body=as_sent(planned, address))
        if self._experiment.diagnose and can_diagnose(self._route):
            request = with_diagnosis(request, self._previous.get((call.arm, call.round)))
        self._recorder.change_call(number, request, status=Status.SENDING, at=time.time())
        try:
            await self._recorder.saved()
            if request.cache_object:
                request, created = await self._with_cache_object(request, call, exchange)
                self._recorder.change_call(number, request, at=time.time())
                await self._recorder.saved()
            await send(self._connection, request, exchange)
        except asyncio.CancelledError:
            self._recorder.change_call(number, **unfinished(exchange, None, created))
            raise
        except UserError as error:
            self._recorder.change_call(number, **unfinished(exchange, error, created))
        else:
            self._previous[call.arm, call.round] = exchange.reply.id
            result = finished(
                call, self._route, request, address, exchange, created, self._experiment
            )
            self._recorder.change_call(number, **result)

    async def _with_cache_object(
        self, request: Request, call: Call, exchange: Exchange
    ) -> tuple[Request, float]:
        """The request naming its object, and that object's size if this call had to make it."""
        body = request.cache_object or {}
        content, created = orjson.dumps([call.arm, call.round, body]), 0.0
        async with self._making:
            held = self._objects.get(content)
            if held is None or call.forecast.usage.created:  # also after a planned expiry
                address, now = self._connection.address, time.time()
                held = CacheObject(
                    # A later start must be able to delete it with the key that made it.
                    replace(address, configured=is_trusted(address, self._grants)),
                    self._mark + new_id(),
                    request.model,
                    call.forecast.usage.created,
                    now,
                    now + float(body["ttl"].removesuffix("s")),
                    self._route.model.rates.storage_per_hour,
                    run=self._recorder.run.id,
                )
                held = await cache_objects.create(self._connection, held, body, exchange.departure)
                self._objects[content], created = held, held.tokens
                exchange.departure.clock = None
        name = "cached_content" if "cached_content" in request.body else "cachedContent"
        return replace(request, body=request.body | {name: held.name}), created

    async def close(self) -> None:
        if not self._numbers or self._problem:
            return
        self._connection.timeout = _CLOSING_SECONDS
        async with self._connection:
            await asyncio.gather(
                *(self._delete(held) for held in recorded() if held.label.startswith(self._mark))
            )

    async def _delete(self, held: CacheObject) -> None:
        try:
            await cache_objects.delete(self._connection, held)
            cost = held.cost_so_far
        except UserError as error:
            self._recorder.warn(cache_objects.not_deleted(held, error))
            cost = held.cost(held.expires - held.created)
        run = self._recorder.run
        total = sum_if_known(run.columns[self._column].storage_cost, cost)
        self._recorder.change(run.with_column(self._column, storage_cost=total))
