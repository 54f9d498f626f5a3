"""Token counts without the model's own tokenizer."""

from cachewright.app.catalog.model import Tokenizer

_PER_BYTE = {
    Tokenizer.O200K: 0.22,
    Tokenizer.CLAUDE_OLD: 0.26,
    Tokenizer.CLAUDE_NEW: 0.34,
    Tokenizer.GEMMA: 0.25,
}


def estimate(text: str, tokenizer: Tokenizer, sample: int = 0) -> int:
    return round(len(text.encode("utf-8", "replace")) * _PER_BYTE[tokenizer])


def corrected(o200k_tokens: int, text: str, tokenizer: Tokenizer) -> float:
    return o200k_tokens * _PER_BYTE[tokenizer] / _PER_BYTE[Tokenizer.O200K]
