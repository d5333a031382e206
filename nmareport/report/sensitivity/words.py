"""The verdicts in words: how many comparisons have each grade, what changes a call, and what to do about it."""

from collections import Counter
from collections.abc import Iterator

from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.report.priors.words import all_priors_of, name_priors
from nmareport.report.section import Caution
from nmareport.report.sensitivity.grades import ALARMING, CHANGES, GRADES, Grade, assess, grade, graded, tally
from nmareport.report.view import View, versus
from nmareport.results.calls import Call
from nmareport.results.verdicts import MATERIAL_TAIL
from nmareport.sequences import grouped
from nmareport.words import agree, count, every, join, opening

RATING_DOWN = "consider rating down for {} in GRADE or CINeMA"
_MOST_NAMED = 2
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


def thresholds_name(view: View) -> str:
    return f"the clinical thresholds {', and '.join(map(view.notation.threshold, view.clinical_thresholds))}"


def why_incomplete(view: View, family: Family) -> str:
    states = grouped(view.matrix(family), lambda fit: fit.status)
    failed, skipped = len(states.get("failed", [])), len(states.get("skipped", []))
    causes = [f"{count(failed, 'analysis')} did not converge"] if failed else []
    causes += [f"{count(skipped, 'analysis')} {agree(skipped, 'was', 'were')} skipped"] if skipped else []
    return join(causes) or "only one prior was run"


def material_rule(past: bool) -> str:
    """To follow "a change is material if"."""
    shows, does = ("showed", "did") if past else ("shows", "does")
    return (
        f"the 95% interval {shows} a difference under one main prior and the {1 - 2 * MATERIAL_TAIL:.0%} interval "
        f"{does} not show that difference under another"
    )


def call_words(view: View, call: Call, threshold: float) -> str:
    """What an interval does, as in "spans 1"."""
    low, high = view.notation.threshold_ends(threshold)
    return {
        "below": f"lies below {low}",
        "above": f"lies above {high}",
        "between": f"lies between {low} and {high}",
        "spanning": f"spans {view.notation.threshold(threshold, 'or')}",
    }[call]


def change_words(view: View, family: Family, pair: Pair, threshold: float) -> str:
    """What a comparison's interval does under the priors that differ from the reference, or else under all."""
    made = [each for analysis in view.analyses(family) if (each := view.call(analysis, pair, threshold))]
    by_call = grouped(made, lambda each: each.call)
    if len(by_call) == 1:
        narrowly = "" if all(each.firm for each in made) else ", but not always firmly"
        return f"{call_words(view, made[0].call, threshold)} under {all_priors_of(view, family)}{narrowly}"
    clauses = []
    for call, calls in by_call.items():
        if view.reference(family) in (each.analysis for each in calls):
            continue
        # Which borderline calls differ is partly chance, so beside firm ones they are only counted.
        firm, narrow = ([each.analysis for each in calls if each.firm == wanted] for wanted in (True, False))
        if not firm:
            under = f"narrowly under {name_priors(view, narrow)}"
        elif narrow:
            under = f"under {name_priors(view, firm, False)}, and narrowly under {count(len(narrow), 'other')}"
        else:
            under = f"under {name_priors(view, firm)}"
        clauses.append(f"{call_words(view, call, threshold)} {under}")
    main = [each for each in made if each.analysis in view.main(family)]
    if len({each.call for each in main}) == 1 and not all(each.firm for each in main):
        clauses.append("the main priors agree, but not all firmly")
    return "; ".join(clauses)


def name_pairs(pairs: list[Pair]) -> str:
    """A few by name, and more by their number."""
    return join(map(versus, pairs)) if len(pairs) <= _MOST_NAMED else count(len(pairs), "comparison")


def change_cautions(view: View) -> Iterator[Caution]:
    """A comparison is counted once, under its most urgent grade at any threshold."""
    material = graded(view, view.lead, *ALARMING)
    marginal = {pair: at for pair, at in graded(view, view.lead, "marginal").items() if pair not in material}
    stressed = {
        pair: at for pair, at in graded(view, view.lead, "stress-only").items() if pair not in material | marginal
    }
    if sum(not fit.stress_test for fit in view.matrix(view.lead)) == 1 and view.estimable:
        advice = "Analyse the data under the other priors too, before saying that no conclusion depends on this one."
        yield Caution("There is no other main prior to compare with.", "", advice, "sensitivity")
    if material:
        title = f"The conclusion depends on the prior for {_which(view, material)}."
        yield Caution(title, "", f"{_quoting(view, material)}, and {RATING_DOWN.format('imprecision')}.", "sensitivity")
    if marginal:
        advice = "Report the range of the probability, and rest no claim on an interval that only just clears the line."
        yield Caution(f"The result is borderline for {_which(view, marginal)}.", "", advice, "sensitivity")
    if stressed:
        floors = {row.analysis for row in view.findings("prior-floor", "tau")} & set(view.stress_tests(view.lead))
        why = "rules out close agreement between trials, which these data allow" if floors else "is known to be extreme"
        advice = f"Mention it, and keep the main estimates: that prior {why}."
        yield Caution(f"The stress test alone casts doubt on {_which(view, stressed)}.", "", advice, "sensitivity")


def _which(view: View, changes: dict[Pair, float]) -> str:
    """The `changes` have the first threshold at which each arises."""
    names, clinical = name_pairs(list(changes)), sum(at != view.scale.null for at in changes.values())
    if not clinical:
        return names
    return f"{names}{'' if clinical == len(changes) else f', {clinical:,} of them'} at a clinical threshold"


def _quoting(view: View, material: dict[Pair, float]) -> str:
    (pair, threshold), *others = material.items()
    found = assess(view, pair, threshold)
    worst = found.least_favourable
    if not worst.defined:
        return "Quote the range of intervals across the priors"
    if others:
        return "Quote the least favourable interval beside each estimate"
    if worst == found.estimate:
        return f"Keep to the {view.primary_word} interval, which is also the least favourable"
    return f"Quote the least favourable interval, {view.even_notation.interval(worst)}, beside the estimate"
