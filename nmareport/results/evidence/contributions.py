"""The tables `contributions` and `contributions_by_level`: how much of each estimate comes from which trials."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from nmareport.models.approximation import Solver
from nmareport.models.flow import study_shares
from nmareport.network.trials import Network
from nmareport.results.evidence.basis import Basis
from nmareport.sequences import grouped

LevelName = Literal["low", "moderate", "high"]
LEVEL_NAMES: tuple[LevelName, ...] = get_args(LevelName)
JudgedDomain = Literal["within-study-bias", "indirectness"]


class ContributionRow(NamedTuple):
    treatment: str
    comparator: str
    study: str
    percent: float


class LevelRow(NamedTuple):
    """The percentages of an estimate that come from the trials at each level."""

    domain: JudgedDomain
    treatment: str
    comparator: str
    low: float
    moderate: float
    high: float

    @property
    def level(self) -> int:
        """The mean of the trials' levels, from 1 to 3, weighted by their contributions and rounded."""
        return rounded_level((self.low + 2 * self.moderate + 3 * self.high) / 100)


def rounded_level(mean: float) -> int:
    """Round a mean level. One that is halfway between two levels goes to the worse."""
    return int(round(mean, 6) + 0.5)


def contribution_rows(basis: Basis) -> Iterator[ContributionRow]:
    """Yield each trial's share of each key estimate, with the arms weighted at the primary median of tau."""
    design, tau = basis.design, basis.primary_tau.summary().median.item()
    sites = Solver(design).given(tau, basis.whole.sites_near(np.log(tau))).next_sites
    position = {study: index for index, study in enumerate(basis.network.studies)}
    trial = [position[study[0].study] for study in design.arms.studies]
    shares = study_shares(design, 1 / (1 / sites.w + tau**2 / 2), design.positions(basis.pairs))
    for pair, share in zip(basis.pairs, shares, strict=True):
        percents = np.bincount(trial, 100 * share, len(position)).tolist()
        yield from (ContributionRow(*pair, *each) for each in zip(position, percents, strict=True))


def level_rows(network: Network, contributions: Sequence[ContributionRow]) -> Iterator[LevelRow]:
    for domain, rating in zip(get_args(JudgedDomain), (network.risk_of_bias, network.indirectness), strict=True):
        if rating:
            for pair, rows in grouped(contributions, lambda row: (row.treatment, row.comparator)).items():
                percents = np.bincount([rating.levels[row.study] - 1 for row in rows], [row.percent for row in rows], 3)
                yield LevelRow(domain, *pair, *percents.tolist())
