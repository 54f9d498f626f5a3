import json

import pytest

from cachewright.app.core.errors import UserError
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.target import Target
from cachewright.app.layout import edits
from cachewright.app.layout.document import Block, Breakpoint, Kind, Layout, Role
from cachewright.app.layout.links import block_from_file, rebase_links, refresh_links

TOOLS = '[{"name": "a", "x": {"z": 1, "b": "{"}}, {"name": "b"}]'
LAYOUT = Layout(
    targets=(Target("m"),),
    blocks=(
        Block("tools", "Tools", Kind.TOOLS, text=TOOLS),
        Block("time", "Time", text="It is {{now}}.\r\n"),
        Block("rules", "Rules", text="Be kind.", breakpoint=Breakpoint(Lifetime.SHORT)),
        Block("ask", "Question", role=Role.USER, text="Hi"),
    ),
)


def test_a_moved_block_takes_the_role_of_its_new_place():
    assert edits.move_block(LAYOUT, "time", 3).block("time").role is Role.USER
    assert edits.move_block(LAYOUT, "time", 2).block("time").role is Role.SYSTEM
    assert edits.move_block(LAYOUT, "ask", 1).block("ask").role is Role.SYSTEM
    assert edits.move_block(LAYOUT, "tools", 3) == LAYOUT


def test_a_split_spares_variables_and_a_merge_undoes_it():
    split = edits.split_block(LAYOUT, "time", 9)
    assert [b.text for b in split.blocks[1:3]] == ["It is ", "{{now}}.\r\n"]
    assert edits.merge_with_next(split, "time") == LAYOUT


def test_tools_split_between_definitions_in_their_key_order():
    split = edits.split_block(LAYOUT, "tools", TOOLS.index('"b"}]'))
    assert json.loads(split.blocks[1].text) == [{"name": "b"}]
    assert json.dumps(json.loads(edits.merge_with_next(split, "tools").blocks[0].text)) == TOOLS


def test_tools_in_an_mcp_reply_split_and_merge_as_a_list():
    reply = f'{{"id": 1, "result": {{"tools": {TOOLS}, "_meta": {{}}}}}}'
    wrapped = edits.update_block(LAYOUT, "tools", text=reply)
    split = edits.split_block(wrapped, "tools", reply.index('"b"}]'))
    assert json.loads(split.blocks[1].text) == [{"name": "b"}]
    merged = edits.merge_with_next(edits.duplicate_block(wrapped, "tools"), "tools")
    assert json.loads(merged.blocks[0].text) == json.loads(TOOLS) * 2


def test_unlike_blocks_do_not_merge():
    with pytest.raises(UserError, match="Only two texts"):
        edits.merge_with_next(LAYOUT, "tools")


def test_a_breakpoint_outlives_its_block():
    assert edits.remove_block(LAYOUT, "rules").block("time").breakpoint


def test_overrides_follow_their_target():
    layout = edits.set_breakpoint(LAYOUT, "time", Lifetime.LONG, "m")
    layout = edits.update_target(layout, "m", Target("n"))
    point = layout.block("time").breakpoint
    assert (point.lifetime_on("n"), point.lifetime_on("other")) == (Lifetime.LONG, None)
    assert edits.remove_target(layout, "n").blocks == LAYOUT.blocks


def test_two_targets_of_one_model_get_two_names():
    assert [t.id for t in edits.add_target(LAYOUT, Target("m")).targets] == ["m", "m 2"]


def test_a_link_follows_its_file_and_keeps_the_last_text_without_it(tmp_path):
    file = tmp_path / "rules.md"
    file.write_bytes(b"one\r\n")
    layout = edits.add_block(Layout(), block_from_file(Layout(), file, link="rules.md"))
    file.write_bytes(b"two\r\n")
    layout, problems = refresh_links(layout, tmp_path)
    assert (layout.blocks[0].text, problems) == ("two\r\n", {})
    assert rebase_links(layout, tmp_path, tmp_path / "sub").blocks[0].link == "../rules.md"
    file.unlink()
    kept, problems = refresh_links(layout, tmp_path)
    assert kept == layout
    assert "rules.md is missing" in problems["rules"]


@pytest.mark.parametrize("link", ["../secret", "shortcut", ".env", "ABSOLUTE"])
def test_a_layout_reads_nothing_outside_its_folder_unasked(tmp_path, link):
    folder = tmp_path / "layouts"
    folder.mkdir()
    for file in (tmp_path / "secret", folder / ".env"):
        file.write_text("secret")
    (folder / "shortcut").symlink_to(tmp_path / "secret")
    link = link.replace("ABSOLUTE", str(tmp_path / "secret"))
    layout = Layout(blocks=(Block("a", "A", text="saved", link=link),))
    refreshed, problems = refresh_links(layout, folder)
    assert refreshed == layout
    assert "outside the layout's folder" in problems["a"]
    allowed = {str(tmp_path / "secret"), str(folder / link)}
    assert refresh_links(layout, folder, allowed)[0].blocks[0].text == "secret"
