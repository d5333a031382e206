"""Which settings are worth offering for an outcome, in `plan`'s draft and on the web page."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, get_args

from nmareport.errors import InputError
from nmareport.network.trials import Network
from nmareport.outcomes.scales import SCALES, Scale, risk_on_treatment
from nmareport.priors.empirical import empirical_table
from nmareport.priors.matrix import all_priors
from nmareport.reading.overview import FoundOutcome, trial_columns
from nmareport.reviews.protocol import BLANK, MAIN_ONLY
from nmareport.settings import DESCRIPTIONS, ReadingSettings, RhodesOutcome, Settings, TurnerOutcome, make_settings


class Offer(NamedTuple):
    """A setting that applies to an outcome. Its label and help are in `DESCRIPTIONS[key]`."""

    key: str
    required: bool = False
    choices: tuple[str, ...] = ()  # those that suit this outcome; none for free text and numbers
    example: object = BLANK  # a value of the right type


def offers(data: Path, outcome: FoundOutcome, network: Network | None, values: Mapping[str, Any]) -> list[Offer]:
    """List the settings in the order in which to ask for them. `values` are those that the outcome has so far."""
    given = {key: value for key, value in values.items() if key in DESCRIPTIONS and value != BLANK}
    measure = given["measure"] if given.get("measure") in outcome.measures else outcome.measure
    measures = [measure] if measure else outcome.measures
    scales = [SCALES[each] for each in measures]
    ratios, differences = (any(scale.is_ratio is kind for scale in scales) for kind in (True, False))
    treatments = network.treatments if network else ()
    types = dict.fromkeys(get_args(TurnerOutcome) * ratios + get_args(RhodesOutcome) * differences)
    lacks_sd = measure == "md" and network and network.measure == "md" and not network.outcome.unit(network.arms)

    # Until the measure is known, what applies to only one kind of measure cannot be required.
    candidates = [
        (len(outcome.measures) > 1, Offer("measure", not outcome.measure, outcome.measures, outcome.measure or BLANK)),
        (ratios, _choice("events", not differences)),
        (differences, _choice("better", not ratios)),
        ("md" in measures, Offer("unit", example="hours")),
        (lacks_sd, Offer("outcome_sd", True, example=1.0)),
        (True, Offer("outcome_type", True, tuple(types))),
        (True, _choice("comparison_type", False)),
        (differences, _choice("area", not ratios)),
        (treatments, Offer("reference", choices=treatments)),
        (treatments, Offer("key", example=[" vs ".join(reversed(treatments[:2]))])),
        (True, Offer("threshold", example=[1.25 if ratios else 0.2])),
        (any(risk_on_treatment(each, 0.5, 0) is not None for each in scales), Offer("baseline_risk", example=[0.1])),
        (True, _primary(given, scales[0]) if scales else Offer("primary")),
        (True, Offer("rationale", example="It was specified in our protocol.")),
    ]
    return [*(offer for applies, offer in candidates if applies), *_columns(data, given)]


def _choice(key: str, required: bool) -> Offer:
    return Offer(key, required, DESCRIPTIONS[key].choices)


def _primary(given: Mapping[str, Any], scale: Scale) -> Offer:
    priors = all_priors(Settings(), scale, arm_based=False)
    with suppress(InputError):
        keys = given.keys() & {"outcome_type", "comparison_type", "area", "prior"}
        priors = all_priors(make_settings({key: given[key] for key in keys}), scale, arm_based=False)
    return Offer("primary", choices=tuple(prior.id for prior in priors), example=empirical_table(scale).id)


def _columns(data: Path, given: Mapping[str, Any]) -> Iterator[Offer]:
    """Offer the sheet's columns about the trials, each for what its values allow."""
    keys = given.keys() & set(ReadingSettings.__struct_fields__) - set(MAIN_ONLY)
    with suppress(InputError):
        columns = trial_columns(data, make_settings({key: given[key] for key in keys}))
        for key in MAIN_ONLY:
            if names := tuple(column.name for column in columns if key in column.uses):
                yield Offer(key, choices=names)
