"""The simulation report's sentences, tables and figures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import get_args

from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.exports import table_csv
from nmareport.publish.figures.style import PlottedPrior
from nmareport.publish.sections import Chart, Document, Heading, Paragraph, Section
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.view import MODELS
from nmareport.sampling.model import EFFECT
from nmareport.sequences import grouped
from nmareport.simulation.design import design_paragraphs
from nmareport.simulation.figures import performance_plots
from nmareport.simulation.performance import Measures, Performance, performance_tables
from nmareport.simulation.scenario import Scenario
from nmareport.simulation.study import Study
from nmareport.simulation.truths import ContrastBasedTruth
from nmareport.words import capitalised, count

_PARAMETERS = {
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


@dataclass(frozen=True)
class ModelPart:
    """One model's part of the study."""

    study: Study
    id: Family
    performances: list[Performance]

    @property
    def name(self) -> str:
        return MODELS[self.id]

    @property
    def quantities(self) -> dict[str, str]:
        return {EFFECT: self.study.scale.additive_name} | _PARAMETERS

    @cached_property
    def priors(self) -> list[PlottedPrior]:
        priors = dict.fromkeys(each.prior for each in self.performances)
        return [PlottedPrior(prior.id, prior.label, prior.prior_family, self.id) for prior in priors]

    def settings(self, quantity: str = EFFECT) -> dict[str, list[Performance]]:
        """Return, by each setting's name, how the quantity was estimated under every prior."""
        found: dict[str, list[Performance]] = {}
        for each in self.performances:
            if each.quantity == quantity:
                found.setdefault(self._setting_name(each.scenario), []).append(each)
        return found

    def _setting_name(self, scenario: Scenario) -> str:
        if not scenario.heterogeneity:
            return _MISSING[scenario.missing]
        truth, level = scenario.truth, capitalised(scenario.heterogeneity)
        return f"{level} τ ({self._number(truth.tau)})" if isinstance(truth, ContrastBasedTruth) else f"{level} SDs"

    def _number(self, value: float, decimals: int = 3) -> str:
        """Format a number. It has `decimals` places if the outcome's unit is 1, and fewer for a larger unit."""
        return numbers.fixed(value, max(0, decimals - math.floor(math.log10(self.study.scale.unit))))

    @property
    def sentences(self) -> Iterator[str]:
        """Sentences for the terminal, with the range of bias and coverage over the priors. They name no winner."""
        effect = self.quantities[EFFECT]
        for setting, performances in self.settings().items():
            start, found = f"{setting}, {self.name} model:", [each for each in performances if each.average.replicates]
            if not found:
                yield f"{start} no {effect} could be estimated."
                continue
            least, most = (pick(found, key=lambda each: each.average.coverage) for pick in (min, max))
            coverage = numbers.span(*(f"{100 * each.average.coverage:.1f}%" for each in (least, most)))
            bias = numbers.span(*(self._number(pick(each.absolute_bias for each in found)) for pick in (min, max)))
            lowest = "" if least is most else f", lowest under {least.prior.label}"
            yield f"{start} {effect}s have a mean absolute bias of {bias} and coverage of {coverage}{lowest}."

    @property
    def overview(self) -> Table:
        settings = self.settings()
        columns = [Column(heading, group=setting) for setting in settings for heading in ("Bias", "Coverage", "Width")]

        def cells(each: Performance) -> list[Cell]:
            return [
                Cell(self._number(each.absolute_bias), each.absolute_bias),
                Cell(_coverage(each.average), each.average.coverage, values=_coverage_values(each.average)),
                Cell(self._number(each.average.width, 2), each.average.width),
            ]

        rows = [
            [Cell(prior.label), *(cell for each in performances for cell in cells(each))]
            for prior, *performances in zip(self.priors, *settings.values(), strict=True)
        ]
        return make_table([Column("Prior", "name"), *columns], rows).titled(
            f"overview-{self.id}",
            f"{capitalised(self.quantities[EFFECT])}s in the {self.name} model, averaged over comparisons",
            "Bias is the mean absolute bias, which simulation noise alone keeps above 0. Coverage has its Monte Carlo "
            "standard error. Width is that of the interval.",
            not self.study.like and "MAR and MNAR are arms missing at random and not at random.",
        )

    @property
    def section(self) -> Section:
        estimated = dict.fromkeys(each.quantity for each in self.performances if each.average.replicates)
        charts = [
            Chart(
                f"{self.id}-{self.study.scale.measure if quantity == EFFECT else quantity}",
                partial(performance_plots, self.settings(quantity), self.priors),
                f"Bias, coverage and interval width: {self.quantities[quantity]}",
                not place
                and "Each tick is one comparison or treatment. The symbol is their average, with its 95% Monte Carlo "
                "interval. The vertical lines mark no bias and 95% coverage; bias to the right is overestimation.",
            )
            for place, quantity in enumerate(estimated)
        ]
        return Section(self.id, f"{capitalised(self.name)} model", charts, self._estimand_tables())

    def _estimand_tables(self) -> Iterator[Table]:
        quantities = [self.settings(name) for name in ((EFFECT, "tau") if self.study.like else self.quantities)]
        size = math.ceil(len(self.priors) / math.ceil(len(self.priors) / _PRIORS_ACROSS))
        for number, (setting, start) in enumerate(product(self.settings(), range(0, len(self.priors), size)), 1):
            some = slice(start, start + size)
            columns = [Column("Estimand", "name"), Column("Truth"), *(Column(p.label) for p in self.priors[some])]
            rows = [row for each in quantities if each for row in self._estimand_rows(each[setting][some])]
            yield make_table(columns, rows, 24).titled(
                f"{self.id}-{number}",
                f"Bias and coverage by estimand: {setting}",
                "Bias is above coverage, each ± its Monte Carlo standard error.",
                bool(self.study.like) and "The other estimands are in simulation.csv.",
                rest="simulation.csv",
            )

    def _estimand_rows(self, performances: list[Performance]) -> Iterator[list[Cell]]:
        quantity, like = performances[0].quantity, self.study.like
        for under_each_prior in zip(*(each.estimands for each in performances), strict=True):
            treatment, comparator, truth, _ = under_each_prior[0]
            if like and comparator and like.reference_treatment not in (treatment, comparator):
                continue
            whose = (" with " if quantity == "correlation" else " vs ").join(filter(None, (treatment, comparator)))
            yield [
                Cell(capitalised(self.quantities[quantity]), below=whose, below_label="of"),
                Cell(self._number(truth), truth),
                *(self._bias_and_coverage(each.measures) for each in under_each_prior),
            ]

    def _bias_and_coverage(self, measures: Measures) -> Cell:
        bias = _plus_minus(self._number(measures.bias), self._number(measures.bias_mcse))
        values = {"bias": measures.bias, "bias SE": measures.bias_mcse} | _coverage_values(measures)
        return Cell(bias, measures.bias, below=_coverage(measures), below_label="coverage", values=values)


