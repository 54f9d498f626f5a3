"""The story in sentences, so that the slides and the report cannot disagree."""

from datetime import date
from typing import NamedTuple

from cachewright.app.advice.optimizer_words import listed
from cachewright.app.analysis.compare import smoothing_caution
from cachewright.app.analysis.compare_arithmetic import describe
from cachewright.app.analysis.savings import HITS_IN_LOW_CASE, MONTHS, Outlook, Saving, Story
from cachewright.app.analysis.savings_proof import Proof
from cachewright.app.calls.summary import hit_rate, median_cost, seconds
from cachewright.app.catalog.model import FRESH_DAYS
from cachewright.app.core.wording import Dollars, percent, plural

ESTIMATED = "≈ marks costs from estimated token counts."
NOTHING_CHANGED = (  # by whether the optimizer was asked
    "Nothing has changed on this model since the baseline was pinned.",
    "The optimizer found no cheaper layout than today’s.",
)


class Tile(NamedTuple):
    caption: str
    figure: str
    detail: str
    tone: str = "text"  # a color of the theme


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def headline(outlook: Outlook) -> str:
    gain, saving, dollars = outlook.gain, outlook.saving, outlook.dollars
    if saving is None:
        return f"The cost on {outlook.row.label} is unknown"
    if gain and gain.sign < 0:
        return f"The change adds {dollars(-gain.expected)} a month"
    if gain and gain.sign > 0:
        return f"The change saves {dollars(gain.expected)} a month"
    if saving.sign > 0:
        return f"With this layout, caching saves {dollars(saving.expected)} a month"
    return "Caching does not pay for this layout"


def verdict(outlook: Outlook) -> str:
    """The sentence under the headline."""
    gain, saving, dollars = outlook.gain, outlook.saving, outlook.dollars
    if saving is None:
        return outlook.row.problem or "No price is known for this model."
    bill = dollars(outlook.row.cost)
    if gain and gain.sign:
        moves = f"{'falls' if gain.sign > 0 else 'rises'} {percent(abs(gain.share))}"
        said = f"The whole bill {moves}, from {dollars(gain.of)} to {bill}."
        return said + " Caching itself does not pay here." * (saving.sign <= 0)
    if not saving.sign:
        return f"Too little is read from the cache. The whole bill is {bill} a month either way."
    return f"The whole bill is {bill} a month, against {dollars(saving.of)} with no caching."


def main_saving(outlook: Outlook) -> tuple[Saving | None, str]:
    """The saving that the headline gives, and what it is measured against."""
    gain = outlook.gain
    return (gain, "today") if gain and gain.sign else (outlook.saving, "no caching")


def saving_tiles(outlook: Outlook) -> list[Tile]:
    """Against today, and against no caching."""
    tiles = []
    for name, saving in (("today", outlook.gain), ("no caching", outlook.saving)):
        if saving is None:
            tiles.append(Tile(f"Saved against {name}", "unknown", "", "muted"))
            continue
        caption = f"{'Extra cost' if saving.sign < 0 else 'Saved'} against {name}"
        tiles.append(_tile(outlook, caption, saving, ("muted", "good", "danger")[saving.sign]))
    return tiles


def low_tile(outlook: Outlook) -> Tile:
    saving, against = main_saving(outlook)
    if saving is None:
        return Tile("In the low case", "unknown", "", "muted")
    low = saving._replace(expected=saving.low)
    caption = f"Low case: {'extra cost' if low.sign < 0 else 'saved'} against {against}"
    return _tile(outlook, caption, low, "danger" if low.sign < 0 else "text")


def _tile(outlook: Outlook, caption: str, saving: Saving, tone: str) -> Tile:
    usd, dollars = saving.expected * (saving.sign or 1), outlook.dollars
    return Tile(caption, f"{dollars(usd)} a month", f"{dollars(usd * MONTHS)} a year", tone)


def what_if_heading(outlook: Outlook) -> tuple[str, str]:
    """Whether the saving survives the low case, and the sentence under that."""
    saving, against = main_saving(outlook)
    if saving is None or saving.sign <= 0:
        return _at_these_settings(headline(outlook)), verdict(outlook)
    low = saving._replace(expected=saving.low)
    amount = outlook.dollars(abs(low.expected))
    said = ("the saving is gone", f"it still saves {amount} a month")[low.sign > 0]
    if low.sign < 0:
        said = f"it costs {amount} a month more than {against}"
    return f"In the low case {said}", _at_these_settings(verdict(outlook))


def _at_these_settings(sentence: str) -> str:
    return f"At these settings {sentence[0].lower()}{sentence[1:]}"


def low_case(outlook: Outlook) -> str:
    if outlook.low_case[1] is not outlook.low:
        return (
            "Fewer cache hits would only raise the saving, so the low case has the most that the"
            " provider’s rules allow."
        )
    return (
        f"The low case has {percent(1 - HITS_IN_LOW_CASE)} fewer cache hits, or the fewest that the"
        " provider’s rules allow if that costs more."
    )


def saving_range(outlook: Outlook) -> str:
    saving, _ = main_saving(outlook)
    if saving is None or saving.sign <= 0:
        return ""
    cases = saving.low, saving.expected, saving.best
    span = outlook.dollars.span((min(cases), max(cases)))
    return span and f"With fewer or more cache hits, the saving ranges from {span} a month."


