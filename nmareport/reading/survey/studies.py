"""Finds the study that each row belongs to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from nmareport.errors import InputError
from nmareport.reading.layout import Given
from nmareport.reading.numbers import is_missing
from nmareport.reading.sheet import Record, SheetColumn, filled_if_typed_once, giving
from nmareport.reading.survey.contents import Contents, has_words, mostly, pair_off
from nmareport.reading.survey.vocabulary import WORDS_OF_A_CODE, YEAR, is_background, meaning_of, words_of
from nmareport.reading.survey.winbugs import COMMENT
from nmareport.sequences import grouped
from nmareport.words import count, quoted

_DITTO = ('"', "''", "”", "„", "〃", "ditto", "idem", "ibid", "ibid.", "as above", "same as above")


@dataclass(frozen=True)
class Studies:
    of: dict[Record, str]
    columns: list[SheetColumn] = field(default_factory=list)  # the name's first; none where each row is a study
    header: str = ""  # the columns, in words
    unnamed: frozenset[Record] = frozenset()  # rows that took their name from the row above
    by_code: bool = False  # whether a second column vouches for each study's rows
    namesakes: tuple[str, ...] = ()  # names that only a code tells apart
    numbering: SheetColumn | None = None  # a code that is new on every row


class _Naming:
    """One way to name the studies: by one column, or by an author and a year together."""

    def __init__(self, contents: Contents, columns: Sequence[SheetColumn]) -> None:
        typed = dict(zip(contents.sheet.records, _joined(columns, contents.sheet.records), strict=True))
        of = dict(zip(typed, filled_if_typed_once(list(typed.values())), strict=True))
        unnamed = frozenset(row for row in of if of[row] and not typed[row])
        self.column, self.studies = columns[0], Studies(of, list(columns), "+".join(c.label for c in columns), unnamed)
        self.cells, self.typed = [of[row] for row in contents.rows], [typed[row] for row in contents.rows]
        self.is_code = bool(WORDS_OF_A_CODE & set(words_of(self.column.header))) or not has_words(self.cells)
        self.runs = [len(list(run)) for _, run in groupby(self.cells)]
        self.is_unique, self.has_runs = len(set(self.cells)) == len(self.cells), mostly((n > 1 for n in self.runs), 0.5)


def find_studies(contents: Contents, given: Given) -> Studies:
    """Name each row's study, or ask which column does."""
    if given.study is not None:
        return _Naming(contents, given.study).studies if given.study else _one_in_each_row(contents)
    free = [c for c in contents.sheet.columns if c not in given.columns | contents.aside and contents[c].cells]
    roles = ("study", "id", "author", "year")
    names, codes, authors, years = ([c for c in free if meaning_of(c.header).is_plain(role)] for role in roles)
    ways = [[column] for column in names] or [[column, *years[:1]] for column in authors]
    known = [_Naming(contents, columns) for columns in (*ways, *([column] for column in codes))]
    if known[1:]:
        return _reconciled(contents, known, years[:1])
    if not ways and (not known or known[0].is_unique) and not contents.sheet.headed(COMMENT):
        # An `id` may only number the rows, beside a column that groups them.
        others = [each for each in _possible(contents, free) if each.has_runs or not known]
        if others := [each for each in others if each.column not in codes]:
            raise _which_column(contents, [*others, *known], may_be_none=not known)
    if known and years and years[0] not in known[0].studies.columns:
        _ask_about_years(contents, known[0].studies, years[0])
    return known[0].studies if known else _one_in_each_row(contents)


def _possible(contents: Contents, columns: list[SheetColumn]) -> list[_Naming]:
    """Return the columns of names, and of codes that come in runs, the likeliest first."""
    found = {}
    for column in (column for column in columns if column.header):
        naming, values, role = _Naming(contents, [column]), contents[column], meaning_of(column.header).role
        is_hinted, names_arms = role in ("study", "id", "author"), role in ("treatment", "group", "comparator")
        is_a_name = values.is_text and not is_background(column.header) and not names_arms
        is_a_code = values.is_whole and naming.has_runs and len(naming.runs) == len(values.distinct) > 1 and not role
        if is_hinted or is_a_name or is_a_code:
            has_years = is_a_name and mostly(map(YEAR.search, values.distinct), 0.5)
            found[naming] = (not is_hinted, not has_years, not naming.has_runs, -len(values.distinct))
    return sorted(found, key=found.__getitem__)


def _which_column(contents: Contents, namings: Sequence[_Naming], may_be_none: bool = False) -> InputError:
    answers = {}
    for each in namings:
        label = f"{each.studies.header}: {contents[each.column].sample} ({count(len(set(each.cells)), 'trial')})"
        answers[label] = giving({"study": each.studies.columns})
    answers |= {"None: each row is a whole trial": giving({"study": []})} if may_be_none else {}
    columns = [each.column for each in namings]
    return contents.sheet.ask("Which column says what trial a row belongs to?", answers, columns=columns)


