import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from cachewright.app.analysis.importing import import_source
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.core.errors import UserError
from cachewright.app.importers.content import Choices
from cachewright.app.layout.document import Kind
from cachewright.app.layout.examples import read_example
from cachewright.app.layout.file import dump_layout
from cachewright.app.wire.render import render
from tests.app.importers.samples import HANDBOOK, body, iso, log, timed
from tests.app.importers.test_code import CURL, KEY, PYTHON

MARKDOWN = """Intro
# Guide
## Tone
Greet {name} in ${lang}: {"a": {}} {{kept}}
```
## code
```
## Fares
None."""
SCHEMA = {"type": "object", "properties": {}}


def imported(text, name="input", **choices):
    return import_source(text.encode() if isinstance(text, str) else text, name, Choices(**choices))


def layout_of(text, **choices):
    return imported(text, **choices).candidates[0].layout


def sent(layout):
    return render(layout, load_catalog().route(layout.targets[0])).request.body


def test_one_request_comes_back_as_it_went_in():
    request = {"usage": {"include": True}, "session_id": "s", **body("Keep {{this}}\r\n\u00a0")}
    assert json.dumps(sent(layout_of(json.dumps(request)))) == json.dumps(request)


def test_one_request_has_its_times_and_ids_suggested():
    uuid = "3f2b8c1e-55aa-4c0d-9e21-7b6d0c9a1f44"
    [candidate] = imported(json.dumps(body(f"At {iso(0)}, case {uuid}.\n{HANDBOOK}"))).candidates
    assert iso(0) in candidate.notes[0] and uuid in candidate.notes[0]
    assert not candidate.layout.variables


def test_names_in_code_become_variables():
    result = imported(PYTHON)
    layout = result.candidates[0].layout
    assert {v.name: str(v.rate) for v in layout.variables} == {
        "current_time": "every second",
        "user_name": "per user",
        "question": "every request",
    }
    assert layout.blocks[0].variable_names == ("current_time",)
    assert result.notes == ("The code does not show the value of tools, so it was left out.",)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (PYTHON, KEY),
        (CURL, KEY),
        (f"K = '{KEY}'\nclient.responses.create(model='m', input=f'Use {{K}}')", KEY),
        (f"const client = new Anthropic({{ apiKey: '{KEY}' }});", KEY),
        (
            "curl 'https://g.test/v1/models?key=plain1234secret' -H 'api-key: plain1234secret'",
            "plain1234",
        ),
        (
            json.dumps(body(mcp_servers=[{"name": "a", "authorization_token": "t0ps3cret"}])),
            "t0ps3cret",
        ),
        (
            json.dumps({"kwargs": body(api_key="t0ps3cret", headers={"a": "t0ps3cret"})}),
            "t0ps3cret",
        ),
    ],
    ids=range(7),
)
def test_keys_reach_no_layout_or_message(text, key):
    result = imported(text)
    assert key not in repr(result) + dump_layout(result.candidates[0].layout)


def test_text_stays_whole_until_the_user_says():
    content = imported(MARKDOWN, "guide.md").content
    assert [(block.name, block.text) for block in content.blocks] == [("guide", MARKDOWN)]
    assert content.offers.sections == ("Introduction", "Guide", "Tone", "Fares")
    assert content.offers.placeholders == ("{name}", "${lang}")
    blocks = layout_of(MARKDOWN, split_headings=True, convert_placeholders=True).blocks
    assert "".join(b.text for b in blocks) == MARKDOWN.replace("{name}", "{{name}}").replace(
        "${lang}", "{{lang}}"
    )
    assert blocks[2].variable_names == ("name", "lang", "kept")


def test_jinja_logic_is_said_to_be_plain_text():
    assert "kept as plain text" in imported("{% for d in docs %}{{ d }}{% endfor %}").notes[0]


@pytest.mark.parametrize(
    "example",
    [
        f"```json\n{json.dumps(body('a'))}\n```",
        json.dumps(body("a")),
        CURL.replace(KEY, "$KEY"),
        "Call client.messages.create(...) so.",
    ],
)
def test_a_prompt_that_quotes_a_request_is_still_a_prompt(example):
    text = f"{HANDBOOK}\n\n{example}\n\nMore rules."
    assert imported(text).content.blocks[0].text == text


def test_a_broken_request_is_not_taken_for_text():
    with pytest.raises(UserError, match="Line 1: It is cut short"):
        imported(json.dumps(body(), indent=2)[:-20])


