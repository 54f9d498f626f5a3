"""JSON objects as people paste them: in a row, in an array, as a Python repr, with stray commas."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from cachewright.app.importers.problems import NESTING_LIMIT, TOO_DEEP

_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|“[^“”\n]*+”|‘[^‘’\n]*+’"""
_COMMENT = r"(?://|\#)[^\n]*+"
# A line that opens an object where none can follow starts the next one: this one was cut short.
_STRUCTURE = re.compile(rf"{_STRING}|{_COMMENT}|[\[\]{{}}]|(?<![\[,:\n])\n++(?=\{{)|[\"']")
_LOOSE = re.compile(
    rf"(?P<string>{_STRING})|(?P<variable>\{{\{{\w++\}}\}})|{_COMMENT}"
    # Objects among the options that the SDKs write to their debug log.
    r"|(?P<object>(?<=': )(?:Timeout\([^()]*+\)|<(?:[^<>\n]|<locals>|<lambda>){1,200}+>))"
    r"|(?P<gap>\.\.\.|…)"
    rf"|,(?=(?:\s|{_COMMENT})*+[\]}}])"
    r"|(?P<word>(?<![\w.])-?[A-Za-z_]\w*+)(?P<colon>\s*+:)?|(?P<space>[\u00a0\u200b\ufeff])"
)
_WORDS = {"True": "true", "False": "false"} | dict.fromkeys(
    ("None", "NaN", "nan", "Infinity", "-Infinity", "inf", "-inf", "undefined"), "null"
)
_NEXT_AT_MARGIN = re.compile(r"\n(?=\[?\{)")
_FEW_VALUES = 48


class Found(NamedTuple):
    start: int
    end: int
    value: Any = None
    fault: str | None = None


def strict(data: bytes | str) -> Any:
    """Raises ValueError with a sentence for the user."""
    try:
        value = orjson.loads(data)
        if not _is_small(value):
            orjson.dumps(value)  # by far the quickest way to measure depth
    except orjson.JSONEncodeError as error:
        raise ValueError(TOO_DEEP) from error
    except orjson.JSONDecodeError as error:
        deep = "depth" in error.msg or "recursion" in error.msg
        raise ValueError(TOO_DEEP if deep else f"It is not valid JSON ({error.msg}).") from error
    return value


def _is_small(value: Any) -> bool:
    """So few values that it cannot be deep, however long its strings are."""
    values = [value]
    for each in values:
        if type(each) is dict:
            values += each.values()
        elif type(each) is list:
            values += each
        if len(values) > _FEW_VALUES:
            return False
    return True


def loose(text: str) -> Any:
    with suppress(ValueError):
        return strict(text)
    return strict(_LOOSE.sub(_as_json, text))


def _as_json(token: re.Match[str]) -> str:
    if word := token["word"]:
        return f'"{word}":' if token["colon"] else _WORDS.get(word, word)
    if token["object"]:
        return "null"
    if token["gap"]:
        raise ValueError("It has “...” in place of some of its content.")
    if token["variable"]:
        return f'"{token[0]}"'
    if not (string := token["string"]):
        return ""
    if string[0] in "“‘":
        string = '"' + re.sub(r'(?<!\\)"', r'\\"', string[1:-1]) + '"'
    with suppress(ValueError):
        return json.dumps(json.loads(string, strict=False))
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return json.dumps(ast.literal_eval(string))
    return string


def _extent(text: str, start: int) -> tuple[int, str | None]:
    depth = deepest = 0
    for token in _STRUCTURE.finditer(text, start):
        mark = token[0]
        if mark[0] == "\n" or mark in "\"'":
            break
        depth += (mark in "[{") - (mark in "]}")
        if (deepest := max(deepest, depth)) > NESTING_LIMIT:
            break
        if not depth:
            return token.end(), None
    following = _NEXT_AT_MARGIN.search(text, start)
    fault = TOO_DEEP if deepest > NESTING_LIMIT else "It is cut short, or a quote is not closed."
    return following.start() if following else len(text), fault


def objects_in(text: str) -> Iterator[Found]:
    """Every outermost object. Brackets and commas between them need not balance."""
    end = 0
    while (start := text.find("{", end)) >= 0:
        end, fault = _extent(text, start)
        value = None
        if not fault:
            try:
                value = loose(text[start:end])
            except ValueError as error:
                fault = str(error)
        elif fault != TOO_DEEP:
            with suppress(ValueError, RecursionError):  # line breaks typed inside its strings
                whole, length = json.JSONDecoder(strict=False).raw_decode(text[start:end])
                value, end, fault = strict(json.dumps(whole)), start + length, None
        yield Found(start, end, value, fault)
