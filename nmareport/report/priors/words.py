"""How priors are named and accounted for."""

from collections.abc import Iterable, Sequence

from nmareport.models.effect_prior import VAGUE_SD
from nmareport.outcomes.scales import Scale
from nmareport.priors.empirical import AREAS, CORRECTED, empirical_table
from nmareport.priors.tau import TauPrior
from nmareport.publish import numbers
from nmareport.report.view import MODELS, View
from nmareport.results.fits import FitRow
from nmareport.sequences import grouped
from nmareport.settings import Settings
from nmareport.words import agree, count, join, plural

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


def name_priors(view: View, analyses: Iterable[str], by_exception: bool = True) -> str:
    """Names some analyses of one model briefly and exactly, as in "the 3 uniform priors and half-normal (SD 1)"."""
    chosen = sorted(set(analyses), key=list(view.fits).index)
    family = view.fits[chosen[0]].family
    model = view.analyses(family)
    rest = [analysis for analysis in model if analysis not in chosen]
    if len(chosen) > 1 and set(chosen) == set(model):
        return "every prior" + (" with a result" if len(model) < len(view.matrix(family)) else "")
    names, exceptions = _by_kind(view, chosen), _by_kind(view, rest)
    shorter = len(chosen) > max(3, len(rest)) and 0 < len(exceptions) <= min(3, len(names) - 1)
    if by_exception and shorter and len(model) == len(view.matrix(family)):
        return f"every prior except {join(exceptions)}"
    return join(names) if len(names) <= _MOST_NAMED else f"{len(chosen)} priors, among them {join(names[:2])}"


def _by_kind(view: View, analyses: Sequence[str]) -> list[str]:
    """Returns the analyses' labels, with one name for a kind of prior that is there in full."""

    def kind(fit: FitRow) -> str:
        return "equal-SD" if fit.equal_sds else family_name(fit.prior_family) if fit.family == "cb" else fit.label

    names = []
    for name, fits in grouped(map(view.fits.__getitem__, analyses), kind).items():
        kin = [fit for fit in view.matrix(fits[0].family) if kind(fit) == name]
        whole = len(kin) > 1 and fits == kin
        names += [f"the {count(len(kin), f'{name} prior')}"] if whole else [fit.label for fit in fits]
    return names


def dropped_priors(view: View) -> str:
    """Says which models and built-in priors --only left out, without a capital. It is empty if none was."""
    by_family = grouped(view.run.dropped_priors, lambda analysis: analysis.partition("-")[0])
    # The checks need the contrast-based model, so it is always fitted.
    fates = {"ab": "was not fitted", "cb": "was fitted only for the checks"}
    clauses = [f"the {MODELS[each]} model {fates[each]}" for each in MODELS if each in by_family.keys() - view.families]
    left_out = [view.run.dropped_priors[analysis] for each in view.families for analysis in by_family.get(each, [])]
    kept = [fit.label for each in view.families for fit in view.matrix(each)]
    if left_out:
        is_shorter = len(kept) < len(left_out)
        labels = kept if is_shorter else left_out
        noun, verb = agree(len(labels), "prior was", "priors were").split()
        named = f"the {noun} {join(labels)} {verb}"
        clauses.append(f"only {named} used" if is_shorter else f"{named} not compared")
    return ", and ".join(clauses)


def typeset(formula: str) -> str:
    """Spaces the equals signs, makes minus signs true, and shortens the half-normals' SDs of older results."""
    formula = formula.replace("sd=0.707107)", "sd=0.707)").replace("sd=1.41421)", "sd=1.41)")
    return formula.replace("=-", "=−").replace(" = ", "=").replace("=", "\u00a0=\u00a0")


def primary_formula(view: View) -> str:
    return typeset(view.primary.formula) + (", for T treatments" if view.lead == "ab" else "")


def empirical_origin(settings: Settings, scale: Scale) -> str:
    """Names the meta-analyses behind the chosen empirical prior, and what was assumed in picking them."""
    if not settings.outcome_type:
        return "a broad sample of Cochrane meta-analyses"
    area = empirical_table(scale, settings.area).area
    unstated = {"type of comparison": not settings.comparison_type, "area": area and not settings.area}
    assumed = [name for name, is_assumed in unstated.items() if is_assumed]
    compared = _COMPARISONS[settings.comparison_type or "drug-drug"]
    outcomes = _OUTCOMES.get(settings.outcome_type, f"{settings.outcome_type} outcomes")
    return (
        f"Cochrane meta-analyses of {outcomes} in trials {compared}"
        + (f", in {AREAS[area][1]}" if area else "")
        + (f" (that {join(assumed)} {agree(len(assumed), 'is', 'are')} assumed)" if assumed else "")
    )


def corrections(priors: Iterable[FitRow | TauPrior]) -> list[str]:
    """Discloses each of the priors whose published value is taken to be a slip."""
    return [
        f"The location of {prior.label} is {CORRECTED} {published}, as the table is given in the R package bayesmeta. "
        "That value must be a slip, since the table’s other rows all follow one pattern."
        for prior in priors
        if (published := prior.source.partition(f"{CORRECTED} ")[2])
    ]


def borrowing(scale: Scale) -> str:
    """Says that the empirical priors were derived for another measure. It is empty if they were for this one."""
    own = empirical_table(scale).derived_for
    if own.measure == scale.measure:
        return ""
    use = "borrowed for" if scale.is_ratio else "rescaled to"
    return f"derived for {plural(own.name)} and {use} {plural(scale.name)}"


def primary_origin(view: View, past: bool = False) -> str:
    """Says where the primary prior comes from, to follow "which". It is empty unless that is outside evidence."""
    if not view.primary.citation:
        return ""
    is_chosen_cell = view.run.primary == empirical_table(view.scale).id
    origin = empirical_origin(view.settings, view.scale) if is_chosen_cell else view.primary.source
    if is_chosen_cell and CORRECTED in view.primary.source:
        origin += ", with an evident slip in the published location corrected"
    borrowed = borrowing(view.scale)
    return f"{'came' if past else 'comes'} from {origin}" + (f", and was {borrowed}" if borrowed else "")


def scaling(view: View) -> str:
    """Says how the built-in priors were scaled to the outcome, without a capital. It is empty where they were not."""
    if view.scale.unit == 1:
        return ""
    source = "a given between-patient SD" if view.settings.outcome_sd else "the pooled within-arm SD"
    return f"the built-in priors were placed on τ divided by {source}, {f'{view.scale.unit:.4g} {view.unit}'.rstrip()}."


def effect_prior(view: View) -> str:
    """Says what prior the effects had, without a capital."""
    effects, sd = plural(view.scale.additive_name), view.settings.effect_prior_sd
    if sd:
        return f"the {effects} had normal priors with mean 0 and SD {numbers.as_given(sd)}, which were not varied."
    rounded = float(f"{VAGUE_SD * view.scale.unit:.3g}")
    return f"the {effects} had vague normal priors (mean 0, SD {numbers.as_given(rounded)})."
