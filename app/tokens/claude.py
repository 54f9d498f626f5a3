"""Claude's counts from ctok, which is pure Python, so a word that recurs is tokenized once."""

import re

# No token spans these cuts, and what follows one counts the same after any letter.
_WORD_END = re.compile(r'(?<=[A-Za-z])(?=[ \n\t,;:"().=/{}])')
_LONGEST_WORD = 32  # characters, with the blanks and signs before it
_MOST_WORDS = 40_000


class ClaudeVocabulary:
    def __init__(self, version: str) -> None:
        from ctok import main, token_count

        self._version, self._token_count = version, token_count
        # ctok counts a whole message. Framing is counted elsewhere, so it comes off here.
        self._frame = token_count("a", version) - 1
        main._document.cache_clear()  # the evidence for each piece, which counting never reads
        self._words: dict[str, int | None] = {}  # None for one that was seen only once

    def count(self, text: str) -> int:
        first, *others = _WORD_END.split(text)
        words, new, tokens = self._words, [first], 0
        if len(words) > _MOST_WORDS:
            words.clear()
        for word in others:
            if (known := words.get(word)) is not None:
                tokens += known
            elif word in words:
                known = words[word] = self._tokenized(f"a{word}") - 1
                tokens += known
            else:  # together these cost less than one by one, and most will not come again
                new.append(word)
                if len(word) <= _LONGEST_WORD:
                    words[word] = None
        return tokens + self._tokenized("".join(new))

    def _tokenized(self, text: str) -> int:
        return int(self._token_count(text, self._version) - self._frame)
