"""What each study found by itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nmareport.outcomes.base import Arm, Outcome, Sites


def own_sites(outcome: Outcome[Any], arms: Sequence[Arm]) -> tuple[Sites, bool]:
    """Give each arm's own result, and say whether a zero cell made it necessary to add half an event to every cell."""
    likelihood = outcome.likelihood(arms)
    crude = likelihood.crude
    if np.isfinite(crude.w).all():
        return crude, False
    # The likelihood's sites have the corrected risks. The two halves also make one more patient.
    growth = [1 if arm.risk is None else 1 + 1 / arm.size for arm in arms]
    return Sites(likelihood.sites.y, likelihood.sites.w * growth), True
