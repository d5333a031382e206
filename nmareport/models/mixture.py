"""Posteriors without a sampler. Given tau an effect is normal, so its posterior is a mixture over a grid of tau."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from scipy.interpolate import make_interp_spline

from nmareport.arrays import Floats
from nmareport.models.approximation import Approximation
from nmareport.priors.tau import TauPrior, log_quantiles
from nmareport.sampling.summary import LEVELS, Summary

_STEP = 0.005  # between values of log tau on the fine grid
_DEEPEST = 600  # how far below the grid log tau is followed: Rhodes's priors have a very long tail
_MOST_MASS_BEYOND = 1e-3
_MOST_NEWTON_STEPS = 60
_TOLERANCE = 1e-4  # the search ends at a Newton step this small, in SDs; the error left is about its square
_NEGLIGIBLE_WEIGHT = 1e-7
# limits on the exponential part's share of a skewed distribution's SD
_LEAST_EXPONENTIAL, _MOST_EXPONENTIAL = 0.01, 0.9


@dataclass(frozen=True)
class TauGrid:
    """A fine grid of log tau, on which each prior is multiplied by the likelihood, interpolated from `points`."""

    points: Floats
    log_tau: Floats
    log_priors: Floats  # (prior, fine point)
    collector: Floats  # (fine point, point): it turns a density into weights of the points

    @staticmethod
    def under(priors: Sequence[TauPrior], approximation: Approximation) -> "TauGrid":
        points, grid = approximation.log_tau, _fine_grid(priors, approximation)
        widths = np.diff(grid, prepend=grid[0], append=grid[-1])
        # A function is interpolated between the points, so each point gets the mass that its own spline collects.
        splines = make_interp_spline(points, np.eye(len(points)), k=3)(np.maximum(grid, points[0]))
        log_priors = np.array([prior.log_density(grid) for prior in priors])
        return TauGrid(points, grid, log_priors, (widths[1:] + widths[:-1])[:, None] / 2 * splines)

    def interpolated(self, log_likelihood: Floats) -> Floats:
        spline = make_interp_spline(self.points, log_likelihood, k=5, axis=-1)
        return np.ascontiguousarray(spline(np.maximum(self.log_tau, self.points[0])))

    def weights(self, log_likelihoods: Floats) -> Floats:
        """Turn many (likelihood, point) values into the posteriors' weights, as (prior, likelihood, point)."""
        fine, found = self.interpolated(log_likelihoods), []
        for log_prior in self.log_priors:
            log_density = log_prior + fine
            log_density -= log_density.max(axis=1, keepdims=True)
            masses = np.exp(np.maximum(log_density, -100)) @ self.collector  # tinier numbers are slow, and add nothing
            found.append(masses / masses.sum(axis=1, keepdims=True))
        return np.array(found)


@dataclass(frozen=True)
class TauPosteriors:
    """The posteriors of tau under several priors, with a row for each."""

    log_tau: Floats  # a fine grid
    density: Floats  # of log tau
    cumulative: Floats
    weights: Floats  # one for each of the approximation's points; they average any smooth function of tau

    @staticmethod
    def under(priors: Sequence[TauPrior], approximation: Approximation) -> "TauPosteriors":
        grid = TauGrid.under(priors, approximation)
        log_density = grid.log_priors + grid.interpolated(approximation.log_likelihoods)
        density = np.exp(log_density - log_density.max(axis=1, keepdims=True))
        density /= np.trapezoid(density, grid.log_tau)[:, None]
        cells = np.diff(grid.log_tau) * (density[:, 1:] + density[:, :-1]) / 2
        cumulative = np.c_[np.zeros(len(priors)), cells.cumsum(axis=1)]
        return TauPosteriors(grid.log_tau, density, cumulative, density @ grid.collector)

    @property
    def confined(self) -> list[bool]:
        """Whether each posterior stays within the grid. It does not if neither the data nor the prior bound tau."""
        last, before = self.density[:, -1], self.density[:, -2]
        with np.errstate(divide="ignore", invalid="ignore"):
            decay = np.log(before / last) / (self.log_tau[-1] - self.log_tau[-2])
        return ((last < 1e-6) | (last < _MOST_MASS_BEYOND * decay)).tolist()

    def summary(self) -> Summary:
        """Summarise tau, as (prior, 1)."""
        ends = {
            name: np.exp([[np.interp(level, row, self.log_tau)] for row in self.cumulative])
            for name, level in LEVELS.items()
        }
        mean = np.reshape(np.trapezoid(self.density * np.exp(self.log_tau), self.log_tau), (-1, 1))
        return Summary.exact(mean=mean, p_below_null=np.zeros_like(mean), **ends)

    def covering(self, probability: Floats) -> Floats:
        """Give quantiles of log tau under the upper envelope of all the posteriors."""
        envelope = self.density.max(axis=0)
        cumulative = np.r_[0, np.cumsum(np.diff(self.log_tau) * (envelope[1:] + envelope[:-1]))]
        return np.interp(probability, cumulative / cumulative[-1], self.log_tau)


