"""The requests that a Python or TypeScript snippet would send. It is parsed, never run."""

import ast
import json
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cachewright.app.core.request import Api, Json
from cachewright.app.importers.gateways import unpacked
from cachewright.app.importers.gemini_arguments import gemini_body, gemini_contents
from cachewright.app.importers.loose_json import strict
from cachewright.app.importers.problems import TOO_DEEP, Problem
from cachewright.app.importers.python_values import Unknown, Values, dotted
from cachewright.app.importers.typescript import parse_typescript

_SDK_CALLS = {
    Api.CHAT: r"(?:completions|ChatCompletion)\.(?:a?create|stream|parse)|(?:^|\.)a?completion",
    Api.MESSAGES: r"messages\.(?:create|stream|parse|count_tokens)",
    Api.RESPONSES: r"responses\.(?:create|stream|parse)",
    Api.GENERATE_CONTENT: r"(?:generate_content|send_message)(?:_stream|_async)?",
    Api.INTERACTIONS: r"interactions\.create",
}
SDK_CALL = re.compile(rf"(?:{'|'.join(_SDK_CALLS.values())})\(")
_MAY_BE_CODE = re.compile(rf"{SDK_CALL.pattern}|\b(?:messages|contents|input)[\"”']?\s*[=:,}}]")
STARTS_AS_CODE = re.compile(
    r"(?:\s|#.*+|//.*+|/\*(?s:.*?)\*/)*+(?:export )?(?:async |await )?"
    r"(?:import (?:\w++(?:[\n,.]| as | from )|[{*]|type )|from [\w.]++ import "
    r"|(?:def|function|class) \w++ ?[(:{]|(?:const|let|var) (?:[{\[]|\w++ ?[=:])"
    r"|(?:with )?[\w.]++(?: ?=|\())"
)
_TYPESCRIPT = re.compile(
    r"^[ \t]*+(?:export )?(?:const|let|var) (?:[{\[]|\w++ ?[=:])|\(\s*+\{\s*+\w++[:,]", re.MULTILINE
)
_ONE_OBJECT = re.compile(rf"(?:{SDK_CALL.pattern}|generateContent\w*+\()\s*+\{{")
_PROMPTS = ("messages", "contents", "input")
_WHOLE_BODY = (*_PROMPTS, "systemInstruction")
_STRAIGHT = str.maketrans("“”‘’\u00a0", "\"\"'' ")
_CURLY_DELIMITER = re.compile(
    r"(?<=[=(\[{,:+\s])[fr]?[“‘]{1,3}|[”’]{1,3}(?=\s*(?:[,:)\]}+]|$))", re.M
)
_NOT_PYTHON = re.compile(r"^(?:>>> ?|\.\.\. |[!%]pip .*|pip install .*)", re.MULTILINE)


def python_calls(
    text: str, names: dict[str, bool], faults: list[Problem]
) -> list[tuple[int, Json]]:
    if not _MAY_BE_CODE.search(text):
        return []
    try:
        calls = list(_calls(_parse(text), Values(names)))
        if not calls and STARTS_AS_CODE.match(text) and (call := SDK_CALL.search(text)):
            line = text.count("\n", 0, call.start()) + 1
            faults.append(Problem(line, "The code does not show the prompt that this call sends."))
        return [(line, strict(json.dumps(record))) for line, record in calls]
    except SyntaxError as error:
        if STARTS_AS_CODE.match(text) and SDK_CALL.search(text):
            faults.append(Problem(error.lineno or 1, "It is not valid Python."))
    except RecursionError, MemoryError:
        faults.append(Problem(1, TOO_DEEP))
    except ValueError as error:
        faults.append(Problem(1, TOO_DEEP if str(error) == TOO_DEEP else "It is not valid Python."))
    return []


def _parse(text: str) -> ast.Module:
    """Curly quotes and no-break spaces go only if they must: inside a prompt they are its text."""
    is_typescript = STARTS_AS_CODE.match(text) and _TYPESCRIPT.search(text)
    with warnings.catch_warnings(action="ignore"):
        with suppress(SyntaxError):
            tree = ast.parse(text)
            # `create({model: "m"})` is Python too, but no SDK is called so.
            if not (is_typescript and _ONE_OBJECT.search(text) and len(tree.body) == 1):
                return tree
        if is_typescript:
            return parse_typescript(text)
        text = textwrap.dedent(_NOT_PYTHON.sub("", text))
        text = re.sub(r":\s*+\Z", ": pass", text)  # copied as far as the end of a `with` line
        spaced = text.replace("\u00a0", " ")
        for attempt in (
            text,
            spaced,
            _CURLY_DELIMITER.sub(lambda m: m[0].translate(_STRAIGHT), spaced),
        ):
            with suppress(SyntaxError):
                return ast.parse(attempt)
        return ast.parse(text.translate(_STRAIGHT))


