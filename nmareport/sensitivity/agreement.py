"""Agreement between two analyses over many comparisons (Rosenberger et al. 2021)."""

import numpy as np

from nmareport.arrays import Floats

_LIMITS_OF_AGREEMENT = 1.96
Ends = tuple[Floats, ...]  # median, lower and upper, of the log odds ratios


def agreement(analysis: Ends, reference: Ends) -> dict[str, float | str]:
    """What is undefined is NaN."""
    (median, lower, upper), (reference_median, reference_lower, reference_upper) = analysis, reference
    width, reference_width = upper - lower, reference_upper - reference_lower
    excludes, reference_excludes = (lower > 0) | (upper < 0), (reference_lower > 0) | (reference_upper < 0)
    counts = {
        "both_exclude": int((excludes & reference_excludes).sum()),
        "only_analysis_excludes": int((excludes & ~reference_excludes).sum()),
        "only_reference_excludes": int((~excludes & reference_excludes).sum()),
        "neither_excludes": int((~excludes & ~reference_excludes).sum()),
    }
    kappa = cohens_kappa(*counts.values())
    return {
        "pairs": len(median),
        "r_median": _correlation(median, reference_median),
        "r_width": _correlation(width, reference_width),
        **_bland_altman("median", median - reference_median),
        **_bland_altman("width", width - reference_width),
        "width_ratio_median": float(np.median(width / reference_width)),
        "width_ratio_max": float(np.max(width / reference_width)),
        **counts,
        "kappa": kappa,
        "kappa_band": kappa_band(kappa),
    }


def cohens_kappa(both: int, first_only: int, second_only: int, neither: int) -> float:
    chance = (both + first_only) * (first_only + neither) + (both + second_only) * (second_only + neither)
    return 2 * (both * neither - first_only * second_only) / chance if chance else np.nan


def kappa_band(kappa: float) -> str:
    if np.isnan(kappa):
        return ""
    return "none" if kappa < 0 else "weak" if kappa <= 0.4 else "moderate" if kappa <= 0.6 else "strong"


def _correlation(a: Floats, b: Floats) -> float:
    # Two points always lie on a line.
    return float(np.corrcoef(a, b)[0, 1]) if len(a) > 2 and a.std() > 0 and b.std() > 0 else np.nan


def _bland_altman(name: str, differences: Floats) -> dict[str, float]:
    mean = float(differences.mean())
    reach = _LIMITS_OF_AGREEMENT * float(differences.std(ddof=1)) if len(differences) > 1 else np.nan
    return {f"{name}_difference": mean, f"{name}_limit_lower": mean - reach, f"{name}_limit_upper": mean + reach}
