"""Sentences on how the results depend on the prior, and the warnings that follow from that."""

from collections import Counter
from collections.abc import Iterator, Sequence

from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish.sections import Caution
from nmareport.report.priors.words import dropped_priors
from nmareport.report.sensitivity.grades import (
    ALARMING,
    CHANGES,
    GRADES,
    Grade,
    Standing,
    assessment_of,
    changes,
    fact_words,
    grade,
    tally,
)
from nmareport.report.view import View, versus
from nmareport.results.calls import Call
from nmareport.results.verdicts import MATERIAL_TAIL
from nmareport.sequences import grouped
from nmareport.words import agree, capitalised, count, every, join, opening

RATING_DOWN = "consider rating down for {} in GRADE or CINeMA"
_MOST_NAMED = 2


def priors_sentence(view: View) -> str:
    """Says on page one what a prior is, and under how many the model was fitted."""
    run = [fit for fit in view.matrix(view.lead) if fit.status != "skipped"]
    extreme = sum(fit.stress_test for fit in run)
    dropped = dropped_priors(view)
    return (
        "The model needs an assumption, or “prior”, about how much the trials truly differ. It was fitted under "
        + count(len(run) - extreme, "prior")
        + (", and under one deliberately extreme prior that is counted apart." if extreme else ".")
        + (f" {capitalised(dropped)}." if dropped else "")
    )


def thresholds_name(view: View) -> str:
    return f"the clinical thresholds {', and '.join(map(view.notation.threshold, view.clinical_thresholds))}"


def why_incomplete(view: View, family: Family) -> str:
    states = grouped(view.matrix(family), lambda fit: fit.status)
    failed, skipped = len(states.get("failed", [])), len(states.get("skipped", []))
    causes = [f"{count(failed, 'analysis')} did not converge"] if failed else []
    causes += [f"{count(skipped, 'analysis')} {agree(skipped, 'was', 'were')} skipped"] if skipped else []
    return join(causes) or "only one prior was run"


def material_rule(past: bool) -> str:
    """Gives the rule for a material change, to follow "a conclusion depends on the prior if"."""
    shows, does = ("showed", "did") if past else ("shows", "does")
    return (
        f"the 95% interval {shows} a difference under one prior, and even the {1 - 2 * MATERIAL_TAIL:.0%} interval "
        f"{does} not show it under another"
    )


def name_pairs(pairs: Sequence[Pair]) -> str:
    """Names a few comparisons, and gives the number of more."""
    return join(map(versus, pairs)) if len(pairs) <= _MOST_NAMED else count(len(pairs), "comparison")


def change_cautions(view: View) -> Iterator[Caution]:
    """Warns of the leading model's changes. A comparison is counted once, however many lines it changes at."""
    found = changes(view, view.lead)
    material = grouped((each for each in found if each.grade in ALARMING), lambda each: each.pair)
    if sum(not fit.stress_test for fit in view.matrix(view.lead)) == 1 and view.estimable:
        advice = "Analyse the data under the other priors too, before saying that no conclusion depends on this one."
        title = (
            f"There is no other prior to compare with{', but the extreme one' * bool(view.stress_tests(view.lead))}."
        )
        yield Caution(title, "", advice, "sensitivity")
    if material:
        named = material.items() if len(material) <= _MOST_NAMED else ()
        facts = [f"{versus(pair)}: {'; '.join(fact_words(view, [one]) for one in each)}." for pair, each in named]
        advice = f"{_quoting(view, found[0], len(material))}, and {RATING_DOWN.format('imprecision')}."
        yield Caution(f"The conclusion depends on the prior for {_which(material)}.", facts, advice, "table-changes")
    if slight := grouped((each for each in found if each.pair not in material), lambda each: each.pair):
        advice = "Report the most cautious interval too, and rest no claim on an interval that only just clears a line."
        title = f"The result is not the same under every prior for {_which(slight, other=bool(material))}."
        yield Caution(title, "", advice, "table-changes", minor=True)


