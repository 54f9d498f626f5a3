import json
from dataclasses import replace

import pytest

from cachewright.app.advice.layout_findings import bill_for
from cachewright.app.analysis.check import check_layout
from cachewright.app.analysis.engine import shared_counter
from cachewright.app.analysis.importing import import_source
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Block, Breakpoint, Layout, Role, Settings
from cachewright.app.layout.edits import update_block
from cachewright.app.layout.examples import read_example
from cachewright.app.layout.traffic import Traffic
from cachewright.app.layout.variables import Changes, Rate, Variable
from tests.app.advice.faults import FAULTS, asked
from tests.app.advice.logs import (
    CLAUDE,
    GEMINI,
    MANUAL,
    RESPONSES,
    Marked,
    Sent,
    chat,
    log,
    prose,
    question,
    warnings,
)

pytestmark = pytest.mark.usefixtures("remembered_counts")

SHORT, LONG = Breakpoint(Lifetime.SHORT), Breakpoint(Lifetime.LONG)
QUESTION = Block("question", "Question", role=Role.USER, text="{{question}}")
# A layout has one spelling and one set of settings, so importing these is already their cure.
NOT_EXPRESSIBLE = {
    "tools-shuffled",
    "schema-keys-shuffled",
    "effort-changes",
    "tool-choice-changes",
}


def layout_of(*blocks, model="claude-sonnet-5-5", mode=None, **fields):
    return Layout(targets=(Target(model, mode=mode),), blocks=(*blocks, QUESTION), **fields)


def bill(layout):
    return bill_for(layout, layout.targets[0].id, shared_counter())


def assert_cured(layout, *codes):
    finding = check_layout(layout).findings[0]
    assert finding.code in codes
    assert finding.severity != "note"
    fixed = finding.fixes[0].layout
    assert warnings(check_layout(fixed)) == []
    before, after = bill(layout), bill(fixed)
    assert after.refusal is None
    if before.refusal is None:
        assert after.total < before.total
        assert finding.cost == pytest.approx((before.total - after.total) / before.calls * 1_000)
    return finding


def test_each_miss_case_is_cured_by_its_fix(shared, subtests):
    for name, codes in json.loads((shared / "cases" / "expected.json").read_text()).items():
        with subtests.test(name):
            layout = import_source(shared / "cases" / name, name).candidates[0].layout
            if not codes or name.removesuffix(".jsonl") in NOT_EXPRESSIBLE:
                assert warnings(check_layout(layout)) == []
            elif codes == ["cache-conflict"]:  # the log does not hold the named cache's contents
                fixed = check_layout(layout).findings[0].fixes[0].layout
                assert "cache-conflict" not in warnings(check_layout(fixed))
            else:
                assert_cured(layout, *codes)


EXPRESSIBLE = (
    "time first", "time in its own block", "time last in the marked block", "id in the middle",
    "details at both ends", "one line of text", "question before the document",
    "retrieved text before the rules", "time ahead of a history", "time and no marker",
    "zero width", "trailing blanks", "reminder in the text", "reminder before the text",
    "reminder as a part", "file after the last turn", "file before the last turn", "cache key",
    "no marker", "only the automatic marker", "marker on the question",
    "document and question as one", "history never marked", "short marked prefix",
    "short repeated prefix", "one-off documents", "one-off text behind a hit", "line ends",
)  # fmt: skip


@pytest.mark.parametrize(
    ("name", "api"), [(name, api) for name in EXPRESSIBLE for api in FAULTS[name][1][:2]]
)
def test_a_faulty_log_imports_to_a_layout_that_the_fix_cures(name, api):
    code, _, make = FAULTS[name]
    assert_cured(import_source(log(api, map(make, range(6))), "log").candidates[0].layout, code)


def imported(api, calls, gap=20):
    return import_source(log(api, calls, gap), "log").candidates[0]


def test_keys_in_another_order_are_one_variable_that_one_fix_holds_still():
    fields = [("plan", "gold"), ("seats", 4), ("region", "eu")]
    accounts = (json.dumps(dict(fields[n:] + fields[:n]), indent=1) for n in range(3))
    calls = [asked(Marked(f"Account: {text}\n{MANUAL}"), n) for n, text in enumerate(accounts)]
    layout = imported(CLAUDE, calls).layout
    assert layout.blocks[0].text == "Account: {{key_order}}\n" + MANUAL
    assert_cured(layout, "key-order")


