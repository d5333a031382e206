"""Lists the outcomes that a file may hold, in its sheets, its tables, its rows and its columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nmareport.errors import InputError, UnknownName
from nmareport.network.names import find_name, name_key
from nmareport.reading.files.table import RawTable
from nmareport.reading.layout import MEDIANS
from nmareport.reading.sheet import Record, Sheet
from nmareport.reading.survey.body import sheets_in
from nmareport.reading.survey.headers import find_headers
from nmareport.reading.survey.leads import Lead, Rank
from nmareport.reading.survey.proposal import Parts, Survey, survey_of
from nmareport.reading.survey.vocabulary import meaning_of
from nmareport.sequences import grouped
from nmareport.settings import Settings

_SIZES = ("total", "person_time", "non_events")


@dataclass(frozen=True, eq=False)
class Candidate:
    """Some rows and columns that could be an outcome."""

    sheet: str
    survey: Survey
    parts: Parts
    part: str
    records: list[Record]
    lead: Lead
    name: str  # as --outcome takes it
    aliases: tuple[str, ...]


Catalogue = dict[str, list[Candidate] | InputError]  # by sheet, whose name is "" in a file that has none


def tables_by_sheet(tables: Sequence[RawTable], typed: str | None = None) -> dict[str, tuple[RawTable, ...]]:
    sheets: dict[str, tuple[RawTable, ...]] = {table.sheet: (table,) for table in tables if table.sheet is not None}
    if typed is None:
        return sheets or {"": tuple(tables)}
    if not sheets:
        raise InputError("--sheet picks a sheet of a workbook, and these data are not one.")
    return {(name := find_name(typed, sheets, "--sheet")): sheets[name]}


def catalogue_of(tables: Sequence[RawTable], settings: Settings) -> Catalogue:
    """A sheet that seems to hold data but cannot be surveyed yet has its error in place of its candidates."""
    found: Catalogue = {}
    likely = []
    for name, own in tables_by_sheet(tables, settings.sheet).items():
        try:
            if name != settings.trials and (sheets := sheets_in(own)):
                found[name] = candidates = _of_sheet(name, sheets, settings)
                likely += [name] * any(each.lead.rank < Rank.UNLIKELY for each in candidates)
        except InputError as error:
            found[name], headers = error, find_headers(own)
            roles = {meaning_of(each).role for each in headers.typed} if headers and headers.merit.has_roles else set()
            likely += [name] * bool(roles & {"events", "mean", "estimate", "treatment"})
    if not found:
        raise InputError("The file has no data: no row of headers was found above columns of numbers.")
    found = {name: found[name] for name in likely or found}
    return {name: _listed(own, settings, len(found)) if isinstance(own, list) else own for name, own in found.items()}


def candidates_in(catalogue: Catalogue) -> list[Candidate]:
    return [each for own in catalogue.values() if isinstance(own, list) for each in own]


def _of_sheet(name: str, sheets: list[Sheet], settings: Settings) -> list[Candidate]:
    """Of tables side by side, only those count that have the columns which the user named."""
    surveys = []
    for sheet in sheets:
        try:
            surveys.append(survey_of(sheet, tuple(settings.column.items())))
        except UnknownName:
            if sheet is sheets[-1] and not surveys:
                raise
    rename = {name_key(old): new for old, new in settings.rename.items()}
    if found := [each for own in surveys for each in _of_table(name, own, own.parts(rename), len(surveys))]:
        return found
    has_medians = any(meaning_of(column.header).role == "median" for column in sheets[0].columns)
    raise InputError(
        "No column holds an outcome: events with each arm’s number of patients (percentages will not do), means "
        f"with their SDs, or effects with their errors. {sheets[0].headers_are()}{f' {MEDIANS}' * has_medians}"
    )


def _of_table(sheet: str, survey: Survey, parts: Parts, tables: int) -> Iterator[Candidate]:
    for part, rows in parts.rows.items():
        leads = [lead for lead in survey.leads if lead.first.column not in parts.columns]
        leads = [e for e in leads if not part or any(f.values.numbers.keys() & rows for f in e.fields.values())]
        default, prefix = _sure_lead(leads), ", ".join(filter(None, [survey.sheet.title * (tables > 1), part]))
        is_alone = sum(lead.rank < Rank.UNLIKELY for lead in leads) == 1
        # An answer may divide the rows further, so an outcome is also found by any name that it had before.
        earlier = [", ".join(prefix.split(", ")[: end + 1]) for end in range(prefix.count(", ") + 1) if prefix]
        for lead in leads:
            stands_for_rows = prefix and lead is default and (lead.has_no_name or is_alone)
            name = prefix if stands_for_rows else ", ".join(filter(None, [prefix, lead.name]))
            own = (lead.name, lead.first.stem, lead.first.column.label, lead.first.meaning.tag)
            aliases = (*own, *earlier, *(f"{each}, {name}" for each in earlier for name in own))
            yield Candidate(sheet, survey, parts, part, rows, lead, name, aliases)


def _listed(candidates: list[Candidate], settings: Settings, sheets: int) -> list[Candidate]:
    """Give each candidate the name under which the file lists it."""
    rename = {name_key(old): new for old, new in settings.rename.items()}
    default, listed = sure_one(candidates), []
    for each in candidates:
        in_book = each.sheet if each is default or not candidates[1:] else f"{each.sheet}: {each.name}"
        name = in_book if sheets > 1 else each.name
        new = next((rename[key] for key in map(name_key, (name, each.name, in_book)) if key in rename), name)
        aliases = (*each.aliases, each.name, in_book, f"{each.sheet}: {each.lead.name}")
        listed.append(replace(each, name=new, aliases=aliases))
    return listed


def sure_one(candidates: Sequence[Candidate]) -> Candidate | None:
    """Return the one that may be read without a question. There is none among several groups of rows."""
    lead = _sure_lead([each.lead for each in candidates]) if len(by_rows(candidates)) == 1 else None
    return next((each for each in candidates if each.lead is lead), None)


def _sure_lead(leads: Sequence[Lead]) -> Lead | None:
    """Every word of its header is known, and no other column could be the same thing."""
    stand_ins = [lead.effects.first for lead in leads if lead.effects]
    live = [e for e in leads if e.rank < Rank.UNLIKELY and not (e.role == "estimate" and e.first in stand_ins)]
    counts = [lead for lead in live if lead.role == "events" and lead.rank <= Rank.HINTED]
    counts = [lead for lead in counts if lead.first.stem[1:] or lead.first.stem in "rn" or not counts[1:]] or counts
    others = [lead for lead in live if lead.role != "events"]
    # Counts come before means and effects, unless those are given for far more rows.
    most = max((len(lead.first.values.numbers) for lead in others if lead.rank <= Rank.HINTED), default=0)
    rivals = counts if any(2 * len(lead.first.values.numbers) >= most for lead in counts) else counts + others
    if len(rivals) != 1 or (lead := rivals[0]).rank > Rank.KNOWN:
        return None
    # One letter can mean many things: `d` is deaths in Stata and a dose elsewhere, and `n` beside `N` may be those
    # analysed. Only `r` beside `t` is a program's layout. And without a total, "Cases" may itself be the total.
    headers = {lead.first.stem, *(getattr(name, "header", "") for name in lead.arrangement.names.values())}
    has_no_size = lead.role == "events" and all(each.role not in _SIZES for each in lead.beside())
    is_weak = lead.rank == Rank.KNOWN and (has_no_size or (len(lead.first.stem) == 1 and headers != {"r", "t"}))
    return None if is_weak and any(e is not lead and (e.role == lead.role or "n" in headers) for e in live) else lead


def by_rows(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    return list(grouped(candidates, lambda each: (each.survey, each.part)).values())


def worth_listing(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Leave out the unlikely ones, and the estimates of an outcome that is surely read by its arms."""
    sure = filter(None, map(sure_one, by_rows(candidates)))
    stand_ins = [(each.part, each.lead.effects.first) for each in sure if each.lead.effects]
    kept = [e for e in candidates if e.lead.rank < Rank.UNLIKELY and (e.part, e.lead.first) not in stand_ins]
    return kept or list(candidates)
