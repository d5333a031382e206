"""Look-ups into the meta-regressions, of which there is one on the trials' size and one for each covariate."""

from dataclasses import dataclass
from functools import lru_cache

from nmareport.network.estimability import Pair
from nmareport.network.trials import Covariate
from nmareport.publish.numbers import Estimate
from nmareport.report.view import View, estimate_of, pair_of
from nmareport.results.evidence.regression import SIZE, CovariateRow, RegressionRow, SlopePointRow, covariate_name
from nmareport.results.evidence.restricted import RestrictedRow
from nmareport.sequences import grouped


@dataclass(frozen=True)
class Regression:
    """All that the tables have on one covariate."""

    view: View
    row: CovariateRow
    results: dict[tuple[str, str], list[RegressionRow]]  # by analysis and parameter
    points: list[SlopePointRow]

    @property
    def name(self) -> str:
        return self.row.covariate

    @property
    def is_size(self) -> bool:
        return self.name == SIZE

    def slopes(self, analysis: str = "") -> list[RegressionRow]:
        """A number has one slope, and categories have one each but for the first. There may be none."""
        return self.results.get((analysis or self.row.analysis, "slope"), [])

    def tau(self, analysis: str) -> Estimate:
        return next(map(estimate_of, self.results.get((analysis, "tau"), [])), Estimate())

    def effects(self, analysis: str) -> dict[tuple[Pair, str], Estimate]:
        """The adjusted effects, by comparison and category."""
        return {(pair_of(row), row.level): estimate_of(row) for row in self.results.get((analysis, "effect"), [])}

    def unadjusted(self, analysis: str, pair: Pair | None = None) -> Estimate:
        """A comparison's effect, or without a `pair` τ, from the trials that have a value and with no slope."""
        if not self.lacking:
            return self.view.effect(analysis, pair) if pair else self.view.parameter(analysis, "tau")
        return restricted(self.view).get(("no-value", self.name, analysis, pair or ("", "")), Estimate())

    @property
    def lacking(self) -> list[str]:
        """The trials that have no value of the covariate."""
        given = self.covariate
        return [study for study in self.view.network.studies if study not in given.values] if given else []

    @property
    def covariate(self) -> Covariate | None:
        """The column as it was read. The trials' size has none."""
        return next((each for each in self.view.network.covariates if covariate_name(each) == self.name), None)


@lru_cache(maxsize=4)
def regressions(view: View) -> list[Regression]:
    """The regression on size, and then those on the authors' covariates."""
    results = grouped(view.rows(RegressionRow), lambda row: row.covariate)
    points = grouped(view.rows(SlopePointRow), lambda row: row.covariate)
    return [
        Regression(
            view,
            row,
            grouped(results.get(row.covariate, []), lambda result: (result.analysis, result.parameter)),
            points.get(row.covariate, []),
        )
        for row in view.rows(CovariateRow)
    ]


def on_size(view: View) -> Regression | None:
    return next((each for each in regressions(view) if each.is_size), None)


def on_covariates(view: View) -> list[Regression]:
    return [each for each in regressions(view) if not each.is_size]


@lru_cache(maxsize=4)
def restricted(view: View) -> dict[tuple[str, str, str, Pair], Estimate]:
    """The estimates from some of the trials, by what was left out, its column, the analysis and the comparison."""
    return {(row.without, row.column, row.analysis, pair_of(row)): estimate_of(row) for row in view.rows(RestrictedRow)}
