"""The verdicts in words: a sentence for each model and threshold, and what changes a call."""

from collections import Counter

from nmareport.report.view import MODELS, Row, View, pair_of
from nmareport.report.wording.priors import PRIOR_KINDS, all_priors_of, name_priors
from nmareport.words import agree, capitalised, count, every, join

VERDICTS = {
    "robust": "robust",
    "inconclusive": "inconclusive",
    "sensitive": "sensitive",
    "too-close": "too close",
    "incomplete": "incomplete",
    "not-estimable": "not estimable",
}


def verdict_sentences(view: View) -> list[str]:
    """Each model against 1, and the leading one against the clinical thresholds."""
    clinical = [verdict_sentence(view, view.lead, threshold) for threshold in view.run.thresholds[1:]]
    lead, *others = (verdict_sentence(view, family) for family in view.families)
    return [lead, *clinical, *others] if view.estimable else [lead]


def verdict_sentence(view: View, family: str, threshold: float = 1.0) -> str:
    """As in "Of 28 comparisons, 10 show a difference under all 12 heterogeneity priors and 11 under none; ..."."""
    judged = list(view.verdicts(family, threshold).values())
    tally = Counter(row.verdict for row in judged)
    total, subjects = len(judged), []

    def some(number: int, one: str, many: str) -> str:
        subjects.append(number)
        subject = every(total, "comparison") if number == total else f"{number:,}"
        return f"{subject} {agree(number, one, many)}"

    def negated(number: int, positive: str, one: str, many: str) -> str:
        clause = some(number, one, many)
        return f"none of the {total:,} comparisons {positive}" if number == total > 1 else clause

    all_priors = every(len(view.priors(family)), PRIOR_KINDS[family])
    clauses = []
    if threshold != 1:
        calls = [
            view.call(view.reference(family), threshold, pair_of(row))[0] for row in judged if row.verdict == "robust"
        ]
        parts = [
            (len(calls) - calls.count("between"), "lies wholly beyond one of them", "lie wholly beyond one of them"),
            (calls.count("between"), "lies between them", "lie between them"),
            (tally["inconclusive"], "spans at least one", "span at least one"),
        ]
        if settled := [some(*part) for part in parts if part[0]]:
            clauses.append(f"{join(settled)}{', each' if len(settled) > 1 else ''} under {all_priors}")
    elif tally["robust"]:
        rest = f" and {tally['inconclusive']:,} under none" if tally["inconclusive"] else ""
        clauses.append(f"{some(tally['robust'], 'shows', 'show')} a difference under {all_priors}{rest}")
    elif tally["inconclusive"]:
        clauses.append(f"{some(tally['inconclusive'], 'is', 'are')} inconclusive under {all_priors}")
    if changed := [row for row in judged if row.verdict == "sensitive"]:
        clauses.append(f"{some(len(changed), 'depends', 'depend')} on the prior{_single_cause(view, changed)}")
    elif threshold == 1 and clauses and total not in subjects and not tally["too-close"]:
        clauses.append("none depends on the prior")
    if tally["too-close"]:
        clauses.append(f"{some(tally['too-close'], 'is', 'are')} too close to call")
    if tally["incomplete"]:
        clause = negated(tally["incomplete"], "has a verdict", "has no verdict", "have no verdict")
        clauses.append(f"{clause}, because {_why_incomplete(view, family)}")
    if tally["not-estimable"]:
        clauses.append(negated(tally["not-estimable"], "can be estimated", *["cannot be estimated"] * 2))

    opening = []
    if family != view.lead or (family == "ab" and threshold == 1 and len(view.families) > 1):
        opening.append(f"in the {MODELS[family]} model")
    if threshold != 1:
        opening.append(f"against the thresholds {threshold_pair(threshold, 'and')}")
    if total not in subjects:
        opening.append(f"of {count(total, 'comparison')}")
    return capitalised(", ".join([*opening, "; ".join(clauses)])) + "."


def _single_cause(view: View, changed: list[Row]) -> str:
    if not view.reference(changed[0].family):
        return ""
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
    """What a comparison's interval does under the priors that differ from the reference, or else under all."""
    pair, threshold = pair_of(verdict), verdict.threshold
    own, _ = view.call(view.reference(verdict.family), threshold, pair)
    by_call: dict[str, list[str]] = {}
    for prior in view.priors(verdict.family):
        by_call.setdefault(view.call(prior.id, threshold, pair)[0], []).append(prior.id)
    if len(by_call) == 1:
        (call,) = by_call
        narrowly = ", but not firmly" if verdict.verdict == "too-close" else ""
        return f"{call_words(call, threshold)} under {all_priors_of(view, verdict.family)}{narrowly}"

    def under(analyses: list[str]) -> str:
        """Which borderline calls differ is partly chance, so they are only counted beside firm ones."""
        firm = [analysis for analysis in analyses if view.call(analysis, threshold, pair)[1]]
        if not firm:
            return f"narrowly under {name_priors(view, analyses)}"
        narrow = len(analyses) - len(firm)
        names = name_priors(view, firm, by_exception=not narrow)
        return f"under {names}" + (f", and narrowly under {count(narrow, 'other')}" if narrow else "")

    return "; ".join(f"{call_words(call, threshold)} {under(ids)}" for call, ids in by_call.items() if call != own)


def is_borderline(view: View, verdict: Row) -> bool:
    """Whether the reference prior's own call is not firm, so that it is arbitrary which priors are said to differ."""
    call, firm = view.call(view.reference(verdict.family), verdict.threshold, pair_of(verdict))
    return bool(call) and not firm
