"""The contrast-based model given tau, as a normal distribution, on a grid of tau.

With a normal likelihood that is exact. For counts it is an approximation, by expectation propagation, which guides
the sampler (see umbrella.py), smooths the curves behind the tipping points, and solves node splits and other refits.
The main estimates for counts come from the sampler's draws.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg
from scipy.interpolate import CubicSpline

from nmareport.arrays import Floats, Ints
from nmareport.models.design import Design
from nmareport.models.effect_prior import VAGUE_SD
from nmareport.models.rows import Rows
from nmareport.outcomes.base import Sites
from nmareport.priors.tau import TauPrior

LARGEST_LOG_TAU = 14.0  # in the outcome's unit
_NODES = np.linspace(-1, 1, 41)
_MOST_SWEEPS = 30
_TOLERANCE = 0.02  # in posterior SDs
_NEGLIGIBLE = 14.0  # a density is ignored once its logarithm is this far below its peak
_LEAST_STEPS = 3  # taken in each direction, so that a spline has enough points


@dataclass(frozen=True)
class GivenTau:
    log_likelihood: float  # marginal, up to a constant
    mean: Floats  # the effects' means, followed by a 0 for the references
    covariance: Floats  # each block's matrix, flattened, followed by a 0 for the references
    sites: Sites  # the sites that gave this normal distribution
    next_sites: Sites  # the sites that one more sweep would use, which are the best guess for a nearby tau
    arm_mean: Floats
    arm_variance: Floats
    arm_skewness: Floats | float = 0.0  # each arm's skewness, which the normal distribution leaves out
    arm_correction: Floats | float = 0.0  # what each arm's true likelihood adds to `log_likelihood`


@dataclass(frozen=True)
class Approximation:
    design: Design
    log_tau: Floats
    given: list[GivenTau]
    flat_below: bool = True  # whether the grid starts where tau is too small to matter

    @property
    def log_likelihoods(self) -> Floats:
        return np.array([each.log_likelihood for each in self.given])

    def log_likelihood(self) -> CubicSpline:
        values = self.log_likelihoods
        return CubicSpline(self.log_tau, values - values.max(), bc_type=("clamped", "natural"))

    def sites_near(self, log_tau: float) -> Sites:
        return self.given[int(np.abs(self.log_tau - log_tau).argmin())].next_sites

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        return np.array([each.mean for each in self.given]).T, np.array([each.covariance for each in self.given]).T

    def moments(self, rows: Rows) -> tuple[Floats, Floats]:
        """Give the means and SDs of some combinations of the effects, each as (row, point)."""
        mean, covariance = self._moments
        return rows @ mean, np.sqrt(self.design.products(rows, rows) @ covariance)

    def contrasts(self, pairs: Sequence[tuple[int, int]] | Ints) -> tuple[Floats, Floats]:
        """Give the moments of effects, for (comparator, treatment) pairs of treatments' positions."""
        return self.moments(self.design.contrasts(pairs))

    @cached_property
    def covariances(self) -> Floats:
        """The effects' whole covariance matrix at each value of tau, as (column, column, point)."""
        columns = np.arange(self.design.effects + 1)
        return self._moments[1][self.design.cell(columns[:, None], columns)]

    def skewness(self, rows: Rows) -> Floats | None:
        """Find the skewness that few events give those combinations. A normal likelihood gives none.

        To first order it is the sum of each arm's own skewness, times the cube of its correlation with the combination.
        """
        arms = self.design.arms
        if arms.outcome.exact:
            return None
        with_effects, starts = rows @ self.covariances, arms.before[:-1]
        third_moments = []
        for point, (tau, given) in enumerate(zip(np.exp(self.log_tau), self.given, strict=True)):
            kept = 1 / (1 + tau**2 / 2 * given.sites.w)
            weight, with_arm = kept * given.sites.w, (self.design.rows @ with_effects[..., point].T).T
            with_study = np.add.reduceat(weight * with_arm, starts, axis=1) / np.add.reduceat(weight, starts)
            scaled = kept * (with_arm - with_study[:, arms.study]) / np.sqrt(given.arm_variance)
            third_moments.append((scaled * scaled * scaled) @ given.arm_skewness)
        return np.transpose(third_moments) / self.moments(rows)[1] ** 3

    def contrasts_at(self, pairs: Sequence[tuple[int, int]] | Ints, log_tau: Floats) -> tuple[Floats, Floats]:
        """Interpolate the moments of effects between the grid's points, as (pair, *log_tau.shape)."""
        (mean, sd), within = self.contrasts(pairs), np.clip(log_tau, self.log_tau[0], self.log_tau[-1])
        between_mean, between_log_sd = (CubicSpline(self.log_tau, each, axis=1)(within) for each in (mean, np.log(sd)))
        return between_mean, np.exp(between_log_sd)


