"""JSON as blocks hold it and users read it: in its own key order, and in any script."""

import json


def pretty(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def json_escaped(text: str) -> str:
    """As it stands between the quotes of a JSON string."""
    return json.dumps(text, ensure_ascii=False)[1:-1]
