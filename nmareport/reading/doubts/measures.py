"""Settles the measure of an analysis, and which way round reported effects are."""

import math

from nmareport.errors import InputError
from nmareport.network.names import looks_like_a_control
from nmareport.outcomes.scales import SCALES, WRITTEN_AS_RATIOS, Measure
from nmareport.reading.layout import BINARY, CONTRASTS, MEANS, RATES, Form
from nmareport.reading.sheet import giving
from nmareport.reading.survey.leads import Lead, Rank
from nmareport.reading.survey.proposal import Survey
from nmareport.reading.survey.vocabulary import is_risk_difference, letters
from nmareport.settings import DESCRIPTIONS, option
from nmareport.words import join, quoted

MEANINGS = DESCRIPTIONS["measure"].about.meanings
_NOUNS = {"log_or": "odds", "log_rr": "risk", "log_hr": "hazard", "log_irr": "rate of events"}


def forms_of(lead: Lead) -> list[Form]:
    """Events may have totals, person-time or both. The form that is read by default comes first."""
    if lead.role != "events":
        return [MEANS if lead.role == "mean" else CONTRASTS]
    given = {role for (role, _), column in lead.arrangement.given.items() if column} & {"total", "person_time"}
    fields = [each for each in lead.beside() if each.values.is_numeric and each is not lead.first]
    roles = given or {lead.first.meaning.second, *(each.role for each in fields)}
    # A plain `time` may be the length of follow-up, but it is person-time as meta's `time.e` and netmeta's `years1`.
    has_time = lead.arrangement.is_wide and any(letters(each.stem) in ("time", "years") for each in fields)
    return [BINARY] * ("total" in roles) + [RATES] * ("person_time" in roles or has_time) or [BINARY]


def allowed_measures(lead: Lead, *forms: Form) -> tuple[Measure, ...]:
    """A header that names its measure is believed, unless the user has named that column."""
    if lead.measure and lead.rank != Rank.GIVEN:
        return (lead.measure,)
    return tuple(measure for form in forms or forms_of(lead) for measure in form.outcome.measures)


def alike(measure: Measure, among: tuple[Measure, ...]) -> list[Measure]:
    """Return the measures that differ from this one at most in whether a sheet writes them as logarithms."""
    return [each for each in among if SCALES[each] == SCALES[measure]]


def measure_of(survey: Survey, lead: Lead, form: Form, asked: Measure | None) -> Measure:
    label, allowed = quoted(lead.first.column.label), allowed_measures(lead, form)
    if form is CONTRASTS and is_risk_difference(lead.first.meaning.core):
        text = f"The column {label} holds risk differences, which nmareport does not analyse. Give each arm’s events"
        raise InputError(f"{text} and patients, or odds or risk ratios; the report turns those into absolute effects.")
    if (asked := asked or lead.measure or form.outcome.default_measure) is None:
        text = f"The data are effects that trials reported ({lead.first.values.sample}). What does {label} hold?"
        if form is MEANS:
            text = f"The data are a continuous outcome ({label}). Did every trial measure it on the same scale?"
        offered = (each for each in allowed if lead.first.values.is_positive or each not in WRITTEN_AS_RATIOS)
        raise survey.sheet.ask(text, {MEANINGS[each]: {"measure": each} for each in offered}, (), lead.columns)
    if asked in allowed:
        return asked
    if alike(asked, allowed) and (lead.measure not in WRITTEN_AS_RATIOS or lead.twin):
        return alike(asked, allowed)[0]
    if form is not CONTRASTS:
        raise InputError(
            f"--measure {asked} does not fit {form.description} ({label}), which give {join(allowed, word='or')}."
        )
    text = f"--measure {asked} is not what the header {label} says. Leave the option out or, if the header is wrong"
    raise InputError(f"{text}, add {option('--column', f'estimate={lead.first.column.label}')}.")


def effect_in_words(study: str, treatment: str, comparator: str, written: float, measure: Measure) -> str:
    """Say what an estimate means, as in "In Orm, the risk on A is 0.60 times that on B"."""
    treatment, comparator = (f"treatment {name}" if name.isdigit() else name for name in (treatment, comparator))
    if not (scale := SCALES[measure]).is_ratio:
        size = f"{float(f'{abs(written):.3g}'):g}{' SDs' * (measure == 'smd')} {'lower' if written < 0 else 'higher'}"
        return f"In {study}, the mean on {treatment} is {size} than on {comparator}"
    noun, ratio = _NOUNS[scale.measure], written if measure in WRITTEN_AS_RATIOS else scale.natural(written)
    verb, that = ("are", "those") if noun == "odds" else ("is", "that")
    shown = f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.2g}"
    return f"In {study}, the {noun} on {treatment} {verb} {shown} times {that} on {comparator}"


def which_way_round(survey: Survey, lead: Lead, measure: Measure) -> InputError:
    """Headers such as `t1` and `t2` do not say which is compared with which, and real files have both."""
    numbers, columns = lead.first.values.numbers, survey.treatments
    if len(columns) != 2 or not numbers:
        return InputError("Effects need a column of estimates, one for the treatment and one for its comparator.")
    sizes = {row: math.log(abs(n) or 1) if measure in WRITTEN_AS_RATIOS else n for row, n in list(numbers.items())[:10]}
    row, answers = max(sizes, key=lambda row: abs(sizes[row])), {}  # a large effect is the easiest to recognise
    ways = sorted((columns, columns[::-1]), key=lambda way: -sum(looks_like_a_control(r[way[1]]) for r in numbers))
    for first, second in ways:
        label = effect_in_words(survey.studies.of[row], row[first], row[second], numbers[row], measure)
        answers[label] = giving({"treatment": first, "comparator": second})
    text = "Which way round is each effect? The wrong way reverses every result, so check this one against its paper."
    return survey.sheet.ask(text, answers, [row], [*columns, lead.first.column])
