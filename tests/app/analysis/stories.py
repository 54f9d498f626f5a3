"""Layouts with a saving to tell of, and some without."""

from dataclasses import replace

from cachewright.app.core.target import Target
from cachewright.app.layout.document import Block, Role
from cachewright.app.layout.edits import pin_baseline
from cachewright.app.layout.traffic import Traffic
from tests.app.traffic.layouts import SHORT, SONNET, layout_of, question, text

SECRET = "swordfish"
MARKUP = '<script src="//a.test/x"></script><b>R&D</b>'


def wasteful():
    """A value that changes on every call comes ahead of the cached rules."""
    rules = text("rules", 3_000, lifetime=SHORT)
    clock = text("clock", 8, "question")
    blocks = clock, replace(rules, text=f"{SECRET} {rules.text}"), question()
    layout = layout_of(Target(SONNET), *blocks, traffic=Traffic(5_000))
    return replace(layout, targets=(*layout.targets, Target("gpt-4.1")))


def fixed():
    clock, rules, asked = (layout := pin_baseline(wasteful())).blocks
    return replace(layout, blocks=(rules, clock, asked))


def tiny():
    return layout_of(Target(SONNET), text("rules", 10), question(), traffic=Traffic(5_000))


def crowded(size=500):
    """Many blocks and thirteen targets, all with long names."""
    name = "A name that goes on and on " * 8
    blocks = tuple(
        Block(f"b{n}", f"{n} {name}", text=f"Rule {n}. " * (1_500 // size)) for n in range(size - 1)
    )
    asked = Block("q", name, role=Role.USER, text="{{question}}")
    layout = pin_baseline(replace(wasteful(), title=name, blocks=(asked, *blocks[::-1])))
    targets = tuple(Target("gpt-4.1", name=f"{n} {name}") for n in range(13))
    return replace(layout, targets=targets, blocks=(*blocks, asked))
