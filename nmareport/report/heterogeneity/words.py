"""The findings about tau, grouped by cause."""

import math
from collections.abc import Iterable

from nmareport.priors.matrix import FLAT_TAU, NARROW_FLAT_TAU
from nmareport.priors.tau import INFORMATIVE_FAMILIES
from nmareport.publish import numbers
from nmareport.publish.sections import Caution
from nmareport.report.priors.words import name_priors
from nmareport.report.view import View
from nmareport.results.findings import DOMINATED_WIDTH_SHARE, Code, FindingRow
from nmareport.words import capitalised, count

# In the outcome's unit. With this tau, the middle 95% of trials' true effects span about 2 units, or a 7-fold ratio.
_LARGE_TAU = 0.5
_JUSTIFY = "Justify the prior from outside evidence, and report the results under the others beside it."
FINDING_WORDS: dict[Code, str] = {
    "prior-dominated": "dominated",
    "prior-bound": "at its limit",
    "prior-conflict": "in conflict",
    "prior-floor": "floor",
}


def tau_cautions(view: View) -> list[Caution]:
    if not view.analyses("cb"):
        return []
    source = _large(view) or _uninformed(view) or _dominated(view) or _bound(view)
    return [caution for caution in (source, _conflict(view), _floor(view)) if caution]


def priors_with(view: View, findings: Iterable[FindingRow]) -> str:
    return name_priors(view, (row.analysis for row in findings))


def median_range(view: View) -> str:
    """The lowest and the highest posterior median of tau, leaving out the extreme prior."""
    medians = [view.parameter(analysis, "tau").median for analysis in view.main("cb")]
    return numbers.span(*(view.notation.sd(end(medians)) for end in (min, max))) if medians else numbers.UNDEFINED


def dominance_sentence(view: View) -> str:
    """Page one's line on whether the prior or the data set the heterogeneity, in the leading model."""
    parameter, main = "tau" if view.lead == "cb" else "sd", view.main(view.lead)
    if not (main and view.estimable):
        return ""
    what = "how much the trials differ" if view.lead == "cb" else "how much a treatment’s risk varies between trials"
    dominated = [analysis for analysis in main if _fired(view, "prior-dominated", analysis, parameter)]
    medians = f" (their SD, τ, is {median_range(view)})" if view.lead == "cb" else ""
    if view.lead == "cb" and not view.run.informs_tau:
        return f"The data cannot show {what}, so the prior sets it{medians}."
    if not dominated:
        return f"The data, more than the prior, set {what}{medians}."
    primary = f", {'including' if view.run.primary in dominated else 'but not'} the {view.primary_word} one"
    return f"{capitalised(what)}{medians} rests largely on the prior under {view.of_priors(len(dominated))}{primary}."


def tau_statement(view: View) -> str:
    """What page one's warnings say of tau, for the paper."""
    statements = []
    if _large(view):
        statements.append("Heterogeneity was large.")
    elif not view.run.informs_tau:
        statements.append("No comparison was replicated, so τ rested on the priors.")
    elif (dominated := _dominated(view)) and not dominated.minor:
        statements.append("The data held little information on τ.")
    if _has_conflict(view, view.run.primary):
        flat = numbers.interval(view.parameter(FLAT_TAU, "tau"), view.notation.sd)
        statements.append(
            f"The median of τ under the {view.primary_word} prior lay outside its CrI under a flat prior ({flat})."
        )
    return " ".join(statements)


def _is_large(view: View) -> bool:
    """Whether tau is large whatever the prior. A wide flat prior alone makes it look large wherever data are few."""
    lowest = min((view.parameter(analysis, "tau").lower for analysis in view.main("cb")), default=0)
    return view.run.informs_tau and lowest > _LARGE_TAU * view.scale.unit


def _has_conflict(view: View, analysis: str) -> bool:
    """Whether that prior conflicts with the data. A flat prior stands for the data only if it does not dominate tau."""
    return _fired(view, "prior-conflict", analysis) and (
        _is_large(view) or not _fired(view, "prior-dominated", FLAT_TAU)
    )


def _fired(view: View, code: Code, analysis: str, parameter: str = "tau") -> bool:
    return any(row.analysis == analysis for row in view.findings(code, parameter))


def _caution(title: str, facts: str, advice: str, minor: bool = False) -> Caution:
    return Caution(title, facts, advice, "table-tau", minor)