def _fine_grid(priors: Sequence[TauPrior], approximation: Approximation) -> Floats:
    """Make the fine grid. It has each prior's quantiles, to resolve a narrow one, and a point just past any limit."""
    first, last = approximation.log_tau[[0, -1]]
    tail = first + 1 - np.geomspace(_DEEPEST, 1, 600, endpoint=False) if approximation.flat_below else []
    even = np.r_[tail, np.arange(first, last, _STEP)]
    own = np.r_[log_quantiles(priors), [np.log(prior.upper_limit) + 1e-9 for prior in priors if prior.upper_limit]]
    return np.union1d(even, own[(own > even[0]) & (own < even[-2])])


@dataclass(frozen=True)
class NormalMixture:
    """The posteriors of quantities that are normal given tau. Skewness is modelled by adding an exponential part."""

    mean: Floats  # (quantity, point), where the quantities may take several axes
    sd: Floats
    weights: Floats  # (prior, point), or with the quantities' axes between those two
    skewness: Floats | None = None

    def under(self, prior: int) -> "NormalMixture":
        return replace(self, weights=self.weights[[prior]])

    def _where_used(self) -> "NormalMixture":
        used = np.abs(self.weights).reshape(-1, self.weights.shape[-1]).max(axis=0, initial=0) > _NEGLIGIBLE_WEIGHT
        skewness = None if self.skewness is None else self.skewness[..., used]
        return NormalMixture(self.mean[..., used], self.sd[..., used], self.weights[..., used], skewness)

    def _averaged(self, values: Floats) -> Floats:
        averaged: Floats = np.einsum("p...g,...g->p...", self.weights, values)
        return averaged

    def _given_tau(self, at: Floats | float) -> tuple[Floats, Floats]:
        """Give each part's probability of lying below `at`, and its density there."""
        z = (at - self.mean) / self.sd
        if self.skewness is None:
            return special.ndtr(z), np.exp(-(z**2) / 2) / (self.sd * np.sqrt(2 * np.pi))
        sign = np.where(self.skewness < 0, -1, 1)
        exponential = np.clip(np.cbrt(np.abs(self.skewness) / 2), _LEAST_EXPONENTIAL, _MOST_EXPONENTIAL)
        normal = np.sqrt(1 - exponential**2)
        score, ratio = (sign * z + exponential) / normal, normal / exponential
        delayed = np.exp(ratio * (ratio / 2 - score) + special.log_ndtr(score - ratio))
        return special.ndtr(sign * score) - sign * delayed, delayed / (exponential * self.sd)

    def below(self, edge: float) -> Floats:
        """Give the probabilities of lying below `edge`, as (prior, quantity)."""
        used = self._where_used()
        return np.clip(used._averaged(used._given_tau(edge)[0]), 0, 1)

    def summary(self) -> Summary:
        quantiles = np.stack([self.quantiles(prior) for prior in range(len(self.weights))], axis=1)
        ends = dict(zip(LEVELS, quantiles, strict=True))
        return Summary.exact(mean=self._averaged(self.mean), p_below_null=self.below(0), **ends)

    def quantiles(self, prior: int) -> Floats:
        """Give the lower end, the median and the upper end under one prior, as (level, quantity)."""
        used = self.under(prior)._where_used()
        return np.array([used._quantile(level) for level in LEVELS.values()])

    def _quantile(self, level: float) -> Floats:
        """Find a quantile by Newton's method. Where a step would leave the bracket, the bracket is halved instead."""
        own = self.mean + self.sd * special.ndtri(level)  # the mixture's quantile lies among its parts'
        low, high = (own - self.sd).min(axis=-1), (own + self.sd).max(axis=-1)
        spread = np.exp(self._averaged(np.log(self.sd))[0])
        point: Floats = self._averaged(self.mean)[0] + spread * special.ndtri(level)
        for _ in range(_MOST_NEWTON_STEPS):
            below, density = (self._averaged(each)[0] for each in self._given_tau(point[..., None]))
            low, high = np.where(below < level, point, low), np.where(below > level, point, high)
            newton = point - (below - level) / np.maximum(density, 1e-200)
            previous, point = point, np.where((newton >= low) & (newton <= high), newton, (low + high) / 2)
            if (np.abs(point - previous) < _TOLERANCE * spread).all():
                break
        return point
