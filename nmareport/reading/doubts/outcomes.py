"""Picks one of a file's outcomes, or asks which."""

from nmareport.errors import InputError, SeveralOutcomesError, UnknownName
from nmareport.network.names import name_key
from nmareport.network.trials import Note
from nmareport.questions import asking_about_file
from nmareport.reading.doubts.measures import alike, allowed_measures
from nmareport.reading.layout import BINARY, RATES
from nmareport.reading.sheet import Answers, giving
from nmareport.reading.strict.selection import RowTests
from nmareport.reading.survey.catalogue import Candidate, Catalogue, by_rows, candidates_in, sure_one, worth_listing
from nmareport.reading.survey.leads import Rank
from nmareport.reading.survey.vocabulary import words_of
from nmareport.settings import Settings
from nmareport.words import count, did_you_mean, join, quoted, quoted_list

_NOUNS = {"events": "events", "mean": "means", "estimate": "effects"}


def pick(catalogue: Catalogue, settings: Settings, notes: list[Note]) -> Candidate:
    typed, everything, key = settings.outcome, candidates_in(catalogue), name_key(settings.outcome or "")
    for sheet, own in catalogue.items():
        if isinstance(own, InputError) and (len(catalogue) == 1 or key == name_key(sheet)):
            raise own
    if key and (named := _narrowed([e for e in everything if key in map(name_key, (e.name, *e.aliases))], settings)):
        named = [each for each in named if name_key(each.name) == key] or named
        if picked := named[0] if len(named) == 1 else sure_one(named):
            return picked
        raise _which(named, may_pool=False)

    possible = _narrowed(everything, settings)
    is_one_sheet = len(catalogue) == 1 or (possible != everything and len({each.sheet for each in possible}) == 1)
    default = sure_one(possible) if is_one_sheet else None
    others = [each.name for each in worth_listing(everything) if each is not default]
    is_the_plain_one = len(catalogue) == 1 and (not others or len(possible) == len(everything))
    if typed and everything and not (default and is_the_plain_one and _is_a_label(typed, default, others)):
        raise _unknown(typed, worth_listing(everything))
    if default is None:
        raise _which(possible, may_pool=True) if is_one_sheet else _which_sheet(catalogue)
    if others:
        also = f"The file may also hold {quoted_list(others, 30)}."
        notes.append(Note("info", f"The outcome read was {quoted(default.name)}. {also}"))
    elif typed and default.part:
        notes.append(Note("info", f"The file’s one outcome, {quoted(default.name)}, is called {quoted(typed)} here."))
    return default


def _narrowed(candidates: list[Candidate], settings: Settings) -> list[Candidate]:
    """Keep those that --measure and --where allow, if there are any."""

    def is_allowed(each: Candidate) -> bool:
        tests = RowTests(each.survey.sheet, each.survey.trials, each.parts.columns)
        meeting = (tests.meeting(text, "--where")[1] for text in settings.where)
        forms = (BINARY, RATES) if each.lead.role == "events" else ()
        fits = not settings.measure or alike(settings.measure, allowed_measures(each.lead, *forms))
        return bool(fits and (not each.parts.dividers or set(each.records).intersection(*meeting)))

    return list(filter(is_allowed, candidates)) or candidates


def _is_a_label(typed: str, default: Candidate, others: list[str]) -> bool:
    """The user's words may name the file's only outcome, or a column headed `events`, but never another column."""
    survey, words = default.survey, set(words_of(typed))
    if (column := survey.sheet.headed(typed)) and survey.contents[column].is_numeric:
        return column in survey.given.columns
    resembles_another = did_you_mean(typed, others) or any(words & set(words_of(name)) for name in others)
    is_unnamed = default.lead.has_no_name and default.name == default.lead.name
    return not others or (is_unnamed and not resembles_another)


def _unknown(typed: str, listed: list[Candidate]) -> InputError:
    hint = did_you_mean(typed, [each.name for each in listed])
    if any(each.survey.sheet.headed(typed) for each in listed):
        hint = "The column of that name has percentages, or gives way to one that you named."
    answers = {_label(e): {"outcome": e.name} if hint else {"rename": {e.name: typed}} for e in listed}
    text = f"{quoted(typed)} is none of the file’s outcomes. {hint or 'Which does it mean?'}"
    asked = asking_about_file(text, answers)
    error = UnknownName(str(asked), "--outcome", typed)
    error.questions = asked.questions
    return error


def _label(candidate: Candidate) -> str:
    lead, survey = candidate.lead, candidate.survey
    kind = f", as {_NOUNS[lead.role]}" if lead.rank > Rank.HINTED and not candidate.name.endswith("s)") else ""
    sample = survey.sample(lead, lead.first.column, candidate.records, next(iter(lead.fields)))
    return f"{candidate.name}{kind}: {sample}"


def _which(candidates: list[Candidate], may_pool: bool) -> InputError:
    listed = worth_listing(candidates)
    first, text = listed[0], "Which column holds the outcome to analyse?"
    if is_by_rows := len(by_rows(listed)) > 1:
        dividers = ["the tables"] * (len({each.survey for each in listed}) > 1) + first.parts.dividers
        text = f"The file holds {count(len(listed), 'outcome')}, told apart by {join(dividers)}. Which do you want?"
    # Whole numbers that are likely to be counts are offered as means too only with --measure md or smd.
    counts = {each.lead.first for each in listed if each.lead.role == "events" and each.lead.rank < Rank.UNLIKELY}
    others = (each for each in candidates if each in listed or each.lead.first not in counts)
    offered = listed if is_by_rows else sorted(others, key=lambda each: each.lead.rank)
    answers: Answers = {_label(each): {"outcome": each.name} for each in offered}
    if is_by_rows and first.parts.dividers and may_pool and first.survey.given.outcome is None:
        answers["All the rows are one outcome: analyse them together"] = giving({"outcome": []})
    columns = first.parts.columns if is_by_rows else [column for each in listed for column in each.lead.columns]
    asked = first.survey.sheet.ask(text, answers, columns=columns)
    return SeveralOutcomesError(str(asked), asked.questions)


def _which_sheet(catalogue: Catalogue) -> InputError:
    text = "The workbook has several sheets that could hold the data. Which should be analysed?"
    asked = asking_about_file(text, {sheet: {"sheet": sheet} for sheet in catalogue})
    return SeveralOutcomesError(str(asked), asked.questions)
