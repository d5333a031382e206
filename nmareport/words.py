"""Helpers for English sentences that read correctly for none, one or many things."""

import difflib
import re
from collections.abc import Iterable, Sequence

_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_SPELLED = {str(number): word for number, word in enumerate(_NUMBERS.split(), 1)}
_IRREGULAR = {"study": "studies", "analysis": "analyses"}
_LONGEST_QUOTE = 80
LISTED = 50  # the most studies or arms that one note names


def count(number: int, noun: str) -> str:
    """Write a number with its noun, as in "no study", "1 study" and "1,200 studies"."""
    if number < 2:
        return f"{number or 'no'} {noun}"
    return f"{number:,} {plural(noun)}"


def plural(noun: str) -> str:
    *qualifiers, head = noun.split(" ")
    return " ".join([*qualifiers, _IRREGULAR.get(head, head + "s")])


def agree(number: int, one: str, many: str) -> str:
    return one if number <= 1 else many


def every(number: int, noun: str) -> str:
    """Speak of all of some things, as in "the only prior", "both priors" and "all 12 priors"."""
    if number == 1:
        return f"the only {noun}"
    return f"both {plural(noun)}" if number == 2 else f"all {count(number, noun)}"


def join(items: Iterable[str], limit: int | None = None, word: str = "and") -> str:
    """List the items as "a, b and c", or if there are more than the `limit`, "a, b and 5 others"."""
    names = list(items)
    if limit is not None and len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit:,} others"]
    if len(names) < 2:
        return "".join(names)
    if any(", " in re.sub(r"\([^()]*\)", "", name) for name in names):  # commas would not show where an item ends
        return f"{'; '.join(names[:-1])}; {word} {names[-1]}"
    return f"{', '.join(names[:-1])} {word} {names[-1]}"


def quoted(text: str) -> str:
    """Put the user's own text in quotation marks for a message, and shorten it if it is long."""
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[: _LONGEST_QUOTE - 3]}..."'


def quoted_list(names: Iterable[str], limit: int = 10, word: str = "and") -> str:
    return join(map(quoted, names), limit, word)


def bullets(items: Sequence[str], limit: int = 200) -> str:
    """Put each item on an indented line of its own, to follow a colon in a message."""
    shown = list(items) if len(items) <= limit else [*items[:limit], f"and {len(items) - limit:,} more"]
    return "".join(f"\n  {item}" for item in shown)


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """Return a question that offers the nearest names, or "" if none is near."""
    known = {name.casefold(): name for name in names}
    close = difflib.get_close_matches(typed.strip().casefold(), known, n=3)
    return f"Did you mean {join((quoted(known[match]) for match in close), word='or')}?" if close else ""


def capitalised(text: str) -> str:
    """Start the report's own words with a capital. It must not be used on a treatment's name."""
    return text[:1].upper() + text[1:]


def opening(text: str) -> str:
    """Make the text fit to start a sentence, with a capital and with a small number spelled out."""
    number, space, rest = text.partition(" ")
    return capitalised(_SPELLED.get(number, number) + space + rest)


def sentence(text: str) -> str:
    return text if text.rstrip().endswith((".", "?", "!")) else f"{text.rstrip()}."
