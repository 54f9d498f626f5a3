"""cachewright models"""

from dataclasses import asdict
from datetime import date
from typing import Annotated

import typer

from cachewright.app.catalog.model import Model
from cachewright.app.catalog.registry import load_catalog, today
from cachewright.app.catalog.wording import COLUMNS, cells, sources
from cachewright.app.cli.output import JsonFlag, print_json, print_table
from cachewright.app.core.request import Json
from cachewright.app.core.wording import printable

IdsArgument = Annotated[
    list[str] | None, typer.Argument(help="Show what these ids resolve to, in any spelling.")
]


def command(ids: IdsArgument = None, as_json: JsonFlag = False) -> None:
    """List the models, with their cache rules, prices, sources and dates."""
    catalog, day = load_catalog(), today()
    models = [catalog.model(model_id) for model_id in ids] if ids else catalog.models()
    if as_json:
        for model in models:
            print_json(_row(model, day))
        return
    print_table(("Model", *COLUMNS), ((model.id, *cells(model, day)) for model in models))
    print("\nMinimums are in tokens, and prices in USD per million tokens.")
    for source in sorted({source for model in models for source in sources(model)}):
        print(printable(source))


def _row(model: Model, day: date) -> Json:
    fields = asdict(model)
    rates = fields.pop("rates")
    rates |= {"prices_source": rates.pop("source"), "prices_checked": rates.pop("checked")}
    return {"model": fields.pop("id"), **fields, **rates, "stale": model.stale(day)}