@pytest.mark.parametrize(("one", "other"), [("\n", "\r\n"), (" ", "  "), ("é", "e\u0301")])
def test_drift_throughout_a_text_is_one_small_variable(one, other):
    text = MANUAL.replace("copper", "café")
    calls = [asked(Marked(each), n) for n, each in enumerate((text, text.replace(one, other)))]
    layout = imported(CLAUDE, calls).layout
    assert layout.blocks[0].variable_names == ("whitespace",)
    assert max(map(len, layout.variable("whitespace").samples)) < 5
    assert check_layout(layout).findings[0].fixes[0].layout.blocks[0].text == text


def test_line_ends_that_drift_beside_a_time_leave_only_the_time():
    texts = (f"Now: 09:0{n}:00\n{MANUAL}".replace("\n", "\r" * (n % 2) + "\n") for n in range(4))
    found = imported(CLAUDE, [asked(Marked(text), n) for n, text in enumerate(texts)])
    assert len(found.layout.blocks[0].variable_names) == 1
    assert any("Line ends change" in note for note in found.notes)
    assert "09:0" not in found.layout.title


def test_a_window_that_was_full_before_the_log_began_is_found_in_the_layout():
    turns = [chat(user, turn, 600)[-7:] for turn in range(4, 8) for user in "ab"]
    layout = imported(CLAUDE, [Sent(["Be kind."], each, automatic=True) for each in turns]).layout
    assert "history-rewritten" in warnings(check_layout(layout))


def test_a_cause_whose_gain_another_hides_still_has_its_fix():
    calls = [
        Sent([MANUAL], [question(n)], automatic=True, extra={"prompt_cache_key": f"k{n}"})
        for n in range(4)
    ]
    found = check_layout(imported(RESPONSES, calls).layout).findings
    (finding,) = (f for f in found if f.code == "settings-changed")
    assert_cured(finding.fixes[0].layout, "no-breakpoint")


def test_a_layout_that_never_hits_says_why_even_where_nothing_helps():
    calls = [asked(MANUAL, n) for n in range(4)]
    checked = check_layout(imported(GEMINI, calls, gap=100_000).layout)
    assert "expires-between-calls" in [finding.code for finding in checked.findings]


def test_the_support_bot_names_its_timestamp_once_for_all_targets():
    layout = read_example("support-bot")
    finding = assert_cured(layout, "variable-in-prefix")
    assert layout.block(finding.block).text[slice(*finding.span)] == "{{now}}"
    assert len(finding.models) == 4
    assert finding.monthly_cost == pytest.approx(
        finding.cost * layout.traffic.calls_per_month / 1e3
    )
    move, coarsen = finding.fixes
    assert "user text instead of system text" in move.caution
    assert sorted(b.text for b in move.layout.blocks) == sorted(b.text for b in layout.blocks)
    assert coarsen.layout.variable("now").samples == ("2026-12-01",)


@pytest.mark.parametrize("name", ["coding-agent", "document-qa"])
def test_the_sound_examples_have_no_findings(name):
    assert check_layout(read_example(name)).findings == ()


def test_the_nightly_burst_is_cured_by_warming_first():
    finding = assert_cured(read_example("batch-classifier"), "cold-fan-out")
    assert finding.fixes[0].layout.targets[0].prewarm


def test_a_pinned_block_is_reported_but_not_moved():
    layout = update_block(read_example("support-bot"), "time", pinned=True)
    finding = check_layout(layout).findings[0]
    assert (finding.code, finding.severity) == ("variable-in-prefix", "warning")
    assert all(fix.layout.index("time") == 2 for fix in finding.fixes)


def test_no_block_crosses_a_pinned_one():
    layout = update_block(read_example("support-bot"), "handbook", pinned=True)
    fixes = [fix for finding in check_layout(layout).findings for fix in finding.fixes]
    assert fixes
    assert all(fix.layout.index("time") < fix.layout.index("handbook") for fix in fixes)


