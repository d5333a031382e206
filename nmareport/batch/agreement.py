"""The pooled report's sections on how far each prior agrees with its model's reference prior."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd

from nmareport.batch.figures import bland_altman_plots, size_plots
from nmareport.batch.pooling import MIXED_SCALE, Batch, Digest, paired_ends
from nmareport.publish.figures.style import PlottedPrior
from nmareport.publish.sections import Chart, Paragraph, Section
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.agreement.content import agreement_cells, agreement_columns
from nmareport.report.agreement.figures import agreement_plots
from nmareport.report.cells import count_cell
from nmareport.report.view import MODELS
from nmareport.results.agreement import AgreementRow, agreement
from nmareport.results.fits import FitRow
from nmareport.words import capitalised, count, join

_COLUMNS = agreement_columns("no effect")
_MODEL_NAMES: dict[str, str] = {family: capitalised(name) for family, name in MODELS.items()}


@dataclass(frozen=True)
class PooledAgreement:
    batch: Batch

    @property
    def sections(self) -> list[Section]:
        batch = self.batch
        if not batch.pooled:
            why = "That needs an estimable comparison, and results under a reference prior and at least one other."
            return [Section("pooled", "Pooled agreement", Paragraph("Agreement cannot be measured.", why))]
        references = join(dict.fromkeys(self.priors[row.reference].label for row in batch.pooled))
        introduction = Paragraph(
            "These are the measures of Rosenberger and colleagues (J Gen Intern Med 2021;36:1049), over the estimable "
            "comparisons of all networks that share a reference prior, so a network with many treatments weighs most.",
            f"Each prior is set beside its model’s reference: {references}.",
            batch.scale is MIXED_SCALE
            and "The networks differ in measure or unit, so ratios are pooled as logarithms and mean differences are "
            "divided by their outcome’s SD.",
            "A prior marked “by network” differs between them, as Turner’s does with the type of outcome. Correlations "
            "of medians can stay above 0.99 while conclusions change, so they do not show that a result holds under "
            "every prior.",
        )
        rows = [[self._prior_cell(row), count_cell(row.pairs), *agreement_cells(row)] for row in batch.pooled]
        pooled = make_table([_COLUMNS[0], Column("Pairs"), *_COLUMNS[1:]], rows).titled(
            "pooled",
            "Agreement of each prior with the reference prior, pooled",
            f"Correlations are Pearson’s, of {batch.scale.additive_name}s and of interval widths. Cohen’s kappa "
            "measures agreement on whether an interval shows a difference. A dash is a statistic that the comparisons "
            "leave undefined.",
        )
        charts = list(self._charts())
        own = [self._table_of(number, *each) for number, each in enumerate(batch.digests.items(), 1)]
        return [
            Section("pooled", "Pooled agreement", introduction, pooled, charts[:-1]),
            Section("networks", "Agreement by network", charts[-1:], own),
        ]

    @cached_property
    def priors(self) -> dict[str, PlottedPrior]:
        """The priors by id. One that differs between the networks, as Turner's can, is labelled "by network"."""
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

    def _prior_cell(self, row: AgreementRow) -> Cell:
        """Name the prior, and also its reference unless the prior's model has no other."""
        prior = self.priors[row.analysis]
        references = {each.reference for each in self.batch.pooled if self.priors[each.reference].model == prior.model}
        below = "" if references == {row.reference} else f"against {self.priors[row.reference].label}"
        return Cell(prior.label, below=below, below_label="reference")

    def _table_of(self, number: int, name: str, digest: Digest) -> Table:
        size = f"{count(len(digest.network.studies), 'trial')} of {count(len(digest.network.treatments), 'treatment')}."
        rows = [[self._prior_cell(row), *agreement_cells(row)] for row in digest.agreement]
        return make_table(_COLUMNS, rows).titled(f"network-{number}", f"Agreement in {name}", size, subject=name)

    def _within_model(self, row: AgreementRow) -> bool:
        return self.priors[row.analysis].model == self.priors[row.reference].model

    def _charts(self) -> Iterator[Chart]:
        """Yield the charts, which set each prior beside its model's reference, whichever that is in each network."""
        compared = [row for row in self.batch.pooled if self._within_model(row)]
        if sum(row.pairs for row in compared) < 2:
            return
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

        groups = {_MODEL_NAMES[prior.model]: group(prior.model) for prior in priors}
        median_limits = {prior: (row.median_limit_lower, row.median_limit_upper) for prior, row in limits.items()}
        width_limits = {prior: (row.width_limit_lower, row.width_limit_upper) for prior, row in limits.items()}
        yield Chart(
            "agreement",
            partial(agreement_plots, groups, priors, pd.DataFrame(limits.values()), scale),
            "Scatter and Bland-Altman plots, all priors together",
            "Each point is one comparison under one prior, and would lie on the solid line if the prior made no "
            "difference. Dashed lines are the 95% limits of agreement of the prior that agrees least.",
        )
        yield Chart(
            "bland-altman-medians",
            partial(bland_altman_plots, medians, median_limits, "median", scale),
            "Bland-Altman plots of posterior medians, by prior",
            f"Each point is one comparison. Above the solid line, this prior gives a larger {scale.name} than the "
            "reference. Dashed lines are the 95% limits of agreement.",
        )
        yield Chart(
            "bland-altman-widths",
            partial(bland_altman_plots, widths, width_limits, "width", scale),
            "Bland-Altman plots of interval widths, by prior",
            "Above the solid line, this prior gives a wider interval than the reference.",
        )
        yield Chart(
            "size",
            partial(size_plots, sized, "Patients" if by_patients else "Trials", _MODEL_NAMES),
            "Disagreement against the size of the network",
            "Each point is one prior in one network. A result differs when only one of that prior and the reference "
            "has an interval that shows a difference. A width ratio above 1 means a wider interval under that prior.",
        )
