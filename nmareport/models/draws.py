"""Equally weighted posterior draws, for users who carry on from the results in their own code."""

from collections.abc import Sequence

import numpy as np

from nmareport.arrays import Floats
from nmareport.models.exact import Exact
from nmareport.models.posterior import Posterior
from nmareport.models.sampled import Sampled
from nmareport.network.estimability import Pair

DRAWS = 4000


def equal_draws(posterior: Posterior, pairs: Sequence[Pair], seed: int) -> dict[str, Floats]:
    """Return draws of the heterogeneity and of each pair's effect, by the name of their column."""
    random = np.random.default_rng(seed)
    # One level in each of DRAWS equal slices of probability follows a distribution more closely than free draws do.
    levels = random.permutation((np.arange(DRAWS) + random.random()) / DRAWS)
    if isinstance(posterior, Exact):
        heterogeneity, effects = _simulated(posterior, levels, random)
    else:
        assert isinstance(posterior, Sampled)
        heterogeneity, effects = _resampled(posterior, levels)
    effect = dict(zip(posterior.treatments, effects, strict=True))
    return heterogeneity | {f"{first} vs {second}": effect[first] - effect[second] for first, second in pairs}


def _resampled(posterior: Sampled, levels: Floats) -> tuple[dict[str, Floats], Floats]:
    """Pick from the sampler's draws in proportion to their weights under this analysis's prior."""
    cumulative = posterior.weights.cumsum()
    picked = np.searchsorted(cumulative, levels * cumulative[-1])
    heterogeneity = {
        f"{name}[{treatment}]" if treatment else name: posterior.values(name, row).ravel()[picked]
        for name in ("tau", "sd")
        for row, (treatment, _) in enumerate(posterior.labels(name))
    }
    return heterogeneity, posterior.effect_draws().reshape(len(posterior.treatments), -1)[:, picked]


def _simulated(posterior: Exact, levels: Floats, random: np.random.Generator) -> tuple[dict[str, Floats], Floats]:
    """Draw tau from its exact posterior, and then the effects from their normal distribution given tau.

    That distribution is known on a grid of tau. A draw takes its correlations from the nearest point of the grid, and
    its means and SDs from between the points.
    """
    approximation, taus = posterior.solution.approximation, posterior.solution.taus
    design, pairs = approximation.design, [(0, position) for position in range(1, len(posterior.treatments))]
    mean, sd = approximation.contrasts(pairs)
    nearest, log_tau = np.zeros(DRAWS, dtype=int), None
    if taus:
        log_tau = np.interp(levels, taus.cumulative[posterior.row], taus.log_tau)
        nearest = np.abs(log_tau[:, None] - approximation.log_tau).argmin(axis=1)
    noise = np.r_[random.standard_normal((design.effects, DRAWS)), np.zeros((1, DRAWS))]
    for point in np.unique(nearest):
        factor = np.linalg.cholesky(approximation.given[point].covariance[:-1].reshape(design.effects, -1))
        noise[:-1, nearest == point] = factor @ noise[:-1, nearest == point]
    standardised = (noise[design.treatment_effect[1:]] - noise[design.treatment_effect[0]]) / sd[:, nearest]
    if log_tau is not None:
        mean, sd = approximation.contrasts_at(pairs, log_tau)
    heterogeneity = {} if log_tau is None else {"tau": np.exp(log_tau)}
    return heterogeneity, np.r_[np.zeros((1, DRAWS)), mean + sd * standardised]
