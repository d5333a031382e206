"""Array types, and the few functions that reading a file would otherwise have to import SciPy for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def softplus(x: Floats) -> Floats:
    """log(1 + exp(x)), several times as fast as `np.logaddexp`."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def expit(x: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-x, 700)))


def xlogy(x: Floats, y: Floats) -> Floats:
    """0 where x is."""
    return x * np.log(np.where(x == 0, 1, y))
