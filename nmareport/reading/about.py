"""Reads covariates, risk of bias and indirectness, from the sheet or from a table of trials."""

import difflib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from statistics import fmean

from nmareport.errors import InputError
from nmareport.network.names import name_key, tidy
from nmareport.network.trials import Covariate, Judgement, Level, Network
from nmareport.questions import together
from nmareport.reading import limits
from nmareport.reading.assemble import Assembly
from nmareport.reading.doubts.numbers import CODE, is_far_from
from nmareport.reading.files.table import RawTable
from nmareport.reading.numbers import NumberStyle, UnreadableError, code_key, is_missing, number_in, parse_number
from nmareport.reading.sheet import Record, Sheet, SheetColumn, columns_of
from nmareport.reading.strict.entries import confirming, excluding
from nmareport.reading.survey.vocabulary import RATES_A_RISK, letters, level_named, meaning_of, words_of
from nmareport.safe_csv import unescaped
from nmareport.settings.reading import LEVELS
from nmareport.words import LISTED, join, quoted, quoted_list

MOST_CATEGORIES = 5
_LEVELS: dict[str, Level] = {"low": 1, "moderate": 2, "high": 3}

Cells = dict[str, dict[str, str]]  # by study and treatment


def table_of_trials(tables: Sequence[RawTable]) -> Sheet:
    """Its headers are the first of its fullest rows, at the separator that gives the most columns."""
    found = []
    for table in tables[:1] if tables[0].sheet else (table for table in tables if table.separator != " "):
        with suppress(InputError):
            read = islice(table.rows(), 2 * limits.STUDIES)
            rows = [row._replace(cells=[unescaped(tidy(cell)) for cell in row.cells]) for row in read if any(row.cells)]
            widths = [sum(map(bool, row.cells)) for row in rows[:20]]
            for start in [n for n, width in enumerate(widths) if width >= min(max(widths), 3)][:1]:
                found.append(Sheet(table, columns_of(rows[start].cells), [Record(row) for row in rows[start + 1 :]]))
    if not found or len((best := max(found, key=lambda sheet: len(sheet.columns))).columns) < 2:
        raise InputError("The table of trials needs a column of their names, and one or more about them.")
    return best


