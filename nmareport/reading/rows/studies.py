"""Which study each row belongs to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.network.graph import connected_parts
from nmareport.network.names import name_key
from nmareport.network.trials import Note
from nmareport.reading.headers.columns import Column
from nmareport.reading.headers.layout import CONTRASTS, Layout
from nmareport.reading.headers.matching import Headers
from nmareport.reading.headers.vocabulary import words_of
from nmareport.reading.numbers import is_missing
from nmareport.reading.rows.agreement import Candidates, agreed_names, pair_off, refuse_to_choose
from nmareport.reading.rows.entries import Entry
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet
from nmareport.sequences import filled_down, grouped
from nmareport.settings import option
from nmareport.words import quoted, quoted_list

_DITTO = ('"', "''", "”", "„", "〃", "ditto", "idem", "ibid", "ibid.", "as above", "same as above")


class Studies(NamedTuple):
    header: str | None  # None where each row is a study
    of: dict[Record, str]
    by_id: bool = False  # whether a code vouches for each study's rows


@dataclass(frozen=True)
class StudyRows:
    """The rows that have arms, of every outcome of a sheet, since a study may be named only once among them."""

    sheet: Sheet
    layout: Layout
    records: list[Record]
    part_of: Mapping[Record, str]  # the outcome that each row is of

    def cells(self, parts: Sequence[Column], carried: bool = False) -> list[str]:
        """Several columns are joined. A name may be carried down from a heading that has no arms."""
        everywhere = _joined(parts, self.sheet.records)
        if carried:
            named = [
                (self.part_of.get(r), c.casefold()) for r, c in zip(self.sheet.records, everywhere, strict=True) if c
            ]
            if len(set(named)) == len(named):  # otherwise the gaps are left, to be refused
                everywhere = filled_down(everywhere)
        of = dict(zip(self.sheet.records, everywhere, strict=True))
        return [of[record] for record in self.records]

    def under(self, names: Sequence[str]) -> dict[tuple[str, str], list[Record]]:
        """The rows of each outcome and name, given a name for each row."""
        name_of = dict(zip(self.records, names, strict=True))
        return grouped(self.records, lambda record: (self.part_of[record], name_of[record]))

    def treatments(self, record: Record) -> list[str]:
        cells = (arm.name or record[arm.columns("treatment")[0]] for arm in self.layout.arms)
        return [cell.casefold() for cell in cells if cell]


def study_names(rows: StudyRows, notes: list[Note]) -> Studies:
    headers = rows.sheet.headers
    by_header = {"+".join(column.label for column in parts): parts for parts in _naming_columns(headers)}
    written = {header: rows.cells(parts) for header, parts in by_header.items()}
    written = {header: cells for header, cells in written.items() if any(cells)} or written
    if not written:
        return _one_in_each_row(rows, notes)

    codes = [header for header in written if _is_code(by_header[header])] if len(written) > 1 else []
    row_numbers = [header for header in codes if len(set(written[header])) == len(rows.records)]
    if len(row_numbers) == len(written):
        row_numbers = []
    complete = [cells for header, cells in written.items() if all(cells) and header not in row_numbers]
    candidates: Candidates = {}
    for header in (header for header in written if header not in row_numbers):
        carried = rows.cells(by_header[header], carried=True)
        candidates[header] = carried if all(pair_off(carried, other) for other in complete) else written[header]

    first, *others = candidates.values()
    if not all(pair_off(first, other) for other in others):
        return _by_code(rows, candidates, [header for header in codes if header in candidates])
    header = agreed_names("study", candidates)
    cells = candidates[header]
    if not complete and cells != written[header]:
        _refuse_centred_names(rows, written[header])
        message = "Each study is named once, so a row without a name was read as part of the study above it."
        notes.append(Note("info", message))
    if len(candidates) > 1 and (label := _labels(candidates, header)):
        return _labelled(rows, cells, candidates[label], header, label)
    if row_numbers and rows.layout.wide:
        cells = _trials_apart(rows, cells, written[row_numbers[0]], row_numbers[0], notes)
    if not headers.choices.study and len(candidates) == 1:
        _refuse_mixed_years(rows, header, cells)
    return Studies(header, dict(zip(rows.records, cells, strict=True)), by_id=len(candidates) > 1)


def _naming_columns(headers: Headers) -> list[list[Column]]:
    """Each way to name the studies: by one column, or by several together."""
    if headers.choices.study:
        return [headers.choices.study]
    names = [[column] for column in headers.with_role("study")]
    authors = [[column, *headers.year] for column in headers.with_role("author")]
    return (names or authors) + [[column] for column in headers.with_role("id")]


def _is_code(parts: list[Column]) -> bool:
    words = set(words_of(parts[0].header))
    return bool(words & {"id", "s", "sid", "studyid", "studyn", "no", "nr", "number", "code"})


def _labels(candidates: Candidates, code: str) -> str | None:
    """A column of names, if `code` has none."""

    def has_words(header: str) -> bool:
        return any(map(str.isalpha, "".join(candidates[header])))

    return None if has_words(code) else next(filter(has_words, candidates), None)


def _by_code(rows: StudyRows, candidates: Candidates, codes: list[str]) -> Studies:
    """Where a name and an id differ, as when two trials share an author, the id is the study if it can be."""
    for code in codes:
        rivals = [header for header in candidates if header != code]
        label = _labels(candidates, code) or rivals[0]
        others_agree = all(pair_off(candidates[code], candidates[other]) for other in codes)
        if others_agree and _identifies_trials(rows, candidates[code], candidates[label]):
            return _labelled(rows, candidates[code], candidates[label], code, label)
    refuse_to_choose("study", candidates)


def _identifies_trials(rows: StudyRows, codes: list[str], labels: list[str]) -> bool:
    """Under it each study has two arms or more, no treatment twice, and mostly one name."""
    named: dict[str, set[str]] = defaultdict(set)
    for code, label in zip(codes, labels, strict=True):
        named[code] |= {label.casefold()} - {""}
    if not all(codes) or 2 * sum(len(each) > 1 for each in named.values()) >= max(len(named), 2):
        return False
    uses = Counter(label.casefold() for label in labels)

    def is_trial(code: str, records: list[Record]) -> bool:
        arms = [frozenset(rows.treatments(record)) for record in records]
        is_alone_by_name_too = len(named[code]) == 1 and all(uses[name] == 1 for name in named[code])
        return len(set(arms)) == len(arms) and (len(frozenset().union(*arms)) > 1 or is_alone_by_name_too)

    return all(is_trial(code, records) for (_, code), records in rows.under(codes).items())


def _labelled(rows: StudyRows, codes: list[str], labels: list[str], code_header: str, label_header: str) -> Studies:
    """Each code's first name, with its year or else its code where two trials have the same."""
    name_of: dict[str, str] = {}
    year_of: dict[str, str] = {}
    for record, code, label in zip(rows.records, codes, labels, strict=True):
        name_of[code] = name_of.get(code) or label
        year_of[code] = year_of.get(code) or "".join(record[year] for year in rows.sheet.headers.year)
    name_of = {code: name or code for code, name in name_of.items()}
    for suffix_of in (year_of, {code: f"({code_header} {code})" for code in name_of}):
        uses = Counter(name.casefold() for name in name_of.values())
        name_of = {
            code: f"{name} {suffix_of[code]}" if uses[name.casefold()] > 1 and suffix_of[code] not in name else name
            for code, name in name_of.items()
        }
    studies = {record: name_of[code] for record, code in zip(rows.records, codes, strict=True)}
    return Studies(f"{code_header}, named by {label_header}", studies, by_id=True)


