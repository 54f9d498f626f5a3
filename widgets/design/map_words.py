"""The map in words: its captions, its tooltips and what a screen reader says."""

from collections.abc import Mapping

from cachewright.app.analysis.map_rows import Flag, Row, Span, State
from cachewright.app.core.wording import money, percent


def total(row: Row) -> str:
    if not row.spans:
        return "not counted" if row.problem else "no tokens"
    return f"{row.count(row.tokens)} tokens{' · reported' * row.reported}"


def cost(row: Row) -> str:
    estimated = row.cost and (row.estimated or row.edited or row.hit_chance < 1)
    return "–" if row.cost is None else f"{'≈' if estimated else ''}{money(row.cost)} input"


def against_baseline(row: Row) -> tuple[str, float] | None:
    """The change in a call's input cost since the baseline, in words and in dollars."""
    if row.cost is None or row.baseline_cost is None:
        return None
    change = row.cost - row.baseline_cost
    if abs(change) < 1e-9:
        return "no change", 0.0
    return f"{'≈' * bool(row.edited)}{'+' * (change > 0)}{money(change)}", change


def minimum_caption(row: Row) -> tuple[str, bool]:
    """What stands at the minimum's tick, and whether it is a warning."""
    if row.minimum is None:
        return "minimum unknown", False
    caption = f"{'assumed ' * bool(row.minimum_assumed_from)}minimum {row.minimum:,}"
    deciding = [flag.tokens for flag in row.flags if flag.needs_minimum] or [row.tokens]
    if any(row.too_close(tokens) for tokens in deciding):
        return f"{caption} · too close to call", True
    if short := [tokens for tokens in deciding if tokens < row.minimum]:
        what = "a breakpoint is " if row.tokens >= row.minimum else ""
        return f"{caption} · {what}{row.count(row.minimum - max(short))} tokens short", True
    return caption, False


def aside(row: Row) -> str:
    chance = [f"assumes {percent(row.hit_chance)} of calls hit"] if row.hit_chance < 1 else []
    return " · ".join([*chance, *row.notes])


def span_story(row: Row, span: Span, names: Mapping[str, str]) -> str:
    name = names.get(span.block or "", "Added by the provider, such as its prompt for using tools")
    return f"{name}: {row.count(span.tokens)} tokens. {span.fate}.\n{span.why}"


def flag_story(row: Row, flag: Flag) -> str:
    kind = "Automatic breakpoint" if flag.automatic else "Breakpoint"
    place = f"{row.count(flag.tokens)} tokens"
    if flag.needs_minimum:
        place += f", {row.against_minimum(flag.tokens)}"
    return f"{kind} ({flag.lifetime}) at {place}.\n{flag.why}{added_note(row, flag)}"


def added_note(row: Row, flag: Flag) -> str:
    """Why the blocks ahead of a breakpoint do not add up to its count."""
    added = row.added_before(flag.tokens)
    return f" The count includes {row.count(added)} that the provider adds." if added else ""


def row_story(row: Row) -> str:
    lines = [f"{row.label}: {total(row)}.", row.problem or ""]
    if row.spans:
        sizes = {state: sum(s.tokens for s in row.spans if s.state is state) for state in State}
        lines.append(
            ", ".join(f"{state}: {row.count(size)}" for state, size in sizes.items()) + "."
        )
    if row.spans and row.cost is not None:
        lines.append(f"Predicted {cost(row)} against {money(row.uncached_cost)} with no caching.")
    elif row.spans and not row.problem:
        lines.append("The price is unknown. Right-click the bar to set it.")
    if row.baseline_cost is not None:
        lines.append(f"The baseline's input costs {money(row.baseline_cost)} a call.")
    if row.estimated:
        lines.append(f"The count is an estimate, usually within {percent(max(row.error, 0.01))}.")
    if row.minimum_assumed_from:
        lines.append(f"The minimum is assumed from {row.minimum_assumed_from}.")
    if row.minimum is None:
        lines.append("The minimum is unknown; the bar assumes the one usual for its provider.")
    return "\n".join(filter(None, [*lines, aside(row)]))