def approximate(design: Design, priors: Sequence[TauPrior] = ()) -> Approximation:
    """Solve the design at all values of tau that can matter, or only as far as the posteriors under `priors` reach."""
    solver, grid = Solver(design), _grid(design)
    log_priors = np.array([prior.log_density(grid) for prior in priors]).reshape(len(priors), len(grid))
    middle = int(np.searchsorted(grid, np.log(design.effect_prior.unit)))
    given = {middle: solver.given(np.exp(grid[middle]))}
    peaks = log_priors[:, middle] + given[middle].log_likelihood
    for step, stop in ((-1, -1), (1, len(grid))):
        for index in range(middle + step, stop, step):
            given[index] = solver.given(np.exp(grid[index]), given[index - step].next_sites)
            heights = log_priors[:, index] + given[index].log_likelihood
            peaks = np.maximum(peaks, heights)
            if priors and abs(index - middle) >= _LEAST_STEPS and (heights < peaks - _NEGLIGIBLE).all():
                break
    walked = sorted(given)
    return Approximation(design, grid[walked], [given[index] for index in walked], flat_below=walked[0] == 0)


def approximate_at(design: Design, log_tau: Floats, starts: Sequence[Sites] = ()) -> Approximation:
    """Solve the design at these values of log tau. Without `starts`, each begins from the previous one's sites."""
    solver, given = Solver(design), list[GivenTau]()
    for point, tau in enumerate(np.exp(log_tau)):
        given.append(solver.given(tau, starts[point] if starts else given[-1].next_sites if given else None))
    return Approximation(design, log_tau, given)


def _grid(design: Design) -> Floats:
    unit = design.effect_prior.unit
    smallest = np.floor(-0.5 * np.log(design.arms.likelihood.sites.w.max() * unit**2 + 1)) - 5
    steps = np.arange(smallest, smallest + 3), np.arange(smallest + 3, 3, 0.25), np.arange(3, LARGEST_LOG_TAU + 1)
    return np.concatenate(steps) + np.log(unit)


