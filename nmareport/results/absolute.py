"""The table `absolute`: the risks that the contrast-based effects imply, given a baseline risk."""

import math
import statistics
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from nmareport.outcomes.scales import risk_on_treatment
from nmareport.plan import Plan
from nmareport.results.effects import EffectRow
from nmareport.results.verdicts import VerdictRow

PER = 1000
BaselineSource = Literal["given", "median"]


class AbsoluteRow(NamedTuple):
    """Risks and differences are per 1,000. The baseline risk is taken as known.

    They are undefined where the interval of a risk ratio would take the risk past 100%.
    """

    analysis: str
    baseline_risk: float
    baseline_source: BaselineSource
    treatment: str
    comparator: str
    risk: float
    risk_lower: float
    risk_upper: float
    difference: float
    difference_lower: float
    difference_upper: float
    primary: bool  # whether the analysis is the contrast-based reference
    least_favourable: bool


def absolute_rows(plan: Plan, effects: Sequence[EffectRow], verdicts: Sequence[VerdictRow]) -> Iterator[AbsoluteRow]:
    reference, scale, analyses = plan.reference_treatment, plan.scale, set(plan.matrix.ids("cb"))
    against_reference = [
        row if row.comparator == reference else row.reversed()
        for row in effects
        if row.analysis in analyses and row.measure == scale.measure and row.estimable
        if reference in (row.treatment, row.comparator)
    ]
    least_favourable = {
        frozenset((row.treatment, row.comparator)): row.least_favourable
        for row in verdicts
        if row.family == "cb" and row.threshold == scale.null
    }
    for (baseline, source), effect in product(_baselines(plan), against_reference):
        ends = (risk_on_treatment(scale, baseline, end) for end in (effect.median, effect.lower, effect.upper))
        risk, lower, upper = (PER * each for each in ends if each is not None)
        if upper > PER:
            risk = lower = upper = math.nan
        on_reference, pair = PER * baseline, (effect.treatment, reference)
        yield AbsoluteRow(
            effect.analysis,
            baseline,
            source,
            *pair,
            *(risk, lower, upper),
            *(risk - on_reference, lower - on_reference, upper - on_reference),
            primary=effect.analysis == plan.matrix.references["cb"],
            least_favourable=effect.analysis == least_favourable[frozenset(pair)],
        )


def _baselines(plan: Plan) -> list[tuple[float, BaselineSource]]:
    if plan.settings.baseline_risk:
        return [(risk, "given") for risk in dict.fromkeys(plan.settings.baseline_risk)]
    arms = (arm for arm in plan.network.arms if arm.treatment == plan.reference_treatment)
    median = statistics.median([arm.risk for arm in arms if arm.risk is not None] or [0])
    # No effect moves a risk of 0 or 1.
    return [(median, "median")] if 0 < median < 1 else []
