"""TypeScript and JavaScript as Python's syntax tree, so that one reader works out both.

Only what builds a request is understood. Types and everything else are stepped over.
"""

import ast
import re
from bisect import bisect
from contextlib import suppress
from typing import Any

from cachewright.app.wire.spelling import snake_case

_TOKEN = re.compile(
    r"(?:\s|//.*+|/\*(?s:.*?)(?:\*/|\Z))*+"
    r"""("(?:[^"\\\n]++|\\(?s:.))*+"|'(?:[^'\\\n]++|\\(?s:.))*+'"""
    r"|(?:\d[\d_]*+(?:\.\d++)?|\.\d++)(?:[eE][-+]?\d++)?(?!\w)|[\w$]++|\.\.\.|=>|\?\.|\?\?|\|\||&&|[=!]==?|[+<>]=|.?)"
)
_TEMPLATE_TEXT = re.compile(r"((?:[^`\\$]++|\\.?|\$(?!\{))*+)(`|\$\{|)", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u\{([\da-fA-F]{1,5})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))", re.S)
_ESCAPES = dict(zip("nrtbfv0", "\n\r\t\b\f\v\0", strict=True)) | {"\n": ""}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ENDS = frozenset({"", ",", ";", *_CLOSERS.values()})
_OPERATORS = frozenset({"-", "*", "/", "%", "<", ">", "<=", ">=", "==", "===", "!=", "!==", "&&"})
_METHODS = {"push": "append", "trim": "strip", "trimStart": "lstrip", "trimEnd": "rstrip"}
_METHODS |= {"replaceAll": "replace", "getGenerativeModel": "GenerativeModel"}
_TAKES_OPTIONS = re.compile(r"create|stream|parse|count_tokens|generate_content\w*")


def parse_typescript(text: str) -> ast.Module:
    parser = _Parser(text)
    while parser.token:
        parser.statements()
        parser.take()  # a brace that the excerpt did not open
    return ast.Module(parser.found)


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if plain := escape[4]:
            return _ESCAPES.get(plain, plain)
        return chr(int(escape[1] or escape[2] or escape[3], 16))

    halves = _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")


def _keywords(options: ast.expr) -> list[ast.keyword]:
    if not isinstance(options, ast.Dict):
        return [ast.keyword(None, options)]
    return [
        ast.keyword(str(key.value) if isinstance(key, ast.Constant) else None, value)
        for key, value in zip(options.keys, options.values, strict=True)
    ]


def _call(function: ast.expr, given: list[ast.expr], line: int) -> ast.expr:
    named: list[ast.keyword] = []
    match function, given:
        case ast.Attribute(ast.Name("JSON"), "parse"), _:
            function = ast.Name("loads")
        case ast.Attribute(ast.Name("JSON"), "stringify"), [value, *rest]:
            function, given = ast.Name("dumps"), [value]
            compact = ast.keyword("separators", ast.List([ast.Constant(","), ast.Constant(":")]))
            layout = ast.keyword("indent", rest[1]) if rest[1:] else compact
            named = [layout, ast.keyword("ensure_ascii", ast.Constant(value=False))]
        case ast.Attribute(items, "join"), [glue]:
            function, given = ast.Attribute(glue, "join"), [items]
        case ast.Attribute(whole, "slice"), [start, *stop]:
            return ast.Subscript(whole, ast.Slice(start, stop[0] if stop else None))
        case ast.Name("fetch"), [url, options]:
            function, given, named = ast.Attribute(function, "post"), [url], _keywords(options)
        case ast.Attribute(ast.Name("axios"), "post"), [url, body, *_]:
            given, named = [url], [ast.keyword("json", body)]
        case ast.Attribute(_, "append"), _:
            pass
        case ast.Attribute(_, method), [options, *_] if _TAKES_OPTIONS.fullmatch(method):
            given, named = [], _keywords(options)
        case _, [ast.Dict() as options]:
            given, named = [], _keywords(options)
    return ast.Call(function, given, named, lineno=line)


