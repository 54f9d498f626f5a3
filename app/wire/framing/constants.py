"""The framing of one model, read from resources/framing.toml."""

import math
import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from cachewright.app.catalog.model import Model
from cachewright.app.catalog.spelling import version_of
from cachewright.app.core.request import Api
from cachewright.app.wire.framing.styles import gemma, plain_json, python, typescript
from cachewright.app.wire.framing.styles.schema import Style

_STYLES = {
    "json": plain_json.STYLE,
    "typescript": typescript.STYLE,
    "python": python.STYLE,
    "gemma": gemma.STYLE,
}


@dataclass(frozen=True, slots=True)
class Framing:
    """Whole numbers are tokens. Errors are relative, at the 90th percentile."""

    style: Style  # how tools, calls and results are written out for the model
    text_error: float
    stand_in_error: float  # of text, where another model's tokenizer stands in
    estimate_error: float  # of text, where the vocabulary is not installed
    tools_error: float
    image_error: float
    document_error: float
    request: int = 0  # once, at the very start
    reply: int = 0  # opens the reply, after everything that can be cached
    system: int = 0  # each system message
    message: int = 0  # each user message or run of tool results
    assistant: int = 0  # each assistant message
    merges_turns: bool = False  # consecutive messages of one role share their framing
    names_speakers: bool = False  # a message's name, or the answering tool's, is in its header
    part: int = 0  # each part after a message's first
    tools_opening: int = 0  # the tool prompt, ahead of the definitions
    tools_closing: int = 0  # the rest of it, behind the system text
    tools_alone: int = 0  # added when there is no system message for the tools to join
    added_tools: int = 0  # introduces tools that arrive during a conversation
    forced_choice: int = 0  # added when some tool must be called
    named_choice: int = 0  # added, with its name, when that tool is named
    serial_tools: int = 0  # added when parallel calls are off and no call is forced
    tool: int = 0  # each definition
    call: int = 0  # each tool call
    parallel_call: int = 0  # added for each call that follows another
    argument: int = 0  # each argument of a call
    result: int = 0  # each tool result
    manual_thinking: int = 0  # thinking with a budget
    output_schema: int = 0  # around a schema for the reply
    image: int = 0  # around each image
    document: int = 0  # around each file that is no image
    text_document: int = 0  # around each document given as text
    citations: int = 0  # the instructions for citing documents
    keeps_thinking: bool = True  # earlier turns' thinking stays in the prompt
    default_effort: str = ""
    default_thinking: str = ""


@cache
def _layers() -> dict[str, Any]:
    return tomllib.loads(files("cachewright.resources").joinpath("framing.toml").read_text("utf-8"))


def framing_of(model: Model, api: Api) -> Framing:
    return _framing(model.provider, model.family, api)


@lru_cache(1024)
def _framing(provider: str, family: str, api: Api) -> Framing:
    """Each layer that fits overrides those before it, so a new model inherits the latest."""
    version = version_of(family) or math.inf
    values: dict[str, Any] = {}
    for layer in _layers().get(provider, _layers()["other"]):
        fits = version >= layer.get("since", 0) and re.search(layer.get("only", ""), family)
        if fits and layer.get("api", api) == api:
            values |= layer
    values["style"] = _STYLES[values["style"]]
    return Framing(**{key: values[key] for key in values.keys() - {"since", "only", "api"}})
