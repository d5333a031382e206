"""What `check`, `plan` and the page show of a file before one outcome is read."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace as changed

from nmareport.errors import Choice, InputError, Question
from nmareport.network.trials import Network
from nmareport.outcomes.scales import Measure
from nmareport.questions import on_top_of
from nmareport.reading.about import MOST_CATEGORIES, TrialColumns
from nmareport.reading.doubts.columns import LayoutMaker
from nmareport.reading.doubts.measures import allowed_measures, forms_of
from nmareport.reading.doubts.vetting import vetted
from nmareport.reading.files.opening import SUFFIXES as SUFFIXES
from nmareport.reading.layout import NAME_ROLES, ROLES, role_key
from nmareport.reading.numbers import is_missing, number_in
from nmareport.reading.read import Data, OpenedData, opened_tables
from nmareport.reading.sheet import Sheet, SheetColumn
from nmareport.reading.strict.selection import RowTests
from nmareport.reading.survey.body import sheets_in
from nmareport.reading.survey.catalogue import Candidate, candidates_in, sure_one, tables_by_sheet, worth_listing
from nmareport.reading.survey.leads import Rank
from nmareport.reading.survey.proposal import contents_of, survey_of
from nmareport.reading.survey.vocabulary import level_named, meaning_of
from nmareport.settings import Settings
from nmareport.words import capitalised

_MOST_VALUES_OF_A_FILTER = 12
_ROWS_SHOWN = 20_000


@dataclass(frozen=True)
class FoundOutcome:
    name: str  # as --outcome takes it
    sheet: str | None
    settings: dict[str, Any]  # those that pick it
    data: str = ""  # what its columns hold, in words
    measures: tuple[Measure, ...] = ()
    measure: Measure | None = None  # the default, or the one that a header names; None where the authors must say
    headed: bool = True  # false where only its values suggest that it is an outcome
    filters: dict[str, tuple[str, ...]] = field(default_factory=dict)  # columns for --where, and their values
    network: Network | None = None  # as it is read in any measure that fits, connected or not
    studies: int = 0
    treatments: int = 0
    treatment_names: tuple[str, ...] = ()
    problem: str = ""  # why it cannot be read as it stands
    questions: tuple[Question, ...] = ()  # their choices have not been vetted, as those of `read_network` are


def find_outcomes(data: Data, settings: Settings | None = None, at_least: int = 1) -> list[FoundOutcome]:
    """List every outcome in `data`, if it has `at_least` so many. An error is raised only if none can be listed yet."""
    opened, settings = OpenedData(data), changed(settings or Settings(), outcome=None)
    try:
        catalogue = opened.catalogue(settings)
        if len(catalogue) == 1 and isinstance(only := next(iter(catalogue.values())), InputError):
            raise only
    except InputError as error:
        raise vetted(error, settings, opened.network, opened.sheets) from None
    found = []
    for sheet, own in catalogue.items():
        if isinstance(own, InputError):
            found.append(FoundOutcome(sheet, sheet, {"sheet": sheet}))
        else:
            is_alone = len(catalogue) == 1 and worth_listing(own) == [sure_one(own)]
            found += [_described(each, {} if is_alone else {"outcome": each.name}) for each in worth_listing(own)]
    return [_tried(opened, settings, each) for each in found if len(found) >= at_least]


def _described(candidate: Candidate, picking: dict[str, Any]) -> FoundOutcome:
    lead, form, survey = candidate.lead, forms_of(candidate.lead)[0], candidate.survey
    tests, filters = RowTests(survey.sheet, survey.trials, ()), {}
    for column in _further_columns(candidate):
        if 1 < len(survey.contents[column].distinct) <= _MOST_VALUES_OF_A_FILTER and not _is_a_year(column):
            cells = tests.cells(column)
            if all(len({cells[row] for row in rows}) == 1 for rows in survey.trials):
                filters[column.label] = tuple(sorted({cells[row] for row in survey.rows} - {""}))
    measures = allowed_measures(lead), lead.measure or form.outcome.default_measure
    found = FoundOutcome(candidate.name, candidate.sheet or None, picking, form.description, *measures)
    return replace(found, headed=lead.rank <= Rank.HINTED, filters=filters)


def _tried(opened: OpenedData, settings: Settings, found: FoundOutcome) -> FoundOutcome:
    """Where the authors have yet to give the measure, one that fits any numbers gives the network's size."""
    known = settings.measure if settings.measure in found.measures else found.measure
    picked = changed(settings, measure=known or ("md" if found.measures else None), **found.settings)
    try:
        network = opened.assembled(picked)[1]
        found = replace(found, network=network, studies=len(network.studies), treatment_names=network.treatments)
        found = replace(found, treatments=len(network.treatments))
        return replace(found, network=opened.network(picked))
    except InputError as error:
        if error.questions and not known and len(found.measures) > 2:  # the question would speak in a guessed measure
            return found
        return replace(found, problem=str(error), questions=tuple(on_top_of(picked, each) for each in error.questions))


def _is_a_year(column: SheetColumn) -> bool:
    return meaning_of(column.header).role == "year"


def _further_columns(candidate: Candidate) -> list[SheetColumn]:
    """Return the columns that hold no names and no outcome's numbers."""
    survey, fields = candidate.survey, (f for own in candidate.lead.arrangement.arms.values() for f in own)
    taken = {*survey.studies.columns, *survey.treatments, *survey.contents.aside, *candidate.parts.columns}
    taken.update(*(lead.columns for lead in survey.leads if lead.rank <= Rank.POSSIBLE))
    taken.update(f.column for f in (*fields, *survey.arrangement.row) if f.role in ROLES and f.meaning.is_known)
    return [column for column in survey.sheet.columns if column.header and (column not in taken or _is_a_year(column))]


