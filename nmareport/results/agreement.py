"""The table `agreement`: two analyses side by side, over many comparisons (Rosenberger et al. 2021)."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from nmareport.arrays import Floats
from nmareport.results.calls import same_structure
from nmareport.results.fitted import Fitted

KappaBand = Literal["none", "weak", "moderate", "strong", ""]
_LIMITS_OF_AGREEMENT = 1.96


class AgreementRow(NamedTuple):
    analysis: str
    reference: str
    pairs: int
    r_median: float
    r_width: float
    median_difference: float
    median_limit_lower: float
    median_limit_upper: float
    width_difference: float
    width_limit_lower: float
    width_limit_upper: float
    width_ratio_median: float
    width_ratio_max: float
    both_exclude: int
    only_analysis_excludes: int
    only_reference_excludes: int
    neither_excludes: int
    kappa: float
    kappa_band: KappaBand


def agreement(analysis: str, reference: str, median: Floats, lower: Floats, upper: Floats) -> AgreementRow:
    """Compares two analyses. The arrays are on the additive scale, with the reference in their second row."""
    width = upper - lower
    excludes, reference_excludes = (lower > 0) | (upper < 0)
    both, neither = int((excludes & reference_excludes).sum()), int((~excludes & ~reference_excludes).sum())
    counts = both, int(excludes.sum()) - both, int(reference_excludes.sum()) - both, neither
    kappa = cohens_kappa(*counts)
    return AgreementRow(
        analysis,
        reference,
        median.shape[1],
        _correlation(*median),
        _correlation(*width),
        *_bland_altman(median[0] - median[1]),
        *_bland_altman(width[0] - width[1]),
        float(np.median(width[0] / width[1])),
        float(np.max(width[0] / width[1])),
        *counts,
        kappa,
        kappa_band(kappa),
    )


def agreement_rows(fitted: Fitted) -> Iterator[AgreementRow]:
    compared = [
        [analysis, reference]
        for family, reference in fitted.plan.matrix.references.items()
        for analysis in fitted.family(family)
        if reference in fitted.members and analysis != reference
    ]
    for both in filter(None, [*compared, same_structure(fitted)]) if fitted.plan.estimable else ():
        intervals = fitted.intervals(both)
        yield agreement(both[0], both[1], intervals.median, intervals.lower, intervals.upper)


def cohens_kappa(both: int, first_only: int, second_only: int, neither: int) -> float:
    chance = (both + first_only) * (first_only + neither) + (both + second_only) * (second_only + neither)
    return 2 * (both * neither - first_only * second_only) / chance if chance else math.nan


def kappa_band(kappa: float) -> KappaBand:
    if math.isnan(kappa):
        return ""
    return "none" if kappa < 0 else "weak" if kappa <= 0.4 else "moderate" if kappa <= 0.6 else "strong"


def _correlation(a: Floats, b: Floats) -> float:
    # Two points always lie on a line.
    return float(np.corrcoef(a, b)[0, 1]) if len(a) > 2 and a.std() > 0 and b.std() > 0 else math.nan


def _bland_altman(differences: Floats) -> tuple[float, float, float]:
    mean = float(differences.mean())
    reach = _LIMITS_OF_AGREEMENT * float(differences.std(ddof=1)) if len(differences) > 1 else math.nan
    return mean, mean - reach, mean + reach
