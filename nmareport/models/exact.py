"""The exact posteriors of the contrast-based model with a normal likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from nmareport.arrays import Floats, Ints
from nmareport.models.approximation import Approximation, approximate, approximate_at
from nmareport.models.arms import Arms
from nmareport.models.design import Design
from nmareport.models.mixture import NormalMixture, TauPosteriors
from nmareport.models.posterior import TAU_SCORES, UNCONFINED, Curves, Posterior, Posteriors
from nmareport.priors.tau import TauPrior
from nmareport.sampling.model import EFFECT, PREDICTED, Label
from nmareport.sampling.summary import LEVELS, Summary, normalised

RANK_DRAWS = 20_000
_LOG_TAU_STEPS = np.arange(0, 8, 0.1)


@dataclass(frozen=True)
class Solution:
    """The exact posterior of one design, under several priors on tau or with tau at 0."""

    name: str
    approximation: Approximation
    taus: TauPosteriors | None
    seed: int

    @property
    def weights(self) -> Floats:
        return self.taus.weights if self.taus else np.ones((1, 1))

    @cached_property
    def labels(self) -> dict[str, list[Label]]:
        design = self.approximation.design
        pairs = [(design.treatments[b], design.treatments[a]) for a, b in design.pairs]
        return {EFFECT: pairs, PREDICTED: pairs, "tau": [("", "")]} if self.taus else {EFFECT: pairs}

    @cached_property
    def effects(self) -> NormalMixture:
        return NormalMixture(*self.approximation.contrasts(self.approximation.design.pairs), self.weights)

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        effects = self.effects
        if not self.taus:
            return {EFFECT: effects.summary()}
        predicted = NormalMixture(effects.mean, np.hypot(effects.sd, np.exp(self.approximation.log_tau)), self.weights)
        return {EFFECT: effects.summary(), PREDICTED: predicted.summary(), "tau": self.taus.summary()}

    @cached_property
    def draws(self) -> tuple[Floats, Floats]:
        """Independent draws of the effects, which the ranks need, and their weights under each prior."""
        design, random = self.approximation.design, np.random.default_rng(self.seed)
        wanted = np.maximum(self.weights, 0)
        drawn = wanted.sum(axis=0) / wanted.sum()
        point = random.choice(len(drawn), RANK_DRAWS, p=drawn)
        effects = np.c_[random.standard_normal((RANK_DRAWS, design.effects)), np.zeros(RANK_DRAWS)]
        for index in np.unique(point):
            given, rows = self.approximation.given[index], point == index
            factor = np.linalg.cholesky(given.covariance[:-1].reshape(design.effects, -1))
            effects[rows, :-1] = given.mean[:-1] + effects[rows, :-1] @ factor.T
        return effects.T[design.treatment_effect, None], normalised((wanted[:, point] / drawn[point])[:, None])


@dataclass(frozen=True)
class Exact(Posterior):
    analysis: str
    solution: Solution
    row: int

    @property
    def fit_name(self) -> str:
        return self.solution.name

    @property
    def treatments(self) -> tuple[str, ...]:
        return self.solution.approximation.design.treatments

    @property
    def arms(self) -> Arms:
        return self.solution.approximation.design.arms

    @property
    def _taus(self) -> TauPosteriors:
        assert self.solution.taus
        return self.solution.taus

    def labels(self, quantity: str) -> Sequence[Label]:
        return self.solution.labels.get(quantity, [])

    def summary(self, quantity: str) -> Summary:
        return self.solution.summaries[quantity].under(self.row)

    def effects_below(self, edge: float) -> Floats:
        return self.solution.effects.below(edge)[self.row]

    def error_below(self, edge: float, effect: int) -> float:
        return 0.0

    def tau_below(self, tau: float) -> float:
        return min(float(np.interp(np.log(tau), self._taus.log_tau, self._taus.cumulative[self.row])), 1.0)

    def density(self, parameter: str, row: int, at: Floats, prior: TauPrior) -> Floats:
        return np.interp(np.log(at), self._taus.log_tau, self._taus.density[self.row], left=0, right=0) / at

    def effect_draws(self) -> Floats:
        return self.solution.draws[0]

    @property
    def weights(self) -> Floats:
        return self.solution.draws[1][self.row]

    def deviances(self) -> Floats:
        sites, given = self.arms.likelihood.sites, self.solution.approximation.given
        squares = [(sites.y - each.arm_mean) ** 2 + each.arm_variance for each in given]
        return sites.w * (self.solution.weights[self.row] @ squares)

    def plug_in_deviance(self) -> float:
        sites, given = self.arms.likelihood.sites, self.solution.approximation.given
        return float(sites.w @ (sites.y - self.solution.weights[self.row] @ [each.arm_mean for each in given]) ** 2)

    def tau_range(self) -> tuple[Approximation, Floats]:
        """Cover the posteriors with quantiles, and with even steps that fill any gap between two narrow priors."""
        quantiles = self._taus.covering(special.ndtr(TAU_SCORES[::2]))
        even = quantiles[-1] - _LOG_TAU_STEPS
        return self.solution.approximation, np.union1d(quantiles, even[even > quantiles[0]])

    def curves(self, pairs: Ints) -> Curves:
        approximation, log_tau = self.tau_range()
        mean, sd = approximation.contrasts_at(pairs, log_tau)
        reach, no_error = special.ndtri(LEVELS["upper"]) * sd, np.zeros_like(sd)
        return Curves(mean, mean - reach, mean + reach, no_error, no_error)


def solve(name: str, design: Design, priors: Sequence[TauPrior], seed: int) -> Posteriors:
    """Solve the design under each prior. With no priors, tau is 0 and the analysis is called `name`."""
    if not priors:
        common = approximate_at(design, np.array([-np.inf]))
        return {name: Exact(name, Solution(name, common, None, seed), 0)}
    approximation = approximate(design, priors)
    taus = TauPosteriors.under(priors, approximation)
    if all(taus.confined):
        solution = Solution(name, approximation, taus, seed)
        return {prior.id: Exact(prior.id, solution, row) for row, prior in enumerate(priors)}
    confined = [prior for prior, kept in zip(priors, taus.confined, strict=True) if kept]
    unconfined: Posteriors = {prior.id: UNCONFINED for prior in priors}
    return unconfined | (solve(name, design, confined, seed) if confined else {})
