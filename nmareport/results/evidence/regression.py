"""The tables `regression`, `covariates` and `slope_points`: whether effects change with the trials' size or traits."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from nmareport.arrays import Floats
from nmareport.models.design import Design, build_design
from nmareport.models.slopes import SlopeFit, informing_studies
from nmareport.network.trials import Covariate
from nmareport.results.evidence.basis import Basis, Quantiles, two_sided
from nmareport.results.evidence.direct import TrialEffectRow

Status = Literal["estimated", "few-trials", "not-estimable", "not-tested"]
SIZE = "size"
LEAST_TRIALS = 10
FLAG_LEVEL = 0.05


class RegressionRow(NamedTuple):
    analysis: str
    covariate: str
    parameter: Literal["slope", "tau", "effect"]
    level: str  # the category, where the covariate has them
    treatment: str
    comparator: str
    median: float
    lower: float
    upper: float
    p: float = math.nan  # two-sided


class CovariateRow(NamedTuple):
    """What became of one covariate, under the primary prior."""

    analysis: str
    covariate: str
    kind: Literal["size", "se", "number", "category"]
    status: Status
    studies: int  # the trials that have a value
    informing: int  # how many of those compare the reference with another treatment
    centre: float = math.nan  # the value at which effects are given
    baseline: str = ""  # the category that the slopes are measured from
    p: float = math.nan
    flagged: bool = False


class SlopePointRow(NamedTuple):
    """One trial's effect against the reference, as a funnel plot or a bubble plot shows it."""

    covariate: str
    study: str
    treatment: str
    comparator: str
    value: float
    level: str
    estimate: float
    se: float
    centred: float  # the estimate minus that treatment's pooled effect, so that all treatments fit on one plot


def covariate_name(covariate: Covariate) -> str:
    """Return a covariate's name in the tables, where "size" is taken by the regression on the trials' size."""
    return f"{SIZE} (column)" if covariate.name == SIZE else covariate.name


