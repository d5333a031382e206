"""An axis and its ticks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from nmareport.outcomes.scales import Scale
from nmareport.publish.drawing.style import SMALL_TYPE
from nmareport.publish.fonts import text_width

Tick = tuple[float, str]

_MOST_TICKS = 7
_LEAST_SPACING, _LEAST_GAP = 4.0, 1.6  # mm, between ticks and between their labels
_FURTHEST_LOG = 200.0
_ABOUT_ONE = (
    (0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4, 1.6, 1.8, 2),
    (0.4, 0.6, 0.8, 1, 1.25, 1.6, 2.5),
    (0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5),
)


@dataclass(frozen=True)
class Axis:
    """It runs from `low` at the left or the bottom to `high`, which may be the smaller.

    On a `logarithmic` axis the values are natural logarithms, and the ticks read as their antilogarithms. `ticks`
    replaces the automatic ones. A `hidden` axis has no line and no ticks.
    """

    low: float
    high: float
    title: str = ""
    logarithmic: bool = False
    ticks: tuple[Tick, ...] | None = None
    hidden: bool = False

    @classmethod
    def of_effect(cls, scale: Scale, low: float, high: float, title: str = "") -> Self:
        """For effects on the additive scale, which it shows on the natural one."""
        return cls(low, high, title, logarithmic=scale.is_ratio)

    @classmethod
    def around(cls, *values: ArrayLike, title: str = "", logarithmic: bool = False, margin: float = 0.06) -> Self:
        """One that holds all the finite `values`, with a share of their range to spare at each end."""
        every = np.concatenate([np.asarray(some, dtype=float).ravel() for some in values])
        finite = every[np.isfinite(every)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
        spare = margin * (high - low) if high > low else 0.1 * abs(high) or 0.1
        return cls(low - spare, high + spare, title, logarithmic)

    def share(self, values: ArrayLike) -> np.ndarray:
        """How far along the axis each value lies, from 0 to 1."""
        return (np.asarray(values, dtype=float) - self.low) / ((self.high - self.low) or 1.0)


@lru_cache(maxsize=256)
def ticks_of(axis: Axis, length: float, upright: bool = False) -> Sequence[Tick]:
    """The finest round values whose labels have room on an axis `length` mm long."""
    if isinstance(axis.ticks, tuple):
        return axis.ticks
    low, high = sorted((axis.low, axis.high))
    if not 0 < high - low < math.inf:
        return []

    def has_room(ticks: list[Tick]) -> bool:
        for (first, first_label), (second, second_label) in pairwise(ticks):
            labels = 0 if upright else sum(text_width(label, SMALL_TYPE) for label in (first_label, second_label)) / 2
            if (second - first) / (high - low) * length < max(_LEAST_SPACING, labels + _LEAST_GAP):
                return False
        return len(ticks) <= _MOST_TICKS + 2 * axis.logarithmic

    choices = _logarithmic_ticks(low, high) if axis.logarithmic else _even_ticks(low, high)
    roomy = [ticks for ticks in choices if has_room(ticks)]
    return next((ticks for ticks in roomy if len(ticks) > 1), max(roomy, key=len, default=[]))


def _even_ticks(low: float, high: float) -> Iterator[list[Tick]]:
    power = math.floor(math.log10(high - low))
    for step in (digit * 10.0 ** (power + shift) for shift in (-1, 0) for digit in (1, 2, 5)):
        multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        yield [(multiple * step, _label(multiple * step)) for multiple in multiples]


def _logarithmic_ticks(low: float, high: float) -> Iterator[list[Tick]]:
    least, most = (math.exp(max(-_FURTHEST_LOG, min(_FURTHEST_LOG, end))) for end in (low, high))

    def inside(values: Sequence[float]) -> list[Tick]:
        return [(math.log(value), _label(value)) for value in values if least <= value <= most]

    if least < most < 2 * least:
        yield from (inside([value for value, _ in ticks]) for ticks in _even_ticks(least, most))
    quarter = (high - low) / 4
    for values in _ABOUT_ONE:
        if math.log(values[0]) <= low + quarter and math.log(values[-1]) >= high - quarter:
            yield inside(values)
    powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)) + 1)
    for digits in ((1, 2, 5), (1, 3)):
        yield inside([digit * 10.0**power for power in powers for digit in digits])
    for stride in (1, 2, 3, 5, 10):
        yield inside([10.0**power for power in powers if power % stride == 0])


def _label(value: float) -> str:
    plain = f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value + 0.0:.6g}"
    return plain.replace("-", "−")
