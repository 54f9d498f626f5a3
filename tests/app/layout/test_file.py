import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import CacheMode, Target
from cachewright.app.layout.document import Block, Breakpoint, Kind, Layout, Override, Turn
from cachewright.app.layout.edits import pin_baseline
from cachewright.app.layout.file import dump_layout, parse_layout, read_layout, write_layout
from cachewright.app.layout.variables import Variable

AWKWARD = [
    *"\r\n\t \xa0\x85\u2028\u2029\ufeff\x00😀#:-|>'\"\\{}~",
    "\r\n",
    "null",
    "off",
    "007",
    "a",
]
texts = st.one_of(st.text(), st.lists(st.sampled_from(AWKWARD)).map("".join))


@settings(max_examples=600)
@given(texts, st.binary())
def test_any_text_survives_byte_for_byte(text, data):
    point = Breakpoint(None, (Override("m", Lifetime.LONG), Override(text, None)))
    layout = Layout(
        title=text,
        targets=(Target("m", mode=CacheMode.OFF),),
        variables=(Variable("v", samples=(text,)),),
        blocks=(
            Block("a", text, text=text, breakpoint=point),
            Block("b", "b", Kind.CONVERSATION, turns=(Turn(text, text),), data=data),
        ),
    )
    layout = pin_baseline(layout)
    assert parse_layout(dump_layout(layout), "x") == layout


@pytest.mark.parametrize("text", ["one\ntwo\nthree", "one \r\ntwo\xa0\r\nthree 😀\n"])
def test_changing_one_line_changes_one_line_of_the_file(text):
    before, after = (
        dump_layout(Layout(blocks=(Block("a", "A", text=t),))).splitlines()
        for t in (text, text.replace("two", "2"))
    )
    assert sum(a != b for a, b in zip(before, after, strict=True)) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_resaved_on_windows_holds_the_same_prompt(tmp_path, encoding):
    layout = Layout(blocks=(Block("a", "A", text="é\nb\n"), Block("b", "B", text="c\r\nd")))
    path = tmp_path / "a.cachewright.yaml"
    path.write_bytes(dump_layout(layout).replace("\n", "\r\n").encode(encoding))
    assert read_layout(path) == layout


def test_values_typed_by_hand_stay_as_written():
    layout = parse_layout(
        "cachewright: 1\ntargets: [{model: m, mode: off}]\n"
        "variables: [{name: v, samples: [007, 2026-12-01, no]}]",
        "x",
    )
    assert layout.targets[0].mode is CacheMode.OFF
    assert layout.variables[0].samples == ("007", "2026-12-01", "no")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: this is not a layout"),
        ("# note\ncachewright: 2\nnew: 1", "line 2: the file is in format 2"),
        ("cachewright: 1\ntitle: [a\nblocks: []", "line 3"),
        ("cachewright: 1\nblocks:\n- id: a\n  name: A\n  colour: red", "line 5: .*no such field"),
        ("cachewright: 1\nblocks:\n- id: a\n  name: A\n  kind: poem", r"line 5: blocks\[0\].kind"),
        ("cachewright: 1\nblocks:\n- {id: a, name: A}\n- {id: a, name: B}", "line 4: two blocks"),
        ("cachewright: 1\ntitle: a\ntitle: b", "line 3: “title” is given twice"),
        ("cachewright: 1\na: &x [1]\nb: *x", "line 3: .*aliases"),
        ("cachewright: 1\na: " + "[" * 100_000, "line 2: .*nesting"),
        ("cachewright: 1\n\ntitle: \x01", "line 3"),
    ],
    ids=range(10),
)
def test_a_broken_file_is_named_with_its_line(text, message):
    with pytest.raises(UserError, match=message):
        parse_layout(text, "x")


@settings(max_examples=400)
@given(st.data())
def test_a_damaged_file_opens_or_gets_a_message(data):
    text = dump_layout(Layout(targets=(Target("m"),), blocks=(Block("a", "A", data=b"12345"),)))
    cut = data.draw(st.integers(0, len(text)))
    damaged = text[:cut] + data.draw(texts) + text[cut + data.draw(st.integers(0, 9)) :]
    try:
        assert isinstance(parse_layout(damaged, "x"), Layout)
    except UserError as error:
        assert "x, line" in str(error)


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "a.cachewright.yaml"
    write_layout(Layout("Old"), path)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(UserError, match="No space left"):
        write_layout(Layout("New"), path)
    assert read_layout(path).title == "Old"
    assert list(tmp_path.iterdir()) == [path]
