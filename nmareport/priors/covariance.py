"""Priors on the covariance matrix of the arm-based model (Wang et al. 2020)."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from nmareport.arrays import Floats

SD_UPPER = 5.0
_IW_VARIANCE = stats.invgamma(1, scale=0.5)  # of each treatment, whatever their number


@dataclass(frozen=True)
class CovariancePrior:
    prior_family: Literal["iw", "rw", "riw", "eq"]
    equal_variance: bool = False

    @property
    def id(self) -> str:
        return f"ab-{self.prior_family}" + ("-ev" if self.equal_variance else "")

    @property
    def label(self) -> str:
        name = {"iw": "inverse-Wishart", "rw": "restricted Wishart", "riw": "restricted inverse-Wishart"}
        return name.get(self.prior_family, "equal correlation") + (" (equal SDs)" if self.equal_variance else "")

    @property
    def description(self) -> str:
        if self.prior_family == "iw":
            return "Σ ~ inverse-Wishart(I, T + 1)"
        correlations = {
            "rw": "correlations ~ LKJ(1)",
            "riw": "correlations as those of an inverse-Wishart(I, T + 1)",
            "eq": "one correlation ~ uniform(−1/(T − 1), 1)",
        }
        sds = "one common SD" if self.equal_variance else "each SD"
        return f"{correlations[self.prior_family]}; {sds} ~ uniform(0, {SD_UPPER:g})"

    @property
    def upper_limit(self) -> float | None:
        return None if self.prior_family == "iw" else SD_UPPER

    def log_density(self, log_sd: ArrayLike) -> Floats:
        """Of the log of one SD."""
        x = np.asarray(log_sd, dtype=float)
        if self.prior_family == "iw":
            return _IW_VARIANCE.logpdf(np.exp(2 * x)) + 2 * x + np.log(2)
        return np.where(x <= np.log(SD_UPPER), x - np.log(SD_UPPER), -np.inf)

    def quantile(self, probability: ArrayLike) -> Floats:
        """Of one SD."""
        if self.prior_family == "iw":
            return np.sqrt(_IW_VARIANCE.ppf(probability))
        return SD_UPPER * np.asarray(probability, dtype=float)

    def correlation(self, treatments: int) -> Any:
        """The distribution of one correlation, as a frozen SciPy distribution."""
        if self.prior_family == "rw":
            return stats.beta(treatments / 2, treatments / 2, loc=-1, scale=2)
        lowest = -1 / (treatments - 1) if self.prior_family == "eq" else -1
        return stats.uniform(lowest, 1 - lowest)


COVARIANCE_PRIORS = (
    *(CovariancePrior(family) for family in ("iw", "rw", "riw", "eq")),
    *(CovariancePrior(family, equal_variance=True) for family in ("rw", "riw", "eq")),
)
