"""The umbrella: one density for log tau that covers its posterior under every prior.

Stan samples z, sets log tau = g(z), and has the target N(z) L(tau) / A(tau), where L is the true likelihood and A an
approximation. That is the posterior under the prior q = N(z) / (g'(z) A(tau)), so weighting each draw by p / q gives
the posterior under any prior p exactly, however good g and A are. They only decide how efficient it is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special
from scipy.interpolate import PchipInterpolator, PPoly

from nmareport.arrays import Floats
from nmareport.models.approximation import LARGEST_LOG_TAU
from nmareport.priors.tau import TauPrior, log_quantiles

_KNOTS = np.linspace(-4.5, 4.5, 25)
_GRID = np.r_[-np.geomspace(600, 16, 400, endpoint=False), np.arange(-16, LARGEST_LOG_TAU, 0.004)]
_MOST_MASS_OFF_GRID = 1e-3
_BALANCING_ROUNDS = 30
_LEAST_SHARE = 0.03  # added to every prior's share, so that its tails stay covered


@dataclass(frozen=True)
class Umbrella:
    log_tau: PPoly  # g
    log_likelihood: PPoly  # log A

    @staticmethod
    def covering(priors: Sequence[TauPrior], log_likelihood: PPoly) -> "Umbrella":
        """Make the umbrella whose g gives the quantiles of a density that covers every approximate posterior."""
        log_likelihood = _with_straight_ends(log_likelihood)
        grid = _grid_for(priors)
        cover = _fairest_cover(np.array([_posterior(prior, log_likelihood, grid) for prior in priors]), grid)
        cumulative = np.r_[0, np.cumsum(np.diff(grid) * (cover[1:] + cover[:-1]))]
        quantiles = np.interp(special.ndtr(_KNOTS), cumulative / cumulative[-1], grid)
        # Under a uniform prior the top quantiles crowd at its limit; g must still rise.
        quantiles += 1e-4 * (quantiles[-1] - quantiles[0]) * _KNOTS
        return Umbrella(_with_straight_ends(PchipInterpolator(_KNOTS, quantiles), secant=True), log_likelihood)

    @staticmethod
    def held_at(tau: float) -> "Umbrella":
        def constant(value: float) -> PPoly:
            return PPoly(np.array([[0.0], [0.0], [0.0], [value]]), np.array([0.0, 1.0]))

        return Umbrella(constant(np.log(max(tau, 1e-12))), constant(0.0))

    def log_weights(self, prior: TauPrior, z: Floats) -> Floats:
        log_tau = self.log_tau(z)
        with np.errstate(divide="ignore"):
            jacobian = np.log(np.maximum(self.log_tau(z, 1), 0))
        return prior.log_density(log_tau) + self.log_likelihood(log_tau) + jacobian + z**2 / 2

    def weigher(self, priors: Sequence[TauPrior]) -> tuple[Callable[[Floats], Floats], float]:
        """Return a function from z to (prior, ...) weights whose mean is about 1, and the worst prior's efficiency."""
        z = np.linspace(_KNOTS[0], _KNOTS[-1], 3601)
        log_mass = special.log_softmax(-(z**2) / 2)
        logs = np.array([self.log_weights(prior, z) for prior in priors])
        means = special.logsumexp(logs + log_mass, axis=1)
        efficiency = np.exp(2 * means - special.logsumexp(2 * logs + log_mass, axis=1))

        def weights(z: Floats) -> Floats:
            return np.exp([self.log_weights(prior, z) - mean for prior, mean in zip(priors, means, strict=True)])

        return weights, float(efficiency.min())

    def stan_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for name, curve in (("quantile", self.log_tau), ("likelihood", self.log_likelihood)):
            data |= {
                f"{name}_pieces": len(curve.x) - 1,
                f"{name}_starts": curve.x[:-1],
                f"{name}_coefficients": curve.c.T,
            }
        return data


def within_reach(prior: TauPrior, log_likelihood: PPoly) -> bool:
    """Say whether the data and the prior together keep tau to values that can be sampled."""
    grid = _grid_for([prior])
    density = _posterior(prior, _with_straight_ends(log_likelihood), grid)
    for end, inner in ((0, 1), (-1, -2)):
        if density[end] > 1e-12:
            decay = np.log(max(density[inner], 1e-300) / density[end]) / abs(grid[inner] - grid[end])
            if not density[end] < _MOST_MASS_OFF_GRID * decay:
                return False
    return bool(np.isfinite(density).all())


def _fairest_cover(densities: Floats, grid: Floats) -> Floats:
    """Find the density q for which the worst prior's weights p / q vary least.

    It is the root of a mixture of the squared densities, in which the worst-served priors' shares are raised in turn.
    """
    squares, widths, shares = densities**2, np.gradient(grid), np.full(len(densities), 1 / len(densities))
    for _ in range(_BALANCING_ROUNDS):
        cover = np.sqrt((shares + _LEAST_SHARE) @ squares) + 1e-150
        shares *= squares @ (widths / cover)
        shares /= shares.sum()
    return cover


def _grid_for(priors: Sequence[TauPrior]) -> Floats:
    """Make a grid of log tau that includes each prior's quantiles, so that even a very narrow prior is resolved."""
    own = log_quantiles(priors)
    return np.union1d(_GRID, own[(own > _GRID[1]) & (own < _GRID[-2])])


def _posterior(prior: TauPrior, log_likelihood: PPoly, grid: Floats) -> Floats:
    log_density = prior.log_density(grid) + log_likelihood(grid)
    density = np.exp(log_density - log_density.max())
    return density / np.trapezoid(density, grid)


def _with_straight_ends(curve: PPoly, secant: bool = False) -> PPoly:
    """Continue a cubic spline as a line on either side, with the slope at its end or over its last piece."""
    ends, inner = curve.x[[0, -1]], curve.x[[1, -2]]
    slopes = (curve(ends) - curve(inner)) / (ends - inner) if secant else curve(ends, 1)
    left, right = [0, 0, slopes[0], curve(ends[0]) - slopes[0]], [0, 0, slopes[1], curve(ends[1])]
    return PPoly(np.column_stack([left, curve.c, right]), np.r_[ends[0] - 1, curve.x, ends[1] + 1])
