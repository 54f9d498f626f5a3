"""Logs written by hand for each API, from one neutral description of a call."""

import json
import random
from dataclasses import dataclass, field

from cachewright.app.analysis.check_log import check_log

_WORDS = """
tide harbor lantern copper meadow signal winter orchard ledger bridge engine violet summit
canvas pepper marble thunder willow circuit garden anchor velvet compass timber falcon river
the of and to in for with on from that must never always before after each unless when
""".split()  # noqa: SIM905

CLAUDE, RESPONSES, CHAT = "claude", "responses", "chat"
OLDER_GPT, GEMINI, INTERACTIONS = "older-gpt", "gemini", "interactions"
MARKED = (CLAUDE, RESPONSES, CHAT)
EVERY = (*MARKED, OLDER_GPT, GEMINI, INTERACTIONS)
MODELS = {
    CLAUDE: "claude-sonnet-5-5",
    RESPONSES: "gpt-6.1-sol",
    CHAT: "gpt-5.6-terra",
    OLDER_GPT: "gpt-5.4",
    GEMINI: "gemini-3.8-flash",
    INTERACTIONS: "gemini-3.8-flash",
}


def prose(seed, words, line_end="\n"):
    """About a token a word."""
    rng = random.Random(str(seed))
    sentences = (" ".join(rng.choices(_WORDS, k=10)).capitalize() + "." for _ in range(words // 10))
    return "".join(s + (line_end if n % 4 == 3 else " ") for n, s in enumerate(sentences)).strip()


MANUAL = prose("manual", 4_600)


class Marked(str):
    """A part with a breakpoint after it."""


def tool(name, keys=("id", "note", "limit")):
    properties = {key: {"type": "string", "description": f"The {key}."} for key in keys}
    schema = {"type": "object", "properties": properties}
    return {"name": name, "description": prose(name, 30), "parameters": schema}


@dataclass
class Sent:
    system: list
    turns: list  # the parts of each message, the user's first
    tools: list = field(default_factory=list)
    automatic: bool = False
    extra: dict = field(default_factory=dict)


def _role(number, assistant="assistant"):
    return assistant if number % 2 else "user"


def _parts(texts, kind, marker):
    return [{"type": kind, "text": t} | (marker if isinstance(t, Marked) else {}) for t in texts]


def body(api, sent):
    turns = list(enumerate([t] if isinstance(t, str) else t for t in sent.turns))
    if api == CLAUDE:
        marker = {"cache_control": {"type": "ephemeral"}}
        made = {
            "max_tokens": 100,
            "tools": [
                {
                    "name": t["name"],
                    "description": t["description"],
                    "input_schema": t["parameters"],
                }
                for t in sent.tools
            ],
            "system": _parts(sent.system, "text", marker),
            "messages": [
                {"role": _role(n), "content": _parts(t, "text", marker)} for n, t in turns
            ],
        } | (marker if sent.automatic else {})
    elif api == GEMINI:
        made = {
            "tools": sent.tools and [{"functionDeclarations": sent.tools}],
            "systemInstruction": {"parts": [{"text": text} for text in sent.system]},
            "contents": [
                {"role": _role(n, "model"), "parts": [{"text": x} for x in t]} for n, t in turns
            ],
        }
    elif api == INTERACTIONS:
        kinds = ("user_input", "model_output")
        made = {
            "tools": [{"type": "function", **t} for t in sent.tools],
            "system_instruction": "".join(sent.system),
            "input": [{"type": kinds[n % 2], "content": _parts(t, "text", {})} for n, t in turns],
        }
    else:
        made = _openai(api, sent, turns)
    return {"model": MODELS[api]} | {k: v for k, v in made.items() if v} | sent.extra


def _openai(api, sent, turns):
    marker = {"prompt_cache_breakpoint": {"mode": "explicit"}} if api in MARKED else {}
    kinds = ("input_text", "output_text") if api == RESPONSES else ("text", "text")
    messages = [{"role": "developer", "content": _parts(sent.system, kinds[0], marker)}]
    messages += [{"role": _role(n), "content": _parts(t, kinds[n % 2], marker)} for n, t in turns]
    options = (
        {"prompt_cache_options": {"mode": "explicit"}} if marker and not sent.automatic else {}
    )
    if api == RESPONSES:
        return {
            "tools": [{"type": "function", **t} for t in sent.tools],
            "input": messages,
        } | options
    tools = [{"type": "function", "function": t} for t in sent.tools]
    return {"tools": tools, "messages": messages} | options


def log(api, calls, gap=20.0):
    start = 1_796_115_600
    lines = (
        {"at": start + n * gap, "first_token_at": start + n * gap + 1, "request": body(api, sent)}
        for n, sent in enumerate(calls)
    )
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def check(api, calls, gap=20.0):
    return check_log(log(api, calls, gap), "log.jsonl")


def warnings(checked):
    return [finding.code for finding in checked.findings if finding.severity != "note"]


def question(number):
    return f"Ticket {number}: {prose(('question', number), 20)}"


def chat(name, turn, words=60):
    """The messages of a conversation's call, its newest question last."""
    return [prose((name, number), words) for number in range(2 * turn + 1)]


def interleaved(*conversations):
    rng, waiting = random.Random(7), [list(calls) for calls in conversations]
    while waiting := [calls for calls in waiting if calls]:
        yield rng.choice(waiting).pop(0)
