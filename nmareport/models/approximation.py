"""A normal approximation to the contrast-based model given tau, by expectation propagation.

It lays out the umbrella and steadies the tipping points. No estimate rests on it: those come from the exact draws.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special
from scipy.interpolate import CubicSpline

from nmareport.arrays import Floats, Ints
from nmareport.models.arms import VAGUE_SD, Sites
from nmareport.models.design import Design

LARGEST_LOG_TAU = 14.0
_NODES = np.linspace(-1, 1, 41)
_MOST_SWEEPS = 30
_TOLERANCE = 0.02  # in posterior SDs


@dataclass(frozen=True)
class GivenTau:
    log_likelihood: float  # marginal, up to a constant
    mean: Floats  # of the effects, then a reference's 0
    covariance: Floats  # the flattened blocks, then a reference's 0
    sites: Sites


@dataclass(frozen=True)
class Approximation:
    design: Design
    log_tau: Floats
    given: list[GivenTau]

    def log_likelihood(self) -> CubicSpline:
        values = np.array([each.log_likelihood for each in self.given])
        return CubicSpline(self.log_tau, values - values.max(), bc_type=("clamped", "natural"))

    def sites_near(self, log_tau: float) -> Sites:
        return self.given[int(np.abs(self.log_tau - log_tau).argmin())].sites

    def contrasts(self, effect: Ints, comparator: Ints, log_tau: Floats) -> tuple[Floats, Floats]:
        """The means and SDs of differences between effects: (difference, *log_tau.shape)."""
        mean, covariance = (np.array([getattr(each, name) for each in self.given]).T for name in ("mean", "covariance"))
        cell = self.design.cell
        variance = covariance[cell(effect, effect)] + covariance[cell(comparator, comparator)]
        variance -= 2 * covariance[cell(effect, comparator)]
        within = np.clip(log_tau, self.log_tau[0], self.log_tau[-1])
        centre = CubicSpline(self.log_tau, mean[effect] - mean[comparator], axis=1)(within)
        return centre, np.exp(CubicSpline(self.log_tau, np.log(variance) / 2, axis=1)(within))


def approximate(design: Design) -> Approximation:
    """On a grid of log tau, from where it is too small to matter to where no posterior should reach."""
    smallest = np.floor(-0.5 * np.log(design.arms.empirical_sites.w.max() + 1)) - 5
    grid = np.r_[np.arange(smallest, smallest + 3), np.arange(smallest + 3, 3, 0.25), np.arange(3, LARGEST_LOG_TAU + 1)]
    model = _Gaussian(design)
    middle = int(np.searchsorted(grid, 0))
    given = {middle: model.converge(1.0, design.arms.empirical_sites)}
    for index in (*range(middle + 1, len(grid)), *range(middle - 1, -1, -1)):
        neighbour = given[index - 1 if index > middle else index + 1]
        given[index] = model.converge(np.exp(grid[index]), neighbour.sites)
    return Approximation(design, grid, [given[index] for index in range(len(grid))])


def sites_given_tau(design: Design, tau: float) -> Sites:
    return _Gaussian(design).converge(tau, design.arms.empirical_sites).sites


class _Gaussian:
    def __init__(self, design: Design) -> None:
        self.design, self.arms = design, design.arms
        first, second = self.arms.pairs
        self.pair_cell = design.cell(design.effect[first], design.effect[second])
        self.own_cell = design.cell(design.effect, design.effect)
        self.baseline_precision = np.zeros(len(self.arms.flat))
        self.baseline_precision[self.arms.before[:-1]] = VAGUE_SD**-2

    def converge(self, tau: float, sites: Sites) -> GivenTau:
        for sweep in range(_MOST_SWEEPS):
            given, mean, variance = self._posterior(tau, sites)
            correction, sites, change = self._match_moments(sites, mean, variance, damping=1.0 if sweep < 3 else 0.5)
            if change < _TOLERANCE:
                break
        return GivenTau(given.log_likelihood + correction, given.mean, given.covariance, sites)

    def _posterior(self, tau: float, sites: Sites) -> tuple[GivenTau, Floats, Floats]:
        """The normal model, as in stan/functions/contrasts.stan, with each arm's mean and variance."""
        design, study, (first, second) = self.design, self.arms.study, self.arms.pairs
        s2 = tau**2 / 2
        c = 1 / (1 + s2 * sites.w)
        o = sites.w * c
        total = np.bincount(study, o)
        share = o / total[study]
        gap = sites.y - np.bincount(study, share * sites.y)[study]
        precision = np.bincount(self.pair_cell, o[first] * ((first == second) - share[second]), design.cells + 1)
        pull = np.bincount(design.effect, o * gap, design.effects + 1)

        mean, covariance = np.zeros(design.effects + 1), np.zeros(design.cells + 1)
        log_likelihood = (np.log(c).sum() - np.log(total).sum() - o @ gap**2) / 2
        start = cell = 0
        for size, prior in zip(design.block_sizes, design.prior_precisions, strict=True):
            effects, cells = slice(start, start + size), slice(cell, cell + size**2)
            factor = np.linalg.cholesky(precision[cells].reshape(size, size) + prior)
            inverse = linalg.cho_solve((factor, True), np.eye(size), check_finite=False)
            mean[effects], covariance[cells] = inverse @ pull[effects], inverse.ravel()
            log_likelihood += pull[effects] @ mean[effects] / 2 - np.log(factor.diagonal()).sum()
            start, cell = effects.stop, cells.stop

        residual = sites.y - mean[design.effect]
        residual -= np.bincount(study, share * residual)[study]
        with_study = np.bincount(first, share[second] * covariance[self.pair_cell])
        centre_variance = (1 / total + np.bincount(study, share * with_study))[study]
        centre_variance += covariance[self.own_cell] - 2 * with_study
        given = GivenTau(float(log_likelihood), mean, covariance, sites)
        return given, sites.y - c * residual, c * s2 + c**2 * centre_variance

    def _match_moments(
        self, sites: Sites, mean: Floats, variance: Floats, damping: float
    ) -> tuple[float, Sites, float]:
        """Swap each arm's site for its true likelihood, and find the site that gives the same mean and variance."""
        events, total, empirical = self.arms.events, self.arms.total, self.arms.empirical_sites
        # The cavity (the posterior without the site) has this precision, and this slope at the posterior mean.
        precision = np.maximum(1 / variance - sites.w, 1e-14)
        slope = sites.w * (mean - sites.y)

        centre = mean + (empirical.w * (empirical.y - mean) + slope) / (empirical.w + precision)
        for _ in range(4):
            p = special.expit(centre)
            curvature = precision + (total + 1) * p * (1 - p)
            step = (slope - precision * (centre - mean) + events + 0.5 - (total + 1) * p) / curvature
            centre = centre + np.clip(step, -1.5, 1.5)
        scale = curvature**-0.5
        # Nodes crowd around the centre and thin out, to follow a zero cell's long tail.
        tail = np.abs(self.arms.side) * (np.abs(mean - centre) + 6 * np.sqrt(variance))
        reach = np.arcsinh(np.maximum(12, tail / scale))[:, None]
        eta = centre[:, None] + scale[:, None] * np.sinh(reach * _NODES)
        width = scale[:, None] * reach * np.cosh(reach * _NODES) * (_NODES[1] - _NODES[0])

        offset = eta - mean[:, None]
        log_mass = offset * (slope[:, None] - precision[:, None] * offset / 2) + events[:, None] * eta
        log_mass -= total[:, None] * np.logaddexp(0, eta) + self.baseline_precision[:, None] * eta**2 / 2
        peak = log_mass.max(axis=1)
        mass = np.exp(log_mass - peak[:, None]) * width
        evidence = mass.sum(axis=1)
        shift = (mass * offset).sum(axis=1) / evidence
        spread = (mass * (offset - shift[:, None]) ** 2).sum(axis=1) / evidence
        spread = np.maximum(spread, 1 / (precision + total))  # the likelihood's curvature is less than the total

        w = np.maximum(1 / spread - precision, 1e-4 * np.minimum(precision, 1))
        pull = w * mean + shift * (precision + w) - slope
        w, pull = damping * w + (1 - damping) * sites.w, damping * pull + (1 - damping) * sites.w * sites.y
        correction = peak + np.log(evidence) - np.log(variance) / 2 + sites.w * (mean - sites.y) ** 2 / 2
        change = max(np.abs(shift / np.sqrt(variance)).max(), np.abs(np.log(spread / variance)).max() / 2)
        return float(correction.sum()), Sites(pull / w, w), float(change)
