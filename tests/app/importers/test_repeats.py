import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.importers import repeats

LONG = "".join(f'Règle {n}: say "no" \\ 🙂\n' for n in range(300))


@given(st.lists(st.tuples(st.text(), st.text(), st.booleans()), max_size=4), st.booleans())
def test_lines_parse_the_same_around_a_repeated_text(changes, ascii_only):
    parser = repeats.LineParser()
    values = [{"system": [f"{n} {LONG}"]} for n in range(70)]
    values += [{"system" if same else "other": [a + LONG + b]} for a, b, same in changes]
    for value in values:
        assert parser.parse(json.dumps(value, ensure_ascii=ascii_only).encode()) == value


def test_the_repeated_text_is_not_parsed_and_a_broken_line_is_still_refused(monkeypatch):
    parser, line = repeats.LineParser(), json.dumps({"system": LONG}).encode()
    for _ in range(70):
        parser.parse(line)
    with pytest.raises(ValueError, match="not valid JSON"):
        parser.parse(line[:-2])
    sizes = []
    monkeypatch.setattr(repeats, "strict", lambda data: sizes.append(len(data)) or json.loads(data))
    assert parser.parse(line) == {"system": LONG}
    assert sum(sizes) < len(line) / 10
