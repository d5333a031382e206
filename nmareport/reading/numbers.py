"""Numbers as people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from nmareport.network.names import name_key
from nmareport.reading import limits
from nmareport.words import quoted

UNCALCULATED = "#UNCALCULATED!"  # stands for a workbook's formula that has no saved value
SPREADSHEET_ERROR = re.compile(rf"#(?:REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|N/A)|{UNCALCULATED}")
_PLAIN_CHARACTERS = str.maketrans("０１２３４５６７８９．，·−–‐‑﹣－（）／", "0123456789.,.------()/")
_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "nr", "n.r.", "n.d.", "missing", "--", "**", *".-−–—?*"}
    | {"not reported", "not available"}
)
_PLAIN = re.compile(r"[0-9]+(?:[.,][0-9]*)?(?:[eE][+-]?[0-9]{1,2})?|[.,][0-9]+")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([,. '’])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_ONE_MARK = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
_DECIMALS = re.compile(r"[0-9]*([.,])[0-9]+")
_WITH_PERCENTAGE = re.compile(r"(.+?) ?\([0-9.,]+ ?%?\)")
_NUMBER = r"[-+]? ?[0-9]*[.,]?[0-9]+"
_INTERVAL = re.compile(
    rf"[(\[]? ?(?:(?:(?P<level>[89][0-9](?:\.[0-9])?) ?% ?)?Cr?I[ :=,]*)?"
    rf"(?P<lower>{_NUMBER}) ?(?:to|[;,~—-]) ?(?P<upper>{_NUMBER}) ?[)\]]?",
    re.IGNORECASE,
)
_TWO_NUMBERS = re.compile(r"(?P<first>[^(\[±]+?) ?(?:(?:±|\+/-|/) ?(?P<beside>.+)|[(\[](?P<inside>.+)[)\]])")
_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:[.,]0{1,2})?")
_SCIENTIFIC = re.compile(r"[0-9](?:\.[0-9]+)?e\+0[0-9]")
_LONGEST = 80

FRACTIONS = (
    "Percentages must first be turned into numbers of patients, and any 0.5 that was added to zero cells must be "
    "taken out, since the models need no correction."
)


class UnreadableError(ValueError):
    """A cell is not the number that it should be. The error's text follows the number's name in a sentence."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause)
        self.remedy = remedy


class Number(NamedTuple):
    value: float
    rounding: float  # how far the digits written may be from the exact value


class Interval(NamedTuple):
    lower: str
    upper: str
    level: str | None  # in per cent, if the cell says


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


@dataclass(frozen=True)
class NumberStyle:
    """What a table as a whole says about its points and commas."""

    separator: str | None = None
    decimal_marks: frozenset[str] = frozenset()  # seen where they cannot separate thousands, as in 0,5
    three_decimals: bool = False  # every count ends in .000

    @classmethod
    def of(cls, counts: Iterable[str], others: Iterable[str], separator: str | None) -> "NumberStyle":
        padded = all(text.endswith((".000", ",000")) for text in counts if not is_missing(text))
        digits = (_unsigned(text)[1] for text in others)
        marks = {found[1] for text in digits if not _ONE_MARK.fullmatch(text) and (found := _DECIMALS.fullmatch(text))}
        return cls(separator, frozenset(marks), padded)

    def is_decimal(self, mark: str) -> bool | None:
        """Say whether the mark in 1.234 or 1,234 is a decimal mark, or return None if the table does not tell."""
        if self.decimal_marks:
            return {mark} == self.decimal_marks or (False if self.decimal_marks == {"."} else None)
        if mark == ".":
            return None if self.separator in (";", "\t") else True
        return False if self.separator == "," else None


_PLAIN_STYLE = NumberStyle(separator=",")


def parse_count(text: str, style: NumberStyle) -> int:
    if len(text) < 8 and text.isascii() and text.isdigit():
        return int(text)
    sign, digits = _unsigned(found[1] if (found := _WITH_PERCENTAGE.fullmatch(text[:_LONGEST])) else text)
    one_mark = _ONE_MARK.fullmatch(digits)
    if one_mark and style.three_decimals:
        digits = digits[:-4]
    elif one_mark and (one_mark[1] == "." or style.separator == ";"):
        raise UnreadableError(
            f"{quoted(text)} could have decimals or a thousands separator: write a whole number in digits alone",
            FRACTIONS,
        )
    value = sign * _decimal(_ungrouped(digits), text, "count")
    if value < 0:
        raise UnreadableError(f"{quoted(text)} is negative")
    if value > limits.COUNT:
        raise UnreadableError(f"{quoted(text)} is above the limit of {limits.COUNT:,}")
    if value != int(value):
        raise UnreadableError(f"{quoted(text)} is not a whole number", FRACTIONS)
    return int(value)


