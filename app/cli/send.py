"""cachewright send: test calls, with the prediction beside what the provider reports."""

import asyncio
import signal
import sys
import threading
from dataclasses import replace
from typing import Annotated

import typer

from cachewright.app.analysis.experiment import clean_up, plan_experiment
from cachewright.app.analysis.opening import open_layout
from cachewright.app.calls.addresses import place_of
from cachewright.app.calls.exports import call_row
from cachewright.app.calls.keys import Grants
from cachewright.app.calls.running import carry_out
from cachewright.app.calls.runs import Experiment, Plan, Run, Status, Trial
from cachewright.app.cli.output import JsonFlag, print_json, printable, terminal_progress
from cachewright.app.cli.send_text import closing_lines, cost_lines, print_results
from cachewright.app.cli.targets import FileArgument, ModelsOption, with_models
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Api
from cachewright.app.core.wording import duration

_USUAL = Experiment()
Option = typer.Option


def command(
    file: FileArgument,
    models: ModelsOption = None,
    api: Annotated[Api | None, Option(help="Default: the model's own API.")] = None,
    base_url: Annotated[str | None, Option(help="Send the calls, and your key, here.")] = None,
    endpoint: Annotated[str | None, Option(help="A preset, or one of your endpoints.")] = None,
    experiment: Annotated[Trial, Option(help="What to test.")] = _USUAL.trial,
    calls: Annotated[int, Option(help="Calls in each arm.")] = _USUAL.calls,
    rounds: Annotated[int, Option(help="Times to run it, each from cold.")] = _USUAL.rounds,
    wait: Annotated[
        float, Option(help="Seconds that a lifetime probe waits.")
    ] = _USUAL.wait_seconds,
    max_cost: Annotated[float, Option(help="Stop before passing this, in USD.")] = _USUAL.max_cost,
    max_output: Annotated[int, Option(help="Output tokens a call.")] = _USUAL.max_output,
    timeout: Annotated[float, Option(help="Seconds allowed for a call.")] = _USUAL.timeout,
    cold: Annotated[bool, Option(help="Start cold, by a fresh cache key or a salt.")] = True,
    diagnose: Annotated[
        bool, Option("--diagnose", help="Ask Anthropic and OpenAI why a call missed.")
    ] = False,
    yes: Annotated[
        bool, Option("--yes", "-y", help="Send without asking, even where the price is unknown.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make test calls, and show the predicted beside the reported cache usage."""
    settings = Experiment(
        experiment, calls, rounds, wait, max_cost, max_output, timeout, cold, diagnose
    )
    layout = with_models(open_layout(file), models)
    given = {"api": api, "base_url": base_url, "endpoint": endpoint}
    changes = ({"base_url": None} if endpoint else {}) | {k: v for k, v in given.items() if v}
    layout = replace(layout, targets=tuple(replace(t, **changes) for t in layout.targets))  # type: ignore[arg-type]
    grants = Grants(chosen=frozenset([place_of(base_url)] if base_url else []))
    tidied = clean_up(grants)
    _tell(*tidied.news, *tidied.problems)
    with terminal_progress():
        plan = plan_experiment(layout, settings)
    if not plan.run.calls:
        raise UserError(plan.run.columns[0].problem)
    _tell(*cost_lines(plan.run, yes))
    if plan.run.over_cap:
        raise UserError(f"{plan.run.over_cap} Nothing was sent. Raise it with --max-cost.")
    if not yes:
        _confirm()
    run = _send(plan, grants, as_json)
    if not as_json:
        print_results(run)
    _tell(*run.warnings, *closing_lines(run))
    unsent = any(call.status is not Status.DONE for call in run.calls)
    raise typer.Exit(int(unsent or any(column.problem for column in run.columns)))


def _tell(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise UserError("Nothing was sent. Add --yes to agree to this cost.")
    print("Send these calls? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UserError("Nothing was sent.")


def _send(plan: Plan, grants: Grants, as_json: bool) -> Run:
    seen = [call.status for call in plan.run.calls]
    for column in plan.run.columns:
        if column.problem and as_json:
            print_json({"model": column.route.target.model, "error": column.problem})

    def show(run: Run) -> None:
        for number, call in enumerate(run.calls):
            if call.status is not seen[number]:
                seen[number] = call.status
                if call.status is Status.WAITING:
                    _tell(f"{run.columns[call.column].route.label}: waiting {duration(call.wait)}.")
                elif as_json and call.ended:
                    print_json(call_row(run, call))

    # Ctrl+C cancels in good order: the record is closed and the cache objects are deleted.
    stop = threading.Event()
    usual = {s: signal.signal(s, lambda *_: stop.set()) for s in (signal.SIGINT, signal.SIGTERM)}
    try:
        return asyncio.run(carry_out(plan, grants, show, stop.is_set))
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
