"""The normal prior on the treatments' effects."""

from dataclasses import dataclass

import numpy as np

from nmareport.arrays import Floats

# Both are in the outcome's unit.
VAGUE_SD = 100.0
INFORMATIVE_SD = 10.0


@dataclass(frozen=True)
class EffectPrior:
    sd: float | None = None  # the prior SD of every contrast, or None for the vague prior
    unit: float = 1.0

    @property
    def informative(self) -> bool:
        """Whether the prior is narrow enough to give every comparison an estimate, even with zero cells."""
        return self.sd is not None and self.sd <= INFORMATIVE_SD * self.unit

    def precision(self, effects: int) -> Floats:
        """Give the precision matrix of this many effects against one reference."""
        if self.sd is None:
            return np.eye(effects) / (VAGUE_SD * self.unit) ** 2
        # Each treatment has an independent N(0, sd^2 / 2) value, and its effect is that value minus the reference's.
        return (np.eye(effects) - 1 / (effects + 1)) * 2 / self.sd**2
