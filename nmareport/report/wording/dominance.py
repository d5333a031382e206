"""The prior-dominance findings, grouped by cause."""

from collections.abc import Sequence
from math import isfinite

from nmareport.priors.matrix import FLAT_TAU, NARROW_FLAT_TAU
from nmareport.publish import numbers
from nmareport.report.view import Row, View, pair_of, rows, versus
from nmareport.report.wording.caution import Caution
from nmareport.report.wording.priors import name_priors
from nmareport.words import agree, count, every, join

_INFORMATIVE = ("turner", "own")


def tau_cautions(view: View) -> list[Caution]:
    """What the priors do to the contrast-based model."""
    found = [
        _tau_from_the_prior(view),
        _widths(view, "cb", view.findings("width-sensitive", "log_or")),
        _tau_conflict(view),
    ]
    return [caution for caution in found if caution]


def arm_cautions(view: View) -> list[Caution]:
    """What the priors do to the arm-based model. Where SDs are poorly determined, they account for the widths."""
    loose = view.findings("prior-dominated", "sd") + view.findings("prior-bound", "sd")
    widths = [row for row in view.findings("width-sensitive") if view.family_of(row) == "ab"]
    found = [_loose_sds(view, loose, widths) if loose else _widths(view, "ab", widths), _sd_conflict(view)]
    return [caution for caution in found if caution]


def correlation_note(view: View) -> str:
    dominated, conflicts = (view.findings(code, "correlation") for code in ("prior-dominated", "prior-conflict"))
    parts = []
    if dominated:
        parts.append(
            f"Under {_priors(view, dominated)}, the data leave at least one correlation between treatments at least "
            "half as uncertain as its prior did."
        )
    if conflicts:
        parts.append(
            f"Under {_priors(view, conflicts)}, the median of at least one correlation lies outside the 95% interval "
            "of the common correlation."
        )
    if parts:
        parts.append("Correlations are seldom well determined; they set how much one treatment borrows from another.")
    return " ".join(parts)


def _priors(view: View, findings: Sequence[Row]) -> str:
    found = {row.analysis for row in findings}
    return name_priors(view, [analysis for analysis in view.fits if analysis in found])


def _tau_from_the_prior(view: View) -> Caution | None:
    dominated, bound = view.findings("prior-dominated", "tau"), view.findings("prior-bound", "tau")
    uninformed = not view.run.informs_tau and "cb" in view.families
    if not (dominated or bound or uninformed):
        return None
    medians = [view.parameter(prior.id, "tau") for prior in view.priors("cb")]
    medians = sorted(estimate for estimate in medians if estimate.defined)
    facts = []
    if uninformed:
        subject = "estimable comparison" if len(view.estimable) < len(view.comparisons) else "comparison"
        facts.append(f"No {subject} is repeated and there is no loop, so τ is whatever its prior says.")
    elif dominated:
        network = view.network
        studies = count(len(network.studies) - len(network.uninformative_studies), "study")
        # A prior with no usable interval only borrows its finding, so the sentence would not be true of it.
        usable = {row.analysis for row in rows(view.results.parameters, parameter="tau") if isfinite(row.prior_upper)}
        own = [row.analysis for row in dominated if row.analysis in usable]
        under = name_priors(view, own, by_exception=False) if own else view.label(NARROW_FLAT_TAU)
        facts.append(
            f"With {studies}, the posterior interval of τ is at least half as wide as the prior’s under {under}."
        )
    if bound and not uninformed:
        facts.append(f"Under {_priors(view, bound)}, τ presses against the prior’s upper limit.")
    if len(medians) > 1:
        low, high = (numbers.positive(end.median, end.mcse_median) for end in (medians[0], medians[-1]))
        facts += [f"The median of τ runs from {low} to {high} across the priors."] if low != high else []
    advice = "Every interval rests on τ. Justify its prior from outside evidence, and report the range of results."
    if uninformed:
        return Caution("The data hold nothing about heterogeneity.", " ".join(facts), advice)
    if not bound and all(view.fits[row.analysis].prior_family in _INFORMATIVE for row in dominated):
        advice = "An informative prior is meant to do this. Report that it was used, and where it comes from."
        return Caution("An informative prior supplies much of what is known about τ.", " ".join(facts), advice)
    return Caution("The data say little about heterogeneity.", " ".join(facts), advice)


