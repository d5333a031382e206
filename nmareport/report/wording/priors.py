"""How priors are named and accounted for."""

import math
import re
from collections.abc import Iterable, Sequence

from nmareport.publish import numbers
from nmareport.report.view import MODELS, View, rows
from nmareport.words import capitalised, every, join, sentence

OUTCOMES = {
    "mortality": "all-cause mortality",
    "semi-objective": "semi-objective outcomes",
    "subjective": "subjective outcomes",
}
COMPARISONS = {
    "drug-placebo": "drug against placebo",
    "drug-drug": "drug against drug",
    "non-drug": "non-drug treatments",
}
_MOST_NAMED = 5
_KINDS = {"inverse-gamma": "inverse-gamma", "uniform": "uniform", "half-normal": "half-normal", "turner": "Turner"}
PRIOR_KINDS = {"cb": "heterogeneity prior", "ab": "covariance prior"}


def all_priors_of(view: View, family: str) -> str:
    converged = len(view.priors(family))
    return every(converged, "prior") + (" with a result" if converged < len(view.matrix(family)) else "")


def name_priors(view: View, analyses: Iterable[str], by_exception: bool = True) -> str:
    """The shortest exact name of some analyses of one model, as in "all 3 uniform priors and half-normal (SD 1)"."""
    chosen = list(dict.fromkeys(analyses))
    family = view.fits[chosen[0]].family
    model = [prior.id for prior in view.priors(family)]
    rest = [analysis for analysis in model if analysis not in chosen]
    if len(chosen) > 1 and not rest:
        return all_priors_of(view, family)
    names, exceptions = _grouped(view, chosen), _grouped(view, rest)
    complete = len(model) == len(view.matrix(family))
    if by_exception and complete and len(chosen) > max(3, len(rest)) and len(exceptions) <= min(3, len(names) - 1):
        return f"every prior except {join(re.sub('^all ', 'the ', name) for name in exceptions)}"
    return join(names) if len(names) <= _MOST_NAMED else f"{len(chosen)} priors, among them {join(names[:2])}"


def _grouped(view: View, analyses: Sequence[str]) -> list[str]:
    """Labels, with one name for a whole kind of prior."""

    def kind(analysis: str) -> str:
        family = view.fits[analysis].prior_family
        return "equal-SD" if analysis.endswith("-ev") else _KINDS.get(family, "")

    names = []
    for analysis in analyses:
        kin = {fit.analysis for fit in view.matrix(view.fits[analysis].family) if kind(fit.analysis) == kind(analysis)}
        whole = kind(analysis) and len(kin) > 1 and kin <= set(analyses)
        names.append(every(len(kin), f"{kind(analysis)} prior") if whole else view.label(analysis))
    return list(dict.fromkeys(names))


def typeset(prior: str) -> str:
    """The `prior` column of the fits, with spaced equals signs and true minus signs."""
    return re.sub(r"(?<=\w)=(-?)", lambda sign: "\u00a0=\u00a0" + "−" * len(sign[1]), prior)


def primary_formula(view: View) -> str:
    """Without its source, which follows a semicolon in a prior on τ."""
    if view.lead == "cb":
        return typeset(view.primary.prior.partition(";")[0])
    return view.primary.prior + (", where T is the number of treatments" if "T" in view.primary.prior else "")


def primary_source(view: View) -> str:
    if view.run.primary == "cb-turner":
        return turner_cell(view)
    source = view.primary.prior.partition("; ")[2]
    return f"It is from {source}." if source and view.lead == "cb" else ""


def primary_prior(view: View) -> str:
    """Spelled out, with what it implies, where it comes from and whose choice it is."""
    implied = "".join(
        f", whose 95% range for the between-study SD, τ, is {numbers.positive(row.prior_lower)} to "
        f"{numbers.positive(row.prior_upper)}"
        for row in rows(view.results.parameters, analysis=view.run.primary, parameter="tau")
        if math.isfinite(row.prior_upper)
    )
    sd = view.settings.effect_prior_sd
    parts = [
        f"{capitalised(view.primary.label)}, in the {MODELS[view.lead]} model: {primary_formula(view)}{implied}.",
        primary_source(view),
        _rationale(view),
        f"Every log odds ratio has a normal prior with SD {sd:g}, which was not varied." if sd else "",
    ]
    return " ".join(filter(None, parts))


def _rationale(view: View) -> str:
    given = view.settings.rationale and sentence(view.settings.rationale)
    if view.settings.primary:
        return (
            f"The authors chose it. Their rationale: {given}"
            if given
            else "The authors chose it, and gave no rationale."
        )
    return "It is the tool’s reference prior: the authors named none." + (f" Their note: {given}" if given else "")


def turner_cell(view: View) -> str:
    """Which of Turner's priors `cb-turner` is, and what was assumed in picking it."""
    outcome, comparison = view.settings.outcome_type, view.settings.comparison_type
    if not outcome:
        return "With no outcome type given, Turner’s prior comes from Cochrane meta-analyses of all kinds."
    cell = f"{OUTCOMES[outcome]}, {COMPARISONS[comparison or 'drug-drug']}"
    assumed = "" if comparison else " (this comparison type is assumed)"
    return f"Turner’s prior comes from Cochrane meta-analyses of {cell}{assumed}."


def effect_prior(view: View) -> str:
    sd = view.settings.effect_prior_sd
    if sd is None:
        return "Treatment effects and baselines had vague normal priors (mean 0, SD 100) on the logit scale."
    return f"Every log odds ratio had a normal prior with mean 0 and SD {sd:g}, and baselines a vague normal prior."
