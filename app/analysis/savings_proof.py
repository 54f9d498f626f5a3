"""The evidence for a saving: a live run, a saved run of the same prompt, or the prediction."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from urllib.parse import urlsplit

from cachewright.app.analysis.experiment import preview_experiment, saved_layout
from cachewright.app.analysis.savings_changes import changes_between, moved_blocks
from cachewright.app.calls.history import load_runs
from cachewright.app.calls.runs import Call, Experiment, Run, Status, Trial
from cachewright.app.calls.summary import TargetSummary, summarize
from cachewright.app.core.errors import UserError
from cachewright.app.layout.document import Layout

_MOST_SEARCHED, _MOST_OFFERED = 60, 8
_BOTH, _TODAY = "both layouts", "today’s layout"
_CALLS = 4  # in each arm: one cold, and the three warm ones that can prove a faster first token


class Evidence(StrEnum):
    LIVE = "Live run"
    SAVED = "Saved run"
    PREDICTION = "Prediction only"


@dataclass(frozen=True, slots=True)
class Proof:
    """One target's calls in a run."""

    evidence: Evidence
    run: Run
    column: int
    subject: str  # which version of the prompt was sent

    @property
    def calls(self) -> list[Call]:
        return self.run.calls_in(self.column)

    @property
    def summary(self) -> TargetSummary:
        return summarize(self.run).targets[self.column]

    @property
    def measured(self) -> bool:
        return self.evidence is not Evidence.PREDICTION

    @property
    def model(self) -> str:
        """With the server's name, where that is not the provider's own."""
        route = self.run.columns[self.column].route
        host = urlsplit(route.base_url).hostname if route.base_url else None
        return f"{route.label} at {host}" if host else route.label

    @property
    def badge(self) -> str:
        if self.evidence is not Evidence.SAVED:
            return self.evidence.value
        when = datetime.fromtimestamp(self.run.started or 0)
        return f"{self.evidence} of {when.day} {when:%B %Y, %H:%M}"


def _prompt_of(layout: Layout) -> object:
    """Equal for two layouts that send the same thing."""
    sent = (b for b in layout.blocks if b.enabled)
    blocks = tuple(replace(b, id="", name="", pinned=False, link=None) for b in sent)
    return blocks, layout.variables, layout.settings


def experiment_for(today: Layout, after: Layout) -> tuple[Layout, Experiment]:
    """Warming ahead of a burst shows only in calls that are sent at once."""
    changes, layout = changes_between(today, after), replace(after, baseline=today)
    if after.targets[0].prewarm > today.targets[0].prewarm and not moved_blocks(today, after):
        return layout, Experiment(Trial.FAN_OUT, _CALLS - 1)
    return layout, Experiment(Trial.BEFORE_AFTER if changes else Trial.REPEAT, _CALLS)


def predicted_proof(today: Layout, after: Layout) -> Iterator[Proof]:
    """The calls that a live run would send. Nothing if they cannot be built."""
    with suppress(UserError):
        run = preview_experiment(*experiment_for(today, after))
        both = run.experiment.trial is Trial.BEFORE_AFTER
        if run.calls:
            yield Proof(Evidence.PREDICTION, run, 0, _BOTH if both else "this layout")


def saved_proofs(today: Layout, after: Layout) -> list[Proof]:
    """Newest first, but the layout's own model and the improved layout come ahead."""
    proofs = []
    with suppress(UserError):  # a history that cannot be read is the Test page's to report
        for run in load_runs()[:_MOST_SEARCHED]:
            answered = sorted({call.column for call in run.calls if call.status is Status.DONE})
            if answered and run.ending and (subject := _subject(run, today, after)):
                proofs += [Proof(Evidence.SAVED, run, column, subject) for column in answered]
    model = after.targets[0].model
    proofs.sort(
        key=lambda p: (p.run.columns[p.column].route.target.model != model, p.subject == _TODAY)
    )
    return proofs[:_MOST_OFFERED]


def _subject(run: Run, today: Layout, after: Layout) -> str | None:
    try:
        tested = _tested(run.id)
    except UserError:
        return None
    sent, was, now = _prompt_of(tested), _prompt_of(today), _prompt_of(after)
    if run.experiment.trial is Trial.BEFORE_AFTER:
        against = _prompt_of(tested.baseline or tested)
        return _BOTH if (against, sent) == (was, now) else None
    if sent not in (was, now):
        return None
    if not changes_between(today, after):
        return "this layout"
    settings = [(target.mode, target.lifetime) for target in (*after.targets, *tested.targets)]
    improved = settings[0] in settings[1:] if was == now else sent == now
    return "the improved layout" if improved else _TODAY


@lru_cache(maxsize=_MOST_SEARCHED)
def _tested(run_id: str) -> Layout:
    return saved_layout(run_id)
