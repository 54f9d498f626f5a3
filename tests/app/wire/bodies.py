"""One conversation with a tool call, as each API spells it."""

import base64
import copy
import io

from PIL import Image

from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.request import Api, Request
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.prefix import read_prefix

CLAUDE, GPT, GEMINI = "claude-opus-5-5", "gpt-6.1-sol", "gemini-3.8-flash"
MARK = {"cache_control": {"type": "ephemeral"}}
BREAK = {"prompt_cache_breakpoint": {"mode": "explicit"}}
RULES, QUESTION, ANSWER = "Answer from the order book.", "Where is order 41?", '{"state":"sent"}'
SCHEMA = {
    "type": "object",
    "properties": {"order": {"type": "integer", "description": "Its number"}, "note": {}},
    "required": ["order"],
}
FUNCTION = {"name": "find", "description": "Finds an order.", "parameters": SCHEMA}
ARGUMENTS = {"order": 41, "note": "late"}
SPELLED = '{"order":41,"note":"late"}'

_BODIES = {
    Api.MESSAGES: {
        "tools": [{"name": "find", "description": "Finds an order.", "input_schema": SCHEMA}],
        "system": RULES,
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": QUESTION}]},
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "c1", "name": "find", "input": ARGUMENTS}],
            },
            {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": "c1", "content": ANSWER}],
            },
        ],
    },
    Api.RESPONSES: {
        "tools": [{"type": "function", **FUNCTION}],
        "instructions": RULES,
        "input": [
            {"role": "user", "content": [{"type": "input_text", "text": QUESTION}]},
            {"type": "function_call", "call_id": "c1", "name": "find", "arguments": SPELLED},
            {"type": "function_call_output", "call_id": "c1", "output": ANSWER},
        ],
    },
    Api.CHAT: {
        "tools": [{"type": "function", "function": FUNCTION}],
        "messages": [
            {"role": "developer", "content": RULES},
            {"role": "user", "content": [{"type": "text", "text": QUESTION}]},
            {
                "role": "assistant",
                "content": None,
                "tool_calls": [{"id": "c1", "function": {"name": "find", "arguments": SPELLED}}],
            },
            {"role": "tool", "tool_call_id": "c1", "content": ANSWER},
        ],
    },
    Api.GENERATE_CONTENT: {
        "tools": [{"functionDeclarations": [FUNCTION]}],
        "systemInstruction": {"parts": [{"text": RULES}]},
        "contents": [
            {"role": "user", "parts": [{"text": QUESTION}]},
            {"role": "model", "parts": [{"functionCall": {"name": "find", "args": ARGUMENTS}}]},
            {"parts": [{"functionResponse": {"name": "find", "response": {"state": "sent"}}}]},
        ],
    },
    Api.INTERACTIONS: {
        "tools": [{"type": "function", **FUNCTION}],
        "system_instruction": RULES,
        "input": [
            {"type": "user_input", "content": [{"type": "text", "text": QUESTION}]},
            {"type": "function_call", "id": "c1", "name": "find", "arguments": ARGUMENTS},
            {"type": "function_result", "call_id": "c1", "result": {"state": "sent"}},
        ],
    },
}
MODELS = dict(zip(_BODIES, (CLAUDE, GPT, GPT, GEMINI, GEMINI), strict=True))


def body_for(api, **fields):
    return copy.deepcopy(_BODIES[api]) | fields


def read(api, body, model=None, cache_object=None):
    """With estimated counts, so that no tokenizer is loaded."""
    request = Request(api, model or MODELS[api], body, cache_object=cache_object)
    return read_prefix(request, load_catalog().model(request.model), Counter(estimate=True))


def keys(prefix):
    return [segment.key for segment in prefix.segments]


def sent(prefix):
    """The segments that come from the body."""
    return [segment for segment in prefix.segments if segment.path]


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def user(*parts):
    return {"role": "user", "content": list(parts)}


def png(width, height):
    data = io.BytesIO()
    Image.new("L", (width, height)).save(data, "PNG")
    return base64.b64encode(data.getvalue()).decode()
