import json
import random
import subprocess
import sys

import pytest
import typer

from cachewright.app.advice.text_changes import marked_runs
from cachewright.app.analysis import playing
from cachewright.app.analysis.check_log import check_log
from cachewright.app.cli.check import command
from tests.app.advice.faults import FAULTS, HEALTHY, NAMES, asked, clock, conversations
from tests.app.advice.logs import (
    CLAUDE,
    EVERY,
    GEMINI,
    MANUAL,
    OLDER_GPT,
    Marked,
    Sent,
    check,
    interleaved,
    log,
    prose,
    question,
    tool,
    warnings,
)

pytestmark = pytest.mark.usefixtures("remembered_counts")


@pytest.mark.parametrize(
    ("name", "api"), [(name, api) for name, (_, apis, _) in FAULTS.items() for api in apis]
)
def test_the_cause_is_named_once_and_nothing_else_is(name, api):
    code, _, make = FAULTS[name]
    assert warnings(check(api, map(make, range(3 if name == "keys inside text" else 6)))) == [code]


def shuffled(items, seed):
    return random.Random(seed).sample(list(items), len(items))


def shuffled_tools(n):
    return asked(Marked(MANUAL), n, tools=shuffled([tool(f"tool{k}") for k in range(7)], n))


def shuffled_tools_and_keys(n):
    tools = [tool(f"tool{k}", shuffled(("id", "note", "limit"), n + k)) for k in range(7)]
    return asked(Marked(MANUAL), n, tools=shuffled(tools, n))


def shuffled_passages(n):
    return asked(Marked("\n\n".join(shuffled([prose(k, 1200) for k in range(6)], n))), n)


@pytest.mark.parametrize("api", EVERY)
@pytest.mark.parametrize(
    ("make", "code"),
    [
        (shuffled_tools, "tool-order"),
        (shuffled_tools_and_keys, "tool-order"),
        (shuffled_passages, "content-moved"),
    ],
)
def test_a_shuffle_is_one_cause_though_some_calls_start_alike(make, code, api):
    assert warnings(check(api, map(make, range(20)), gap=5)) == [code]


def test_a_shuffle_is_told_as_one():
    [passages] = check(CLAUDE, map(shuffled_passages, range(20)), gap=5).findings
    assert passages.headline == "Passages change places in the system prompt"
    [tools] = check(CLAUDE, map(shuffled_tools, range(20)), gap=5).findings
    assert tools.excerpt.was.startswith("tool") and tools.excerpt.was != tools.excerpt.now


def test_a_cause_keeps_its_name_once_new_text_is_only_estimated():
    code, _, make = FAULTS["reminder as a part"]
    checked = check(CLAUDE, map(make, range(20)))
    assert checked.estimated_share and warnings(checked) == [code]


@pytest.mark.parametrize("api", EVERY)
def test_timing_causes(api):
    calls = [asked(Marked(MANUAL), n) for n in range(5)]
    assert warnings(check(api, calls, gap=2 * 86_400)) == ["expires-between-calls"]
    assert warnings(check(api, calls, gap=0.01)) == ["cold-fan-out"]


@pytest.mark.parametrize("api", EVERY)
@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_log_raises_no_warning(name, api):
    checked = check(api, HEALTHY[name](), gap=5)
    assert warnings(checked) == []
    assert checked.hit_rate > 0.25


@pytest.mark.parametrize("api", EVERY)
def test_one_faulty_prompt_is_found_among_healthy_ones(api):
    faulty = [asked(Marked(f"{clock(n)} {prose(9, 4600)} {NAMES[n]}"), n) for n in range(6)]
    checked = check(api, interleaved(faulty, *conversations(MANUAL)), gap=5)
    assert warnings(checked) == ["variable-in-prefix"]
    assert checked.findings[0].requests == 5


def test_a_finding_shows_the_characters_and_their_price():
    calls = [asked(Marked(f"Now: 2026-12-01T09:0{n}:00Z\n{MANUAL}"), n) for n in range(3)]
    (finding,) = check(CLAUDE, calls).findings
    assert finding.excerpt[:2] == ("Now: ", "2026-12-01T09:01:00Z")
    assert (finding.excerpt.was, finding.span) == ("2026-12-01T09:00:00Z", (5, 25))
    assert (finding.where, finding.lines, finding.requests) == ("system[0]", (1, 2), 2)
    # Written at $2.50 a million instead of read at $0.10.
    assert finding.cost == pytest.approx(finding.tokens * 2.4 / 1_000, rel=0.001)
    assert finding.monthly_cost is None


