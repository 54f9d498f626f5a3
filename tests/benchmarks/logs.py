"""Time and memory of `cachewright check` on large logs, beside `cachelint analyze`."""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import orjson

from cachewright.app.layout.examples import example_names, read_example

PROMPT_CHARACTERS = 41_000  # about 10,000 o200k tokens
START = datetime(2026, 12, 1, 9, tzinfo=UTC)
RUNS = 3
# A small parent, since a process's peak memory starts from its parent's.
WATCH = """
import resource, subprocess, sys
assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode < 2
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""
KINDS = (
    "timestamp",  # a timestamp opens the system prompt
    "retrieval",  # half of each request is text that never repeats
    "mixed",  # two timestamped prompts alternate
    "irregular",  # as the first, but the requests fit no pattern, so every one is played
    "conversation",  # thirty chats with tools grow side by side, so every one is played
)


def _prose():
    blocks = (block for name in example_names() for block in read_example(name).blocks)
    return "\n\n".join(
        block.text for block in blocks if block.kind == "text" and len(block.text) > 2_000
    )


def _conversations(requests):
    prose, rng = _prose(), random.Random(2)
    words = re.findall(r"\S+\s", prose)

    def said(length):
        return "".join(rng.choices(words, k=length))

    def tool(number):
        fields = {f"field_{n}": {"type": "string", "description": said(10)} for n in range(4)}
        schema = {"type": "object", "properties": fields}
        return {"name": f"tool_{number}", "description": said(60), "input_schema": schema}

    marker = {"cache_control": {"type": "ephemeral"}}
    fixed = marker | {
        "model": "claude-sonnet-5-5",
        "max_tokens": 300,
        "tools": [tool(number) for number in range(10)],
        "system": [{"type": "text", "text": prose[: PROMPT_CHARACTERS * 3 // 4]} | marker],
    }
    chats = [[] for _ in range(30)]
    for chat in rng.choices(chats, k=requests):
        if len(chat) > rng.randint(4, 20):
            chat.clear()
        chat.append({"role": "user", "content": said(25)})
        yield fixed | {"messages": chat}
        chat.append({"role": "assistant", "content": said(70)})


def _single_turns(requests, kind):
    prose, rng, retrieval = _prose(), random.Random(1), kind == "retrieval"
    stable = prose[: PROMPT_CHARACTERS // 2 if retrieval else PROMPT_CHARACTERS]
    words = re.findall(r"\S+\s", prose)
    phrases = ["".join(rng.choices(words, k=5)) for _ in range(50_000)]
    per_request = len(stable) * len(phrases) // sum(map(len, phrases))
    for number in range(requests):
        now = (START + timedelta(seconds=3 * number)).isoformat()
        system = stable if retrieval else f"Current time: {now}\n{stable}"
        system += "\nAnswer in French." * (kind == "mixed" and number % 2)
        texts = ["".join(rng.choices(phrases, k=per_request))] if retrieval else []
        texts.append(f"Where is order {number}? {rng.choice(phrases)}")
        yield {
            "model": "claude-sonnet-5-5",
            "max_tokens": 300 + {"mixed": number % 2, "irregular": number % 50}.get(kind, 0),
            "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
            "messages": [{"role": "user", "content": [{"type": "text", "text": t} for t in texts]}],
        }


def write_log(path, requests, kind):
    bodies = _conversations(requests) if kind == "conversation" else _single_turns(requests, kind)
    with path.open("wb") as file:
        file.writelines(orjson.dumps(body, option=orjson.OPT_APPEND_NEWLINE) for body in bodies)
    return path


def measure(command, home, *, forget=False):
    """The best of a few runs: CPU seconds, and megabytes at the peak."""
    runs = []
    # Both programs keep their bytecode between runs, as they do once installed.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home / "bytecode")}
    environment = os.environ | bytecode | {"CACHEWRIGHT_HOME": str(home)}
    for _ in range(RUNS):
        if forget:
            shutil.rmtree(home / "cache")
        used = subprocess.check_output([sys.executable, "-c", WATCH, *command], env=environment)
        seconds, peak = map(float, used.split())
        runs.append((seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)))
    return min(runs)


def rows(requests=10_000):
    """Name, ours and the baseline, which is None where cachelint is not installed."""
    cachelint = shutil.which("cachelint")
    found = []
    with tempfile.TemporaryDirectory() as folder:
        log, home = Path(folder, "log.jsonl"), Path(folder, "home")
        check = [sys.executable, "-m", "cachewright.app", "check", "--json", str(log)]
        peer = [cachelint, "analyze", str(log), "--provider", "anthropic"]
        for kind in KINDS:
            write_log(log, requests // 10, kind)
            tenth, _ = measure(check, home)
            write_log(log, requests, kind)
            first, megabytes = measure(check, home, forget=True)
            seconds, _ = measure(check, home)
            theirs = measure(peer, home) if cachelint else (None, None)
            name = f"check, {kind} log of {requests:,}"
            found += [
                (f"{name}: seconds at first sight, against cachelint", first, theirs[0]),
                (f"{name}: seconds, against cachelint", seconds, theirs[0]),
                (f"{name}: peak MB, against cachelint", megabytes, theirs[1]),
                (f"{name}: seconds, against a tenth of it", seconds, tenth),
            ]
    return found
