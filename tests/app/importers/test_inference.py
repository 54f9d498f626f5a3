import json
import random

import pytest

from cachewright.app.analysis.importing import import_source
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.layout.document import Kind, Trim
from cachewright.app.layout.traffic import Spacing
from cachewright.app.layout.values import Moment
from cachewright.app.layout.variables import Changes, Rate
from cachewright.app.wire.render import render
from tests.app.importers.samples import HANDBOOK, MARKER, body, iso, log, prose, timed


def inferred(records):
    [candidate] = import_source(log(records), "log.jsonl").candidates
    return candidate.layout


def rendered(layout, moment=None):
    return render(layout, load_catalog().route(layout.targets[0]), moment).request.body


def rates(layout):
    return {variable.name: str(variable.rate) for variable in layout.variables}


def conversation(layout):
    return next(block for block in layout.blocks if block.kind is Kind.CONVERSATION)


def chat(name, turns, *, system=HANDBOOK, keep=lambda said: said, now=lambda text: text, start=()):
    said = []
    for turn in range(turns):
        question = prose(f"{name} asks {turn}", 15)
        yield body(system, *start, *keep(said), now(question))
        said += [question, prose(f"{name} hears {turn}", 40)]


def interleaved(chats, **fields):
    return [
        {"at": iso(number * 7 + turn * 30), "request": request, **fields}
        for number, requests in enumerate(chats)
        for turn, request in enumerate(requests)
    ]


def test_two_requests_become_a_template_that_gives_the_first_back():
    pair = [
        body(f"Use {{{{x}}}} in C:\\{n}\nTime: {iso(n)}\n{HANDBOOK}", prose(n, 12)) for n in (1, 2)
    ]
    layout = inferred(pair)
    assert "Time: {{time}}\n" in layout.blocks[0].text
    assert layout.variable("time").samples == (iso(1), iso(2))
    assert all(variable.guessed for variable in layout.variables)
    assert json.dumps(rendered(layout)) == json.dumps(pair[0])
    assert layout.traffic is None
    assert layout.baseline.blocks == layout.blocks


def test_each_rate_is_told_apart_in_a_large_shuffled_log():
    chance, records = random.Random(1), []
    for number in range(400):
        user, start = chance.randrange(40), number * 400
        tenant = chance.choice(["North", "South", "East"])
        for turn, request in enumerate(chat(number, 3)):
            at = start + turn * 30
            request["system"][0]["text"] = (
                f"Date: {iso(at)[:10]}\nHour: {iso(at)[:13]}:00:00\nRegion: {tenant}\n"
                f"Name: P{user}\nSession: s{number}\nTrace: {chance.getrandbits(64):x}\n{HANDBOOK}"
            )
            usage = {"input_tokens": 9, "output_tokens": 120}
            records.append({"at": iso(at), "user": f"u{user}", "request": request, "usage": usage})
    chance.shuffle(records)
    layout = inferred(records)
    assert rates(layout) == {
        "date": "daily",
        "hour": "hourly",
        "region": "one of 3",
        "name": "per user",
        "session": "per conversation",
        "trace": "every request",
        "question": "every request",
    }
    assert not any(variable.guessed for variable in layout.variables)
    traffic = layout.traffic
    assert (traffic.users, traffic.turns, traffic.gap_seconds, traffic.output_tokens) == (
        40,
        3,
        30,
        120,
    )
    assert traffic.volume_known
    assert traffic.calls_per_day == pytest.approx(3 * 86_400 / 400, rel=0.02)


def test_a_date_that_is_not_todays_is_not_the_clock():
    days = (3, 19, 7, 25)
    layout = inferred(timed(body(f"Ordered: 2024-03-{day:02}\n{HANDBOOK}") for day in days))
    assert layout.variable("ordered").rate.changes is Changes.REQUEST