@pytest.mark.parametrize(
    ("opening", "title"), [("At 09:0{}:00\n\n# Rules\n", "Rules"), ("For {}.\n", "Imported prompt")]
)
def test_a_title_never_comes_from_changing_text(opening, title):
    calls = [asked(Marked(opening.format(n) + MANUAL), n) for n in range(2)]
    assert imported(CLAUDE, calls).layout.title == title


def test_no_monthly_figure_without_a_volume():
    finding = check_layout(replace(read_example("support-bot"), traffic=None)).findings[0]
    assert finding.cost > 0
    assert finding.monthly_cost is None


def test_two_changing_blocks_are_moved_together():
    layout = layout_of(
        Block("who", "Who", text="You are talking to {{name}}."),
        Block("when", "When", text="It is {{now}}."),
        Block("manual", "Manual", text=MANUAL, breakpoint=SHORT),
        variables=(Variable("name", Rate(Changes.USER), ("Ada", "Lin")),),
    )
    fixed = assert_cured(layout, "variable-in-prefix").fixes[0].layout
    assert [block.id for block in fixed.blocks] == ["manual", "who", "when", "question"]


def test_a_daily_date_is_no_warning():
    daily = Variable("today", Rate(Changes.CLOCK), ("2026-12-01",))
    system = Block("system", "System", text=f"Today is {{{{today}}}}.\n{MANUAL}", breakpoint=SHORT)
    assert check_layout(layout_of(system, variables=(daily,), traffic=Traffic())).findings == ()


def test_one_sample_of_a_one_off_document_is_not_taken_for_stable_text():
    document = Block("doc", "Document", role=Role.USER, text="{{doc}}", breakpoint=SHORT)
    layout = layout_of(document, variables=(Variable("doc", samples=(prose(1, 2000),)),))
    assert_cured(layout, "write-never-read")


def test_a_trickle_is_better_off_uncached_and_is_then_left_alone():
    manual = Block("manual", "Manual", text=MANUAL, breakpoint=SHORT)
    finding = assert_cured(layout_of(manual, traffic=Traffic(1)), "expires-between-calls")
    assert finding.fixes[0].layout.targets[0].mode is CacheMode.OFF


def test_a_cache_key_for_each_call():
    manual = Block("manual", "Manual", text=MANUAL, breakpoint=SHORT)
    layout = layout_of(manual, model="gpt-6.1-sol", settings=Settings(cache_key="shop-{{id}}"))
    assert assert_cured(layout, "settings-changed").fixes[0].layout.settings.cache_key == "shop"


def marked(*breakpoints):
    return [
        Block(f"b{n}", f"B{n}", text=prose(n, 900), breakpoint=b) for n, b in enumerate(breakpoints)
    ]


EMPTY = Block("empty", "Empty", text="{{notes}}", breakpoint=SHORT)
GEMINI_OBJECT = {"model": "gemini-3.8-flash", "mode": CacheMode.EXPLICIT}
REFUSED = [
    ("too-many-breakpoints", layout_of(*marked(*[SHORT] * 7))),
    ("too-many-breakpoints", layout_of(*marked(*[SHORT] * 4), mode=CacheMode.AUTOMATIC)),
    ("ttl-order", layout_of(*marked(SHORT, LONG))),
    (
        "unmarkable-block",
        layout_of(*marked(None), EMPTY, variables=(Variable("notes", Rate(), ("",)),)),
    ),
    ("below-minimum", layout_of(*marked(SHORT), **GEMINI_OBJECT)),
]


@pytest.mark.parametrize(("code", "layout"), REFUSED)
def test_a_refusal_is_an_error_that_its_fix_lifts(code, layout):
    finding = check_layout(layout).findings[0]
    assert (finding.code, finding.severity, finding.cost) == (code, "error", None)
    assert bill(finding.fixes[0].layout).refusal is None


def test_a_time_in_a_single_request_becomes_a_variable_and_then_a_priced_warning():
    sent = asked(Marked(f"Current time: 2026-12-01T09:00:00Z\n{MANUAL}"), 0)
    layout = import_source(log(CLAUDE, [sent]), "paste").candidates[0].layout
    (note,) = check_layout(layout).findings
    assert note.severity == "note"
    assert layout.block(note.block).text[slice(*note.span)] == "2026-12-01T09:00:00Z"
    assert_cured(note.fixes[0].layout, "variable-in-prefix")


