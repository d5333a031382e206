"""Empirical priors on tau squared: how much the trials of Cochrane's meta-analyses differed."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, get_args

from nmareport.errors import InputError
from nmareport.outcomes.scales import ODDS_RATIO, STANDARDISED_DIFFERENCE, Scale
from nmareport.priors.tau import Citation, TauFamily, TauPrior
from nmareport.settings import Area, ComparisonType, OutcomeType

Parameters = tuple[float, ...]
_COMPARISONS: dict[ComparisonType, str] = dict(
    zip(get_args(ComparisonType), ("drug v placebo", "drug v drug", "non-drug"), strict=True)
)
# Each area's name in a prior's label, and in full.
AREAS: dict[Area, tuple[str, str]] = {
    "other": ("other diseases", "diseases other than cancer and respiratory disease"),
    "cancer": ("cancer", "cancer"),
    "respiratory": ("respiratory", "respiratory disease"),
}
# rhodes2015.csv has the paper's tables as the R package bayesmeta gives them. In each table the three types of
# comparison differ by constants, except in these two cells, which must be slips. These locations fit the pattern.
RHODES_CORRECTIONS = {("other", "mental-health", "non-drug"): -2.85, ("cancer", "structure", "drug-placebo"): 0.13}
CORRECTED = "corrected from"  # a corrected prior's source has these words before the published value


@dataclass(frozen=True)
class EmpiricalTable:
    prior_family: TauFamily
    author: str
    year: int
    citation: Citation
    derived_for: Scale
    distribution: str
    general: Parameters
    rows: Mapping[OutcomeType, Sequence[Parameters]]  # in the order of ComparisonType
    shared_parameters: Parameters = ()
    area: Area | None = None  # the area of medicine that the rows are for, or None if they are for all
    corrections: Mapping[tuple[str, str], str] = field(default_factory=dict)  # in words, by outcome and comparison

    @property
    def id(self) -> str:
        return f"cb-{self.prior_family}"

    def priors(self, outcome: OutcomeType | None, comparison: ComparisonType | None) -> list[TauPrior]:
        """Returns the chosen cell's prior first and, given an outcome type, the other two of its row."""
        if outcome is None:
            if self.area not in (None, "other"):
                raise InputError(
                    f"--area {self.area} needs --outcome-type, since that area has a prior for each type of outcome "
                    f"and no general one. Choose from {', '.join(self.rows)}."
                )
            return [self._prior(self.id, "general", self.general, "general healthcare setting")]
        if outcome not in self.rows:
            raise InputError(
                f"--outcome-type {outcome} has no empirical prior for this measure. Choose from {', '.join(self.rows)}."
            )
        chosen, cells = comparison or "drug-drug", dict(zip(_COMPARISONS, self.rows[outcome], strict=True))
        short, full = AREAS[self.area] if self.area else ("", "")
        return [
            self._prior(
                self.id if kind == chosen else f"{self.id}-{kind}",
                _listed(short, _COMPARISONS[kind]),
                cells[kind],
                _listed(full, f"{outcome} outcome", _COMPARISONS[kind], self.corrections.get((outcome, kind), "")),
            )
            for kind in sorted(cells, key=lambda kind: kind != chosen)
        ]

    def _prior(self, name: str, label: str, cell: Parameters, setting: str) -> TauPrior:
        source, parameters = f"{self.author} et al. {self.year}, {setting}", (*cell, *self.shared_parameters)
        label = f"{self.author} ({label})"
        return TauPrior(name, label, self.prior_family, "tau2", self.distribution, parameters, source, self.citation)


def _listed(*parts: str) -> str:
    return ", ".join(filter(None, parts))


# Int J Epidemiol 41:818, for log odds ratios, as (meanlog, sdlog).
TURNER = EmpiricalTable(
    "turner",
    "Turner",
    2012,
    "turner2012",
    ODDS_RATIO,
    "log-normal",
    general=(-2.56, 1.74),
    rows={
        "mortality": ((-4.06, 1.45), (-4.27, 1.48), (-3.93, 1.51)),
        "semi-objective": ((-3.02, 1.85), (-3.23, 1.88), (-2.89, 1.91)),
        "subjective": ((-2.13, 1.58), (-2.34, 1.62), (-2.01, 1.64)),
    },
)


@cache
def _rhodes(area: Area) -> EmpiricalTable:
    """Reads an area's table (J Clin Epidemiol 68:52, Tables 3, A.3.1 and A.3.2). A cell is (location, scale)."""
    rows: dict[Any, list[Parameters]] = {}
    corrections = {}
    with Path(__file__).with_name("rhodes2015.csv").open(encoding="utf-8", newline="") as file:
        for row in (row for row in csv.DictReader(file) if row["area"] == area):
            outcome, comparison, published = row["outcome_type"], row["comparison_type"], float(row["location"])
            location = RHODES_CORRECTIONS.get((area, outcome, comparison), published)
            rows.setdefault(outcome, []).append((location, float(row["scale"])))
            if location != published:
                corrections[outcome, comparison] = f"location {CORRECTED} {published:g}".replace("-", "−")
    return EmpiricalTable(
        *("rhodes", "Rhodes", 2015, "rhodes2015"),
        STANDARDISED_DIFFERENCE,
        "log-t",
        general=(-3.44, 2.59),
        rows=rows,
        shared_parameters=(5,),
        area=area,
        corrections=corrections,
    )


def empirical_table(scale: Scale, area: Area | None = None) -> EmpiricalTable:
    """Returns Turner's priors for a ratio, which are for every area of medicine, and otherwise Rhodes's."""
    return TURNER if scale.is_ratio else _rhodes(area or "other")
