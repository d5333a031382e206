"""The contrast-based model, which is sampled once and then reweighted for each prior on tau."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from nmareport.arrays import Floats
from nmareport.models.approximation import Approximation, Solver
from nmareport.models.arms import Arms
from nmareport.models.design import Design
from nmareport.models.umbrella import Umbrella
from nmareport.outcomes.base import CountLikelihood, Sites
from nmareport.priors.tau import TauPrior
from nmareport.sampling.model import EFFECT, PREDICTED, Quantity, Sample, differences

_TYPICAL_TAIL_EFFICIENCY = 0.5  # the tail ESS for each draw, before weighting
_EXTENSION_WORK = 400_000


@dataclass(frozen=True)
class ContrastBased:
    name: str
    design: Design
    sites: Sites
    umbrella: Umbrella
    priors: tuple[TauPrior, ...]  # empty where tau is held fixed
    approximation: Approximation | None = None
    ess_aim: int = 2000
    predictions: bool = True

    program: ClassVar[str] = "contrast_based"
    kept: ClassVar[tuple[str, ...]] = ("z_tau", "new_study", "d")
    needs_pilot: ClassVar[bool] = False
    path_length: ClassVar[float] = 1.0

    @staticmethod
    def under(name: str, priors: Sequence[TauPrior], approximation: Approximation) -> "ContrastBased":
        umbrella = Umbrella.covering(priors, approximation.log_likelihood())
        design = approximation.design
        sites = _steady(design.arms, approximation.sites_near(float(umbrella.log_tau(0))))
        return ContrastBased(name, design, sites, umbrella, tuple(priors), approximation)

    @staticmethod
    def held_at(name: str, tau: float, design: Design) -> "ContrastBased":
        sites = _steady(design.arms, Solver(design).given(tau).next_sites)
        return ContrastBased(name, design, sites, Umbrella.held_at(tau), ())

    @property
    def analyses(self) -> tuple[str, ...]:
        return tuple(prior.id for prior in self.priors) or (self.name,)

    @property
    def arms(self) -> Arms:
        return self.design.arms

    @property
    def treatments(self) -> tuple[str, ...]:
        return self.design.treatments

    @property
    def likelihood(self) -> CountLikelihood:
        return self.arms.counts

    @property
    def dimension(self) -> int:
        return len(self.arms.flat) + len(self.arms.studies)

    @cached_property
    def _weigher(self) -> tuple[Callable[[Floats], Floats], float]:
        return self.umbrella.weigher(self.priors) if self.priors else (lambda z: np.ones((1, len(z))), 1.0)

    @property
    def draws_per_chain(self) -> int:
        draws = self.ess_aim / _TYPICAL_TAIL_EFFICIENCY / max(self._weigher[1], 0.2)
        return 50 * int(np.ceil(draws / 4 / 50))

    @property
    def extension(self) -> int:
        """The draws added to each chain to settle a close verdict. There are more where draws are cheap."""
        cost = self.iteration_cost + len(self.design.pairs) * len(self.analyses) / 20
        return 50 * round(np.clip(_EXTENSION_WORK / cost, 1000, 5000) / 50)

    @property
    def iteration_cost(self) -> float:
        return 20 + len(self.arms.flat) + self.design.cells / 8

    @property
    def weighting_key(self) -> str:
        return repr([(prior.on, prior.distribution, prior.parameters) for prior in self.priors])

    def stan_data(self) -> dict[str, Any]:
        return self.design.stan_data(self.sites) | self.umbrella.stan_data()

    def weights(self, draws: dict[str, Floats]) -> Floats:
        return self._weigher[0](draws["z_tau"][0].astype(float))

    def retuned(self, sample: Sample) -> "ContrastBased":
        return replace(self, sites=_steady(self.arms, self.arms.sites_around(sample.arm_means)))

    def log_tau(self, sample: Sample) -> Floats:
        return self.umbrella.log_tau(sample.draws["z_tau"][0].astype(float))

    def effects(self, sample: Sample) -> Floats:
        return sample.draws["d"].astype(float)[self.design.treatment_effect]

    def quantities(self, sample: Sample) -> list[Quantity]:
        tau = np.exp(self.log_tau(sample))
        heterogeneity = [Quantity("tau", [("", "")], lambda batch: tau[None])] if self.priors else []
        if self.design.unrelated:
            means = sample.draws["d"][:-1]
            return [*heterogeneity, Quantity("unrelated_mean", [("", "")] * len(means), lambda batch: means[batch])]
        effect = differences(EFFECT, self.effects(sample), self.treatments, self.design.pairs)
        if not (self.priors and self.predictions):
            return [*heterogeneity, effect]
        deviation = tau * sample.draws["new_study"][0]
        predicted = Quantity(PREDICTED, effect.labels, lambda batch: effect.values(batch) + deviation)
        return [*heterogeneity, effect, predicted]


def _steady(arms: Arms, sites: Sites) -> Sites:
    """An arm with a zero cell keeps the site from its own data, since its likelihood is nearly flat further out."""
    empirical, bent = arms.likelihood.sites, arms.counts.side != 0
    return Sites(np.where(bent, empirical.y, sites.y), np.where(bent, empirical.w, sites.w))
