"""The pooled report's sentences, tables and figures."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import pandas as pd

from nmareport.batch.figures import bland_altman_plots, size_plots
from nmareport.batch.pooling import MIXED_SCALE, Batch, Digest, paired_ends
from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.document import Document
from nmareport.publish.drawing import Figure, PlottedPrior
from nmareport.publish.exports import table_csv
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.agreement.content import agreement_cells, agreement_columns
from nmareport.report.agreement.figures import agreement_plots
from nmareport.report.cells import count_cell
from nmareport.report.view import MODELS, pair_of, versus
from nmareport.results.agreement import AgreementRow, agreement
from nmareport.results.fits import FitRow
from nmareport.words import capitalised, count, join

_COLUMNS = agreement_columns("the null")
# The gravest first, each with its heading and its words.
_UNSETTLED = {
    "material": ("Material", "comparisons change materially with the prior"),
    "incomplete": ("Incomplete", "too few priors gave a result for a verdict"),
    "marginal": ("Marginal", "comparisons change marginally"),
    "stress-only": ("Stress test", "comparisons change only under the stress test"),
}


def _unsettled(digest: Digest, family: Family) -> list[str]:
    """For each comparison that is not settled, its gravest state at any threshold."""
    states: dict[Pair, list[str]] = {}
    for row in digest.judged(family):
        if (state := row.degree or row.verdict) in _UNSETTLED:
            states.setdefault(pair_of(row), []).append(state)
    return [min(found, key=list(_UNSETTLED).index) for found in states.values()]


def _deciding_states(digest: Digest) -> set[str]:
    """As on a network's page one, the arm-based model counts only where it is the primary."""
    if all(row.verdict == "not-estimable" for row in digest.verdicts):
        return {"incomplete"}
    return {*_unsettled(digest, "cb"), *_unsettled(digest, digest.primary.family)}