def _which(by_pair: dict[Pair, list[Standing]], other: bool = False) -> str:
    """Names the comparisons, and says how many of them change only at a clinical threshold."""
    names = count(len(by_pair), "other comparison") if other else name_pairs(list(by_pair))
    clinical = sum(all(standing.line for standing in each) for each in by_pair.values())
    if not clinical:
        return names
    return f"{names}{'' if clinical == len(by_pair) else f', {clinical:,} of them'} at a clinical threshold"


def _quoting(view: View, first: Standing, comparisons: int) -> str:
    found = assessment_of(view, [first])
    if not found.most_cautious.defined:
        return "Quote the range of intervals across the priors"
    if comparisons > 1:
        return "Quote the most cautious interval beside each estimate"
    if found.most_cautious == found.estimate:
        return f"Keep to the {view.primary_word} interval, which is also the most cautious"
    return f"Quote the most cautious interval, {view.notation.interval(found.most_cautious)}, beside the estimate"


# TEMPORARY, from here on
# What is said of a comparison with each grade.
_PREDICATES: dict[Grade, tuple[str, str]] = {
    "robust": ("show", "a difference under every prior"),
    "inconclusive": ("show", "no clear difference under any prior"),
    "material": ("change", "materially"),
    "ungraded": ("change", "(or nearly so)"),
    "marginal": ("be", "borderline (a marginal change)"),
    "stress-only": ("be", "in doubt only in the stress test"),
    "incomplete": ("have", "no verdict"),
    "not-estimable": ("cannot", "be estimated"),
}
# For one and for many, in the present and in the past.
_VERBS = {
    "show": (("shows", "show"), ("showed", "showed")),
    "change": (("changes", "change"), ("changed", "changed")),
    "be": (("is", "are"), ("was", "were")),
    "have": (("has", "have"), ("had", "had")),
    "cannot": (("cannot", "cannot"), ("could not", "could not")),
}


def predicate(each: Grade, number: int, past: bool = False) -> str:
    verb, rest = _PREDICATES[each]
    return f"{agree(number, *_VERBS[verb][past])} {rest}"


def tally_sentence(view: View, family: Family, past: bool = False) -> str:
    """At the null. The counts add up to all the comparisons."""
    counts, total = tally(view, family), len(view.pairs)
    said = {each: predicate(each, counts[each], past) for each in _PREDICATES if counts[each]}
    if "incomplete" in said:
        said["incomplete"] += f" ({why_incomplete(view, family)})"
    if counts["inconclusive"] == total > 1:
        return f"None of the {total:,} comparisons {'showed' if past else 'shows'} a clear difference under any prior."
    if counts["not-estimable"] == total > 1:
        return f"None of the {total:,} comparisons {'could' if past else 'can'} be estimated."
    if len(said) == 1:
        return opening(f"{every(total, 'comparison')} {join(said.values())}.")
    return f"Of all {count(total, 'comparison')}, {join(f'{counts[each]:,} {said[each]}' for each in said)}."


def threshold_sentence(view: View, past: bool = False) -> str:
    """What the clinical thresholds add to the material changes at the null; empty if there are no such thresholds."""
    if not (view.clinical_thresholds and view.estimable):
        return ""
    others = [pair for pair in view.pairs if grade(view, view.lead, pair) not in ALARMING]
    worst = Counter(
        min((grade(view, view.lead, pair, each) for each in view.clinical_thresholds), key=GRADES.index)
        for pair in others
    )
    noun = "other comparison" if len(others) < len(view.pairs) else "comparison"
    found = [each for each in (*CHANGES, "incomplete") if worst[each]]
    clauses = [
        f"{f'{worst[each]:,}' if index else count(worst[each], noun)} {predicate(each, worst[each], past)}"
        for index, each in enumerate(found)
    ]
    nothing = f"no {noun} {'changed' if past else 'changes'}"
    return f"At {thresholds_name(view)}, {join(clauses) or nothing}." if others else ""


def call_words(view: View, call: Call, threshold: float) -> str:
    """What an interval does, as in "spans 1"."""
    low, high = view.notation.threshold_ends(threshold)
    return {
        "below": f"lies below {low}",
        "above": f"lies above {high}",
        "between": f"lies between {low} and {high}",
        "spanning": f"spans {view.notation.threshold(threshold, 'or')}",
    }[call]