class Regressions:
    """The regression on the trials' size, and then one on each covariate."""

    def __init__(self, basis: Basis, trials: Iterable[TrialEffectRow]) -> None:
        self._basis = basis
        self._trials = [row for row in trials if row.comparator == basis.reference and not math.isnan(row.se)]
        self._pairs = list(dict.fromkeys([*basis.pairs, *basis.against_reference]))
        self.rows: list[RegressionRow] = []
        self.point_rows: list[SlopePointRow] = []
        self.covariate_rows = [self._on_size(), *map(self._on_covariate, basis.network.covariates)]

    def _on_size(self) -> CovariateRow:
        """Regress on the trials' size, or on their SE if sizes are unknown. A ratio's SE moves with the ratio."""
        basis, studies = self._basis, self._basis.network.studies
        informing = informing_studies(basis.design, basis.reference)
        sized = all(arm.size for study in informing for arm in studies[study])
        if sized:
            known = {study: arms for study, arms in studies.items() if all(arm.size for arm in arms)}
            values = {study: math.sqrt(fmean(1 / arm.size for arm in arms)) for study, arms in known.items()}
        else:
            likelihood = basis.network.outcome.likelihood
            values = {study: math.sqrt(2 * fmean(1 / likelihood(arms).sites.w)) for study, arms in studies.items()}
        row = CovariateRow(basis.primary, SIZE, "size" if sized else "se", "not-tested", len(values), len(informing))
        if len(informing) < LEAST_TRIALS:
            return row
        centre = min(values.values())
        # A trial without the reference has no slope, so it stays in the model even if its size is unknown.
        columns = {study: np.array([values.get(study, centre) - centre]) for study in studies}
        return self._fit(row._replace(centre=centre), basis.design, values, columns)

    def _on_covariate(self, covariate: Covariate) -> CovariateRow:
        basis = self._basis
        values = {study: covariate.values[study] for study in basis.network.studies if study in covariate.values}
        design = build_design(basis.network, basis.plan.effect_prior, without=basis.network.studies.keys() - values)
        counts = len(values), len(informing_studies(design, basis.reference)) if design else 0
        row = CovariateRow(basis.primary, covariate_name(covariate), "number", "not-estimable", *counts)
        if levels := [level for level in covariate.categories if level in values.values()]:
            row = row._replace(kind="category", baseline=levels[0])
            columns = {study: np.equal(levels[1:], value).astype(float) for study, value in values.items()}
        else:
            row = row._replace(centre=fmean(map(float, values.values())))
            columns = {study: np.array([float(value) - row.centre]) for study, value in values.items()}
        return self._fit(row, design, values, columns, levels) if design else row

    def _fit(
        self,
        row: CovariateRow,
        design: Design,
        values: Mapping[str, float | str],
        columns: Mapping[str, Floats],
        levels: Sequence[str] = (),
    ) -> CovariateRow:
        """Add one regression's rows. `columns` has the values as the design takes them: centred, or as 0s and 1s."""
        basis, unestimated = self._basis, row._replace(status="not-estimable")
        if not row.informing or len(set(values.values())) < 2:
            return unestimated
        regression = SlopeFit.of(design, basis.reference, columns, basis.priors)
        if not (regression.refit.taus.confined[0] and len(regression.estimable_slopes)):
            return unestimated
        rows = list(self._summary_rows(row.covariate, regression, levels))
        self.rows += rows
        primary = [each for each in rows if each.analysis == basis.primary]
        self.point_rows += self._points(row, values, [each for each in primary if each.parameter == "effect"])
        p = primary[0].p if len(regression.estimable_slopes) == 1 else regression.p_of_no_slope()
        status: Status = "few-trials" if row.informing < LEAST_TRIALS else "estimated"
        return row._replace(status=status, p=p, flagged=p < FLAG_LEVEL)

    def _summary_rows(self, name: str, regression: SlopeFit, levels: Sequence[str]) -> Iterator[RegressionRow]:
        refit, design, slopes = regression.refit, regression.design, regression.estimable_slopes
        wanted = list(product(enumerate(levels or [""]), filter(design.estimates, self._pairs)))
        indicators = np.eye(len(regression.columns) + 1)[[number for (number, _), _ in wanted], 1:]
        effects = regression.effects(design.positions([pair for _, pair in wanted]), indicators)
        kept = np.flatnonzero(regression.is_estimable(effects))
        of_slopes, of_effects = refit.summaries(regression.slopes[slopes]), refit.summaries(effects[kept])
        for analysis, tau in refit.tau_summaries().items():
            for row, slope in enumerate(slopes):
                numbers = *Quantiles.of(of_slopes[analysis], row), two_sided(of_slopes[analysis], row)
                yield RegressionRow(analysis, name, "slope", levels[slope + 1] if levels else "", "", "", *numbers)
            yield RegressionRow(analysis, name, "tau", "", "", "", *Quantiles.of(tau))
            for row, ((_, level), pair) in enumerate(wanted[index] for index in kept):
                numbers = *Quantiles.of(of_effects[analysis], row), two_sided(of_effects[analysis], row)
                yield RegressionRow(analysis, name, "effect", level, *pair, *numbers)

    def _points(
        self, row: CovariateRow, values: Mapping[str, float | str], effects: Iterable[RegressionRow]
    ) -> Iterator[SlopePointRow]:
        """Yield the trials' points, centred on the regression's effects for a number, or else on the main ones."""
        if row.kind == "number":
            medians = {(each.treatment, each.comparator): each.median for each in effects}
        else:
            medians = {pair: self._basis.interval(pair).median for pair in self._pairs}
        for trial in self._trials:
            pair, value = (trial.treatment, trial.comparator), values.get(trial.study)
            centred = trial.estimate - medians.get(pair, math.nan)
            if value is not None and not math.isnan(centred):
                number, level = (math.nan, value) if isinstance(value, str) else (value, "")
                yield SlopePointRow(row.covariate, trial.study, *pair, number, level, trial.estimate, trial.se, centred)
