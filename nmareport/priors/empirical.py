"""Empirical priors on tau squared: how much the trials of Cochrane's meta-analyses differed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from nmareport.errors import InputError
from nmareport.outcomes.scales import ODDS_RATIO, STANDARDISED_DIFFERENCE, Scale
from nmareport.priors.tau import Citation, TauFamily, TauPrior
from nmareport.settings import ComparisonType, OutcomeType

Cell = tuple[float, ...]
_COMPARISONS: dict[ComparisonType, str] = dict(
    zip(get_args(ComparisonType), ("drug v placebo", "drug v drug", "non-drug"), strict=True)
)


@dataclass(frozen=True)
class EmpiricalTable:
    prior_family: TauFamily
    author: str
    year: int
    citation: Citation
    derived_for: Scale
    distribution: str
    general: Cell
    rows: Mapping[OutcomeType, tuple[Cell, Cell, Cell]]  # in the order of ComparisonType
    shared_parameters: Cell = ()

    @property
    def id(self) -> str:
        return f"cb-{self.prior_family}"

    def priors(self, outcome: OutcomeType | None, comparison: ComparisonType | None) -> list[TauPrior]:
        """The chosen cell first and, given an outcome type, the other two of its row."""
        if outcome is None:
            return [self._prior(self.id, "general", self.general, "general healthcare setting")]
        if outcome not in self.rows:
            raise InputError(
                f"--outcome-type {outcome} has no empirical prior for this measure. Choose from {', '.join(self.rows)}."
            )
        chosen, cells = comparison or "drug-drug", dict(zip(_COMPARISONS, self.rows[outcome], strict=True))
        return [
            self._prior(
                self.id if kind == chosen else f"{self.id}-{kind}",
                _COMPARISONS[kind],
                cells[kind],
                f"{outcome} outcome, {_COMPARISONS[kind]}",
            )
            for kind in sorted(cells, key=lambda kind: kind != chosen)
        ]

    def _prior(self, name: str, label: str, cell: Cell, setting: str) -> TauPrior:
        source, parameters = f"{self.author} et al. {self.year}, {setting}", (*cell, *self.shared_parameters)
        label = f"{self.author} ({label})"
        return TauPrior(name, label, self.prior_family, "tau2", self.distribution, parameters, source, self.citation)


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

# J Clin Epidemiol 68:52, Table 3, for standardised mean differences, as (location, scale) with 5 degrees of freedom.
RHODES = EmpiricalTable(
    "rhodes",
    "Rhodes",
    2015,
    "rhodes2015",
    STANDARDISED_DIFFERENCE,
    "log-t",
    general=(-3.44, 2.59),
    rows={
        "obstetric": ((-4.13, 2.34), (-4.40, 2.31), (-3.99, 2.11)),
        "resource-use": ((-2.55, 2.73), (-2.83, 2.70), (-2.41, 2.57)),
        "structure": ((-2.43, 2.50), (-2.70, 2.46), (-2.29, 2.32)),
        "physical-health": ((-3.16, 2.50), (-3.44, 2.44), (-3.02, 2.27)),
        "signs-symptoms": ((-3.00, 2.50), (-3.27, 2.47), (-2.86, 2.33)),
        "mental-health": ((-2.99, 2.16), (-3.27, 2.14), (-3.85, 1.93)),
        "biological-marker": ((-3.41, 2.83), (-3.68, 2.78), (-3.27, 2.66)),
        "subjective": ((-2.76, 2.58), (-3.03, 2.59), (-2.62, 2.41)),
    },
    shared_parameters=(5,),
)


def empirical_table(scale: Scale) -> EmpiricalTable:
    return TURNER if scale.is_ratio else RHODES
