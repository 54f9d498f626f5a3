"""cachewright check"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from cachewright.app.advice.findings import Finding, Severity, monthly_dollars
from cachewright.app.analysis.check_jobs import Checked
from cachewright.app.analysis.check_log import check_log
from cachewright.app.analysis.opening import name_of, open_layout, read_source, tell
from cachewright.app.cli.output import JsonFlag, print_json, terminal_progress
from cachewright.app.cli.targets import ModelsOption, with_models
from cachewright.app.core.errors import UserError
from cachewright.app.core.request import Json
from cachewright.app.core.wording import Dollars, money, percent, plural, printable, tokens
from cachewright.app.importers.pasted import Remarks
from cachewright.app.importers.problems import NoRequests
from cachewright.app.layout.document import Layout

if TYPE_CHECKING:
    from cachewright.app.analysis.check import Invalidation

_MOST_PROBLEMS_SHOWN = 20

FilesArgument = Annotated[
    list[str], typer.Argument(help="Layouts, example:NAME, requests, code or logs; - reads stdin.")
]
HitRateOption = Annotated[
    float | None,
    typer.Option(min=0, max=1, help="Fail if a smaller share of input tokens is read, as in 0.8."),
]
AgainstOption = Annotated[
    str | None,
    typer.Option(metavar="OLD", help="Say what the change from this version invalidates."),
]


@dataclass(frozen=True, slots=True)
class _Result:
    file: str
    checked: Checked
    edit: list[Invalidation] | None
    too_few_hits: bool

    @property
    def failed(self) -> bool:
        findings = self.checked.findings
        return self.too_few_hits or any(f.severity is not Severity.NOTE for f in findings)


def command(
    files: FilesArgument,
    models: ModelsOption = None,
    min_hit_rate: HitRateOption = None,
    against: AgainstOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Name and price what keeps the cache from hitting.

    Exits 1 on an error, a warning or too low a hit rate, and 2 if a file cannot be used.
    """
    old = with_models(open_layout(against), models) if against else None
    status = 0
    for file in files:
        try:
            with terminal_progress():
                checked, edit = _check(file, models, old, gate=min_hit_rate is not None)
        except UserError as error:
            status = 2
            tell(f"cachewright: {error}")
            if as_json:
                print_json({"file": file, "requests": 0, "findings": [], "error": str(error)})
            continue
        low = min_hit_rate is not None and (checked.hit_rate or 0) < min_hit_rate
        result = _Result(file, checked, edit, low)
        status = status or int(result.failed)
        tell(*(f"{file}: {problem}" for problem in checked.problems[:_MOST_PROBLEMS_SHOWN]))
        if as_json:
            print_json(_row(result))
        else:
            print(printable("\n".join(_lines(result, min_hit_rate))))
    raise typer.Exit(status)


def _check(
    file: str, models: list[str] | None, old: Layout | None, *, gate: bool
) -> tuple[Checked, list[Invalidation] | None]:
    content, checked = read_source(file), None
    name, remarks = name_of(file), Remarks()
    if not isinstance(content, Layout) and not models:
        try:
            # A gate must not rest on a sample.
            checked = check_log(content, name, remarks, every_call=gate)
        except NoRequests:
            pass  # it may be a prompt or a list of tools; the importer says if it is not
        else:
            if remarks.variables and checked.requests == 1:  # code that makes many requests
                checked = None
            elif old is None:
                return checked, None
    # Only a layout needs the simulation, and a log should not wait for its libraries.
    from cachewright.app.analysis.check import check_layout, invalidations
    from cachewright.app.analysis.importing import import_source

    if not isinstance(content, Layout):
        content = import_source(content, name).candidates[0].layout
    layout = with_models(content, models)
    return checked or check_layout(layout), invalidations(old, layout) if old else None


def _row(result: _Result) -> Json:
    checked = result.checked
    row = {
        "file": result.file,
        "requests": checked.requests,
        "findings": [_finding_row(finding) for finding in checked.findings],
        "hit_rate": checked.hit_rate,
        "passed": not result.failed,
        "estimated_share": checked.estimated_share,
        "problems": [problem._asdict() for problem in checked.problems],
        "notes": checked.notes,
    }
    return row if result.edit is None else row | {"against": [i._asdict() for i in result.edit]}


def _finding_row(finding: Finding) -> Json:
    names = (
        "code severity headline message where requests cost monthly_cost tokens models lines span"
    )
    return {name: getattr(finding, name) for name in names.split()} | {
        "excerpt": finding.excerpt and finding.excerpt._asdict(),
        "fix": finding.fixes[0].description if finding.fixes else finding.advice,
    }


def _lines(result: _Result, min_hit_rate: float | None) -> list[str]:
    checked = result.checked
    facts = [plural(checked.requests, "request")] if checked.requests else []
    facts.append(plural(len(checked.findings), "finding") if checked.findings else "no findings")
    if checked.hit_rate is not None and checked.requests != 1:
        facts.append(f"predicted hit rate {percent(checked.hit_rate)}")
    lines = [f"{result.file}: {', '.join(facts)}"]
    dollars = monthly_dollars(checked.findings)
    for finding in checked.findings:
        lines += ["", *_finding_lines(finding, checked.requests, dollars)]
    remarks = list(checked.notes)
    if result.too_few_hits:
        remarks.append(f"The hit rate is below the required {percent(min_hit_rate)}.")
    if checked.problems:
        remarks.append(f"Left out: {plural(len(checked.problems), 'bad line')}.")
    if checked.estimated_share >= 0.005:
        remarks.append(f"{percent(checked.estimated_share)} of tokens are one-off text, estimated.")
    remarks += map(_edit_line, result.edit or ())
    return [*lines, *[""] * bool(remarks), *(f"  {remark}" for remark in remarks), ""]


def _finding_lines(finding: Finding, requests: int, dollars: Dollars) -> list[str]:
    details = [finding.message]
    if excerpt := finding.excerpt:
        if excerpt.was is not None:
            details.append(f"Was: {excerpt.before}[{excerpt.was or '∅'}]{excerpt.after}")
        details.append(f"Now: {excerpt.before}[{excerpt.now or '∅'}]{excerpt.after}")
    if requests:
        count = f"{finding.requests:,} of {plural(requests, 'request')}"
        details.append(f"Seen: in {count}, as on line {finding.lines[-1]:,}, at {finding.where}")
    if finding.cost:
        monthly = f", {dollars(finding.monthly_cost)} a month" if finding.monthly_cost else ""
        each = f"{money(finding.cost)} per 1,000 calls"
        details.append(f"Cost: {each}{monthly}, on {finding.models[0]}")
    fix = finding.fixes[0] if finding.fixes else None
    details.append(f"Fix: {f'{fix.description} {fix.caution}'.strip() if fix else finding.advice}")
    title = f"  {finding.severity} {finding.code}: {finding.headline}"
    return [title, *(f"    {detail}" for detail in details)]


def _edit_line(edit: Invalidation) -> str:
    cost = f"Warming it again costs {money(edit.rewarm_cost)} for each cached copy."
    if not edit.invalidated:
        return f"{edit.model}: the edit invalidates nothing."
    return (
        f"{edit.model}: the edit to {edit.where} invalidates {tokens(edit.invalidated)} cached "
        f"tokens and keeps {tokens(edit.kept)}. {cost}"
    )
