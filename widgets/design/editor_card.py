"""The middle of the page: the chosen block or breakpoint, the settings, or a request body."""

from collections.abc import Callable
from enum import IntEnum
from functools import cached_property

from PySide6.QtWidgets import QFrame, QLineEdit, QStackedLayout, QWidget

from cachewright.app.layout.document import Block, Kind
from cachewright.app.layout.edits import update_block
from cachewright.app.layout.variables import Changes, mentions
from cachewright.widgets.design.block_counts import BlockCounts
from cachewright.widgets.design.block_fields import BlockFields, is_media
from cachewright.widgets.design.block_list import BlockList
from cachewright.widgets.design.body_view import BodyView
from cachewright.widgets.design.breakpoint_panel import BreakpointPanel
from cachewright.widgets.design.conversation_editor import ConversationEditor
from cachewright.widgets.design.find_bar import FindBar
from cachewright.widgets.design.live_map import LiveMap
from cachewright.widgets.design.media_view import MediaView
from cachewright.widgets.design.prompt_editor import PromptEditor
from cachewright.widgets.design.settings_form import SettingsForm
from cachewright.widgets.design.variables_panel import MOST_ROWS, VariablesPanel
from cachewright.widgets.parts.basics import centered, column, frame, label, named, row, show_text
from cachewright.widgets.parts.switch import Switch
from cachewright.widgets.session import Session

_HINTS = {
    Kind.TOOLS: "Paste a JSON list of tool definitions, in any provider's format or MCP's.",
    Kind.TOOL_CALL: "The call's arguments, as JSON.",
    Kind.TOOL_RESULT: "What the tool returned.",
    Kind.OTHER: "The part as JSON.",
}
_USUAL_HINT = "Type or paste text. Write {{name}} for anything that changes between calls."
_EMPTY = "Add a block, drop a file here, or paste a request you already send."


class Tab(IntEnum):
    CONTENT = 0
    SETTINGS = 1
    BODY = 2


