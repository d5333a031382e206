"""The verdicts in words: the headline, a sentence for each model and threshold, and what changes a call."""

from collections import Counter
from dataclasses import dataclass

from nmareport.report.view import MODELS, Row, View, pair_of
from nmareport.report.wording.grammar import agree, capitalised, count, every, join
from nmareport.report.wording.priors import PRIOR_KINDS, name_priors

VERDICTS = {
    "robust": "robust",
    "inconclusive": "inconclusive",
    "sensitive": "sensitive",
    "too-close": "too close",
    "incomplete": "incomplete",
    "not-estimable": "not estimable",
}
_DOMINANCE = ("prior-dominated", "prior-bound", "prior-conflict")


@dataclass(frozen=True)
class Headline:
    """`tone` is "calm", "caution" or "failed"."""

    tone: str
    text: str


def headline(view: View) -> Headline:
    if not view.primary.converged:
        what = "was skipped" if view.primary.status == "skipped" else "did not converge"
        return Headline("failed", f"The {view.primary_word} analysis {what}: this report has no main estimates")
    if not view.estimable:
        return Headline("caution", "No comparison can be estimated from these counts")
    # The contrast-based model always decides; the arm-based one does too when it leads.
    deciding = [family for family in view.families if family in (view.lead, "cb")]
    for family in deciding:
        if changed := view.sensitive(family):
            at_one = [row for row in changed if row.threshold == 1]
            number = len({pair_of(row) for row in at_one or changed})
            subject = f"{number:,} of {count(len(view.comparisons), 'conclusion')}"
            subject = "The conclusion" if len(view.comparisons) == 1 else subject
            where = "" if at_one else " at a clinical threshold"
            model = "" if family == view.lead else f", in the {MODELS[family]} model"
            return Headline("caution", f"{subject} {agree(number, 'depends', 'depend')} on the prior{where}{model}")
    verdicts = {
        row.verdict
        for family in deciding
        for threshold in view.run.thresholds
        for row in view.verdicts(family, threshold).values()
    }
    if "incomplete" in verdicts:
        return Headline("caution", "The check is incomplete, so dependence on the prior cannot be ruled out")
    clearly = " clearly" if "too-close" in verdicts else ""
    other = [family for family in view.families if family not in deciding]
    unsettled = any(
        row.verdict in ("sensitive", "too-close", "incomplete")
        for family in other
        for threshold in view.run.thresholds
        for row in view.verdicts(family, threshold).values()
    )
    subject = f"No {MODELS[view.lead]} conclusion" if unsettled else "No conclusion"
    widths = [row for row in view.findings("width-sensitive", "log_or") if view.family_of(row) in deciding]
    if widths:
        return Headline("caution", f"{subject}{clearly} changes, but the width of the intervals depends on the prior")
    spread = [row for code in _DOMINANCE for row in view.findings(code, "tau", "sd") if view.family_of(row) in deciding]
    if spread or not view.run.informs_tau:
        return Headline("caution", f"{subject}{clearly} changes, but the heterogeneity depends on the prior")
    return Headline("calm", f"{subject}{clearly} depends on the prior")


def verdict_sentences(view: View) -> list[str]:
    return [verdict_sentence(view, family, threshold) for threshold in view.run.thresholds for family in view.families]


