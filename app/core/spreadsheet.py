"""Keeping the user's text as text in a spreadsheet."""

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def text_cell(value: object) -> str:
    """A cell that no spreadsheet runs as a formula. Numbers stay numbers, and None is empty."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    risky = value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    return f"'{value}" if risky else value