def parse_number(text: str, style: NumberStyle) -> Number:
    sign, digits = _unsigned(text.removesuffix("%").rstrip())
    one_mark = _ONE_MARK.fullmatch(digits)
    is_decimal = one_mark and style.is_decimal(one_mark[1])
    if one_mark and is_decimal is None:
        raise UnreadableError(
            f"{quoted(text)} could have decimals or a thousands separator",
            "Write numbers without thousands separators, and with one kind of decimal mark; a further 0, as in 1,2340, "
            "shows that a mark is decimal.",
        )
    value = _decimal(digits if is_decimal else _ungrouped(digits), text, "number")
    if value and not limits.SMALLEST_NUMBER <= value <= limits.LARGEST_NUMBER:
        raise UnreadableError(f"{quoted(text)} is beyond the sizes that nmareport reads: change its unit")
    rounding = 10.0 ** int(value.as_tuple().exponent) / 2
    if style.decimal_marks and digits in ("0", "1"):  # a spreadsheet's way to write 0.0 and 1.0
        rounding /= 10
    return Number(float(sign * value), rounding)


@lru_cache(maxsize=2**16)
def number_in(text: str) -> float | None:
    """Return the likely value of a cell, so that cells can be compared before they are checked."""
    if not has_digit(text):
        return None
    with suppress(UnreadableError):
        return parse_count(text, _PLAIN_STYLE)
    return None if (number := decimal_in(text)) is None else number.value


@lru_cache(maxsize=2**16)
def decimal_in(text: str) -> Number | None:
    """Return the likely value of a cell that is no count, with its rounding."""
    with suppress(UnreadableError):
        return parse_number(text, _PLAIN_STYLE)
    return None


def two_parts(text: str) -> tuple[str, str]:
    """Split `12.3 (4.1)`, `12.3 ± 4.1`, `12/100` or `0.82 (0.65 to 1.03)`. Any other text has no second part."""
    if text.isdigit():
        return text, ""
    found = not is_missing(text) and len(text) < _LONGEST and _TWO_NUMBERS.fullmatch(text.translate(_PLAIN_CHARACTERS))
    return (found["first"], (found["beside"] or found["inside"]).strip()) if found else (text, "")


def as_interval(text: str) -> Interval | None:
    found = len(text) < _LONGEST and _INTERVAL.fullmatch(text.translate(_PLAIN_CHARACTERS))
    return Interval(found["lower"].strip(), found["upper"].strip(), found["level"]) if found else None


def as_level(cell: str) -> float | None:
    """Read a confidence level such as 95, 95% or 0.95, in per cent."""
    number = number_in(cell.rstrip("% ")) or 0
    percent = round(100 * number, 6) if number < 1 else number
    return percent if 80 <= percent < 100 else None


def code_key(name: str) -> str:
    """Return a key that is equal for the ways of writing one name or one code."""
    return as_code(name) or name_key(name)


def as_code(name: str) -> str | None:
    """Programs write the code 3 as 3.0 in a column that has gaps, and as 3E+00 in some number formats."""
    key = name_key(name)
    match = _WHOLE_NUMBER.fullmatch(str(float(key)) if _SCIENTIFIC.fullmatch(key) else key)
    return match[1] if match else None


def _unsigned(text: str) -> tuple[int, str]:
    text = text.translate(_PLAIN_CHARACTERS)
    return -1 if text.startswith("-") else 1, text[1:].lstrip() if text.startswith(("-", "+")) else text


def _ungrouped(digits: str) -> str:
    grouped = _GROUPED.fullmatch(digits)
    return f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or ''}" if grouped else digits


def _decimal(digits: str, text: str, noun: str) -> Decimal:
    if text == UNCALCULATED:
        raise UnreadableError(
            "is a formula with no saved value: open the workbook in a spreadsheet program and save it"
        )
    if len(digits) > _LONGEST or not _PLAIN.fullmatch(digits):
        raise UnreadableError(f"{quoted(text)} is not a {noun}", FRACTIONS if noun == "count" and "%" in text else "")
    return Decimal(digits.replace(",", "."))
