"""The pooled report's sentences, tables and figures."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from nmareport.batch.files import POOLED
from nmareport.batch.pooling import Batch, Digest
from nmareport.outcomes import scales
from nmareport.publish import numbers
from nmareport.publish.drawing import Figure
from nmareport.publish.drawing.style import PlottedPrior
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.figures.agreement import agreement_plots
from nmareport.report.pooled.figures import bland_altman_plots, size_plots
from nmareport.report.sections.agreement import COLUMNS, agreement_cells
from nmareport.report.sections.content import count_cell
from nmareport.report.view import MODELS, Row, pair_of, rows, versus
from nmareport.words import count, join

_INDEXED = {"sensitive": "Sensitive", "too-close": "Too close", "incomplete": "Incomplete"}


def _comparisons(digest: Digest, family: str, verdict: str) -> int:
    """With this verdict at any threshold."""
    return len({pair_of(row) for row in rows(digest.verdicts, family=family, verdict=verdict)})


@dataclass(frozen=True)
class Pooled:
    batch: Batch

    @cached_property
    def families(self) -> list[str]:
        return [name for name in MODELS if any((each.verdicts["family"] == name).any() for each in self.batch.digests)]

    def _with(self, family: str, verdict: str) -> list[Digest]:
        return [digest for digest in self.batch.digests if _comparisons(digest, family, verdict)]

    @property
    def headline(self) -> str:
        """As on each network's page one, the arm-based model counts only where it is the primary."""
        if not self.batch.digests:
            return "No file could be analysed"
        verdicts = [
            set(each.verdicts.loc[each.verdicts["family"].isin(["cb", each.primary[:2]]), "verdict"])
            - {"not-estimable"}
            for each in self.batch.digests
        ]
        found = sum("sensitive" in each for each in verdicts)
        left = [each for each in verdicts if "sensitive" not in each]
        unjudged = sum(not each or "incomplete" in each for each in left)
        close = sum("too-close" in each for each in left)
        if unjudged == len(verdicts):
            parts = ["No network could be judged"]
        else:
            judged = count(len(verdicts) - unjudged, "network")
            parts = [f"A conclusion depends on the prior in {found or 'none'} of {judged}"]
            parts += [f"it may in {close} {'more' if found else 'of them'}"] * bool(close)
            parts += [f"{unjudged} more could not be judged"] * bool(unjudged)
        if self.batch.failures:
            parts.append(f"{count(len(self.batch.failures), 'file')} could not be analysed")
        return "; ".join(parts)

    @property
    def sentences(self) -> list[str]:
        sentences = []
        for family in self.families:
            for verdict, words in (
                ("sensitive", "comparisons depend on the prior in"),
                ("too-close", "comparisons are too close to call in"),
                ("incomplete", "too few priors gave a result for a verdict in"),
            ):
                if found := self._with(family, verdict):
                    names = (f"{each.file.name} ({_comparisons(each, family, verdict)})" for each in found)
                    sentences.append(f"In the {MODELS[family]} model, {words} {join(names, 12)}.")
        if empty := [
            each.file.name for each in self.batch.digests if set(each.verdicts["verdict"]) == {"not-estimable"}
        ]:
            sentences.append(f"Zero cells leave no comparison estimable in {join(empty)}.")
        if failed := [digest.file.name for digest in self.batch.digests if digest.primary_failed]:
            sentences.insert(0, f"The primary analysis did not converge in {join(failed)}.")
        return sentences

    @property
    def index(self) -> Table:
        columns = [Column("Network", "name"), *map(Column, ("Studies", "Treatments", "Patients", "Pairs"))]
        columns += [
            Column(name, group=MODELS[family].capitalize()) for family in self.families for name in _INDEXED.values()
        ]
        lines = []
        for digest in self.batch.digests:
            treatments = digest.size["treatments"]
            cells = [Cell(digest.file.name, below=digest.file.settings.outcome or "")]
            cells += map(count_cell, (*digest.size.values(), treatments * (treatments - 1) // 2))
            for family in self.families:
                for verdict in _INDEXED:
                    found, fitted = _comparisons(digest, family, verdict), (digest.verdicts["family"] == family).any()
                    cells.append(Cell(f"{found:,}", found, found > 0) if fitted else Cell(numbers.UNDEFINED))
            lines.append(cells)
        return make_table(columns, lines, print_rows=1000)

    @property
    def sensitive(self) -> Table:
        lines: list[list[Cell | str]] = []
        for family in self.families:
            for digest in self.batch.digests:
                labels = dict(zip(digest.fits["analysis"], digest.fits["label"], strict=True))
                for row in rows(digest.verdicts, family=family, verdict="sensitive"):
                    changers = join((labels[name] for name in row.changed_by.split(";")), 3)
                    tau = Cell(numbers.positive(row.tipping_tau), row.tipping_tau)
                    lines.append(
                        [digest.file.name, MODELS[family], versus(pair_of(row)), f"{row.threshold:g}", tau, changers]
                    )
        columns = [Column("Network", "name"), Column("Model", "id"), Column("Comparison", "name"), Column("Threshold")]
        return make_table([*columns, Column("Tipping τ"), Column("Call differs under", "text")], lines, print_rows=60)

    @cached_property
    def priors(self) -> dict[str, PlottedPrior]:
        """A prior that differs between the networks, as Turner's does with the outcome, is marked so."""
        priors = {}
        for analysis, fits in self.batch.stacked("fits").groupby("analysis", sort=False):
            first = fits.iloc[0]
            label = first["label"]
            if fits["prior"].nunique() > 1:
                shared = fits["label"].nunique() == 1
                label = (
                    f"{label.removesuffix(')')}, by network)" if shared else f"{label.partition(' (')[0]} (by network)"
                )
            priors[str(analysis)] = PlottedPrior(str(analysis), label, first["prior_family"], first["family"])
        return priors

    @cached_property
    def pooled_rows(self) -> list[Row]:
        return rows(self.batch.agreement, network=POOLED)

    @property
    def references(self) -> str:
        return join(dict.fromkeys(self.priors[row.reference].label for row in self.pooled_rows))

    def _prior_cell(self, row: Row) -> Cell:
        """Names the reference too, unless it is the only one that the prior's model has."""
        model = self.priors[row.analysis].model
        usual = {each.reference for each in self.pooled_rows if each.reference[:2] == model} == {row.reference}
        return Cell(
            self.priors[row.analysis].label, below="" if usual else f"against {self.priors[row.reference].label}"
        )

    @property
    def pooled_agreement(self) -> Table:
        lines = [[self._prior_cell(row), count_cell(row.pairs), *agreement_cells(row)] for row in self.pooled_rows]
        return make_table([COLUMNS[0], Column("Pairs"), *COLUMNS[1:]], lines)

    @property
    def agreement_by_network(self) -> list[tuple[Digest, Table]]:
        return [
            (
                digest,
                make_table(COLUMNS, [[self._prior_cell(row), *agreement_cells(row)] for row in rows(digest.agreement)]),
            )
            for digest in self.batch.digests
            if len(digest.agreement)
        ]

    @property
    def figures(self) -> dict[str, Figure]:
        if not self.pooled_rows:
            return {}
        paired, agreement = (_within_models(table) for table in (self.batch.stacked("paired"), self.batch.agreement))
        if len(paired) < 2:
            return {}
        paired = paired.assign(
            width=paired["upper"] - paired["lower"],
            reference_width=paired["reference_upper"] - paired["reference_lower"],
        )
        pooled, single = (agreement[(agreement["network"] == POOLED) == wanted] for wanted in (True, False))
        patients = single["network"].map({digest.file.name: digest.size["patients"] for digest in self.batch.digests})
        priors = [self.priors[name] for name in pooled["analysis"].unique()]
        groups = {
            MODELS[str(name)].capitalize(): part
            for name, part in paired.groupby(paired["analysis"].str[:2], sort=False)
        }
        return {
            "agreement": agreement_plots(groups, priors, pooled, scales.ODDS_RATIO),
            "bland-altman-medians": bland_altman_plots(paired, pooled, priors, "median", scales.ODDS_RATIO),
            "bland-altman-widths": bland_altman_plots(paired, pooled, priors, "width", scales.ODDS_RATIO),
            "size": size_plots(single.assign(patients=patients), priors, MODELS),
        }


def _within_models(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["analysis"].str[:2] == table["reference"].str[:2]]
