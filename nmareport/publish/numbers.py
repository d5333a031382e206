"""Numbers as a reader sees them: with a true minus sign, and rounded in the same way wherever they appear."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from nmareport.outcomes.scales import Scale

UNDEFINED = "—"
SMALLEST_RATIO, LARGEST_RATIO = 0.001, 1000.0
SMALLEST_P = 0.001
_MOST_FURTHER_DIGITS = 8


class Estimate(NamedTuple):
    """A posterior median and its credible interval."""

    median: float = math.nan
    lower: float = math.nan
    upper: float = math.nan

    @property
    def defined(self) -> bool:
        return math.isfinite(self.median)

    @property
    def excludes_zero(self) -> bool:
        return self.lower > 0 or self.upper < 0

    @property
    def width(self) -> float:
        return self.upper - self.lower

    def flipped(self) -> "Estimate":
        """The same contrast, taken the other way round."""
        return Estimate(-self.median, -self.upper, -self.lower)


Format = Callable[[float], str]


def fixed(value: float, decimals: int = 2, lines: Collection[float] = ()) -> str:
    """Round a number, but give it further digits if rounding would move it onto or across one of the `lines`."""
    if not math.isfinite(value):
        return UNDEFINED
    for shown in range(decimals, decimals + _MOST_FURTHER_DIGITS + 1):
        if all(value == line or (round(value, shown) - line) * (value - line) > 0 for line in lines):
            break
    return f"{round(value, shown) + 0.0:.{max(shown, 0)}f}".replace("-", "−")


def whole(value: float) -> str:
    return f"{round(value):,}" if math.isfinite(value) else UNDEFINED


def as_given(value: float) -> str:
    """A datum or a setting, with the digits that it has."""
    return f"{value:,.0f}" if abs(value) >= 1e5 else f"{value + 0.0:,.5g}".replace("-", "−")


def column_format(values: Collection[float]) -> Format:
    """Write a column of data with even digits: as many decimals as any of them needs, up to three."""
    decimals = next((each for each in range(3) if all(round(value, each) == value for value in values)), 3)
    return partial(fixed, decimals=decimals, lines=[0]) if decimals else whole


def significant(value: float) -> str:
    """A parameter of a prior, to three significant digits."""
    return as_given(float(f"{value:.3g}"))


def positive(value: float, lines: Collection[float] = (), unit: float = 1.0) -> str:
    """A ratio, or an SD in an outcome's `unit`: with two decimals unless it is below 0.01 or above 100."""
    if math.isnan(value):
        return UNDEFINED
    power = _power_of(unit)
    size = value / 10**power
    if size < SMALLEST_RATIO:
        return f"<{SMALLEST_RATIO * 10**power:.10g}"
    if size > LARGEST_RATIO:
        return f">{LARGEST_RATIO * 10**power:.10g}"
    decimals = 3 if size < 0.0095 else 2 if size < 99.995 else 0
    return fixed(value, max(decimals - power, 0), lines)


def percentage(share: float) -> str:
    """A risk or a difference of risks in percent, without the sign %."""
    if 0 < share < 0.00005:
        return "<0.01"
    return fixed(100 * share, 2, lines=[0])


def probability(share: float, lines: Collection[float] = ()) -> str:
    """A probability in whole percent, or in tenths beside one of the `lines`. It is never written as 0% or 100%."""
    if math.isnan(share):
        return UNDEFINED
    percent = fixed(100 * share, 1 if round(share, 2) in lines else 0)
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else f"{percent}%"


def p_value(p: float, lines: Collection[float] = ()) -> str:
    return f"<{SMALLEST_P}" if p < SMALLEST_P else fixed(p, 3 if p < 0.0095 else 2, lines=lines)


def correlation(value: float) -> str:
    return ">0.999" if value >= 0.9995 else fixed(value, 3)


def interval(estimate: Estimate, form: Format) -> str:
    if not estimate.defined:
        return UNDEFINED
    return f"{form(estimate.lower)} to {form(estimate.upper)}"


def with_interval(estimate: Estimate, form: Format, name: str = "", end_form: Format | None = None) -> str:
    """An estimate as "0.62 (0.45 to 0.88)", or if its interval has a `name`, "0.62 (95% CrI 0.45 to 0.88)"."""
    if not estimate.defined:
        return UNDEFINED
    ends = f"{name} {interval(estimate, end_form or form)}".lstrip()
    return f"{form(estimate.median)} ({ends})"


def span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


@dataclass(frozen=True)
class Notation:
    """Writes effects, given on the additive scale, on the natural one."""

    scale: Scale
    thresholds: Sequence[float] = ()

    def value(self, effect: float, lines: Collection[float] = ()) -> str:
        if math.isnan(effect):
            return UNDEFINED
        natural = self.scale.natural(effect)
        if self.scale.is_ratio:
            return positive(natural, lines)
        return fixed(natural, max(2 - _power_of(self.scale.unit), 0), lines)

    def end(self, effect: float) -> str:
        """One end of an interval, with enough digits to show its side of no effect and of every threshold."""
        return self.value(effect, self._lines)

    def interval(self, estimate: Estimate) -> str:
        return interval(estimate, self.end)

    def estimate(self, estimate: Estimate, name: str = "") -> str:
        return with_interval(estimate, self.value, name, self.end)

    def sd(self, value: float) -> str:
        return positive(value, unit=self.scale.unit)

    def threshold_ends(self, threshold: float) -> list[str]:
        """The threshold and its mirror image, the lower first."""
        return [as_given(end) for end in self._rounded_ends(threshold)]

    def threshold(self, threshold: float, word: str = "and") -> str:
        """A threshold with its mirror image, as in "0.8 and 1.25". No effect is its own mirror image."""
        return f" {word} ".join(dict.fromkeys(self.threshold_ends(threshold)))

    def _rounded_ends(self, threshold: float) -> list[float]:
        ends = self.scale.mirrored(threshold)
        return [end if abs(end) == abs(threshold) else float(f"{end:.3g}") for end in ends]

    @cached_property
    def _lines(self) -> set[float]:
        """No effect and the thresholds with their mirror images, both as they are and as they are printed."""
        thresholds = (self.scale.null, *self.thresholds)
        return {end for each in thresholds for end in (*self.scale.mirrored(each), *self._rounded_ends(each))}


def _power_of(unit: float) -> int:
    """The power of ten by which an outcome's unit shifts the decimals. It is 0 for a unit from 0.5 to 5."""
    return math.floor(math.log10(2 * unit))