def _trials_apart(rows: StudyRows, labels: list[str], codes: list[str], header: str, notes: list[Note]) -> list[str]:
    """With a comparison and a new id in each row, a name's rows are one trial only if they can be."""
    groups = rows.under(labels)
    shared = [label for (_, label), records in groups.items() if records[1:] and not _could_be_one(rows, records)]
    if not shared:
        return labels
    keys = [code if label in shared else f"named {label}" for code, label in zip(codes, labels, strict=True)]
    message = (
        f"Rows named {quoted_list(shared)} cannot be one trial, and were read as several, by their {quoted(header)}."
    )
    notes.append(Note("info", message))
    return list(_labelled(rows, keys, labels, header, header).of.values())


def _could_be_one(rows: StudyRows, records: list[Record]) -> bool:
    years = {record[year] for record in records for year in rows.sheet.headers.year}
    if rows.layout.form is CONTRASTS:
        arms: list[frozenset[object]] = [frozenset(rows.treatments(record)) for record in records]
    else:
        columns = [[fields[0].column for fields in arm.fields.values()] for arm in rows.layout.arms]
        typed = ([tuple(record[column] for column in arm) for arm in columns] for record in records)
        arms = [frozenset(arm for arm in row if not all(map(is_missing, arm))) for row in typed]
    return len(years - {""}) < 2 and len(set(arms)) == len(arms) and len(connected_parts(arms)) == 1


