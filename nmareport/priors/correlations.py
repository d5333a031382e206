"""What an arm-based prior says of one correlation once two others are known to be high (Wang et al. 2020, Figure 1).

Three treatments of T need only a 3 x 3 matrix. Under the restricted Wishart it is Wishart with T + 1 degrees of
freedom, and under both inverse-Wishart priors it is inverse-Wishart with 4, whatever T is.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from nmareport.arrays import Floats

FLOORS = (-1.0, 0.0, 0.4, 0.6, 0.8)
_DRAWS, _FEWEST_DRAWS, _BINS, _SEED = 500_000, 500, 200, 2020


def correlation_draws(prior_family: str, treatments: int) -> Floats:
    """Draws the correlations 12, 13 and 23 of three treatments, with a row for each."""
    random = np.random.default_rng(_SEED)
    if prior_family == "eq":
        return np.tile(np.linspace(-1 / (treatments - 1), 1, _DRAWS), (3, 1))
    degrees = treatments + 1 if prior_family == "rw" else 4
    bartlett = np.tril(random.standard_normal((_DRAWS, 3, 3)), -1)
    bartlett[:, range(3), range(3)] = np.sqrt(random.chisquare(degrees - np.arange(3), (_DRAWS, 3)))
    matrices: Floats = bartlett @ bartlett.transpose(0, 2, 1)
    if prior_family != "rw":
        matrices = np.linalg.inv(matrices).astype(float)
    sds = np.sqrt(np.diagonal(matrices, axis1=1, axis2=2))
    return np.array([matrices[:, i, j] / (sds[:, i] * sds[:, j]) for i, j in ((0, 1), (0, 2), (1, 2))])


def conditional_densities(prior_family: str, treatments: int) -> pd.DataFrame:
    """Returns one correlation's density, with a column for each floor that the other two are known to be above.

    A floor that the prior all but rules out has no column.
    """
    draws = correlation_draws(prior_family, treatments)
    edges = np.linspace(-1, 1, _BINS + 1)
    densities = {}
    for floor in FLOORS if treatments > 2 else FLOORS[:1]:
        chosen = draws[0, (draws[1:] > floor).all(axis=0)]
        if len(chosen) >= _FEWEST_DRAWS:
            density, _ = np.histogram(chosen, edges, density=True)
            bandwidth = chosen.std() * len(chosen) ** -0.2 * _BINS / 2
            densities[floor] = density if prior_family == "eq" else gaussian_filter1d(density, bandwidth)
    return pd.DataFrame(densities, index=(edges[1:] + edges[:-1]) / 2)
