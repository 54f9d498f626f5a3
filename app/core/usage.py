"""What happened to a call's tokens."""

from dataclasses import dataclass
from enum import StrEnum


class Basis(StrEnum):
    PREDICTED = "predicted"
    REPORTED = "reported"


@dataclass(frozen=True, slots=True)
class Usage:
    """None means not reported or not predicted, which is not zero."""

    basis: Basis
    input_tokens: float  # the whole prompt, cached or not
    read: float | None = None
    write_short: float | None = None
    write_long: float | None = None
    output: float | None = None  # reasoning included
    stored_token_hours: float = 0.0
    created: float = 0.0  # put into Gemini cache objects: billed as writes, on top of the prompt

    @property
    def written(self) -> float | None:
        if self.write_short is None and self.write_long is None:
            return None
        return (self.write_short or 0) + (self.write_long or 0)

    @property
    def plain(self) -> float:
        return self.input_tokens - (self.read or 0) - (self.written or 0)
