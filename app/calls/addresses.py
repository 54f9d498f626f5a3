"""Where an endpoint's requests go. No SDK variable or default has a say in it."""

import ipaddress
import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from cachewright.app.catalog.endpoints import ANY_SERVER, Endpoint
from cachewright.app.catalog.hosts import SDKS, place_of, sdk_base_url, without_method
from cachewright.app.catalog.model import Route
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api

_REGION_VARIABLES = {
    "bedrock": ("AWS_REGION", "AWS_DEFAULT_REGION"),
    "vertex": ("CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION"),
}
_PROJECT_VARIABLES = ("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT")


@dataclass(frozen=True, slots=True)
class Address:
    endpoint: Endpoint  # as the presets or the user's own settings have it
    api: Api
    url: str
    configured: bool  # the endpoint's own, and not one that a layout names
    region: str | None = None
    project: str | None = None

    @property
    def platform(self) -> str:
        return self.endpoint.platform

    @property
    def cloud(self) -> bool:
        """Reached with the cloud's own sign-in, where there is no key."""
        return self.platform in _REGION_VARIABLES

    @property
    def place(self) -> str:
        return place_of(self.url)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def own_host(self) -> bool:
        return self.place == SDKS[self.api].host

    @property
    def at_google(self) -> bool:
        return self.host.endswith(".googleapis.com")

    @property
    def loopback(self) -> bool:
        name = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return name == "localhost"

    @property
    def base_url(self) -> str:
        return sdk_base_url(self.url, self.api, self.platform)


def first_set(variables: tuple[str, ...]) -> str | None:
    return next((name for name in variables if os.environ.get(name, "").strip()), None)


def _setting(variables: tuple[str, ...]) -> str | None:
    name = first_set(variables)
    return name and os.environ[name].strip()


def address_of(endpoint: Endpoint, api: Api, named_url: str | None = None) -> Address:
    """`named_url` is a target's own base URL."""
    platform = endpoint.platform
    region = endpoint.region or _setting(_REGION_VARIABLES.get(platform, ()))
    project = None
    if platform == "bedrock" and not region:
        raise UserError("Bedrock needs a region. Set AWS_REGION, or add an endpoint that has one.")
    if platform == "vertex":
        region, project = region or "global", endpoint.project or _setting(_PROJECT_VARIABLES)
        if not project:
            raise UserError(
                "Vertex needs a project. Set GOOGLE_CLOUD_PROJECT, or add an endpoint that has one."
            )
    home = endpoint.base_url or _usual_url(endpoint, api, region)
    if not (url := named_url or home):
        raise UserError(f"{endpoint.name} has no address. Give the target or endpoint a base URL.")
    configured = place_of(url) == place_of(home or "")
    return Address(endpoint, api, without_method(url), configured, region, project)


def _usual_url(endpoint: Endpoint, api: Api, region: str | None) -> str | None:
    match endpoint.platform, region:
        case "first_party", _:
            # The maker's host, even when a target speaks another maker's API to a gateway.
            return SDKS[api if api in endpoint.apis else endpoint.apis[0]].host
        case "azure", _:
            return _setting(("AZURE_OPENAI_ENDPOINT",))
        case "bedrock", _:
            return f"https://bedrock-runtime.{region}.amazonaws.com"
        case "vertex", "global":
            return "https://aiplatform.googleapis.com"
        case "vertex", "us" | "eu":
            return f"https://aiplatform.{region}.rep.googleapis.com"
        case "vertex", _:
            return f"https://{region}-aiplatform.googleapis.com"
    return None


def address_for(route: Route) -> Address:
    endpoint = next((e for e in load_catalog().endpoints() if e.name == route.endpoint), ANY_SERVER)
    if endpoint == ANY_SERVER and not route.target.base_url:
        raise UserError(
            f"“{route.target.model}” is not a known model, so it has no address."
            " Check its name, or give it a base URL."
        )
    return address_of(endpoint, route.api, route.target.base_url)
