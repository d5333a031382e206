"""How priors are named and accounted for."""

from collections.abc import Iterable

from nmareport.report.figures.style import LOOKS
from nmareport.report.view import MODELS, View
from nmareport.report.wording.grammar import every, join, sentence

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
PRIOR_KINDS = {"cb": "heterogeneity prior", "ab": "covariance prior"}


def name_priors(view: View, analyses: Iterable[str], limit: int = 4) -> str:
    """The shortest exact name of some analyses of one model, as in "all 3 uniform priors and half-normal (SD 1)"."""
    chosen = [view.fits[analysis] for analysis in dict.fromkeys(analyses)]
    ids = {fit.analysis for fit in chosen}
    model = view.priors(chosen[0].family) if chosen[0].family in view.families else []
    rest = [prior for prior in model if prior.id not in ids]
    if len(ids) > 2 and len(ids) + len(rest) == len(model):
        if not rest:
            return every(len(model), "prior")
        if len(rest) <= 2 and len(ids) > 3:
            return f"every prior except {join(prior.label for prior in rest)}"
    names = []
    equal_sds = {prior.id for prior in model if prior.id.endswith("-ev")}
    for fit in chosen:
        kin = {prior.id for prior in model if prior.family == fit.prior_family}
        if fit.family == "cb" and fit.prior_family != "own" and len(kin) > 1 and kin <= ids and fit.analysis in kin:
            name = LOOKS[fit.prior_family].name
            names.append(every(len(kin), f"{name if fit.prior_family == 'turner' else name.lower()} prior"))
        elif len(equal_sds) > 1 and equal_sds <= ids and fit.analysis in equal_sds:
            names.append(every(len(equal_sds), "equal-SD prior"))
        else:
            names.append(fit.label)
    names = list(dict.fromkeys(names))
    return join(names) if len(names) <= limit else f"{len(ids)} priors, among them {join(names[:2])}"


def primary_prior(view: View) -> str:
    return f"{view.primary.label}, in the {MODELS[view.lead]} model: {sentence(view.primary.prior)}"


def rationale(view: View) -> str:
    """Whose choice the primary prior is, and why."""
    given = view.settings.rationale
    if view.settings.primary:
        whose = (
            f"The authors’ choice. Their rationale: {sentence(given)}"
            if given
            else "The authors’ choice; they gave no rationale."
        )
    else:
        whose = "This is the tool’s reference prior: the authors named none."
        whose += f" Their note: {sentence(given)}" if given else ""
    return f"{whose} {turner_cell(view)}" if view.run.primary == "cb-turner" else whose


def turner_cell(view: View) -> str:
    """Which of Turner's priors `cb-turner` is, and what was assumed in picking it."""
    outcome, comparison = view.settings.outcome_type, view.settings.comparison_type
    if not outcome:
        return (
            "No outcome type was given, so Turner’s general prior, from Cochrane meta-analyses of all kinds, is used."
        )
    cell = f"{OUTCOMES[outcome]}, {COMPARISONS[comparison or 'drug-drug']}"
    assumed = "" if comparison else " (this comparison type is assumed)"
    return f"Turner’s prior comes from Cochrane meta-analyses of {cell}{assumed}."


def effect_prior(view: View) -> str:
    sd = view.settings.effect_prior_sd
    if sd is None:
        return "Treatment effects and baselines had vague normal priors (mean 0, SD 100) on the logit scale."
    return f"Every log odds ratio had a normal prior with mean 0 and SD {sd:g}, and baselines a vague normal prior."
