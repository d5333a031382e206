"""The covariates that a meta-regression must refuse."""

import math
from collections.abc import Callable, Collection

from nmareport.errors import InputError
from nmareport.network.trials import Covariate, Network
from nmareport.outcomes.base import Arm
from nmareport.outcomes.means import MeanArm
from nmareport.words import quoted

# A column is taken for the arms' own results if so many of its values equal them. A slip in a few does not hide that.
_LEAST_MATCHING_SHARE, _LEAST_DISTINCT_MATCHES = 0.8, 4
_FORMS: tuple[Callable[[float], float], ...] = (
    lambda result: result,
    lambda result: 100 * result,
    lambda result: 1000 * result,
    lambda result: math.log(result) if result > 0 else math.nan,
    lambda result: math.log(result / (1 - result)) if 0 < result < 1 else math.nan,
)


def check_covariate(covariate: Covariate, network: Network) -> None:
    values = {study: value for study, value in covariate.values.items() if study in network.studies}
    if len(set(values.values())) < 2:
        found = "is the same in all" if values else "has no value for any"
        raise InputError(
            f"--covariate {quoted(covariate.name)} {found} of the trials that are analysed, so it can have no slope."
        )
    numbers = {study: value for study, value in values.items() if not isinstance(value, str)}
    if numbers and _repeats_an_arm(numbers, network):
        noun = "mean" if isinstance(network.arms[0], MeanArm) else "risk" if "patient" in network.tallies else "rate"
        raise InputError(
            f"--covariate {quoted(covariate.name)} holds the {noun} that was observed in one of each trial’s own arms. "
            f"A control arm whose {noun} is high by chance also makes the treatment’s effect look lower, so this would "
            "show a slope where there is none (regression to the mean). Use something measured before the treatment."
        )


def _repeats_an_arm(values: dict[str, float], network: Network) -> bool:
    rounding = _rounding(values.values())
    for form in _FORMS:
        matches = [
            value
            for study, value in values.items()
            if any(
                math.isclose(value, form(_result(arm)), rel_tol=1e-3, abs_tol=rounding)
                for arm in network.studies[study]
            )
        ]
        if len(matches) >= _LEAST_MATCHING_SHARE * len(values) and len(set(matches)) >= _LEAST_DISTINCT_MATCHES:
            return True
    return False


def _result(arm: Arm) -> float:
    """Give an arm's own risk, rate or mean. It is NaN where the file has only effects."""
    if isinstance(arm, MeanArm):
        return arm.mean
    return arm.tallies["event"] / arm.size if "event" in arm.tallies else math.nan


def _rounding(values: Collection[float]) -> float:
    """Find half of the last digit to which the values are written."""
    decimals = next((count for count in range(6) if all(math.isclose(round(each, count), each) for each in values)), 6)
    return 0.501 * 10.0**-decimals
