"""Which API a body is written for."""

from collections.abc import Iterator

from cachewright.app.core.request import Api, Json

_CHAT_FIELDS = frozenset(
    {"max_completion_tokens", "response_format", "reasoning_effort", "stream_options", "functions"}
    | {"parallel_tool_calls", "prompt_cache_key", "prompt_cache_options", "stop", "n", "seed"}
)
_MESSAGES_FIELDS = frozenset({"system", "anthropic_version", "stop_sequences", "output_config"})
_INTERACTIONS_FIELDS = frozenset(
    {"system_instruction", "generation_config", "previous_interaction_id", "agent"}
)
_RESPONSES_FIELDS = frozenset({"instructions", "previous_response_id", "max_output_tokens", "text"})
_GEMINI_FIELDS = frozenset(
    {"contents", "generateContentRequest", "generate_content_request", "systemInstruction"}
)
_CHAT_PARTS = ("image_url", "file", "input_audio")
_MESSAGES_PARTS = ("tool_use", "tool_result", "image", "document", "thinking", "redacted_thinking")
_RESPONSES_ROLES = ("system", "developer", "assistant")
_INTERACTIONS_STEPS = ("user_input", "model_output", "system_input", "function_result", "thought")


def detect_api(body: Json, model_id: str) -> Api | None:
    """The body's own spelling decides; where two APIs spell it alike, the model does."""
    model_id = model_id.lower()
    if "messages" in body:
        return _messages_or_chat(body, model_id)
    if not _GEMINI_FIELDS.isdisjoint(body):
        return Api.GENERATE_CONTENT
    if "input" in body or "instructions" in body:
        return _responses_or_interactions(body, model_id)
    return None


def _objects(value: object) -> Iterator[Json]:
    return (
        (item for item in value if isinstance(item, dict)) if isinstance(value, list) else iter(())
    )


def _messages_or_chat(body: Json, model_id: str) -> Api:
    if not _MESSAGES_FIELDS.isdisjoint(body):
        return Api.MESSAGES
    for tool in _objects(body.get("tools")):
        if "input_schema" in tool:
            return Api.MESSAGES
        if "function" in tool:
            return Api.CHAT
    for index, message in enumerate(_objects(body["messages"])):
        role = message.get("role")
        # Messages takes system entries too, but never first.
        if (
            role in ("tool", "developer")
            or "tool_calls" in message
            or (role, index) == ("system", 0)
        ):
            return Api.CHAT
        for part in _objects(message.get("content")):
            if part.get("type") in _MESSAGES_PARTS:
                return Api.MESSAGES
            if part.get("type") in _CHAT_PARTS:
                return Api.CHAT
    return Api.MESSAGES if "claude" in model_id and _CHAT_FIELDS.isdisjoint(body) else Api.CHAT


def _responses_or_interactions(body: Json, model_id: str) -> Api:
    if not _INTERACTIONS_FIELDS.isdisjoint(body):
        return Api.INTERACTIONS
    if not _RESPONSES_FIELDS.isdisjoint(body):
        return Api.RESPONSES
    for item in _objects(body.get("input")):
        if item.get("type") in _INTERACTIONS_STEPS:
            return Api.INTERACTIONS
        if item.get("type") == "message" or item.get("role") in _RESPONSES_ROLES:
            return Api.RESPONSES
    return Api.INTERACTIONS if "gemini" in model_id or "gemma" in model_id else Api.RESPONSES
