"""The providers' hosts, and base URLs as each API's SDK wants them."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from cachewright.app.core.request import Api


class Sdk(NamedTuple):
    name: str
    module: str
    host: str  # the provider's own
    url_variable: str  # sends the SDK elsewhere


ANTHROPIC = Sdk("anthropic", "anthropic", "https://api.anthropic.com", "ANTHROPIC_BASE_URL")
OPENAI = Sdk("openai", "openai", "https://api.openai.com", "OPENAI_BASE_URL")
GOOGLE = Sdk(
    "google", "google.genai", "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL"
)
SDKS = {
    Api.MESSAGES: ANTHROPIC,
    Api.RESPONSES: OPENAI,
    Api.CHAT: OPENAI,
    Api.GENERATE_CONTENT: GOOGLE,
    Api.INTERACTIONS: GOOGLE,
}
# After the SDK's base URL. Gemini's also have a version, or a model, in them.
PATHS = {Api.MESSAGES: "/v1/messages", Api.RESPONSES: "/responses", Api.CHAT: "/chat/completions"}

_VERSION = re.compile(r"(/v1(beta1?)?)?/*$")
_METHOD = re.compile(
    r"(?<!/)/(messages|responses|chat/completions|interactions|models/[^/]+:\w+(\?alt=sse)?)/*$"
)


def without_method(url: str) -> str:
    """People paste the whole address of a request, out of a curl command, as the base URL."""
    return _METHOD.sub("", url)


def place_of(url: str) -> str:
    """What keys and approvals are bound to. The path counts: one gateway serves many accounts."""
    return _VERSION.sub("", without_method(url), count=1)


def sdk_base_url(url: str, api: Api, platform: str) -> str:
    """With or without the version: Anthropic's and Google's SDKs add their own."""
    if SDKS[api] is not OPENAI:
        return place_of(url) + "/v1" * (api is Api.MESSAGES and platform == "vertex")
    url = without_method(url).rstrip("/")
    version = "/openai/v1" if platform == "azure" else "/v1"
    return url if urlsplit(url).path else url + version
