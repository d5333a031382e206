"""The simulation report's sentences, tables and figures."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from nmareport.priors.matrix import family_of
from nmareport.publish import numbers
from nmareport.publish.drawing import Figure
from nmareport.publish.drawing.style import PlottedPrior
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.simulation.figures import performance_plots
from nmareport.report.view import MODELS, Row, rows
from nmareport.simulation.scenario import Scenario
from nmareport.simulation.study import Simulation
from nmareport.simulation.truths import ContrastBasedTruth
from nmareport.words import capitalised, count

QUANTITIES = {
    "log_or": "log odds ratio",
    "tau": "heterogeneity SD τ",
    "marginal_log_or": "marginal log odds ratio",
    "log_rr": "log risk ratio",
    "rd": "risk difference",
    "risk": "absolute risk",
    "sd": "between-trial SD",
    "correlation": "correlation",
}
_MISSING = {"none": "No arms missing", "mar": "MAR", "mnar": "MNAR"}
_PRIORS_ACROSS = 5


def setting_name(scenario: Scenario) -> str:
    if not scenario.heterogeneity:
        return _MISSING[scenario.missing]
    truth, level = scenario.truth, capitalised(scenario.heterogeneity)
    return f"{level} τ ({numbers.positive(truth.tau)})" if isinstance(truth, ContrastBasedTruth) else f"{level} SDs"


def _of(table: pd.DataFrame, scenario: Scenario) -> pd.DataFrame:
    same = (table["missing"] == scenario.missing) & (table["heterogeneity"] == scenario.heterogeneity)
    return table[same & table["analysis"].isin(scenario.analyses)]


def _plus_minus(value: float, mcse: float, percent: bool = False) -> str:
    factor, decimals, unit = (100, 1, "%") if percent else (1, 3, "")
    if pd.isna(value):
        return numbers.UNDEFINED
    error = f"\u00a0±\u00a0{numbers.fixed(factor * mcse, decimals)}" if pd.notna(mcse) else ""
    return numbers.fixed(factor * value, decimals) + unit + error


@dataclass(frozen=True)
class Family:
    """One model's part of the study."""

    simulation: Simulation
    id: str

    @property
    def name(self) -> str:
        return MODELS[self.id]

    @cached_property
    def scenarios(self) -> list[Scenario]:
        return [each for each in self.simulation.study.scenarios if self.id in map(family_of, each.analyses)]

    @cached_property
    def priors(self) -> list[PlottedPrior]:
        known = self.simulation.study.matrix.by_id
        names = [name for name in self.scenarios[0].analyses if family_of(name) == self.id]
        return [PlottedPrior(name, known[name].label, known[name].prior_family, self.id) for name in names]

    def _rows(self, table: pd.DataFrame, scenario: Scenario, quantity: str) -> pd.DataFrame:
        table = _of(table, scenario)
        return table[(table["quantity"] == quantity) & table["analysis"].str.startswith(self.id)]

    def _log_or(self, scenario: Scenario) -> dict[str, Row]:
        return {row.analysis: row for row in rows(self._rows(self.simulation.averages, scenario, "log_or"))}

    @property
    def sentences(self) -> list[str]:
        """Ranges over the priors, with no winner."""
        labels, sentences = {prior.id: prior.label for prior in self.priors}, []
        for scenario in self.scenarios:
            found = sorted(
                (row for row in self._log_or(scenario).values() if row.replicates), key=lambda row: row.coverage
            )
            start = f"{setting_name(scenario)}, {self.name} model:"
            if not found:
                sentences.append(f"{start} no log odds ratio could be estimated.")
                continue
            coverage = numbers.span(*(f"{100 * row.coverage:.1f}%" for row in (found[0], found[-1])))
            bias = numbers.span(*(numbers.fixed(pick(row.absolute_bias for row in found), 3) for pick in (min, max)))
            lowest = f", lowest under {labels[found[0].analysis]}" if found[0].coverage < found[-1].coverage else ""
            sentences.append(
                f"{start} log odds ratios have a mean absolute bias of {bias} and coverage of {coverage}{lowest}."
            )
        return sentences

    @property
    def overview(self) -> Table:
        headings = ("Bias", "Coverage", "Width")
        columns = [Column(heading, group=setting_name(each)) for each in self.scenarios for heading in headings]
        settings = [self._log_or(scenario) for scenario in self.scenarios]

        def cells(row: Row) -> list[Cell]:
            if row is None or not row.replicates:
                return [Cell(numbers.UNDEFINED)] * len(headings)
            coverage = Cell(_plus_minus(row.coverage, row.coverage_mcse, percent=True), row.coverage)
            return [
                Cell(numbers.fixed(row.absolute_bias, 3), row.absolute_bias),
                coverage,
                Cell(numbers.fixed(row.width), row.width),
            ]

        lines = [
            [Cell(prior.label), *(cell for each in settings for cell in cells(each.get(prior.id)))]
            for prior in self.priors
        ]
        return make_table([Column("Prior", "name"), *columns], lines)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """By quantity."""
        tables = (self.simulation.performance, self.simulation.averages)
        figures = {}
        for quantity in QUANTITIES:
            settings = {
                setting_name(each): (self._rows(tables[0], each, quantity), self._rows(tables[1], each, quantity))
                for each in self.scenarios
            }
            if any(estimands["replicates"].any() for estimands, _ in settings.values()):
                figures[quantity] = performance_plots(settings, self.priors)
        return figures

    @property
    def estimand_tables(self) -> Iterator[tuple[str, Table]]:
        for scenario in self.scenarios:
            table = _of(self.simulation.performance, scenario)
            if self.simulation.study.like:
                against_reference = (table["quantity"] == "log_or") & (table["comparator"] == scenario.treatments[-1])
                table = table[against_reference | (table["quantity"] == "tau")]
            parts = -(-len(self.priors) // _PRIORS_ACROSS)
            size = -(-len(self.priors) // parts)
            for start in range(0, len(self.priors), size):
                yield setting_name(scenario), _estimand_table(table, self.priors[start : start + size])


def _estimand_table(table: pd.DataFrame, priors: list[PlottedPrior]) -> Table:
    lines = []
    for estimands in zip(*(rows(table, analysis=prior.id) for prior in priors), strict=True):
        first = estimands[0]
        whose = (" with " if first.quantity == "correlation" else " vs ").join(
            filter(None, (first.treatment, first.comparator))
        )
        cells = [
            Cell(
                _plus_minus(row.bias, row.bias_mcse),
                row.bias,
                below=_plus_minus(row.coverage, row.coverage_mcse, percent=True),
            )
            for row in estimands
        ]
        lines.append(
            [
                Cell(capitalised(QUANTITIES[first.quantity]), below=whose),
                Cell(numbers.fixed(first.truth, 3), first.truth),
                *cells,
            ]
        )
    return make_table(
        [Column("Estimand", "name"), Column("Truth"), *(Column(prior.label) for prior in priors)], lines, 24
    )


def families(simulation: Simulation) -> list[Family]:
    return [family for name in MODELS if (family := Family(simulation, name)).scenarios]


def losses(simulation: Simulation) -> tuple[str, Table]:
    """What became of the fits that gave no estimate: a sentence, and a table if there are any."""
    study, lines, failed = simulation.study, [], 0
    for scenario in study.scenarios:
        for analysis in scenario.analyses:
            found = rows(_of(simulation.performance, scenario), analysis=analysis, quantity="log_or")
            failed += found[0].failed
            if (fewest := min(row.replicates for row in found)) < study.replicates:
                setting = f"{capitalised(MODELS[family_of(analysis)])}, {setting_name(scenario)}"
                lines.append([study.matrix.by_id[analysis].label, setting, f"{found[0].failed:,}", f"{fewest:,}"])
    fits = study.replicates * sum(len(scenario.analyses) for scenario in study.scenarios)
    sentence = f"{failed or 'None'} of {count(fits, 'fit')} failed to converge" + (
        "; a failed fit enters no statistic." if failed else "."
    )
    columns = [Column("Prior", "name"), Column("Setting", "text"), Column("Failed fits"), Column("Fewest replicates")]
    return sentence, make_table(columns, lines)
