"""How a text is cut into the paragraphs that Qt shows, and the way back from Qt's positions.

Qt rewrites line ends, counts UTF-16 units and lays out a whole paragraph on every key. So it is
given a picture of the text: one separator for each line end, and very long lines in pieces.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from cachewright.app.core.difference import Splice

LINE_ENDS = "\r\n\u2028\u2029"
LONGEST_LINE = 3_000

_LINE_END = re.compile(f"\r\n|[{LINE_ENDS}]")
# Characters with no width or with a meaning to Qt. Each is shown as one visible mark.
_UNSHOWABLE = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u2060\ud800-\udfff\ufdd0\ufdd1\ufeff"
_MARKED = re.compile(f"[{_UNSHOWABLE}\ufffc\ufffe]")
INVISIBLE = re.compile(f"[{_UNSHOWABLE}\xa0\u2000-\u200a\u202f]")


class Lines:
    """The part of a text that is shown so far, from its start to `shown`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.shown = 0
        self._starts = [0]

    def grow(self, size: int) -> tuple[int, int, str]:
        """Show about `size` more characters. Returns what `replace` does."""
        end = min(self.shown + size, len(self.text))
        end += self.text[end - 1 : end + 1] == "\r\n"
        last = len(self._starts) - 1
        self.shown = end
        return last, last, self._recut(last, last, end, 0)

    def replace(self, text: str, splice: Splice) -> tuple[int, int, str]:
        """Follow an edit of the shown part: the first and last line to redraw, and with what."""
        first, last = self._line_at(max(splice.start - 1, 0)), self._line_at(splice.old_end)
        growth = splice.new_end - splice.old_end
        end = self._end(last) + growth
        self.text = text
        self.shown += growth
        return first, last, self._recut(first, last, end, growth)

    def offset(self, line: int, column: int) -> int:
        """The place in the text of a paragraph number and a UTF-16 column."""
        units = self._content(line).encode("utf-16-le", "replace")[: 2 * column]
        return self._starts[line] + len(units.decode("utf-16-le", "ignore"))

    def position(self, offset: int) -> tuple[int, int]:
        line = self._line_at(offset)
        before = self._content(line)[: offset - self._starts[line]]
        return line, len(before.encode("utf-16-le", "replace")) // 2

    def line_end_near(self, offset: int) -> str:
        """What Enter types: CRLF in a text that uses it there, else LF."""
        found = self.text.find("\n", offset)
        found = found if found >= 0 else self.text.rfind("\n")
        return "\r\n" if found > 0 and self.text[found - 1] == "\r" else "\n"

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _end(self, line: int) -> int:
        return self._starts[line + 1] if line + 1 < len(self._starts) else self.shown

    def _content(self, line: int) -> str:
        return self.text[self._starts[line] : self._end(line)].rstrip(LINE_ENDS)

    def _recut(self, first: int, last: int, end: int, growth: int) -> str:
        following = [start + growth for start in self._starts[last + 1 :]]
        starts = [self._starts[first], *self._cuts(self._starts[first], end)]
        if following and starts[-1] == end:
            starts.pop()
        self._starts[first:] = starts + following
        pieces = (self.text[a:b].rstrip(LINE_ENDS) for a, b in pairwise([*starts, end]))
        return _MARKED.sub("¤", "\n".join(pieces))

    def _cuts(self, start: int, end: int) -> Iterator[int]:
        for found in _LINE_END.finditer(self.text, start, end):
            if found.start() - start > LONGEST_LINE:
                yield from self._soft_cuts(start, found.start())
            yield (start := found.end())
        yield from self._soft_cuts(start, end)

    def _soft_cuts(self, start: int, end: int) -> Iterator[int]:
        """Pieces of a third of the limit leave room to type before the next cut."""
        while end - start > LONGEST_LINE:
            limit = start + LONGEST_LINE // 3
            gap = max(self.text.rfind(mark, limit - 80, limit) for mark in " ,。")
            yield (start := gap + 1 if gap >= 0 else limit)
