"""The one line that heads page one and the terminal."""

from dataclasses import dataclass

from nmareport.report.view import MODELS, Row, View, pair_of, rows
from nmareport.report.wording.checks import inconsistency_caution
from nmareport.words import count

_DOMINANCE = ("prior-dominated", "prior-bound", "prior-conflict")


@dataclass(frozen=True)
class Headline:
    """`tone` is "calm", "caution" or "failed"."""

    tone: str
    text: str


def headline(view: View) -> Headline:
    if not view.estimable:
        return Headline("failed", "No comparison can be estimated from these counts")
    if not view.primary.converged:
        what = "was skipped" if view.primary.status == "skipped" else "did not converge"
        return Headline("failed", f"The {view.primary_word} analysis {what}: this report has no main estimates")
    if unsettled := _unsettled(view):
        return Headline("caution", unsettled)
    others = [family for family in view.families if family not in view.deciding]
    apart = any(view.judged(family, "sensitive", "too-close", "incomplete") for family in others)
    subject = f"No {MODELS[view.lead]} conclusion" if apart else "No conclusion"
    if reservation := _reservation(view):
        return Headline("caution", f"{subject} changes, but {reservation}")
    return Headline("calm", f"{subject} depends on the prior")


def _unsettled(view: View) -> str:
    for family in view.deciding:
        if changed := view.sensitive(family):
            at_least = "at least " if view.judged(family, "incomplete") else ""
            return f"The conclusion depends on the prior{_where(view, family, changed, at_least)}"
    for family in view.deciding:
        if view.judged(family, "incomplete"):
            model = "" if family == view.lead else f"{MODELS[family]} "
            if len(view.matrix(family)) == 1 and view.priors(family):
                untested = "that model is" if model else "dependence on the prior is"
                return f"Only one {model}prior was run, so {untested} untested"
            return f"The {model}check is incomplete, so dependence on the prior cannot be ruled out"
    # One prior's interval can span 1 widely while another's only just excludes it: that is no ground for calm.
    for family in view.deciding:
        if close := view.judged(family, "too-close"):
            return f"The conclusion may depend on the prior{_where(view, family, close)}"
    return ""


def _where(view: View, family: str, verdicts: list[Row], qualifier: str = "") -> str:
    at_one = [row for row in verdicts if row.threshold == 1]
    number, total = len({pair_of(row) for row in at_one or verdicts}), len(view.comparisons)
    return "".join(
        [
            f" for {qualifier}{number:,} of {count(total, 'comparison')}" if total > 1 else "",
            "" if at_one else " at a clinical threshold",
            "" if family == view.lead else f", in the {MODELS[family]} model",
        ]
    )


def _reservation(view: View) -> str:
    def found(code: str, *parameters: str) -> bool:
        return any(view.family_of(row) in view.deciding for row in view.findings(code, *parameters))

    if inconsistency_caution(view):
        return "the network may be inconsistent"
    if not view.run.informs_tau:
        return "the data hold nothing about heterogeneity"
    if found("width-sensitive", "log_or"):
        return "interval widths depend on the prior"
    if any(found(code, "tau", "sd") for code in _DOMINANCE):
        return "the heterogeneity depends on the prior"
    leaders = rows(view.results.leaders, changed=True)
    if any(row.family in view.deciding and (row.end == "first" or not view.settings.events) for row in leaders):
        return "the ranking depends on the prior"
    if any(fit.status == "failed" and fit.family in view.deciding for fit in view.fits.values()):
        return "a check did not converge"
    return "some estimates rest on the prior for effects" if view.resting else ""
