import json

from hypothesis import given, settings
from hypothesis import strategies as st

from cachewright.app.core.prefix import Lifetime
from cachewright.app.layout.document import Block, Breakpoint, Kind, Layout, Role, Trim, Turn
from cachewright.app.layout.parts import history_turns, parts_at
from cachewright.app.layout.values import Moment, identity, value
from cachewright.app.layout.variables import Changes, Rate, Variable, escape, fill, mentions

SAMPLES = ["order 1", "order 2", "order 09", "2026-12-01", "2026-12-01T09:00:20Z", "Ann", "Bo", ""]


@given(st.lists(st.sampled_from(["\\", "{{", "}}", "{", "a", " ", "{{a}}"])).map("".join))
@settings(max_examples=500)
def test_escaped_text_fills_to_itself(literal):
    assert mentions(escape(literal)) == []
    assert fill(escape(literal), lambda name: "filled") == literal


@given(st.lists(st.sampled_from(SAMPLES), max_size=4), st.sampled_from(Changes))
def test_values_repeat_exactly_when_the_rate_says(samples, changes):
    variable = Variable("v", Rate(changes, seconds=60, count=3), tuple(samples))
    moments = [Moment(45.0 * (c + t), c // 2, c, t) for c in range(9) for t in range(6)]
    pairs = {(identity(variable.rate, m), value(variable, m)) for m in moments}
    assert len(pairs) == len({i for i, _ in pairs}) == len({v for _, v in pairs})


def test_a_time_stays_a_time():
    now = Variable("now", samples=("2026-12-01T09:00:20Z",))
    assert value(now, Moment(turn=1)) == "2026-12-01T09:00:40Z"


def test_a_value_in_json_stays_inside_its_string():
    layout = Layout(
        variables=(Variable("v", samples=('say "hi"\n',)),),
        blocks=(Block("c", "Call", Kind.TOOL_CALL, text='{"q": "{{v}}"}'),),
    )
    assert json.loads(parts_at(layout, Moment(), "m")[0].text) == {"q": 'say "hi"\n'}


def test_history_replays_kept_blocks_and_drops_the_others():
    point = Breakpoint(Lifetime.SHORT)
    layout = Layout(
        variables=(Variable("q", samples=("one", "two")),),
        blocks=(
            Block("s", "System", text="rules"),
            Block("c", "Chat", Kind.CONVERSATION, turns=(Turn("", "reply"),), breakpoint=point),
            Block("q", "Question", role=Role.USER, text="{{q}}"),
            Block("r", "Reminder", role=Role.USER, text="be brief", this_turn_only=True),
        ),
    )
    first, second = (parts_at(layout, m, "m") for m in (Moment(), Moment().next_turn()))
    assert [p.text for p in second] == ["rules", "one", "reply", "two", "be brief"]
    assert [p.owner for p in second] == ["s", "c", "c", "q", "r"]
    assert [[p.text for p in parts if p.marker] for parts in (first, second)] == [
        ["rules"],
        ["reply"],
    ]


def test_trimming_in_chunks_moves_the_start_seldom():
    def starts(trim):
        block = Block("c", "Chat", Kind.CONVERSATION, trim=trim, window=4)
        return [history_turns(block, turn).start for turn in range(4, 10)]

    assert starts(Trim.SLIDING) == [0, 1, 2, 3, 4, 5]
    assert starts(Trim.CHUNKS) == [0, 2, 2, 4, 4, 6]
