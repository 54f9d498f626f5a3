"""Each cause in several wordings, and healthy logs that look a little like them."""

import json
import random

from tests.app.advice.logs import (
    CHAT,
    CLAUDE,
    EVERY,
    GEMINI,
    MANUAL,
    MARKED,
    OLDER_GPT,
    RESPONSES,
    Marked,
    Sent,
    chat,
    interleaved,
    prose,
    question,
    tool,
)

NAMES = ("Ada Byron", "Lin Wei", "Omar Said", "Kaya Nez", "Ivo Petrov", "Sam Hill")
TOOLS = [tool(name) for name in ("search", "refund", "escalate", "lookup")]


def asked(system, n, **fields):
    return Sent([system] if isinstance(system, str) else system, [question(n)], **fields)


def clock(n):
    return f"It is now Tuesday, {9 + n // 60}:{n % 60:02d} AM."


def rotated(items, n):
    return [*items[n % len(items) :], *items[: n % len(items)]]


def profile(n):
    return json.dumps(dict(rotated([("plan", "pro"), ("seats", 12), ("region", "eu")], n)))


def long_chat(n, edit=lambda turns: turns, system="Be brief."):
    return Sent([system], edit(chat("long", n + 5, 500)), automatic=True)


def with_last(turns, change):
    return [*turns[:-1], change(turns[-1])]


def cleared(turns):
    """Every reply but the last four is replaced, as old tool results are."""
    return ["[cleared]" if n % 2 and n < len(turns) - 14 else t for n, t in enumerate(turns)]


def schema_format(n):
    return {
        "type": "json_schema",
        "name": "reply",
        "schema": tool("a", [f"field{n}"])["parameters"],
    }


def retrieved(n, corpus=30):
    return [prose(("chunk", k), 300) for k in random.Random(n).sample(range(corpus), 4)]


