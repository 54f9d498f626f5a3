"""What a Python expression would be, worked out from its syntax alone. Nothing is run."""

import ast
import json
import math
import re
import textwrap
from contextlib import suppress
from inspect import cleandoc
from string import Formatter
from typing import Any

from cachewright.app.core.files import too_large
from cachewright.app.core.request import Json
from cachewright.app.importers.problems import CODE_LIMIT
from cachewright.app.wire.spelling import snake_case

IMPORTED_CACHE = "cachedContents/imported"  # for a name that only the provider can give
_JSON_WORDS = {"true": True, "false": False, "null": None}
_ON_TEXT: dict[str, Any] = {
    "strip": str.strip,
    "lstrip": str.lstrip,
    "rstrip": str.rstrip,
    "dedent": textwrap.dedent,
    "cleandoc": cleandoc,
    "str": str,
    "loads": json.loads,
}
_TEXT_METHODS = ("format", "join", "replace", "strip", "lstrip", "rstrip")
_PART_MAKERS = {"from_bytes": "inline_data", "from_uri": "file_data"}
_PART_MAKERS |= {f"from_{name}": name for name in ("function_call", "function_response")}
_MARKS_HISTORY = ("with_breakpoints", "withBreakpoints")  # in the code that we export
_FILE = re.compile(r"(?:open|Path|read_?[fF]ile\w*)\(.*?([\w-]+)\.\w{1,5}'")
_CLOCKS = re.compile(r"\b(?:now|utcnow|time|strftime|ctime|Date)\(")


class Unknown(str):
    """A value that only running the code would give, spelled as a variable."""

    __slots__ = ()


