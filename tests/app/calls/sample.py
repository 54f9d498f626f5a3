"""Small layouts and a short way to run them, for every test of calls."""

import asyncio
from dataclasses import replace

from cachewright.app.calls.keys import Grants
from cachewright.app.calls.planning import plan_run
from cachewright.app.calls.running import carry_out
from cachewright.app.calls.runs import Experiment
from cachewright.app.catalog.hosts import place_of
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Block, Breakpoint, Layout, Role
from cachewright.app.layout.variables import Variable
from cachewright.app.tokens.counter import Counter

MODELS = {
    Api.MESSAGES: "claude-sonnet-5-5",
    Api.RESPONSES: "gpt-6.1-sol",
    Api.CHAT: "gpt-6.1-sol",
    Api.GENERATE_CONTENT: "gemini-3.8-flash",
    Api.INTERACTIONS: "gemini-3.8-flash",
}


def target_at(server, api=Api.MESSAGES, **fields):
    return Target(MODELS[api], api, base_url=server.base_url(api), **fields)


def gemini_objects_at(server):
    return target_at(server, Api.GENERATE_CONTENT, mode=CacheMode.EXPLICIT)


def layout_for(*targets, rules=400, opening=""):
    """A handbook with a breakpoint, then a question that changes on every request."""
    text = opening + "".join(f"Rule {n}: a refund takes {n % 9} days.\n" for n in range(rules))
    blocks = (
        Block("handbook", "Handbook", text=text, breakpoint=Breakpoint(Lifetime.SHORT)),
        Block("question", "Question", role=Role.USER, text="{{question}}"),
    )
    variables = (
        Variable("question", samples=("Where is it?", "Can I return it?", "How long?")),
        Variable("ticket", samples=("71 ", "42 ", "93 ")),
    )
    return Layout("Refunds", targets, variables=variables, blocks=blocks)


def improved(*targets, rules=400):
    """The same, with a baseline in which a ticket number opens the prompt."""
    before = layout_for(*targets, rules=rules, opening="{{ticket}}")
    return replace(layout_for(*targets, rules=rules), baseline=before)


def plan_for(layout, **settings):
    return plan_run(layout, Experiment(**settings), Counter(estimate=True))


def chosen(server):
    """As if its address had been typed on the command line."""
    return Grants(chosen=frozenset({place_of(server.url)}))


def carry(plan, grants=None, show=lambda run: None, cancelled=lambda: False):
    return asyncio.run(carry_out(plan, grants or Grants(), show, cancelled))


def run_of(layout, grants=None, **settings):
    return carry(plan_for(layout, **settings), grants)
