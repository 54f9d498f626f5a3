"""cachewright send: test calls, with the prediction beside what the provider reports."""

import asyncio
import signal
import sys
import threading
from dataclasses import replace
from typing import Annotated

import typer

from cachewright.app.analysis.experiment import clean_up, plan_experiment
from cachewright.app.analysis.experiment_setup import reach_of_routes, unreachable
from cachewright.app.analysis.opening import open_layout, tell
from cachewright.app.calls.exports import call_row, target_row
from cachewright.app.calls.keys import Grants
from cachewright.app.calls.running import carry_out
from cachewright.app.calls.runs import Experiment, Plan, Run, Status, Trial
from cachewright.app.catalog.hosts import place_of
from cachewright.app.cli.output import JsonFlag, print_json, terminal_progress
from cachewright.app.cli.send_text import closing_line, cost_lines, print_results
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
    base_url: Annotated[str | None, Option(help="Call here, with the endpoint's key.")] = None,
    endpoint: Annotated[
        str | None, Option(help="OpenRouter, Bedrock, vLLM... or your own.")
    ] = None,
    experiment: Annotated[Trial, Option(help="What to test.")] = _USUAL.trial,
    calls: Annotated[int, Option(help="Calls to a target, on each side compared.")] = _USUAL.calls,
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
    tell(*tidied.news, *tidied.problems)
    with terminal_progress():
        planned = plan_experiment(layout, settings)
    if not planned.run.calls:
        raise UserError(planned.run.columns[0].problem)
    reaches = reach_of_routes([column.route for column in planned.run.columns], grants)
    plan = planned.skipping(unreachable(planned.run, reaches))
    tell(*cost_lines(planned.run, plan.run, reaches, yes))
    if plan.run.over_cap:
        raise UserError(f"{plan.run.over_cap} Nothing was sent. Raise it with --max-cost.")
    if not yes:
        _confirm(plan.run)
    skipped = [column for column in plan.run.columns if column.problem]
    for column in skipped if as_json else ():
        print_json(target_row(column.route) | {"error": column.problem, "possibly_billed": False})
    if not plan.run.calls:
        tell("Nothing was sent.")
        raise typer.Exit(1)
    run = _send(plan, grants, as_json)
    if not as_json:
        print_results(run)
    tell(*run.warnings, closing_line(run))
    raise typer.Exit(int(bool(skipped) or any(c.status is not Status.DONE for c in run.calls)))


def _confirm(run: Run) -> None:
    if not run.calls:
        raise UserError("Nothing was sent, since no target can be reached.")
    if not sys.stdin.isatty():
        raise UserError("Nothing was sent. Add --yes to agree to this cost.")
    print("Send these calls? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise UserError("Nothing was sent.")


def _send(plan: Plan, grants: Grants, as_json: bool) -> Run:
    seen = [call.status for call in plan.run.calls]

    def show(run: Run) -> None:
        for number, call in enumerate(run.calls):
            if call.status is not seen[number]:
                seen[number] = call.status
                label = run.columns[call.column].route.label
                if call.status is Status.WAITING:
                    tell(f"{label}: waiting {duration(call.wait)}.")
                elif as_json and call.ended:
                    try:
                        print_json(call_row(run, call))
                    except BrokenPipeError:
                        stop.set()  # nobody is reading, so spend no more
                        raise
                elif call.status is Status.SENDING and not as_json and sys.stderr.isatty():
                    tell(f"{label}: sending {run.name_of(call)}…")

    # Ctrl+C cancels in good order: the record is closed and the cache objects are deleted.
    stop = threading.Event()
    usual = {s: signal.signal(s, lambda *_: stop.set()) for s in (signal.SIGINT, signal.SIGTERM)}
    try:
        return asyncio.run(carry_out(plan, grants, show, stop.is_set))
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
