"""Look-ups into the results, shared by the sentences, the tables and the figures.

The tables hold each pair of treatments one way round. Every look-up here takes a pair either way, and answers for it.
"""

from collections import Counter
from functools import cached_property
from typing import Protocol

from nmareport.models.checks import REGULARISED
from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish.figures.style import PlottedPrior
from nmareport.publish.numbers import Estimate, Notation
from nmareport.results.calls import Side
from nmareport.results.comparisons import ComparisonRow
from nmareport.results.effects import EffectRow
from nmareport.results.findings import Code, FindingRow
from nmareport.results.fits import FitRow
from nmareport.results.parameters import Parameter, ParameterRow
from nmareport.results.record import AnalysisRecord
from nmareport.results.verdicts import VerdictRow
from nmareport.sequences import grouped
from nmareport.words import count

MODELS: dict[Family, str] = {"cb": "contrast-based", "ab": "arm-based"}
# What a ratio compares, by the first word of its name, with the words before and after it: "a lower rate of Stroke".
_QUANTITIES = {"odds": ("", "of"), "risk": ("a ", "of"), "rate": ("a ", "of"), "hazard": ("a ", "for")}


class OfPair(Protocol):
    @property
    def treatment(self) -> str: ...

    @property
    def comparator(self) -> str: ...


class Summarised(Protocol):
    @property
    def median(self) -> float: ...

    @property
    def lower(self) -> float: ...

    @property
    def upper(self) -> float: ...


def pair_of(row: OfPair) -> Pair:
    return row.treatment, row.comparator


def reverse(pair: Pair) -> Pair:
    return pair[1], pair[0]


def versus(pair: Pair) -> str:
    return f"{pair[0]} vs {pair[1]}"


def leaning(estimate: Estimate) -> Side:
    """The side of no effect on which an estimate's median lies."""
    return "below" if estimate.median < 0 else "above"


def estimate_of(row: Summarised) -> Estimate:
    return Estimate(row.median, row.lower, row.upper)


