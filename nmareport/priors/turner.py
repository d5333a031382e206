"""Turner's empirical log-normal priors on tau squared."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nmareport.priors.tau import TauPrior
from nmareport.settings import ComparisonType, OutcomeType

# Turner et al. 2012, Int J Epidemiol 41:818, as (meanlog, sdlog).
_GENERAL = (-2.56, 1.74)
CELLS_2012: dict[OutcomeType, dict[ComparisonType, tuple[float, float]]] = {
    "mortality": {"drug-placebo": (-4.06, 1.45), "drug-drug": (-4.27, 1.48), "non-drug": (-3.93, 1.51)},
    "semi-objective": {"drug-placebo": (-3.02, 1.85), "drug-drug": (-3.23, 1.88), "non-drug": (-2.89, 1.91)},
    "subjective": {"drug-placebo": (-2.13, 1.58), "drug-drug": (-2.34, 1.62), "non-drug": (-2.01, 1.64)},
}
_COMPARISON_LABELS = {"drug-placebo": "drug v placebo", "drug-drug": "drug v drug", "non-drug": "non-drug"}


def turner_priors(outcome: OutcomeType | None, comparison: ComparisonType | None) -> list[TauPrior]:
    """`cb-turner` and, given an outcome type, the other two cells of its row."""

    def prior(name: str, label: str, cell: tuple[float, float], setting: str) -> TauPrior:
        return TauPrior(
            name, f"Turner ({label})", "turner", "tau2", "log-normal", cell, f"Turner et al. 2012, {setting}"
        )

    if outcome is None:
        return [prior("cb-turner", "general", _GENERAL, "general healthcare setting")]
    chosen = comparison or "drug-drug"
    return [
        prior(
            "cb-turner" if kind == chosen else f"cb-turner-{kind}",
            _COMPARISON_LABELS[kind],
            cell,
            f"{outcome} outcome, {_COMPARISON_LABELS[kind]}",
        )
        for kind, cell in sorted(CELLS_2012[outcome].items(), key=lambda item: item[0] != chosen)
    ]


@dataclass(frozen=True)
class Cell2015:
    """One of the 80 priors of Turner et al. 2015, Stat Med 34:984."""

    outcome: str
    comparison: str
    meanlog: float
    sdlog: float

    @property
    def spec(self) -> str:
        return f"turner2015(outcome={self.outcome_key}, comparison={self.comparison_key})"

    @property
    def outcome_key(self) -> str:
        first_words = self.outcome.partition("/")[0].partition("(")[0]
        return "-".join(first_words.split())

    @property
    def comparison_key(self) -> str:
        sides = self.comparison.replace("pharmacological", "drug").removesuffix(" / control")
        return sides.replace(" vs. ", "-v-")

    def prior(self, name: str, label: str) -> TauPrior:
        source = f"Turner et al. 2015, {self.outcome}, {self.comparison}"
        return TauPrior(name, label, "own", "tau2", "log-normal", (self.meanlog, self.sdlog), source)


@cache
def cells_2015() -> tuple[Cell2015, ...]:
    with Path(__file__).with_name("turner2015.csv").open(encoding="utf-8", newline="") as file:
        return tuple(
            Cell2015(row["outcome"], row["comparison"], float(row["meanlog"]), float(row["sdlog"]))
            for row in csv.DictReader(file)
        )