class TrialColumns:
    def __init__(self, assembly: Assembly, network: Network, trials: Sheet | None) -> None:
        self.assembly, self.network, self.trials = assembly, network, trials
        self.reading, self.settings = replace(assembly.reading, notes=list(network.notes)), assembly.settings

    def network_with_columns(self) -> Network:
        covariates = tuple(self._covariate(name) for name in dict.fromkeys(self.settings.covariate))
        risk = self._judgement(self.settings.risk_of_bias, "--risk-of-bias")
        indirectness, notes = self._judgement(self.settings.indirectness, "--indirectness"), self.reading.notes
        network = replace(self.network, covariates=covariates, risk_of_bias=risk, indirectness=indirectness)
        return replace(network, notes=tuple(notes))

    def cells(self, name: str, option: str) -> tuple[Sheet, list[SheetColumn], Cells]:
        """Find the column in the table of trials or else in the sheet, where each arm may have one of its own."""
        sheet, layout, studies = self.reading.sheet, self.assembly.layout, self.network.studies.items()
        found = {study: {arm.treatment: "" for arm in arms} for study, arms in studies}
        if self.trials and (self.trials.headed(name) or not sheet.headed(name)):
            column, rows = self.trials.column(name, option), self._rows_of_trials(self.trials)
            found |= {study: dict.fromkeys(found[study], rows[study][column]) for study in found if study in rows}
            return self.trials, [column], found
        fields = self.assembly.candidate.lead.arrangement.arms.items()
        columns = {arm: f.column for arm, own in fields for f in own if arm and name_key(f.stem) == name_key(name)}
        columns = columns or dict.fromkeys((arm.key for arm in layout.arms), sheet.column(name, option))
        if set(columns.values()) & set(layout.leads):
            raise InputError(
                f"{option}: the column {quoted(name)} holds the outcome, so it cannot explain the outcome."
            )
        cells = {column: self.assembly.tests.cells(column) for column in columns.values()}
        for entry in self.assembly.wanted:
            if found.get(entry.study, {}).get(entry.treatment) == "" and entry.arm in columns:
                found[entry.study][entry.treatment] = cells[columns[entry.arm]][entry.record]
        return sheet, list(cells), found

    def _rows_of_trials(self, table: Sheet) -> dict[str, Record]:
        """The column of names is the one that has the most of the network's. A name that it lacks is asked about."""
        known = {code_key(typed): name for typed, name in self.assembly.spellings.studies.items()}
        renamed = {code_key(old): code_key(new) for old, new in self.settings.rename.items()}
        known |= {old: known[new] for old, new in renamed.items() if new in known}
        known = {_bare(typed): name for typed, name in self.assembly.spellings.studies.items()} | known
        years = [column for column in table.columns if meaning_of(column.header).is_plain("year")][:1]
        ways = (
            [" ".join(row[c] for c in (column, *extra)) for row in table.records]
            for extra in ([], years)
            for column in table.columns
        )
        names = max(ways, key=lambda own: len({*map(code_key, own), *map(_bare, own)} & known.keys()))
        studies = [known.get(code_key(name)) or known.get(_bare(name)) for name in names]
        rows: dict[str, Record] = {}
        for study, row in zip(studies, table.records, strict=True):
            if study and rows.setdefault(study, row).row.cells != row.row.cells:
                raise InputError(
                    f"The table of trials has {quoted(study)} twice, in {table.place([rows[study], row])}."
                )
        unmatched, errors = [name for name, study in zip(names, studies, strict=True) if not study], []
        lacking = (study for study in self.network.studies if study not in rows)
        for study in (study for study in lacking if not self.reading.is_confirmed("unlisted", study)):
            near = difflib.get_close_matches(study, unmatched, n=3, cutoff=0.4)
            answers = {f"It is {quoted(name)} there": {"rename": {name: study}} for name in near}
            answers["It is not listed, and has no values"] = confirming("unlisted", [study])
            answers["Leave it out"] = excluding([study])
            errors.append(table.ask(f"The table of trials has no row for {quoted(study)}. Which is it?", answers))
        if errors:
            raise together(errors)
        return rows

    def _covariate(self, name: str) -> Covariate:
        sheet, columns, cells = self.cells(name, "--covariate")
        label, codes = name if columns[1:] else columns[0].label, set(map(code_key, self.settings.missing))
        typed = dict.fromkeys(cell for own in cells.values() for cell in own.values())
        texts = [cell for cell in typed if not is_missing(cell) and code_key(cell) not in codes]
        cells = {s: given for s, own in cells.items() if (given := {t: c for t, c in own.items() if c in texts})}
        words = [cell for cell in texts if number_in(cell) is None]
        are_categories = self.reading.is_confirmed("categories", label)
        if words and words != texts and not are_categories:
            answers = {"It stands for a missing value": {"missing": words}}
            answers[f"The values are categories: {join(texts, MOST_CATEGORIES)}"] = confirming("categories", [label])
            text = f"The covariate {quoted(label)} has text among its numbers: {quoted_list(words)}."
            raise sheet.ask(f"{text} Correct it in the file, or say what it is.", answers, columns=columns)
        for code in (c for c in texts if CODE.fullmatch(c) and not self.reading.is_confirmed("number", c)):
            if is_far_from(number_in(code) or 0, texts):
                answers = {"Yes": {"missing": [code]}, "No, it is a real number": confirming("number", [code])}
                raise sheet.ask(f"Is {code} under {quoted(label)} a code for a missing value?", answers, (), columns)
        covariate = _categories(label, cells) if words or are_categories else self._numbers(label, cells, texts, sheet)
        if len(set(covariate.values.values())) < 2:
            found = "is the same in every trial that has it" if texts else "is empty"
            raise InputError(
                f"The covariate {quoted(label)} {found}, so it cannot explain any difference between trials."
            )
        return covariate

    def _numbers(self, label: str, cells: Cells, texts: list[str], sheet: Sheet) -> Covariate:
        style = NumberStyle.of(["0"], texts, sheet.table.separator)
        try:
            numbers = {study: {t: parse_number(c, style).value for t, c in own.items()} for study, own in cells.items()}
        except UnreadableError as error:
            raise InputError(f"In the covariate {quoted(label)}, {error}. {error.remedy}".strip()) from None
        values: dict[str, float | str] = {}
        for study, own in numbers.items():
            sizes = [arm.size for arm in self.network.studies[study] if arm.treatment in own]
            values[study] = round(fmean(own.values(), sizes if all(sizes) else None), 10)
        return Covariate(label, values)

    def _judgement(self, name: str | None, option: str) -> Judgement | None:
        if name is None:
            return None
        sheet, columns, cells = self.cells(name, option)
        label = name if columns[1:] else columns[0].label
        given = {name_key(value): level for value, level in self.settings.level.items()}
        typed = {study: list(dict.fromkeys(filter(None, own.values()))) or [""] for study, own in cells.items()}
        values = dict.fromkeys(cell for own in typed.values() for cell in own)
        # Under a header such as "Quality", high may mean a low risk.
        is_plain = RATES_A_RISK.fullmatch(letters(label)) or any(
            word in c.lower() for c in values for word in ("risk", "concern")
        )
        levels = {c: given.get(name_key(f"{label}:{c}")) or (level_named(c) if is_plain else "") for c in values}
        if unknown := {c: [study for study in typed if c in typed[study]] for c, level in levels.items() if not level}:
            raise _ask_about_levels(sheet, columns, label, unknown)
        rated = {study: {_LEVELS[levels[cell]] for cell in own} for study, own in typed.items()}
        if mixed := quoted_list((study for study, own in rated.items() if len(own) > 1), LISTED):
            self.reading.note("assumed", f"The rows of {mixed} differ under {quoted(label)}, and the worst was taken.")
        return Judgement(label, {study: max(own) for study, own in rated.items()})


