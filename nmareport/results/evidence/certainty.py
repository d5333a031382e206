"""The tables `certainty` and `design_test`, by the rules of CINeMA (Nikolakopoulou et al. 2020)."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Literal, NamedTuple, get_args

from nmareport.network.estimability import Pair
from nmareport.results.evidence.basis import Basis, Quantiles
from nmareport.results.evidence.contributions import JudgedDomain, LevelRow
from nmareport.sequences import grouped

Domain = JudgedDomain | Literal["imprecision", "heterogeneity", "incoherence"]
Concern = Literal["none", "some", "major"]
CONCERNS: tuple[Concern, ...] = get_args(Concern)
NONE, SOME, MAJOR = range(len(CONCERNS))
COHERENT_P, DOUBTFUL_P = 0.10, 0.05


class CertaintyRow(NamedTuple):
    analysis: str
    treatment: str
    comparator: str
    domain: Domain
    concern: Concern


class DesignTestRow(NamedTuple):
    """The design-by-treatment test. With no loop it has no degrees of freedom, and `q` and `p` are NaN."""

    q: float
    df: int
    p: float
    tau: float


def imprecision(interval: Quantiles, edge: float) -> int:
    """Rate the concern for imprecision. The unimportant effects are those within `edge` of no effect."""
    if interval.lower > 0 or interval.upper < 0 or (-edge < interval.lower and interval.upper < edge):
        return NONE
    far_side = -interval.lower if interval.median > 0 else interval.upper
    return SOME if far_side < edge else MAJOR


def disagreement(direct: Quantiles, indirect: Quantiles, edge: float) -> int:
    """Count the zones (below, within and above the range) that only one of the two intervals reaches, up to two."""

    def reaches(interval: Quantiles) -> tuple[bool, bool, bool]:
        return interval.lower < -edge, interval.lower < edge and interval.upper > -edge, interval.upper > edge

    return min(sum(one != other for one, other in zip(reaches(direct), reaches(indirect), strict=True)), MAJOR)


def certainty_rows(basis: Basis, levels: Iterable[LevelRow], test: DesignTestRow) -> Iterator[CertaintyRow]:
    """Yield each key comparison's concerns under each main prior. A domain that cannot be assessed has no row."""
    plan, rated = basis.plan, grouped(levels, lambda row: (row.treatment, row.comparator))
    edge = plan.scale.edge(plan.thresholds[1]) if len(plan.thresholds) > 1 else None

    def concerns(analysis: str, pair: Pair, interval: Quantiles) -> Iterator[tuple[Domain, int]]:
        yield from ((row.domain, row.level - 1) for row in rated.get(pair, ()))
        if edge:
            own = imprecision(interval, edge)
            # The two intervals have the same far side, even if simulation error puts their medians either side of 0.
            predicted = basis.interval(pair, analysis, plan.scale.predicted_measure)._replace(median=interval.median)
            yield from (("imprecision", own), ("heterogeneity", max(imprecision(predicted, edge) - own, NONE)))
        if (p := basis.split_p(pair, analysis)) is None:
            yield "incoherence", NONE if test.p > COHERENT_P else SOME if test.p > DOUBTFUL_P else MAJOR
        elif p >= COHERENT_P:
            yield "incoherence", NONE
        elif edge:
            direct, indirect = (basis.interval(pair, analysis, side) for side in ("direct", "indirect"))
            yield "incoherence", disagreement(direct, indirect, edge)

    for prior, pair in product(basis.main_priors, basis.pairs):
        if (interval := basis.interval(pair, prior.id)).defined:
            found = concerns(prior.id, pair, interval)
            yield from (CertaintyRow(prior.id, *pair, domain, CONCERNS[concern]) for domain, concern in found)
