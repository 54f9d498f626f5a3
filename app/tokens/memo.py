"""A dictionary that forgets, so that memory stays flat however long the user types."""

_ENTRY_WEIGHT = 160  # what Python spends on an entry, in the same unit as a character


class Memo[Value](dict[str, Value]):
    """Reads are a plain dictionary's. Past its budget, the oldest entries go."""

    def __init__(self, budget: int) -> None:
        super().__init__()
        self._budget = budget
        self._weights: dict[str, int] = {}
        self._weight = 0

    def keep(self, key: str, value: Value, weight: int | None = None) -> Value:
        weight = (len(key) if weight is None else weight) + _ENTRY_WEIGHT
        self._weight += weight - self._weights.pop(key, 0)
        if self._weight > self._budget:
            self._forget()
        self._weights[key] = weight
        self[key] = value
        return value

    def _forget(self) -> None:
        # The latest entry is spared, since one text may outweigh the whole budget.
        for key in list(self._weights)[:-1]:
            if self._weight <= self._budget * 3 // 4:
                break
            self._weight -= self._weights.pop(key, 0)
            self.pop(key, None)
