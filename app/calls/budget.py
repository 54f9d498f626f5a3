"""Keeping a run under its cap while its targets spend side by side."""

import asyncio


class Budget:
    def __init__(self, cap: float) -> None:
        self.cap = cap
        self.spent = 0.0
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    def fits(self, worst: float) -> bool:
        return not worst or self.spent + worst <= self.cap

    async def reserve(self, worst: float) -> bool:
        """False if it cannot fit, even once the calls under way have shown their real cost."""
        while worst and not self.fits(sum(self._reserved) + worst):
            if not self._reserved:
                return False
            self._settled.clear()
            await self._settled.wait()
        self._reserved.append(worst)
        return True

    def settle(self, worst: float, cost: float) -> None:
        self._reserved.remove(worst)
        self.spent += cost
        self._settled.set()
