"""The cache rules in resources/models, and which of them hold for one model."""

import re
import tomllib
from dataclasses import dataclass
from datetime import date
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any

from cachewright.app.catalog.spelling import line_of, read_spelling, version_of

Facts = dict[str, Any]

_PROVIDERS = ("anthropic", "openai", "google")

# A server that keeps the longest prefix it has seen: no minimum, no markers and no premium.
SELF_HOSTED: Facts = {
    "mechanism": "longest_prefix",
    "apis": ["chat", "responses", "messages"],
    "tokenizer": "o200k",
    "tokenizer_is_own": False,
    "minimum": 0,
    "write_short_factor": 1,
    "write_long_factor": 1,
}


@dataclass(frozen=True, slots=True)
class RuleBook:
    """One provider's file."""

    provider: str
    pattern: str
    listed: list[str]
    rule: list[Facts]

    def facts(self, family: str, platform: str, day: date) -> Facts:
        facts: Facts = {}
        for rule in self.rule:
            here = rule.get("platform", platform) == platform
            if here and rule.get("from_day", day) <= day and _covers(rule, family):
                facts.update(rule)
                for name in rule.get("unknown", ()):
                    facts.pop(name, None)
        return facts

    def predecessors(self, family: str) -> list[str]:
        """Earlier listed families of the same line, the latest first."""
        version, line = version_of(family) or 0, line_of(family)
        families = {read_spelling(model_id).family for model_id in self.listed}
        dated = [(version_of(f) or version, f) for f in families if line_of(f) == line]
        return [f for its, f in sorted(dated, reverse=True) if its < version]


def _covers(rule: Facts, family: str) -> bool:
    """A rule covers the families it names and the versions it spans; with neither, all."""
    if rule.keys().isdisjoint(("families", "from_version", "before_version")):
        return True
    if any(fnmatchcase(family, pattern) for pattern in rule.get("families", ())):
        return True
    version = version_of(family)
    if version is None:
        return False
    return bool(version >= rule.get("from_version", 1e9) or version < rule.get("before_version", 0))


@cache
def rule_books() -> tuple[RuleBook, ...]:
    folder = files("cachewright.resources") / "models"
    texts = ((folder / f"{name}.toml").read_text("utf-8") for name in _PROVIDERS)
    return tuple(RuleBook(**tomllib.loads(text)) for text in texts)


def rule_book_for(family: str) -> RuleBook | None:
    return next((book for book in rule_books() if re.match(book.pattern, family)), None)
