"""The findings of the open layout and of the log it came from, kept current."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton

from cachewright.app.advice.findings import Code, Finding, Fix, Severity, monthly_dollars
from cachewright.app.analysis.check_jobs import Checked, layout_job, log_job
from cachewright.app.core.wording import percent, plural
from cachewright.app.layout.document import Layout
from cachewright.app.layout.edits import with_baseline
from cachewright.app.layout.variables import mentions
from cachewright.widgets.actions import Action
from cachewright.widgets.findings.cards import FindingCard
from cachewright.widgets.findings.diff_view import log_name, show_diff
from cachewright.widgets.findings.preview import preview_fix
from cachewright.widgets.parts.basics import (
    STRETCH,
    Card,
    button,
    clear,
    column,
    label,
    scrolling,
)
from cachewright.widgets.session import Session

_TYPING_PAUSE_MS = 300
# Faults of the code that built the requests, which a layout is free of by its nature.
_CURES = {
    Code.TOOL_ORDER: "This layout already sends one order",
    Code.KEY_ORDER: "This layout already sends one order",
    Code.WHITESPACE_DRIFT: "This layout already sends one spelling",
    Code.SETTINGS_CHANGED: "This layout already holds it constant",
}


class FindingsPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Findings")
        self._session = session
        self._findings: tuple[Finding, ...] | None = None
        self._checked: Layout | None = None  # the layout that they are of
        self._wanted: tuple[Finding, str] | None = None  # a fix that was chosen too early
        self._result = Checked(())
        self._twins: set[Finding] = set()  # those of the log that the layout has had too
        self._log: Checked | None = None
        self._count = label(kind="muted")
        self._own, self._logged = column(), column()
        self.header.addWidget(self._count)
        self.body.addWidget(scrolling(column(self._own, self._logged, STRETCH)))
        self.setMinimumWidth(280)
        session.changed.connect(self._check)
        session.document_changed.connect(self._start_afresh)
        session.actions.add(
            [
                Action(
                    "Analyze",
                    "Apply the first fix",
                    self._apply_first,
                    "Alt+Return",
                    self._has_fix,
                    "design",
                ),
            ]
        )
        self._start_afresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._check()

    def _start_afresh(self) -> None:
        self._findings = self._checked = self._wanted = self._log = None
        self._twins.clear()
        self._say("Checking…")
        self._log_is_due = self._session.log is not None
        self._session.jobs.cancel("log findings")
        clear(self._logged)

    def _check(self) -> None:
        layout = self._session.layout
        if not self.isVisible():
            self._session.jobs.cancel("findings")
            return
        self._session.jobs.run(
            "findings",
            layout_job,
            replace(layout, baseline=None),
            on_result=partial(self._show, layout),
            on_error=self._fail,
            delay_ms=0 if self._checked is None else _TYPING_PAUSE_MS,
            patient=True,
        )
        if self._log_is_due and (log := self._session.log) is not None:
            self._log_is_due = False
            self._session.jobs.run(
                "log findings", log_job, log, log_name(log), on_result=self._show_log
            )

    def _say(self, sentence: str, detail: str = "", tone: str = "") -> None:
        clear(self._own)
        self._count.clear()
        self._own.addWidget(label(sentence, "strong" if detail else "muted", tone=tone, wrap=True))
        if detail:
            self._own.addWidget(label(detail, "muted", wrap=True))

    def _fail(self, message: str) -> None:
        self._findings = self._wanted = None
        self._say("This layout cannot be checked", message)

    def _show(self, layout: Layout, checked: Checked) -> None:
        shown, self._checked, self._result = self._findings, layout, checked
        self._findings = checked.findings
        if checked.findings != shown or not checked.findings:
            self._list()
        if self._wanted:
            self._apply(*self._wanted)

    def _show_log(self, checked: Checked) -> None:
        self._log = checked if checked.requests > 1 else None
        self._list()

    def _list(self) -> None:
        """A cause that both the layout and its log show is one card."""
        logged = list(self._log.findings if self._log else ())
        if self._findings:
            clear(self._own)
            self._count.setText(str(len(self._findings)))
            dollars = monthly_dollars(self._findings)
            for finding in self._findings:
                buttons = self._buttons(finding)
                if twin := _twin(finding, self._findings, logged):
                    logged.remove(twin)
                    self._twins.add(twin)
                    buttons += self._compare_button(twin, "link")
                shown = (
                    replace(finding, excerpt=twin.excerpt or finding.excerpt) if twin else finding
                )
                card = FindingCard(shown, buttons, dollars=dollars)
                card.clicked.connect(partial(self._point_at, finding))
                self._own.addWidget(card)
        elif self._findings is not None and self._checked:
            self._say_sound(self._checked, any(f.severity is not Severity.NOTE for f in logged))
        clear(self._logged)
        if self._log and self._findings is not None:
            self._list_log(self._log, logged)

    def _say_sound(self, layout: Layout, log_missed: bool) -> None:
        rate = self._result.hit_rate
        if not layout.targets or not any(block.enabled for block in layout.blocks):
            self._say("Nothing to check yet", "Add a block and a target, or paste a request.")
        elif not rate:
            detail = "Nothing is read from cache, and no edit that was tried would save money."
            self._say("No findings", detail)
        else:
            read = f"{percent(rate)} of input tokens are predicted to be read from cache"
            traffic = "" if layout.traffic else ", if calls come steadily"
            detail = f"{read}{traffic}. Send test calls to prove it."
            self._say("No findings" + " in this layout" * log_missed, detail, "good")

    def _buttons(self, finding: Finding) -> list[QPushButton]:
        if not finding.fixes:
            return []
        title = finding.fixes[0].label
        kind = "" if finding.severity is Severity.NOTE else "primary"
        return [
            button(title, partial(self._apply, finding, title), kind),
            button("Preview", partial(self._preview, finding), "link"),
        ]

    def _compare_button(self, logged: Finding, kind: str) -> list[QPushButton]:
        if len(logged.lines) < 2:
            return []
        compare = partial(show_diff, self, self._session, logged.lines)
        return [button("Compare the requests", compare, kind)]

    def _list_log(self, log: Checked, findings: list[Finding]) -> None:
        if findings or log.notes:
            title = f"AS SENT, IN THE {plural(log.requests, 'imported request').upper()}"
            self._logged.addSpacing(6)
            self._logged.addWidget(label(title, "caption", wrap=True))
        for finding in findings:
            if cure := self._cure_of(finding):
                buttons = [button("Get the code", self._export, "primary")]
                buttons += self._compare_button(finding, "link")
            else:
                buttons = self._compare_button(finding, "")
            self._logged.addWidget(FindingCard(finding, buttons, log.requests, cure=cure))
        for note in log.notes:
            self._logged.addWidget(label(note, "small", wrap=True))

    def _cure_of(self, logged: Finding) -> str:
        """What to say of a fault of the log that the layout is free of."""
        codes = {finding.code for finding in self._findings or ()}
        if logged.code in codes:
            return ""
        if logged in self._twins:
            return "Fixed in this layout"
        key = self._session.layout.settings.cache_key or ""
        if logged.where == "prompt_cache_key" and mentions(key):
            return ""
        # Drift inside a text that also has other changes is imported as part of a variable.
        hidden = logged.code is Code.KEY_ORDER and Code.VARIABLE_IN_PREFIX in codes
        return "" if hidden else _CURES.get(logged.code, "")

    def _export(self) -> None:
        from cachewright.widgets.export.dialog import show_export

        show_export(self, self._session)

    def _point_at(self, finding: Finding) -> None:
        if finding.block and finding.span and self._checked is self._session.layout:
            self._session.highlight(finding.block, *finding.span)
        elif finding.block:
            self._session.select(finding.block)

    def _preview(self, finding: Finding) -> None:
        if self._checked and (fix := preview_fix(self, self._checked, finding)):
            self._apply(finding, fix.label)

    def _has_fix(self) -> bool:
        return any(finding.fixes for finding in self._findings or ())

    def _apply_first(self) -> None:
        finding = next(finding for finding in self._findings or () if finding.fixes)
        self._apply(finding, finding.fixes[0].label)

    def _apply(self, finding: Finding, title: str) -> None:
        """A fix is a whole layout, so one worked out before the latest edit would undo that."""
        layout = self._session.layout
        self._wanted = None if self._checked is layout else (finding, title)
        if self._wanted:
            return
        if fix := self._current(finding, title):
            self._session.apply(title, replace(fix.layout, baseline=with_baseline(layout).baseline))
            self._session.notify(f"{fix.description} {fix.caution}".strip())
        else:
            self._session.notify("The layout has changed, and that fix no longer applies.")

    def _current(self, finding: Finding, title: str) -> Fix | None:
        alike = [
            f for f in self._findings or () if (f.code, f.block) == (finding.code, finding.block)
        ]
        alike.sort(key=lambda other: other.models != finding.models)
        return next((fix for other in alike for fix in other.fixes if fix.label == title), None)


def _twin(finding: Finding, own: Sequence[Finding], logged: Sequence[Finding]) -> Finding | None:
    """The log's finding of the same cause, where there can be no doubt which that is."""
    ours, theirs = ([each for each in side if each.code is finding.code] for side in (own, logged))
    return theirs[0] if len(ours) == len(theirs) == 1 else None
