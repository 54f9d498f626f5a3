"""Replies in the shape of each API, written for these tests."""

import json
from dataclasses import dataclass, field, replace

STREAM = "text/event-stream"


@dataclass(frozen=True)
class Raw:
    data: bytes
    content_type: str = "application/json"
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0.0  # between the headers and the body
    stall: bool = False  # keeps the connection open after the body


def as_json(value, **fields):
    return Raw(json.dumps(value).encode(), **fields)


def refusal(status, message="The scripted server says no.", **headers):
    """The one error shape that all three providers' SDKs read."""
    error = {"type": "error", "error": {"code": status, "type": "api_error", "message": message}}
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return as_json(error, status=status, headers=headers)


def as_stream(events, **fields):
    def spell(event):
        if isinstance(event, str):
            return f"data: {event}\n\n"
        name = event.get("type") or event.get("event_type")
        return (f"event: {name}\n" if name else "") + f"data: {json.dumps(event)}\n\n"

    return Raw("".join(map(spell, events)).encode(), STREAM, **fields)


@dataclass(frozen=True)
class Answer:
    """A model's reply in whichever API asked. None leaves a cache field out."""

    tokens: int = 1200  # the whole prompt
    read: int | None = 0
    written: int | None = None
    output: int = 3
    text: str = "Hello there"
    extra: dict = field(default_factory=dict)  # more top-level fields, such as diagnostics
    delay: float = 0.0
    streamed: bool = True  # False answers in plain JSON even when a stream was asked for
    fault: str | None = None  # stall, cut, malformed or error, after the first words

    def to(self, request):
        whole, start, end = getattr(self, f"_{request.api}")()
        asked = request.body.get("stream") or "stream" in request.path.lower()
        if not (asked and self.streamed):
            return as_json(whole, delay=self.delay)
        endings = {
            None: end,
            "malformed": ['{"type": "half an event', *end],
            "error": [{"type": "error", "error": {"message": "Overloaded in mid-stream"}}],
        }
        stream = as_stream(start + endings.get(self.fault, []), delay=self.delay)
        return replace(stream, stall=self.fault == "stall")

    def events(self, api):
        _, start, end = getattr(self, f"_{api}")()
        return start + end

    @property
    def _halves(self):
        middle = len(self.text) // 2
        return self.text[:middle], self.text[middle:]

    def _messages(self):
        usage = _given(
            input_tokens=self.tokens - (self.read or 0) - (self.written or 0),
            cache_read_input_tokens=self.read,
            cache_creation_input_tokens=self.written,
            output_tokens=self.output,
        )
        message = {"id": "msg_1", "type": "message", "role": "assistant", **self.extra}
        opening = {**message, "content": [], "usage": {**usage, "output_tokens": 1}}
        start = [
            {"type": "message_start", "message": opening},
            {"type": "content_block_start", "index": 0, "content_block": _text("")},
            *(
                {"type": "content_block_delta", "index": 0, "delta": _text(half, "text_delta")}
                for half in self._halves
            ),
        ]
        closing = {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": self.output}}
        end = [
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", **closing},
            {"type": "message_stop"},
        ]
        return {**message, "content": [_text(self.text)], "usage": usage}, start, end

    def _openai_usage(self, prompt, output):
        details = _given(cached_tokens=self.read, cache_write_tokens=self.written)
        usage = {prompt: self.tokens, output: self.output, f"{prompt}_details": details or None}
        return _given(**usage)

    def _responses(self):
        whole = {
            "id": "resp_1",
            "object": "response",
            "status": "completed",
            "output": [{"type": "message", "content": [_text(self.text, "output_text")]}],
            "usage": self._openai_usage("input_tokens", "output_tokens"),
            **self.extra,
        }
        start = [
            {"type": "response.created", "response": {"id": "resp_1", "usage": None}},
            *({"type": "response.output_text.delta", "delta": half} for half in self._halves),
        ]
        return whole, start, [{"type": "response.completed", "response": whole}]

    def _chat(self):
        usage = {"id": "chat_1", "usage": self._openai_usage("prompt_tokens", "completion_tokens")}
        message = {"role": "assistant", "content": self.text}
        start = [{"choices": [{"delta": {"content": half}}]} for half in self._halves]
        stop = {"choices": [{"delta": {}, "finish_reason": "stop"}]}
        whole = {**usage, "choices": [{"message": message, "finish_reason": "stop"}]}
        return whole, start, [stop, {**usage, "choices": []}, "[DONE]"]

    def _generate_content(self):
        def chunk(text, usage, **more):
            candidate = {"content": {"role": "model", "parts": [{"text": text}]}, **more}
            return {"candidates": [candidate], "usageMetadata": usage, **self.extra}

        usage = _given(
            promptTokenCount=self.tokens,
            cachedContentTokenCount=self.read or None,
            promptTokensDetails=None if self.read is None else [{"tokenCount": self.tokens}],
            candidatesTokenCount=self.output,
        )
        first, last = self._halves
        start = [chunk(first, {"promptTokenCount": self.tokens})]
        end = [chunk(last, usage, finishReason="STOP")]
        return chunk(self.text, usage, finishReason="STOP"), start, end

    def _interactions(self):
        usage = _given(
            total_input_tokens=self.tokens,
            total_cached_tokens=self.read,
            total_output_tokens=self.output,
        )
        done = {"id": "v1_1", "status": "completed", "usage": usage}
        start = [
            {"event_type": "interaction.created", "interaction": {"id": "v1_1"}},
            *({"event_type": "step.delta", "delta": _text(half)} for half in self._halves),
        ]
        end = [{"event_type": "interaction.completed", "interaction": done}, "[DONE]"]
        steps = [{"type": "model_output", "content": [_text(self.text)]}]
        return {**done, "steps": steps}, start, end


def _text(text, kind="text"):
    return {"type": kind, "text": text}


def _given(**fields):
    return {name: value for name, value in fields.items() if value is not None}
