import pytest

from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.prefix import Content
from cachewright.app.core.request import Api
from cachewright.app.wire.framing.constants import framing_of
from cachewright.app.wire.framing.styles import gemma, python, typescript
from cachewright.app.wire.pieces import Declaration
from tests.app.wire.bodies import GEMINI, GPT, body_for, read

TRIP = Declaration(
    "plan_trip",
    "Plans it.",
    {
        "$defs": {"Stop": {"type": "object", "properties": {"city": {"type": "string"}}}},
        "type": "object",
        "properties": {
            "by": {"enum": ["rail", "air"], "description": "How"},
            "stops": {"type": "array", "items": {"$ref": "#/$defs/Stop"}},
        },
        "required": ["by"],
    },
)


@pytest.mark.parametrize(
    ("model", "auto", "forced"),
    [
        ("claude-haiku-4-5-20251001", 496, 588),
        ("claude-sonnet-4-6", 497, 589),
        ("claude-opus-4-7", 675, 804),
        ("claude-opus-4-8", 290, 410),
        ("claude-sonnet-5", 354, 474),
        ("claude-opus-5", 286, 406),
        ("claude-haiku-5-5", 286, 406),
    ],
)
def test_claudes_tool_prompt_is_within_a_token_of_the_documented_size(model, auto, forced):
    for choice, documented in (("auto", auto), ("any", forced)):
        prefix = read(Api.MESSAGES, body_for(Api.MESSAGES, tool_choice={"type": choice}), model)
        hidden = sum(s.tokens for s in prefix.segments if s.content is Content.FRAMING)
        request = framing_of(load_catalog().model(model), Api.MESSAGES).request
        assert abs(hidden - request - documented) <= 1


@pytest.mark.parametrize(
    ("future", "known"),
    [("claude-sonnet-9", "claude-sonnet-5-5"), ("gpt-9-sol", GPT), ("gemini-helium", GEMINI)],
)
def test_a_new_model_inherits_the_latest_framing(future, known):
    new, old = (framing_of(load_catalog().model(name), Api.CHAT) for name in (future, known))
    assert new == old


def test_each_style_spells_a_nested_schema():
    assert typescript.STYLE.tool(TRIP) == (
        '// Plans it.\ntype plan_trip = (_: {\n// How\nby: "rail" | "air",\n'
        "stops?: {\ncity?: string,\n}[],\n}) => any;\n\n"
    )
    stub = python.STYLE.tool(TRIP)
    assert "class PlanTripStops:" in stub
    assert (
        "    by: Literal['rail', 'air'],\n    stops: list[PlanTripStops] | None = None,\n" in stub
    )
    assert "items:{properties:{city:{type:0STRING0}},type:0OBJECT0}" in gemma.STYLE.tool(TRIP)


@pytest.mark.parametrize("style", [typescript.STYLE, python.STYLE, gemma.STYLE])
def test_definitions_that_double_at_each_step_stay_bounded(style):
    def pair(number):
        reference = {"$ref": f"#/$defs/{number}"}
        return {"type": ["object", "null"], "properties": {"a": reference, "b": reference}}

    schema = pair(0) | {"$defs": {str(n): pair((n + 1) % 12) for n in range(12)}}
    assert 1_000 < len(style.tool(Declaration("tree", "", schema))) < 5_000_000


def test_the_error_band_widens_with_what_is_less_sure():
    def band(model):
        return read(Api.CHAT, body_for(Api.CHAT), model).error

    assert 0 < band("claude-opus-5-5") < band("llama-3")


def test_a_rerouted_id_is_framed_like_the_model_that_answers():
    body = body_for(Api.GENERATE_CONTENT)
    rerouted, server = (read(Api.GENERATE_CONTENT, body, m) for m in ("gemini-2.5-pro", GEMINI))
    assert rerouted.segments == server.segments
