"""Writes CSV in which no text can run as a spreadsheet's formula, and restores such text when it is read."""

import csv
import io
import re
from collections.abc import Iterable

# A cell also starts after a semicolon or a line break, where the spreadsheet splits at semicolons. Apostrophes
# already there get one more, so that `unescaped` is an exact inverse.
_FORMULA_START = re.compile(r"(^|[;\n])(?='*\s*[=+@-])")
_ESCAPE = re.compile(r"(^|[;\n])'(?='*\s*[=+@-])")


def escaped(text: str) -> str:
    return _FORMULA_START.sub(r"\1'", text)


def unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "'" in text else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Return the rows as CSV. Numbers are written in full, and None as an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return escaped(value.replace("\r", "\n")) if isinstance(value, str) else value
