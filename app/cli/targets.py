"""The FILE argument and the --model option that most commands share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import typer

from cachewright.app.catalog.spelling import read_spelling
from cachewright.app.cli.window import FILE_HELP
from cachewright.app.core.errors import UserError
from cachewright.app.core.target import Target
from cachewright.app.layout.document import Layout

FileArgument = Annotated[str, typer.Argument(help=FILE_HELP)]
ModelsOption = Annotated[
    list[str] | None,
    typer.Option("--model", "-m", help="Use this model, not the layout's targets. Repeatable."),
]


def with_models(layout: Layout, models: Sequence[str] | None) -> Layout:
    """A model that the layout already targets, in any dated spelling, keeps its settings."""
    if not models and not layout.targets:
        raise UserError("The layout has no targets. Name a model with --model.")
    chosen = dict.fromkeys(_target(layout, model) for model in models or ())
    return replace(layout, targets=tuple(chosen) or layout.targets)


def _target(layout: Layout, model: str) -> Target:
    own = {t.model: t for t in reversed(layout.targets)} | {t.id: t for t in layout.targets}
    if model in own:
        return own[model]
    wanted = read_spelling(model)
    for target in layout.targets:
        spelling = read_spelling(target.model)
        if (spelling.family, spelling.platform) == (wanted.family, wanted.platform):
            return replace(target, model=model, name=None)
    return Target(model)
