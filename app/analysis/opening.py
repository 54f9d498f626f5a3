"""Whatever a command or the window is given as FILE."""

import sys
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

from cachewright.app.core.errors import UserError
from cachewright.app.core.files import decode
from cachewright.app.core.wording import printable
from cachewright.app.layout.document import Layout
from cachewright.app.layout.examples import EXAMPLE_PREFIX, read_example
from cachewright.app.layout.file import (
    SIZE_LIMIT,
    is_layout_file,
    parse_layout,
    read_layout,
    starts_like_layout,
)
from cachewright.app.layout.links import refresh_links


@dataclass(frozen=True, slots=True)
class Opened:
    layout: Layout
    path: Path | None = None
    link_problems: dict[str, str] = field(default_factory=dict)


def names_layout(source: str) -> bool:
    return source.startswith(EXAMPLE_PREFIX) or is_layout_file(Path(source))


def name_of(source: str) -> str:
    return "standard input" if source == "-" else Path(source).name


def open_document(source: str, allowed_links: Container[str] = ()) -> Opened:
    """A layout file or an example."""
    if source.startswith(EXAMPLE_PREFIX):
        return Opened(read_example(source.removeprefix(EXAMPLE_PREFIX)))
    path = Path(source).absolute()
    layout, problems = refresh_links(read_layout(path), path.parent, allowed_links)
    return Opened(layout, path, problems)


def read_source(source: str) -> Layout | Path | bytes:
    """For commands: a layout, or else the file or standard input for an importer to read."""
    if names_layout(source):
        opened = open_document(source)
        tell(*opened.link_problems.values())
        return opened.layout
    if source != "-":
        return Path(source)
    data = sys.stdin.buffer.read(SIZE_LIMIT + 1)
    if len(data) > SIZE_LIMIT:
        raise UserError(f"Standard input is over {SIZE_LIMIT // 2**20} MB. Name the file instead.")
    if starts_like_layout(data):
        return parse_layout(decode(data, name_of(source)), name_of(source))
    return data


def open_layout(source: str) -> Layout:
    """A layout as it is, or the main prompt of anything that can be imported."""
    content = read_source(source)
    if isinstance(content, Layout):
        return content
    from cachewright.app.analysis.importing import import_source

    imported = import_source(content, name_of(source))
    main, *others = imported.candidates
    tell(*imported.bad_lines(source), *imported.notes, *main.notes)
    if others:
        tell(f"Using the commonest of {len(others) + 1} prompts; see import --pick.")
    return main.layout


def tell(*sentences: str) -> None:
    """On standard error, which keeps a command's output fit for a pipe."""
    for sentence in sentences:
        print(printable(sentence), file=sys.stderr, flush=True)
