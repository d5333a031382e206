"""The table `comparisons`: each pair's direct trials, and whether the data can estimate it."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from nmareport.models.checks import REGULARISED
from nmareport.models.posterior import converged
from nmareport.network.estimability import Evidence, Pair
from nmareport.outcomes.base import Arm
from nmareport.results.fitted import Fitted
from nmareport.results.frames import Number
from nmareport.sampling.model import EFFECT

DIRECTION_PROBABILITY = 0.95


class ComparisonRow(NamedTuple):
    treatment: str
    comparator: str
    evidence: Evidence
    direction: Literal["fewer", "more", ""]
    estimable: bool
    direct_studies: int
    treatment_events: Number
    treatment_total: Number
    comparator_events: Number
    comparator_total: Number

    def reversed(self) -> "ComparisonRow":
        """Return the row of the comparator against the treatment."""
        return self._replace(
            treatment=self.comparator,
            comparator=self.treatment,
            direction="more" if self.direction == "fewer" else "fewer" if self.direction else "",
            treatment_events=self.comparator_events,
            treatment_total=self.comparator_total,
            comparator_events=self.treatment_events,
            comparator_total=self.treatment_total,
        )


def comparison_rows(fitted: Fitted) -> Iterator[ComparisonRow]:
    plan, p_fewer = fitted.plan, _probabilities_of_fewer(fitted)
    has = plan.network.tallies

    def counts(arms: Sequence[Arm]) -> tuple[Number, Number]:
        events = sum(arm.tallies["event"] for arm in arms) if "event" in has else math.nan
        return events, sum(arm.size for arm in arms) if has else math.nan

    for each in plan.comparisons:
        pair = each.treatment, each.comparator
        # 0/10 against 1/1000 leaves the side of fewer events open, yet is no evidence for it.
        p = p_fewer.get(pair, 0.5)
        supported = (p if each.open_side == "fewer" else 1 - p) >= DIRECTION_PROBABILITY
        yield ComparisonRow(
            *pair,
            each.evidence,
            each.open_side if supported else "",
            plan.is_estimable[pair],
            len(each.direct),
            *counts([arms[0] for arms in each.direct]),
            *counts([arms[1] for arms in each.direct]),
        )


def _probabilities_of_fewer(fitted: Fitted) -> dict[Pair, float]:
    """Return each pair's probability of fewer events, under an effect prior that keeps every estimate finite."""
    analysis = fitted.plan.matrix.check_prior.id if fitted.plan.effect_prior.informative else REGULARISED
    posterior = converged(fitted.posteriors, [analysis]).get(analysis)
    return dict(zip(posterior.labels(EFFECT), posterior.effects_below(0).tolist(), strict=True)) if posterior else {}