def _without_gap_marks(column: Column, records: list[Record]) -> list[str]:
    """`NA` or `-` here and there is how programs and people write an empty cell, not the name of one study."""
    cells = ["" if record[column].casefold() in _DITTO else record[column] for record in records]
    runs = Counter(cell for cell, _ in groupby(cells) if is_missing(cell))
    return ["" if runs[cell] > 1 else cell for cell in cells]


def _joined(parts: Sequence[Column], records: list[Record]) -> list[str]:
    """An author and a year as one name. A year need only be on the first of an author's rows."""
    joined: list[str] = []
    previous = None
    for first, *rest in zip(*(_without_gap_marks(column, records) for column in parts), strict=True):
        if first == previous and not any(rest):
            joined.append(joined[-1])
        else:
            rest = [part.removesuffix(".0") for part in rest]  # as pandas writes years that have gaps
            joined.append(first and " ".join([first, *(part for part in rest if part and part not in first.split())]))
        previous = first
    return joined


def _one_in_each_row(rows: StudyRows, notes: list[Note]) -> Studies:
    comment = rows.sheet.headers.comment
    comments = [record[comment] if comment else "" for record in rows.records]
    labels = [text or str(position) for position, text in enumerate(comments, start=1)]
    if not any(comments):
        notes.append(Note("info", "No column names the study, so each row was read as one study, numbered from 1."))
    uses = Counter(label.casefold() for label in labels)
    labels = [name if uses[name.casefold()] == 1 else f"{name} (study {n})" for n, name in enumerate(labels, start=1)]
    header = comment.label if comment and any(comments) else None
    return Studies(header, dict(zip(rows.records, labels, strict=True)))


def refuse_scattered(entries: list[Entry], sheet: Sheet, vouched: Collection[str], notes: list[Note]) -> None:
    """In a file that is grouped by study, a name that comes back with two more arms may be another trial's."""
    runs = defaultdict(list)
    for study, run in groupby(entries, key=lambda entry: entry.study):
        runs[study].append([entry.record for entry in run])
    scattered = {study: each for study, each in runs.items() if each[1:]}
    if 2 * len(scattered) > max(len(runs), 2):
        return
    for study, each in scattered.items():
        if not study or name_key(study) in vouched:
            continue
        place = sheet.place(run[0] for run in each)
        finding = f"The rows of {quoted(study)} start in {place}, apart, in a file otherwise grouped by study."
        if sum(len(run) > 1 for run in each) > 1:
            raise InputError(
                f"{finding} If two trials share this name, give each its own. If it is one trial, "
                f"put its rows together, or say so with {option('--rename', f'{study}={study}')}."
            )
        notes.append(Note("warning", f"{finding} They were read as one trial, since one arm alone is none."))


def _refuse_centred_names(rows: StudyRows, written: list[str]) -> None:
    """Where empty rows part the studies, a name below its study's first row would give that row to the study above."""
    name_of = dict(zip(rows.records, written, strict=True))
    paragraphs = grouped(rows.records, lambda record: record.paragraph).values()
    named = [(each[0], [record for record in each if name_of[record]]) for each in paragraphs]
    low = [record for first, records in named for record in records if record is not first]
    if low and all(len(records) < 2 for _, records in named):
        raise InputError(
            f"Empty rows part the studies, but the name in {rows.sheet.place(low)} is not on its study’s first row. "
            "Type each study’s name on its first row, or on all of its rows."
        )


def _refuse_mixed_years(rows: StudyRows, header: str, studies: list[str]) -> None:
    for column in rows.sheet.headers.year:
        years: dict[str, str] = {}
        for name, record in zip(studies, rows.records, strict=True):
            year = record[column]
            if name and year.isdigit() and years.setdefault(name.casefold(), year) != year:
                raise InputError(
                    f"The study {quoted(name)} has the year {years[name.casefold()]}, and {year} in "
                    f"{rows.sheet.place([record])}. If two trials share a name, tell them apart with "
                    f"{option('--column', f'study={header}+{column.label}')}. If they are one trial, give "
                    f"{option('--column', f'study={header}')}."
                )
