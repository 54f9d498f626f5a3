"""Texts that say the same and are spelled differently, which a cache does not forgive."""

import re
import unicodedata

INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f\ufeff]")
_JSON_KEY = re.compile(r"""([\w$-]+)\\?["']\s*:""")


def squeezed(text: str) -> str:
    """Without whitespace and invisible characters, and with accents composed."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", INVISIBLE.sub("", text))
    return "".join(text.split())


def keys_reordered(old: str, new: str) -> bool:
    if len(old) != len(new) or ('":' not in new and "':" not in new):
        return False
    return _JSON_KEY.findall(old) != _JSON_KEY.findall(new) and sorted(old) == sorted(new)
