"""A body with holes as source text. Whatever a string holds, it stays a string."""

import json
import re
from collections.abc import Callable
from typing import Any

from cachewright.app.exporters.history import History
from cachewright.app.exporters.template import HISTORY, Form, Hole, Parsed, Text

_UNUSUAL = re.compile(r"[^\n -~]+")
_TRAILING_BLANK = re.compile(r" (?=\n)")  # editors strip these, and the cache would notice
_ONE_LINE = 72


def _visible(text: str, escape: Callable[[str], str]) -> str:
    def shown(run: re.Match[str]) -> str:
        if run[0].isprintable():
            return run[0]
        return "".join(c if c.isprintable() else escape(c) for c in run[0])

    return _UNUSUAL.sub(shown, text)


def _json_escape(character: str) -> str:
    return "\\u007f" if character == "\x7f" else json.dumps(character)[1:-1]


def _json_string(text: str) -> str:
    return _visible(json.dumps(text, ensure_ascii=False), _json_escape)


class Literals:
    """Writes JSON. The languages differ in their strings, keys and holes."""

    step = "  "
    last_comma = ""

    def write(self, value: Any, depth: int = 0) -> str:
        if isinstance(value, dict):
            items = [f"{self.key(k)}: {self.write(v, depth + 1)}" for k, v in value.items()]
            return self.bracket("{}", items, depth)
        if isinstance(value, list):
            return self.sequence(value, depth)
        if isinstance(value, str | Text):
            return self.string(value.pieces if isinstance(value, Text) else (value,))
        if isinstance(value, Parsed | History):
            return self.expression(value)
        return self.scalar(value)

    def sequence(self, values: list[Any], depth: int) -> str:
        return self.bracket("[]", [self.write(value, depth + 1) for value in values], depth)

    def bracket(self, pair: str, items: list[str], depth: int) -> str:
        if sum(len(item) + 2 for item in items) < _ONE_LINE and "\n" not in "".join(items):
            return f"{pair[0]}{', '.join(items)}{pair[1]}"
        inner = f"\n{self.step * (depth + 1)}"
        lines = f",{inner}".join(items)
        return f"{pair[0]}{inner}{lines}{self.last_comma}\n{self.step * depth}{pair[1]}"

    def key(self, key: str) -> str:
        return self.write(key)

    def scalar(self, value: Any) -> str:
        return json.dumps(value)

    def string(self, pieces: tuple[str | Hole, ...]) -> str:
        return _json_string("".join(map(str, pieces)))

    def expression(self, value: Parsed | History) -> str:
        raise TypeError("JSON has no holes")


class Python(Literals):
    step = "    "
    last_comma = ","

    def scalar(self, value: Any) -> str:
        return repr(value)

    def string(self, pieces: tuple[str | Hole, ...]) -> str:
        if len(pieces) == 1 and isinstance(only := pieces[0], Hole) and only.form is Form.TEXT:
            return only.name
        holes = any(isinstance(piece, Hole) for piece in pieces)
        lines = any(isinstance(piece, str) and "\n" in piece for piece in pieces)
        written = (
            self._hole(piece) if isinstance(piece, Hole) else self._text(piece, holes, lines)
            for piece in pieces
        )
        quote = '"""' if lines else '"'
        return f"{'f' * holes}{quote}{''.join(written)}{quote}"

    def _text(self, text: str, holes: bool, lines: bool) -> str:
        text = re.sub(r'"(?="|\Z)' if lines else '"', r'\\"', text.replace("\\", "\\\\"))
        text = text.replace("{", "{{").replace("}", "}}") if holes else text
        text = _visible(text, lambda character: character.encode("unicode_escape").decode())
        return _TRAILING_BLANK.sub(r"\\x20", text)

    def _hole(self, hole: Hole) -> str:
        escaped = f"json.dumps({hole.name}, ensure_ascii=False)[1:-1]"
        return f"{{{hole.name if hole.form is Form.TEXT else escaped}}}"

    def expression(self, value: Parsed | History) -> str:
        if isinstance(value, Parsed):
            return f"json.loads({value.name})"
        return f"*with_breakpoints({HISTORY})" if value.marks else f"*{HISTORY}"


class TypeScript(Literals):
    last_comma = ","

    def key(self, key: str) -> str:
        if key == "__proto__":  # written plainly, it would set the prototype
            return '["__proto__"]'
        return key if key.isascii() and key.isidentifier() else _json_string(key)

    def bracket(self, pair: str, items: list[str], depth: int) -> str:
        written = super().bracket(pair, items, depth)
        return (
            f"{{ {written[1:-1]} }}" if pair == "{}" and items and written[1] != "\n" else written
        )

    def string(self, pieces: tuple[str | Hole, ...]) -> str:
        if len(pieces) == 1:
            if isinstance(only := pieces[0], Hole):
                return self._value(only)
            if "\n" not in only:
                return _json_string(only)
        written = (
            f"${{{self._value(p)}}}" if isinstance(p, Hole) else self._text(p) for p in pieces
        )
        return f"`{''.join(written)}`"

    def _text(self, text: str) -> str:
        text = _visible(re.sub(r"[\\`]|\$(?=\{)", r"\\\g<0>", text), _json_escape)
        return _TRAILING_BLANK.sub(r"\\x20", text)

    def _value(self, hole: Hole) -> str:
        return hole.name if hole.form is Form.TEXT else f"JSON.stringify({hole.name}).slice(1, -1)"

    def expression(self, value: Parsed | History) -> str:
        if isinstance(value, Parsed):
            return f"JSON.parse({value.name})"
        return f"...withBreakpoints({HISTORY})" if value.marks else f"...{HISTORY}"


class HereDocument(Literals):
    """JSON in a shell's unquoted here-document. Its variables hold text that is already escaped."""

    def string(self, pieces: tuple[str | Hole, ...]) -> str:
        return '"' + "".join(map(self._piece, pieces)) + '"'

    def _piece(self, piece: str | Hole) -> str:
        if isinstance(piece, Hole):
            text = f"${{v_{piece.name}}}"
            return text if piece.form is Form.TEXT else f'$(escape "{text}")'
        # The shell leaves JSON's other escapes alone.
        special = {"\\\\": "\\\\\\\\", "$": "\\$", "`": "\\`"}
        return re.sub(r"\\\\|[$`]", lambda found: special[found[0]], _json_string(piece)[1:-1])

    def sequence(self, values: list[Any], depth: int) -> str:
        at = next((n for n, value in enumerate(values) if isinstance(value, History)), None)
        if at is None or len(values) == 1:
            return super().sequence(values, depth)
        # The history may be empty, so it brings its own comma.
        items = [self.write(value, depth + 1) for value in values]
        history, comma = items.pop(at), f"${{v_{HISTORY}:+,}}"
        if at == len(items):
            items[-1] += comma + history
        else:
            items[at] = f"{history}{comma}\n{self.step * (depth + 1)}{items[at]}"
        return self.bracket("[]", items, depth)

    def expression(self, value: Parsed | History) -> str:
        return f"${{v_{value.name if isinstance(value, Parsed) else HISTORY}}}"
