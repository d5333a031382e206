"""Which study each row belongs to."""

from collections import Counter
from itertools import groupby

from nmareport.errors import InputError
from nmareport.network.trials import Note
from nmareport.reading.agreement import Candidates, agreed_names, pair_off
from nmareport.reading.body import Record
from nmareport.reading.counts import is_missing
from nmareport.reading.layout import Column
from nmareport.reading.locate import Located
from nmareport.reading.phrases import option, quoted


def study_names(found: Located, records: list[Record], notes: list[Note]) -> tuple[str | None, list[str]]:
    """The header read as the study, or None where each row is one, and a name for each record that has arms."""
    written = _candidates(found, records)
    if not written:
        return None, _row_names(found, records, notes)
    as_written = {header: _with_arms(cells, records) for header, cells in written.items()}
    complete = [cells for cells in as_written.values() if all(cells)]
    with_arms = {}
    for header, cells in written.items():
        filled = _with_arms(_filled_down(cells), records)
        with_arms[header] = filled if all(pair_off(filled, other) for other in complete) else as_written[header]
    header = agreed_names("study", with_arms)
    if not complete and with_arms[header] != as_written[header]:
        message = "Each study is named once, so a row without a name was read as part of the study above it."
        notes.append(Note("info", message))
    if not found.layout.study_parts:
        _refuse_mixed_years(found, header, with_arms[header], [record for record in records if record.has_arms])
    return header, with_arms[header]


def _with_arms(cells: list[str], records: list[Record]) -> list[str]:
    return [cell for cell, record in zip(cells, records, strict=True) if record.has_arms]


def _candidates(found: Located, records: list[Record]) -> Candidates:
    roles = found.layout.others
    if found.layout.study_parts:
        sources = [found.layout.study_parts]
    else:
        named = [[column] for column in roles.get("study", [])]
        named = named or [[column, *roles.get("year", [])[:1]] for column in roles.get("author", [])]
        ids = [[column] for column in roles.get("id", []) if not (named and _numbers_the_rows(column, records))]
        sources = named + ids
    return {"+".join(column.label for column in parts): _joined(parts, records) for parts in sources}


def _numbers_the_rows(column: Column, records: list[Record]) -> bool:
    cells = [record.cells[column.index] for record in records if record.has_arms]
    return len(set(cells)) == len(cells)


def _without_gap_marks(column: Column, records: list[Record]) -> list[str]:
    """`NA` or `-` here and there is how programs and people write an empty cell, not the name of one study."""
    cells = [record.cells[column.index] for record in records]
    runs = Counter(cell for cell, _ in groupby(cells) if is_missing(cell))
    return ["" if runs[cell] > 1 else cell for cell in cells]


def _joined(parts: list[Column], records: list[Record]) -> list[str]:
    """An author and a year as one name. A year need only be on the first of an author's rows."""
    names: list[str] = []
    previous = None
    for first, *rest in zip(*(_without_gap_marks(column, records) for column in parts), strict=True):
        if first == previous and not any(rest):
            names.append(names[-1])
        else:
            names.append(first and " ".join([first, *(part for part in rest if part and part not in first.split())]))
        previous = first
    return names


def _filled_down(cells: list[str]) -> list[str]:
    """Merged cells, and names typed on a study's first row alone. Any other gap is left, to be refused."""
    named = [cell.casefold() for cell in cells if cell]
    if len(set(named)) < len(named):
        return cells
    above = ""
    return [above := cell or above for cell in cells]


def _row_names(found: Located, records: list[Record], notes: list[Note]) -> list[str]:
    comment = found.layout.others.get("comment")
    comments = [record.cells[comment[0].index] if comment else "" for record in records if record.has_arms]
    names = [text or str(position) for position, text in enumerate(comments, start=1)]
    if not any(comments):
        notes.append(Note("info", "No column names the study, so each row was read as one study, numbered from 1."))
    uses = Counter(name.casefold() for name in names)
    return [name if uses[name.casefold()] == 1 else f"{name} (study {n})" for n, name in enumerate(names, start=1)]


def _refuse_mixed_years(found: Located, header: str, names: list[str], records: list[Record]) -> None:
    for column in found.layout.others.get("year", [])[:1]:
        years: dict[str, str] = {}
        for name, record in zip(names, records, strict=True):
            year = record.cells[column.index]
            if name and year.isdigit() and years.setdefault(name.casefold(), year) != year:
                raise InputError(
                    f"The study {quoted(name)} has the year {years[name.casefold()]}, and {year} in "
                    f"{found.table.place([record.number])}. If two trials share a name, tell them apart with "
                    f"{option('--column', f'study={header}+{column.label}')}. If they are one trial, give "
                    f"{option('--column', f'study={header}')}."
                )
