"""Plans the inversion and the factorisation of every study's small symmetric matrix, for the arm-based program.

Stan is several times faster on long vectors than in loops. So the matrices' lower triangles are held as one vector of
entries, and each round of elimination treats one arm of every study at once: see `eliminated` in gaussian.stan.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nmareport.arrays import Ints
from nmareport.models.arms import Arms
from nmareport.models.sparse_data import summing


@dataclass(frozen=True)
class Entries:
    """The entries of the studies' matrices, whose rows and columns are arms. The diagonals come first."""

    arms: Arms

    @cached_property
    def cells(self) -> tuple[Ints, Ints]:
        first, second = self.arms.pairs
        order = np.r_[np.flatnonzero(first == second), np.flatnonzero(first > second)]
        return first[order], second[order]

    @cached_property
    def _number(self) -> Ints:
        """Each entry's number, looked up by its row and by its column's position in the study."""
        (row, column), number = self.cells, np.zeros((len(self.arms.flat), self._widest), dtype=int)
        number[row, self._position[column]] = np.arange(len(row))
        return number

    @cached_property
    def _position(self) -> Ints:
        return np.arange(len(self.arms.flat)) - self.arms.before[self.arms.study]

    @property
    def _widest(self) -> int:
        return int(self._position.max()) + 1

    def at(self, one: Ints, other: Ints) -> Ints:
        """Find the entries where two arms of a study meet."""
        return self._number[np.maximum(one, other), self._position[np.minimum(one, other)]]

    def stan_data(self) -> dict[str, Any]:
        (row, column), (first, second), arms = self.cells, self.arms.pairs, len(self.arms.flat)
        return {
            "E": len(row),
            "entry": np.array([row, column]) + 1,
            "entries_to_rows": summing(row, arms),
            "pairs": len(first),
            "pair": np.array([self.at(first, second), second]) + 1,
            "pairs_to_rows": summing(first, arms),
            **self._inversion(),
            **self._factorisation(),
        }

    def _inversion(self) -> dict[str, Any]:
        """Plan the sweep operator, which leaves minus the inverse. The constants 0 and -1 follow the entries."""
        (row, column), study = self.cells, self.arms.study
        zero, minus_one = len(row), len(row) + 1
        plan, pivots = _Plan(len(row), constants=2), []
        for turn in range(self._widest):
            changed = np.flatnonzero(np.diff(self.arms.before)[study[row]] > turn)
            i, j = row[changed], column[changed]
            pivot = self.arms.before[study[i]] + turn
            pivots.append(plan.latest[np.unique(pivot)])
            plan.add_round(
                changed,
                np.where((i == pivot) | (j == pivot), zero, plan.latest[changed]),
                np.where(i == pivot, minus_one, plan.latest[self.at(i, pivot)]),
                np.where(j == pivot, minus_one, plan.latest[self.at(j, pivot)]),
                plan.latest[pivot],
            )
        return plan.stan_data("inversion") | {"pivots": np.concatenate(pivots) + 1}

    def _factorisation(self) -> dict[str, Any]:
        """Plan the steps that leave the Cholesky factor, with each column multiplied by its diagonal entry."""
        (row, column), plan = self.cells, _Plan(len(self.cells[0]))
        for turn in range(self._widest - 1):
            changed = np.flatnonzero(self._position[column] > turn)
            i, j = row[changed], column[changed]
            pivot = self.arms.before[self.arms.study[i]] + turn
            plan.add_round(changed, *plan.latest[[changed, self.at(i, pivot), self.at(j, pivot), pivot]])
        return plan.stan_data("factorisation")


class _Plan:
    """Values are never overwritten: a round appends new ones, and `latest` says where each entry now is."""

    def __init__(self, entries: int, constants: int = 0) -> None:
        self.latest, self.length = np.arange(entries), entries + constants
        self.operands, self.sizes = np.zeros((4, 0), dtype=int), list[int]()

    def add_round(self, changed: Ints, *operands: Ints) -> None:
        self.operands = np.hstack([self.operands, operands])
        self.latest[changed] = self.length + np.arange(len(changed))
        self.length += len(changed)
        self.sizes.append(len(changed))

    def stan_data(self, name: str) -> dict[str, Any]:
        return {
            f"{name}_rounds": len(self.sizes),
            f"{name}_sizes": self.sizes,
            f"{name}_operands": self.operands + 1,
            f"{name}_result": self.latest + 1,
        }
