"""A smooth density from weighted draws, for figures."""

import numpy as np
from scipy import ndimage

from nmareport.arrays import Floats

_BINS = 1024


def smoothed_density(draws: Floats, weights: Floats, at: Floats, low: float = -np.inf, high: float = np.inf) -> Floats:
    """Return a Gaussian kernel estimate of the density, reflected at the parameter's limits `low` and `high`."""
    draws, weights = draws.ravel(), weights.ravel()
    first, quarter, three_quarters, last = np.quantile(
        draws, [1e-4, 0.25, 0.75, 0.999], weights=weights, method="inverted_cdf"
    )
    bandwidth = max(
        0.9 * (three_quarters - quarter) / 1.34 * (weights.sum() ** 2 / (weights @ weights) / 2) ** -0.2, 1e-9
    )
    start, stop = max(first - 4 * bandwidth, low), min(last + 4 * bandwidth, high)
    mass, edges = np.histogram(draws, _BINS, (start, stop), weights=weights)
    step = edges[1] - edges[0]
    density = ndimage.gaussian_filter1d(mass / weights.sum() / step, bandwidth / step, mode="reflect")
    return np.where((at >= start) & (at <= stop), np.interp(at, edges[:-1] + step / 2, density), 0)
