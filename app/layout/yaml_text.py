"""The plain subset of YAML that layouts use: no anchors, and no guessing at types."""

import binascii
import re
from typing import Any

import yaml

from cachewright.app.core.errors import UserError
from cachewright.app.core.request import BodyPath

NESTING_LIMIT = 20

# Text that a literal block would alter or hide is stored as {lines: [one quoted string a line]}.
_LINES = "lines"
_UNUSUAL = re.compile("[^\n\x20-\x7e\xa1-\u1fff\u2010-\u2027\u2030-\u205e\u2070-\ud7ff]")
_TEXT, _LIST, _MAP = (f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map"))
_LINE = re.compile("[^\n]*\n|[^\n]+")
_NULLS = frozenset({"", "~", "null"})
_NO_WRAPPING = 2**30


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _fits_a_literal(text: str) -> bool:
    blank_edge = text[:1].isspace() or text.endswith((" ", "\n\n")) or " \n" in text
    return not blank_edge and not _UNUSUAL.search(text)


def _represent_text(dumper: _Dumper, text: str) -> yaml.Node:
    if _fits_a_literal(text):
        return yaml.ScalarNode(_TEXT, text, style="|" if "\n" in text else None)
    lines = [yaml.ScalarNode(_TEXT, line, style='"') for line in _LINE.findall(text)]
    if len(lines) == 1:
        return lines[0]
    listed = yaml.ScalarNode(_TEXT, _LINES), yaml.SequenceNode(_LIST, lines, flow_style=False)
    return yaml.MappingNode(_MAP, [listed], flow_style=False)


def _represent_list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    numbers = all(isinstance(item, int | float) for item in items)
    return dumper.represent_sequence(_LIST, items, flow_style=numbers)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(list, _represent_list)


def dump_yaml(data: dict[str, Any]) -> str:
    try:
        return yaml.dump(
            data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NO_WRAPPING
        )
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 30, 0) : error.start]
        raise UserError(f"Half of an emoji follows “{near}”. Delete it and save again.") from None


def load_yaml(text: str, name: str) -> tuple[Any, dict[BodyPath, int]]:
    """The data, with every scalar left as text, and the line on which each path starts.

    Built from events so that a sample such as 007 or a mode such as off stays as written, and so
    that nesting is refused before it can exhaust the parser's stack.
    """
    lines: dict[BodyPath, int] = {(): 1}
    events = yaml.parse(text, Loader=yaml.CSafeLoader)

    def broken(event: Any, problem: str) -> UserError:
        return UserError(f"{name}, line {event.start_mark.line + 1}: {problem}")

    def build(event: Any, path: BodyPath) -> Any:
        lines.setdefault(path, event.start_mark.line + 1)
        if len(path) > NESTING_LIMIT:
            raise broken(event, f"nesting is deeper than the limit of {NESTING_LIMIT}.")
        if isinstance(event, yaml.ScalarEvent):
            return scalar(event)
        if isinstance(event, yaml.MappingStartEvent):
            return mapping(path)
        if not isinstance(event, yaml.SequenceStartEvent):
            raise broken(event, "layouts do not use YAML aliases. Write the value out.")
        items: list[Any] = []
        while not isinstance(item := next(events), yaml.SequenceEndEvent):
            items.append(build(item, (*path, len(items))))
        return items

    def scalar(event: Any) -> str | bytes | None:
        if event.tag != "tag:yaml.org,2002:binary":
            return None if not event.style and event.value in _NULLS else event.value
        try:
            return binascii.a2b_base64(event.value)
        except ValueError:
            raise broken(event, "this data is not valid base64.") from None

    def mapping(path: BodyPath) -> Any:
        found: dict[str, Any] = {}
        while not isinstance(key := next(events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise broken(key, "expected a field's name. Text that starts with { needs quotes.")
            if key.value in found:
                raise broken(key, f"“{key.value}” is given twice.")
            lines[*path, key.value] = key.start_mark.line + 1 if key.start_mark else 1
            found[key.value] = build(next(events), (*path, key.value))
        text = found.get(_LINES)
        if len(found) == 1 and isinstance(text, list) and all(isinstance(t, str) for t in text):
            return "".join(text)
        return found

    data = None
    try:
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                if data is not None:
                    raise broken(event, "a second YAML document starts here.")
                data = build(next(events), ())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{name}, line {line}: {error.problem}.") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise UserError(f"{name}, line {line}: {error.reason}.") from None
    return data, lines
