"""Token counts without the model's own tokenizer, from the kinds of character in a text.

The weights are fitted, for least relative error, to each tokenizer's counts of prompts,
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
# Then Gemma on top of the o200k count.
_WEIGHTS = {
    b"a":      ( 0.022,  0.049,  0.235,  0.023,    0.000),
    b"A":      ( 0.164,  0.264,  0.817,  0.198,    0.016),
    b"0":      ( 1.486,  1.935,  1.609,  1.660,    0.038),
    b" ":      ( 0.485,  0.409, -0.013,  0.314,   -0.099),
    b"n":      ( 1.355,  1.266,  0.222,  1.142,   -0.064),
    b".":      ( 0.856,  0.743,  1.180,  0.890,    0.088),
    b" a":     ( 0.422,  0.349,  0.192,  0.590,    0.099),
    b"aaaaaa": (-0.021,  0.006,  0.320, -0.039,   -0.029),
    b"  ":     (-0.129, -0.714, -0.355, -0.206,   -0.029),
    b"    ":   (-1.490,  0.099,  1.103, -0.673,    0.516),
    b"..":     (-0.977, -0.961, -1.665, -1.233,   -0.339),
    b"00":     (-1.769, -2.637, -2.139, -1.083,    0.843),
    b"000":    (-0.839, -0.889, -0.703, -0.414,    0.632),
    b".a":     ( 0.684,  1.190,  0.545,  1.153,    0.360),
    b"a0":     ( 0.596,  0.932,  0.974,  0.576,    0.018),
    b"Aa":     ( 0.549,  1.011,  1.019,  0.710,    0.073),
    b"nn":     (-1.622, -1.809, -1.575, -1.180,    0.287),
    b".n":     (-1.002,  0.426,  0.289, -0.002,    0.806),
    b"n ":     ( 0.395,  0.300,  0.791,  0.693,    0.100),
    b"l":      ( 1.088,  2.348,  2.453,  1.032,   -0.093),
    b"c":      ( 0.271,  0.438,  0.473,  0.270,    0.015),
    b"i":      ( 0.326,  0.901,  0.923,  0.244,   -0.081),
    b"s":      ( 1.187,  1.272,  4.048,  1.278,    0.329),
    b"k":      ( 0.650,  0.784,  0.813,  0.383,   -0.254),
    b"z":      ( 0.826,  1.225,  1.163,  0.677,   -0.195),
    b"h":      ( 0.548,  1.323,  1.446,  0.553,   -0.027),
}  # fmt: skip
_TOKENIZERS = Tokenizer.O200K, Tokenizer.CLAUDE_OLD, Tokenizer.CLAUDE_NEW, Tokenizer.GEMMA

*_COLUMNS, _GEMMA_ON_TOP = zip(*_WEIGHTS.values(), strict=True)
_ALONE = dict(zip(_TOKENIZERS, _COLUMNS, strict=True))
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


def gemma_from_o200k(o200k_tokens: int, text: str) -> float:
    """A closer estimate, where o200k is at hand. Gemma, for one, counts each digit singly."""
    tokens = o200k_tokens + _weighed(text, _GEMMA_ON_TOP)
    return max(tokens, o200k_tokens * 0.6)


def _weighed(text: str, weights: tuple[float, ...]) -> float:
    signs = text.encode("utf-8", "surrogatepass").translate(_SIGNS, _LATER_BYTES)
    occurrences = map(signs.count, _ASCII_PATTERNS if text.isascii() else _WEIGHTS)
    return float(sum(map(mul, occurrences, weights, strict=False)))