@dataclass(frozen=True)
class PooledReport:
    batch: Batch

    @cached_property
    def families(self) -> list[Family]:
        return [name for name in get_args(Family) if any(digest.judged(name) for digest in self.batch.digests.values())]

    @property
    def headline(self) -> str:
        states = list(map(_deciding_states, self.batch.digests.values()))
        if not states:
            return "No file could be analysed"
        material = sum("material" in each for each in states)
        unjudged = sum("incomplete" in each and "material" not in each for each in states)
        parts = ["No network could be judged"]
        if judged := len(states) - unjudged:
            networks = count(judged, "network")
            parts = [
                f"A conclusion changes materially with the prior in {material:,} of {networks}"
                if material
                else f"No conclusion changes materially with the prior in the {networks.removeprefix('1 ')} judged"
            ]
            parts += [f"{unjudged} more could not be judged"] * bool(unjudged)
        if self.batch.failures:
            parts.append(f"{count(len(self.batch.failures), 'file')} could not be analysed")
        return "; ".join(parts)

    @property
    def tone(self) -> str:
        grave = any(_deciding_states(digest) & {"material", "incomplete"} for digest in self.batch.digests.values())
        return "failed" if self.batch.failures else "caution" if grave else "calm"

    @property
    def sentences(self) -> Iterator[str]:
        digests = self.batch.digests.items()
        if failed := [name for name, digest in digests if digest.primary.status == "failed"]:
            yield f"The primary analysis did not converge in {join(failed)}."
        for family in self.families:
            for state, (_, words) in _UNSETTLED.items():
                found = {name: _unsettled(digest, family).count(state) for name, digest in digests}
                if names := [f"{name} ({number})" for name, number in found.items() if number]:
                    yield f"In the {MODELS[family]} model, {words} in {join(names, 12)}."
        if empty := [
            name for name, digest in digests if all(row.verdict == "not-estimable" for row in digest.verdicts)
        ]:
            yield f"Zero cells leave no comparison estimable in {join(empty)}."

    @property
    def summary_lines(self) -> list[str]:
        failures = [f"Not analysed: {file.path.name}. {each.message}" for file, each in self.batch.failures.items()]
        return [f"{self.headline}.", *self.sentences, *failures]

    @property
    def index(self) -> Table:
        columns = [Column("Network", "name"), *map(Column, ("Studies", "Treatments", "Patients"))]
        columns += [
            Column(name, group=capitalised(MODELS[each])) for each in self.families for name, _ in _UNSETTLED.values()
        ]
        rows = []
        for name, digest in self.batch.digests.items():
            cells = [Cell(name, below=" · ".join(filter(None, (digest.outcome, digest.scale.abbreviation))))]
            cells += map(count_cell, (len(digest.network.studies), len(digest.network.treatments)))
            cells.append(count_cell(digest.patients or float("nan")))
            for family in self.families:
                for found in map(_unsettled(digest, family).count, _UNSETTLED):
                    cells.append(
                        Cell(f"{found:,}", found, found > 0) if digest.judged(family) else Cell(numbers.UNDEFINED)
                    )
            rows.append(cells)
        return make_table(columns, rows, print_rows=1000)

    @property
    def changes(self) -> Table:
        changed = [
            (name, each, row) for name, each in self.batch.digests.items() for row in each.verdicts if row.degree
        ]
        changed.sort(key=lambda change: (change[2].family != "cb", list(_UNSETTLED).index(change[2].degree)))
        rows: list[list[Cell | str]] = [
            [
                Cell(name, below=MODELS[row.family]),
                versus(pair_of(row)),
                f"{digest.scale.abbreviation} {row.threshold:g}".replace("-", "−"),
                _UNSETTLED[row.degree][0],
                Cell(numbers.positive(row.tipping_tau), row.tipping_tau),
                join((digest.fits[analysis].label for analysis in row.changers), 3) or "Too close to call",
            ]
            for name, digest, row in changed
        ]
        columns = [Column("Network", "name"), Column("Comparison", "name"), Column("Threshold"), Column("Change", "id")]
        return make_table([*columns, Column("Tipping τ"), Column("Call differs under", "text")], rows, print_rows=60)

    @cached_property
    def priors(self) -> dict[str, PlottedPrior]:
        """A prior that differs between the networks, as Turner's does with the outcome, is marked so."""
        fits: dict[str, list[FitRow]] = {}
        for digest in self.batch.digests.values():
            for analysis, fit in digest.fits.items():
                fits.setdefault(analysis, []).append(fit)
        priors = {}
        for analysis, (first, *others) in fits.items():
            label = first.label
            if any(fit.label != label or fit.source != first.source for fit in others) or (
                first.prior_family == "own" and any(fit.formula != first.formula for fit in others)
            ):
                label = f"{capitalised(first.prior_family)} ({analysis}, by network)"
            priors[analysis] = PlottedPrior(analysis, label, first.prior_family, first.family)
        return priors

    @property
    def references(self) -> str:
        return join(dict.fromkeys(self.priors[row.reference].label for row in self.batch.pooled))

    def _prior_cell(self, row: AgreementRow) -> Cell:
        """Names the reference too, unless it is the only one that the prior's model has."""
        prior = self.priors[row.analysis]
        references = {each.reference for each in self.batch.pooled if self.priors[each.reference].model == prior.model}
        return Cell(
            prior.label, below="" if references == {row.reference} else f"against {self.priors[row.reference].label}"
        )

    @property
    def pooled_agreement(self) -> Table:
        rows = [[self._prior_cell(row), count_cell(row.pairs), *agreement_cells(row)] for row in self.batch.pooled]
        return make_table([_COLUMNS[0], Column("Pairs"), *_COLUMNS[1:]], rows)

    def own_agreement(self, digest: Digest) -> Table:
        return make_table(_COLUMNS, [[self._prior_cell(row), *agreement_cells(row)] for row in digest.agreement])

    def _within_model(self, row: AgreementRow) -> bool:
        return self.priors[row.analysis].model == self.priors[row.reference].model

    @property
    def figures(self) -> dict[str, Figure]:
        """Each prior is set beside its model's reference, whichever that is in each network."""
        compared = [row for row in self.batch.pooled if self._within_model(row)]
        if sum(row.pairs for row in compared) < 2:
            return {}
        priors = list(dict.fromkeys(self.priors[row.analysis] for row in compared))
        digests, scale = self.batch.digests.values(), self.batch.scale
        by_patients = all(digest.patients for digest in digests)
        medians, widths, limits, sized = {}, {}, {}, {}
        for prior in priors:
            own = [
                (each, row)
                for each in digests
                for row in each.agreement
                if row.analysis == prior.id and self._within_model(row)
            ]
            median, lower, upper = paired_ends(own)
            medians[prior], widths[prior] = median, upper - lower
            limits[prior] = agreement(prior.id, "", median, lower, upper)
            sized[prior] = [((by_patients and each.patients) or len(each.network.studies), row) for each, row in own]

        def group(model: str) -> pd.DataFrame:
            columns = ["analysis", "median", "reference_median", "width", "reference_width"]
            rows = [
                (p.id, *ends) for p in priors if p.model == model for ends in zip(*medians[p], *widths[p], strict=True)
            ]
            return pd.DataFrame(rows, columns=columns)

        models: dict[str, str] = {family: capitalised(name) for family, name in MODELS.items()}
        groups = {models[prior.model]: group(prior.model) for prior in priors}
        median_limits = {prior: (row.median_limit_lower, row.median_limit_upper) for prior, row in limits.items()}
        width_limits = {prior: (row.width_limit_lower, row.width_limit_upper) for prior, row in limits.items()}
        return {
            "agreement": agreement_plots(groups, priors, pd.DataFrame(limits.values()), scale),
            "bland-altman-medians": bland_altman_plots(medians, median_limits, "median", scale),
            "bland-altman-widths": bland_altman_plots(widths, width_limits, "width", scale),
            "size": size_plots(sized, "Patients" if by_patients else "Studies", models),
        }

    def document(self, title: str | None) -> Document:
        title = f"{title}: all networks" if title else "Sensitivity to priors across networks"
        context = {"title": title, "report": self, "batch": self.batch, "mixed": MIXED_SCALE}
        attached = {f"{name}.csv": table_csv(table) for name, table in self.batch.tables.items()}
        files = {f"tables/{name}": content for name, content in attached.items()}
        return Document("batch/report.html", context, self.figures, files, attached)
