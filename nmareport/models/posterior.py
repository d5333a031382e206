"""What became of one analysis: its posterior, or the reason that it has none."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nmareport.arrays import Floats, Ints
from nmareport.models.approximation import Approximation
from nmareport.models.arms import Arms
from nmareport.priors.tau import TauPrior
from nmareport.sampling.convergence import Diagnosis
from nmareport.sampling.model import Label
from nmareport.sampling.summary import Summary

# The normal scores of the values of tau at which curves are given. They cover the middle 99.8% of a fit's posteriors.
TAU_SCORES = np.linspace(-3.09, 3.09, 155)


@dataclass(frozen=True)
class Curves:
    """The effects' medians and intervals as functions of tau. Each array is (pair, value of tau)."""

    median: Floats
    lower: Floats
    upper: Floats
    mcse_lower: Floats
    mcse_upper: Floats


class Posterior(ABC):
    """The posterior under one prior, whether it was sampled or is exact. Several priors may share one fit."""

    analysis: str

    @property
    @abstractmethod
    def fit_name(self) -> str:
        """The name of the fit, which is the same for all the analyses that share it."""

    @property
    @abstractmethod
    def treatments(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def arms(self) -> Arms: ...

    @property
    def diagnosis(self) -> Diagnosis | None:
        return None

    @property
    def draws(self) -> int:
        return 0

    @abstractmethod
    def labels(self, quantity: str) -> Sequence[Label]:
        """Return the treatments or pairs for which the quantity has a value. There are none if the model lacks it."""

    @abstractmethod
    def summary(self, quantity: str) -> Summary:
        """Return the quantity's summary, with one value for each of its labels."""

    @abstractmethod
    def effects_below(self, edge: float) -> Floats:
        """Return each effect's probability of being below `edge`."""

    @abstractmethod
    def error_below(self, edge: float, effect: int) -> float:
        """Return the Monte Carlo standard error of one effect's probability of being below `edge`."""

    @abstractmethod
    def tau_below(self, tau: float) -> float: ...

    @abstractmethod
    def density(self, parameter: str, row: int, at: Floats, prior: TauPrior) -> Floats:
        """Return the posterior density of tau or of an SD, at the values `at`. `prior` is that parameter's prior."""

    @abstractmethod
    def effect_draws(self) -> Floats:
        """Return (treatment, chain, draw) values whose differences are effects. They belong to the shared fit."""

    @property
    @abstractmethod
    def weights(self) -> Floats:
        """The weights that turn `effect_draws` into this analysis's posterior. Their mean is 1."""

    @abstractmethod
    def deviances(self) -> Floats:
        """Return each arm's posterior mean residual deviance."""

    @abstractmethod
    def plug_in_deviance(self) -> float: ...

    @abstractmethod
    def tau_range(self) -> tuple[Approximation, Floats]:
        """Return the model given tau, and rising values of log tau that cover all of the fit's posteriors."""

    @abstractmethod
    def curves(self, pairs: Ints) -> Curves:
        """Return effects' intervals over `tau_range`. Each pair is the positions of a comparator and a treatment."""


@dataclass(frozen=True)
class Absent:
    status: Literal["failed", "skipped"]
    reason: str
    diagnosis: Diagnosis | None = None
    draws: int = 0


UNCONFINED = Absent("failed", "neither the data nor this prior keep τ to values that can be computed with")
Posteriors = dict[str, Posterior | Absent]  # by analysis


def converged(posteriors: Posteriors, analyses: Iterable[str]) -> dict[str, Posterior]:
    return {name: found for name in analyses if isinstance(found := posteriors.get(name), Posterior)}
