"""What each study found by itself."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from nmareport.network.trials import Network
from nmareport.outcomes.base import Arm, Outcome, Sites


def own_sites(outcome: Outcome[Any], arms: Sequence[Arm]) -> tuple[Sites, bool]:
    """Give each arm's own result, and say whether a zero cell made it necessary to add half an event to every cell."""
    likelihood = outcome.likelihood(arms)
    crude = likelihood.crude
    if np.isfinite(crude.w).all():
        return crude, False
    # The likelihood's sites have the corrected risks. The two halves also make one more patient.
    growth = [1 if arm.risk is None else 1 + 1 / arm.size for arm in arms]
    return Sites(likelihood.sites.y, likelihood.sites.w * growth), True


class StudyEffect(NamedTuple):
    """Crude, on the additive scale, with a 95% confidence interval. A zero cell leaves all three NaN."""

    study: str
    treatment: str
    comparator: str
    estimate: float
    lower: float
    upper: float


def study_effects(network: Network) -> Iterator[StudyEffect]:
    """For each pair of a study's arms, with the earlier in treatment order as the comparator."""
    for study, arms in network.modelled.studies.items():
        ordered = sorted(arms, key=lambda arm: network.treatments.index(arm.treatment))
        crude = network.outcome.likelihood(ordered).crude
        for a, b in combinations(range(len(ordered)), 2):
            estimate, reach = float(crude.y[b] - crude.y[a]), 1.96 * float(1 / crude.w[a] + 1 / crude.w[b]) ** 0.5
            yield StudyEffect(
                study, ordered[b].treatment, ordered[a].treatment, estimate, estimate - reach, estimate + reach
            )
