"""Where models are reached."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api

PLATFORMS = {
    "first_party": "The provider's own API, or a gateway to it",
    "bedrock": "Amazon Bedrock",
    "vertex": "Google Vertex AI",
    "azure": "Azure OpenAI",
    "openrouter": "OpenRouter",
    "self_hosted": "A self-hosted server",
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    name: str
    platform: str = "self_hosted"
    base_url: str | None = None  # None is the SDK's own host, where it has one
    apis: tuple[Api, ...] = (Api.CHAT,)
    key_variables: tuple[str, ...] = ()  # where to look for its key, in order
    region: str | None = None  # None is left to the cloud's own configuration
    project: str | None = None
    api_version: str | None = None

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise ValueError("an endpoint needs a name")
        if self.platform not in PLATFORMS:
            raise ValueError(f"the platform must be one of {', '.join(PLATFORMS)}")
        if not self.apis:
            raise ValueError("an endpoint needs at least one API")


_OPENAI = (Api.RESPONSES, Api.CHAT)
_COMPATIBLE = (Api.CHAT, Api.RESPONSES, Api.MESSAGES)
_GEMINI = (Api.GENERATE_CONTENT, Api.INTERACTIONS)

FIRST_PARTIES = {
    "anthropic": Endpoint(
        "Anthropic",
        "first_party",
        None,
        (Api.MESSAGES,),
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    ),
    "openai": Endpoint("OpenAI", "first_party", None, _OPENAI, ("OPENAI_API_KEY",)),
    "google": Endpoint(
        "Gemini", "first_party", None, _GEMINI, ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    ),
}

PRESETS = (
    *FIRST_PARTIES.values(),
    Endpoint("Bedrock", "bedrock", None, (Api.MESSAGES,), ("AWS_BEARER_TOKEN_BEDROCK",)),
    Endpoint("Vertex", "vertex", None, (Api.MESSAGES, Api.GENERATE_CONTENT)),
    Endpoint("Azure OpenAI", "azure", None, _OPENAI, ("AZURE_OPENAI_API_KEY",)),
    Endpoint(
        "OpenRouter",
        "openrouter",
        "https://openrouter.ai/api/v1",
        _COMPATIBLE,
        ("OPENROUTER_API_KEY",),
    ),
    Endpoint("llama.cpp", "self_hosted", "http://127.0.0.1:8080/v1", _COMPATIBLE),
    Endpoint("vLLM", "self_hosted", "http://127.0.0.1:8000/v1", _COMPATIBLE),
    Endpoint("Ollama", "self_hosted", "http://127.0.0.1:11434/v1", _COMPATIBLE),
)

# For a model that no provider claims. It has no address until a target gives it one.
ANY_SERVER = Endpoint("Custom server", "self_hosted", None, (*_COMPATIBLE, *_GEMINI))


def check_base_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound or any(character.isspace() for character in url):
        raise UserError("A base URL starts with http:// or https:// and names a host.")
    if parts.password or parts.username:
        raise UserError("A base URL cannot hold a password or key, since it is saved as text.")
    if parts.fragment or parts.query not in ("", "alt=sse"):  # it is never repeated: ?key= is usual
        raise UserError(
            "A base URL ends before any “?” or “#”. A key goes under Keys and endpoints, and an"
            " API version in an endpoint of your own."
        )