def test_invisible_characters_are_made_visible():
    calls = [asked(Marked(f"Rules:{blank}{MANUAL}"), 0) for blank in (" ", "\u00a0")]
    excerpt = check(CLAUDE, calls).findings[0].excerpt
    assert (excerpt.was, excerpt.now) == ("·", "‹U+00A0›")


def test_drift_on_every_line_marks_only_the_blanks():
    texts = ["One line.\nTwo.\nThree.\n" * 200]
    texts.append(texts[0].replace("\n", "\r\n"))
    excerpt = check(CLAUDE, [asked(Marked(text), 0) for text in texts]).findings[0].excerpt
    assert (excerpt.was, excerpt.now) == ("↵", "‹CR›↵")
    assert {run.text for run in marked_runs(*texts)[1] if run.changed} == {"‹CR›↵\n"}


def test_errors_come_first_and_an_unknown_price_is_not_zero():
    timed = [asked(Marked(f"{clock(n)}\n{MANUAL}"), n) for n in range(3)]
    refused = asked([Marked(prose(n, 600)) for n in range(5)], 0)
    assert warnings(check(CLAUDE, [*timed, refused])) == [
        "too-many-breakpoints",
        "variable-in-prefix",
    ]
    own_model = log(OLDER_GPT, timed).replace(b"gpt-5.4", b"our-own-llama")
    (finding,) = check_log(own_model, "log").findings
    assert (finding.code, finding.cost) == ("variable-in-prefix", None)


def test_a_single_request_gets_notes_for_times_but_not_for_dates_in_its_documents():
    (note,) = check(CLAUDE, [asked(Marked(f"Today is 2026-12-01.\n{MANUAL}"), 0)]).findings
    assert (note.severity, note.excerpt.now) == ("note", "2026-12-01")
    assert not check(CLAUDE, [asked(Marked(f"Signed on 2019-03-04.\n{MANUAL}"), 0)]).findings


@pytest.mark.parametrize("shuffle", [list.reverse, random.Random(1).shuffle])
@pytest.mark.parametrize("held", [2, 500])
def test_lines_out_of_time_order_read_the_same(shuffle, held, monkeypatch):
    monkeypatch.setattr(playing, "MOST_HELD", held)
    calls = interleaved(*conversations(prose(1, 700), count=12, turns=4))
    lines = log(CLAUDE, calls).splitlines(keepends=True)
    in_order = check_log(b"".join(lines), "log")
    shuffle(lines)
    shuffled = check_log(b"".join(lines), "log")
    assert shuffled.hit_rate == pytest.approx(in_order.hit_rate)
    assert warnings(shuffled) == warnings(in_order) == []


SHORT = prose("short", 600)
UNIFORM = {
    "timestamp": lambda n: asked(Marked(f"{clock(n)}\n{SHORT}"), n),
    "retrieval": lambda n: Sent([Marked(SHORT)], [prose(n, 600)], automatic=True),
    "two prompts": lambda n: asked(Marked(f"{clock(n)}\n{prose(n % 2, 600)}"), n),
    "long and short": lambda n: Sent([Marked(SHORT)], [prose(n, 400 + n % 2 * 900)], [], True),
}


@pytest.mark.parametrize("gap", [2, 100])
@pytest.mark.parametrize("name", UNIFORM)
def test_the_shortcut_for_uniform_logs_agrees_with_playing_every_request(name, gap):
    data = log(CLAUDE, map(UNIFORM[name], range(300)), gap)
    quick = check_log(data, "log")
    full = check_log(data, "log", every_call=True)
    assert (quick.notes or gap > 2) and not full.notes
    assert quick.hit_rate == pytest.approx(full.hit_rate, abs=0.01)
    (one,), (other,) = quick.findings, full.findings
    assert (one.code, one.requests, quick.requests) == (other.code, other.requests, 300)
    assert one.cost == pytest.approx(other.cost, rel=0.02)


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (UNIFORM["timestamp"](250), ["variable-in-prefix"]),
        (Sent([SHORT], [[question(1), Marked("")]]), ["unmarkable-block", "variable-in-prefix"]),
    ],
)
def test_one_request_off_the_pattern_voids_the_shortcut(last, expected):
    checked = check(CLAUDE, [*map(UNIFORM["timestamp"], range(300)), last], gap=2)
    assert (warnings(checked), checked.notes, checked.requests) == (expected, (), 301)
    assert checked.findings[-1].requests == 299


