"""The contrast-based model without each trial in turn, at about the cost of one fit.

Given tau the model is linear, so a trial comes out by subtracting its terms. That also gives the trial's density under
the other trials' prediction, and dividing the likelihood of tau by it estimates tau again. For counts the other arms'
normal sites then no longer quite fit, so they are found again wherever a trial matters enough to move them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np
from scipy import special

from nmareport.arrays import Bools, Floats, Ints
from nmareport.models.approximation import Approximation, approximate_at
from nmareport.models.design import build_design
from nmareport.models.mixture import NormalMixture, TauGrid
from nmareport.network.estimability import Pair, arrows
from nmareport.network.reach import Reach
from nmareport.network.trials import Network
from nmareport.outcomes.base import Arm, Sites
from nmareport.priors.tau import TauPrior

_VALUES_AT_ONCE = 200_000
# A trial is refitted if its `doubt` is above this. Below it, fixed sites gave results within about 3% of an interval's
# width of a full refit.
_REFIT_FROM = 0.15
_REFIT_POINTS = 7  # values of tau at which a trial is refitted
_LEAST_WEIGHT = 1e-3  # a value of tau with less posterior weight than this is ignored


@dataclass(frozen=True)
class Prediction:
    """How well the other trials predict one, under the first prior. The effect is of its most surprising two arms."""

    study: str
    pair: Pair
    p: float
    lower: float
    median: float
    upper: float


@dataclass(frozen=True)
class WithoutTrials:
    """The results for a batch of trials, each of which is left out in turn."""

    studies: list[str]
    effects: NormalMixture  # its quantities are (study, pair)
    estimable: Bools  # (study, pair)
    predictions: list[Prediction]  # for the trials that have a contrast which the others estimate


class LeaveOut:
    """Leaves out each trial in turn. `whole` must cover every tau, whose posterior can move far without a trial."""

    def __init__(self, network: Network, whole: Approximation, priors: Sequence[TauPrior], pairs: Sequence[Pair]):
        self.network, self.whole, self.design = network, whole, whole.design
        self.grid, self.pairs = TauGrid.under(priors, whole), self.design.positions(pairs)
        self.rows = self.design.contrasts(self.pairs)
        self.mean, self.sd = whole.moments(self.rows)
        self.skewness = whole.skewness(self.rows)

        # Zero cells can put a trial's arms into several blocks, as several studies of the design.
        arms = self.design.arms
        self.parts: dict[str, list[range]] = {study: [] for study in network.studies}
        trials: dict[str, list[list[tuple[str, Arm]]]] = {}
        for part, start in zip(arms.studies, arms.before, strict=False):
            self.parts[part[0].study].append(range(start, start + len(part)))
            trials.setdefault(part[0].study, []).append([(arm.treatment, arm) for arm in part])
        linked = {
            study: {(a, b) for part in parts for (a, _), (b, _) in permutations(part, 2)}
            for study, parts in trials.items()
        }
        self.linked = self.estimated = Reach(network.treatments, linked)
        if not (arms.outcome.exact or self.design.effect_prior.informative):
            bounded = {study: arrows(arms.outcome, parts) for study, parts in trials.items()}
            self.estimated = Reach(network.treatments, bounded)

    def batches(self) -> Iterator[WithoutTrials]:
        """Yield the results in batches. Trials with equally many arms are computed together, which is faster."""
        by_arms: dict[int, list[str]] = {}
        for study in self.parts:
            by_arms.setdefault(len(self._arms_to_subtract(study)), []).append(study)
        per_trial = max(len(self.whole.log_tau) * max(len(self.rows), self.design.effects), len(self.grid.log_tau))
        at_once = max(_VALUES_AT_ONCE // per_trial, 1)
        for studies in by_arms.values():
            for start in range(0, len(studies), at_once):
                yield self._without(studies[start : start + at_once])

    def _predicted_contrasts(self, study: str) -> int:
        """Count the trial's contrasts that the other trials, or an informative prior, say something about."""
        contrasts = max(map(len, self.parts[study]), default=1) - 1
        return contrasts if self.design.effect_prior.informative else contrasts - self.linked.new_sets(study)

    def _arms_to_subtract(self, study: str) -> Sequence[int]:
        """List the arms whose terms must be subtracted.

        There are none if nothing else predicts the trial. It then says nothing about tau, or about any effect that the
        other trials can estimate.
        """
        return max(self.parts[study], key=len) if self._predicted_contrasts(study) > 0 else ()

    @cached_property
    def _by_point(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each arm's site, its residual, its sampling variance and its correction, as (arm, point)."""
        given, arms = self.whole.given, len(self.design.rows)
        y, w = (np.transpose([getattr(each.sites, name) for each in given]) for name in "yw")
        residual = y - self.design.rows @ np.transpose([each.mean for each in given])
        return y, residual, 1 / w, np.transpose([np.broadcast_to(each.arm_correction, arms) for each in given])

    def _without(self, studies: list[str]) -> WithoutTrials:
        arms = np.array([self._arms_to_subtract(study) for study in studies], dtype=int)
        trials, size = arms.shape
        residual, sampling, correction = (each[arms].mT for each in self._by_point[1:])
        # From here on, arrays are (trial, point, ...), and a trial is its arms' contrasts with its first arm.
        to_contrasts = np.eye(size)[1:] - np.eye(size)[:1]
        variance = sampling + np.exp(2 * self.whole.log_tau)[:, None] / 2
        own = (to_contrasts * variance[..., None, :]) @ to_contrasts.T

        columns = np.eye(self.design.effects + 1)
        matrix = to_contrasts @ (self.design.rows[arms.ravel()] @ columns).reshape(trials, size, len(columns))
        with_effects = np.tensordot(matrix, self.whole.covariances, 1).transpose(0, 3, 1, 2)
        # The fit follows the trial, so its residuals vary by less than `own`. The factor keeps that above rounding.
        unexplained = own * (1 + 1e-12) - with_effects @ matrix[:, None].mT
        inverse = np.linalg.inv(unexplained)
        gap = (residual @ to_contrasts.T)[..., None]
        pull = inverse @ gap
        chi_square = (gap * pull).sum(axis=(2, 3))
        log_density = (np.linalg.slogdet(unexplained)[1] - chi_square) / 2 - np.linalg.slogdet(own)[1]
        log_likelihood = self.whole.log_likelihoods - log_density - correction.sum(axis=2)

        with_pairs = np.moveaxis(self.rows @ np.moveaxis(with_effects, 3, 0), 0, 3)
        mean = self.mean - (with_pairs * pull).sum(axis=2).mT
        sd = np.sqrt(self.sd**2 + np.abs((with_pairs * (inverse @ with_pairs)).sum(axis=2)).mT)
        groups = np.array([self.estimated.without(study) for study in studies])
        estimable = groups[:, self.pairs[:, 0]] == groups[:, self.pairs[:, 1]]
        # Pairs with no estimate get harmless numbers, so that they do not slow the search for the others' quantiles.
        mean[~estimable], sd[~estimable] = 0, 1
        skewness = None if self.skewness is None else np.tile(self.skewness, (trials, 1, 1))
        effects = NormalMixture(mean, sd, self.grid.weights(log_likelihood)[:, :, None], skewness)
        if skewness is not None:
            self._refit_those_that_matter(studies, effects, log_likelihood, estimable)

        predictions = []
        if size:
            error, spread = own @ pull, own @ inverse @ own
            predictions = self._predictions(studies, arms, effects.weights[0, :, 0], chi_square, error, spread)
        return WithoutTrials(studies, effects, estimable, predictions)

    def _predictions(
        self, studies: list[str], arms: Ints, weights: Floats, chi_square: Floats, error: Floats, spread: Floats
    ) -> list[Prediction]:
        """Judge each trial against its prediction. `error` is their difference, and `spread` is its covariance."""
        freedom = np.array([self._predicted_contrasts(study) for study in studies])
        p = np.clip((weights * special.chdtrc(freedom[:, None], np.abs(chi_square))).sum(axis=1), 0, 1)
        each, arm = np.arange(len(studies)), np.eye(arms.shape[1])
        first, second = np.transpose(list(combinations(range(len(arm)), 2)))
        to_pairs = (arm[second] - arm[first])[:, 1:]
        pair_error, variance = error[..., 0] @ to_pairs.T, ((to_pairs @ spread) * to_pairs).sum(axis=3)
        worst = (weights[..., None] * pair_error**2 / variance).sum(axis=1).argmax(axis=1)

        (y, _, sampling, _), a, b = self._by_point, arms[each, first[worst]], arms[each, second[worst]]
        true_variance = np.maximum(variance[each, :, worst] - sampling[a] - sampling[b], np.exp(2 * self.whole.log_tau))
        predicted = NormalMixture(y[b] - y[a] - pair_error[each, :, worst], np.sqrt(true_variance), weights[None])
        flat = self.design.arms.flat
        return [
            Prediction(study, (flat[b[row]].treatment, flat[a[row]].treatment), float(p[row]), *ends)
            for row, (study, ends) in enumerate(zip(studies, predicted.quantiles(0).T.tolist(), strict=True))
        ]

    def _refit_those_that_matter(
        self, studies: list[str], effects: NormalMixture, log_likelihood: Floats, estimable: Bools
    ) -> None:
        """Refit without each trial that moves an estimate much, at a few values of tau, and correct `effects`."""
        moved = np.abs(effects.mean - self.mean) / effects.sd + np.log(effects.sd / self.sd)
        # An effect's SD with tau near 0 shows how few events lie behind it, and so how far from normal its arms are.
        doubt = (moved * effects.weights[0]).sum(axis=2) * effects.sd[..., 0]
        movement = np.where(estimable, doubt, 0).max(axis=1, initial=0)
        for trial, study in enumerate(studies):
            loses_arms = self.estimated.new_sets(study) > self.linked.new_sets(study) or len(self.parts[study]) > 1
            if not ((movement[trial] > _REFIT_FROM or loses_arms) and (kept := estimable[trial]).any()):
                continue
            matter = np.flatnonzero(effects.weights[:, trial, 0].max(axis=0) > _LEAST_WEIGHT)
            points = np.unique(np.linspace(matter[0], matter[-1], _REFIT_POINTS).round().astype(int))
            again = self._refitted(study, points)
            rows = again.design.contrasts(self.pairs[kept])
            (mean, sd), everywhere = again.moments(rows), self._interpolator(points)
            old_mean, old_sd = effects.mean[trial, kept], effects.sd[trial, kept]
            effects.mean[trial, kept] += old_sd * everywhere((mean - old_mean[:, points]) / old_sd[:, points])
            effects.sd[trial, kept] *= everywhere(sd / old_sd[:, points])
            skewness = again.skewness(rows)
            assert effects.skewness is not None and skewness is not None
            effects.skewness[trial, kept] = everywhere(skewness)
            corrected = log_likelihood[trial] + everywhere(again.log_likelihoods - log_likelihood[trial, points])
            effects.weights[:, trial] = self.grid.weights(corrected[None])

    def _refitted(self, study: str, points: Ints) -> Approximation:
        design = build_design(self.network, self.design.effect_prior, without={study})
        assert design
        position = {arm: index for index, arm in enumerate(self.design.arms.flat)}
        kept = [position[arm] for arm in design.arms.flat]
        fitted = (self.whole.given[point].next_sites for point in points)
        starts = [Sites(sites.y[kept], sites.w[kept]) for sites in fitted]
        return approximate_at(design, self.whole.log_tau[points], starts)

    def _interpolator(self, points: Ints) -> Callable[[Floats], Floats]:
        """Make a function that spreads values at `points` over the whole grid, in straight lines."""
        log_tau = self.whole.log_tau
        matrix = np.array([np.interp(log_tau, log_tau[points], row) for row in np.eye(len(points))])
        return lambda values: values @ matrix
