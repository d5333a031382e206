"""Look-ups into the results, shared by the sentences, the tables and the figures."""

from collections import Counter
from functools import cached_property
from typing import Any

import pandas as pd

from nmareport.network.estimability import largest_estimable_set
from nmareport.publish.drawing.style import PlottedPrior
from nmareport.publish.numbers import Estimate
from nmareport.results.record import AnalysisRecord

Pair = tuple[str, str]  # treatment, comparator
Row = Any  # a named tuple, with the columns of its table

MODELS = {"cb": "contrast-based", "ab": "arm-based"}


def rows(table: pd.DataFrame, **equal: object) -> list[Row]:
    """The rows of `table` with the given values."""
    for column, value in equal.items():
        table = table[table[column] == value]
    return list(table.itertuples(index=False))


def pair_of(row: Row) -> Pair:
    return row.treatment, row.comparator


def versus(pair: Pair) -> str:
    return f"{pair[0]} vs {pair[1]}"


def estimate_of(row: Row) -> Estimate:
    return Estimate(*(getattr(row, column) for column in Estimate._fields))


class View:
    def __init__(self, results: AnalysisRecord) -> None:
        self.results = results
        self.settings, self.network, self.run = results.settings, results.network, results.run
        self.fits: dict[str, Row] = {fit.analysis: fit for fit in rows(results.fits)}
        self.comparisons: dict[Pair, Row] = {pair_of(row): row for row in rows(results.comparisons)}
        self.primary = self.fits[self.run.primary]
        self.lead: str = self.primary.family
        self.families = sorted(self.run.references, key=lambda family: family != self.lead)
        # The contrast-based model always decides the headline; the arm-based one does too when it leads.
        self.deciding = [family for family in self.families if family in (self.lead, "cb")]
        self.studies_of = Counter(arm.treatment for arm in self.network.arms)
        self._effects: dict[tuple[str, str], dict[Pair, Estimate]] = {}

    # Analyses

    def converged(self, analysis: str) -> bool:
        return analysis in self.fits and bool(self.fits[analysis].converged)

    def label(self, analysis: str) -> str:
        return self.fits[analysis].label

    def matrix(self, family: str) -> list[Row]:
        """The family's analyses, whether or not they converged."""
        return [fit for fit in self.fits.values() if fit.family == family and fit.role == "matrix"]

    def priors(self, *families: str) -> list[PlottedPrior]:
        """The converged analyses of the `families`, or of all."""
        return [
            PlottedPrior(fit.analysis, fit.label, fit.prior_family, family, fit.analysis == self.run.references[family])
            for family in families or self.families
            for fit in self.matrix(family)
            if fit.converged
        ]

    def reference(self, family: str) -> str | None:
        """The family's reference analysis, if there is one and it converged."""
        analysis = self.run.references.get(family, "")
        return analysis if self.converged(analysis) else None

    @property
    def primary_word(self) -> str:
        """The report never says that the authors chose a prior which they did not name."""
        return "primary" if self.settings.primary else "reference"

    # Comparisons

    def comparison(self, pair: Pair) -> Row:
        return self.comparisons.get(pair) or self.comparisons[pair[1], pair[0]]

    @cached_property
    def estimable(self) -> list[Pair]:
        return [pair for pair, row in self.comparisons.items() if row.estimable]

    @cached_property
    def resting(self) -> set[Pair]:
        """The pairs that only --effect-prior-sd makes estimable."""
        return {pair for pair in self.estimable if self.comparisons[pair].evidence != "estimable"}

    @cached_property
    def against_reference(self) -> list[Pair]:
        reference = self.run.reference_treatment
        return [(treatment, reference) for treatment in self.network.treatments if treatment != reference]

    @cached_property
    def cut_off(self) -> list[str]:
        """The treatments outside the largest set that the counts alone can compare."""
        core = largest_estimable_set(self.network)
        return [treatment for treatment in self.network.treatments if treatment not in core]

    def verdict(self, pair: Pair) -> str:
        """In the leading model and against 1, for either orientation."""
        return self.verdicts(self.lead)[pair_of(self.comparison(pair))].verdict

    def effects(self, analysis: str | None, measure: str = "log_or") -> dict[Pair, Estimate]:
        """The estimable pairs only, in their stored orientation; `cb-regularised` exists for the others."""
        key = (analysis or "", measure)
        if key not in self._effects:
            found = rows(self._effects_by_key[key]) if key in self._effects_by_key else []
            self._effects[key] = {
                pair_of(row): estimate_of(row) for row in found if row.estimable or analysis == "cb-regularised"
            }
        return self._effects[key]

    def effect(self, analysis: str | None, pair: Pair, measure: str = "log_or") -> Estimate:
        """In either orientation; undefined where there is none."""
        stored = self.effects(analysis, measure)
        return stored[pair] if pair in stored else stored.get((pair[1], pair[0]), Estimate()).flipped()

    @cached_property
    def _effects_by_key(self) -> dict[Any, pd.DataFrame]:
        return dict(iter(self.results.effects.groupby(["analysis", "measure"], sort=False)))

    def parameter(self, analysis: str | None, parameter: str, treatment: str = "") -> Estimate:
        row = self._parameters.get((analysis, parameter, treatment))
        return estimate_of(row) if row else Estimate()

    @cached_property
    def _parameters(self) -> dict[tuple[str | None, str, str], Row]:
        single = rows(self.results.parameters, comparator="")
        return {(row.analysis, row.parameter, row.treatment): row for row in single}

    # Verdicts

    def verdicts(self, family: str, threshold: float = 1.0) -> dict[Pair, Row]:
        return self._verdicts.get((family, threshold), {})

    def judged(self, family: str, *verdicts: str) -> list[Row]:
        """The comparisons with one of the `verdicts`, at every threshold, 1 first."""
        every = (row for threshold in self.run.thresholds for row in self.verdicts(family, threshold).values())
        return [row for row in every if row.verdict in verdicts]

    def sensitive(self, family: str) -> list[Row]:
        return self.judged(family, "sensitive")

    def call(self, analysis: str | None, threshold: float, pair: Pair) -> tuple[str, bool]:
        """The call and whether it is firm; no text where the analysis made none."""
        return self._calls.get((analysis, threshold, *pair), ("", False))

    def unanimous(self, verdict: Row) -> bool:
        """Whether every prior makes the same call, firm or not."""
        calls = (self.call(prior.id, verdict.threshold, pair_of(verdict)) for prior in self.priors(verdict.family))
        return len({call for call, _ in calls}) == 1

    def findings(self, code: str, *parameters: str) -> list[Row]:
        return [row for row in self._findings.get(code, []) if not parameters or row.parameter in parameters]

    def family_of(self, finding: Row) -> str:
        return self.fits[finding.analysis].family

    @cached_property
    def _verdicts(self) -> dict[tuple[str, float], dict[Pair, Row]]:
        grouped: dict[tuple[str, float], dict[Pair, Row]] = {}
        for row in rows(self.results.verdicts):
            grouped.setdefault((row.family, row.threshold), {})[pair_of(row)] = row
        return grouped

    @cached_property
    def _calls(self) -> dict[tuple[Any, ...], tuple[str, bool]]:
        calls = self.results.calls
        keys = zip(
            *(calls[column].tolist() for column in ("analysis", "threshold", "treatment", "comparator")), strict=True
        )
        return dict(zip(keys, zip(calls["call"].tolist(), calls["firm"].tolist(), strict=True), strict=True))

    @cached_property
    def _findings(self) -> dict[str, list[Row]]:
        return {str(code): rows(found) for code, found in self.results.findings.groupby("code")}
