"""Sentences on how the results depend on the prior, and the warnings that follow from that."""

from collections.abc import Iterator, Sequence

from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish.sections import Caution
from nmareport.report.sensitivity.grades import (
    ALARMING,
    Standing,
    assessment_of,
    changes,
    fact_words,
)
from nmareport.report.view import View, versus
from nmareport.results.verdicts import MATERIAL_TAIL
from nmareport.sequences import grouped
from nmareport.words import agree, count, join

RATING_DOWN = "consider rating down for {} in GRADE or CINeMA"
_MOST_NAMED = 2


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
        depends = "may depend" if any(each.grade == "ungraded" for each in found) else "depends"
        yield Caution(f"The conclusion {depends} on the prior for {_which(material)}.", facts, advice, "table-changes")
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