def _in_order(node: ast.AST) -> Iterator[ast.AST]:
    """Children first, as they would be evaluated. Functions follow the names they may use."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Module):
        children.sort(
            key=lambda c: isinstance(c, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        )
    if isinstance(node, ast.For):
        children.sort(key=lambda child: child is not node.target)
    for child in children:
        yield from _in_order(child)
    yield node


def _calls(tree: ast.Module, values: Values) -> Iterator[tuple[int, Json]]:
    values.functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    sent = False
    literals: list[tuple[int, Json]] = []
    model = None
    passed: dict[ast.arg, Json] = {}
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    in_class = {statement for each in classes for statement in each.body}
    for node in _in_order(tree):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ):
                result = values.of(value)
                shown = not isinstance(result, Unknown)
                values.known[name] = result if shown else values.unknown(name, result)
                if node in in_class:
                    values.known[f"self.{name}"] = values.known[name]
                if isinstance(result, dict) and not result.keys().isdisjoint(_WHOLE_BODY):
                    literals.append((node.lineno, {"request": result}))
            case ast.Assign([ast.Attribute(ast.Name("self"), name)], value) | ast.AnnAssign(
                ast.Attribute(ast.Name("self"), name), _, ast.expr() as value
            ):
                result = values.of(value)  # one that starts empty is filled elsewhere
                shown = result not in (None, "") and not isinstance(result, Unknown)
                values.known[f"self.{name}"] = result if shown else values.unknown(name, result)
            case ast.Assign([ast.Subscript(whole, ast.Constant(str(key)))], value) | ast.Assign(
                [ast.Attribute(whole, key)], value
            ):
                if isinstance(mapping := values.known.get(dotted(whole)), dict):
                    mapping[key] = values.of(value)
            case ast.AugAssign(ast.Name(name) as target, operator, value):
                result = values.combine(values.of(target), operator, values.of(value))
                values.known[name] = values.unknown(name) if result is None else result
            case ast.arg(name):
                values.known.pop(name, None)
                if node in passed:
                    values.known[name] = passed[node]
            case ast.arguments(args=given, defaults=defaults):
                for argument, default in zip(given[::-1], defaults[::-1], strict=False):
                    if "model" in argument.arg:
                        values.known[argument.arg] = values.of(default)
            case ast.Call(ast.Attribute(whole, "append" | "extend" as how), items):
                if isinstance(listed := values.known.get(dotted(whole)), list):
                    spread = [ast.Starred(item) if how == "extend" else item for item in items]
                    listed += values.of(ast.List(spread))
            case ast.Call(ast.Attribute(whole, "update"), items):
                if isinstance(mapping := values.known.get(dotted(whole)), dict):
                    for added in (*map(values.of, items), values.keywords(node)):
                        mapping |= added if isinstance(added, dict) else {}
            case ast.Call() if record := _record(node, values):
                model = record.get("model")
                if "request" in record:
                    sent = True
                    yield node.lineno, record
            case ast.Call(ast.Name(name), items) if name in values.functions:
                # A body is followed into the function that sends it. Text stays a variable.
                for parameter, item in zip(values.functions[name].args.args, items, strict=False):
                    if isinstance(body := values.of(item), dict):
                        passed[parameter] = body
    if not sent:
        yield from ((line, {"model": model, **record}) for line, record in literals)


def _record(call: ast.Call, values: Values) -> Json | None:
    path = dotted(call.func)
    api = next(
        (api for api, ending in _SDK_CALLS.items() if re.search(f"(?:{ending})$", path)), None
    )
    if path.endswith((".converse", ".converse_stream")):
        return {"request": values.keywords(call)}
    if path.endswith((".post", ".invoke_model", ".invoke_model_with_response_stream")):
        named = values.keywords(call)
        body = unpacked(named.get("json") or named.get("data") or named.get("body"))
        url = str(values.of(call.args[0]) if call.args else named.get("url", ""))
        record = {"url": url.partition("?")[0], "model": named.get("modelId"), "request": body}
        return record if isinstance(body, dict) else None
    if api is None and not any(keyword.arg in _PROMPTS[:2] for keyword in call.keywords):
        return None
    body = values.keywords(call)
    if api is None and ("model" not in body or path.endswith("dict")):
        return None
    if any(body.get(field) == "-" for field in _PROMPTS):
        return {"model": body.get("model")}  # exported code: its body is read where it is built
    for spread in (values.of(keyword.value) for keyword in call.keywords if not keyword.arg):
        if isinstance(spread, Unknown):  # kept by name, so that it is said to be left out
            body[f"**{spread.strip('{}')}"] = spread
    if isinstance(extra := body.pop("extra_body", None), dict):
        body |= extra
    if api is Api.GENERATE_CONTENT:
        owner = values.known.get(path.rpartition(".")[0])  # a chat, or the older SDK's model
        if isinstance(owner, dict) and "model" in owner:
            body = owner | body
        elif "send_message" in path:
            return None
        said = values.of(call.args[0]) if call.args else body.get("message")
        return _gemini(body, said, values)
    if not any(field in body for field in _PROMPTS):
        return None
    for field in ("messages", "input"):
        if isinstance(body.get(field), list):
            body[field] = [
                {"role": "user", "content": m} if isinstance(m, Unknown) else m for m in body[field]
            ]
    return {"api": api, "request": body}


def _gemini(arguments: Json, positional: Any, values: Values) -> Json:
    model = arguments.get("model")
    record = {"api": Api.GENERATE_CONTENT, "model": None if isinstance(model, Unknown) else model}
    record["request"] = body = gemini_body(
        arguments.get("contents", positional), arguments.get("config")
    )
    if isinstance(history := arguments.get("history"), list):
        body["contents"][:0] = gemini_contents(history)
    for made in values.known.values():
        named = (
            isinstance(made, dict) and "name" in made and made["name"] == body.get("cachedContent")
        )
        if named and isinstance(config := made.get("config"), dict):
            cached = gemini_body(
                config.get("contents", []), {k: v for k, v in config.items() if k != "contents"}
            )
            record["cache_object"] = cached.pop("generationConfig", {}) | cached
    return record
