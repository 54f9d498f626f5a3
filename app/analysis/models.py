"""The catalog jobs behind the model picker and the dialogs around it."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from cachewright.app.catalog.endpoints import Endpoint
from cachewright.app.catalog.model import Model, Route
from cachewright.app.catalog.own import Entry, OwnCatalog, change_own
from cachewright.app.catalog.registry import load_catalog, today
from cachewright.app.core.errors import UserError
from cachewright.app.core.target import Target


@dataclass(frozen=True, slots=True)
class ModelList:
    models: list[Model]
    endpoints: list[Endpoint]
    own: OwnCatalog
    today: date


@dataclass(frozen=True, slots=True)
class TargetChoices:
    route: Route  # the nearest that works, if the target has a problem
    endpoints: list[Endpoint]  # those that have the model
    problem: str | None


def list_models() -> ModelList:
    catalog = load_catalog()
    return ModelList(catalog.models(), catalog.endpoints(), catalog.own, today())


def save_entry(old: Entry | None, new: Entry | None) -> ModelList:
    """Add, replace or remove one of the user's models, endpoints or prices."""
    change_own(old, new)
    return list_models()


def target_choices(target: Target) -> TargetChoices:
    catalog = load_catalog()
    plain = Target(target.model)
    problems = []

    def tried(candidate: Target) -> Route | None:
        try:
            return catalog.route(candidate)
        except UserError as error:
            problems.append(str(error))
            return None

    route = (
        tried(target)
        or tried(replace(target, base_url=None))
        or tried(replace(target, mode=None))
        or tried(replace(target, mode=None, api=None))
        or tried(replace(plain, endpoint=target.endpoint))
        or tried(plain)
        or catalog.route(replace(plain, endpoint="OpenRouter"))
    )
    problem = problems[0] if problems else None
    endpoints = [e for e in catalog.endpoints() if tried(replace(plain, endpoint=e.name))]
    return TargetChoices(route, endpoints, problem)


def install_vocabulary(path: Path | None) -> None:
    """From a file, or with None from the download."""
    from cachewright.app.tokens import gemma_file

    if path:
        gemma_file.install_file(path)
    else:
        gemma_file.install_download()
