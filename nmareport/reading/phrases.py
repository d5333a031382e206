"""Pieces of messages about the data, of bounded length."""

from collections.abc import Iterable, Sequence

from nmareport.shell import quote
from nmareport.words import join, quoted

LISTED = 50  # studies or arms named in one note


def names(items: Iterable[str], limit: int = 10, word: str = "and") -> str:
    return join(map(quoted, items), limit, word)


def bullets(items: Sequence[str], limit: int = 200) -> str:
    shown = list(items) if len(items) <= limit else [*items[:limit], f"and {len(items) - limit:,} more"]
    return "".join(f"\n  {item}" for item in shown)


def option(name: str, value: str) -> str:
    """As it can be pasted into a shell."""
    return f"{name} {quote(value)}"
