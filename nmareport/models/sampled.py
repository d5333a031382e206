"""A posterior as weighted draws."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import make_interp_spline

from nmareport.arrays import Floats, Ints
from nmareport.models.approximation import Approximation
from nmareport.models.arm_based import ArmBased
from nmareport.models.arms import Arms
from nmareport.models.contrast_based import ContrastBased
from nmareport.models.posterior import TAU_SCORES, Absent, Curves, Posterior, Posteriors
from nmareport.priors.tau import TauPrior
from nmareport.sampling.convergence import Diagnosis
from nmareport.sampling.density import smoothed_density
from nmareport.sampling.fit import Fit
from nmareport.sampling.model import EFFECT, Label
from nmareport.sampling.summary import Summary, batches, normalised, summarise, weighted_mean

_WINDOWS, _WINDOW_SD = np.linspace(-2.4, 2.4, 5), 0.6  # the windows' centres and width, in tau's normal score


@dataclass(frozen=True)
class Sampled(Posterior):
    analysis: str
    fit: Fit

    @property
    def _row(self) -> int:
        return self.fit.model.analyses.index(self.analysis)

    @property
    def fit_name(self) -> str:
        return self.fit.model.name

    @property
    def treatments(self) -> tuple[str, ...]:
        return self.fit.model.treatments

    @property
    def arms(self) -> Arms:
        assert isinstance(self.fit.model, ContrastBased | ArmBased)
        return self.fit.model.arms

    @property
    def diagnosis(self) -> Diagnosis:
        return self.fit.diagnoses[self._row]

    @property
    def draws(self) -> int:
        return self.weights.size

    @property
    def weights(self) -> Floats:
        return self.fit.sample.weights[self._row]

    def labels(self, quantity: str) -> Sequence[Label]:
        return self.fit.quantities[quantity].labels if quantity in self.fit.quantities else []

    def summary(self, quantity: str) -> Summary:
        return self.fit.summaries[quantity].under(self._row)

    def values(self, quantity: str, row: int) -> Floats:
        """Return the draws of one of a quantity's values, as (chain, draw)."""
        return self.fit.quantities[quantity].values(slice(row, row + 1))[0].astype(float)

    def effects_below(self, edge: float) -> Floats:
        if edge == 0:
            return self.summary(EFFECT).p_below_null
        effect = self.fit.quantities[EFFECT]
        sums = [
            np.tensordot(effect.values(rows) < edge, self.weights) for rows in batches(len(effect.labels), self.draws)
        ]
        return np.clip(np.concatenate(sums) / self.draws, 0, 1)

    def error_below(self, edge: float, effect: int) -> float:
        return float(weighted_mean((self.values(EFFECT, effect) < edge)[None].astype(float), self.weights)[1][0])

    def tau_below(self, tau: float) -> float:
        return min(float(np.mean(self.weights * (self.values("tau", 0) < tau))), 1.0)

    def density(self, parameter: str, row: int, at: Floats, prior: TauPrior) -> Floats:
        draws = self.values(parameter, row)
        quartile = np.log(max(float(prior.quantile(0.25)), 1e-300))
        nearly_zero = np.log(1e-4 * self.summary(parameter).median[row])
        if prior.upper_limit or prior.log_density(nearly_zero) - nearly_zero > prior.log_density(quartile) - quartile:
            return smoothed_density(draws, self.weights, at, 0, prior.upper_limit or np.inf)
        # The prior vanishes at 0, which a kernel on the parameter's own scale would smear over.
        return smoothed_density(np.log(draws), self.weights, np.log(at)) / at

    def effect_draws(self) -> Floats:
        return self.fit.model.effects(self.fit.sample)

    def deviances(self) -> Floats:
        return np.maximum(self.fit.sample.arm_means.deviance[self._row], 0)

    def plug_in_deviance(self) -> float:
        return float(self.arms.counts.deviance_at(self.fit.sample.arm_means.fitted[self._row]).sum())

    @property
    def _contrast_based(self) -> ContrastBased:
        assert isinstance(self.fit.model, ContrastBased)
        return self.fit.model

    def tau_range(self) -> tuple[Approximation, Floats]:
        assert self._contrast_based.approximation
        return self._contrast_based.approximation, self._contrast_based.umbrella.log_tau(TAU_SCORES)

    def curves(self, pairs: Ints) -> Curves:
        """Estimate the intervals given tau from the draws, which for a given tau are right under every prior.

        Standardised by the approximation's mean and SD, their quantiles hardly vary with tau, so wide windows of draws
        estimate them with little noise.
        """
        (approximation, log_tau), sample = self.tau_range(), self.fit.sample
        effects, z = self.effect_draws(), sample.draws["z_tau"][0]
        windows = normalised(np.exp(-(((z - _WINDOWS[:, None, None]) / _WINDOW_SD) ** 2) / 2))
        centres, drawn_log_tau = (windows * z).mean(axis=(1, 2)), self._contrast_based.log_tau(sample)

        def standardised(some: Ints) -> Summary:
            centre, scale = approximation.contrasts_at(some, drawn_log_tau)
            return summarise((effects[some[:, 1]] - effects[some[:, 0]] - centre) / scale, windows)

        summary = Summary.join([standardised(pairs[rows]) for rows in batches(len(pairs), z.size)])
        mean, sd = approximation.contrasts_at(pairs, log_tau)

        def scaled(values: Floats) -> Floats:
            return sd * make_interp_spline(centres, values, k=1)(np.clip(TAU_SCORES, centres[0], centres[-1])).T

        median, lower, upper = (mean + scaled(values) for values in (summary.median, summary.lower, summary.upper))
        return Curves(median, lower, upper, scaled(summary.mcse_lower), scaled(summary.mcse_upper))


def posteriors_of(fit: Fit) -> Posteriors:
    return {
        analysis: Sampled(analysis, fit)
        if diagnosis.converged
        else Absent("failed", "; ".join(diagnosis.faults), diagnosis, fit.sample.divergent.size)
        for analysis, diagnosis in zip(fit.model.analyses, fit.diagnoses, strict=True)
    }
