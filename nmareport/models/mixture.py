"""Posteriors without a sampler. Given tau an effect is normal, so its posterior is a mixture over a grid of tau."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special
from scipy.interpolate import make_interp_spline

from nmareport.arrays import Floats
from nmareport.models.approximation import Approximation
from nmareport.priors.tau import TauPrior
from nmareport.sampling.summary import LEVELS, Summary

_STEP = 0.005  # of log tau
_DEEPEST = 600  # how far below the grid log tau is followed: Rhodes's priors have a very long tail
_MOST_MASS_BEYOND = 1e-3
_MOST_NEWTON_STEPS = 60
_TOLERANCE = 1e-4  # of a Newton step, in SDs; the error after it is about its square
_NEGLIGIBLE_WEIGHT = 1e-7
_EXPONENTIAL_NODES, _MOST_EXPONENTIAL = 12, 0.9


@dataclass(frozen=True)
class TauPosteriors:
    """Under several priors, each a row."""

    log_tau: Floats  # a fine grid
    density: Floats  # of log tau
    cumulative: Floats
    weights: Floats  # of the approximation's points, which give the mean of any smooth function of tau

    @staticmethod
    def under(priors: Sequence[TauPrior], approximation: Approximation) -> "TauPosteriors":
        points, grid = approximation.log_tau, _fine_grid(priors, approximation)
        within = np.maximum(grid, points[0])
        log_likelihood = make_interp_spline(points, [each.log_likelihood for each in approximation.given], k=5)
        log_density = np.array([prior.log_density(grid) for prior in priors]) + log_likelihood(within)
        density = np.exp(log_density - log_density.max(axis=1, keepdims=True))
        density /= np.trapezoid(density, grid)[:, None]
        cells = np.diff(grid) * (density[:, 1:] + density[:, :-1]) / 2
        # A function is interpolated between the points, so each point gets the mass that its own spline collects.
        collected = make_interp_spline(points, np.eye(len(points)), k=3)((within[1:] + within[:-1]) / 2)
        return TauPosteriors(grid, density, np.c_[np.zeros(len(priors)), cells.cumsum(axis=1)], cells @ collected)

    @property
    def confined(self) -> list[bool]:
        """False where neither the data nor the prior keep tau within the grid."""
        last, before = self.density[:, -1], self.density[:, -2]
        with np.errstate(divide="ignore", invalid="ignore"):
            decay = np.log(before / last) / (self.log_tau[-1] - self.log_tau[-2])
        return ((last < 1e-6) | (last < _MOST_MASS_BEYOND * decay)).tolist()

    def summary(self) -> Summary:
        """Of tau, as (prior, 1)."""
        ends = {
            name: np.exp([[np.interp(level, row, self.log_tau)] for row in self.cumulative])
            for name, level in LEVELS.items()
        }
        mean = np.reshape(np.trapezoid(self.density * np.exp(self.log_tau), self.log_tau), (-1, 1))
        return Summary.exact(mean=mean, p_below_null=np.zeros_like(mean), **ends)

    def covering(self, probability: Floats) -> Floats:
        """Quantiles of log tau under the upper envelope of all the posteriors."""
        envelope = self.density.max(axis=0)
        cumulative = np.r_[0, np.cumsum(np.diff(self.log_tau) * (envelope[1:] + envelope[:-1]))]
        return np.interp(probability, cumulative / cumulative[-1], self.log_tau)


def _fine_grid(priors: Sequence[TauPrior], approximation: Approximation) -> Floats:
    """With each prior's own quantiles, so that a very narrow one is resolved, and a point just past each limit."""
    first, last = approximation.log_tau[[0, -1]]
    tail = first + 1 - np.geomspace(_DEEPEST, 1, 600, endpoint=False) if approximation.flat_below else []
    even = np.r_[tail, np.arange(first, last, _STEP)]
    with np.errstate(divide="ignore"):
        own = np.log([prior.quantile(special.ndtr(np.linspace(-5, 5, 41))) for prior in priors]).ravel()
    own = np.r_[own, [np.log(prior.upper_limit) + 1e-9 for prior in priors if prior.upper_limit]]
    return np.union1d(even, own[(own > even[0]) & (own < even[-2])])


@dataclass(frozen=True)
class NormalMixture:
    """Some quantities, each normal given tau."""

    mean: Floats  # (quantity, point)
    sd: Floats
    weights: Floats  # (prior, point)

    def skewed(self, skewness: Floats) -> "NormalMixture":
        """With each normal as the sum of a narrower one and an exponential, which keeps its mean and SD."""
        nodes, masses = np.polynomial.laguerre.laggauss(_EXPONENTIAL_NODES)
        share = np.clip(np.cbrt(skewness / 2), -_MOST_EXPONENTIAL, _MOST_EXPONENTIAL)
        mean = np.hstack([self.mean + self.sd * share * (node - 1) for node in nodes])
        return NormalMixture(mean, np.tile(self.sd * np.sqrt(1 - share**2), len(nodes)), np.kron(masses, self.weights))

    def below(self, edge: float) -> Floats:
        """(prior, quantity)"""
        return np.clip(self.weights @ special.ndtr((edge - self.mean) / self.sd).T, 0, 1)

    def summary(self) -> Summary:
        ends = dict(zip(LEVELS, np.stack([self._quantiles(row) for row in self.weights], axis=1), strict=True))
        return Summary.exact(mean=self.weights @ self.mean.T, p_below_null=self.below(0), **ends)

    def _quantiles(self, weights: Floats) -> Floats:
        """(level, quantity), by Newton's method, which halves a bracket wherever it would step outside it."""
        used = np.abs(weights) > _NEGLIGIBLE_WEIGHT
        weights, mean, sd = weights[used], self.mean[:, used], self.sd[:, used]
        level = np.array(list(LEVELS.values()))[:, None]
        own = mean + sd * special.ndtri(level)[..., None]  # the mixture's quantile lies among its parts'
        spread = np.exp(np.log(sd) @ weights)
        low, high = own.min(axis=2) - spread, own.max(axis=2) + spread
        point = mean @ weights + spread * special.ndtri(level)
        for _ in range(_MOST_NEWTON_STEPS):
            z = (point[..., None] - mean) / sd
            excess = special.ndtr(z) @ weights - level
            low, high = np.where(excess < 0, point, low), np.where(excess > 0, point, high)
            density = (np.exp(-(z**2) / 2) / sd) @ weights / np.sqrt(2 * np.pi)
            newton = point - excess / np.maximum(density, 1e-200)
            previous, point = point, np.where((newton >= low) & (newton <= high), newton, (low + high) / 2)
            if (np.abs(point - previous) < _TOLERANCE * spread).all():
                break
        return point
