"""The six steps, drawn on a stage of 1280 by 720 that is then scaled to the screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QRectF

from cachewright.app.analysis import savings_words as words
from cachewright.app.analysis.map_rows import State, View
from cachewright.app.analysis.savings import MONTHS, Outlook, Story, total
from cachewright.app.analysis.savings_proof import Evidence, Proof
from cachewright.app.catalog.model import Mechanism
from cachewright.app.core.wording import apportioned, percent, plural, tokens
from cachewright.app.layout.document import JSON_KINDS
from cachewright.app.layout.parts import value_source
from cachewright.app.layout.values import Moment
from cachewright.app.layout.variables import fill
from cachewright.widgets.report import bars
from cachewright.widgets.report.canvas import Canvas, phase, width_of
from cachewright.widgets.report.maps import paint_change, paint_stream

WIDTH, HEIGHT, LEFT, WIDE = 1280, 720, 64, 1152
VOLUME_SLIDER, HITS_SLIDER = QRectF(LEFT, 232, 544, 32), QRectF(672, 232, 544, 32)


@dataclass(slots=True)
class Scene:
    story: Story
    proof: Proof | None
    what_if: Outlook
    calls_per_day: float
    hide_text: bool = False
    progress: float = 1.0


def _line(top: float, height: float, left: float = LEFT, width: float = WIDE) -> QRectF:
    return QRectF(left, top, width, height)


def heading(canvas: Canvas, headline: str, lead: str) -> None:
    canvas.text(_line(62, 66), headline, 48, bold=True, least=30)
    canvas.text(_line(130, 36), lead, 23, "muted", least=18)


def _foot(canvas: Canvas, scene: Scene, note: str, caution: str = "") -> None:
    caution = " ".join([*words.cautions(scene.story), caution]).strip()
    second, tone = caution, "warning"
    if not caution and (width := width_of(note, 16)) > WIDE:
        cut = note.rfind(" ", 0, int(len(note) * 0.97 * WIDE / width))
        note, second, tone = note[:cut], note[cut + 1 :], "muted"
    canvas.text(_line(620 if second else 636, 24), note, 16, "muted", least=13)
    canvas.text(_line(642, 24), second, 16, tone, least=13)


def _tile(canvas: Canvas, box: QRectF, tile: words.Tile) -> None:
    canvas.fill(box, "sunken", 10)
    x, width, top = box.x() + 20, box.width() - 36, box.center().y() - 50
    canvas.text(QRectF(x, top, width, 26), tile.caption, 18, "muted", least=15)
    canvas.text(QRectF(x, top + 27, width, 44), tile.figure, 33, tile.tone, bold=True, least=20)
    canvas.text(QRectF(x, top + 72, width, 28), tile.detail, 19, least=15)


def _tiles(canvas: Canvas, box: QRectF, tiles: Sequence[words.Tile]) -> None:
    width = (box.width() + 16) / len(tiles)
    for number, tile in enumerate(tiles):
        _tile(canvas, QRectF(box.x() + number * width, box.y(), width - 16, box.height()), tile)


def _today(canvas: Canvas, scene: Scene) -> None:
    outlook, calls = scene.story.outlook, scene.story.traffic.calls_per_month
    cost, name, opening = outlook.today, outlook.row.label, "Today this prompt costs"
    if cost is None:
        cost, opening = outlook.uncached, "With no caching this prompt costs"
    if not (whole := total(cost)):
        free = f"This prompt costs nothing on {name}"
        heading(
            canvas, words.headline(outlook) if whole is None else free, outlook.row.problem or ""
        )
        size = tokens(outlook.row.tokens_per_call, estimated=outlook.row.estimated)
        known = words.Tile("Calls", tokens(calls), "a month"), words.Tile("Tokens", size, "a call")
        _tiles(canvas, _line(230, 150), known)
    else:
        dollars = outlook.dollars
        year = dollars(round(whole, dollars.places) * MONTHS)
        lead = f"That is {year} a year, for {tokens(calls)} calls a month to {name}."
        heading(canvas, f"{opening} {dollars(whole)} a month", lead)
        parts = sorted(bars.parts_of(cost).items(), key=lambda part: -part[1])
        grown = phase(scene.progress, 0, 1)
        amounts = dollars.parts([usd for _, usd in parts], whole)
        percents = apportioned([usd / whole for _, usd in parts], 1, 2)
        shares = [
            bars.Bar(bars.PARTS[color], {color: usd}, amount, percent(share), shown=grown)
            for (color, usd), amount, share in zip(parts, amounts, percents, strict=True)
        ]
        height = min(len(shares) * 92, 330)
        top = 196 + (330 - height) / 2
        bars.paint_bars(canvas, _line(top, height), shares, legend=False)
        sent = percent(sum(p for p, (c, _) in zip(percents, parts, strict=True) if c != "output"))
        canvas.fill(_line(544, 60), "sunken", 10)
        point = (
            f"{sent} of the bill is for sending the prompt. That is the part caching can change."
        )
        canvas.text(_line(544, 60, LEFT + 20, WIDE - 40), point, 23)
    _foot(canvas, scene, words.basis(scene.story))


def _caching(canvas: Canvas, scene: Scene) -> None:
    story = scene.story
    row = story.calls[View.REPEAT].rows[0]
    read = sum(span.tokens for span in row.spans if span.state is State.READ)
    if read:
        lead = (
            f"{percent(read / row.tokens)} of this prompt is the same on the next call."
            " The provider keeps it, and charges far less to read it again."
        )
        heading(canvas, "With caching, the repeated part is paid for once", lead)
    else:
        why = max(row.spans, key=lambda span: span.tokens).why if row.spans else ""
        heading(canvas, "Nothing in this prompt is read from a cache", why)
    paint_stream(canvas, _line(184, 306), story, scene.progress)
    speaking, sample = row.block_spans(), value_source(story.layout, Moment())
    kinds = {"Read from the cache": True, "Paid for on every call": False}
    for number, (caption, cached) in enumerate(kinds.items()):
        blocks = [
            block
            for block in story.layout.blocks
            if block.id in speaking and (speaking[block.id].state is State.READ) is cached
        ]
        blocks.sort(key=lambda block: -row.counts.get(block.id, 0))
        box = _line(504, 106, LEFT + number * 584, 568)
        canvas.fill(box, "sunken", 10)
        names = _listed([block.name for block in blocks], 21, 528)
        quote = next((b.text for b in blocks if b.text and b.kind not in JSON_KINDS), "")
        quote = "" if scene.hide_text else _opening(fill(quote[:2_000], sample), 18, 528)
        x, top = box.x() + 20, box.y() + (10 if quote else 24)
        canvas.text(_line(top, 26, x, 528), caption, 18, "good" if cached else "muted")
        canvas.text(_line(top + 27, 30, x, 528), names, 21, bold=True)
        canvas.text(_line(top + 58, 28, x, 528), quote, 18, "muted")
    chance = f" {percent(row.hit_chance)} of calls are assumed to hit." * (row.hit_chance < 1)
    which = "improved " * bool(story.changes)
    note = (
        f"Each bar is one call of the {which}layout. Costs are predicted, for input alone.{chance}"
    )
    route = story.outlook.row.route
    if route and route.mechanism is Mechanism.GEMINI_EXPLICIT:
        note += " A call that writes pays to create and store the cache object."
    canvas.text(_line(636, 24), note, 16, "muted")


def _listed(names: list[str], size: int, width: float) -> str:
    """As many whole names as fit."""
    said = "Nothing"
    for count in range(min(len(names), 8), 0, -1):
        rest = len(names) - count
        said = ", ".join(names[:count]) + f" and {rest} more" * bool(rest)
        if width_of(said, size, bold=True) <= width:
            break
    return said


def _opening(text: str, size: int, width: float) -> str:
    """As many whole words as fit."""
    pieces, said = text[:200].split(), ""
    for count in range(len(pieces), 0, -1):
        said = f"“{' '.join(pieces[:count])}{'…' * (count < len(pieces) or len(text) > 200)}”"
        if width_of(said, size) <= width:
            break
    return said


def _change(canvas: Canvas, scene: Scene) -> None:
    story, outlook = scene.story, scene.story.outlook
    heading(canvas, words.headline(outlook), words.verdict(outlook))
    paint_change(canvas, _line(192, 200), story, scene.progress)
    fallen = phase(scene.progress, 0.6, 1)
    uncached, today, after = bars.bill_bars(outlook)[:3]
    scale = max(bar.reach for bar in (uncached, today, after))
    if fallen < 1 and today.parts and after.parts:
        parts = {
            color: today.parts.get(color, 0) * (1 - fallen) + after.parts.get(color, 0) * fallen
            for color in bars.PARTS
            if color in today.parts | after.parts
        }
        after = after._replace(parts=parts, value=outlook.dollars(sum(parts.values())))
    three = uncached, today, after
    bars.paint_bars(canvas, _line(412, 124, LEFT, 480), three, legend=False, scale=scale)
    with canvas.faded(fallen):
        _tiles(canvas, _line(414, 120, 560, 656), words.saving_tiles(outlook))
    said = [change.words for change in story.changes] or [words.NOTHING_CHANGED[story.proposed]]
    if len(said) > 3:
        said[2:] = [f"And {len(said) - 2} more changes, which the report lists."]
    for number, sentence in enumerate(said):
        canvas.fill(_line(553 + number * 25, 6, LEFT + 2, 6), "accent", 3)
        canvas.text(_line(543 + number * 25, 25, LEFT + 20, WIDE - 20), sentence, 18, least=16)
    _foot(canvas, scene, f"Predicted. {words.origin(story)}", words.change_caution(story))


def _proof(canvas: Canvas, scene: Scene) -> None:
    proof = scene.proof
    evidence = proof.evidence if proof else Evidence.PREDICTION
    badge = proof.badge if proof else evidence.value
    pill = _line(180, 40, LEFT, width_of(badge, 21, bold=True) + 38)
    tone = "warning" if evidence is Evidence.PREDICTION else "accent"
    canvas.fill(pill, f"{tone}_soft", 20)
    canvas.text(pill.adjusted(18, 0, 0, 0), badge, 21, tone, bold=True)
    if proof is None:
        heading(canvas, "No test calls can be built", scene.story.outlook.row.problem or "")
        return
    heading(canvas, words.proof_headline(proof), words.proof_lead(proof))
    calls = bars.call_bars(proof)
    if evidence is not Evidence.LIVE:
        share = 1 / len(calls)
        calls = [
            bar._replace(shown=phase(scene.progress, n * share, (n + 1) * share))
            for n, bar in enumerate(calls)
        ]
    bars.paint_bars(canvas, _line(234, 382, LEFT, 780), calls)
    for number, tile in enumerate(words.proof_tiles(proof)):
        _tile(canvas, _line(238 + number * 128, 116, 872, 344), tile)
    note = "Each bar is one call’s prompt, with the predicted input cost of 1,000 such calls."
    if proof.measured:
        note = "Each bar is one call, with the cost of 1,000 like it and its time to first token."
    if len(calls) < len(proof.calls):
        note += f" {len(calls)} of {len(proof.calls)} calls are shown."
    error = next((call.error for call in proof.calls if call.error), "")
    if error:  # a provider's message can quote the prompt
        note = "Some calls failed. " + ("The Test page says why." if scene.hide_text else error)
    canvas.text(_line(636, 24), note, 16, "danger" if error else "muted")


def _providers(canvas: Canvas, scene: Scene) -> None:
    headline, close = words.ranking(scene.story)
    heading(canvas, headline, close or "The same prompt and traffic, for a month, on each model.")
    grown = phase(scene.progress, 0, 1)
    ranked = [bar._replace(shown=grown) for bar in bars.ranking_bars(scene.story)]
    height = min(len(ranked) * 92 + 44, 420)
    bars.paint_bars(canvas, _line(400 - height / 2, height), ranked)
    note = "Predicted, with the replies. Quality is not compared."
    if any(bar.span for bar in ranked):
        note += " A line shows the range where hits are not guaranteed."
    if any(bar.value.startswith("≈") for bar in ranked):
        note += f" {words.ESTIMATED}"
    if left_out := len(scene.story.outlooks) - len(ranked):
        note += f" The report has {plural(left_out, 'more model')}."
    _foot(canvas, scene, note)


def _what_if(canvas: Canvas, scene: Scene) -> None:
    outlook, expected = scene.what_if, scene.story.outlook.row.hit_rate
    hopeful = outlook.row.bill and outlook.row.bill.measured
    hopeful = hopeful and round(outlook.row.hit_rate or 0, 2) > round(expected or 0, 2)
    heading(canvas, *words.what_if_heading(outlook))
    planned = f"planned: {scene.story.traffic.calls_per_day:,.10g}"
    sliders = (
        (VOLUME_SLIDER, f"{plural(scene.calls_per_day, 'call')} a day", planned),
        (
            HITS_SLIDER,
            f"{percent(outlook.row.hit_rate)} read from the cache",
            f"expected: {percent(expected)}",
        ),
    )
    for box, value, usual in sliders:
        canvas.text(box.translated(0, -38), value, 24, bold=True)
        canvas.text(box.translated(0, -37), usual, 18, "muted", right=True)
    bars.paint_bars(canvas, _line(274, 214), bars.bill_bars(outlook))
    _tiles(canvas, _line(496, 116), [*words.saving_tiles(outlook), words.low_tile(outlook)])
    caution = "This hit rate is above the expected one, and may be out of reach." if hopeful else ""
    _foot(canvas, scene, f"Predicted. {words.low_case(outlook)}", caution)


class Step(NamedTuple):
    name: str
    paint: Callable[[Canvas, Scene], None]
    milliseconds: int  # of animation


STEPS = (
    Step("Today’s bill", _today, 600),
    Step("What caching is", _caching, 2_600),
    Step("The change", _change, 3_000),
    Step("Proof", _proof, 2_000),
    Step("Providers", _providers, 600),
    Step("What if", _what_if, 0),
)
PROOF, WHAT_IF = 3, 5
