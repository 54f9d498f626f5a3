"""Turns a prompt's pieces into counted segments, with the provider's own text among them."""

from xxhash import xxh3_64_intdigest

from cachewright.app.catalog.model import Model
from cachewright.app.core.prefix import Content, Section, Segment
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.memo import Memo
from cachewright.app.wire.framing.constants import Framing
from cachewright.app.wire.framing.media import media_tokens
from cachewright.app.wire.framing.styles.schema import Style, arguments_of
from cachewright.app.wire.pieces import Call, Declaration, Media, Message, Piece, Prompt

# Each tool and call as a style writes it, with its number of arguments.
_written: Memo[tuple[str, int]] = Memo(4_000_000)


def content_key(*fields: str) -> int:
    return xxh3_64_intdigest("\0".join(fields).encode("utf-8", "surrogatepass"))


class Framer:
    """Used once: `segments` also notes what it could not count, and whether it saw images."""

    def __init__(self, prompt: Prompt, model: Model, framing: Framing, counter: Counter) -> None:
        self.prompt, self.model, self.framing, self.counter = prompt, model, framing, counter
        self.uncounted: dict[int, str] = {}  # by segment key
        self.has_images = False

    def count(self, text: str) -> int:
        return self.counter.count(text, self.model.tokenizer) if text else 0

    def segments(self) -> list[Segment]:
        messages = self.prompt.messages
        if not self.framing.keeps_thinking:
            messages = _without_earlier_thinking(messages)
        sections = [message.section for message in messages]
        system = next((i for i, s in enumerate(sections) if s > Section.TOOLS), len(sections))
        turns = next((i for i, s in enumerate(sections) if s > Section.SYSTEM), len(sections))
        framing, opening, closing = self.framing, 0, self._reply_rules()
        if Section.TOOLS in sections or "web_tools" in self.prompt.options:
            opening = framing.tools_opening + (system == turns) * framing.tools_alone
            closing += self._tools_closing()
        citing = framing.citations if self.prompt.options.get("citations") else 0
        segments = [
            *_hidden("tool prompt", opening, Section.TOOLS),
            *self._frame(messages[:system]),
            *_hidden("citations", citing, Section.SYSTEM),
            *self._frame(messages[system:turns]),
            *_hidden("instructions", closing, Section.MESSAGES),
            *self._frame(messages[turns:]),
        ]
        if segments:
            segments[0] = segments[0]._replace(tokens=segments[0].tokens + framing.request)
        return segments

    def _tools_closing(self) -> int:
        framing, options = self.framing, self.prompt.options
        tokens, choice = framing.tools_closing, options.get("tool_choice")
        if choice == "tool" and framing.named_choice:
            tokens += framing.named_choice + self.count(options["forced_tool"])
        if choice in ("any", "tool"):
            return tokens + framing.forced_choice
        return tokens + (0 if options.get("parallel_tool_calls", True) else framing.serial_tools)

    def _reply_rules(self) -> int:
        framing, options = self.framing, self.prompt.options
        manual = options.get("thinking", {}).get("type") == "enabled"
        tokens = framing.manual_thinking if manual else 0
        output = options.get("output_format", {})
        if output.get("schema"):
            tokens += framing.output_schema + self.count(framing.style.output_schema(output))
        return tokens

    def _frame(self, messages: list[Message]) -> list[Segment]:
        framing, speaker = self.framing, ""
        segments: list[Segment] = []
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
            if section is Section.MESSAGES and last.content is Content.TOOL:
                lead += framing.added_tools
            if message.name and framing.names_speakers:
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
        fixed = 0
        if piece.content is Content.TOOL:
            fixed = framing.tool
        elif piece.content is Content.TOOL_CALL:
            follows_call = bool(before) and before[-1].content is Content.TOOL_CALL
            fixed = framing.call + follows_call * framing.parallel_call
        elif piece.content is Content.TOOL_RESULT:
            fixed = framing.result
        elif piece.content is Content.DOCUMENT:
            fixed = framing.text_document
        if source is None:
            return fixed + self.count(piece.text)
        name = f"{key} {id(framing.style)}"
        if (written := _written.get(name)) is None:
            written = _write(piece.content, source, framing.style)
            _written.keep(name, written, len(written[0]))
        return fixed + self.count(written[0]) + written[1] * framing.argument

    def _media(self, piece: Piece, media: Media, key: int) -> int:
        is_image = piece.content is Content.IMAGE
        self.has_images |= is_image
        tokens = media_tokens(key, piece.content, media, self.model, self.counter)
        if tokens is None:
            noun = "an image" if is_image else "a document"
            why = "that cannot be read" if media.encoded else "given by address or id"
            self.uncounted[key] = f"{noun} {why}"
            return 0
        return tokens + (self.framing.image if is_image else self.framing.document)


def _write(content: Content, source: Declaration | Call, style: Style) -> tuple[str, int]:
    if isinstance(source, Declaration):
        return style.tool(source), 0
    if content is Content.TOOL_RESULT:
        return style.result(source), 0
    return style.call(source), len(arguments_of(source))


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
