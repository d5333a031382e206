"""Priors on the heterogeneity SD tau of the contrast-based model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from nmareport.arrays import Floats

_LARGEST_USABLE_TAU = 1000


@dataclass(frozen=True)
class Distribution:
    example: dict[str, float]  # its parameters, with typical values
    build: Callable[..., Any]  # a frozen SciPy distribution
    of_logarithm: bool = False
    fold: float = 1.0  # 2 where only the positive half of `build`'s distribution counts


DISTRIBUTIONS = {
    "half-normal": Distribution({"sd": 0.5}, lambda sd: stats.halfnorm(scale=sd)),
    "uniform": Distribution({"upper": 3}, lambda upper: stats.uniform(scale=upper)),
    "half-cauchy": Distribution({"scale": 0.5}, lambda scale: stats.halfcauchy(scale=scale)),
    "half-t": Distribution({"df": 3, "scale": 0.5}, lambda df, scale: stats.t(df, scale=scale), fold=2),
    "exponential": Distribution({"rate": 2}, lambda rate: stats.expon(scale=1 / rate)),
    "inverse-gamma": Distribution({"shape": 1, "scale": 0.1}, lambda shape, scale: stats.invgamma(shape, scale=scale)),
    "log-normal": Distribution({"meanlog": -3, "sdlog": 1.5}, lambda meanlog, sdlog: stats.norm(meanlog, sdlog), True),
    "log-t": Distribution(
        {"location": -3, "scale": 1.5, "df": 5}, lambda location, scale, df: stats.t(df, location, scale), True
    ),
}


@dataclass(frozen=True)
class TauPrior:
    id: str
    label: str
    prior_family: str
    on: Literal["tau", "tau2"]
    distribution: str
    parameters: tuple[float, ...]
    source: str = ""

    @property
    def formula(self) -> str:
        """In the grammar of --prior."""
        names = DISTRIBUTIONS[self.distribution].example
        arguments = ", ".join(f"{name}={value:g}" for name, value in zip(names, self.parameters, strict=True))
        return f"{self.on} ~ {self.distribution}({arguments})"

    @property
    def description(self) -> str:
        return self.formula.replace("tau2", "τ²").replace("tau", "τ") + (f"; {self.source}" if self.source else "")

    @property
    def upper_limit(self) -> float | None:
        return self.parameters[0] ** (1 / self._power) if self.distribution == "uniform" else None

    @property
    def has_usable_interval(self) -> bool:
        """A vague inverse-gamma's 95% interval runs to 10^7 or beyond, and any posterior looks narrow beside it."""
        return bool(self.quantile(0.975) < _LARGEST_USABLE_TAU)

    @property
    def _power(self) -> int:
        return 2 if self.on == "tau2" else 1

    @cached_property
    def _frozen(self) -> Any:
        return DISTRIBUTIONS[self.distribution].build(*self.parameters)

    def log_density(self, log_tau: ArrayLike) -> Floats:
        """Of log tau, whichever scale the prior is written on."""
        kind = DISTRIBUTIONS[self.distribution]
        logarithm = self._power * np.asarray(log_tau, dtype=float)
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            if kind.of_logarithm:
                density = self._frozen.logpdf(logarithm)
            else:
                density = self._frozen.logpdf(np.exp(np.maximum(logarithm, -700))) + logarithm
        return density + np.log(self._power * kind.fold)

    def quantile(self, probability: ArrayLike) -> Floats:
        """Of tau."""
        kind = DISTRIBUTIONS[self.distribution]
        with np.errstate(over="ignore", divide="ignore"):
            value = self._frozen.ppf(1 - (1 - np.asarray(probability)) / kind.fold)
            return np.exp(value / self._power) if kind.of_logarithm else value ** (1 / self._power)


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
