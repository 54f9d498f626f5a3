"""Prefixes and caches for tests, with no request body behind them."""

from cachewright.app.cache.mechanisms import open_cache
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.prefix import Content, Prefix, Section, Segment
from cachewright.app.core.target import Target


def part(name, tokens, marker=None, role="user", **fields):
    section = Section.SYSTEM if role == "system" else Section.MESSAGES
    segment = Segment(hash(name), tokens, section, Content.TEXT, role, marker=marker)
    return segment._replace(**{"ends_message": True} | fields)


def prompt(*segments, **fields):
    return Prefix(segments, **fields)


def route_to(model, **fields):
    return load_catalog().route(Target(model, **fields))


def cache_of(model, **fields):
    return open_cache(route_to(model, **fields))


def billed(outcome):
    return outcome.read, outcome.write_short, outcome.write_long