def test_a_quiet_spell_of_one_prompt_in_a_long_log_is_seen():
    prompts = [Marked(prose(n, 600)) for n in range(2)]
    calls = [asked(prompts[n % 2 * (not 150 < n < 320)], n) for n in range(400)]
    quick = check(CLAUDE, calls, gap=2)
    full = check_log(log(CLAUDE, calls, 2), "log", every_call=True)
    assert quick.notes
    assert quick.hit_rate == pytest.approx(full.hit_rate, abs=0.001)
    assert [(f.code, f.requests) for f in quick.findings] == [("expires-between-calls", 1)]


def test_a_gate_on_the_hit_rate_plays_every_request(tmp_path, capsys):
    (path := tmp_path / "log.jsonl").write_bytes(
        log(CLAUDE, map(UNIFORM["timestamp"], range(150)), 2)
    )
    for gate, sampled in ((None, True), (0.5, False)):
        with pytest.raises(typer.Exit):
            command([str(path)], min_hit_rate=gate)
        assert ("figures are from" in capsys.readouterr().out) is sampled


def test_a_blank_value_in_a_long_log_is_not_passed_over():
    calls = [Sent([SHORT], [Marked(question(n) * (n != 250))]) for n in range(300)]
    assert "unmarkable-block" in warnings(check(CLAUDE, calls, gap=2))


def test_an_old_question_that_opens_alike_is_no_expiry():
    asks = ("Where is my parcel?", "Hello.", "Hi.", "Where is my refund?")
    calls = [Sent([prose(1, 1_100)], [text]) for text in asks]
    assert not check_log(log(OLDER_GPT, calls, 200).replace(b"gpt-5.4", b"gpt-4o"), "log").findings


def reporting(data, read):
    usage = {"input_tokens": 5_000 - read, "cache_read_input_tokens": read}
    lines = (json.loads(line) | {"usage": usage} for line in data.splitlines())
    return check_log("\n".join(map(json.dumps, lines)).encode(), "log")


@pytest.mark.parametrize("name", ["time first", "no marker", "short marked prefix"])
def test_a_reported_hit_outranks_a_predicted_miss(name):
    code, _, make = FAULTS[name]
    data = log(CLAUDE, map(make, range(4)))
    assert warnings(reporting(data, 0)) == [code]
    hit = reporting(data, 4_900)
    assert warnings(hit) == []
    assert "reports a hit rate of 98%" in hit.notes[0]


def test_reported_misses_that_the_requests_do_not_explain_are_pointed_out():
    checked = reporting(log(CLAUDE, [asked(Marked(MANUAL), n) for n in range(4)]), 0)
    assert "0%. The requests do not explain that" in checked.notes[0]


def test_a_prompt_under_the_minimum_is_always_explained():
    near, far = (
        check(api, [asked(prose(1, 600), n) for n in range(2)]) for api in (OLDER_GPT, GEMINI)
    )
    assert warnings(near) == ["below-minimum"]
    assert [(f.code, f.severity) for f in far.findings] == [("below-minimum", "note")]


@pytest.mark.parametrize("api", EVERY)
def test_tools_out_of_order_are_shown_by_name(api):
    excerpt = check(api, map(FAULTS["tools rotated"][2], range(2))).findings[0].excerpt
    assert excerpt.was.startswith("search, refund")
    assert excerpt.now.startswith("refund, ")


def test_the_miss_cases_are_all_named(shared):
    command = [sys.executable, "-m", "cachewright.app"]
    score = [sys.executable, shared / "tools" / "score.py", "cases", shared / "cases", *command]
    done = subprocess.run(score, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