@pytest.mark.parametrize(
    "tools",
    [
        [{"name": "find", "input_schema": SCHEMA}],
        [{"type": "function", "function": {"name": "find", "parameters": SCHEMA}}],
        {"tools": [{"functionDeclarations": [{"name": "find", "parameters": SCHEMA}]}]},
        {
            "jsonrpc": "2.0",
            "result": {"tools": [{"name": "find", "title": "F", "inputSchema": SCHEMA}]},
        },
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_tool_lists(tools, indent):
    assert sent(layout_of(json.dumps(tools, indent=indent)))["tools"] == [
        {"name": "find", "input_schema": SCHEMA}
    ]


def test_a_bare_list_of_messages_gets_a_model_and_says_so():
    result = imported(
        json.dumps([{"role": "system", "content": "A"}, {"role": "user", "content": "B"}])
    )
    assert [block.text for block in result.candidates[0].layout.blocks] == ["A", "B"]
    assert "No model is named" in result.notes[0]


def test_clipped_logs_are_said_to_be():
    assert "clipped" in imported(log([body("Long… (litellm_truncated skipped 9 chars)")])).notes[0]


def pdf(*pages):
    writer, names = PdfWriter(), {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in names.items()})
    for number, (title, text) in enumerate(pages):
        page = writer.add_blank_page(200, 200)
        page[NameObject("/Resources")] = DictionaryObject(
            {NameObject("/Font"): DictionaryObject({NameObject("/F"): font})}
        )
        content = ContentStream(None, writer)
        content.set_data(f"BT /F 9 Tf 9 99 Td ({title}) Tj 0 -20 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
        writer.add_outline_item(title=title, page_number=number)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def test_a_pdf_is_a_document_or_its_text():
    data = pdf(("Pets", "Dogs ride free."), ("Fares", "Half price."))
    assert [(b.kind, b.data) for b in layout_of(data).blocks] == [(Kind.DOCUMENT, data)]
    blocks = layout_of(data, split_headings=True).blocks
    assert [(b.name, b.text) for b in blocks] == [
        ("Pets", "# Pets\nDogs ride free.\n"),
        ("Fares", "# Fares\nHalf price."),
    ]
    with pytest.raises(UserError, match="damaged"):
        imported(data[:50], pdf_as_text=True)


def test_an_image_is_known_by_its_bytes():
    Image.new("RGB", (4, 4)).save(file := io.BytesIO(), "PNG")
    assert layout_of(file.getvalue()).blocks[0].media_type == "image/png"


@pytest.mark.parametrize(
    ("name", "comma"), [("calls.csv", ","), ("Pasted text", ";"), ("Pasted text", "\t")]
)
def test_arrival_times_become_traffic(name, comma):
    table = f"time{comma}user\n" + "".join(f"{iso(n * 60)}{comma}u{n}\n" for n in range(9))
    assert imported(table, name).arrivals.calls == 9


def test_a_table_without_times_is_text():
    assert imported("fare,price\nadult,12\nchild,6\n", "fares.csv").content


@pytest.mark.parametrize(
    ("data", "cause"), [(b" \n", "is empty"), (b"PK\x03\x04\0\0\x08\0\x01", "not text")]
)
def test_what_is_no_prompt_is_refused(data, cause):
    with pytest.raises(UserError, match=cause):
        imported(data)


def imports_or_is_refused(data):
    with suppress(UserError):
        for candidate in imported(data).candidates:
            assert dump_layout(candidate.layout)


SEEDS = (
    PYTHON,
    CURL,
    MARKDOWN,
    repr(body("a")),
    log(timed([body("a"), body("a", "b", "c", "d")])).decode(),
)
JUNK = st.sampled_from(
    [*"\"'{}[]()\\$\n,:“”`#<|;\0", "", "None", "1e999", "\\ud800", "```\n", "<<E", "*"]
)
NAMES = """request body messages contents input role content parts text type tools name function
model usage response at startTime cache_hit system data requests url user result usage_details
tool_definitions"""
FIELDS = st.sampled_from(NAMES.split())
VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1, 1e300, "", "{", "user", "assistant", "GENERATION", "text"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
    max_leaves=12,
)


@given(
    st.sampled_from(SEEDS),
    st.lists(st.tuples(st.floats(0, 1), JUNK, st.integers(0, 9)), max_size=4),
)
def test_mangled_input_raises_nothing_but_a_message(text, edits):
    for place, junk, cut in edits:
        at = int(place * len(text))
        text = text[:at] + junk + text[at + cut :]
    imports_or_is_refused(text)


@given(
    st.lists(
        st.tuples(
            st.sampled_from([{}, body("a"), {"input": "a"}]), st.dictionaries(FIELDS, VALUES)
        ),
        max_size=3,
    )
)
def test_odd_records_raise_nothing_but_a_message(records):
    imports_or_is_refused(log(base | odd for base, odd in records))


def test_a_pasted_layout_opens_as_itself():
    layout = read_example("support-bot")
    pasted = f"# shared with me\r\n---\n{dump_layout(layout)}".encode()
    assert import_source(pasted, "Pasted text").candidates[0].layout == layout
