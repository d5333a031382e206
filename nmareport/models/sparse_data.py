"""Sparse matrices, as the Stan programs take them: a tuple of values, columns and the starts of the rows."""

from typing import Any

import numpy as np
from scipy import sparse

from nmareport.arrays import Ints


def stan_csr(matrix: sparse.csr_array) -> dict[str, Any]:
    return {"1": matrix.data, "2": matrix.indices + 1, "3": matrix.indptr + 1}


def summing(target: Ints, targets: int) -> dict[str, Any]:
    """Make the matrix that adds each value of a vector to its `target`."""
    count = len(target)
    return stan_csr(sparse.csr_array((np.ones(count), (target, np.arange(count))), shape=(targets, count)))
