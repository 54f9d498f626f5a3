"""Gathering a reply from the events of a stream, or from one whole JSON body."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from cachewright.app.core.request import Api, Json

_BILLING = ("service_tier", "serviceTier", "speed", "inference_geo")


@dataclass(slots=True)
class Reply:
    pieces: list[str] = field(default_factory=list)
    usage: Json | None = None
    id: str | None = None
    model: str | None = None  # the one that answered, which a provider may have swapped
    billed_as: Json = field(default_factory=dict)  # an account's defaults can change the rates
    diagnostics: Json | None = None
    error: Any = None  # one that came inside a successful response
    generating: bool = False  # the model has produced something, be it only reasoning
    complete: bool = False

    def take(self, api: Api, event: Json) -> None:
        """Raises AttributeError, LookupError or TypeError on an event of the wrong shape."""
        if event.get("error") or "error" in (event.get("type"), event.get("event_type")):
            self.error = event
        else:
            _READERS[api](self, event)

    def say(self, text: str | None) -> None:
        self.generating = True
        self.pieces.append("" + (text or ""))

    def note(
        self, source: Json, usage: str = "usage", id: str = "id", model: str = "model"
    ) -> None:
        if counts := source.get(usage):
            # Later counts are cumulative and replace earlier ones, but may name fewer fields.
            self.usage = (self.usage or {}) | {k: v for k, v in counts.items() if v is not None}
        for fields in (source, counts or {}):
            self.billed_as |= {name: fields[name] for name in _BILLING if fields.get(name)}
        self.id = source.get(id) or self.id
        self.model = source.get(model) or self.model


def _called(name: str | None) -> str:
    return f"[calls {name}]" if name else ""


def _messages(reply: Reply, event: Json) -> None:
    match event.get("type"):
        case "message_start" | "message":
            message = event.get("message", event)
            reply.note(message)
            reply.diagnostics = message.get("diagnostics")
            for block in message.get("content") or ():
                reply.say(block.get("text") or _called(block.get("name")))
            reply.complete = message is event
        case "content_block_start":
            block = event["content_block"]
            reply.say(block.get("text") or _called(block.get("name")))
        case "content_block_delta":
            reply.say(event["delta"].get("text"))
        case "message_delta":
            reply.note(event)
            late = event.get("diagnostics") or event.get("delta", {}).get("diagnostics")
            reply.diagnostics = late or reply.diagnostics
            reply.complete = True


def _responses(reply: Reply, event: Json) -> None:
    kind = event.get("type", "")
    if kind.endswith(".delta") or kind == "response.output_item.added":
        reply.generating = True
    elif kind in ("response.completed", "response.incomplete", "response.failed", ""):
        response = event.get("response", event)
        reply.note(response)
        reply.diagnostics = response.get("prompt_cache_diagnostics")
        reply.error = response.get("error")
        reply.complete = bool(kind) or "output" in response
        for item in response.get("output") or ():
            parts = item.get("content") or () if item.get("type") == "message" else ()
            reply.pieces += [part.get("text") or part.get("refusal") or "" for part in parts]
            reply.pieces.append(_called(item.get("name")))


def _chat(reply: Reply, event: Json) -> None:
    reply.note(event)
    for choice in (event.get("choices") or ())[:1]:
        said = choice.get("delta") or choice.get("message") or {}
        if any(value for name, value in said.items() if name != "role"):
            reply.say(said.get("content") or said.get("refusal"))
        for call in said.get("tool_calls") or ():
            reply.say(_called(call.get("function", {}).get("name")))
        reply.generating |= bool(choice.get("finish_reason"))  # hidden reasoning took it all
        reply.complete |= "message" in choice
    reply.complete |= bool(event.get("usage"))


def _generate_content(reply: Reply, event: Json) -> None:
    reply.note(event, "usageMetadata", "responseId", "modelVersion")
    if blocked := event.get("promptFeedback", {}).get("blockReason"):
        reply.error = f"The prompt was blocked ({blocked})"
    for candidate in (event.get("candidates") or ())[:1]:
        for part in candidate.get("content", {}).get("parts") or ():
            text = part.get("text") or _called(part.get("functionCall", {}).get("name"))
            reply.say(None if part.get("thought") else text)
        if candidate.get("finishReason"):  # hidden thinking may have taken the whole output
            reply.generating = reply.complete = True


def _interactions(reply: Reply, event: Json) -> None:
    match event.get("event_type"):
        case "step.start":
            reply.say(_called(event.get("step", {}).get("name")))
        case "step.delta":
            reply.say(event["delta"].get("text"))
        case "interaction.completed" | None:
            interaction = event.get("interaction", event)
            reply.note(interaction)
            reply.complete = "status" in interaction
            if interaction.get("status") in ("failed", "cancelled"):
                reply.error = interaction.get("errors") or f"Status: {interaction['status']}"
            if not any(reply.pieces):
                steps = [s for s in interaction.get("steps") or () if s["type"] == "model_output"]
                reply.pieces += [p.get("text", "") for s in steps for p in s.get("content") or ()]


_READERS: dict[Api, Callable[[Reply, Json], None]] = {
    Api.MESSAGES: _messages,
    Api.RESPONSES: _responses,
    Api.CHAT: _chat,
    Api.GENERATE_CONTENT: _generate_content,
    Api.INTERACTIONS: _interactions,
}
