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
    """Effects' intervals given tau, each as (pair, value of tau)."""

    median: Floats
    lower: Floats
    upper: Floats
    mcse_lower: Floats
    mcse_upper: Floats


class Posterior(ABC):
    """One analysis's share of a fit, whether that was sampled or is exact."""

    analysis: str

    @property
    @abstractmethod
    def fit_name(self) -> str:
        """The same for the analyses that share a fit."""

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
        """Empty for a quantity that the model lacks."""

    @abstractmethod
    def summary(self, quantity: str) -> Summary:
        """With one value for each of the quantity's labels."""

    @abstractmethod
    def effects_below(self, edge: float) -> Floats:
        """The probability of each effect being below `edge`."""

    @abstractmethod
    def error_below(self, edge: float, effect: int) -> float:
        """The Monte Carlo standard error of one of those."""

    @abstractmethod
    def tau_below(self, tau: float) -> float: ...

    @abstractmethod
    def density(self, parameter: str, row: int, at: Floats, prior: TauPrior) -> Floats:
        """Of tau or of an SD, which has that prior."""

    @abstractmethod
    def effect_draws(self) -> Floats:
        """(treatment, chain, draw) values whose differences are effects. Those who share a fit share them."""

    @property
    @abstractmethod
    def weights(self) -> Floats:
        """Of those draws, with a mean of 1."""

    @abstractmethod
    def deviances(self) -> Floats:
        """Each arm's posterior mean residual deviance."""

    @abstractmethod
    def plug_in_deviance(self) -> float: ...

    @abstractmethod
    def tau_range(self) -> tuple[Approximation, Floats]:
        """The contrast-based model given tau, and rising values of log tau that cover the fit's posteriors."""

    @abstractmethod
    def curves(self, pairs: Ints) -> Curves:
        """Over that range, for (comparator, treatment) rows of treatments' positions."""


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
