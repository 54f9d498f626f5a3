"""Seeded texts of the kinds that are hard to cut, and the vocabulary that tests can be given."""

import json
import os
import random
from pathlib import Path

import pytest
from ctok import token_count

from cachewright.app.catalog.model import Tokenizer
from cachewright.app.tokens.vocabularies import CTOK_VERSIONS, gemma_path, method_for

SENTENCE = (
    "the refund policy applies when a customer's order ships late and we can't reach them "
    "Support URGENT invoice 2027 within 14 days of payment through each warehouse, unless noted."
)
WORDS = SENTENCE.split()


def prose(size, seed=0, gaps=(" ",) * 14 + ("\n", "\n\n", "\r\n")):
    dice = random.Random(seed)
    return "".join(dice.choice(WORDS) + dice.choice(gaps) for _ in range(size // 4))[:size]


def one_line(size, seed=0):
    return prose(size, seed, gaps=(" ",))


def code(size, seed=0):
    dice = random.Random(seed)
    shapes = ("def {}(self, {}):", "if {} >= {}[12]:", "return {}.{}()", "# {} {}", "}} // {}{}")
    lines = (
        dice.choice(("    ", "\t")) * dice.randint(1, 5)
        + dice.choice(shapes).format(*dice.sample(WORDS, 2))
        for _ in range(size // 12)
    )
    return "\n".join(lines)[:size]


def minified(size, seed=0):
    dice = random.Random(seed)
    rows = [
        {"id": f"{dice.getrandbits(48):x}", dice.choice(WORDS): [dice.random()]}
        for _ in range(size // 30)
    ]
    return json.dumps(rows, separators=(",", ":"))[:size]


def cjk(size, seed=0):
    dice = random.Random(seed)
    parts = [
        "退款政策",
        "适用于",
        "客户的订单",
        "お客様の",
        "ご注文は",
        "サポート",
        "환불 정책",
        "，",
        "。",
        "、",
        "「",
        "」",
    ]
    return "".join(dice.choices(parts, k=size))[:size]


KINDS = (prose, one_line, code, minified, cjk)


def gemma_file():
    path = os.environ.get("CACHEWRIGHT_TEST_GEMMA")
    if not path:
        pytest.skip("CACHEWRIGHT_TEST_GEMMA does not name a Gemma tokenizer.json")
    return Path(path)


def whole_count(tokenizer):
    """The tokenizer itself, with no chunks and no memory."""
    if tokenizer is Tokenizer.GEMMA and not gemma_path().exists():
        gemma_path().symlink_to(gemma_file())
    if version := CTOK_VERSIONS.get(tokenizer):
        return lambda text: token_count(text, version) - token_count("a", version) + 1
    return method_for(tokenizer).count
