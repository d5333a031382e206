"""How priors are named and accounted for."""

from collections.abc import Iterable, Sequence

from nmareport.models.effect_prior import VAGUE_SD
from nmareport.outcomes.scales import Scale
from nmareport.priors.empirical import empirical_table
from nmareport.priors.matrix import all_priors
from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.report.view import MODELS, View
from nmareport.results.fits import FitRow
from nmareport.sequences import grouped
from nmareport.settings import Settings
from nmareport.words import agree, count, every, join, plural

PRIOR_KINDS = {"cb": "heterogeneity prior", "ab": "covariance prior"}
_FAMILY_NAMES = {
    "turner": "empirical",
    "rhodes": "empirical",
    "own": "user-specified",
    "iw": "inverse-Wishart",
    "rw": "restricted Wishart",
    "riw": "restricted inverse-Wishart",
    "eq": "equal-correlation",
}
_COMPARISONS = {
    "drug-placebo": "comparing a drug with placebo",
    "drug-drug": "comparing two drugs",
    "non-drug": "of a treatment other than a drug",
}
_OUTCOMES = {
    "mortality": "all-cause mortality",
    "resource-use": "resource use and hospital stay",
    "structure": "outcomes of internal or external structure",
    "physical-health": "general physical health",
    "signs-symptoms": "signs and symptoms",
    "mental-health": "mental health outcomes",
    "biological-marker": "biological markers",
}
_MOST_NAMED = 5


def family_name(prior_family: str) -> str:
    return _FAMILY_NAMES.get(prior_family, prior_family)


def all_priors_of(view: View, family: Family) -> str:
    converged = len(view.analyses(family))
    return every(converged, "prior") + (" with a result" if converged < len(view.matrix(family)) else "")


def name_priors(view: View, analyses: Iterable[str], by_exception: bool = True) -> str:
    """The shortest exact name of some analyses of one model, as in "the 3 uniform priors and half-normal (SD 1)"."""
    chosen = sorted(set(analyses), key=list(view.fits).index)
    family = view.fits[chosen[0]].family
    model = view.analyses(family)
    rest = [analysis for analysis in model if analysis not in chosen]
    if len(chosen) > 1 and set(chosen) == set(model):
        return all_priors_of(view, family)
    names, exceptions = _by_kind(view, chosen), _by_kind(view, rest)
    shorter = len(chosen) > max(3, len(rest)) and 0 < len(exceptions) <= min(3, len(names) - 1)
    if by_exception and shorter and len(model) == len(view.matrix(family)):
        return f"every prior except {join(exceptions)}"
    return join(names) if len(names) <= _MOST_NAMED else f"{len(chosen)} priors, among them {join(names[:2])}"


def _by_kind(view: View, analyses: Sequence[str]) -> list[str]:
    """Labels, with one name for a whole kind of prior."""

    def kind(fit: FitRow) -> str:
        return "equal-SD" if fit.equal_sds else family_name(fit.prior_family) if fit.family == "cb" else fit.label

    names = []
    for name, fits in grouped(map(view.fits.__getitem__, analyses), kind).items():
        kin = [fit for fit in view.matrix(fits[0].family) if kind(fit) == name]
        whole = len(kin) > 1 and fits == kin
        names += [f"the {count(len(kin), f'{name} prior')}"] if whole else [fit.label for fit in fits]
    return names


def dropped_priors(view: View) -> str:
    """How many built-in priors --only left out, and which; empty if none."""
    dropped = view.run.dropped_priors
    if not dropped:
        return ""
    priors = all_priors(view.settings, view.scale, view.run.has_arm_based_model)
    built_in = [prior for prior in priors if prior.prior_family != "own"]
    names = dict.fromkeys(
        prior.label if prior.family in view.families else f"those of the {MODELS[prior.family]} model"
        for prior in built_in
        if prior.id in dropped
    )
    verb = agree(len(dropped), "was", "were")
    return f"{len(dropped)} of the software’s {len(built_in)} priors {verb} left out: {join(names)}"


def typeset(formula: str) -> str:
    """With spaced equals signs and true minus signs."""
    return formula.replace("=-", "=−").replace(" = ", "=").replace("=", "\u00a0=\u00a0")


def primary_formula(view: View) -> str:
    return typeset(view.primary.formula) + (", for T treatments" if view.lead == "ab" else "")


def empirical_origin(settings: Settings) -> str:
    """The meta-analyses behind the chosen empirical prior, and what was assumed in picking them."""
    if not settings.outcome_type:
        return "a broad sample of Cochrane meta-analyses"
    assumed = "" if settings.comparison_type else " (that type of comparison is assumed)"
    compared = _COMPARISONS[settings.comparison_type or "drug-drug"]
    outcomes = _OUTCOMES.get(settings.outcome_type, f"{settings.outcome_type} outcomes")
    return f"Cochrane meta-analyses of {outcomes} in trials {compared}{assumed}"


def borrowing(scale: Scale) -> str:
    """That the empirical priors were derived for another measure; empty if for this one."""
    own = empirical_table(scale).derived_for
    if own.measure == scale.measure:
        return ""
    use = "borrowed for" if scale.is_ratio else "rescaled to"
    return f"derived for {plural(own.name)} and {use} {plural(scale.name)}"


def primary_origin(view: View, past: bool = False) -> str:
    """To follow "which"; empty for a prior that is not from outside evidence."""
    if not view.primary.citation:
        return ""
    is_chosen_cell = view.run.primary == empirical_table(view.scale).id
    origin = empirical_origin(view.settings) if is_chosen_cell else view.primary.source
    borrowed = borrowing(view.scale)
    return f"{'came' if past else 'comes'} from {origin}" + (f", and was {borrowed}" if borrowed else "")


def scaling(view: View) -> str:
    """How the built-in priors were fitted to the outcome's unit, without a capital; empty where there is no unit."""
    if view.scale.unit == 1:
        return ""
    source = "a given between-patient SD" if view.settings.outcome_sd else "the pooled within-arm SD"
    return f"the built-in priors were placed on τ divided by {source}, {view.scale.unit:.4g}."


def effect_prior(view: View) -> str:
    """Without a capital."""
    effects, sd = plural(view.scale.additive_name), view.settings.effect_prior_sd
    if sd:
        return f"the {effects} had normal priors with mean 0 and SD {numbers.as_given(sd)}, which were not varied."
    rounded = float(f"{VAGUE_SD * view.scale.unit:.3g}")
    return f"the {effects} had vague normal priors (mean 0, SD {numbers.as_given(rounded)})."
