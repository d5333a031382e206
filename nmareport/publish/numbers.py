"""Numbers as a reader sees them: a true minus sign, and no more digits than the Monte Carlo error supports."""

import math
from collections.abc import Callable
from typing import NamedTuple

UNDEFINED = "—"
SMALLEST_RATIO, LARGEST_RATIO = 0.001, 1000.0
# A last digit is dropped when the Monte Carlo standard error is more than this many units of it.
UNITS_OF_ERROR = 2


class Estimate(NamedTuple):
    """A posterior median and its credible interval, with their Monte Carlo standard errors."""

    median: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    mcse_median: float = 0.0
    mcse_lower: float = 0.0
    mcse_upper: float = 0.0

    @property
    def defined(self) -> bool:
        return math.isfinite(self.median)

    @property
    def excludes_zero(self) -> bool:
        return self.lower > 0 or self.upper < 0

    def flipped(self) -> "Estimate":
        """The same contrast, taken the other way round."""
        return Estimate(-self.median, -self.upper, -self.lower, self.mcse_median, self.mcse_upper, self.mcse_lower)


Format = Callable[[float, float], str]


def fixed(value: float, decimals: int = 2, mcse: float = 0.0) -> str:
    if not math.isfinite(value):
        return UNDEFINED
    decimals = _supported(decimals, mcse, value)
    return f"{round(value, decimals) + 0.0:.{max(decimals, 0)}f}".replace("-", "−")


def whole(value: float) -> str:
    return f"{round(value):,}" if math.isfinite(value) else UNDEFINED


def positive(value: float, mcse: float = 0.0) -> str:
    """A ratio or a standard deviation, to two or three significant digits."""
    if math.isnan(value):
        return UNDEFINED
    if value < SMALLEST_RATIO:
        return f"<{SMALLEST_RATIO:g}"
    if value > LARGEST_RATIO:
        return f">{LARGEST_RATIO:g}"
    return fixed(value, 3 if value < 0.0995 else 2 if value < 9.995 else 1 if value < 99.95 else 0, mcse)


def ratio(log_value: float, mcse: float = 0.0) -> str:
    """A ratio from its logarithm, and the error of that logarithm."""
    if math.isnan(log_value):
        return UNDEFINED
    value = math.exp(max(-50.0, min(50.0, log_value)))
    return positive(value, value * mcse)


def ratio_end(log_value: float, mcse: float = 0.0) -> str:
    """An interval's end, where "1.00" would hide the side of 1 that a further, supported digit shows."""
    text = ratio(log_value, mcse)
    return fixed(math.exp(log_value), 3, mcse) if text == "1.00" else text


def signed(value: float, mcse: float = 0.0) -> str:
    return fixed(value, 2, mcse)


def percentage(share: float, mcse: float = 0.0) -> str:
    """A risk or a risk difference in percent, without the sign %."""
    if 0 < share < 0.00005:
        return "<0.01"
    return fixed(100 * share, 2 if abs(share) < 0.00995 else 1, 100 * mcse)


def probability(share: float) -> str:
    """In whole percent. Simulation cannot show that anything is impossible or certain."""
    if math.isnan(share):
        return UNDEFINED
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else f"{100 * share:.0f}%"


def correlation(value: float) -> str:
    return ">0.999" if value >= 0.9995 else fixed(value, 3)


def interval(estimate: Estimate, form: Format = ratio) -> str:
    if not estimate.defined:
        return UNDEFINED
    end = ratio_end if form is ratio else form
    return f"{end(estimate.lower, estimate.mcse_lower)} to {end(estimate.upper, estimate.mcse_upper)}"


def with_interval(estimate: Estimate, form: Format = ratio, name: str = "") -> str:
    """As in "0.62 (0.45 to 0.88)", or with a `name`, "0.62 (95% CrI 0.45 to 0.88)"."""
    if not estimate.defined:
        return UNDEFINED
    return f"{form(estimate.median, estimate.mcse_median)} ({f'{name} {interval(estimate, form)}'.lstrip()})"


def span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _supported(decimals: int, mcse: float, value: float) -> int:
    """The decimals that the error leaves. A value keeps its first significant digit whatever the error."""
    if not (math.isfinite(mcse) and mcse > 0):
        return decimals
    first_digit = -math.floor(math.log10(abs(value))) if value else 0
    return min(decimals, max(first_digit, math.floor(-math.log10(mcse / UNITS_OF_ERROR))))
