"""The box at the top of page one: the headline, and at most three sentences on the leading model."""

from dataclasses import dataclass
from typing import Literal

from nmareport.report.consistency.words import may_be_inconsistent
from nmareport.report.priors.words import dropped_priors
from nmareport.report.sensitivity.grades import ALARMING, CHANGES, graded, tally
from nmareport.report.sensitivity.words import tally_sentence, threshold_sentence, why_incomplete
from nmareport.report.view import View
from nmareport.words import count, opening

ASSUMPTION = "how much the trials are assumed to differ"


@dataclass(frozen=True)
class Headline:
    tone: Literal["calm", "caution", "failed"]
    text: str


def headline(view: View) -> Headline:
    """It alarms for a material change, a failed or incomplete analysis, or inconsistency, and for nothing else."""
    if not view.estimable:
        return Headline("failed", "No comparison can be estimated from these data")
    if not view.primary.converged:
        what = "was skipped" if view.primary.status == "skipped" else "did not converge"
        return Headline("failed", f"The {view.primary_word} analysis {what}: this report has no main estimates")
    conflict = "direct and indirect evidence may disagree" if may_be_inconsistent(view) else ""
    if unsettled := _changed(view) or _untested(view):
        return Headline("caution", unsettled + (f", and {conflict}" if conflict else ""))
    failed = sum(fit.status == "failed" for fit in view.fits.values())
    if alarm := conflict or (f"{count(failed, 'supporting analysis')} did not converge" if failed else ""):
        return Headline("caution", f"{opening(alarm)}; {_settled(view)}")
    return Headline("calm", opening(_settled(view)))


def box_sentences(view: View) -> list[str]:
    run = [fit for fit in view.matrix(view.lead) if fit.status != "skipped"]
    stress = sum(fit.stress_test for fit in run)
    priors = count(len(run) - stress, "main prior") + (" and an extreme one, the stress test" if stress else "")
    dropped = dropped_priors(view)
    explanation = (
        f"The model needs an assumption, or “prior”, about how much the trials truly differ, and was run under {priors}"
        f"{f'; {dropped}' if dropped else ''}."
    )
    return list(filter(None, [explanation, tally_sentence(view, view.lead), threshold_sentence(view)]))


def _changed(view: View) -> str:
    changed, total = graded(view, view.lead, *ALARMING), len(view.pairs)
    if not changed:
        return ""
    at_least = "at least " if len(view.analyses(view.lead)) < len(view.matrix(view.lead)) else ""
    depends = "depends materially" if view.run.graded else "may depend"
    if total == 1:
        at = "" if view.scale.null in changed.values() else " at a clinical threshold"
        return f"The conclusion{at} {depends} on {ASSUMPTION}"
    return f"For {at_least}{len(changed):,} of {total:,} comparisons, the conclusion {depends} on {ASSUMPTION}"


def _untested(view: View) -> str:
    if len(view.analyses(view.lead)) < len(view.matrix(view.lead)):
        return f"The check is incomplete: {why_incomplete(view, view.lead)}"
    if len(view.main(view.lead)) == 1:
        return f"Only one {'main ' if view.stress_tests(view.lead) else ''}prior was run, so the check is incomplete"
    return ""


def _settled(view: View) -> str:
    if graded(view, view.lead, *CHANGES):
        return f"no conclusion depends materially on {ASSUMPTION}"
    if not tally(view, view.lead)["robust"]:
        which = "estimable " if len(view.estimable) < len(view.pairs) else ""
        return f"no {which}comparison shows a clear difference, under any of the assumptions tested"
    return f"no conclusion depends on {ASSUMPTION}"
