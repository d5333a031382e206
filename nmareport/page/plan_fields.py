"""The fields of the plan's screens, in their groups. `offers` says which of them apply to an outcome."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from nmareport.errors import InputError
from nmareport.page.editing import Values, plain
from nmareport.page.fields import FormField, as_list
from nmareport.page.overview import ListedOutcome, Overview
from nmareport.priors.matrix import all_priors
from nmareport.reviews.offers import Offer
from nmareport.reviews.protocol import MAIN_ONLY, Fault
from nmareport.settings import DESCRIPTIONS, Settings, make_settings

MORE = "More options"
OUTCOME_GROUPS = {
    "The outcome": ("measure", "events", "better", "unit", "outcome_sd", "outcome_type", "area"),
    "The comparisons": ("reference", "key", "threshold"),
    "The prior": ("comparison_type", "primary", "rationale"),
    MORE: (
        *("baseline_risk", *MAIN_ONLY, "where", "exclude_study", "exclude_treatment", "reason", "rename", "order"),
        *("prior", "only", "effect_prior_sd", "drop_zero_event_studies", "seed"),
    ),
}
REVIEW_GROUPS = {
    "The report": ("title",),
    "Risk of bias and covariates": ("risk_of_bias", "indirectness", "covariate"),
    MORE: ("format", "figure_format"),
}
VARIANT_GROUPS = {
    "Which trials": ("where", "exclude_study", "exclude_treatment"),
    "Which outcomes": ("outcomes",),
    MORE: ("reason", "measure"),
}
# These apply to any outcome, so `offers` does not list them.
_ALWAYS = ("where", "exclude_study", "exclude_treatment", "reason", "rename", "order", "prior", "only", "seed")
_MODELS = {"cb": "The contrast-based model, under every prior", "ab": "The arm-based model, under every prior"}
_REQUIRED = "Answer this before the run."

Groups = dict[str, list[FormField]]


def keys_of(groups: Mapping[str, Sequence[str]]) -> list[str]:
    return [key for keys in groups.values() for key in keys]


def outcome_fields(outcome: ListedOutcome, faults: list[Fault], insisting: bool) -> Groups:
    """Blanks are marked only when `insisting`, which is once the user has tried to go past them."""
    has_arm_based = bool(outcome.network and outcome.network.outcome.has_arm_based_model)
    general = [*_ALWAYS, "effect_prior_sd", *["drop_zero_event_studies"] * has_arm_based]
    offers = {key: Offer(key) for key in (*general, *outcome.values)} | outcome.offers
    problems = {key: _REQUIRED for key in outcome.unanswered if insisting} | _problems(faults)

    def field(key: str) -> FormField:
        offer, adds_up = offers[key], DESCRIPTIONS[key].about.adds_up
        value = outcome.own.get(key) if adds_up else outcome.values.get(key, outcome.own.get(key))
        if key == "measure" and not value and outcome.network:
            value = outcome.network.measure
        options = _options(offer, [outcome], outcome.values)
        reference = outcome.plan.reference_treatment if outcome.plan and key == "key" else ""
        return FormField(key, value, options, offer.required, offer.example, problems.get(key, ""), reference)

    groups = {title: [field(key) for key in keys if key in offers] for title, keys in OUTCOME_GROUPS.items()}
    return _without_empty(groups, ("where", "reason"))


def review_fields(now: Overview, faults: list[Fault]) -> Groups:
    """A column is offered for the whole review if every outcome has it."""
    values, problems = plain(now.answers.review), _problems(faults)
    readable = [each for each in now.outcomes.values() if each.network]
    values.setdefault("format", list(Settings().format))

    def field(key: str) -> FormField:
        each = [outcome.offers.get(key, Offer(key)).choices for outcome in readable]
        common = tuple(choice for choice in (each[0] if each else ()) if all(choice in one for one in each))
        options = _options(Offer(key, choices=common or DESCRIPTIONS[key].choices), readable, values)
        return FormField(key, values.get(key), options, problem=problems.get(key, ""))

    groups = {title: list(map(field, keys)) for title, keys in REVIEW_GROUPS.items()}
    return _without_empty(groups, MAIN_ONLY)


def variant_fields(now: Overview, values: Values, faults: list[Fault]) -> Groups:
    problems, readable = _problems(faults), [each for each in now.outcomes.values() if each.network]
    measures = _distinct(each.offers["measure"].choices for each in readable if "measure" in each.offers)

    def field(key: str) -> FormField:
        if key == "outcomes":
            names = {each.name: each.name for each in now.outcomes.values()}
            made = FormField(key, values.get(key, list(names)), names, problem=problems.get(key, ""))
            made.label, made.help = "Outcomes", "The variant repeats the analysis of each one that is ticked."
            return made
        options = _options(Offer(key, choices=tuple(measures) * (key == "measure")), readable, values)
        default = "as in the main analysis" * (key == "measure")
        return FormField(key, values.get(key), options, problem=problems.get(key, ""), default=default)

    applies = {"outcomes": len(now.outcomes) > 1 or "outcomes" in values, "measure": bool(measures)}
    groups = {title: [field(key) for key in keys if applies.get(key, True)] for title, keys in VARIANT_GROUPS.items()}
    return _without_empty(groups, keys_of(VARIANT_GROUPS))


def _without_empty(groups: Groups, menus: Sequence[str]) -> Groups:
    """Leave out each of the `menus` that has nothing to choose from."""
    return {
        title: [each for each in fields if each.key not in menus or each.options or each.value]
        for title, fields in groups.items()
    }


def _problems(faults: list[Fault]) -> dict[str, str]:
    return {fault.key: fault.message for fault in faults}


def _options(offer: Offer, outcomes: list[ListedOutcome], values: Mapping[str, Any]) -> dict[str, str]:
    """Return the values that a field can take, each with its words."""
    networks = [each.network for each in outcomes if each.network]
    match offer.key:
        case "where":
            return _conditions(outcomes)
        case "primary" | "only":
            labels = _prior_labels(outcomes[0])
            if offer.key == "primary":
                return {prior: labels.get(prior, prior) for prior in offer.choices}
            return {model: _MODELS[model] for model in _distinct([[prior[:2] for prior in labels]])} | labels
        case "exclude_study":
            names = sorted(_distinct(network.studies for network in networks), key=str.casefold)
        case "exclude_treatment" | "key" | "order" | "rename":
            names = _distinct(network.treatments for network in networks)
        case "reason":
            columns = [str(text).partition("=")[0].rstrip("! ") for text in as_list(values.get("where"))]
            names = [*as_list(values.get("exclude_study")), *as_list(values.get("exclude_treatment")), *columns]
        case _:
            names = list(offer.choices)
    return {name: DESCRIPTIONS[offer.key].about.meanings.get(name, name) for name in names}


def _conditions(outcomes: list[ListedOutcome]) -> dict[str, str]:
    filters = [each.found.outcome.filters for each in outcomes if each.found]
    pairs = _distinct(((column, value) for column in each for value in each[column]) for each in filters)
    return {
        f"{column}{sign}{value}": f"{words} trials whose {column} is {value}"
        for sign, words in (("=", "Only"), ("!=", "Without"))
        for column, value in pairs
    }


def _prior_labels(outcome: ListedOutcome) -> dict[str, str]:
    with suppress(InputError):
        if outcome.network:
            given = outcome.values.keys() & {"outcome_type", "comparison_type", "area", "prior"}
            settings, kind = make_settings({key: outcome.values[key] for key in given}), outcome.network.outcome
            priors = all_priors(settings, kind.scale, kind.has_arm_based_model)
            return {prior.id: prior.label[0].upper() + prior.label[1:] for prior in priors}
    return {}


def _distinct(groups: Iterable[Iterable[Any]]) -> list[Any]:
    return list(dict.fromkeys(item for group in groups for item in group))
