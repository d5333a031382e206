"""The distributions that a prior on tau can have. They are written out, as importing scipy.stats takes seconds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from nmareport.arrays import Floats


@dataclass(frozen=True)
class Distribution:
    """A family of distributions. Its functions take a value and then the parameters, in the order of `example`."""

    example: dict[str, float]  # its parameters, with typical values
    log_density: Callable[..., Floats]
    quantile: Callable[..., Floats]
    of_logarithm: bool = False  # whether the functions are those of the variable's logarithm


def _log_normal_density(x: Floats, scale: float) -> Floats:
    return -((x / scale) ** 2) / 2 - np.log(scale * np.sqrt(2 * np.pi))


def _log_t_density(x: Floats, df: float, scale: float) -> Floats:
    return -(df + 1) / 2 * np.log1p((x / scale) ** 2 / df) - np.log(scale * np.sqrt(df)) - special.betaln(0.5, df / 2)


DISTRIBUTIONS = {
    "half-normal": Distribution(
        {"sd": 0.5},
        lambda x, sd: np.log(2) + _log_normal_density(x, sd),
        lambda p, sd: sd * special.ndtri((1 + p) / 2),
    ),
    "uniform": Distribution(
        {"upper": 3},
        lambda x, upper: np.where(x <= upper, -np.log(upper), -np.inf),
        lambda p, upper: upper * p,
    ),
    "half-cauchy": Distribution(
        {"scale": 0.5},
        lambda x, scale: np.log(2) + _log_t_density(x, 1, scale),
        lambda p, scale: scale * np.tan(np.pi * p / 2),
    ),
    "half-t": Distribution(
        {"df": 3, "scale": 0.5},
        lambda x, df, scale: np.log(2) + _log_t_density(x, df, scale),
        lambda p, df, scale: scale * special.stdtrit(df, (1 + p) / 2),
    ),
    "exponential": Distribution(
        {"rate": 2},
        lambda x, rate: np.log(rate) - rate * x,
        lambda p, rate: -np.log1p(-p) / rate,
    ),
    "inverse-gamma": Distribution(
        {"shape": 1, "scale": 0.1},
        lambda x, shape, scale: shape * np.log(scale) - special.gammaln(shape) - (shape + 1) * np.log(x) - scale / x,
        lambda p, shape, scale: scale / special.gammainccinv(shape, p),
    ),
    "log-normal": Distribution(
        {"meanlog": -3, "sdlog": 1.5},
        lambda x, meanlog, sdlog: _log_normal_density(x - meanlog, sdlog),
        lambda p, meanlog, sdlog: meanlog + sdlog * special.ndtri(p),
        of_logarithm=True,
    ),
    "log-t": Distribution(
        {"location": -3, "scale": 1.5, "df": 5},
        lambda x, location, scale, df: _log_t_density(x - location, df, scale),
        lambda p, location, scale, df: location + scale * special.stdtrit(df, p),
        of_logarithm=True,
    ),
}
