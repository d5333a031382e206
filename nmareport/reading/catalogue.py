"""The outcomes that a file holds, in its sheets, its rows and its columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nmareport.errors import InputError, Question
from nmareport.errors import SeveralOutcomesError as SeveralOutcomesError
from nmareport.network.names import name_key
from nmareport.network.trials import Network, Note
from nmareport.outcomes.scales import Measure
from nmareport.reading.files.table import Table
from nmareport.reading.headers.columns import missing_roles
from nmareport.reading.headers.layout import CONTRASTS, Layout
from nmareport.reading.headers.measures import allowed_measures
from nmareport.reading.headers.vocabulary import is_generic, letters
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.locate import Located, Miss
from nmareport.reading.sheets.parts import Parts, parts_of
from nmareport.reading.sheets.presence import contents, has_data
from nmareport.reading.sheets.sheet import Sheet, sheets_of_data
from nmareport.sequences import grouped
from nmareport.settings import Settings


@dataclass(frozen=True)
class Dataset:
    """One outcome's rows and columns."""

    sheet: Sheet
    parts: Parts
    part: str
    layouts: list[Layout]  # several where its events have both totals and person-time

    @property
    def records(self) -> list[Record]:
        return self.parts.rows[self.part]

    def layout(self, measure: Measure | None) -> Layout:
        return next((each for each in self.layouts if measure in allowed_measures(each)), self.layouts[0])


@dataclass(frozen=True)
class Candidate:
    name: str
    sheet: str
    data: Dataset | InputError
    is_default: bool = False  # among the outcomes of its rows
    has_no_name: bool = False  # its header is only `events` or the like
    aliases: tuple[str, ...] = ()

    @property
    def part(self) -> str:
        return self.data.part if isinstance(self.data, Dataset) else ""


@dataclass(frozen=True)
class FoundOutcome:
    name: str  # as --outcome takes it
    sheet: str | None
    data: str = ""  # what its columns hold, in words
    measures: tuple[Measure, ...] = ()
    measure: Measure | None = None  # the default, or the one that a header names; None where the authors must say
    headed: bool = True  # false for counts that are offered although their header does not call them events
    studies: int = 0
    treatments: int = 0
    problem: str = ""  # why it cannot be read as it stands
    filters: dict[str, tuple[str, ...]] = field(default_factory=dict)  # columns for --where, and their values
    settings: dict[str, Any] = field(default_factory=dict)
    questions: tuple[Question, ...] = ()
    treatment_names: tuple[str, ...] = ()
    network: Network | None = None


def candidates_in(tables: Sequence[Table], settings: Settings, notes: list[Note]) -> list[Candidate]:
    sheets = sheets_of_data(tables, settings, notes)
    rename = {name_key(old): new for old, new in settings.rename.items()}
    found = []
    for name, located in sheets.items():
        own = _of_sheet(name, located, rename)
        for each in own:
            stands_for_sheet = len(own) == 1 or (each.is_default and sum(other.is_default for other in own) == 1)
            in_book = name if stands_for_sheet else f"{name}: {each.name}"
            listed = in_book if len(sheets) > 1 else each.name
            aliases = (*each.aliases, each.name, in_book) if name else (*each.aliases, each.name)
            listed = rename.get(name_key(listed), listed)
            has_no_name = each.has_no_name and listed == each.name
            found.append(replace(each, name=listed, aliases=aliases, has_no_name=has_no_name))
    return found


def _of_sheet(name: str, located: Located | Miss, rename: Mapping[str, str]) -> list[Candidate]:
    if isinstance(located, Miss):
        return [Candidate(name, name, located.error)]
    try:
        sheet = Sheet(located)
    except InputError as error:
        return [Candidate(name, name, error)]
    parts = parts_of(sheet, rename)
    found = [each for part in parts.rows for each in _of_rows(name, sheet, parts, part)]
    if found:
        return found
    headers = sheet.headers
    if not sheet.records:
        return [Candidate(name, name, InputError("There are headers, but no data below them."))]
    if not headers.layouts[0].headed:
        return [Candidate(name, name, missing_roles(headers.missing, headers.columns))]
    # Reading its rows will show what is wrong with them.
    whole = Dataset(sheet, Parts({"": sheet.records}, [], set()), "", headers.layouts[:1])
    return [Candidate(name, name, whole, is_default=True)]


def _of_rows(name: str, sheet: Sheet, parts: Parts, part: str) -> list[Candidate]:
    outcomes = _layouts_by_outcome(sheet, parts.rows[part])
    default = _default([layouts[0] for layouts in outcomes], sheet)
    uses = Counter(name_key(layouts[0].leads[0].name) for layouts in outcomes)
    found = []
    for layouts in outcomes:
        lead = layouts[0].leads[0]
        own = lead.name if uses[name_key(lead.name)] == 1 else lead.column.label
        is_default, has_no_name = layouts[0] is default, not lead.tag and is_generic(lead.stem)
        data = Dataset(sheet, parts, part, layouts)
        if not part:
            found.append(Candidate(own, name, data, is_default, has_no_name, aliases=(lead.column.label,)))
        else:
            stands_for_part = is_default and (has_no_name or len(outcomes) == 1)
            found.append(Candidate(part if stands_for_part else f"{part}, {own}", name, data, is_default))
    return found


def _layouts_by_outcome(sheet: Sheet, records: list[Record]) -> list[list[Layout]]:
    """Those that have data. An outcome that has both arms and contrasts is read by its arms."""
    present = [layout for layout in sheet.headers.layouts if has_data(layout, sheet, records)]
    of_arms = {letters(layout.leads[0].tag) for layout in present if layout.form is not CONTRASTS and layout.headed}
    wanted = (each for each in present if each.form is not CONTRASTS or letters(each.leads[0].tag) not in of_arms)
    outcomes = list(grouped(wanted, lambda each: (each.form.lead, *(lead.column for lead in each.leads))).values())
    if len(outcomes) < 2:
        return outcomes
    # Copies, such as netmeta's `event.orig1`, are one outcome.
    return [copies[0] for copies in grouped(outcomes, lambda layouts: contents(layouts[0], records)).values()]


def _default(layouts: list[Layout], sheet: Sheet) -> Layout | None:
    """The only one headed as events, or else the only one headed at all."""
    if layouts[1:] and any(layout.leads[0].stem == "n" for layout in layouts):
        return None  # beside another outcome, `n` and `N` may be the patients analysed and randomised
    headed = [layout for layout in layouts if layout.headed]
    if headed and not headed[0].leads[0].tag and is_generic(headed[0].leads[0].stem):
        headed = [layout for layout in headed if not sheet.is_in_margin(layout.leads[0].column)]
    likeliest = [layout for layout in headed if layout.form.lead == "events"] or headed
    return likeliest[0] if len(likeliest) == 1 else None
