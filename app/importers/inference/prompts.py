"""Telling the unrelated prompts in one log apart."""

import re
from collections import Counter, defaultdict

from cachewright.app.core.request import Api, Json, Request
from cachewright.app.importers.inference.alignment import TIME
from cachewright.app.importers.inference.traces import messages_in, side_of, text_in

_SYSTEM_FIELDS = ("system", "instructions", "systemInstruction", "system_instruction")
_WINDOW = 500  # characters compared at the start, middle and end of a long prompt
_SHARED_SHARE = 0.3
_MOST_PROMPTS = 500
_MOST_REMEMBERED = 10_000
_OPENING = 40
_DIGITS = re.compile(r"\d+")
_HEADING = re.compile(r"^# (.+)", re.MULTILINE)
_TITLE_END = re.compile(r"(?<=[.!?。])\s|\n")


def instructions_in(body: Json) -> str:
    """The system text, or failing that the names of the tools."""
    texts = [text_in(body[name]) for name in _SYSTEM_FIELDS if name in body]
    texts += [text_in(m) for m in messages_in(body)[:4] if side_of(m) == "system"]
    if any(texts) or not isinstance(tools := body.get("tools"), list):
        return "\n".join(texts)
    described = (tool.get("function", tool) for tool in tools if isinstance(tool, dict))
    return " ".join(sorted(str(t.get("name", "")) for t in described if isinstance(t, dict)))


def title_of(text: str) -> str:
    sentences = [each.strip("# \r") for each in _TITLE_END.split(text[:400])]
    sentences[:0] = _HEADING.findall(text[:400])
    timeless = (each for each in sentences if each and not (TIME.search(each) or "{{" in each))
    sentence = next(timeless, "").strip().rstrip(".:")
    return sentence if len(sentence) <= 60 else sentence[:58].rsplit(" ", 1)[0] + "…"


def _phrases(text: str) -> set[int]:
    if len(text) > 3 * _WINDOW:
        middle = len(text) // 2
        text = f"{text[:_WINDOW]} {text[middle : middle + _WINDOW]} {text[-_WINDOW:]}"
    text = _DIGITS.sub("0", text)
    words = text.split()
    if len(words) * 20 < len(text):  # a script without spaces
        words = list(text)
    width = min(4, max(len(words) // 4, 1))
    return set(map(hash, zip(*(words[n:] for n in range(width)), strict=False)))


class Prompts:
    """Numbers each request's prompt. One template keeps its number whatever is filled in."""

    def __init__(self) -> None:
        self.titles: list[str] = []
        self._sizes: list[int] = []
        self._openings: list[tuple[Api, str]] = []
        self._by_opening: dict[tuple[Api, str], int] = {}
        self._by_phrase: dict[tuple[Api, int], list[int]] = defaultdict(list)
        self._seen: dict[int, int] = {}

    def number(self, request: Request) -> int:
        instructions = instructions_in(request.body)
        text = instructions or text_in(messages_in(request.body)[:1])
        key = hash((request.api, len(text), text[:_WINDOW], text[-_WINDOW:]))
        if (number := self._seen.get(key)) is None:
            number = self._nearest(request.api, text, _DIGITS.sub("0", instructions[:200]))
            if len(self._seen) < _MOST_REMEMBERED:
                self._seen[key] = number
        return number

    def _nearest(self, api: Api, text: str, start: str) -> int:
        phrases = _phrases(text)
        shared = Counter(n for phrase in phrases for n in self._by_phrase.get((api, phrase), ()))
        for number, count in shared.most_common(3):
            if count >= _SHARED_SHARE * max(len(phrases), self._sizes[number]):
                return number
        full = len(self.titles) >= _MOST_PROMPTS
        opening = api, start[:_OPENING].partition("\n")[0]
        if full and opening not in self._by_opening:
            opening = api, ""
        if full and opening in self._by_opening:
            return self._by_opening[opening]
        number = len(self.titles)
        self.titles.append(title_of(text))
        self._sizes.append(len(phrases))
        self._openings.append(opening)
        self._by_opening.setdefault(opening, number)
        for phrase in phrases:
            self._by_phrase[api, phrase].append(number)
        return number

    def merged(self, conversations: Counter[int]) -> dict[int, int]:
        """Prompts seen once that open alike are one template around a long changing text."""
        first: dict[tuple[Api, str], int] = {}
        return {
            number: first.setdefault(self._openings[number], number) if count == 1 else number
            for number, count in sorted(conversations.items())
        }