def dotted(node: ast.AST) -> str:
    """`client.messages.create` for that chain of attributes, calls along it left out."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    if isinstance(node, ast.Call):
        return dotted(node.func)
    return node.id if isinstance(node, ast.Name) else ""


class Values:
    def __init__(self, names: dict[str, bool]) -> None:
        self.known: Json = {}
        self.functions: dict[str, ast.FunctionDef] = {}
        self._names = names
        self._room = 2 * CODE_LIMIT

    def unknown(self, name: str, source: Any = None) -> Unknown:
        """A name in capitals is a constant's, and so is any that is given a constant's value."""
        fixed = name.isupper() or (isinstance(source, Unknown) and self._names[source[2:-2]])
        words = re.sub(r"\W+", "_", snake_case(name))
        name = words.lstrip("_0123456789")[:48].rstrip("_") or "value"
        self._names[name] = fixed
        return Unknown("{{" + name + "}}")

    def spend(self, size: int) -> None:
        """A few lines that double a string or a list could otherwise fill the memory."""
        self._room -= size
        if self._room < 0:
            raise too_large("What the code builds", CODE_LIMIT)

    def of(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(str() | bool() | None as value):
                return value
            case ast.Constant(int() | float() as number) if abs(number) < 2**63:
                return number if math.isfinite(number) else None
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
            case ast.Name(name) if name in self.known:
                return self._copy(self.known[name])
            case ast.Attribute(ast.Name("self" | "cls"), field) if f"self.{field}" in self.known:
                return self._copy(self.known[f"self.{field}"])
            case ast.BoolOp(ast.Or(), [first, *_, default]):
                return self.of(default if "MODEL" in ast.unparse(first) else first)
            case ast.Subscript(whole, ast.Slice(start, stop, None)):
                ends = [end and self.of(end) for end in (start, stop)]
                if isinstance(sliced := self.of(whole), Unknown):
                    return sliced
                with suppress(LookupError, TypeError):
                    return sliced[slice(*ends)]
            case ast.Name(name) if name in _JSON_WORDS:
                return _JSON_WORDS[name]
            case ast.List(items) | ast.Tuple(items):
                return [value for item in items for value in self._spread(item)]
            case ast.Dict(keys, items):
                return self._mapping([self.of(key) if key else None for key in keys], items)
            case ast.JoinedStr(pieces):
                return "".join([str(self.of(piece)) for piece in pieces])
            case ast.FormattedValue(inner) | ast.Await(inner) | ast.Starred(inner):
                return self.of(inner)
            case ast.BinOp(left, operator, right):
                if (result := self.combine(self.of(left), operator, self.of(right))) is not None:
                    return result
            case ast.Subscript(whole, ast.Constant(key)):
                if not isinstance(container := self.of(whole), str):
                    with suppress(LookupError, TypeError):
                        return container[key]
            case ast.Attribute(ast.Name(name), field) if isinstance(self.known.get(name), dict):
                if field in self.known[name]:
                    return self._copy(self.known[name][field])
            case ast.Call() if (result := self._call(node)) is not None:
                return result
        return self.unknown(_name_for(node))

    def keywords(self, call: ast.Call) -> Json:
        return self._mapping([k.arg for k in call.keywords], [k.value for k in call.keywords])

    def combine(self, left: Any, operator: ast.operator, right: Any) -> Any:
        if isinstance(operator, ast.Add):
            if isinstance(left, str) and isinstance(right, str):
                return left + right
            if isinstance(left, list | Unknown) and isinstance(right, list | Unknown):
                return [
                    v
                    for side in (left, right)
                    for v in (side if isinstance(side, list) else [side])
                ]
        if isinstance(operator, ast.Mult) and isinstance(left, str) and isinstance(right, int):
            self.spend(len(left) * max(right, 0))
            return left * right
        if isinstance(operator, ast.BitOr) and isinstance(left, dict) and isinstance(right, dict):
            return left | right
        if isinstance(operator, ast.Mod) and isinstance(left, str):
            given = iter(right if isinstance(right, list) else [right])
            return re.sub(r"%[sd%]", lambda m: "%" if m[0] == "%%" else str(next(given, "")), left)
        return None

    def _copy(self, value: Any) -> Any:
        self.spend(len(value) if isinstance(value, str) else 64)
        if isinstance(value, list):
            return [self._copy(item) for item in value]
        if isinstance(value, dict):
            return {key: self._copy(item) for key, item in value.items()}
        return value

    def _spread(self, item: ast.expr) -> list[Any]:
        value = self.of(item)
        return value if isinstance(item, ast.Starred) and isinstance(value, list) else [value]

    def _mapping(self, keys: list[Any], items: list[ast.expr]) -> Json:
        mapping: Json = {}
        for key, item in zip(keys, items, strict=True):
            value = self.of(item)
            if key is not None:
                mapping[str(key)] = value
            elif isinstance(value, dict):
                mapping |= value
        return mapping

    def _call(self, call: ast.Call) -> Any:
        path = dotted(call.func)
        name = path.rpartition(".")[2]
        given, named = [self.of(argument) for argument in call.args], self.keywords(call)
        on_text = False
        if isinstance(call.func, ast.Attribute) and (on_text := name in _TEXT_METHODS):
            given.insert(0, self.of(call.func.value))
        if name in _MARKS_HISTORY and given:
            with suppress(LookupError, TypeError, ValueError, AttributeError):
                return _marked(given[0], self.known["BREAKPOINTS"], self.known["TEXT_PART"])
        if function := self.functions.pop(path, None):  # out of reach meanwhile, so no recursion
            result = self._returned(function, given, named)
            self.functions[path] = function
            return None if isinstance(result, Unknown) else result
        match name, given:
            case "replace", [str(text), str(old), str(new)] if not isinstance(text, Unknown):
                self.spend(len(new) * text.count(old))
                return text.replace(old, new)
            case _, [Unknown() as first, *_] if on_text or name in (*_ON_TEXT, "dumps"):
                return first
            case "format", [str(template), *rest]:
                return self._format(template, rest, named)
            case "join", [str(), Unknown() as items]:
                return items
            case "join", [str(glue), list(items)]:
                self.spend(len(glue) * len(items))
                return glue.join(map(str, items))
            case "dumps", [value]:
                indent, compact = named.get("indent"), named.get("separators") == [",", ":"]
                return json.dumps(
                    value,
                    indent=indent if indent in range(9) else None,
                    separators=(",", ":") if compact else None,
                    sort_keys=bool(named.get("sort_keys")),
                    ensure_ascii=bool(named.get("ensure_ascii", True)),
                )
            case _, [str(text)] if name in _ON_TEXT:
                with suppress(ValueError):
                    return _ON_TEXT[name](text)
            case "getenv" | "get", [str(variable), str(default)] if "MODEL" in variable:
                return default
            case "GenerativeModel", _:
                model = given[0] if given else named.pop("model_name", named.pop("model", None))
                options = named.pop("generation_config", None)
                return {
                    "model": model,
                    "config": named | (options if isinstance(options, dict) else {}),
                }
            case "from_text", _:
                return {"text": given[0] if given else named.get("text", "")}
            case _, [] if name in _PART_MAKERS:
                return {_PART_MAKERS[name]: named}
            case _, [] if name == "dict" or (name[:1].isupper() and named):
                return named  # the SDKs' typed parameters, such as types.Content(...)
        if path.endswith("caches.create"):
            return {"name": IMPORTED_CACHE, **named}
        if path.endswith("chats.create"):
            return named
        return None

    def _returned(self, function: ast.FunctionDef, given: list[Any], named: Json) -> Any:
        """What a function gives that only assigns and returns. None for any other."""
        self.spend(len(self.known) + 500 * ((function.end_lineno or 0) - function.lineno + 1))
        outer, names = self.known, [argument.arg for argument in function.args.args]
        hidden = {*names, *(argument.arg for argument in function.args.kwonlyargs)}
        self.known = {name: value for name, value in outer.items() if name not in hidden}
        self.known |= zip(names[::-1], map(self.of, function.args.defaults[::-1]), strict=False)
        self.known |= dict(zip(names, given, strict=False)) | named
        try:
            for statement in function.body:
                match statement:
                    case ast.Return(ast.expr() as value):
                        return self.of(value)
                    case ast.Assign([ast.Name(name)], value):
                        self.known[name] = self.of(value)
                    case ast.Expr(ast.Constant()):
                        pass
                    case _:
                        return None
            return None
        finally:
            self.known = outer

    def _format(self, template: str, given: list[Any], named: Json) -> str | None:
        pieces, fields = [], named | {str(index): value for index, value in enumerate(given)}
        position = 0
        with suppress(ValueError):
            for literal, field, _, _ in Formatter().parse(template):
                pieces.append(literal)
                if field is not None:
                    key = field or str(position)
                    position += not field
                    pieces.append(
                        str(self._copy(fields[key]) if key in fields else self.unknown(key))
                    )
            return "".join(pieces)
        return None


def _marked(history: list[Json], breakpoints: list[Any], text_part: str) -> list[Json]:
    for back, role, holder, marker in breakpoints:
        message = history[-back] if len(history) >= back else {}
        if message.get("role") == role and (parts := message.get(holder)):
            parts = [{"type": text_part, "text": parts}] if isinstance(parts, str) else parts
            message[holder] = [*parts[:-1], parts[-1] | marker]
    return history


def _name_for(node: ast.expr) -> str:
    match node:
        case ast.IfExp(test):
            return _name_for(test)
        case ast.GeneratorExp(_, [loop, *_]) | ast.ListComp(_, [loop, *_]):
            return _name_for(loop.iter)
    source = ast.unparse(node)[:200]
    if file := _FILE.search(source):
        return file[1].upper()
    if "today(" in source or ".date(" in source:
        return "today"
    if _CLOCKS.search(source):
        return "current_time"
    if "uuid" in source.lower():
        return "request_id"
    return source.removeprefix("self.").partition("(")[0].removesuffix(".map")
