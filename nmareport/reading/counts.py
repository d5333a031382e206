"""Counts as people write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from nmareport.reading import limits
from nmareport.reading.phrases import quoted

UNCALCULATED = "#UNCALCULATED!"  # stands for a workbook's formula that has no saved value
SPREADSHEET_ERROR = re.compile(rf"#(?:REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|N/A)|{UNCALCULATED}")
_FULL_WIDTH_DIGITS = str.maketrans("０１２３４５６７８９", "0123456789")
_MISSING = frozenset(
    ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "nr", "n.r.", "not reported", "missing", *".-–—?")
)
_PLAIN = re.compile(r"[0-9]+(?:[.,][0-9]*)?(?:[eE][+-]?[0-9]{1,2})?|[.,][0-9]+")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([,. '’])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_ONE_MARK = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING


@dataclass(frozen=True)
class NumberStyle:
    """What a file as a whole says about its points and commas."""

    decimal_comma: bool = False  # possible, as in any file with semicolons
    three_decimals: bool = False  # every count ends in .000

    @classmethod
    def of(cls, counts: Iterable[str], separator: str | None) -> "NumberStyle":
        padded = all(text.endswith((".000", ",000")) for text in counts if not is_missing(text))
        return cls(separator == ";", padded)


def parse_count(text: str, style: NumberStyle) -> int:
    """A whole number. Otherwise a ValueError, whose text follows the name of the count in a sentence."""
    value = int(text) if len(text) < 10 and text.isascii() and text.isdigit() else _number(text, style)
    if value < 0:
        raise ValueError(f"{quoted(text)} is negative")
    if value > limits.COUNT:
        raise ValueError(f"{quoted(text)} is above the limit of {limits.COUNT:,}")
    if value != int(value):
        raise ValueError(f"{quoted(text)} is not a whole number")
    return int(value)


def _number(text: str, style: NumberStyle) -> Decimal:
    if text == UNCALCULATED:
        raise ValueError("is a formula with no saved value: open the workbook in a spreadsheet program and save it")
    sign = -1 if text.startswith(("-", "−")) else 1
    digits = text[1:] if text.startswith(("-", "−", "+")) else text
    digits = digits.translate(_FULL_WIDTH_DIGITS)
    one_mark = _ONE_MARK.fullmatch(digits)
    if one_mark and style.three_decimals:
        digits = digits[:-4]
    elif one_mark and (one_mark[1] == "." or style.decimal_comma):
        raise ValueError(
            f"{quoted(text)} could have decimals or a thousands separator: write a whole number in digits alone"
        )
    elif grouped := _GROUPED.fullmatch(digits):
        digits = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    if len(digits) > 40 or not _PLAIN.fullmatch(digits):
        raise ValueError(f"{quoted(text)} is not a count")
    return sign * Decimal(digits.replace(",", "."))
