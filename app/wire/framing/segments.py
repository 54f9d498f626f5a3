"""Turns a prompt's pieces into counted segments, with the provider's own text among them."""

from xxhash import xxh3_64_intdigest

from cachewright.app.catalog.model import Model
from cachewright.app.core.prefix import Content, Section, Segment
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.framing.constants import Framing, ToolStyle
from cachewright.app.wire.framing.media import media_tokens
from cachewright.app.wire.framing.schemas import (
    Written,
    write_call,
    write_output_schema,
    write_tool,
)
from cachewright.app.wire.pieces import Call, Declaration, Media, Message, Piece, Prompt

_REMEMBERED = 4096
_written: dict[tuple[int, ToolStyle], Written] = {}


def content_key(*fields: str) -> int:
    return xxh3_64_intdigest("\0".join(fields).encode("utf-8", "surrogatepass"))


class Framer:
    """Used once: `segments` also notes what it could not count, and how much was media."""

    def __init__(self, prompt: Prompt, model: Model, framing: Framing, counter: Counter) -> None:
        self.prompt, self.model, self.framing, self.counter = prompt, model, framing, counter
        self.uncounted: dict[int, str] = {}  # by segment key
        self.media_tokens = 0
        self.has_images = False

    def count(self, text: str) -> int:
        return self.counter.count(text, self.model.tokenizer) if text else 0

    def segments(self) -> list[Segment]:
        messages = self.prompt.messages
        if not self.framing.keeps_thinking:
            messages = _without_earlier_thinking(messages)
        head = next((i for i, m in enumerate(messages) if m.section is Section.MESSAGES), None)
        head = len(messages) if head is None else head
        sections = {message.section for message in messages}
        has_tools = Section.TOOLS in sections
        opening = self.framing.tools_opening if has_tools else 0
        if has_tools and Section.SYSTEM not in sections:
            opening += self.framing.tools_alone
        closing = self._tools_closing() if has_tools else 0
        return [
            *_hidden("tool prompt", opening, Section.TOOLS),
            *self._frame(messages[:head]),
            *_hidden("instructions", closing + self._reply_rules(), Section.MESSAGES),
            *self._frame(messages[head:]),
        ]

    def _tools_closing(self) -> int:
        framing, options = self.framing, self.prompt.options
        tokens, choice = framing.tools_closing, options.get("tool_choice")
        if choice == "tool":
            tokens += framing.named_choice + self.count(options["forced_tool"])
        if choice in ("any", "tool"):
            return tokens + framing.forced_choice
        if choice == "none":
            return tokens + framing.no_choice
        return tokens + (0 if options.get("parallel_tool_calls", True) else framing.serial_tools)

    def _reply_rules(self) -> int:
        framing, options = self.framing, self.prompt.options
        manual = options.get("thinking", {}).get("type") == "enabled"
        tokens = framing.manual_thinking if manual else 0
        schema = options.get("output_format", {}).get("schema")
        if isinstance(schema, dict) and framing.counts_output_schema:
            text, nodes = write_output_schema(schema, framing.tool_style)
            tokens += framing.output_schema + self.count(text) + round(nodes * framing.schema_node)
        return tokens

    def _frame(self, messages: list[Message]) -> list[Segment]:
        framing, segments, speaker = self.framing, [], ""
        count, tokenizer = self.counter.count, self.model.tokenizer
        for message in messages:
            role, section, last = message.role, message.section, message.pieces[-1]
            previous, speaker = speaker, "user" if role == "tool" else role
            if section is Section.TOOLS:
                lead, speaker = 0, ""
            elif framing.merges_turns and previous == speaker:
                lead = framing.part
            elif role == "system":
                lead = framing.system
            else:
                lead = framing.assistant if role == "assistant" else framing.message
            if message.name and framing.tool_style == "typescript":
                lead += count(message.name, tokenizer)
            for piece in message.pieces:
                content, source = piece.content, piece.source
                encoded = source.encoded if isinstance(source, Media) else ""
                owner = "tool" if content is Content.TOOL_RESULT else role
                key = content_key(owner, content, piece.hidden, piece.text, encoded)
                if content is Content.TEXT:
                    tokens = count(piece.text, tokenizer)
                else:
                    tokens = self._tokens(piece, key, segments)
                segments.append(
                    Segment(
                        key,
                        max(lead + tokens, 0),
                        section,
                        content,
                        owner,
                        piece.text,
                        piece.path,
                        piece.marker,
                        piece.markable,
                        piece is last and section is not Section.TOOLS,
                        piece.continues,
                    )
                )
                lead = 0 if section is Section.TOOLS else framing.part
        return segments

    def _tokens(self, piece: Piece, key: int, before: list[Segment]) -> int:
        framing, source = self.framing, piece.source
        if piece.uncountable:
            self.uncounted[key] = piece.uncountable
        if isinstance(source, Media):
            return self._media(piece, source, key)
        if isinstance(source, Declaration):
            text, nodes = _write(key, source, framing.tool_style)
            fixed = framing.tool + source.strict * framing.strict_tool
            return fixed + self.count(text) + round(nodes * framing.schema_node)
        fixed = 0
        if piece.content is Content.TOOL_CALL:
            follows_call = bool(before) and before[-1].content is Content.TOOL_CALL
            fixed = framing.call + follows_call * framing.parallel_call
        elif piece.content is Content.TOOL_RESULT:
            fixed = framing.result
        elif piece.content is Content.DOCUMENT:
            fixed = framing.document
        if source is None:
            return fixed + self.count(piece.text)
        text, arguments = _write(key, source, framing.tool_style)
        return fixed + self.count(text) + arguments * framing.argument

    def _media(self, piece: Piece, media: Media, key: int) -> int:
        is_image = piece.content is Content.IMAGE
        self.has_images |= is_image
        tokens = media_tokens(key, piece.content, media, self.model, self.counter)
        if tokens is None:
            noun = "an image" if is_image else "a document"
            why = "that cannot be read" if media.encoded else "given by address or id"
            self.uncounted[key] = f"{noun} {why}"
            return 0
        self.media_tokens += tokens
        return tokens + (self.framing.image if is_image else self.framing.document)


def _write(key: int, source: Declaration | Call, style: ToolStyle) -> Written:
    written = _written.get((key, style))
    if written is None:
        if len(_written) >= _REMEMBERED:
            _written.clear()
        written = (
            write_call(source, style) if isinstance(source, Call) else write_tool(source, style)
        )
        _written[key, style] = written
    return written


def _hidden(name: str, tokens: int, section: Section) -> list[Segment]:
    """Its key is fixed: what varies it is a setting, and is reported as one."""
    if tokens <= 0:
        return []
    return [Segment(content_key(name), tokens, section, Content.FRAMING, "system", markable=False)]


def _without_earlier_thinking(messages: list[Message]) -> list[Message]:
    """Thinking is dropped at the next user turn that is more than tool results."""
    kept, spoken_since = [], False
    for message in reversed(messages):
        if message.role == "user" and not spoken_since:
            spoken_since = any(
                piece.content is not Content.TOOL_RESULT and not piece.continues
                for piece in message.pieces
            )
        elif message.role == "assistant" and spoken_since:
            pieces = [p for p in message.pieces if p.content is not Content.THINKING or p.marker]
            message = Message(message.role, message.section, pieces, message.name)
        if message.pieces:
            kept.append(message)
    return kept[::-1]
