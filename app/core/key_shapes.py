"""What a provider's key looks like, and what stands in its place once removed."""

import re

REMOVED = "[key removed]"
KEY_SHAPED = re.compile(
    r"\b(?:sk-(?=[a-z_-]{0,200}+[\dA-Z*])[\w*-]{20,}|AIza[\w-]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|ABSK[\w+/=]{30,}|ya29\.[\w.-]{20,})",
    re.ASCII,
)
