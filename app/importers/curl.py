"""The requests that curl commands would send. Nothing is run and no file is read."""

import codecs
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from cachewright.app.core.files import too_large
from cachewright.app.core.readable_json import json_escaped
from cachewright.app.core.request import Json
from cachewright.app.importers.loose_json import loose
from cachewright.app.importers.problems import CODE_LIMIT, Problem

_EXPANSION = r"\$\((?:[^()]++|\([^()]*+\))*+\)|\$\{[^}\n]*+\}|\$[A-Za-z_]\w*+"
_CAT = (
    r"""\$\(\s*cat\s*<<-?\s*(?P<quote>['"\\]?)(?P<end>\w++)['"]?\n(?P<body>.*?)\n\s*(?P=end)\s*\)"""
)
_TOKEN = re.compile(
    rf"""(?P<space>[ \t\u00a0]++|[\\^`][ \t]*+\n)|(?P<stop>[\n;&]|\|\|)|(?P<pipe>\|)"""
    rf"""|(?P<cat>"?{_CAT}"?)|(?P<here><<<)|<<-?[ \t]*(?P<heredoc>['"\\]?\w++)['"]?|(?P<to>>)"""
    r"""|\$'(?P<ansi>(?:[^'\\]++|\\.)*+)'|'(?P<single>[^']*+)'|‘(?P<curly>.*?)’(?=\s|$)"""
    rf"""|["“](?P<double>(?:{_EXPANSION}|[^"”\\]|”(?!\s|$)|\\.)*+)["”]"""
    rf"""|(?P<expansion>{_EXPANSION})|\\(?P<escaped>.)|(?P<unclosed>['"‘“])"""
    r"""|(?P<plain>[^\s'"\\$;&|<>^`]++|.)""",
    re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(rf'\\([$`"\\\n])|{_EXPANSION}')
_IN_HEREDOC = re.compile(rf"\\([$`\\\n])|{_EXPANSION}")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_DATA = re.compile(r"(?:-d|--json|--data(?:-raw|-binary|-ascii)?)(?:$|=?(?=[{@]))")
_DEFAULT = re.compile(r"\$\{(\w++):?([-+])([^}]*+)\}")
_ESCAPED = re.compile(r'\$\(escape "\$\{(\w++)\}"\)')  # in the scripts that we export
_FUNCTION = re.compile(r"^(\w++) ?\(\) *+\{", re.MULTILINE)
_CAPTURED = re.compile(r"^\w+=\$\((?=curl\s)", re.MULTILINE)


@dataclass(slots=True)
class _Command:
    start: int
    words: list[str] = field(default_factory=list)
    stdin: str | None = None
    after: str = ""  # what parts it from the command before, such as | or ||
    output: str | None = None


class _Shell:
    def __init__(self, names: dict[str, bool]) -> None:
        self.names = names
        self.values: dict[str, str] = {}
        self.room = 2 * CODE_LIMIT

    def expand(self, found: re.Match[str]) -> str:
        text = found[0]
        if text[0] == "\\":
            return text[1].strip("\n")
        if default := _DEFAULT.fullmatch(text):
            name, sign, other = default.groups()
            if (sign == "+") == bool(self.values.get(name)):
                return _IN_HEREDOC.sub(self.expand, other)
            if sign == "+":
                return ""
        if (escaped := _ESCAPED.fullmatch(text)) and escaped[1] in self.values:
            return json_escaped(self.value(escaped[1]))
        word = re.search(r"[A-Za-z_]\w{0,60}", text, re.ASCII)
        name = word[0] if word else "value"
        if name in self.values and text[1] != "(":
            return self.value(name)
        self.names[name.lower()] = False
        return "{{" + name.lower() + "}}"

    def value(self, name: str) -> str:
        self.room -= len(self.values[name])
        if self.room < 0:
            raise too_large("The expanded command", CODE_LIMIT)
        return self.values[name]

    def piece(self, token: re.Match[str]) -> str:
        match token.lastgroup:
            case "cat":
                return self.document(token["body"], quoted=bool(token["quote"]))
            case "double":
                return _IN_DOUBLE_QUOTES.sub(self.expand, token["double"])
            case "expansion":
                return self.expand(token)
            case "ansi":
                with suppress(ValueError), warnings.catch_warnings(action="ignore"):
                    raw = token["ansi"].encode("latin-1", "backslashreplace")
                    return codecs.decode(raw, "unicode_escape")
        return token[token.lastgroup or 0]

    def document(self, body: str, *, quoted: bool) -> str:
        return body if quoted else _IN_HEREDOC.sub(self.expand, body)

    def commands(self, text: str) -> Iterator[_Command]:
        """Raises ValueError, with the offset, at a quote that never closes."""
        line, pieces, at, redirect = [_Command(0)], list[str](), 0, ""
        heredocs: list[tuple[_Command, str]] = []
        while token := _TOKEN.match(text, at):
            kind, at, command = token.lastgroup, token.end(), line[-1]
            if not pieces and token[0].startswith("#"):
                at = text.find("\n", token.start())
            elif kind == "unclosed":
                raise ValueError(token.start())
            elif kind not in ("space", "stop", "pipe", "heredoc", "here", "to"):
                pieces.append(self.piece(token))
            else:
                if pieces:
                    word = "".join(pieces)
                    if redirect == "here":
                        command.stdin = word
                    elif redirect == "to":
                        command.output = word
                    else:
                        command.words.append(word)
                    pieces, redirect = [], ""
                if kind in ("here", "to"):
                    redirect = kind
                elif kind == "heredoc":
                    heredocs.append((command, token["heredoc"]))
                elif kind != "space":
                    if token[0] == "\n":
                        at = self.read_heredocs(text, at, heredocs)
                        yield from line
                        line, heredocs = [], []
                    line.append(_Command(at, after=token[0]))

    def read_heredocs(self, text: str, at: int, heredocs: list[tuple[_Command, str]]) -> int:
        for command, opening in heredocs:
            word = opening.lstrip("'\"\\")
            end = re.compile(rf"^[ \t]*{word}[ \t]*$", re.MULTILINE).search(text, at)
            body = text[at : end.start() if end else None]
            command.stdin = self.document(body, quoted=word != opening)
            at = end.end() if end else len(text) - 1
        return at


def curl_calls(text: str, names: dict[str, bool], faults: list[Problem]) -> list[tuple[int, Json]]:
    """Headers are never looked at, and a URL loses its query, so no key gets through."""
    text = _CAPTURED.sub("", text) + "\n\n"
    shell, calls, files, before = _Shell(names), [], dict[str, str](), None
    senders = {"curl", "curl.exe", *_FUNCTION.findall(text)}  # a function may pass -d on to curl
    line, counted = 1, 0
    try:
        for command in shell.commands(text):
            line, counted = line + text.count("\n", counted, command.start), command.start
            words = [word for word in command.words if word not in ("$", "export")]
            while words and (assigned := _ASSIGNMENT.fullmatch(words[0])):
                if command.after != "||" or assigned[1] not in shell.values:
                    shell.values[assigned[1]] = assigned[2]
                del words[0]
            stdin = before if command.after == "|" else command.stdin
            before = words[-1] if words[:1] in (["echo"], ["printf"]) else stdin
            if command.output and before:
                files[command.output] = before
            if words and words[0] in senders:
                try:
                    if record := _call(words, files | ({"-": stdin} if stdin else {})):
                        calls.append((line, record))
                except ValueError as error:
                    faults.append(Problem(line, str(error)))
    except ValueError as error:
        faults.append(Problem(text.count("\n", 0, error.args[0]) + 1, "A quote is not closed."))
    return calls


def _call(words: list[str], files: dict[str, str]) -> Json | None:
    data = next(
        (
            word[flag.end() :] or following
            for word, following in zip(words, [*words[1:], ""], strict=True)
            if (flag := _DATA.match(word))
        ),
        None,
    )
    if data is None:
        return None
    if data.startswith("@"):
        if data[1:] not in files:
            raise ValueError("This curl command sends a file. Import that file instead.")
        data = files[data[1:]]
    if not isinstance(body := loose(data), dict):
        raise ValueError("This curl command does not send a JSON object.")
    url = next((w for w in words if re.match(r"(?:--url=)?(?:https?://|\{\{|/v1)\S*/", w)), "")
    return {"url": re.sub(r"\{\{\w+\}\}", "", url.partition("?")[0]), "request": body}
