"""Where a provider may refuse a call, or bill it otherwise, but the log cannot settle which."""

from collections.abc import Iterator
from itertools import pairwise

from cachewright.app.analysis.playing import Played
from cachewright.app.cache.outcome import Effect, Miss
from cachewright.app.catalog.model import Mechanism, Model
from cachewright.app.catalog.spelling import version_of
from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.prefix import Content, Lifetime, Prefix, Section
from cachewright.app.core.request import Api, Json, Request
from cachewright.app.wire.abilities import abilities_of

_UNTIL_READABLE = Assumptions().first_token_seconds
_BINDS_THINKING_FROM = 5.1  # Fable 5.1, and the other lines' next version
_REFUSED_TURNS = frozenset({("assistant", "system"), ("system", "user")})


class Risks:
    """Shown each call of one log, in time order."""

    def __init__(self) -> None:
        self._before_thinking: dict[int, int] = {}
        self._just_written: dict[tuple[str, int], float] = {}  # by family and size

    def of(self, request: Request, played: Played) -> Iterator[str]:
        route, prefix, outcome = played.route, played.prefix, played.outcome
        if route.mechanism is Mechanism.ANTHROPIC and request.api is Api.MESSAGES:
            yield from _in_claude_body(request.body, route.model)
            if self._moved_thinking(prefix, route.model):
                yield (
                    "It sends thinking back after what came before it has changed, "
                    "so Claude may refuse it or drop that thinking."
                )
        elif route.mechanism is Mechanism.OPENAI_BREAKPOINTS and request.api is Api.CHAT:
            if prefix.automatic is Lifetime.LONG or any(
                segment.marker is Lifetime.LONG for segment in prefix.segments
            ):
                yield "Only Responses offers 12 hours, so 30 minutes are predicted."
        elif outcome.created and outcome.miss is Miss.EXPIRED:
            yield "Its cache object has expired, and is taken to be created again."
        racing = self._just_written or outcome.write_short or outcome.write_long
        if racing and request.at is not None and self._read_too_soon(request, played):
            yield (
                "It reads what a call wrote a moment before, and misses if that reply had not "
                "started. A first_token_at in the log settles it."
            )

    def _moved_thinking(self, prefix: Prefix, model: Model) -> bool:
        # Thinking is always among what is missing, so most calls need no search.
        if not prefix.missing or (version_of(model.family) or 0) < _BINDS_THINKING_FROM:
            return False
        moved, before = False, 0
        for segment in prefix.segments:
            if segment.content is Content.THINKING:
                moved |= self._before_thinking.setdefault(segment.key, before) != before
            elif segment.content is not Content.FRAMING and (
                segment.role != "system" or segment.section is not Section.MESSAGES  # may expire
            ):
                before = hash((before, segment.key))
        return moved

    def _read_too_soon(self, request: Request, played: Played) -> bool:
        outcome, family, recent = played.outcome, played.route.model.family, self._just_written
        while recent and recent[oldest := next(iter(recent))] <= played.at - _UNTIL_READABLE:
            del recent[oldest]
        too_soon = (family, outcome.read) in recent
        if request.first_token_at is None and (outcome.write_long or outcome.write_short):
            for mark in outcome.breakpoints:
                if mark.effect is Effect.WRITTEN:
                    recent.setdefault((family, mark.tokens), played.at)
        return too_soon


def _in_claude_body(body: Json, model: Model) -> Iterator[str]:
    """The body has been read, so its shape is sound."""
    abilities, choice = abilities_of(model.family), body.get("tool_choice") or {}
    if not abilities.forced_tools and choice.get("type") in ("any", "tool"):
        yield f"{model.name} is documented to refuse a forced tool_choice."
    roles = [message["role"] for message in body.get("messages", ()) if message.get("content")]
    if "system" in roles:
        if not abilities.system_turns:
            yield f"{model.name} is not documented to take a system entry among the messages."
        elif roles[0] == "system" or not _REFUSED_TURNS.isdisjoint(pairwise(roles)):
            yield "Claude takes a system entry only after a user turn, and not before another."
    if body.get("context_management"):
        yield "What context_management clears or compacts on the server is still counted."
