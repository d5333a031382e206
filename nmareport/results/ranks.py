"""The tables `ranks`, `rank_probabilities` and `leaders`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from nmareport.arrays import Floats, Ints
from nmareport.network.estimability import largest_estimable_set
from nmareport.priors.tau import Family
from nmareport.results.calls import FIRM_MCSES
from nmareport.results.fitted import Fitted
from nmareport.sampling.summary import weighted_mean

End = Literal["first", "last"]


class RankRow(NamedTuple):
    analysis: str
    treatment: str
    sucra: float
    mcse_sucra: float
    median_rank: int
    p_first: float
    p_last: float


class RankProbabilityRow(NamedTuple):
    treatment: str
    rank: int
    probability: float


class LeaderRow(NamedTuple):
    analysis: str
    family: Family
    end: End
    treatment: str
    changed: bool


def rank_draws(scores: Floats) -> Ints:
    """Rank the treatments in each draw of (treatment, chain, draw) scores. The lowest score has rank 0."""
    ranks = np.empty(scores.shape, np.int16)
    np.put_along_axis(ranks, scores.argsort(axis=0), np.arange(len(scores))[:, None, None], axis=0)
    return ranks


@dataclass(frozen=True)
class Ranking:
    ranks: Ints
    weights: Floats

    @cached_property
    def probabilities(self) -> Floats:
        """The probability of each treatment having each rank, as (treatment, rank)."""
        weights = self.weights.ravel() / self.weights.size
        return np.array([np.bincount(row.ravel(), weights, len(self.ranks)) for row in self.ranks])

    @cached_property
    def sucra(self) -> tuple[Floats, Floats]:
        """Each treatment's SUCRA, and its Monte Carlo standard error."""
        return weighted_mean(1 - self.ranks / (len(self.ranks) - 1), self.weights)

    def leader(self, end: End) -> int:
        return int(self.sucra[0].argmax() if end == "first" else self.sucra[0].argmin())

    def firmly_apart(self, a: int, b: int) -> bool:
        lead, mcse = weighted_mean((self.ranks[[a]] - self.ranks[[b]]).astype(float), self.weights)
        return bool(abs(lead[0]) > FIRM_MCSES * mcse[0])


def lead_reverses(ranking: Ranking, reference: Ranking, end: End) -> bool:
    """Say whether each ranking puts its own leader ahead of the other's, by more than simulation noise."""
    a, b = ranking.leader(end), reference.leader(end)
    return a != b and ranking.firmly_apart(a, b) and reference.firmly_apart(a, b)


class Rankings:
    """The rankings under each analysis. They cover the largest set of treatments that can all be compared."""

    def __init__(self, fitted: Fitted) -> None:
        plan, self.matrix = fitted.plan, fitted.plan.matrix
        self.ranked = plan.network.treatments if plan.effect_prior.informative else largest_estimable_set(plan.network)
        sign = -1 if plan.scale.better == "more" else 1
        by_fit: dict[str, Ints] = {}
        self.under: dict[str, Ranking] = {}
        for analysis, posterior in fitted.members.items() if len(self.ranked) > 1 else ():
            if posterior.fit_name not in by_fit:
                rows = [posterior.treatments.index(name) for name in self.ranked]
                by_fit[posterior.fit_name] = rank_draws(sign * posterior.effect_draws()[rows])
            self.under[analysis] = Ranking(by_fit[posterior.fit_name], posterior.weights)

    def rank_rows(self) -> Iterator[RankRow]:
        for analysis, ranking in self.under.items():
            for name, sucra, mcse, chances in zip(self.ranked, *ranking.sucra, ranking.probabilities, strict=True):
                median_rank = int((chances.cumsum() < 0.5).sum()) + 1
                yield RankRow(analysis, name, sucra, mcse, median_rank, chances[0], chances[-1])

    def probability_rows(self) -> Iterator[RankProbabilityRow]:
        if primary := self.under.get(self.matrix.primary):
            for name, chances in zip(self.ranked, primary.probabilities, strict=True):
                yield from (RankProbabilityRow(name, rank, chance) for rank, chance in enumerate(chances, start=1))

    def leader_rows(self) -> Iterator[LeaderRow]:
        for analysis, ranking in self.under.items():
            family = self.matrix.by_id[analysis].family
            reference = self.under.get(self.matrix.references[family])
            for end in get_args(End):
                changed = reference is not None and lead_reverses(ranking, reference, end)
                yield LeaderRow(analysis, family, end, self.ranked[ranking.leader(end)], changed)
