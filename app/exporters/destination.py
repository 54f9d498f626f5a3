"""Where exported code sends its request, and which key it may use there."""

import shlex
from dataclasses import dataclass
from urllib.parse import quote

from cachewright.app.catalog.endpoints import Endpoint
from cachewright.app.catalog.hosts import PATHS, SDKS, sdk_base_url
from cachewright.app.catalog.model import Route
from cachewright.app.core.request import Api

OWN_KEY, OWN_URL = "ENDPOINT_API_KEY", "ENDPOINT_BASE_URL"
_PATHS = PATHS | {Api.INTERACTIONS: "/v1beta/interactions"}
_VERTEX_HOST = (
    '$(case "$region" in (global) echo aiplatform;; (us|eu) echo "aiplatform.$region.rep";;'
    ' (*) echo "$region-aiplatform";; esac).googleapis.com'
)
_VERTEX_PLACE = "projects/$project/locations/$region"


@dataclass(frozen=True, slots=True)
class Destination:
    api: Api
    model: str
    sdk: str  # anthropic, openai or google
    cloud: str | None  # bedrock or vertex
    base_url: str | None
    needs_url: bool  # neither the layout nor the SDK knows an address
    key_variables: tuple[str, ...]  # none: OWN_KEY, or else the cloud's own sign-in
    region: str | None
    project: str | None

    @property
    def custom(self) -> bool:
        return bool(self.base_url or self.needs_url)

    @property
    def shell_base(self) -> str:
        """A shell word."""
        if self.base_url:
            return shlex.quote(self.base_url)
        if self.needs_url:
            return f'"${{{OWN_URL}:?}}"'
        if self.cloud == "bedrock":
            return '"https://bedrock-runtime.$region.amazonaws.com"'
        if self.cloud == "vertex":
            return f'"https://{_VERTEX_HOST}{"/v1" if self.sdk == "anthropic" else ""}"'
        sdk = SDKS[self.api]
        return f'"${{{sdk.url_variable}:-{sdk_base_url(sdk.host, self.api, "first_party")}}}"'

    @property
    def shell_model(self) -> str:
        """Percent-encoded, so it is safe in a URL and between a shell's double quotes."""
        model = quote(self.model, safe="@:")
        if self.cloud == "vertex":
            return f"{_VERTEX_PLACE}/publishers/{self.sdk}/models/{model}"
        return f"model/{model}" if self.cloud else f"models/{model}"

    @property
    def version(self) -> str:
        """Gemini's cache objects and model aliases are not in v1."""
        return "v1beta1" if self.cloud else "v1beta"

    @property
    def shell_path(self) -> str:
        if self.api is Api.GENERATE_CONTENT:
            return f"/{self.version}/{self.shell_model}:generateContent"
        if self.cloud == "vertex":
            return f"/{self.shell_model}:rawPredict"
        return f"/{self.shell_model}/invoke" if self.cloud else _PATHS[self.api]

    @property
    def shell_caches_path(self) -> str:
        return f"/{self.version}/{f'{_VERTEX_PLACE}/' if self.cloud else ''}cachedContents"


def destination_of(route: Route, endpoint: Endpoint) -> Destination:
    """An address from the layout never gets a provider's key: the file may be a stranger's."""
    sdk = SDKS[route.api].name
    base_url = route.base_url and sdk_base_url(route.base_url, route.api, route.platform)
    cloud = route.platform if route.platform in ("bedrock", "vertex") and sdk != "openai" else None
    keys = () if route.target.base_url else endpoint.key_variables
    return Destination(
        route.api,
        route.model.id.rpartition("models/")[2] if sdk != "openai" else route.model.id,
        sdk,
        cloud,
        base_url,
        needs_url=not base_url and not cloud and route.platform != "first_party",
        key_variables=tuple(key for key in keys if key.isascii() and key.isidentifier()),
        region=endpoint.region,
        project=endpoint.project,
    )