class View:
    def __init__(self, results: AnalysisRecord) -> None:
        self.results, self.rows = results, results.rows
        self.settings, self.network, self.run, self.scale = (
            results.settings,
            results.network,
            results.run,
            results.scale,
        )
        self.notation = Notation(self.scale, self.run.thresholds)
        self.null = self.notation.threshold(self.scale.null)
        self.clinical_thresholds = self.run.thresholds[1:]
        self.fits = {fit.analysis: fit for fit in self.rows(FitRow)}
        self.primary = self.fits[self.run.primary]
        self.lead = self.primary.family
        self.families = sorted(self.run.references, key=lambda family: family != self.lead)
        self.outcome_name = self.network.source.outcome or self.settings.outcome or ""
        self.unit = "" if self.scale.is_ratio else self.settings.unit or ""
        self.studies_of = Counter(arm.treatment for arm in self.network.arms)

    # Words for the outcome. A `side` is "below" or "above" no effect.

    @property
    def measure(self) -> str:
        """The measure's name with its unit, as in "mean difference, in hours"."""
        return self.scale.name + (f", in {self.unit}" if self.unit else "")

    def has(self, side: Side) -> str:
        """What a treatment on that side has, as in "lower odds of Stroke"."""
        if not self.outcome_name:
            return self.scale.less if side == "below" else self.scale.more
        article, link = _QUANTITIES.get(self.scale.name.split()[0], ("", "of"))
        return f"{article}{self._quantity(side)} {link} {self.outcome_name}"

    def merit(self, side: Side) -> str:
        """Whether that side is "better" or "worse"; empty if the authors did not say which is."""
        if not self.scale.better:
            return ""
        return "better" if (side == "below") == (self.scale.better == "less") else "worse"

    def finding(self, side: Side) -> str:
        """A word or two for a table's cell: "better" or "worse" where that is known, or else as in "lower odds"."""
        return self.merit(side) or self._quantity(side)

    def than(self, side: Side, comparator: str, past: bool = False, many: bool = False) -> str:
        """A sentence's predicate, as in "is better than VKAs (lower odds of Stroke)"."""
        if merit := self.merit(side):
            verb = ("were" if many else "was") if past else ("are" if many else "is")
            return f"{verb} {merit} than {comparator} ({self.has(side)})"
        return f"{'had' if past else 'have' if many else 'has'} {self.has(side)} than {comparator}"

    def direction(self, who: str = "the first treatment") -> str:
        """The sentence that tells a caption's reader which way an effect points."""
        merit = self.merit("below")
        return f"Below {self.null}, {who} has {self.has('below')}{f', which is {merit}' if merit else ''}."

    def quote(self, estimate: Estimate) -> str:
        """An estimate for a sentence, as in "MD −1.30 hours, 95% CrI −2.10 to −0.50"."""
        median = f"{self.scale.abbreviation} {self.notation.value(estimate.median)} {self.unit}".rstrip()
        return f"{median}, 95% CrI {self.notation.interval(estimate)}"

    @property
    def dagger_note(self) -> str:
        return "†\u00a0Rests on the prior for effects, not on the trials alone." if self.resting else ""

    @property
    def abbreviations(self) -> str:
        """The sentence that explains the short names of the arm-based priors in a figure."""
        if not self.analyses("ab"):
            return ""
        return "IW is inverse-Wishart, RW restricted Wishart, RIW restricted inverse-Wishart and EQ equal correlation."

    def _quantity(self, side: Side) -> str:
        noun = self.scale.name.split()[0] if self.scale.is_ratio else "values"
        return f"{'lower' if side == 'below' else 'higher'} {noun}"

    # Analyses

    def converged(self, analysis: str) -> bool:
        return analysis in self.fits and self.fits[analysis].converged

    def label(self, analysis: str) -> str:
        return self.fits[analysis].label

    def matrix(self, family: Family) -> list[FitRow]:
        """The family's analyses, whether or not they converged."""
        return [fit for fit in self.fits.values() if fit.family == family and fit.role == "matrix"]

    def analyses(self, family: Family) -> list[str]:
        """The ids of the family's analyses that have a result."""
        return [fit.analysis for fit in self.matrix(family) if fit.converged]

    def main(self, family: Family) -> list[str]:
        """The family's `analyses`, apart from the one under the deliberately extreme prior."""
        return [analysis for analysis in self.analyses(family) if not self.fits[analysis].stress_test]

    def stress_tests(self, family: Family) -> list[str]:
        return [analysis for analysis in self.analyses(family) if self.fits[analysis].stress_test]

    def of_priors(self, number: int, family: Family | None = None) -> str:
        """A count as in "7 of 11 priors". The deliberately extreme prior is never part of such a count."""
        return f"{number} of {count(len(self.main(family or self.lead)), 'prior')}"

    def priors(self, *families: Family) -> list[PlottedPrior]:
        """The priors that have a result, in the form that figures take. With no `families`, those of every model."""
        fits = (fit for family in families or self.families for fit in self.matrix(family) if fit.converged)
        references = self.run.references.values()
        return [
            PlottedPrior(fit.analysis, fit.label, fit.prior_family, fit.family, fit.analysis in references)
            for fit in fits
        ]

    def reference(self, family: Family) -> str:
        """The family's reference analysis; empty if there is none with a result."""
        analysis = self.run.references.get(family, "")
        return analysis if self.converged(analysis) else ""

    @property
    def primary_word(self) -> str:
        """The prior is called "primary" if the authors named it, and "default" if they did not."""
        return "primary" if self.settings.primary else "default"

    # Comparisons

    @cached_property
    def treatments(self) -> list[str]:
        """The treatments in the order that the authors asked for, and then the others, the most studied first."""
        places = {name.strip().casefold(): place for place, name in enumerate(self.settings.order)}
        return sorted(self.network.treatments, key=lambda name: places.get(name.casefold(), len(places)))

    @cached_property
    def key_pairs(self) -> list[Pair]:
        """The key comparisons, in the authors' order if they chose them, and otherwise in the treatments' order."""
        return list(self.run.key_pairs) if self.settings.key else [pair for pair in self.pairs if pair in self._keys]

    def oriented(self, pair: Pair) -> Pair:
        """Turn a pair the way readers see it: as the key comparisons have it, or else with the reference second."""
        if pair in self._keys:
            return pair
        return reverse(pair) if reverse(pair) in self._keys or pair[0] == self.run.reference_treatment else pair

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every comparison, by its comparator and then its treatment. Those against the reference come first."""
        places = {name: place for place, name in enumerate(self.treatments)} | {self.run.reference_treatment: -1}
        return sorted(map(self.oriented, self._comparisons), key=lambda pair: (places[pair[1]], places[pair[0]]))

    @cached_property
    def estimable(self) -> list[Pair]:
        return [pair for pair in self.pairs if self.comparison(pair).estimable]

    @cached_property
    def against_reference(self) -> list[Pair]:
        reference = self.run.reference_treatment
        return [(treatment, reference) for treatment in self.treatments if treatment != reference]

    def comparison(self, pair: Pair) -> ComparisonRow:
        return self._comparisons.get(pair) or self._comparisons[reverse(pair)].reversed()

    @cached_property
    def resting(self) -> set[frozenset[str]]:
        """The pairs that only --effect-prior-sd makes estimable."""
        return {frozenset(pair) for pair in self.estimable if self.comparison(pair).evidence != "estimable"}

    def effect(self, analysis: str, pair: Pair, measure: str = "") -> Estimate:
        """A pair's estimate, in the run's own measure unless another is named. It is undefined if there is none."""
        stored = self._effects.get((analysis, measure or self.scale.measure), {})
        return stored[pair] if pair in stored else stored.get(reverse(pair), Estimate()).flipped()

    def parameter(self, analysis: str, parameter: Parameter, treatment: str = "") -> Estimate:
        row = self.parameters.get((analysis, parameter, treatment))
        return estimate_of(row) if row else Estimate()

    @cached_property
    def parameters(self) -> dict[tuple[str, Parameter, str], ParameterRow]:
        """The parameters by their analysis, name and treatment. Correlations between two treatments are left out."""
        return {
            (row.analysis, row.parameter, row.treatment): row for row in self.rows(ParameterRow) if not row.comparator
        }

    # Verdicts

    def verdict(self, family: Family, pair: Pair, threshold: float) -> VerdictRow:
        return self._verdicts.get((family, threshold, pair)) or self._verdicts[family, threshold, reverse(pair)]

    def findings(self, code: Code, parameter: str) -> list[FindingRow]:
        return self._findings.get((code, parameter), [])

    @cached_property
    def _keys(self) -> set[Pair]:
        return set(self.run.key_pairs)

    @cached_property
    def _comparisons(self) -> dict[Pair, ComparisonRow]:
        return {pair_of(row): row for row in self.rows(ComparisonRow)}

    @cached_property
    def _effects(self) -> dict[tuple[str, str], dict[Pair, Estimate]]:
        """Only estimable effects are kept, except in the regularised analysis, which is there to estimate the rest."""
        shown = (row for row in self.rows(EffectRow) if row.estimable or row.analysis == REGULARISED)
        groups = grouped(shown, lambda row: (row.analysis, row.measure))
        return {key: {pair_of(row): estimate_of(row) for row in rows} for key, rows in groups.items()}

    @cached_property
    def _verdicts(self) -> dict[tuple[Family, float, Pair], VerdictRow]:
        return {(row.family, row.threshold, pair_of(row)): row for row in self.rows(VerdictRow)}

    @cached_property
    def _findings(self) -> dict[tuple[Code, str], list[FindingRow]]:
        return grouped(self.rows(FindingRow), lambda row: (row.code, row.parameter))
