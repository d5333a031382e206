"""A methods paragraph and a results paragraph for the authors to paste."""

from collections.abc import Iterator
from dataclasses import dataclass

from nmareport.publish import numbers
from nmareport.report.view import Pair, View, pair_of, versus
from nmareport.report.wording import checks, priors
from nmareport.report.wording.dominance import arm_cautions, tau_cautions
from nmareport.report.wording.ranks import leader_sentences
from nmareport.report.wording.references import Citations
from nmareport.report.wording.verdicts import change_words, is_borderline, threshold_pair, verdict_sentences
from nmareport.report.wording.zero_cells import uninformative_studies, zero_cell_cautions
from nmareport.version import __version__
from nmareport.words import count, join, sentence

_LISTED = 6
_FAMILY_NAMES = {
    "turner": "empirical log-normal",
    "own": "user-specified",
    "iw": "inverse-Wishart",
    "rw": "restricted Wishart",
    "riw": "restricted inverse-Wishart",
    "eq": "equal-correlation",
}


@dataclass(frozen=True)
class PaperText:
    methods: str
    results: str
    references: list[str]

    def as_file(self) -> str:
        listed = "\n".join(f"{number}. {reference}" for number, reference in enumerate(self.references, 1))
        return f"Methods\n\n{self.methods}\n\nResults\n\n{self.results}\n\nReferences\n\n{listed}\n"


def paper_text(view: View) -> PaperText:
    cite = Citations()
    methods, results = (" ".join(filter(None, part)) for part in (_methods(view, cite), _results(view)))
    return PaperText(methods, results, cite.cited)


def _methods(view: View, cite: Citations) -> Iterator[str]:
    model = _model(view.lead, cite)
    yield f"We performed a Bayesian network meta-analysis with {model}."
    yield priors.effect_prior(view)
    cited = (f" {cite(f'turner{year}')}" for year in (2012, 2015) if f"Turner et al. {year}" in view.primary.prior)
    whose = "Our primary" if view.settings.primary else "The software’s reference"
    yield f"{whose} {priors.PRIOR_KINDS[view.lead]} was {_primary(view)}{''.join(cited)}."
    yield priors.primary_source(view)
    yield f"Rationale: {sentence(view.settings.rationale)}" if view.settings.rationale else ""
    for family in view.families:
        fits = [fit for fit in view.matrix(family) if fit.status != "skipped"]
        kinds = join(dict.fromkeys(_FAMILY_NAMES.get(fit.prior_family, fit.prior_family) for fit in fits))
        listed = f"{count(len(fits), priors.PRIOR_KINDS[family])} ({kinds})"
        if family != view.lead and fits:
            yield f"We also fitted {_model(family, cite)}, under {listed}."
        elif len(fits) > 1:
            source = cite("rosenberger2021" if family == "cb" else "wang2020")
            yield f"To assess sensitivity, we compared {listed} {source}."
    yield (
        "We report posterior median odds ratios (OR) with equal-tailed 95% credible intervals (CrI), under the "
        f"{view.primary_word} prior unless stated. An interval that excluded 1 was taken to show a difference."
    )
    if any(len(view.priors(family)) > 1 for family in view.families):
        yield (
            "A comparison was taken to depend on the prior if two priors disagreed on whether its interval lay below, "
            "above or across 1, by more than three Monte Carlo standard errors and 1% of the interval’s width."
        )
        if clinical := [threshold_pair(threshold, "and") for threshold in view.run.thresholds[1:]]:
            yield f"We did the same for the clinical thresholds {'; '.join(clinical)}."
    yield "No continuity correction was used."
    yield uninformative_studies(view, verbs=("was", "were"))
    if any(note.kind in ("left-out", "merged") for note in view.network.notes):
        yield "Data that were left out or merged are listed in the supplementary report."
    if len(view.results.ranks):
        yield f"Treatments were ranked by the surface under the cumulative ranking curve (SUCRA) {cite('salanti2011')}."
    if "cb-ume" in view.fits:
        yield (
            "Consistency was checked by comparing the deviance information criterion (DIC) with that of an "
            f"unrelated-mean-effects model {cite('dias2013')}."
        )
    version = view.run.versions.get("nmareport", __version__)
    yield (
        f"Models were fitted in Stan {cite('carpenter2017')} through nmareport {version}; convergence required "
        f"an R-hat of at most 1.01 and effective sample sizes of at least 400 for all effects and standard "
        f"deviations {cite('vehtari2021')}."
    )


