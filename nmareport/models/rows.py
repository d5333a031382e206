"""Rows of a design matrix. Each row is a linear combination of the model's effects."""

from dataclasses import dataclass

import numpy as np

from nmareport.arrays import Floats, Ints


@dataclass(frozen=True)
class Rows:
    """A sparse matrix that holds only the few entries which each row uses. Both arrays are (entry, row)."""

    column: Ints
    value: Floats

    @staticmethod
    def picking(columns: Ints) -> "Rows":
        """Make rows that each have a single 1."""
        return Rows(columns[None], np.ones((1, len(columns))))

    def __len__(self) -> int:
        return int(self.column.shape[1])

    def __getitem__(self, rows: Ints | slice) -> "Rows":
        return Rows(self.column[:, rows], self.value[:, rows])

    def __add__(self, other: "Rows") -> "Rows":
        return Rows(np.vstack([self.column, other.column]), np.vstack([self.value, other.value]))

    def __sub__(self, other: "Rows") -> "Rows":
        return self + Rows(other.column, -other.value)

    def __matmul__(self, other: Floats) -> Floats:
        """Multiply by an array whose first axis runs over the columns."""
        product: Floats = np.einsum("er,er...->r...", self.value, other[self.column])
        return product

    def collected(self, weights: Floats, columns: int) -> Floats:
        """Add up the rows, each times its weight."""
        return np.bincount(self.column.ravel(), (self.value * weights).ravel(), columns).astype(float, copy=False)
