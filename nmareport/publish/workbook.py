"""tables.xlsx: each table of the report on a sheet of its own, with one quantity in each column."""

import math
import re
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import xlsxwriter

from nmareport.publish.audience import SCREEN
from nmareport.publish.outline import Outline
from nmareport.publish.sections import Document
from nmareport.publish.tables import Cell, Column, Table
from nmareport.publish.text import plain

HEADING_ROW = 3  # counted from 0: the title, the legend and an empty row come first
_PLAIN_NUMBER = re.compile(r"−?\d[\d,]*(\.\d+)?(%?)")
_LONGEST_SHEET_NAME, _WIDEST_COLUMN = 31, 50

# A value, and its number format. A text has no format.
Shown = tuple[float | str, str]


def workbook(document: Document) -> bytes:
    """A table with a picker has the rows that the PDF shows. A report without tables gives nothing."""
    outline, file = Outline(document), BytesIO()
    tables = [
        block
        for section in document.sections
        for block in section.blocks
        if isinstance(block, Table) and section.audience_of(block) != SCREEN
    ]
    if not tables:
        return b""
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": document.title})
        writer = _SheetWriter(book)
        contents = writer.sheet("Contents", document.title, "Numbers are unrounded where the report gives an interval.")
        contents.set_column(0, 0, 34)
        for row, table in enumerate(tables, HEADING_ROW):
            label = outline.labels.get(table.anchor, "").replace("\u00a0", " ")
            title = f"{label}. {table.title}" if label else table.title
            sheet = writer.sheet(f"{label.removeprefix('Table')} {table.title}", title, _legend(table, outline))
            writer.fill(sheet, _rows_of_pairs(table) if table.league else _rows(table))
            contents.write_url(row, 0, f"internal:'{sheet.name}'!A1", string=sheet.name)
            contents.write_string(row, 1, title)
    return file.getvalue()


def _legend(table: Table, outline: Outline) -> str:
    legend = "Each row is a treatment against a comparator." if table.league else table.legend
    parts = [plain(legend, outline.label)]
    parts += [f"{picker.label}: {picker.options[picker.chosen]}." for picker in table.pickers]
    return " ".join([*parts, table.rows_left_out(len(table.rows))]).strip()


def _rows(table: Table) -> dict[str, list[Shown | None]]:
    """The sheet's columns by their headings. A column of the table gives one for each label that its cells have."""
    columns: dict[str, list[Shown | None]] = {}
    for column, *cells in zip(table.columns, *(row.cells for row in table.rows), strict=False):
        if column.kind != "picture":
            for heading, values in _split(column, cells).items():
                columns[_unused(heading, columns)] = values
    return columns


def _rows_of_pairs(table: Table) -> dict[str, list[Shown | None]]:
    """A league table, with a row for each of its cells."""
    pairs = [
        (row.cells[0], Cell(column.heading), cell)
        for row in table.rows
        for column, cell in zip(table.columns[1:], row.cells[1:], strict=False)
        if cell.text
    ]
    headings = [table.columns[0], Column("Comparator", "name"), Column("Effect")]
    split = (_split(column, cells) for column, *cells in zip(headings, *pairs, strict=False))
    return {heading: values for each in split for heading, values in each.items()}


def _split(column: Column, cells: list[Cell]) -> dict[str, list[Shown | None]]:
    exported = [cell.exported for cell in cells]
    return {
        ": ".join(filter(None, [column.group, column.heading, label])): [
            _shown(values[label], column.kind == "number") if label in values else None for values in exported
        ]
        for label in dict.fromkeys(label for values in exported for label in values) or [""]
    }


def _shown(value: float | str, may_be_number: bool) -> Shown:
    if not isinstance(value, str):
        if not math.isfinite(value):
            return ("infinity" if value > 0 else "−infinity"), ""
        return value, "#,##0" if value == round(value) else "0.00" if abs(value) >= 0.1 else "0.000#"
    if not (may_be_number and (match := _PLAIN_NUMBER.fullmatch(value))):
        return value, ""
    number = float(value.replace("−", "-").replace(",", "").rstrip("%"))
    return number / (100 if match[2] else 1), "#,##0" + re.sub(r"\d", "0", match[1] or "") + match[2]


def _unused(name: str, taken: Mapping[str, Any], longest: int = 1000) -> str:
    """The name, with a number after it if it is taken. Excel does not tell capitals from small letters."""
    known, number, candidate = {each.casefold() for each in taken}, 1, name[:longest].strip()
    while candidate.casefold() in known:
        number += 1
        candidate = f"{name[: longest - 6].strip()} ({number})"
    return candidate


class _SheetWriter:
    """Text is always written as a string, so that a name such as "=A1" is never a formula."""

    def __init__(self, book: Any) -> None:
        self._book = book
        self._title = book.add_format({"bold": True, "font_size": 12})
        self._legend = book.add_format({"text_wrap": True, "valign": "top", "font_color": "#444444"})
        self._heading = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
        self._numbers: dict[str, Any] = {}

    def sheet(self, name: str, title: str, legend: str) -> Any:
        allowed = " ".join(re.sub(r"[\[\]:*?/\\'\"\x00-\x1f]", " ", name).split()) or "Table"
        sheet = self._book.add_worksheet(_unused(allowed, self._book.sheetnames, _LONGEST_SHEET_NAME))
        sheet.write_string(0, 0, title, self._title)
        sheet.merge_range(1, 0, 1, 7, "", self._legend)
        sheet.write_string(1, 0, legend, self._legend)
        sheet.set_row(1, 15 * (1 + len(legend) // 100))
        return sheet

    def fill(self, sheet: Any, columns: Mapping[str, list[Shown | None]]) -> None:
        for position, (heading, values) in enumerate(columns.items()):
            sheet.write_string(HEADING_ROW, position, heading, self._heading)
            width = 14
            for row, (value, form) in ((row, each) for row, each in enumerate(values, HEADING_ROW + 1) if each):
                if isinstance(value, str):
                    sheet.write_string(row, position, value)
                    width = max(width, len(value) + 2)
                else:
                    if form not in self._numbers:
                        self._numbers[form] = self._book.add_format({"num_format": form})
                    sheet.write_number(row, position, value, self._numbers[form])
            sheet.set_column(position, position, min(width, _WIDEST_COLUMN))
        sheet.freeze_panes(HEADING_ROW + 1, 1)
