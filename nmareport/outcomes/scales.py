"""The measures. Models and tables are on the additive scale, where no effect is 0; readers see the natural one."""

import math
from typing import Literal

import msgspec

Direction = Literal["less", "more"]
_LARGEST_EXPONENT = 700.0


class Scale(msgspec.Struct, frozen=True):
    """All that a report knows of its measure. It is stored with the results."""

    measure: str  # as in the tables
    name: str
    abbreviation: str
    is_ratio: bool
    less: str  # what a treatment has when its effect is below the null, as in "has fewer events"
    more: str
    least: str  # what the treatment with the lowest effect has
    most: str
    better: Direction | None = None
    unit: float = 1.0  # the built-in priors are on tau and effects divided by this

    @property
    def additive_name(self) -> str:
        return f"log {self.name}" if self.is_ratio else self.name

    @property
    def predicted_measure(self) -> str:
        return f"predicted_{self.measure}"

    @property
    def null(self) -> float:
        return 1.0 if self.is_ratio else 0.0

    def natural(self, additive: float) -> float:
        return math.exp(min(additive, _LARGEST_EXPONENT)) if self.is_ratio else additive

    def additive(self, natural: float) -> float:
        return math.log(natural) if self.is_ratio else natural

    def edge(self, threshold: float) -> float:
        """Returns a threshold's distance from no effect, on the additive scale."""
        return abs(self.additive(threshold))

    def mirrored(self, threshold: float) -> tuple[float, float]:
        """Returns a threshold and its mirror image in the null, such as 0.8 and 1.25, with the lower first."""
        image = 1 / threshold if self.is_ratio else 0.0 - threshold
        return min(threshold, image), max(threshold, image)

    def lines(self, threshold: float) -> tuple[float, ...]:
        """Returns the threshold and its mirror image on the additive scale, the lower first. The null is one line."""
        edge = self.edge(threshold)
        return (-edge, edge) if edge else (0.0,)

    def written_line(self, threshold: float, line: float) -> float:
        """Returns one of a threshold's `lines` as users write it: 1.25, where exp(log(1.25)) may be a digit off."""
        return self.mirrored(threshold)[line > 0]


def _ratio(measure: str, name: str, abbreviation: str) -> Scale:
    return Scale(measure, name, abbreviation, True, "fewer events", "more events", "fewest events", "most events")


def _ratio_of_rates(measure: str, name: str, abbreviation: str) -> Scale:
    """Makes a scale that speaks of rates. Where nearly all have the event in the end, none has "fewer events"."""
    less, more, least, most = (f"{side} event rates" for side in ("lower", "higher", "lowest", "highest"))
    return Scale(measure, name, abbreviation, True, less, more, least, most)


def _difference(measure: str, name: str, abbreviation: str) -> Scale:
    return Scale(measure, name, abbreviation, False, "lower values", "higher values", "lowest values", "highest values")


ODDS_RATIO = _ratio("log_or", "odds ratio", "OR")
RISK_RATIO = _ratio("log_rr", "risk ratio", "RR")
HAZARD_RATIO = _ratio_of_rates("log_hr", "hazard ratio", "HR")
RATE_RATIO = _ratio_of_rates("log_irr", "rate ratio", "IRR")
MEAN_DIFFERENCE = _difference("md", "mean difference", "MD")
STANDARDISED_DIFFERENCE = _difference("smd", "standardised mean difference", "SMD")

Measure = Literal["or", "rr", "hr", "irr", "log-or", "log-rr", "log-hr", "log-irr", "md", "smd"]

# The scale for each --measure. The prefix "log-" only says how a file's estimates are written.
SCALES: dict[Measure, Scale] = {
    "or": ODDS_RATIO,
    "rr": RISK_RATIO,
    "hr": HAZARD_RATIO,
    "irr": RATE_RATIO,
    "log-or": ODDS_RATIO,
    "log-rr": RISK_RATIO,
    "log-hr": HAZARD_RATIO,
    "log-irr": RATE_RATIO,
    "md": MEAN_DIFFERENCE,
    "smd": STANDARDISED_DIFFERENCE,
}
WRITTEN_AS_RATIOS: tuple[Measure, ...] = ("or", "rr", "hr", "irr")


def risk_on_treatment(scale: Scale, baseline_risk: float, effect: float) -> float | None:
    """Returns the risk that an additive `effect` makes of a baseline risk, or None if the measure is not of risks.

    A risk ratio can give more than 1, which is no risk: the ratio cannot hold at that baseline.
    """
    ratio = scale.natural(effect)
    if scale.measure == ODDS_RATIO.measure:
        return baseline_risk * ratio / (1 - baseline_risk + baseline_risk * ratio)
    if scale.measure == RISK_RATIO.measure:
        return baseline_risk * ratio
    if scale.measure == HAZARD_RATIO.measure:
        return -math.expm1(ratio * math.log1p(-baseline_risk))
    return None