class EditorCard(QFrame):
    def __init__(self, session: Session, live: LiveMap, blocks: BlockList) -> None:
        super().__init__()
        self._session, self._live, self._blocks = session, live, blocks
        self._loaded: str | None = None  # the block whose text is in the editor
        self._names: tuple[str, ...] = ()
        self._culprit: str | None = None
        self.choose_file: Callable[[], object] = lambda: None  # set by the commands
        self.setProperty("kind", "card")
        self.setAccessibleName("Editor")
        self._title = named(QLineEdit(), "Block name")
        self._title.setProperty("kind", "heading")
        self._tabs = Switch(["Content", "Settings", "Request body"], "What to edit")
        self.find_bar = FindBar(session)
        self._fields = BlockFields(session)
        self.text = PromptEditor("Block text", bare=True)
        self.text.harms = self._harms
        self._empty = centered(label(_EMPTY, "muted", wrap=True))
        self._panes = QStackedLayout()
        self._variables = VariablesPanel(session)
        self._counts = BlockCounts()
        self._foot = frame("", column(self._variables, self._counts, spacing=4))
        self._foot.setContentsMargins(14, 7, 14, 8)
        self._foot_rule = frame("rule")
        head, body = row(self._title, self._tabs), column(self.find_bar, self._fields, spacing=6)
        head.setContentsMargins(9, 8, 10, 8)
        body.setContentsMargins(12, 8, 10, 6)
        body.addLayout(self._panes, 1)
        self.setLayout(box := column(head, frame("rule"), spacing=0))
        box.addLayout(body, 1)
        box.addWidget(self._foot_rule)
        box.addWidget(self._foot)

        self._tabs.chosen.connect(self.refresh)
        self._title.textEdited.connect(self._rename)
        self._title.returnPressed.connect(self.focus_content)
        self.text.edited.connect(self._store_text)
        self.text.cursorPositionChanged.connect(self._list_variable_at_cursor)
        self.find_bar.found.connect(self.reveal)
        self.find_bar.closed.connect(self.focus_content)
        session.document_changed.connect(self._forget)
        session.changed.connect(self.refresh)
        session.links_changed.connect(self.refresh)
        session.highlighted.connect(lambda block, start, end: self.reveal(block, 0, start, end))
        blocks.entry_changed.connect(lambda: self.show_tab(Tab.CONTENT))
        live.updated.connect(self._show_map)
        self.refresh()

    # Built when first shown, which keeps the start quick.

    @cached_property
    def conversation(self) -> ConversationEditor:
        return ConversationEditor(self._session)

    @cached_property
    def _media(self) -> MediaView:
        return MediaView(self._session, lambda: self.choose_file())

    @cached_property
    def _breakpoint(self) -> BreakpointPanel:
        return BreakpointPanel(self._session)

    @cached_property
    def _settings(self) -> SettingsForm:
        return SettingsForm(self._session)

    @cached_property
    def _body(self) -> BodyView:
        return BodyView(self._session, self._live)

    def show_tab(self, tab: Tab) -> None:
        self._tabs.set_index(tab)
        self.refresh()

    def show_body(self, target_id: str) -> None:
        self._body.target_id = target_id
        self.show_tab(Tab.BODY)

    def rename(self) -> None:
        self._blocks.choose(self._session.selected)
        self._title.setFocus()
        self._title.selectAll()

    def focus_content(self) -> None:
        if pane := self._panes.currentWidget():
            (pane.findChild(PromptEditor) or pane).setFocus()

    def reveal(self, block_id: str, place: int, start: int, end: int) -> None:
        self._blocks.choose(block_id)
        if self._panes.currentWidget() is self.text:
            self.text.reveal(start, end)
        elif (block := self._session.selected_block) and block.kind is Kind.CONVERSATION:
            self.conversation.reveal(place, start, end)

    def refresh(self) -> None:
        block, tab = self._session.selected_block, self._tabs.index
        editing = block if tab == Tab.CONTENT and not self._blocks.on_breakpoint else None
        pane: QWidget = self._empty
        title, self._names = "No blocks yet", ()
        if editing:
            title, pane, self._names = editing.name, self._content(editing), editing.variable_names
            self._fields.show_block(editing, bool(self._names))
        elif tab == Tab.SETTINGS:
            title, pane = "Request settings", self._settings
            self._settings.refresh()
            key = self._session.layout.settings.cache_key or ""
            self._names = tuple(dict.fromkeys(mention.name for mention in mentions(key)))
        elif tab == Tab.BODY:
            title, pane = "Exactly what is sent", self._body
            self._body.refresh()
        elif block:
            title, pane = f"Breakpoint after “{block.name}”", self._breakpoint
        if self._panes.indexOf(pane) < 0:
            self._panes.addWidget(pane)
        self._panes.setCurrentWidget(pane)
        show_text(self._title, title)
        self._title.setReadOnly(not editing)
        self._fields.setVisible(bool(editing))
        self._counts.setVisible(bool(editing))
        for part in (self._foot, self._foot_rule):
            part.setVisible(bool(editing or self._names))
        self._variables.show_variables(self._names, self._variable_at_cursor())
        self._show_counts()

    def _content(self, block: Block) -> QWidget:
        fresh, self._loaded = block.id != self._loaded, block.id
        if block.kind is Kind.CONVERSATION:
            self.conversation.show_block(block, fresh=fresh)
            return self.conversation
        if is_media(block):
            self._media.show_block(block)
            return self._media
        if fresh:
            self.text.load(block.text)
            self.text.setPlaceholderText(_HINTS.get(block.kind, _USUAL_HINT))
        else:
            self.text.follow(block.text)
        if self.text.isReadOnly() != bool(block.link):
            self.text.setReadOnly(bool(block.link))
        return self.text

    def _show_counts(self) -> None:
        if (block := self._session.selected_block) is None:
            return
        self._counts.show_counts(self._live.map, block)
        if self._blocks.on_breakpoint:
            self._breakpoint.show_breakpoint(block, self._live.map)

    def _show_map(self) -> None:
        self._show_counts()
        if self._tabs.index == Tab.BODY:
            self._body.refresh()
        if (culprit := self._live.primary and self._live.primary.culprit) != self._culprit:
            self._culprit = culprit or None
            self.text.mark()

    def _harms(self, name: str) -> bool:
        layout = self._session.layout
        return self._culprit == self._loaded and layout.variable(name).rate.changes != Changes.NEVER

    def _variable_at_cursor(self) -> str | None:
        if len(self._names) <= MOST_ROWS or self._panes.currentWidget() is not self.text:
            return None
        at = self.text.selection()[0]
        start = max(at - 80, 0)
        near = mentions(self.text.text[start : at + 80])
        return next((m.name for m in near if m.start <= at - start <= m.end), None)

    def _list_variable_at_cursor(self) -> None:
        if not self.text.busy_drawing and (name := self._variable_at_cursor()):
            self._variables.show_variables(self._names, name)

    def _forget(self) -> None:
        self._loaded = None

    def _rename(self, name: str) -> None:
        self._update("Rename block", name=name)

    def _store_text(self) -> None:
        self._update("Typing", text=self.text.text)

    def _update(self, label: str, **fields: str) -> None:
        if block_id := self._session.selected:
            layout = update_block(self._session.layout, block_id, **fields)
            self._session.apply(label, layout, coalesce=(label, block_id))