def verdict_sentence(view: View, family: str, threshold: float = 1.0) -> str:
    """As in "Of 28 comparisons, 10 show a difference under all 12 heterogeneity priors and 11 under none; ..."."""
    judged = list(view.verdicts(family, threshold).values())
    tally = Counter(row.verdict for row in judged)
    alone = len(judged) == 1

    def some(number: int, one: str, many: str) -> str:
        subject = "the one comparison" if alone else f"{number:,}" if number else "none"
        return f"{subject} {agree(number, one, many)}"

    kind, priors = PRIOR_KINDS[family], len(view.priors(family))
    unnamed = every(priors, kind)
    clauses = []
    if threshold == 1:
        none_of = f"neither {kind}" if priors == 2 else f"none of the {count(priors, kind)}"
        if tally["robust"]:
            rest = f" and {tally['inconclusive']:,} under none" if tally["inconclusive"] else ""
            clauses.append(f"{some(tally['robust'], 'shows', 'show')} a difference under {unnamed}{rest}")
        elif tally["inconclusive"]:
            clauses.append(f"{some(tally['inconclusive'], 'shows', 'show')} a difference under {none_of}")
    else:
        reference = view.reference(family)
        robust = [view.call(reference, threshold, pair_of(row))[0] for row in judged if row.verdict == "robust"]
        between = robust.count("between")
        parts = [
            (len(robust) - between, "lies beyond them", "lie beyond them"),
            (between, "lies between them", "lie between them"),
            (tally["inconclusive"], "spans at least one", "span at least one"),
        ]
        if settled := [some(*part) for part in parts if part[0]]:
            clauses.append(
                f"{join(settled)} under {unnamed}" if len(settled) == 1 else f"{join(settled)}, each under {unnamed}"
            )
    if tally["sensitive"]:
        changed = [row for row in judged if row.verdict == "sensitive"]
        clauses.append(f"{some(len(changed), 'depends', 'depend')} on the prior{_single_cause(view, changed)}")
    elif clauses and not alone and not tally["incomplete"]:
        clauses.append(f"none {'clearly ' if tally['too-close'] else ''}depends on the prior")
    if tally["too-close"]:
        clauses.append(f"{some(tally['too-close'], 'is', 'are')} too close to call")
    if tally["incomplete"]:
        clauses.append(
            f"{some(tally['incomplete'], 'has', 'have')} no verdict, because {_why_incomplete(view, family)}"
        )
    if tally["not-estimable"]:
        clauses.append(f"{some(tally['not-estimable'], 'cannot', 'cannot')} be estimated")

    opening = []
    if family != view.lead:
        opening.append(f"in the {MODELS[family]} model")
    if threshold != 1:
        opening.append(f"against the thresholds {threshold_pair(threshold, 'and')}")
    if not alone:
        opening.append(f"of {count(len(judged), 'comparison')}")
    return capitalised(", ".join([*opening, "; ".join(clauses)])) + "."


def _single_cause(view: View, changed: list[Row]) -> str:
    alone = Counter(row.changed_by for row in changed if row.changed_by and ";" not in row.changed_by)
    if not alone:
        return ""
    analysis, number = alone.most_common(1)[0]
    if len(changed) == 1:
        return f", changing only under {view.label(analysis)}"
    which = f"{number:,}" if number < len(changed) else "both" if number == 2 else "all"
    return f", {which} of them only under {view.label(analysis)}"


def _why_incomplete(view: View, family: str) -> str:
    states = Counter(fit.status for fit in view.matrix(family))
    causes = [f"{count(states['failed'], 'analysis')} did not converge"] if states["failed"] else []
    if states["skipped"]:
        causes.append(f"{count(states['skipped'], 'analysis')} {agree(states['skipped'], 'was', 'were')} skipped")
    return join(causes) or "only one prior was run"


def threshold_ends(threshold: float) -> tuple[str, str]:
    """A threshold stands for itself and its reciprocal."""
    given, reciprocal = f"{threshold:g}", f"{float(f'{1 / threshold:.3g}'):g}"
    return (given, reciprocal) if threshold < 1 else (reciprocal, given)


def threshold_pair(threshold: float, word: str) -> str:
    return "1" if threshold == 1 else f" {word} ".join(threshold_ends(threshold))


def call_words(call: str, threshold: float) -> str:
    """What an interval does, as in "spans 1"."""
    low, high = threshold_ends(threshold)
    return {
        "below": f"lies below {low}",
        "above": f"lies above {high}",
        "between": f"lies between {low} and {high}",
        "spanning": f"spans {threshold_pair(threshold, 'or')}",
    }[call]


def change_words(view: View, verdict: Row) -> str:
    """What a sensitive comparison's interval does under the priors that change its call."""
    pair = pair_of(verdict)
    changers = verdict.changed_by.split(";") if view.reference(verdict.family) and verdict.changed_by else []
    by_call: dict[str, list[str]] = {}
    for analysis in changers or [prior.id for prior in view.priors(verdict.family)]:
        by_call.setdefault(view.call(analysis, verdict.threshold, pair)[0], []).append(analysis)
    return "; ".join(
        f"{call_words(call, verdict.threshold)} under {name_priors(view, analyses)}"
        for call, analyses in by_call.items()
        if call
    )