def _coverage_values(measures: Measures) -> dict[str, float | str]:
    return {"coverage (%)": 100 * measures.coverage, "coverage SE": 100 * measures.coverage_mcse}


def _coverage(measures: Measures) -> str:
    share, error = (numbers.fixed(100 * value, 1) for value in (measures.coverage, measures.coverage_mcse))
    return _plus_minus(f"{share}%", error) if measures.replicates else numbers.UNDEFINED


def _plus_minus(value: str, error: str) -> str:
    return value if error == numbers.UNDEFINED else f"{value}\u00a0±\u00a0{error}"


class SimulationReport:
    def __init__(self, study: Study, performances: list[Performance]) -> None:
        self.study, self.performances = study, performances
        by_model = grouped(performances, lambda each: each.prior.family)
        self.parts = [ModelPart(study, family, by_model[family]) for family in get_args(Family) if family in by_model]

    @property
    def failures(self) -> str:
        effects = [each for each in self.performances if each.quantity == EFFECT]
        failed, fits = sum(each.failed for each in effects), count(self.study.replicates * len(effects), "fit")
        return f"{failed:,} of {fits} failed; they enter no statistic." if failed else f"None of {fits} failed."

    @property
    def losses(self) -> Table:
        """The priors and settings in which some replicates gave no estimate."""
        columns = [
            Column("Prior", "name"),
            Column("Setting", "text"),
            *map(Column, ("Failed fits", "Fewest replicates")),
        ]
        rows = [
            [each.prior.label, f"{capitalised(part.name)}, {setting}", f"{each.failed:,}", f"{fewest:,}"]
            for part in self.parts
            for setting, performances in part.settings().items()
            for each in performances
            if (fewest := min(estimand.measures.replicates for estimand in each.estimands)) < self.study.replicates
        ]
        return make_table(columns, rows).titled(
            "losses",
            "Replicates that gave no estimate",
            "The last column is for the comparison with the fewest. Beyond failed fits, a replicate gives no estimate "
            "of a comparison that its zero cells leave not estimable.",
        )

    @property
    def summary_lines(self) -> list[str]:
        return [*(sentence for part in self.parts for sentence in part.sentences), self.failures]

    @property
    def document(self) -> Document:
        study, first = self.study, self.study.scenarios[0]
        summary = Section(
            "summary",
            "Summary",
            Paragraph(
                "Bias is that of the posterior mean. Coverage is how often the 95% credible interval holds the true "
                "value, and should be 95%: less means false confidence, and more means intervals wider than they need "
                "be. A prior does well where the truth suits it, and the truth of a real network is unknown, so this "
                "study shows trade-offs and picks no prior."
            ),
            [part.overview for part in self.parts],
            Paragraph(self.failures),
            self.losses,
            Heading("Design", "design"),
            design_paragraphs(study, [part.id for part in self.parts]),
        )
        about = [f"Networks like {study.like.network.source.name}"] if study.like else []
        about += [count(len(first.template.studies), "trial"), count(len(first.treatments), "treatment")]
        tables = performance_tables(self.performances, study.scale.measure)
        attached = {f"{name}.csv": table_csv(table) for name, table in tables.items()}
        return Document(
            study.settings.title or "Bias and coverage of heterogeneity priors",
            [summary, *(part.section for part in self.parts)],
            kicker="Bayesian network meta-analysis · simulation study",
            subtitle=" · ".join([*about, f"{count(study.replicates, 'replicate')} of each setting"]),
            subject="simulation",
            files={f"tables/{name}": content for name, content in attached.items()},
            attached=attached,
        )
