import json
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.prefix import Content
from cachewright.app.layout.document import Block, Kind, Role, Turn
from cachewright.app.layout.values import Moment
from cachewright.app.tokens.counter import Counter
from cachewright.app.wire.adopt import layout_from_request
from cachewright.app.wire.compile import compile_prefix
from cachewright.app.wire.prefix import read_prefix
from cachewright.app.wire.render import render
from tests.app.wire import layouts as make

texts = st.lists(st.sampled_from(["word ", "{{x}}", "\\{{x}}", "\r\n", "é", '"', "~"])).map("".join)
kinds = st.one_of(
    st.builds(lambda text, role: Block("", "", role=role, text=text), texts, st.sampled_from(Role)),
    st.sampled_from([*make.every_kind().blocks, make.call("{}", call_id="id")]),
    st.builds(make.result, texts),
)
blocks = st.builds(
    replace,
    kinds,
    breakpoint=st.sampled_from([None, None, make.SHORT, make.LONG]),
    starts_message=st.booleans(),
)


@st.composite
def layouts(draw):
    drawn = draw(st.lists(blocks, max_size=8))
    if draw(st.booleans()):
        talk = Block("", "", Kind.CONVERSATION, turns=(Turn(draw(texts), "Yes"),))
        drawn.insert(draw(st.integers(0, len(drawn))), talk)
    drawn.sort(key=lambda block: block.kind is not Kind.TOOLS)
    return make.of(*(replace(b, id=f"b{n}", name=f"B{n}") for n, b in enumerate(drawn)))


def whole(prefix):
    """What does not depend on where a joined string was cut into blocks."""
    return [s for s in prefix.segments if s.path != ("system_instruction",)], prefix.tokens


@given(layouts(), st.sampled_from(make.TARGETS), st.integers(0, 3))
def test_compiling_equals_reading_the_body_that_is_sent(layout, target, turn):
    route, counter, moment = load_catalog().route(target), Counter(estimate=True), Moment(turn=turn)
    request = render(layout, route, moment).request
    body, cache = json.loads(json.dumps([request.body, request.cache_object]))
    read = read_prefix(replace(request, body=body, cache_object=cache), route.model, counter)
    compiled = compile_prefix(layout, route, counter, moment)
    assert all(s.block for s in compiled.segments if s.content is not Content.FRAMING)
    bare = replace(compiled, segments=tuple(s._replace(block=None) for s in compiled.segments))
    assert whole(bare) == whole(read)
    assert replace(bare, segments=(), count=None) == replace(read, segments=(), count=None)


@given(layouts(), st.sampled_from(make.TARGETS))
def test_whatever_we_render_is_adopted_back(layout, target):
    request = make.rendered(layout, target).request
    again = make.rendered(layout_from_request(request)).request
    assert json.dumps([again.body, again.cache_object]) == json.dumps(
        [request.body, request.cache_object]
    )


def test_blocks_joined_into_one_instruction_are_counted_apart():
    layout = make.of(make.system("word " * 400, "long"), make.system("Short", "short"))
    prefix = compile_prefix(layout, load_catalog().route(make.INTERACTIONS), Counter(estimate=True))
    long, short = prefix.segments
    assert (long.block, short.block, short.continues) == ("long", "short", True)
    assert long.tokens > 300 > 10 > short.tokens
