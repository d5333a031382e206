"""Picking one of a file's outcomes, by --outcome or by default."""

from nmareport.errors import InputError, UnknownName
from nmareport.network.names import name_key
from nmareport.network.trials import Note
from nmareport.outcomes.scales import Measure
from nmareport.reading.catalogue import Candidate, Dataset, SeveralOutcomesError
from nmareport.reading.headers.columns import missing_roles
from nmareport.reading.headers.layout import MEANS
from nmareport.reading.headers.measures import allowed_measures
from nmareport.reading.rows.selection import meets_conditions
from nmareport.settings import Settings, option
from nmareport.words import count, did_you_mean, join, quoted, quoted_list

_NAMES_SHOWN = 30


def pick(candidates: list[Candidate], settings: Settings, notes: list[Note]) -> Candidate:
    typed = settings.outcome
    if typed is not None and (named := _named(candidates, typed)):
        plain = [each.name for each in candidates if each.has_no_name and each.is_default]
        if plain and not _is_headed(named):
            message = f"The events were read from the column {quoted(named.name)}, not from {quoted_list(plain)}."
            notes.append(Note("info", message))
        return named

    possible = _narrowed(candidates, settings)
    default = _default(possible, is_narrowed=len(possible) < len(candidates))
    if default and len(candidates) == 1:
        if typed and default.part:
            message = f"The file’s one outcome, {quoted(default.name)}, is called {quoted(typed)} here."
            notes.append(Note("info", message))
        return default
    if typed is not None:
        hint = did_you_mean(typed, [each.name for each in candidates])
        words_for_the_default = default and default.has_no_name and not hint and possible == candidates
        if not words_for_the_default:
            raise _unknown(typed, hint, candidates)
    if not default:
        raise SeveralOutcomesError(_which_one(candidates, settings.measure))
    others = quoted_list([each.name for each in candidates if each is not default], _NAMES_SHOWN)
    notes.append(Note("info", f"The outcome read was {quoted(default.name)}. The file may also hold {others}."))
    return default


def _default(possible: list[Candidate], is_narrowed: bool) -> Candidate | None:
    """There is none among several sheets, or among several groups of rows."""
    if is_narrowed and len(possible) == 1 and _is_headed(possible[0]):
        return possible[0]
    defaults = [each for each in possible if each.is_default or not isinstance(each.data, Dataset)]
    return defaults[0] if len(defaults) == len({(each.sheet, each.part) for each in possible}) == 1 else None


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


def _unknown(typed: str, hint: str, candidates: list[Candidate]) -> UnknownName:
    message = f"--outcome {quoted(typed)} is none of the file’s outcomes. "
    message += hint or f"They are {quoted_list([each.name for each in candidates], _NAMES_SHOWN)}."
    message += f" To give one your own words, add {option('--rename', f'NAME={typed}')}, with its name for NAME."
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