class _Parser:
    def __init__(self, text: str) -> None:
        self.found: list[ast.stmt] = []
        self._text, self._end, self.token, self._on_new_line = text, 0, "", False
        self._breaks = [found.start() for found in re.finditer("\n", text)]
        self.take()

    @property
    def _line(self) -> int:
        return bisect(self._breaks, self._end - 1) + 1

    def take(self) -> str:
        taken, following = self.token, _TOKEN.match(self._text, self._end)
        assert following
        self._on_new_line = "\n" in self._text[self._end : following.start(1)]
        self.token, self._end = following[1], following.end()
        return taken

    def _took(self, *tokens: str) -> bool:
        return self.token in tokens and bool(self.take())

    def _skip(self, *until: str) -> None:
        """To the next of these, or of a closing bracket, that no bracket of its own holds."""
        while self.token not in ("", *until, *_CLOSERS.values()):
            if self.take() in _CLOSERS:
                self._skip()
                self.take()

    def statements(self) -> None:
        """Blocks are read as if their braces were not there."""
        while self.token not in ("", "}"):
            line = self._line
            if self._took("{"):
                self.statements()
                self.take()
            elif self._took("function"):
                name = self.take()
                self._skip("(")
                self.take()
                parameters = self._items()
                self._skip("{")
                self._function(name, parameters)
            elif self._took("return"):
                self.found.append(ast.Return(self._expression()))
            elif self._took("const", "let", "var"):
                target = self._primary()
                if self._took(":"):
                    self._skip("=", ";", "const", "let")
                if self._took("="):
                    self._assign(target, line)
            elif not self._took("export", "async", "private", "static", "readonly", *_ENDS):
                target = self._expression()
                if self._took("="):
                    self._assign(target, line)
                elif self._took("+="):
                    added: Any = target
                    self.found.append(ast.AugAssign(added, ast.Add(), self._expression()))
                else:
                    self.found.append(ast.Expr(target))

    def _assign(self, target: ast.expr, line: int) -> None:
        match target, (value := self._expression()), self.found[-1:]:
            case ast.Name(name), ast.Name("=>"), [ast.FunctionDef() as arrow]:
                arrow.name = name
            case _:
                self.found.append(ast.Assign([target], value, lineno=line))

    def _function(self, name: str, parameters: list[ast.expr]) -> None:
        """An object that is taken apart in the parameters stands for keyword arguments."""
        outer, self.found, line = self.found, [], self._line
        if self._took("{"):
            self.statements()
            self.take()
        else:
            self.found.append(ast.Return(self._expression()))
        plain = [ast.arg(p.id) for p in parameters if isinstance(p, ast.Name)]
        objects = [p for p in parameters if isinstance(p, ast.Dict)]
        by_name = [ast.arg(k.arg) for each in objects for k in _keywords(each) if k.arg]
        signature = ast.arguments(args=plain, kwonlyargs=by_name)
        outer.append(
            ast.FunctionDef(name, signature, self.found, lineno=line, end_lineno=self._line)
        )
        self.found = outer

    def _items(self) -> list[ast.expr]:
        """Up to and with the closing bracket."""
        items = []
        while self.token not in ("", *_CLOSERS.values()):
            items.append(self._expression())
            self._skip(",")
            self._took(",")
        self.take()
        return items

    def _object(self) -> ast.Dict:
        pairs = ast.Dict()
        while self.token not in ("", *_CLOSERS.values()):
            if self._took("..."):
                pairs.keys.append(None)
                pairs.values.append(self._expression())
            else:
                word = self.token
                key = ast.Constant(word) if word.isidentifier() and self.take() else self._primary()
                pairs.keys.append(key.elts[0] if isinstance(key, ast.List) and key.elts else key)
                pairs.values.append(self._expression() if self._took(":") else ast.Name(word))
            self._skip(",")
            self._took(",")
        self.take()
        return pairs

    def _expression(self) -> ast.expr:
        value = self._postfixed()
        while True:
            if self._took("+"):
                value = ast.BinOp(value, ast.Add(), self._postfixed())
            elif self._took("??", "||"):
                value = ast.BoolOp(ast.Or(), [value, self._expression()])
            elif self._took("?"):
                chosen = self._expression()
                self._took(":")
                value = ast.IfExp(value, chosen, self._expression())
            elif self._took(*_OPERATORS):
                value = ast.Compare(value, [ast.Eq()], [self._postfixed()])  # as good as unknown
            else:
                return value

    def _postfixed(self) -> ast.expr:
        line, value = self._line, self._primary()
        while True:
            if self._took(".", "?."):
                if self.token.isidentifier():
                    name = self.take()
                    called = _METHODS.get(name) or snake_case(name)
                    value = ast.Attribute(value, called if self.token == "(" else name)
            elif self._on_new_line:
                return value
            elif self._took("("):
                value = _call(value, self._items(), line)
            elif self._took("["):
                value = ast.Subscript(value, next(iter(self._items()), value))
            elif self._took("as", "satisfies"):
                self._postfixed()
            elif self.token == "`":
                value = ast.Call(value, [self._primary()], lineno=line)
            elif not self._took("!"):
                return value

    def _primary(self) -> ast.expr:
        if self.token in _ENDS:
            return ast.Name("value")
        if self.token == "`":
            return self._template()
        match token := self.take():
            case "await" | "new" | "async":
                return self._primary()
            case "...":
                return ast.Starred(self._expression())
            case "-":
                return ast.UnaryOp(ast.USub(), self._primary())
            case "{":
                return self._object()
            case "[":
                return ast.List(self._items())
            case "undefined":
                return ast.Constant(None)
            case _ if token[0] in "'\"" and len(token) > 1:
                return ast.Constant(_unescaped(token[1:-1]))
            case _ if token.lstrip(".")[:1].isdecimal():
                with suppress(ValueError):
                    return ast.Constant(
                        float(token) if re.search("[.eE]", token) else int(token, 0)
                    )
        word: ast.expr = ast.Name("self" if token == "this" else token)
        items = self._items() if token == "(" else [word]
        if self._took("=>"):
            self._function("=>", items)
            return ast.Name("=>")
        return items[0] if items else ast.Name("value")

    def _template(self) -> ast.JoinedStr:
        pieces: list[ast.expr] = []
        while text := _TEMPLATE_TEXT.match(self._text, self._end):
            pieces.append(ast.Constant(_unescaped(text[1])))
            self._end = text.end()
            self.take()
            if text[2] != "${":
                break
            pieces.append(ast.FormattedValue(self._expression(), -1))
            self._skip()
        return ast.JoinedStr(pieces)
