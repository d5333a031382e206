"""What each study found by itself."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from nmareport.network.trials import Network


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