FAULTS = {
    "time first": (
        "variable-in-prefix",
        EVERY,
        lambda n: asked(Marked(f"{clock(n)}\n{MANUAL}"), n),
    ),
    "time in its own block": (
        "variable-in-prefix",
        EVERY,
        lambda n: asked([clock(n), Marked(MANUAL)], n),
    ),
    "time last in the marked block": (
        "variable-in-prefix",
        MARKED,
        lambda n: asked(Marked(MANUAL + clock(n)), n),
    ),
    "id in the middle": (
        "variable-in-prefix",
        EVERY,
        lambda n: asked(Marked(f"{MANUAL[:3000]} trace={n * 7919:x} {MANUAL[3000:]}"), n),
    ),
    "details at both ends": (
        "variable-in-prefix",
        EVERY,
        lambda n: asked(Marked(f"{NAMES[n]} is here. {MANUAL} {clock(n)}"), n),
    ),
    "one line of text": (
        "variable-in-prefix",
        EVERY,
        lambda n: asked(Marked(clock(n) + prose("x", 4600, " ")), n),
    ),
    "time in a tool": (
        "variable-in-prefix",
        EVERY,
        lambda n: asked(Marked(MANUAL), n, tools=[tool("a") | {"description": clock(n)}]),
    ),
    "other tools each time": (
        "variable-in-prefix",
        EVERY,
        lambda n: asked(Marked(MANUAL), n, tools=[tool("a"), tool(f"t{n}")]),
    ),
    "question before the document": (
        "variable-in-prefix",
        EVERY,
        lambda n: Sent(["Be brief."], [[question(n), Marked(MANUAL)]]),
    ),
    "retrieved text before the rules": (
        "variable-in-prefix",
        EVERY,
        lambda n: asked([prose(n, 2000), Marked(MANUAL)], n),
    ),
    "time ahead of a history": (
        "variable-in-prefix",
        EVERY,
        lambda n: long_chat(n, system=clock(n)),
    ),
    "time and no marker": (
        "variable-in-prefix",
        MARKED,
        lambda n: asked(f"{clock(n)}\n{MANUAL}", n),
    ),
    "tools rotated": (
        "tool-order",
        EVERY,
        lambda n: asked(Marked(MANUAL), n, tools=rotated([*TOOLS, tool("x"), tool("y")], n)),
    ),
    "schema keys": (
        "key-order",
        EVERY,
        lambda n: asked(Marked(MANUAL), n, tools=[tool("a", rotated("abcdef", n))]),
    ),
    "keys inside text": (
        "key-order",
        EVERY,
        lambda n: asked(Marked(f"Account: {profile(n)}\n{MANUAL}"), n),
    ),
    "line ends": (
        "whitespace-drift",
        EVERY,
        lambda n: asked(Marked(MANUAL.replace("\n", " " * (n // 2) + "\r" * (n % 2) + "\n")), n),
    ),
    "zero width": (
        "whitespace-drift",
        EVERY,
        lambda n: asked(Marked("Rules" + "\u200b" * n + MANUAL), n),
    ),
    "trailing blanks": ("whitespace-drift", MARKED, lambda n: asked(Marked(MANUAL + "\n" * n), n)),
    "sliding window": ("history-rewritten", EVERY, lambda n: long_chat(n, lambda t: t[-11:])),
    "a window that has just filled": (
        "history-rewritten",
        EVERY,
        lambda n: long_chat(n, lambda t: t[-19:]),
    ),
    "window behind a kept opening": (
        "history-rewritten",
        EVERY,
        lambda n: long_chat(n + 2, lambda t: t[:2] + t[-11:]),
    ),
    "reminder in the text": (
        "history-rewritten",
        MARKED,
        lambda n: long_chat(n, lambda t: with_last(t, lambda q: f"{q} Be kind.")),
    ),
    "reminder before the text": (
        "history-rewritten",
        MARKED,
        lambda n: long_chat(n, lambda t: with_last(t, lambda q: [clock(n), q])),
    ),
    "reminder as a part": (
        "history-rewritten",
        MARKED,
        lambda n: long_chat(n, lambda t: with_last(t, lambda q: [q, "Be kind."])),
    ),
    "old replies cleared": ("history-rewritten", EVERY, lambda n: long_chat(n + 3, cleared)),
    "file after the last turn": (
        "content-moved",
        EVERY,
        lambda n: Sent(
            ["Be brief."], with_last(chat("c", n), lambda q: [q, MANUAL]), automatic=True
        ),
    ),
    "file before the last turn": (
        "content-moved",
        EVERY,
        lambda n: Sent(
            ["Be brief."], with_last(chat("c", n), lambda q: [MANUAL, q]), automatic=True
        ),
    ),
    "file inside the last turn": (
        "content-moved",
        EVERY,
        lambda n: Sent(
            ["Be brief."], with_last(chat("c", n), lambda q: f"{MANUAL}\n{q}"), automatic=True
        ),
    ),
    "documents shuffled": (
        "content-moved",
        EVERY,
        lambda n: Sent(
            ["Be brief."],
            [[*rotated([prose(k, 900) for k in range(6)], n), Marked("Answer."), question(n)]],
        ),
    ),
    "cache key": (
        "settings-changed",
        (RESPONSES, CHAT, OLDER_GPT),
        lambda n: asked(Marked(MANUAL), n, extra={"prompt_cache_key": f"k{n}"}),
    ),
    "output format": (
        "settings-changed",
        (RESPONSES,),
        lambda n: asked(Marked(MANUAL), n, extra={"text": {"format": schema_format(n)}}),
    ),
    "thinking budget": (
        "settings-changed",
        (CLAUDE,),
        lambda n: Sent(
            ["Be brief."],
            [[Marked(MANUAL), question(n)]],
            extra={"thinking": {"type": "enabled", "budget_tokens": 1024 + n}},
        ),
    ),
    "no marker": ("no-breakpoint", MARKED, lambda n: asked(MANUAL, n)),
    "only the automatic marker": (
        "no-breakpoint",
        MARKED,
        lambda n: asked(MANUAL, n, automatic=True),
    ),
    "marker on the question": (
        "no-breakpoint",
        MARKED,
        lambda n: Sent([MANUAL], [Marked(question(n))]),
    ),
    "document and question as one": (
        "no-breakpoint",
        MARKED,
        lambda n: Sent(["Be brief."], [MANUAL + question(n)]),
    ),
    "history never marked": (
        "no-breakpoint",
        MARKED,
        lambda n: Sent([Marked(MANUAL[:6000])], chat("c", n + 3, 500)),
    ),
    "short marked prefix": ("below-minimum", MARKED, lambda n: asked(Marked(prose(1, 250)), n)),
    "short repeated prefix": ("below-minimum", (GEMINI,), lambda n: asked(prose(1, 2500), n)),
    "one-off documents": (
        "write-never-read",
        MARKED,
        lambda n: Sent(["Summarize."], [Marked(prose(n, 2000))]),
    ),
    "one-off text behind a hit": (
        "write-never-read",
        MARKED,
        lambda n: Sent([Marked(MANUAL[:8000])], [prose(n, 3000)], automatic=True),
    ),
    "many parts a turn": (
        "lookback-exceeded",
        (CLAUDE,),
        lambda n: Sent(
            ["Be brief."],
            [[prose((t, k), 50) for k in range(12)] for t in range(2 * n + 1)],
            automatic=True,
        ),
    ),
}


def conversations(system, count=5, turns=5, opening=lambda user: []):
    def call(user, turn):
        messages = chat(user, turn)
        first = [*opening(user), messages[0]]
        return Sent([Marked(system)], [first, *messages[1:]], TOOLS, automatic=True)

    return [[call(f"{system[:20]}{user}", t) for t in range(turns)] for user in range(count)]


def in_chunks(turn):
    return chat("chunked", turn, 200)[2 * (max(turn - 4, 0) // 6 * 6) :]


HEALTHY = {
    "interleaved conversations": lambda: interleaved(*conversations(MANUAL)),
    "a profile after the breakpoint": lambda: interleaved(
        *conversations(
            MANUAL, opening=lambda user: [f"Name: {user[-1]}. Plan: pro. {prose('terms', 80)}"]
        )
    ),
    "unrelated prompts": lambda: interleaved(
        *conversations(MANUAL, 2),
        *conversations(prose(2, 4600), 2),
        [asked(Marked(prose(3, 4600)), n) for n in range(5)],
        [asked("Name the language.", n) for n in range(5)],
    ),
    "two prompts with one manual": lambda: [
        asked(Marked(f"You are {NAMES[n % 2]}.\n{MANUAL}"), n) for n in range(12)
    ],
    "a release halfway": lambda: [
        asked(Marked(f"Version {n // 6}.\n{MANUAL}"), n) for n in range(12)
    ],
    "retrieval from a small corpus": lambda: [
        Sent([Marked(MANUAL)], [[*retrieved(n), question(n)]]) for n in range(14)
    ],
    "retrieval as one text": lambda: [
        Sent([Marked(MANUAL)], ["\n\n".join([*retrieved(n), question(n)])]) for n in range(14)
    ],
    "a closing reminder": lambda: [
        Sent([Marked(MANUAL)], [[question(n), prose("close", 120)]]) for n in range(6)
    ],
    "history trimmed in chunks": lambda: [
        Sent([Marked(MANUAL)], in_chunks(n), automatic=True) for n in range(24)
    ],
    "a retry and a regenerated turn": lambda: [
        Sent([Marked(MANUAL)], t, automatic=True)
        for t in (chat(1, 0), chat(1, 1), chat(1, 1), [*chat(1, 1)[:2], "Try again."], chat(1, 2))
    ],
    "canned replies": lambda: interleaved(
        *(
            [
                Sent(
                    [Marked(MANUAL)],
                    [question(u), prose("hello", 40), "Yes please.", prose("done", 40), "Thanks."][
                        : 2 * t + 1
                    ],
                    automatic=True,
                )
                for t in range(3)
            ]
            for u in range(5)
        )
    ),
    "a short history left unmarked": lambda: [
        Sent([Marked(MANUAL)], chat(1, n, 40)) for n in range(6)
    ],
    "a conversation that outgrows the minimum": lambda: [
        Sent(["Be brief."], chat(1, n, 400), automatic=True) for n in range(14)
    ],
}