@pytest.mark.parametrize("model", ["gpt-5.4", "gemini-3.8-flash"])
def test_a_burst_is_cured_by_warming_first_where_there_are_no_markers(model):
    rules = Block("rules", "Rules", text=prose("rules", 6_000))
    traffic = Traffic(50, burst=50)
    assert_cured(layout_of(rules, model=model, traffic=traffic), "cold-fan-out")


def test_text_that_code_does_not_show_is_not_called_too_short():
    code = b"""client.messages.create(model="claude-opus-5-5", max_tokens=LIMIT, messages=turns,
        system=[{"type": "text", "text": RULES, "cache_control": {"type": "ephemeral"}}])"""
    layout = import_source(code, "app.py").candidates[0].layout
    [finding] = check_layout(layout).findings
    assert (finding.severity, finding.headline) == ("note", "{{rules}} needs a sample")
    assert layout.title == "app"


def test_the_sentence_that_opens_a_prompt_stays_first():
    text = f"You are a tutor. It is {{{{now}}}}. Be kind.\n{MANUAL}"
    now = Variable("now", Rate(Changes.REQUEST), ("10:00:01",))
    layout = layout_of(Block("rules", "Rules", text=text, breakpoint=SHORT), variables=(now,))
    stable, moved, _ = check_layout(layout).findings[0].fixes[0].layout.blocks
    assert (stable.text, moved.text) == (f"You are a tutor. Be kind.\n{MANUAL}", "It is {{now}}. ")


def test_a_breakpoint_on_a_variable_that_is_sometimes_empty_is_an_error():
    extra = Variable("extra", Rate(Changes.ONE_OF, count=50), (*"abcdefghijk", ""))
    rules = Block("rules", "Rules", text=MANUAL, breakpoint=SHORT)
    note = Block("note", "Note", text="{{extra}}", breakpoint=SHORT)
    finding = check_layout(layout_of(rules, note, variables=(extra,))).findings[0]
    assert (finding.code, finding.severity, finding.block) == ("unmarkable-block", "error", "note")
    assert warnings(check_layout(finding.fixes[0].layout)) == []


def test_a_fix_that_lifts_every_refusal_comes_before_one_that_brings_back_another():
    sent = {"model": "gemini-3.8-flash", "cachedContent": "cachedContents/a"}
    sent |= {"systemInstruction": {"parts": [{"text": "Be brief."}]}}
    sent |= {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}
    layout = import_source(json.dumps(sent).encode(), "one.json").candidates[0].layout
    for code in ("cache-conflict", "below-minimum"):
        finding = check_layout(layout).findings[0]
        assert finding.code == code
        layout = finding.fixes[0].layout
    assert bill(layout).refusal is None


@pytest.mark.parametrize("time", ["05.01.2027 um 10:07", "2027年1月5日10时7分3秒"])
def test_a_time_in_another_language_is_noticed_in_one_request(time):
    layout = layout_of(Block("rules", "Rules", text=f"现在{time}。\n{MANUAL}", breakpoint=SHORT))
    [note] = check_layout(layout).findings
    assert layout.blocks[0].text[slice(*note.span)] == time


def test_a_chinese_time_becomes_one_variable_that_follows_the_clock():
    times = [f"2027年1月5日10时{minute}分{minute + 3}秒" for minute in range(3)]
    calls = [asked(Marked(f"当前时间：{time}。\n{MANUAL}"), n) for n, time in enumerate(times)]
    layout = import_source(log(CLAUDE, calls), "log").candidates[0].layout
    assert layout.variable("current_time").samples == tuple(times)
    assert layout.variable("current_time").rate == Rate(Changes.CLOCK, seconds=1)


@pytest.mark.parametrize("between", ["\n", " "])
def test_stable_text_in_a_variable_is_split_from_a_time(between):
    text = f"Now: {{{{now}}}}{between}{{{{rules}}}}"
    now = Variable("now", Rate(Changes.REQUEST), ("10:00:01",))
    variables = now, Variable("rules", Rate(), (MANUAL,))
    layout = layout_of(Block("rules", "Rules", text=text, breakpoint=SHORT), variables=variables)
    assert_cured(layout, "variable-in-prefix")
