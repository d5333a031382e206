"""Further columns that say what a row's numbers are, such as `median`, `SE`, `OR` or a unit."""

from collections.abc import Sequence

from nmareport.errors import InputError
from nmareport.outcomes.scales import SCALES, Measure
from nmareport.reading.headers.layout import BINARY, MEANS, Layout
from nmareport.reading.headers.vocabulary import letters, measure_named, roles_of
from nmareport.reading.numbers import is_missing
from nmareport.reading.rows.entries import Entry
from nmareport.reading.sheets.sheet import Sheet
from nmareport.settings import option
from nmareport.words import quoted, quoted_list

_UNIT_HEADERS = ("unit", "units", "timeunit")
_RANGES = ("iqr", "range")


def refuse_other_statistics(entries: Sequence[Entry], sheet: Sheet, layout: Layout, measure: Measure) -> None:
    """The rows may since have been converted, which the user can say by choosing the leading column."""
    lead = layout.leads[0]
    if layout.form is BINARY or any(field.chosen for field in layout.leads):
        return
    records = list(dict.fromkeys(entry.record for entry in entries if layout.form.lead in entry.cells))
    read = {*sheet.headers.studies, *layout.columns}
    for column in (column for column in sheet.headers.columns if column.header and column not in read):
        cells = {record: record[column] for record in records if not is_missing(record[column])}
        kinds = {letters(cell): cell for cell in cells.values()}
        verdicts = {cell: _is_what_is_read(cell, layout, measure) for cell in set(cells.values())}
        if letters(column.header) in _UNIT_HEADERS and len(kinds) > 1 and measure in ("md", "irr"):
            finding = f"gives several units: {quoted_list(kinds.values(), 10)}"
        elif False in verdicts.values() and None not in verdicts.values() and not sheet.is_in_margin(column):
            others = {record: cell for record, cell in cells.items() if not verdicts[cell]}
            finding = f"says {quoted_list(dict.fromkeys(others.values()), 10, 'or')} in {sheet.place(others)}"
        else:
            continue
        suffix = "" if layout.is_pair else next(arm.suffix for arm in layout.arms if arm.columns(layout.form.lead))
        role = layout.form.lead + suffix
        raise InputError(
            f"The column {quoted(column.label)} {finding}, so the numbers do not all seem to be what --measure "
            f"{measure} needs. Convert them, or keep some rows with {option('--where', f'{column.label}=VALUE')}. "
            f"If they are converted already, say so with {option('--column', f'{role}={lead.column.label}')}."
        )


def _is_what_is_read(cell: str, layout: Layout, measure: Measure) -> bool | None:
    """None if the cell names no statistic."""
    if layout.form is not MEANS:
        named = measure_named(cell)
        return named and SCALES[named] == SCALES[measure]
    if letters(cell) in _RANGES:
        return False
    roles = roles_of(cell) if len(cell) > 1 else ()  # Y and M are yes and male
    if not roles or not set(roles) <= {"mean", "median", "sd", "se", "interval", "variance"}:
        return None
    return "median" not in roles and all(role in layout.arms[0].fields for role in roles)
