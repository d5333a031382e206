"""The prior-dominance rules. They compare intervals, and their thresholds are this tool's own."""

import numpy as np

from nmareport.arrays import Bools, Floats

DOMINATED_WIDTH_SHARE = 0.5
DOMINATED_END_RATIO = 4
BOUND_SHARE = 0.9
SENSITIVE_WIDTH_RATIO = 1.5


def width_share(lower: Floats, upper: Floats, prior_lower: Floats, prior_upper: Floats) -> Floats:
    return (upper - lower) / (prior_upper - prior_lower)


def dominated(share: Floats, lower: Floats, upper: Floats, is_scale: Bools) -> Bools:
    """A narrow informative prior leaves a wide share too, so a scale must also be poorly determined."""
    return (share >= DOMINATED_WIDTH_SHARE) & (~is_scale | (upper > DOMINATED_END_RATIO * lower))


def bound(upper: Floats, limit: Floats) -> Bools:
    """`limit` is NaN where the prior has none."""
    return upper > BOUND_SHARE * limit


def conflicting(median: Floats, flat_lower: Floats, flat_upper: Floats) -> Bools:
    return (median < flat_lower) | (median > flat_upper)


def width_sensitive(widths: Floats) -> list[tuple[int, int, int, float]]:
    """From (analysis, quantity) widths: each such quantity, its widest and narrowest analyses, and their ratio."""
    if len(widths) < 2:
        return []
    ratios = widths.max(axis=0) / widths.min(axis=0)
    return [
        (int(i), int(widths[:, i].argmax()), int(widths[:, i].argmin()), float(ratios[i]))
        for i in np.flatnonzero(ratios >= SENSITIVE_WIDTH_RATIO)
    ]