def basis(story: Story) -> str:
    """What every monthly figure rests on."""
    row = story.outlook.row
    entered = " The hit rate is a measured one." if row.bill and row.bill.measured else ""
    checked = row.route and row.route.model.rates.checked
    prices = (
        f", at {'batch ' * story.traffic.batch}prices of {long_date(checked)}" if checked else ""
    )
    estimated = f" {ESTIMATED}" * row.estimated
    return f"Predicted for {describe(story.traffic)}{prices}.{entered}{estimated}"


def cautions(story: Story) -> list[str]:
    row, said = story.outlook.row, [story.comparison.assumed or ""]
    said += [smoothing_caution(story.layout), *row.cautions]
    if story.outlook.today is None and row.cost is not None:
        said.append("Today’s layout cannot be priced on this model, which may refuse it.")
    if row.baseline and row.bill and row.baseline.measured and not row.bill.measured:
        said.append(
            f"Today has a measured hit rate of {percent(row.baseline.hit_rate)} and After a"
            " predicted one, so the saving holds only if the change cures those misses."
        )
    if row.missing:
        said.append(f"Not counted: {plural(len(row.missing), 'part')} of the prompt.")
    if row.route and "prices" in row.route.model.stale(story.made):
        said.append(f"The prices were last checked over {FRESH_DAYS} days ago.")
    return [sentence for sentence in said if sentence]


def change_caution(story: Story) -> str:
    said = " ".join(change.caution for change in story.changes if change.caution)
    return said if len(said) < 160 else "The change has side effects, which the report lists."


def evidence(story: Story) -> str:
    proof = next((proof for proof in story.proofs if proof.measured), None)
    if proof is None:
        return "No test calls of this prompt are on record, so this is a prediction alone."
    found = f"{proof_headline(proof)}. {proof.summary.latency}"
    return f"{proof.badge} on {proof.model}, with {proof.subject}: {found[0].lower()}{found[1:]}"


def origin(story: Story) -> str:
    if story.proposed:
        return "Today is the layout as it stands, and the change is the optimizer’s proposal."
    return "Today is the pinned baseline, and the change is the layout as it now stands."


def ranking(story: Story) -> tuple[str, str]:
    """A headline, and what qualifies it."""
    rows = [row for row in story.comparison.rows if row.cost is not None]
    if not rows:
        return (
            "No model here can be priced",
            "To set a price, right-click its bar on the Design page.",
        )
    first = rows[0]
    cost = first.dollars(first.cost)
    if len(rows) == 1:
        return f"{first.label} costs {cost} a month", "It is the only model priced."
    if first.too_close_to:
        rivals = listed(first.too_close_to, "or")
        close = f"{first.label} is expected to cost least, but {rivals} could cost less."
        return "The cheapest is too close to call", close
    unsure = sum(bool(row.too_close_to) for row in rows)
    close = f"Of the dearer models, {unsure} are too close to call." * bool(unsure)
    return f"{first.label} costs least: {cost} a month", close


def proof_headline(proof: Proof) -> str:
    summary = proof.summary
    if not proof.measured:
        return f"We predict repeat calls read {percent(summary.predicted_hit_rate)} from the cache"
    if summary.improved.hit_rate is not None:
        return f"Repeat calls read {percent(summary.improved.hit_rate)} from the cache"
    if not proof.run.ending:
        return "Sending real calls…"
    if summary.improved.calls:
        return "The provider did not report its cache use"
    return "No repeat call was answered"


def proof_lead(proof: Proof) -> str:
    if not proof.measured:
        return (
            f"Nothing has been sent. This is what {proof.model} should report for {proof.subject}."
        )
    ending = "" if proof.run.ending in ("", "Finished") else f" {proof.run.ending} part way."
    return f"Real calls with {proof.subject}, as reported by {proof.model}.{ending}"


def per_thousand(usd: float | None) -> str:
    """One call's cost is too small to read on a slide."""
    return Dollars()(usd and usd * 1_000)


def _both(*figures: str) -> str:
    return " → ".join(dict.fromkeys(figures))


def proof_tiles(proof: Proof) -> list[Tile]:
    """Time to first token is only ever a measurement."""
    summary, timed = proof.summary, "Time to first token"
    predicted, was, now = percent(summary.predicted_hit_rate), summary.reference, summary.improved
    if not proof.measured:
        unsure = any(call.forecast.read_low < call.forecast.read_high for call in proof.calls)
        repeats = {call.arm: call.forecast.cost for call in proof.calls if not call.opens}
        costs = _both(*map(per_thousand, repeats.values()))
        sides = " → ".join(repeats).capitalize() or "Predicted"
        if len(repeats) > 1 and "→" not in costs:
            sides = "No change, for calls this close"
        return [
            Tile("Read from the cache", predicted, "Predicted" + ", not guaranteed" * unsure),
            Tile("Input cost of 1,000 repeats", costs, sides),
            Tile(timed, "Not measured", "Only real calls can show it", "muted"),
        ]
    costs = _both(*(per_thousand(g.cost.median) if g.cost else median_cost(g) for g in (was, now)))
    times = _both(*(seconds(g.first_token.median if g.first_token else None) for g in (was, now)))
    claim = f"{percent(summary.faster_by)} sooner" if summary.faster_by else "no gain is proven"
    sides = f"{was.name} → {now.name.lower()}"
    return [
        Tile("Read from the cache", hit_rate(now), f"Predicted: {predicted}"),
        Tile("Cost of 1,000 such calls", costs, sides),
        Tile(timed, times, f"Measured; {claim}"),
    ]
