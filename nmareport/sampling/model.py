"""What the sampler needs of a model, and what it hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from nmareport.arrays import Floats
from nmareport.outcomes.base import CountLikelihood
from nmareport.sampling.summary import normalised

Label = tuple[str, str]  # treatment and comparator, either of which may be empty
EFFECT, PREDICTED = "effect", "predicted"  # the quantities that are in the outcome's own measure


@dataclass(frozen=True)
class ArmMeans:
    """Posterior means for each arm, as (analysis, arm). The arms' draws themselves are too many to keep."""

    eta: Floats
    fitted: Floats
    deviance: Floats
    slope: Floats
    curvature: Floats

    @staticmethod
    def terms(likelihood: CountLikelihood, eta: Floats) -> tuple[Floats, ...]:
        """Return the values whose posterior means are the fields of this class, in the same order."""
        return eta, likelihood.fitted(eta), likelihood.deviance(eta), *likelihood.derivatives(eta)


@dataclass(frozen=True)
class Sample:
    draws: dict[str, Floats]  # (element, chain, draw)
    divergent: Floats  # (chain, draw)
    raw_weights: Floats  # (analysis, chain, draw)
    arm_means: ArmMeans

    @cached_property
    def weights(self) -> Floats:
        return normalised(self.raw_weights)


@dataclass(frozen=True)
class Quantity:
    """A measure for many pairs or a parameter for many treatments, computed a few at a time to spare memory."""

    name: str
    labels: Sequence[Label]
    values: Callable[[slice], Floats]  # (label, chain, draw)


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def program(self) -> str: ...

    @property
    def analyses(self) -> tuple[str, ...]: ...

    @property
    def treatments(self) -> tuple[str, ...]: ...

    @property
    def likelihood(self) -> CountLikelihood: ...

    @property
    def dimension(self) -> int:
        """The rough number of the model's unknowns."""

    @property
    def kept(self) -> tuple[str, ...]:
        """The Stan variables whose draws are kept."""

    @property
    def ess_aim(self) -> int: ...

    @property
    def draws_per_chain(self) -> int:
        """A first guess at how many draws each chain needs to reach `ess_aim`."""

    @property
    def extension(self) -> int:
        """The number of draws added to each chain when an interval ends too near a line."""

    @property
    def needs_pilot(self) -> bool: ...

    @property
    def path_length(self) -> float:
        """The length of the sampler's trajectories, relative to the length that suits a standard normal."""

    @property
    def iteration_cost(self) -> float:
        """The rough relative cost of one iteration, from which the time left is estimated."""

    @property
    def weighting_key(self) -> str:
        """A text that holds all that `weights` depends on beyond the Stan data. It goes into the cache's key."""

    def stan_data(self) -> dict[str, Any]: ...

    def weights(self, draws: dict[str, Floats]) -> Floats:
        """Return (analysis, draw) weights for one chain, whose variables are each (element, draw)."""

    def retuned(self, sample: Sample) -> "Model":
        """Return the same model in coordinates that suit its posterior better, as judged from the sample."""

    def quantities(self, sample: Sample) -> list[Quantity]: ...

    def effects(self, sample: Sample) -> Floats:
        """Return (treatment, chain, draw) values whose differences are the effects of estimable pairs."""


def differences(name: str, values: Floats, treatments: Sequence[str], pairs: Sequence[tuple[int, int]]) -> Quantity:
    """Make the quantity that is the value of each pair's second treatment minus that of its first."""
    comparator, treatment = np.array(pairs, dtype=int).reshape(-1, 2).T
    labels = [(treatments[b], treatments[a]) for a, b in pairs]
    return Quantity(name, labels, lambda batch: values[treatment[batch]] - values[comparator[batch]])