class TrialColumn(NamedTuple):
    name: str
    values: tuple[str, ...]
    uses: tuple[str, ...]  # the settings that could name it


def trial_columns(data: Data, settings: Settings) -> list[TrialColumn]:
    """List the columns about the trials of one outcome, in its sheet and in any table of trials."""
    opened, found = OpenedData(data), []
    with suppress(InputError):
        (assembly, network), trials = opened.assembled(settings), opened.trials(settings)
        filters, finder = _described(assembly.candidate, {}).filters, TrialColumns(assembly, network, trials)
        columns = (*_further_columns(assembly.candidate), *(trials.columns if trials else ()))
        for name in dict.fromkeys(column.label for column in columns):
            *_, cells = finder.cells(name, "--covariate")
            own = [{cell for cell in arms.values() if not is_missing(cell)} for arms in cells.values()]
            values, is_of_trials = sorted(set().union(*own)), all(len(each) < 2 for each in own)
            are_numbers = all(number_in(cell) is not None for cell in values)
            are_levels = is_of_trials and (any(map(level_named, values)) or (are_numbers and 0 < len(values) <= 3))
            is_covariate = len(values) > 1 and (are_numbers or (is_of_trials and len(values) <= MOST_CATEGORIES))
            uses = ("where",) * (name in filters) + ("covariate",) * is_covariate
            uses += ("risk_of_bias", "indirectness") * are_levels
            found += [TrialColumn(name, tuple(values), uses)] * bool(uses)
    return found


def check_upload(content: bytes, name: str) -> None:
    """Refuse a file that is of no readable kind or is past a limit, so that it need not be stored."""
    if (tables := opened_tables(content, Path(name).suffix, Settings()))[0].sheet is None:
        sheets_in(tuple(tables))


class GridColumn(NamedTuple):
    number: int
    header: str
    role: str  # in words; empty if it has none
    choices: tuple[Choice, ...]  # the roles that it could be given


class Grid(NamedTuple):
    """A sheet as the user typed it, with the role that is proposed for each column."""

    sheet: str | None
    rows: dict[int, list[str]]  # by their numbers
    header_rows: tuple[int, ...]
    columns: tuple[GridColumn, ...]


def grids(data: Data, settings: Settings) -> list[Grid]:
    """Show every sheet that is not empty, whatever questions are open."""
    opened, found = OpenedData(data), []
    for name, tables in tables_by_sheet(opened.tables(settings)).items():
        sheets: list[Sheet] = []
        rows: dict[int, list[str]] = {}
        with suppress(InputError):
            sheets = sheets_in(tables)
        with suppress(InputError):
            table = sheets[0].table if sheets else tables[:2][-1]
            rows.update((row.number, row.cells) for row in islice(table.rows(), _ROWS_SHOWN) if any(row.cells))
        columns = (c for sheet in sheets for c in _grid_columns(opened, sheet, changed(settings, sheet=name or None)))
        found += [Grid(name or None, rows, sheets[0].header_rows if sheets else (), tuple(columns))] if rows else []
    return found


def _grid_columns(opened: OpenedData, sheet: Sheet, settings: Settings) -> Iterator[GridColumn]:
    roles: dict[SheetColumn | str, str] = {}
    arms = [""]
    with suppress(InputError):  # as many roles are shown as are settled so far
        survey = survey_of(sheet, tuple(settings.column.items()))
        arms, roles = list(survey.arrangement.names), dict.fromkeys(survey.studies.columns, _in_words("study"))
        roles |= {name: _in_words("treatment", arm) for arm, name in survey.arrangement.names.items()}
        listed = [each for each in worth_listing(candidates_in(opened.catalogue(settings))) if each.survey is survey]
        roles |= dict.fromkeys((column for each in listed for column in each.parts.columns), _in_words("outcome"))
        named = [each.lead for each in listed if settings.outcome in (each.name, *each.aliases)]
        for lead in dict.fromkeys(named or [each.lead for each in listed if each.lead.rank <= Rank.HINTED]):
            with suppress(InputError):
                measure = lead.measure or (None if lead.role == "events" else "md")
                for own in LayoutMaker(survey, lead, measure).layout().arms:
                    roles |= {c: _in_words(role, own.key * (not lead.is_pair)) for role, c in own.numbers.items()}
                    if lead.is_pair:
                        roles[own.treatment] = _in_words("comparator" if own.is_baseline else "treatment")
            roles |= {each.column: _in_words(lead.role, arm) for arm, each in lead.fields.items()}
    for column in (column for column in sheet.columns if column.side is None):
        values, choices = contents_of(sheet)[column], []
        others = {key: "" if label == column.label else label for key, label in settings.column.items()}
        for role in ROLES if values.is_numeric else (*NAME_ROLES, "interval") if values.cells else ():
            for arm in arms if role in ("treatment", "events", "total", "person_time", "mean", "sd") else [""]:
                choices.append(Choice(_in_words(role, arm), {"column": others | {role_key(role, arm): column.label}}))
        if column.label in settings.column.values():
            choices.append(Choice("Not used", {"column": others}))
        yield GridColumn(column.index + 1, column.header, roles.get(column, ""), tuple(choices))


def _in_words(role: str, arm: str = "") -> str:
    return capitalised(ROLES[role].removeprefix("the ")) + (f", arm {arm}" if arm else "")
