"""A run's calls as rows: for the command's JSON, a native log and a spreadsheet."""

import csv
import io
from datetime import UTC, datetime

import orjson

from cachewright.app.calls.runs import Call, Plan, Run, Status
from cachewright.app.catalog.model import Route
from cachewright.app.core.request import Json
from cachewright.app.core.spreadsheet import text_cell
from cachewright.app.core.usage import Usage

_USAGE_KEYS = ("input_tokens", "cache_read", "cache_write", "output_tokens")


def _iso(at: float | None) -> str | None:
    return None if at is None else datetime.fromtimestamp(at, UTC).isoformat()


def _usage(usage: Usage | None) -> Json:
    counts = (usage.input_tokens, usage.read, usage.written, usage.output) if usage else (None,) * 4
    return {key: n if n is None else round(n) for key, n in zip(_USAGE_KEYS, counts, strict=True)}


def target_row(route: Route) -> Json:
    return {"model": route.target.model, "target": route.label, "api": route.api}


def call_row(run: Run, call: Call) -> Json:
    """A call that did not finish has `error` in place of figures."""
    row, forecast = target_row(run.columns[call.column].route), call.forecast
    row |= {"run": run.id, "round": call.round + 1, "arm": call.arm, "call": call.label}
    row["at"] = _iso(call.at)
    if call.status is not Status.DONE:
        return row | {"error": call.error or "Not sent.", "possibly_billed": call.possibly_billed}
    reads = {
        "cache_read_low": round(forecast.read_low),
        "cache_read_high": round(forecast.read_high),
    }
    return row | {
        "predicted": _usage(forecast.usage) | reads | {"estimated": forecast.estimated},
        "reported": _usage(call.reported),
        "first_token_seconds": call.first_token_seconds,
        "cost": call.cost,
        "uncached_cost": call.uncached_cost,
        "explanation": call.explanation,
        "reply": call.reply,
        "usage": call.raw_usage,
    }


def as_csv(run: Run) -> bytes:
    rows = []
    for call in run.calls:
        row = call_row(run, call)
        row.pop("usage", None)
        for basis in ("predicted", "reported"):
            row |= {f"{basis}_{key}": value for key, value in row.pop(basis, {}).items()}
        rows.append({name: text_cell(value) for name, value in row.items()})
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that it is UTF-8


def as_native_log(plan: Plan) -> bytes:
    """The finished calls, in time order, as `check` and `predict` read them."""
    pairs = zip(plan.run.calls, plan.requests, strict=True)
    done = [(c.at, c, request) for c, request in pairs if c.at and c.status is Status.DONE]
    lines = []
    for at, call, request in sorted(done, key=lambda entry: entry[0]):
        delay = call.first_token_seconds
        line = {
            "at": _iso(at),
            "first_token_at": _iso(None if delay is None else at + delay),
            "model": request.model,
            "request": request.body,
            "usage": call.raw_usage,
            "cache_object": request.cache_object,
        }
        lines.append(orjson.dumps({k: v for k, v in line.items() if v is not None}) + b"\n")
    return b"".join(lines)