def _reconciled(contents: Contents, known: list[_Naming], years: list[SheetColumn]) -> Studies:
    """Of a code and a name, the code tells the studies apart and the name labels them."""
    named = max(known, key=lambda each: (has_words(each.cells), not each.is_code))
    # A code that is new on every row may only number the rows, and then a year must tell namesakes apart.
    numbering = [each for each in known if each.is_code and each.is_unique and not named.is_unique]
    others = [each for each in known if each is not named and each not in numbering]
    by_name = _Naming(contents, list(dict.fromkeys([*named.studies.columns, *years]))) if numbering else named
    code = min((each for each in others if each.is_code), key=lambda each: each.typed.count(""), default=by_name)
    rows = grouped(zip(code.cells, named.typed, contents.rows, strict=True), lambda row: row[0])
    has_one_name = mostly((len({name.casefold() for _, name, _ in own} - {""}) < 2 for own in rows.values()), 0.6)
    if not has_one_name or not all(pair_off(code.typed, other.typed) for other in others):
        raise _which_column(contents, known)
    # Each code is called by its first name, with its year or else the code itself where two have the same.
    name_of = {key: next((name for _, name, _ in own if name), key) for key, own in rows.items()}
    year_of = {key: next((row[y] for *_, row in own for y in years if row[y]), "") for key, own in rows.items()}
    for suffix_of in (year_of, {key: f"({code.studies.header} {key})" for key in rows}):
        uses = Counter(name.casefold() for name in name_of.values())
        shared = {key: name for key, name in name_of.items() if uses[name.casefold()] > 1}
        name_of |= {key: f"{name} {suffix_of[key]}" for key, name in shared.items() if suffix_of[key] not in name}
    of = {row: name_of.get(key, key) if key else named.studies.of[row] for row, key in code.studies.of.items()}
    columns = list(dict.fromkeys([*named.studies.columns, code.column]))
    namesakes = tuple(name_of[key] for key in shared)
    header = named.studies.header if code is by_name else f"{code.studies.header}, named by {named.studies.header}"
    row_code = numbering[0].column if numbering else None
    return Studies(of, columns, header, code.studies.unnamed, code is not by_name, namesakes, row_code)


def _ask_about_years(contents: Contents, studies: Studies, year: SheetColumn) -> None:
    first: dict[str, Record] = {}
    for row in (row for row in contents.rows if studies.of[row] and row[year].isdigit()):
        if (other := first.setdefault(studies.of[row].casefold(), row))[year] != row[year]:
            text = f"{quoted(studies.of[row])} has the years {other[year]} and {row[year]}. Is that one trial or two?"
            answers = {"Two: the year tells them apart": giving({"study": [*studies.columns, year]})}
            answers["One: the year makes no difference"] = giving({"study": studies.columns})
            raise contents.sheet.ask(text, answers, [other, row], [year])


def _one_in_each_row(contents: Contents) -> Studies:
    comment = contents.sheet.headed(COMMENT)
    names = [(comment and row[comment]) or str(number) for number, row in enumerate(contents.rows, start=1)]
    uses = Counter(name.casefold() for name in names)
    names = [name if uses[name.casefold()] == 1 else f"{name} (study {n})" for n, name in enumerate(names, start=1)]
    of = dict.fromkeys(contents.sheet.records, "") | dict(zip(contents.rows, names, strict=True))
    return Studies(of, header=COMMENT if comment and contents[comment].cells else "")


def _joined(columns: Sequence[SheetColumn], records: list[Record]) -> list[str]:
    """Join an author and a year into one name. The year need only be on the first of an author's rows."""
    joined: list[str] = []
    previous = None
    for first, *rest in zip(*(_without_gap_marks(column, records) for column in columns), strict=True):
        if first == previous and not any(rest):
            joined.append(joined[-1])
        else:
            rest = [part.removesuffix(".0") for part in rest]  # as pandas writes years that have gaps
            joined.append(first and " ".join([first, *(part for part in rest if part and part not in first.split())]))
        previous = first
    return joined


def _without_gap_marks(column: SheetColumn, records: list[Record]) -> list[str]:
    """`NA` or `-` here and there is how programs and people write an empty cell, and not the name of one study."""
    cells = ["" if record[column].casefold() in _DITTO else record[column] for record in records]
    runs = Counter(cell for cell, _ in groupby(cells) if is_missing(cell))
    return ["" if runs[cell] > 1 else cell for cell in cells]