def _large(view: View) -> Caution | None:
    if not ((bound := view.findings("prior-bound", "tau")) and _is_large(view)):
        return None
    facts = (
        f"Heterogeneity is large whatever the prior. Under {priors_with(view, bound)}, τ presses against the "
        "prior’s upper limit, which is too low for these data."
    )
    advice = "Look for errors in the data and for differences between the trials, and report prediction intervals."
    return _caution("The trials’ results differ greatly.", facts, advice)


def _uninformed(view: View) -> Caution | None:
    if view.run.informs_tau:
        return None
    subject = "estimable comparison" if len(view.estimable) < len(view.pairs) else "comparison"
    source = (
        "its own prior, and on the prior for effects, which constrains it" if view.run.informs_effects else "its prior"
    )
    facts = f"No {subject} is repeated, directly or round a loop, so τ rests on {source}."
    return _caution("No trial can be set against another, to show how much trials differ.", facts, _JUSTIFY)


def _dominated(view: View) -> Caution | None:
    dominated, bound = view.findings("prior-dominated", "tau"), view.findings("prior-bound", "tau")
    if not dominated:
        return None
    # A prior with no usable interval only borrows its finding, so the sentence would not be true of it.
    own = [row.analysis for row in dominated if math.isfinite(view.parameters[row.analysis, "tau", ""].prior_upper)]
    silent = len(view.network.uninformative_studies)
    studies = count(len(view.network.studies) - silent, "informative trial" if silent else "trial")
    facts = (
        f"With {studies}, the posterior interval of τ is at least {DOMINATED_WIDTH_SHARE:.0%} as wide as the prior’s "
        f"under {name_priors(view, own, by_exception=False) if own else view.label(NARROW_FLAT_TAU)}."
    )
    if bound:
        facts += f" Under {priors_with(view, bound)}, τ presses against the prior’s upper limit."
    if not bound and all(view.fits[row.analysis].prior_family in INFORMATIVE_FAMILIES for row in dominated):
        facts += " Such a prior is meant to do this."
        advice = "Report that the prior was used, and where it comes from."
        return _caution("An informative prior supplies much of what is known about τ.", facts, advice, minor=True)
    return _caution("The data say little about how much the trials differ.", facts, _JUSTIFY)


def _bound(view: View) -> Caution | None:
    if not (bound := view.findings("prior-bound", "tau")):
        return None
    facts = f"Under {priors_with(view, bound)}, τ presses against the prior’s upper limit."
    title = "A prior’s limit on how much the trials differ is too low for these data."
    return _caution(
        title, facts, "Do not rely on that prior alone.", minor=not _fired(view, "prior-bound", view.run.primary)
    )


def _conflict(view: View) -> Caution | None:
    if not (conflicts := view.findings("prior-conflict", "tau")):
        return None
    sd, values = view.notation.sd, [row.value for row in conflicts]
    medians, flat = numbers.span(sd(min(values)), sd(max(values))), view.parameter(FLAT_TAU, "tau")
    facts = (
        f"Under {priors_with(view, conflicts)}, the median of τ ({medians}) lies outside its 95% interval under "
        f"{view.label(FLAT_TAU)} ({numbers.interval(flat, sd)})."
    )
    if _has_conflict(view, view.run.primary):
        title = f"The {view.primary_word} prior is at odds with how much these trials differ."
        return _caution(title, facts, "Say so, and report the most cautious intervals beside the estimates.")
    return _caution("The priors disagree on τ.", facts, "Do not rely on one of them alone.", minor=True)


def _floor(view: View) -> Caution | None:
    if not (floors := view.findings("prior-floor", "tau")):
        return None
    facts = " ".join(
        f"Under {view.label(row.analysis)}, values of τ below "
        f"{view.notation.sd(view.parameter(row.analysis, 'tau').lower)} are all but ruled out; under "
        f"{view.label(FLAT_TAU)}, they have a probability of {numbers.probability(row.value)}."
        for row in floors
    )
    primary = _fired(view, "prior-floor", view.run.primary)
    title = f"{f'The {view.primary_word}' if primary else 'A'} prior rules out close agreement between trials."
    return _caution(title, facts, "The data allow it, so do not call that prior vague.", minor=not primary)


def finding_words(view: View, analysis: str, parameter: str) -> str:
    """The short names of an analysis's findings about a parameter, for a table's cell."""
    return ", ".join(word for code, word in FINDING_WORDS.items() if _fired(view, code, analysis, parameter)) or "none"
