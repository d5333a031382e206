"""Priors on the heterogeneity SD tau of the contrast-based model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nmareport.arrays import Floats
from nmareport.priors.distributions import DISTRIBUTIONS

Family = Literal["cb", "ab"]  # the contrast-based model, and the arm-based
TauFamily = Literal["inverse-gamma", "uniform", "half-normal", "turner", "rhodes", "own"]
Citation = Literal["turner2012", "turner2015", "rhodes2015", ""]
INFORMATIVE_FAMILIES: tuple[TauFamily, ...] = ("turner", "rhodes", "own")
_LARGEST_USABLE_TAU = 1000  # in the outcome's unit


@dataclass(frozen=True)
class TauPrior:
    """A prior on tau. Its methods take and give tau in the outcome's units, even if its formula is on tau squared."""

    id: str
    label: str
    prior_family: TauFamily
    on: Literal["tau", "tau2"]
    distribution: str
    parameters: tuple[float, ...]
    source: str = ""
    citation: Citation = ""
    unit: float = 1.0  # the outcome's

    family: ClassVar[Family] = "cb"

    @property
    def formula(self) -> str:
        """The prior as --prior takes it."""
        return f"{self.on} ~ {self._distribution_text(digits=6)}"

    @property
    def notation(self) -> str:
        """The formula as a paper would print it."""
        digits = 6 if self.prior_family == "own" else 3  # the user's own numbers are printed as they were given
        variable = "τ" if self._divisor == 1 else f"(τ/{self._divisor:.4g})"
        return f"{variable}{'²' if self.on == 'tau2' else ''} ~ {self._distribution_text(digits)}"

    @property
    def description(self) -> str:
        return self.notation + (f"; {self.source}" if self.source else "")

    @property
    def of_one_sd(self) -> "TauPrior":
        """The prior itself. A covariance prior has this property too, for the prior on one treatment's SD."""
        return self

    @property
    def upper_limit(self) -> float | None:
        return self._divisor * self.parameters[0] ** (1 / self._power) if self.distribution == "uniform" else None

    @property
    def has_usable_interval(self) -> bool:
        """Whether a posterior can be judged against the prior's 95% interval. A vague inverse-gamma's passes 10^7."""
        return bool(self.quantile(0.975) < _LARGEST_USABLE_TAU * self.unit)

    def log_density(self, log_tau: ArrayLike) -> Floats:
        """Returns the log density of log tau."""
        kind = DISTRIBUTIONS[self.distribution]
        logarithm = self._power * (np.asarray(log_tau, dtype=float) - np.log(self._divisor))
        with np.errstate(over="ignore"):
            if kind.of_logarithm:
                density = kind.log_density(logarithm, *self.parameters)
            else:
                density = kind.log_density(np.exp(np.maximum(logarithm, -700)), *self.parameters) + logarithm
        return density + np.log(self._power)

    def quantile(self, probability: ArrayLike) -> Floats:
        kind = DISTRIBUTIONS[self.distribution]
        with np.errstate(over="ignore", divide="ignore"):
            value = kind.quantile(np.asarray(probability, dtype=float), *self.parameters)
            return self._divisor * (np.exp(value / self._power) if kind.of_logarithm else value ** (1 / self._power))

    def _distribution_text(self, digits: int) -> str:
        named = zip(DISTRIBUTIONS[self.distribution].example, self.parameters, strict=True)
        return f"{self.distribution}({', '.join(f'{name}={value:.{digits}g}' for name, value in named)})"

    @property
    def _power(self) -> int:
        return 2 if self.on == "tau2" else 1

    @property
    def _divisor(self) -> float:
        """A built-in prior is on tau over the unit. The user's own is on tau itself."""
        return 1.0 if self.prior_family == "own" else self.unit


def log_quantiles(priors: Iterable[TauPrior]) -> Floats:
    """Returns values of log tau that span each prior. A grid that includes them resolves even a very narrow one."""
    with np.errstate(divide="ignore"):
        return np.log([prior.quantile(special.ndtr(np.linspace(-5, 5, 41))) for prior in priors]).ravel()


VAGUE_PRIORS = (
    *(
        TauPrior(f"cb-ig-{a}", f"inverse-gamma({a}, {a})", "inverse-gamma", "tau2", "inverse-gamma", (a, a))
        for a in (0.1, 0.01, 0.001)
    ),
    *(TauPrior(f"cb-u-{c}", f"uniform(0, {c})", "uniform", "tau", "uniform", (c,)) for c in (2, 5, 10)),
    # Rosenberger et al. index the half-normal by its variance.
    *(
        TauPrior(f"cb-hn-{v}", f"half-normal (SD {round(v**0.5, 2):g})", "half-normal", "tau", "half-normal", (v**0.5,))
        for v in (0.5, 1, 2)
    ),
)
