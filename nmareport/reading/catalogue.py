"""The outcomes that a file holds, in its sheets, its rows and its columns, and picking one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from nmareport.errors import InputError, UnknownName
from nmareport.network.names import name_key
from nmareport.network.trials import Note
from nmareport.outcomes.scales import Measure
from nmareport.reading.files.table import Table
from nmareport.reading.headers.columns import missing_roles
from nmareport.reading.headers.layout import CONTRASTS, MEANS, Layout
from nmareport.reading.headers.measures import allowed_measures
from nmareport.reading.headers.vocabulary import is_generic, letters
from nmareport.reading.rows.selection import meets_conditions
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.locate import Located, Miss
from nmareport.reading.sheets.presence import contents, has_data
from nmareport.reading.sheets.sheet import Parts, Sheet, sheets_of_data
from nmareport.settings import Settings, option
from nmareport.words import count, did_you_mean, join, quoted, quoted_list

_NAMES_SHOWN = 30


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


class SeveralOutcomesError(InputError):
    """The file has several outcomes, and none was picked."""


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
    parts = sheet.parts(rename)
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
    records = parts.rows[part]
    present = [layout for layout in sheet.headers.layouts if has_data(layout, sheet, records)]
    of_arms = {letters(layout.leads[0].tag) for layout in present if layout.form is not CONTRASTS and layout.headed}
    by_lead: dict[object, list[Layout]] = defaultdict(list)
    for layout in present:
        if layout.form is not CONTRASTS or letters(layout.leads[0].tag) not in of_arms:
            by_lead[layout.form.lead, *(field.column for field in layout.leads)].append(layout)
    groups = list(by_lead.values())
    if len(groups) > 1:  # copies, such as netmeta's `event.orig1`, are one outcome
        groups = list({contents(group[0], records): group for group in reversed(groups)}.values())
        groups.sort(key=lambda group: present.index(group[0]))
    default = _default([group[0] for group in groups], sheet)
    uses = Counter(name_key(group[0].leads[0].name) for group in groups)
    found = []
    for group in groups:
        lead = group[0].leads[0]
        own = lead.name if uses[name_key(lead.name)] == 1 else lead.column.label
        is_default, has_no_name = group[0] is default, not lead.tag and is_generic(lead.stem)
        full = part if part and is_default and (has_no_name or len(groups) == 1) else f"{part}, {own}" if part else own
        aliases = () if part else (lead.column.label,)
        found.append(
            Candidate(full, name, Dataset(sheet, parts, part, group), is_default, has_no_name and not part, aliases)
        )
    return found


def _default(layouts: list[Layout], sheet: Sheet) -> Layout | None:
    """The only one headed as events, or else the only one headed at all."""
    if layouts[1:] and any(layout.leads[0].stem == "n" for layout in layouts):
        return None  # beside another outcome, `n` and `N` may be the patients analysed and randomised
    headed = [layout for layout in layouts if layout.headed]
    if headed and not headed[0].leads[0].tag and is_generic(headed[0].leads[0].stem):
        headed = [layout for layout in headed if not sheet.is_in_margin(layout.leads[0].column)]
    likeliest = [layout for layout in headed if layout.form.lead == "events"] or headed
    return likeliest[0] if len(likeliest) == 1 else None


def pick(candidates: list[Candidate], settings: Settings, notes: list[Note]) -> Candidate:
    if settings.outcome is not None and (named := _named(candidates, settings.outcome)):
        plain = [each.name for each in candidates if each.has_no_name and each.is_default]
        if plain and not _is_headed(named):
            message = f"The events were read from the column {quoted(named.name)}, not from {quoted_list(plain)}."
            notes.append(Note("info", message))
        return named
    possible = _narrowed(candidates, settings)
    rows = {(each.sheet, each.data.part if isinstance(each.data, Dataset) else "") for each in possible}
    defaults = [each for each in possible if each.is_default or not isinstance(each.data, Dataset)]
    if len(possible) == 1 and len(candidates) > 1 and _is_headed(possible[0]):
        defaults = possible
    default = defaults[0] if len(rows) == len(defaults) == 1 else None
    if default and len(candidates) == 1:
        if settings.outcome and isinstance(default.data, Dataset) and default.data.part:
            message = f"The file’s one outcome, {quoted(default.name)}, is called {quoted(settings.outcome)} here."
            notes.append(Note("info", message))
        return default
    if settings.outcome is not None:
        hint = did_you_mean(settings.outcome, [each.name for each in candidates])
        are_words = default and default.has_no_name and not hint and len(possible) == len(candidates)
        if not are_words:
            raise _unknown(settings.outcome, hint, candidates, default)
    if not default:
        raise SeveralOutcomesError(_which_one(candidates, settings.measure))
    others = [each.name for each in candidates if each is not default]
    message = (
        f"The outcome read was {quoted(default.name)}. The file may also hold {quoted_list(others, _NAMES_SHOWN)}."
    )
    notes.append(Note("info", message))
    return default


def _is_headed(candidate: Candidate) -> bool:
    return not isinstance(candidate.data, Dataset) or candidate.data.layouts[0].headed


def _named(candidates: list[Candidate], typed: str) -> Candidate | None:
    key = name_key(typed)
    listed = [each for each in candidates if name_key(each.name) == key]
    found = listed or [each for each in candidates if key in map(name_key, each.aliases)]
    return found[0] if len(found) == 1 else None


def _narrowed(candidates: list[Candidate], settings: Settings) -> list[Candidate]:
    """To those that --measure and --where allow, if any."""

    def is_allowed(data: Dataset | InputError) -> bool:
        if not isinstance(data, Dataset):
            return True
        if settings.measure and settings.measure not in allowed_measures(data.layout(settings.measure)):
            return False
        return not data.parts.dividers or meets_conditions(data.sheet, data.records, settings.where)

    return [each for each in candidates if is_allowed(each.data)] or candidates


def _unknown(typed: str, hint: str, candidates: list[Candidate], default: Candidate | None) -> UnknownName:
    message = f"--outcome {quoted(typed)} is none of the file’s outcomes. "
    message += hint or f"They are {quoted_list([each.name for each in candidates], _NAMES_SHOWN)}."
    example = default or candidates[0]
    message += f" To give one your own words, add an option such as {option('--rename', f'{example.name}={typed}')}."
    return UnknownName(message, "--outcome", typed)


def _which_one(candidates: list[Candidate], measure: Measure | None) -> str:
    listed = quoted_list([each.name for each in candidates], _NAMES_SHOWN)
    readable = [each for each in candidates if isinstance(each.data, Dataset)]
    # Counts need no other option, so that this example works as it stands.
    example = min(readable or candidates, key=lambda each: not (_is_counts(each) and _is_headed(each)))
    choose = f"Choose one, as in {option('--outcome', example.name)}."
    if len({each.sheet for each in candidates}) > 1:
        if example.name == example.sheet:
            choose = f"Choose one, as in {option('--sheet', example.sheet)}."
        return f"The workbook has several sheets that could hold the data: {listed}. {choose}"
    data = candidates[0].data
    assert isinstance(data, Dataset)
    if len(data.parts.rows) > 1:
        first, second, *_ = data.parts.rows
        return (
            f"The rows hold {count(len(candidates), 'outcome')}, told apart by {join(data.parts.dividers)}: {listed}. "
            f"Outcomes are never pooled. {choose} If two are the same outcome, say so as in "
            f"{option('--rename', f'{second}={first}')}; if all are, give --column outcome= with no header."
        )
    if any(map(_is_headed, candidates)):
        return f"The columns hold {count(len(candidates), 'outcome')}: {listed}. {choose}"
    missing = missing_roles(data.sheet.headers.missing, data.sheet.headers.columns)
    if measure in MEANS.outcome.measures:
        return str(missing)
    return f"{missing}\nThe counts under {listed} could be events. If so, c{choose[1:]}"


def _is_counts(candidate: Candidate) -> bool:
    return isinstance(candidate.data, Dataset) and candidate.data.layouts[0].form.lead == "events"
