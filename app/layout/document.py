"""The user's document. It is immutable, so an edit is a function from layout to layout."""

from dataclasses import dataclass, field
from enum import StrEnum

from cachewright.app.core.assumptions import Assumptions
from cachewright.app.core.prefix import Lifetime
from cachewright.app.core.request import Api
from cachewright.app.core.target import Target
from cachewright.app.layout.traffic import Traffic
from cachewright.app.layout.variables import EVERY_REQUEST, NEVER, Rate, Variable, mentions


class Kind(StrEnum):
    TOOLS = "tools"  # text: a JSON list of definitions, in any provider's shape
    TEXT = "text"
    TOOL_CALL = "tool_call"  # text: the arguments as JSON
    TOOL_RESULT = "tool_result"
    DOCUMENT = "document"  # text, or data such as a PDF
    IMAGE = "image"
    CONVERSATION = "conversation"
    OTHER = "other"  # text: the JSON of an imported part that only its own API takes


JSON_KINDS = frozenset({Kind.TOOLS, Kind.TOOL_CALL, Kind.OTHER})
PDF = "application/pdf"
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


class Role(StrEnum):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"


class Trim(StrEnum):
    APPEND = "append"
    SLIDING = "sliding"  # the last `window` turns
    CHUNKS = "chunks"  # past `window` turns, the older half goes at once


@dataclass(frozen=True, slots=True)
class Turn:
    """A sample exchange. The user's side may be empty where the blocks that follow supply it."""

    user: str = ""
    assistant: str = ""


@dataclass(frozen=True, slots=True)
class Override:
    target: str
    lifetime: Lifetime | None  # None: no breakpoint on this target


@dataclass(frozen=True, slots=True)
class Breakpoint:
    lifetime: Lifetime | None  # None: only on the targets that override it
    overrides: tuple[Override, ...] = ()

    def lifetime_on(self, target_id: str) -> Lifetime | None:
        return next((o.lifetime for o in self.overrides if o.target == target_id), self.lifetime)


@dataclass(frozen=True, slots=True)
class Native:
    """How an imported request spelled something, so that its own API gets it back unchanged."""

    api: Api
    shape: str  # JSON: unknown fields, spelling and key order


@dataclass(frozen=True, slots=True)
class Block:
    id: str
    name: str
    kind: Kind = Kind.TEXT
    role: Role = Role.SYSTEM
    enabled: bool = True
    starts_message: bool = False  # even after a block of the same role
    pinned: bool = False  # fixes and the optimizer leave it where it is
    this_turn_only: bool = False  # after a conversation: left out of later history
    rate: Rate | None = None  # declared, for content that changes without a variable
    link: str | None = None  # a file whose content it follows, relative to the layout
    tool_name: str | None = None
    call_id: str | None = None
    media_type: str | None = None
    url: str | None = None
    trim: Trim = Trim.APPEND
    window: int = 10
    turns: tuple[Turn, ...] = ()
    text: str = ""
    data: bytes | None = field(default=None, repr=False)
    native: Native | None = None
    breakpoint: Breakpoint | None = None  # falls after the block

    def __post_init__(self) -> None:
        if self.window < 1:
            raise ValueError("window must be 1 or more")

    @property
    def variable_names(self) -> tuple[str, ...]:
        texts = (self.text, *(side for t in self.turns for side in (t.user, t.assistant)))
        return tuple(dict.fromkeys(m.name for text in texts for m in mentions(text)))


@dataclass(frozen=True, slots=True)
class Settings:
    """None leaves a setting out of the request."""

    max_output: int | None = None
    effort: str | None = None
    thinking: str | None = None  # adaptive, off, or a budget in tokens
    tool_choice: str | None = None  # auto, none, required, or a tool's name
    cache_key: str | None = None  # may hold variables
    native: Native | None = None


@dataclass(frozen=True, slots=True)
class Layout:
    title: str = "Untitled"
    targets: tuple[Target, ...] = ()  # the first is the primary one
    settings: Settings = Settings()
    variables: tuple[Variable, ...] = ()
    blocks: tuple[Block, ...] = ()  # tools first, then the order they are sent in
    traffic: Traffic | None = None  # None until the user says; a volume is never invented
    assumptions: Assumptions = field(default_factory=Assumptions)
    smoothed: tuple[str, ...] = ()  # faults of the imported requests that a layout cannot hold
    baseline: Layout | None = None  # an earlier version to measure savings against

    def index(self, block_id: str) -> int:
        return [block.id for block in self.blocks].index(block_id)

    def block(self, block_id: str) -> Block:
        return self.blocks[self.index(block_id)]

    def variable(self, name: str) -> Variable:
        """One that is mentioned but not declared changes on every request."""
        return next((v for v in self.variables if v.name == name), Variable(name))

    def rate_of(self, block: Block) -> Rate:
        """As fast as its fastest variable, or as declared if that is faster."""
        if block.kind is Kind.CONVERSATION:
            return EVERY_REQUEST
        rates = [self.variable(name).rate for name in block.variable_names]
        return max([block.rate or NEVER, *rates], key=lambda rate: rate.speed)
