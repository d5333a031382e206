"""The survey of one table: its studies, its arms, the columns that could be outcomes, and the rows of each outcome."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.network.names import name_key
from nmareport.reading.layout import given_roles
from nmareport.reading.sheet import Record, Sheet, SheetColumn
from nmareport.reading.survey.arrangement import Arranger
from nmareport.reading.survey.contents import Contents
from nmareport.reading.survey.leads import Lead, LeadFinder
from nmareport.reading.survey.studies import find_studies
from nmareport.reading.survey.vocabulary import meaning_of
from nmareport.sequences import filled_down, grouped
from nmareport.words import quoted

contents_of = lru_cache(maxsize=32)(Contents)
Labels = dict[Record, str]

_LONGEST_IN_A_SAMPLE = 120


class Parts(NamedTuple):
    """A table's rows, divided among its outcomes."""

    rows: dict[str, list[Record]]  # under "" alone, if the rows are not divided
    dividers: list[str]  # what parts them, in words
    columns: list[SheetColumn]  # those among the dividers
    typed: set[str]  # the parts' names before --rename


class Survey:
    """Making one raises a question if the columns of the studies or of the treatments are in doubt."""

    def __init__(self, sheet: Sheet, chosen: Iterable[tuple[str, str]]) -> None:
        self.sheet, self.contents, self.given = sheet, contents_of(sheet), given_roles(sheet, dict(chosen))
        if not self.contents.rows:
            raise InputError("There are headers, but no data below them.")
        self.studies = find_studies(self.contents, self.given)
        arrangements = Arranger(self.contents, self.given, self.studies).arrangements()
        self.arrangement, self.is_wide = arrangements[0], arrangements[-1].is_wide
        self.treatments = [name for name in self.arrangement.names.values() if isinstance(name, SheetColumn)]
        self.rows = [row for row in sheet.records if row.has_any(self.treatments)] or self.contents.rows
        self.trials = list(grouped(self.rows, self.studies.of.__getitem__).values())
        leads = (lead for each in arrangements for lead in LeadFinder(each, self.contents, self.trials).leads())
        self.leads = [e for e in leads if e.arrangement is arrangements[0 if e.role == "estimate" else -1]]

    def sample(self, lead: Lead, column: SheetColumn, rows: Iterable[Record], arm: str = "") -> str:
        """Show one cell with its trial and its arm, as in "Ames 2001, Placebo, 18.2"."""
        row = next((row for row in rows if row in self.contents[column].cells), self.rows[0])
        names = lead.arrangement.names
        treatments = " and ".join(lead.arrangement.treatment(row, key) for key in ([arm] if arm in names else names))
        parts = filter(None, [self.studies.of[row], treatments, row[column]])
        return ", ".join(part[:_LONGEST_IN_A_SAMPLE] for part in parts)

    def parts(self, rename: Mapping[str, str]) -> Parts:
        def renamed(name: str) -> str:
            return rename.get(name_key(name), name)

        def part_of(row: Record) -> str:
            return ", ".join(renamed(labels[row]) for labels in dividers.values() if labels.get(row))

        is_open = self.given.outcome is None
        columns = self._headed("outcome") if self.given.outcome is None else list(self.given.outcome)
        dividers = {f"the column {quoted(column.label)}": self._labels(column) for column in columns}
        for column in self._headed("time") if is_open else ():
            # Trials may differ in length, so times divide only those outcomes that some arm has twice.
            times = self._labels(column)
            arms = grouped(self.rows, lambda r: (part_of(r), self.studies.of[r], *(r[c] for c in self.treatments)))
            if repeated := {key[0] for key, rows in arms.items() if len({times[row] for row in rows}) > 1}:
                dividers[f"the column {quoted(column.label)}"] = {r: times[r] for r in times if part_of(r) in repeated}
                columns.append(column)
        if is_open and not any(len(set(labels.values())) > 1 for labels in dividers.values()):
            dividers |= self._headings() or self._blocks()
        if not dividers:
            return Parts({"": self.sheet.records}, [], [], set())
        groups = grouped(self.sheet.records, lambda row: name_key(renamed(part_of(row)))).values()
        typed = {part_of(rows[0]) for rows in groups}.union(*(labels.values() for labels in dividers.values()))
        return Parts({renamed(part_of(rows[0])): rows for rows in groups}, list(dividers), columns, typed)

    def _headed(self, role: str) -> list[SheetColumn]:
        """Return this role's columns whose values a trial's arms share, unlike BUGSnet's counts under `outcome`."""
        found = []
        for column in (column for column in self.sheet.columns if column not in self.given.columns):
            meaning, values = meaning_of(column.header), self.contents[column]
            names_the_event = meaning.is_plain("events") and column.header[1:] and values.is_text
            if meaning.is_plain(role) or (role == "outcome" and names_the_event):
                uses = list(Counter((self.studies.of[row], cell) for row, cell in values.cells.items()).values())
                is_an_arms = not self.is_wide and values.is_numeric and 2 * uses.count(1) > len(uses)
                is_a_legend = column in self.contents.margin and len(values.cells) < len(self.rows)
                found += [column] * bool(uses and not is_an_arms and not is_a_legend)
        return found

    def _labels(self, column: SheetColumn) -> Labels:
        unit = "" if meaning_of(column.header).role == "outcome" else f"{column.header} "
        return {row: unit * c.isdigit() + (c or "(blank)") for row, c in self.sheet.carried_down(column).items()}

    def _headings(self) -> dict[str, Labels]:
        """A heading is a row with one cell, which is not the name of a study or of an arm."""
        records, arms = self.sheet.records, set(self.rows)

        def heading(row: Record, below: Record) -> str:
            cells = [] if row in arms else [row[column] for column in self.contents.core if row[column]]
            is_a_study = below in self.studies.unnamed or re.search(r"(?:19|20)\d\d", "".join(cells))
            return cells[0] if len(cells) == 1 and not is_a_study else ""

        title = next(filter(None, self.sheet.above), "the first rows")
        headings = filled_down([title, *(heading(*pair) for pair in pairwise(records)), ""])
        labels = dict(zip(records, headings[1:], strict=True))
        return {"the headings between them": labels} if len({labels[row] for row in self.rows}) > 1 else {}

    def _blocks(self) -> dict[str, Labels]:
        starts = [below for above, below in pairwise(self.rows) if below.block > above.block]
        labels = {row: f"table {row.block}" for row in self.sheet.records if starts}
        return {f"the headers, which come again above {self.sheet.place(starts)}": labels} if starts else {}


survey_of = lru_cache(maxsize=64)(Survey)
