"""The normal prior on the treatments' effects."""

from dataclasses import dataclass

import numpy as np

from nmareport.arrays import Floats

# Both are in the outcome's unit.
VAGUE_SD = 100.0
INFORMATIVE_SD = 10.0


@dataclass(frozen=True)
class EffectPrior:
    sd: float | None = None  # of every contrast; None for the vague prior
    unit: float = 1.0

    @property
    def informative(self) -> bool:
        """Whether it is meant to inform, so that every comparison is estimated."""
        return self.sd is not None and self.sd <= INFORMATIVE_SD * self.unit

    def precision(self, effects: int) -> Floats:
        """Of so many effects against one reference."""
        if self.sd is None:
            return np.eye(effects) / (VAGUE_SD * self.unit) ** 2
        # Differences from the reference, of independent N(0, sd^2 / 2) effects.
        return (np.eye(effects) - 1 / (effects + 1)) * 2 / self.sd**2