def _tau_conflict(view: View) -> Caution | None:
    conflicts = view.findings("prior-conflict", "tau")
    if not conflicts:
        return None
    values = [row.value for row in conflicts]
    medians = numbers.span(numbers.positive(min(values)), numbers.positive(max(values)))
    flat = view.parameter(FLAT_TAU, "tau")
    allowed = f" ({numbers.interval(flat, numbers.positive)})" if flat.defined else ""
    informative = all(view.fits[row.analysis].prior_family in _INFORMATIVE for row in conflicts)
    return Caution(
        "An informative prior and the data differ on τ." if informative else "A prior pulls τ away from the data.",
        f"Under {_priors(view, conflicts)}, the median of τ ({medians}) lies outside its 95% interval under a flat "
        f"prior{allowed}.",
        "Report this, with the results under a flat prior beside them."
        if informative
        else "Such a prior is not vague for these data: do not rely on it alone.",
    )


def _widths(view: View, family: str, findings: Sequence[Row]) -> Caution | None:
    findings = [row for row in findings if view.family_of(row) == family]
    if not findings:
        return None
    widest = max(findings, key=lambda row: row.value)
    where = versus(pair_of(widest)) if widest.comparator else f"the risk on {widest.treatment}"
    most = f"{numbers.fixed(widest.value, 1)} times"
    facts = f"For {where}, the interval under {view.label(widest.analysis)} is {most} as wide as the narrowest."
    if len(findings) > 1:
        facts = f"{_widths_vary(view, findings)}, and up to {most} ({where}, under {view.label(widest.analysis)})."
    return Caution(
        "Interval widths depend on the prior." if family == "cb" else "Arm-based interval widths depend on the prior.",
        facts,
        "Judge imprecision on the range of intervals, not on one of them.",
    )


def _widths_vary(view: View, widths: Sequence[Row]) -> str:
    pairs = sum(row.parameter == "log_or" for row in widths)
    touched = [(every if pairs == len(view.comparisons) else count)(pairs, "comparison")] if pairs else []
    touched += [count(len(widths) - pairs, "risk")] if pairs < len(widths) else []
    return f"For {', and for '.join(touched)}, the widest interval is at least 1.5 times the narrowest"


def _loose_sds(view: View, loose: Sequence[Row], widths: Sequence[Row]) -> Caution:
    flagged = {row.treatment for row in loose}
    thin = [name for name in view.network.treatments if name in flagged]
    named = [f"{name} ({count(view.studies_of[name], 'trial')})" for name in thin]
    subjects = []
    if len(thin) > 3:
        fewest, most = (end(view.studies_of[name] for name in thin) for end in (min, max))
        each = f"{fewest} {'or' if most == fewest + 1 else 'to'} " if fewest < most else ""
        subjects.append(f"the between-trial SDs of {len(thin)} treatments ({each}{count(most, 'trial')} each)")
    elif thin:
        subjects.append(f"the between-trial {agree(len(thin), 'SD', 'SDs')} of {join(named)}")
    common = "" in flagged
    subjects += ["the common SD"] if common else []
    facts = f"At least one prior dominates or caps {', and '.join(subjects)}."
    if widths:
        facts += f" {_widths_vary(view, widths)}."
    advice = f"The treatments are {join(named, limit=15)}. " if len(thin) > 3 else ""
    advice += f"This arises under {_priors(view, loose)}. "
    advice += (
        "Read these arm-based intervals as resting on the prior."
        if common
        else "An equal-SD analysis lends a thin treatment the others’ SD, if that is plausible."
    )
    return Caution(
        f"Arm-based model: the data say little about {agree(len(flagged), 'an SD', 'some SDs')}.", facts, advice
    )


def _sd_conflict(view: View) -> Caution | None:
    conflicts = view.findings("prior-conflict", "sd")
    if not conflicts:
        return None
    names = list(dict.fromkeys(row.treatment for row in conflicts if row.treatment))
    return Caution(
        "Arm-based model: a prior pulls an SD away from the data.",
        f"Under {_priors(view, conflicts)}, the median SD{f' of {join(names, limit=3)}' if names else ''} lies outside "
        "its 95% interval under a uniform prior.",
        "The inverse-Wishart prior is informative about SDs; prefer a prior that treats SDs and correlations apart.",
    )


def model_caution(view: View) -> Caution | None:
    differing = dict.fromkeys(versus(pair_of(row)) for row in rows(view.results.across_families) if row.differs)
    if not differing:
        return None
    which = join(differing) if len(differing) <= 2 else count(len(differing), "comparison")
    return Caution(
        "The choice of model matters.",
        f"For {which}, the contrast-based model and its closest arm-based counterpart reach different conclusions.",
        "The arm-based model also compares across trials, which randomisation does not protect.",
        "arm-based",
    )
