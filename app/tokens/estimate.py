"""Token counts without the model's own tokenizer, from the kinds of character in a text.

The weights are least-squares fits, on relative error, to each tokenizer's counts of prompts,
prose, code, JSON, tables and twenty other languages. docs/models.md gives their error.
"""

from operator import mul

from cachewright.app.catalog.model import Tokenizer

# The first byte of each character becomes a sign for its kind. All others are punctuation, ".".
_KINDS = {
    "a": range(ord("a"), ord("z") + 1),
    "A": range(ord("A"), ord("Z") + 1),
    "0": range(ord("0"), ord("9") + 1),
    " ": b" \t",
    "n": b"\n\r",
    "l": range(0xC2, 0xCE),  # accented Latin
    "c": range(0xCE, 0xE0),  # Greek, Cyrillic, Hebrew, Arabic
    "i": range(0xE0, 0xE2),  # Indic, Thai
    "s": (0xE2, *range(0xEF, 0x100)),  # symbols, emoji
    "k": (0xE3,),  # kana
    "z": range(0xE4, 0xEA),  # Han
    "h": range(0xEA, 0xEF),  # Hangul
}
_SIGNS = bytes(ord(next((s for s in _KINDS if byte in _KINDS[s]), ".")) for byte in range(256))
_LATER_BYTES = bytes(range(0x80, 0xC0))

# Tokens for each occurrence. First from the text alone: o200k, old Claude, new Claude, Gemma.
# Then on top of a share of the o200k count: old Claude, new Claude, Gemma.
_WEIGHTS = {
    b"a":      ( 0.14,  0.11,  0.21,  0.16,    0.00,  0.11,  0.03),
    b"A":      ( 0.22,  0.28,  0.84,  0.24,    0.07,  0.60,  0.07),
    b"0":      ( 0.81,  0.81,  0.66,  1.18,   -0.03, -0.10,  0.50),
    b" ":      ( 0.42,  0.38,  0.22,  0.24,   -0.15, -0.23, -0.03),
    b"n":      ( 0.92,  1.36,  0.78,  1.32,    0.39, -0.07,  0.69),
    b".":      ( 0.63,  0.74,  1.11,  0.92,    0.09,  0.51,  0.40),
    b" a":     (-0.02,  0.14, -0.04,  0.13,    0.12, -0.09,  0.15),
    b"aaaaaa": (-0.26, -0.22,  0.50, -0.49,   -0.05,  0.60, -0.20),
    b"  ":     (-0.29, -0.23, -0.58,  0.23,    0.25, -0.17,  0.26),
    b"    ":   (-0.81, -0.66,  0.83, -1.11,    0.17,  1.49, -0.31),
    b"..":     (-0.79, -1.10, -1.70, -1.44,   -0.27, -0.94, -0.78),
    b"000":    (-1.24, -1.46, -1.01, -0.89,   -0.30, -0.09,  0.35),
    b".a":     ( 0.63,  1.17,  0.74,  0.72,    0.32, -0.07,  0.28),
    b"a0":     ( 1.63,  1.60,  1.85,  1.58,    0.00,  0.27,  0.18),
    b"Aa":     ( 0.43,  1.37,  1.21,  0.52,    0.81,  0.69,  0.20),
    b"nn":     (-1.32, -2.50, -2.23, -2.01,   -1.28, -1.10, -1.08),
    b"l":      ( 0.88,  2.18,  2.40,  0.72,    1.15,  1.48,  0.04),
    b"c":      ( 0.28,  0.47,  0.49,  0.29,    0.20,  0.23,  0.07),
    b"i":      ( 0.34,  0.88,  0.89,  0.27,    0.52,  0.56,  0.00),
    b"s":      ( 2.00,  1.99,  2.68,  1.71,   -0.14,  0.85,  0.26),
    b"k":      ( 0.65,  0.77,  0.76,  0.39,    0.08,  0.12, -0.12),
    b"z":      ( 0.80,  1.21,  1.20,  0.65,    0.35,  0.38,  0.00),
    b"h":      ( 0.60,  1.34,  1.37,  0.59,    0.72,  0.78,  0.10),
}  # fmt: skip
_O200K_SHARE = {Tokenizer.CLAUDE_OLD: 1.06, Tokenizer.CLAUDE_NEW: 1.0, Tokenizer.GEMMA: 0.78}

_COLUMNS = list(zip(*_WEIGHTS.values(), strict=True))
_ALONE = dict(zip((Tokenizer.O200K, *_O200K_SHARE), _COLUMNS[:4], strict=True))
_ON_TOP = dict(zip(_O200K_SHARE, _COLUMNS[4:], strict=True))
_ASCII_PATTERNS = tuple(_WEIGHTS)[: list(_WEIGHTS).index(b"l")]
_WINDOW = 256
_LONGEST_TOKEN = 32  # characters, near enough, in a run of blank lines


def estimate(text: str, tokenizer: Tokenizer, sample: int = 65_536) -> int:
    """A longer text is judged by about `sample` characters, taken evenly from all of it."""
    if not text:
        return 0
    seen = text
    if len(text) > 2 * sample:
        stride = len(text) * _WINDOW // sample
        seen = "".join(text[at : at + _WINDOW] for at in range(stride // 3, len(text), stride))
    tokens = _weighed(seen, _ALONE[tokenizer]) * len(text) / len(seen)
    return max(round(tokens), len(text) // _LONGEST_TOKEN, 1)


def corrected(o200k_tokens: int, text: str, tokenizer: Tokenizer) -> float:
    """A closer estimate, where o200k is at hand. Gemma, for one, counts each digit singly."""
    tokens = o200k_tokens * _O200K_SHARE[tokenizer] + _weighed(text, _ON_TOP[tokenizer])
    return max(tokens, o200k_tokens * 0.6)


def _weighed(text: str, weights: tuple[float, ...]) -> float:
    signs = text.encode("utf-8", "surrogatepass").translate(_SIGNS, _LATER_BYTES)
    occurrences = map(signs.count, _ASCII_PATTERNS if text.isascii() else _WEIGHTS)
    return float(sum(map(mul, occurrences, weights)))