class Solver:
    def __init__(self, design: Design) -> None:
        self.design, self.arms = design, design.arms
        first, second = self.arms.pairs
        self.pair_cells = design.products(design.rows[first], design.rows[second])
        self.is_own = first == second
        self.baseline_precision = np.zeros(len(self.arms.flat))
        self.baseline_precision[self.arms.before[:-1]] = VAGUE_SD**-2

    def given(self, tau: float, start: Sites | None = None) -> GivenTau:
        """Solve the model at one value of tau. `start` is a guess at the sites."""
        sites = start or self.arms.likelihood.sites
        if self.arms.outcome.exact:
            return self._posterior(tau, sites)
        for sweep in range(_MOST_SWEEPS):
            given = self._posterior(tau, sites)
            correction, sites, change, skewness = self._match_moments(given, damping=1.0 if sweep < 3 else 0.5)
            if change < _TOLERANCE:
                break
        log_likelihood = given.log_likelihood + float(correction.sum())
        return replace(
            given, log_likelihood=log_likelihood, next_sites=sites, arm_skewness=skewness, arm_correction=correction
        )

    def _posterior(self, tau: float, sites: Sites) -> GivenTau:
        """Solve the model with each arm's likelihood taken as its normal site, as stan/contrast_based.stan does."""
        design, study, (first, second) = self.design, self.arms.study, self.arms.pairs
        s2 = tau**2 / 2
        c = 1 / (1 + s2 * sites.w)
        o = sites.w * c
        total = np.bincount(study, o)
        share = o / total[study]
        gap = sites.y - np.bincount(study, share * sites.y)[study]
        precision = self.pair_cells.collected(o[first] * (self.is_own - share[second]), design.cells + 1)
        pull = design.rows.collected(o * gap, design.effects + 1)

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

        residual = sites.y - design.rows @ mean
        residual -= np.bincount(study, share * residual)[study]
        between_arms = self.pair_cells @ covariance
        with_study = np.bincount(first, share[second] * between_arms)
        centre_variance = (1 / total + np.bincount(study, share * with_study))[study]
        centre_variance += between_arms[self.is_own] - 2 * with_study
        arm_mean, arm_variance = sites.y - c * residual, c * s2 + c**2 * centre_variance
        return GivenTau(float(log_likelihood), mean, covariance, sites, sites, arm_mean, arm_variance)

    def _match_moments(self, given: GivenTau, damping: float) -> tuple[Floats, Sites, float, Floats]:
        """Swap each arm's site for its true likelihood, and find the site that gives the same mean and variance."""
        likelihood, sites, mean, variance = self.arms.counts, given.sites, given.arm_mean, given.arm_variance
        empirical = likelihood.sites
        # The cavity (the posterior without the site) has this precision, and this slope at the posterior mean.
        precision = np.maximum(1 / variance - sites.w, 1e-14)
        slope = sites.w * (mean - sites.y)

        centre: Floats = mean + (empirical.w * (empirical.y - mean) + slope) / (empirical.w + precision)
        for _ in range(4):
            centre = likelihood.allowed(centre)
            own_slope, own_curvature = likelihood.derivatives(centre, added=0.5)
            curvature = precision + own_curvature
            centre = centre + np.clip((slope - precision * (centre - mean) + own_slope) / curvature, -1.5, 1.5)
        scale = curvature**-0.5
        # Nodes crowd around the centre and thin out, to follow a zero cell's long tail.
        tail = np.abs(likelihood.side) * (np.abs(mean - centre) + 6 * np.sqrt(variance))
        reach = np.arcsinh(np.maximum(12, tail / scale))[:, None]
        eta = centre[:, None] + scale[:, None] * np.sinh(reach * _NODES)
        width = scale[:, None] * reach * np.cosh(reach * _NODES) * (_NODES[1] - _NODES[0])

        offset = eta - mean[:, None]
        log_mass = offset * (slope[:, None] - precision[:, None] * offset / 2)
        log_mass += likelihood.log_density(eta.T).T - self.baseline_precision[:, None] * eta**2 / 2
        peak = log_mass.max(axis=1)
        mass = np.exp(log_mass - peak[:, None]) * width
        evidence = mass.sum(axis=1)
        shift = (mass * offset).sum(axis=1) / evidence
        centred = offset - shift[:, None]
        squares = mass * centred**2 / evidence[:, None]
        spread = squares.sum(axis=1)
        spread = np.maximum(spread, 1 / (precision + likelihood.most_curvature))

        w = np.maximum(1 / spread - precision, 1e-4 * np.minimum(precision, 1))
        pull = w * mean + shift * (precision + w) - slope
        w, pull = damping * w + (1 - damping) * sites.w, damping * pull + (1 - damping) * sites.w * sites.y
        correction = peak + np.log(evidence) - np.log(variance) / 2 + sites.w * (mean - sites.y) ** 2 / 2
        change = max(np.abs(shift / np.sqrt(variance)).max(), np.abs(np.log(spread / variance)).max() / 2)
        return correction, Sites(pull / w, w), float(change), (squares * centred).sum(axis=1) / spread**1.5