def _bare(name: str) -> str:
    """Return a key that is equal for "Ames 2001" and "Ames et al., 2001"."""
    return " ".join(word for word in words_of(name) if word not in ("et", "al"))


def _categories(label: str, cells: Cells) -> Covariate:
    spelling: dict[str, str] = {}
    own = {study: {spelling.setdefault(name_key(c), c) for c in arms.values()} for study, arms in cells.items()}
    if mixed := [study for study, categories in own.items() if len(categories) > 1]:
        raise InputError(
            f"A category belongs to a whole trial, but {quoted(label)} differs within {quoted_list(mixed)}."
        )
    if len(spelling) > MOST_CATEGORIES:
        text = f"The covariate {quoted(label)} has {len(spelling)} categories ({quoted_list(spelling.values())})"
        raise InputError(f"{text}, and {MOST_CATEGORIES} is the most. Join some of them in a new column.")
    return Covariate(label, {study: categories.pop() for study, categories in own.items()})


def _ask_about_levels(sheet: Sheet, columns: list[SheetColumn], label: str, trials: dict[str, list[str]]) -> InputError:
    """Some reviews number the levels from low to high, and others count the domains that are sound."""
    ordered = sorted((cell for cell in trials if number_in(cell) is not None), key=lambda cell: number_in(cell) or 0)
    ordered = ordered or sorted(filter(level_named, trials), key=lambda cell: _LEVELS[level_named(cell)])
    ways = list(combinations(LEVELS, len(ordered))) if ordered[1:] else []
    answers, errors = {}, []
    for way in (*ways, *(way[::-1] for way in ways)):
        pairs = dict(zip(ordered, way, strict=True)).items()
        words = join(f"{cell} is {level}" for cell, level in pairs)
        answers[f"{words} concern"] = {"level": {f"{label}:{cell}": level for cell, level in pairs}}
    if answers:
        return sheet.ask(
            f"The column {quoted(label)} has {quoted_list(ordered)}. Which is the worst?", answers, columns=columns
        )
    for cell, own in trials.items():
        answers = {level.capitalize(): {"level": {f"{label}:{cell}": level}} for level in LEVELS}
        text = f"The column {quoted(label)} {f'has {quoted(cell)}' if cell else 'is empty'} for {quoted_list(own, 3)}."
        errors.append(sheet.ask(f"{text} Which level is that? Unclear is moderate.", answers, columns=columns))
    return together(errors)
