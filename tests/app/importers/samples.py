"""Requests and logs for the importers' tests."""

import json
import random
from datetime import UTC, datetime

from cachewright.app.importers.requests import read_requests

START = datetime(2026, 11, 2, 9, tzinfo=UTC).timestamp()
MODEL = "claude-sonnet-5-5"
MARKER = {"cache_control": {"type": "ephemeral"}}
_WORDS = (
    "harbor ticket ferry cabin deck crossing delay refund luggage pet vehicle boarding gate "
    "weather meal upgrade child fare season port captain notice route evening morning"
)


def prose(seed, words=60):
    chance = random.Random(seed)
    return " ".join(chance.choices(_WORDS.split(), k=words)).capitalize() + "."


HANDBOOK = "\n".join(prose(f"rule {n}", 30) for n in range(60))


def iso(seconds):
    return datetime.fromtimestamp(START + seconds, UTC).isoformat()


def body(system=HANDBOOK, *said, **more):
    messages = [
        {"role": ("user", "assistant")[n % 2], "content": text}
        for n, text in enumerate(said or ["Can I bring a dog?"])
    ]
    marked = [{"type": "text", "text": system, **MARKER}]
    return {"model": MODEL, "max_tokens": 200, "system": marked, "messages": messages, **more}


def log(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def timed(bodies, gap=20, **fields):
    return [{"at": iso(n * gap), "request": each, **fields} for n, each in enumerate(bodies)]


def read(source):
    problems = []
    data = source.encode() if isinstance(source, str) else source
    return list(read_requests(data, "input", problems)), problems


def bodies(source):
    requests, problems = read(source)
    assert not problems
    return [request.body for request in requests]
