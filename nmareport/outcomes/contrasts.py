"""Effects that the trials reported, with their errors.

A study's contrasts become pseudo-arms: independent values whose differences have the contrasts' estimates and
variances. The model for arms then gives a multi-arm study's contrasts their right correlations.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import hypot, sqrt
from typing import get_args

import numpy as np

from nmareport.arrays import Floats
from nmareport.errors import InputError
from nmareport.outcomes.normal import NormalArm, NormalOutcome
from nmareport.outcomes.scales import WRITTEN_AS_RATIOS, Measure

# In standard errors. Separate Cox fits, and logarithms of rounded ratios, miss adding up by nearly this much.
_HARMLESS_GAP = 0.3
_LEAST_VARIANCE_SHARE = 1e-4


@dataclass(frozen=True)
class Contrast:
    """A reported effect on the additive scale. Each rounding is the most that a written number can be off by."""

    treatment: str
    comparator: str
    estimate: float
    se: float
    estimate_rounding: float = 0.0
    se_rounding: float = 0.0


@dataclass(frozen=True)
class PseudoArms:
    arms: tuple[NormalArm, ...]
    assumed: bool  # whether the file left the shared arm's variance open, so that it had to be assumed


def pseudo_arms(
    study: str, contrasts: Sequence[Contrast], arm_ses: Mapping[str, float], sizes: Mapping[str, int]
) -> PseudoArms:
    """Turns a study's contrasts into arms. `arm_ses` and `sizes` have what the file gives of each treatment's arm."""
    names = list(dict.fromkeys(name for each in contrasts for name in (each.comparator, each.treatment)))
    signs = np.array([[(name == each.treatment) - (name == each.comparator) for name in names] for each in contrasts])
    if np.linalg.matrix_rank(signs) < len(names) - 1:
        raise InputError(f"In {study}, the comparisons do not link all of its treatments. Are they two studies?")
    means = _means(study, contrasts, signs)

    equations, variances = np.abs(signs).tolist(), [each.se**2 for each in contrasts]
    # With two arms every split of the variance gives the same result, so an arm's own is not needed.
    known = {name: se**2 for name, se in arm_ses.items() if name in names and len(names) > 2}
    left_open = not known and np.linalg.matrix_rank(equations) < len(names)
    for name, variance in (_shared_variance(contrasts, sizes) if left_open else known).items():
        equations.append([name == other for other in names])
        variances.append(variance)
    own = np.linalg.lstsq(np.array(equations, dtype=float), variances)[0]
    if own.min() < -sum(2 * each.se * each.se_rounding for each in contrasts) - 1e-9 * own.max():
        raise InputError(
            f"In {study}, the standard errors cannot all be right: they would give {names[own.argmin()]} a negative "
            "variance. Check them against the trial, or leave the study out."
        )
    arms = (
        NormalArm(study, name, mean, se, sizes.get(name))
        for name, mean, se in zip(names, means.tolist(), standard_errors(own), strict=True)
    )
    return PseudoArms(tuple(arms), assumed=bool(left_open) and len(names) > 2)


def standard_errors(variances: Floats) -> list[float]:
    """Returns the pseudo-arms' standard errors. A variance that came out as 0 or less is taken to be very small."""
    return [sqrt(max(variance, _LEAST_VARIANCE_SHARE * variances.max())) for variance in variances]


def _means(study: str, contrasts: Sequence[Contrast], signs: Floats) -> Floats:
    """Finds the arms' values by least squares, with the first arm at 0."""
    estimates = np.array([each.estimate for each in contrasts])
    others = signs[:, 1:].astype(float)
    solver = np.linalg.pinv(others)
    to_residuals = np.eye(len(contrasts)) - others @ solver
    slack = np.array([each.estimate_rounding + _HARMLESS_GAP * each.se for each in contrasts])
    if (np.abs(to_residuals @ estimates) > np.abs(to_residuals) @ slack + 1e-9 * np.abs(estimates).max()).any():
        raise InputError(
            f"In {study}, the comparisons do not add up, beyond rounding: A against C must equal A against B and "
            "B against C together. Check their signs, or give only the comparisons with one arm."
        )
    return np.append(0.0, solver @ estimates)


def _shared_variance(contrasts: Sequence[Contrast], sizes: Mapping[str, int]) -> dict[str, float]:
    """Assumes a variance for the arm that is in most comparisons: from the arms' sizes, or else half the smallest."""
    ((shared, _),) = Counter(name for each in contrasts for name in (each.comparator, each.treatment)).most_common(1)
    variances = {
        each.treatment if each.comparator == shared else each.comparator: each.se**2
        for each in contrasts
        if shared in (each.treatment, each.comparator)
    }
    smallest = min(variances.values())
    if not all(name in sizes for name in (shared, *variances)):
        return {shared: smallest / 2}
    shares = [variance * sizes[name] / (sizes[name] + sizes[shared]) for name, variance in variances.items()]
    return {shared: min(sum(shares) / len(shares), (1 - _LEAST_VARIANCE_SHARE) * smallest)}


class Contrasts(NormalOutcome[NormalArm]):
    arm_type = NormalArm
    roles = ("study", "treatment", "comparator", "estimate", "se")
    measures = get_args(Measure)

    @property
    def description(self) -> str:
        return f"normal likelihood for the studies’ {self.scale.additive_name}s"

    def plain_rows(self, studies: Iterable[Sequence[NormalArm]]) -> Iterator[tuple[object, ...]]:
        """Yields every pair of arms, since all are needed to recover each pseudo-arm's variance."""
        for study in studies:
            for comparator, arm in combinations(study, 2):
                effect = arm.mean - comparator.mean
                estimate = self.scale.natural(effect) if self.measure in WRITTEN_AS_RATIOS else effect
                yield arm.study, arm.treatment, comparator.treatment, estimate, hypot(arm.se, comparator.se)
