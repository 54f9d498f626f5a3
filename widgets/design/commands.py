"""The commands on blocks and breakpoints, for the menus, the keyboard and the block list."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from cachewright.app.core.prefix import Lifetime
from cachewright.app.layout import edits
from cachewright.app.layout.document import Block, Kind, Layout, Turn
from cachewright.widgets.actions import Action
from cachewright.widgets.design.block_files import BlockFiles, with_block
from cachewright.widgets.design.block_list import BlockList
from cachewright.widgets.design.editor_card import EditorCard, Tab
from cachewright.widgets.session import Session

Key = QKeySequence.StandardKey
_NEW = {
    Kind.TEXT: ("Text", "Ctrl+T"),
    Kind.TOOLS: ("Tools", ""),
    Kind.CONVERSATION: ("Conversation", ""),
    Kind.DOCUMENT: ("Document", ""),
    Kind.IMAGE: ("Image", ""),
    Kind.TOOL_CALL: ("Tool call", ""),
    Kind.TOOL_RESULT: ("Tool result", ""),
}
_ON_BREAKPOINT = {"Delete", "Move up", "Move down", "Switch short or long lifetime"}


class BlockCommands:
    def __init__(
        self, session: Session, blocks: BlockList, editor: EditorCard, files: BlockFiles
    ) -> None:
        self._session, self._blocks, self._editor = session, blocks, editor
        self._offered: list[Action] = []
        editor.choose_file = partial(files.choose_content, linked=False)
        blocks.delete_pressed.connect(lambda: self._on_block(self._delete))
        adding = [
            Action("Block/Add", title, partial(self._add, kind), shortcut, page="design")
            for kind, (title, shortcut) in _NEW.items()
        ]
        from_file = Action(
            "Block/Add",
            "From a file…",
            lambda: files.choose_and_add(self.next_place()),
            page="design",
        )
        session.actions.add([*adding, from_file])

        def follows_files(block: Block) -> bool:
            return block.kind is not Kind.CONVERSATION

        def has_point(block: Block) -> bool:
            return block.breakpoint is not None

        offer = self._offer
        offer("Rename", lambda _: editor.rename(), "F2", starts_group=True)
        offer("Duplicate", self._duplicate, "Ctrl+D", lambda b: b.kind is not Kind.CONVERSATION)
        offer(
            "Switch off", partial(self._set, "Switch off", enabled=False), when=lambda b: b.enabled
        )
        offer(
            "Switch on", partial(self._set, "Switch on", enabled=True), when=lambda b: not b.enabled
        )
        offer("Pin in place", partial(self._set, "Pin", pinned=True), when=lambda b: not b.pinned)
        offer("Unpin", partial(self._set, "Unpin", pinned=False), when=lambda b: b.pinned)
        offer("Delete", self._delete)
        offer("Move up", partial(self._move, -1), "Alt+Up", starts_group=True)
        offer("Move down", partial(self._move, 1), "Alt+Down")
        offer("Split at cursor", self._split, "Ctrl+Shift+Return")
        offer("Merge with next", self._merge, "Ctrl+J")
        offer("Add or remove breakpoint", self._toggle_breakpoint, "Ctrl+B", starts_group=True)
        offer("Switch short or long lifetime", self._toggle_lifetime, "Ctrl+L", has_point)
        offer(
            "Link to a file…", lambda _: files.choose_content(linked=True), "", follows_files, True
        )
        offer("Unlink", partial(self._set, "Unlink", link=None), when=lambda b: bool(b.link))
        self._items = session.actions.add(self._offered)
        editor.text.addActions([item for item in self._items if item.text().startswith("Split")])
        find = editor.find_bar
        session.actions.add(
            [
                Action(
                    "Edit", "Find in blocks…", find.open, Key.Find, page="design", separated=True
                ),
                Action("Edit", "Find next", partial(find.step, 1), Key.FindNext, page="design"),
                Action(
                    "Edit", "Find previous", partial(find.step, -1), Key.FindPrevious, page="design"
                ),
                Action(
                    "Edit",
                    "Request settings",
                    partial(editor.show_tab, Tab.SETTINGS),
                    page="design",
                ),
                Action(
                    "View",
                    "Request body",
                    partial(editor.show_tab, Tab.BODY),
                    "Ctrl+U",
                    page="design",
                ),
            ]
        )

    def _offer(
        self,
        title: str,
        run: Callable[[Block], object],
        shortcut: str = "",
        when: Callable[[Block], bool] = lambda _: True,
        starts_group: bool = False,
    ) -> None:
        def enabled() -> bool:
            return (block := self._session.selected_block) is not None and when(block)

        callback = partial(self._on_block, run)
        self._offered.append(
            Action("Block", title, callback, shortcut, enabled, "design", starts_group)
        )

    def fill_menu(self, menu: QMenu) -> None:
        """With the commands that apply to the selected block or breakpoint."""
        menu.clear()
        menu.addMenu(self._session.actions.menu("Block/Add"))
        for action, item in zip(self._offered, self._items, strict=True):
            if action.separated:
                menu.addSeparator()
            applies = not self._blocks.on_breakpoint or action.title in _ON_BREAKPOINT
            if applies and action.enabled():
                menu.addAction(item)

    def next_place(self) -> int:
        layout, selected = self._session.layout, self._session.selected
        return layout.index(selected) + 1 if selected else len(layout.blocks)

    def add_breakpoint(self) -> None:
        """After the selected block. One that is there already is shown."""
        if block := self._session.selected_block:
            if block.breakpoint:
                self._blocks.choose(block.id, on_breakpoint=True)
            else:
                self._toggle_breakpoint(block)

    def _on_block(self, run: Callable[[Block], object]) -> None:
        if block := self._session.selected_block:
            run(block)

    def _add(self, kind: Kind) -> None:
        place, added = self.next_place(), []

        def add(layout: Layout) -> Layout:
            layout, block_id = with_block(layout, _blank(layout, kind, place), place)
            added.append(block_id)
            return layout

        if self._session.edit("Add block", add):
            self._blocks.choose(added[0])
            self._editor.focus_content()

    def _set(self, label: str, block: Block, **fields: object) -> None:
        self._session.edit(label, edits.update_block, block.id, **fields)

    def _duplicate(self, block: Block) -> None:
        if self._session.edit("Duplicate block", edits.duplicate_block, block.id):
            self._blocks.choose(self._session.layout.blocks[self.next_place()].id)

    def _delete(self, block: Block) -> None:
        if self._blocks.on_breakpoint:
            self._toggle_breakpoint(block)
        else:
            self._session.edit("Delete block", edits.remove_block, block.id)

    def _move(self, step: int, block: Block) -> None:
        layout = self._session.layout
        if 0 <= (place := layout.index(block.id) + step) < len(layout.blocks):
            if self._blocks.on_breakpoint:
                self._blocks.move_breakpoint(block.id, place)
            else:
                self._blocks.move_block(block.id, place)

    def _split(self, block: Block) -> None:
        text = self._editor.text
        offset = text.selection()[0] if text.isVisible() else 0
        if self._session.edit("Split block", edits.split_block, block.id, offset):
            self._tell_unlinked(block)
            self._blocks.choose(self._session.layout.blocks[self.next_place()].id)

    def _merge(self, block: Block) -> None:
        following = self._session.layout.blocks[self.next_place() :][:1]
        if self._session.edit("Merge blocks", edits.merge_with_next, block.id):
            self._tell_unlinked(block, *following)
            self._blocks.tell_role(following[0], block.role)

    def _tell_unlinked(self, *blocks: Block) -> None:
        for block in blocks:
            if block.link:
                self._session.notify(f"“{block.name}” no longer follows {block.link}.")

    def _toggle_breakpoint(self, block: Block) -> None:
        lifetime = None if block.breakpoint else Lifetime.SHORT
        label = "Add breakpoint" if lifetime else "Remove breakpoint"
        self._session.edit(label, edits.set_breakpoint, block.id, lifetime)

    def _toggle_lifetime(self, block: Block) -> None:
        long = block.breakpoint and block.breakpoint.lifetime is Lifetime.LONG
        lifetime = Lifetime.SHORT if long else Lifetime.LONG
        self._session.edit("Set breakpoint lifetime", edits.set_breakpoint, block.id, lifetime)


def _blank(layout: Layout, kind: Kind, place: int) -> Block:
    """A new call gets an id of its own, and a new result answers the call before it."""
    blank = partial(edits.new_block, layout, kind, _NEW[kind][0])
    calls = [block for block in layout.blocks[:place] if block.kind is Kind.TOOL_CALL]
    if kind is Kind.TOOL_CALL:
        call_id = edits.unused_name("call", {block.call_id or "" for block in layout.blocks}, "_")
        return blank(tool_name="tool", call_id=call_id, text="{}")
    if kind is Kind.TOOL_RESULT and calls:
        return blank(tool_name=calls[-1].tool_name, call_id=calls[-1].call_id)
    return blank(turns=(Turn(),)) if kind is Kind.CONVERSATION else blank()
