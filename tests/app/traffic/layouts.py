"""Small layouts whose tokens are words, so that tests can work out the answer."""

import re

from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.prefix import Lifetime
from cachewright.app.layout.document import Block, Breakpoint, Kind, Layout, Role, Turn
from cachewright.app.layout.variables import Changes, Rate, Variable
from cachewright.app.tokens.counter import Counter
from cachewright.app.traffic.bill import monthly_bill

SONNET = "claude-sonnet-4-6"  # $3 input, $3.75 and $6 writes, $0.30 reads, $15 output
SHORT, LONG = Lifetime
VARIABLES = (
    Variable("hour", Rate(Changes.CLOCK, seconds=3600), ("noon",)),
    Variable("minute", Rate(Changes.CLOCK, seconds=60), ("half",)),
    Variable("team", Rate(Changes.ONE_OF, count=3), ("red", "blue")),
    Variable("tenant", Rate(Changes.ONE_OF, count=5000), ("acme",)),
    Variable("user", Rate(Changes.USER), ("ann", "bob")),
    Variable("topic", Rate(Changes.CONVERSATION), ("billing",)),
    Variable("question", Rate(Changes.REQUEST), ("why", "how")),
)


class Words(Counter):
    """Leaves out the marks that tell generated values apart."""

    def count(self, text, tokenizer):
        return len(re.sub(r"#\d+ ", "", text).split())


def text(name, words, variable=None, lifetime=None, role=Role.SYSTEM, **fields):
    start = f"{{{{{variable}}}}} " if variable else f"{name} "
    marker = Breakpoint(lifetime) if lifetime else None
    return Block(
        name, name, role=role, text=start + "word " * (words - 1), breakpoint=marker, **fields
    )


def question(words=20, lifetime=None):
    return text("question", words, "question", lifetime, Role.USER)


def history(lifetime=None, **fields):
    turns = (
        Turn(assistant="short " * 40),
        Turn(assistant="long " * 400),
        Turn(assistant="mid " * 90),
    )
    marker = Breakpoint(lifetime) if lifetime else None
    return Block("chat", "chat", Kind.CONVERSATION, turns=turns, breakpoint=marker, **fields)


def layout_of(target, *blocks, **fields):
    return Layout(targets=(target,), variables=VARIABLES, blocks=blocks, **fields)


def route_of(layout):
    return load_catalog().route(layout.targets[0])


def bill(layout, traffic):
    return monthly_bill(layout, route_of(layout), Words(), traffic)
