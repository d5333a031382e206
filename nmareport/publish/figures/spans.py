"""The range of an axis, and round ticks for it. Figures and the strips in tables' cells share these."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from nmareport.arrays import Floats
from nmareport.outcomes.scales import Scale
from nmareport.publish.figures.style import SMALL_TYPE
from nmareport.publish.fonts import text_width

_MOST_TICKS = 6
_LEAST_SPACING, _LEAST_GAP = 5.0, 1.6  # mm, between ticks and between their labels
_FURTHEST_LOG = 200.0
# Matplotlib's own ticks for a log axis are too sparse for ratios, which mostly lie close to 1.
_ABOUT_ONE = (
    (0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4, 1.6, 1.8, 2),
    (0.4, 0.6, 0.8, 1, 1.25, 1.6, 2.5),
    (0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5),
)


@dataclass(frozen=True)
class Span:
    """An axis from `low`, at the left or the bottom, to `high`. If it is `logarithmic`, both are natural logarithms."""

    low: float
    high: float
    title: str = ""
    logarithmic: bool = False

    @classmethod
    def of_effect(cls, scale: Scale, low: float, high: float, title: str = "") -> Self:
        """An axis for effects, whose ends are given on the additive scale."""
        return cls(low, high, title, logarithmic=scale.is_ratio)

    @classmethod
    def around(cls, *values: ArrayLike, title: str = "", logarithmic: bool = False, margin: float = 0.06) -> Self:
        """An axis that holds all the finite `values`, with a share of their range to spare at each end."""
        every = np.concatenate([np.asarray(some, dtype=float).ravel() for some in values])
        finite = every[np.isfinite(every)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
        spare = margin * (high - low) if high > low else 0.1 * abs(high) or 0.1
        return cls(low - spare, high + spare, title, logarithmic)

    def shown(self, values: ArrayLike) -> Floats:
        """The values in the units that the reader sees, which turns logarithms into ratios."""
        values = np.asarray(values, dtype=float)
        return np.exp(values.clip(-_FURTHEST_LOG, _FURTHEST_LOG)) if self.logarithmic else values

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis each value lies, from 0 to 1."""
        return (np.asarray(values, dtype=float) - self.low) / ((self.high - self.low) or 1.0)

    def ticks(self, length: float) -> list[tuple[float, str]]:
        """Each tick's position, in the units of `low` and `high`, with its label, for an axis `length` mm long."""
        low, high = self.shown([self.low, self.high])
        values = round_ticks(low, high, self.logarithmic, length)
        return [(math.log(value) if self.logarithmic else value, tick_label(value)) for value in values]


@lru_cache(maxsize=256)
def round_ticks(low: float, high: float, logarithmic: bool, length: float, upright: bool = False) -> Sequence[float]:
    """The finest round values whose labels have room on an axis `length` mm long. All are in the reader's units."""
    low, high = sorted((low, high))
    if not 0 < high - low < math.inf:
        return []
    place = math.log if logarithmic else float

    def have_room(ticks: list[float]) -> bool:
        for pair in pairwise(ticks):
            distance = length * (place(pair[1]) - place(pair[0])) / (place(high) - place(low))
            labels = 0 if upright else sum(text_width(tick_label(tick), SMALL_TYPE) for tick in pair) / 2
            if distance < max(_LEAST_SPACING, labels + _LEAST_GAP):
                return False
        return len(ticks) <= _MOST_TICKS + 2 * logarithmic

    roomy = list(filter(have_room, _ratio_ticks(low, high) if logarithmic else _even_ticks(low, high)))
    return next((ticks for ticks in roomy if len(ticks) > 1), max(roomy, key=len, default=[]))


def tick_label(value: float) -> str:
    plain = f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value + 0.0:.6g}"
    return plain.replace("-", "−")


def _even_ticks(low: float, high: float) -> Iterator[list[float]]:
    power = math.floor(math.log10(high - low))
    for step in (digit * 10.0 ** (power + shift) for shift in (-1, 0) for digit in (1, 2, 5)):
        yield [each * step for each in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _ratio_ticks(low: float, high: float) -> Iterator[list[float]]:
    if high < 2 * low:
        yield from _even_ticks(low, high)
    quarter = (high / low) ** 0.25
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for values in (
        *(values for values in _ABOUT_ONE if values[0] <= low * quarter and values[-1] >= high / quarter),
        *([digit * 10.0**power for power in powers for digit in digits] for digits in ((1, 2, 5), (1, 3))),
        *([10.0**power for power in powers if power % stride == 0] for stride in (1, 2, 3, 5, 10)),
    ):
        yield [value for value in values if low <= value <= high]