@pytest.mark.parametrize(
    ("keep", "trim", "window"),
    [
        (lambda said: said, Trim.APPEND, 10),
        (lambda said: said[-6:], Trim.SLIDING, 3),
        (lambda said: said[max(len(said) - 6, 0) // 8 * 8 :], Trim.CHUNKS, 6),
    ],
)
def test_how_history_is_trimmed(keep, trim, window):
    layout = inferred(interleaved(chat(name, 12, keep=keep) for name in "abc"))
    assert (conversation(layout).trim, conversation(layout).window) == (trim, window)
    assert [block.kind for block in layout.blocks] == [Kind.TEXT, Kind.CONVERSATION, Kind.TEXT]
    assert layout.traffic.turns == 12


@pytest.mark.parametrize(
    "now",
    [
        lambda text: f"{text}\n<hint>Be brief.</hint>",
        lambda text: f"<hint>Be brief.</hint>\n{text}",
    ],
)
def test_a_reminder_that_is_not_replayed_is_for_this_turn_only(now):
    layout = inferred(interleaved(chat(name, 4, now=now) for name in "ab"))
    assert [b.text.strip() for b in layout.blocks if b.this_turn_only] == ["<hint>Be brief.</hint>"]
    assert json.dumps(rendered(layout)).count("<hint>") == 1


def test_worked_examples_are_not_history():
    examples = ("Example in", "Example out")
    assert Kind.CONVERSATION not in [
        b.kind
        for b in inferred(timed(body(HANDBOOK, *examples, prose(n)) for n in range(5))).blocks
    ]
    layout = inferred(interleaved(chat(name, 3, start=examples) for name in "abc"))
    assert [block.text for block in layout.blocks[1:]] == [*examples, "", "{{question}}"]
    assert layout.traffic.turns == 3


def test_an_agent_loop_repeats_its_call_and_result():
    def run(task):
        messages = [{"role": "user", "content": prose(task)}]
        for step in range(5):
            yield body(messages=list(messages), **MARKER)
            call = {
                "type": "tool_use",
                "id": f"t{task}{step}",
                "name": "read",
                "input": {"path": f"f{task}{step}"},
            }
            result = {
                "type": "tool_result",
                "tool_use_id": call["id"],
                "content": prose((task, step).__repr__(), 200),
            }
            messages += [
                {"role": "assistant", "content": [call]},
                {"role": "user", "content": [result]},
            ]

    layout = inferred(interleaved(run(task) for task in range(3)))
    kinds = [Kind.TEXT, Kind.TEXT, Kind.CONVERSATION, Kind.TOOL_CALL, Kind.TOOL_RESULT]
    assert [block.kind for block in layout.blocks] == kinds
    assert rates(layout) == {
        "question": "per conversation",
        "path": "every request",
        "tool_result": "every request",
    }
    earlier, later = (rendered(layout, Moment(turn=turn))["messages"] for turn in (2, 3))
    assert later[:-2] == earlier


def test_a_cache_key_for_each_call():
    requests = [
        {"model": "gpt-5.5", "instructions": HANDBOOK, "input": "Hi", "prompt_cache_key": f"k{n}"}
        for n in range(3)
    ]
    layout = inferred(requests)
    keys = {rendered(layout, Moment(conversation=n))["prompt_cache_key"] for n in range(9)}
    assert len(keys) == 9


def test_unrelated_prompts_are_grouped_commonest_first():
    support = [
        body(f"You answer ferry questions. It is {iso(n)}.\n{HANDBOOK}", prose(n)) for n in range(3)
    ]
    retrieval = [
        body(f"Answer from these notes only.\n{prose(n, 900)}", prose(n)) for n in range(4)
    ]
    titles = [body("Write a title for this chat.", prose(n)) for n in range(2)]
    candidates = import_source(log([*titles, *support, *retrieval]), "log").candidates
    assert [(c.layout.title, c.requests) for c in candidates] == [
        ("Answer from these notes only", 4),
        ("You answer ferry questions", 3),
        ("Write a title for this chat", 2),
    ]


def test_a_short_log_gives_a_pattern_but_no_volume():
    slow = inferred(timed([body()] * 5, gap=600)).traffic
    assert (slow.calls_per_day, slow.spacing, slow.volume_known) == (144, Spacing.EVEN, False)
    parallel = inferred(timed([body()] * 8, gap=0.02)).traffic
    assert (parallel.burst, parallel.volume_known) == (8, False)
    assert inferred([body()] * 50).traffic is None


def test_office_hours():
    chance = random.Random(2)
    days = [day for day in range(14) if day % 7 < 5]
    times = [day * 86_400 + chance.uniform(0, 8 * 3_600) for day in days for _ in range(100)]
    traffic = inferred({"at": iso(at), "request": body("Be brief.")} for at in times).traffic
    assert (traffic.calls_per_day, traffic.hours_per_day, traffic.days_per_week) == (100, 8, 5)
    assert (traffic.burst, traffic.spacing) == (1, Spacing.RANDOM)


def _changing(*rates):
    return lambda layout: layout.rate_of(layout.blocks[0]) in rates


def _markers(count):
    return lambda layout: sum(bool(block.breakpoint) for block in layout.blocks) == count


FAULTS = {
    "timestamp": _changing(Rate(Changes.CLOCK, seconds=1)),
    "timestamp-2": _changing(Rate(Changes.CLOCK, seconds=1)),
    "nonce": _changing(Rate(Changes.REQUEST)),
    "user-details": _changing(Rate(Changes.USER)),
    "whitespace": lambda layout: "{{whitespace}}" in layout.blocks[0].text,
    "sliding-window": lambda layout: conversation(layout).trim is Trim.SLIDING,
    "reminder-removed": lambda layout: layout.blocks[-1].this_turn_only,
    "file-follows-last-turn": lambda layout: layout.blocks[-2].this_turn_only,
    "beyond-lookback": lambda layout: len(layout.blocks) - layout.index("conversation") > 20,
    "cache-key-per-call": lambda layout: layout.settings.cache_key == "{{cache_key}}",
    "one-off-documents": lambda layout: layout.blocks[-1].text == "{{document}}",
    "slow-traffic": lambda layout: layout.traffic.calls_per_day == 144,
    "fan-out": lambda layout: layout.traffic.burst == 6,
    "five-markers": _markers(5),
    "never-marked": _markers(0),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_faulty_log_gives_a_layout_with_its_fault(shared, case):
    [candidate] = import_source(shared / "cases" / f"{case}.jsonl", case).candidates
    assert FAULTS[case](candidate.layout)
