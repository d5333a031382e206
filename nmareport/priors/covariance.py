"""Priors on the covariance matrix of the arm-based model (Wang et al. 2020)."""

from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from nmareport.arrays import Floats
from nmareport.priors.tau import Family, TauPrior

SD_UPPER = 5.0
CovarianceFamily = Literal["iw", "rw", "riw", "eq"]
# These are the priors that each family implies for one treatment's SD, however many treatments there are.
_IW_SD = TauPrior("", "", "inverse-gamma", "tau2", "inverse-gamma", (1, 0.5))
_FLAT_SD = TauPrior("", "", "uniform", "tau", "uniform", (SD_UPPER,))


@dataclass(frozen=True)
class CovariancePrior:
    prior_family: CovarianceFamily
    equal_variance: bool = False

    family: ClassVar[Family] = "ab"

    @property
    def id(self) -> str:
        return f"ab-{self.prior_family}" + ("-ev" if self.equal_variance else "")

    @property
    def label(self) -> str:
        name = {"iw": "inverse-Wishart", "rw": "restricted Wishart", "riw": "restricted inverse-Wishart"}
        return name.get(self.prior_family, "equal correlation") + (" (equal SDs)" if self.equal_variance else "")

    @property
    def notation(self) -> str:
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
    def description(self) -> str:
        return self.notation

    @property
    def of_one_sd(self) -> TauPrior:
        return _IW_SD if self.prior_family == "iw" else _FLAT_SD

    def correlation_quantile(self, probability: ArrayLike, treatments: int) -> Floats:
        """Returns quantiles of the prior on one correlation."""
        if self.prior_family == "rw":
            return 2 * special.betaincinv(treatments / 2, treatments / 2, probability) - 1
        lowest = -1 / (treatments - 1) if self.prior_family == "eq" else -1
        return lowest + (1 - lowest) * np.asarray(probability, dtype=float)


COVARIANCE_PRIORS = (
    *(CovariancePrior(family) for family in get_args(CovarianceFamily)),
    *(CovariancePrior(family, equal_variance=True) for family in get_args(CovarianceFamily) if family != "iw"),
)