def _primary(view: View) -> str:
    formula = priors.primary_formula(view)
    if view.lead == "ab":
        return f"{view.primary.label}: {formula}"
    return f"Turner’s, {formula}" if view.primary.prior_family == "turner" else formula


def _model(family: str, cite: Citations) -> str:
    if family == "cb":
        return (
            "a contrast-based random-effects model (binomial likelihood, logit link, consistency, and one "
            f"between-study standard deviation, τ, for all comparisons) {cite('lu2004')}"
        )
    return f"an arm-based model (binomial likelihood, logit link, and correlated random effects) {cite('wang2020')}"


def _results(view: View) -> Iterator[str]:
    network = view.network
    yield (
        f"The network comprised {count(len(network.studies), 'study')} of {len(network.treatments)} treatments, "
        f"with {count(network.tallies['patient'], 'patient')} and {count(network.tallies['event'], 'event')}."
    )
    if not view.primary.converged:
        yield f"The {view.primary_word} analysis gave no usable result."
    tau = view.parameter(view.run.primary, "tau")
    if tau.defined:
        yield f"Under the {view.primary_word} prior, τ was {numbers.with_interval(tau, numbers.positive, '95% CrI')}."
    if len(view.comparisons) == 1 and (only := view.effect(view.run.primary, view.against_reference[0])).defined:
        yield f"The OR for {versus(view.against_reference[0])} was {numbers.with_interval(only, name='95% CrI')}."
    first, *others = verdict_sentences(view)
    yield first
    yield _robust(view)
    yield _changes(view)
    yield from others
    yield from leader_sentences(view, view.lead)
    dominance = tau_cautions(view) if view.lead == "cb" else arm_cautions(view)
    for caution in (*checks.failure_cautions(view), *dominance, *zero_cell_cautions(view)):
        yield f"{caution.title} {caution.facts}"
    yield checks.consistency(view)
    if all(fit.converged for fit in view.fits.values()):
        yield "All analyses converged."


def _with_estimate(view: View, pair: Pair, name: str) -> str:
    estimate = view.effect(view.run.primary, pair)
    median = numbers.ratio(estimate.median, estimate.mcse_median)
    return f"{name} (OR {median}, 95% CrI {numbers.interval(estimate)})" if estimate.defined else name


def _robust(view: View) -> str:
    pairs = [pair for pair in view.against_reference if view.verdict(pair) == "robust"]
    pairs = [pair for pair in pairs if view.comparison(pair).evidence == "estimable"]
    if not pairs or len(view.comparisons) == 1:
        return ""
    names = join((_with_estimate(view, pair, pair[0]) for pair in pairs), limit=_LISTED)
    return f"Against {view.run.reference_treatment}, every prior showed a difference for {names}."


def _changes(view: View) -> str:
    changed = [row for row in view.sensitive(view.lead) if row.threshold == 1]
    by_change: dict[str, list[str]] = {}
    split = [row for row in view.judged(view.lead, "too-close") if row.threshold == 1 and not view.unanimous(row)]
    for row in changed[:_LISTED] or split[:_LISTED]:
        change = change_words(view, row)
        if is_borderline(view, row):
            change += f"; under the {view.primary_word} prior it is borderline"
        by_change.setdefault(change, []).append(_with_estimate(view, pair_of(row), versus(pair_of(row))))
    sentences = [f"For {join(names)}, the interval {change}." for change, names in by_change.items()]
    if len(changed) > _LISTED:
        sentences.append(f"The supplementary material lists all {len(changed):,} such comparisons.")
    return " ".join(sentences)
