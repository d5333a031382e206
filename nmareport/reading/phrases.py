"""Pieces of sentences about the data, right for one and many, and of bounded length."""

import re
from collections.abc import Sequence

_LONGEST_QUOTE = 80


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[: _LONGEST_QUOTE - 3]}..."'


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listing(items: Sequence[str], limit: int = 10, last: str = "and", separator: str = ", ") -> str:
    shown = list(items) if len(items) <= limit else [*items[:limit], f"{len(items) - limit:,} more"]
    if len(shown) < 2:
        return "".join(shown)
    before_last = " " if separator == ", " else separator
    return f"{separator.join(shown[:-1])}{before_last}{last} {shown[-1]}"


def bullets(items: Sequence[str], limit: int = 200) -> str:
    shown = list(items) if len(items) <= limit else [*items[:limit], f"and {len(items) - limit:,} more"]
    return "".join(f"\n  {item}" for item in shown)


def option(name: str, value: str) -> str:
    """An option as it can be pasted into a shell."""
    if re.fullmatch(r"\w[\w.=/+-]*", value):
        return f"{name} {value}"
    if re.search(r'["$`\\!]', value):
        return "{} '{}'".format(name, value.replace("'", "'\\''"))
    return f'{name} "{value}"'
