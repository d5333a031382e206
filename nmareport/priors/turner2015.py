"""The 80 finer priors of Turner et al. 2015, which --prior can name."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nmareport.priors.tau import TauPrior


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
        return TauPrior(name, label, "own", "tau2", "log-normal", (self.meanlog, self.sdlog), source, "turner2015")


@cache
def cells_2015() -> tuple[Cell2015, ...]:
    with Path(__file__).with_name("turner2015.csv").open(encoding="utf-8", newline="") as file:
        return tuple(
            Cell2015(row["outcome"], row["comparison"], float(row["meanlog"]), float(row["sdlog"]))
            for row in csv.DictReader(file)
        )
