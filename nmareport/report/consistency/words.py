"""Direct against indirect evidence, in words. Finding no conflict is never said to show consistency."""

from collections.abc import Iterator

from nmareport.models.checks import UNRELATED
from nmareport.publish import numbers
from nmareport.publish.sections import Caution
from nmareport.report.certainty.words import UNGRADED, with_incoherence
from nmareport.report.consistency.splits import Split, main_tests, splits
from nmareport.report.fit.words import DIC_MARGIN, STRICTER_DIC_MARGIN, dic_gain, dic_gap
from nmareport.report.sensitivity.words import RATING_DOWN
from nmareport.report.slopes.words import p_is
from nmareport.report.view import View, versus
from nmareport.results.evidence.certainty import COHERENT_P, DOUBTFUL_P, DesignTestRow
from nmareport.results.node_splits import FLAG_LEVEL
from nmareport.words import agree, count, join

_MOST_NAMED = 3


def flagged_splits(view: View) -> list[Split]:
    return [split for split in splits(view) if split.flagged]


def fits_better_without_consistency(view: View) -> bool:
    return (dic_gain(view, UNRELATED) or 0) >= DIC_MARGIN


def may_be_inconsistent(view: View) -> bool:
    return bool(flagged_splits(view)) or fits_better_without_consistency(view)


def p_words(p: float) -> str:
    return numbers.p_value(p, lines=[FLAG_LEVEL])


def consistency_cautions(view: View) -> list[Caution]:
    if not may_be_inconsistent(view):
        return []
    names = join((versus(split.pair) for split in flagged_splits(view)), limit=_MOST_NAMED)
    advice = (
        "Before using the estimates, check the trials concerned for errors and for differences in patients or "
        f"methods, and {RATING_DOWN.format('incoherence')}."
    )
    where = f"for {names}" if names else "somewhere in the network"
    anchor = "table-node-splits" if names else "global-check"
    return [Caution(f"Direct and indirect evidence may disagree {where}.", "", advice, anchor)]


def consistency_summary(view: View, past: bool = False) -> str:
    """Says what each check found, so that no concern in the summary of findings comes as a surprise."""
    doubts = list(_other_doubts(view, past))
    sentences = list(_splits_summary(view, past, bool(doubts)))
    if fits_better_without_consistency(view):
        sentences.append(f"A model that lets them disagree {'fitted' if past else 'fits'} the network better.")
    elif any(split.tested for split in splits(view)) and not (flagged_splits(view) or doubts):
        sentences.append("Such tests have little power, so this does not show that they agree.")
    return " ".join([*sentences, *doubts])


def global_check(view: View, past: bool = False) -> str:
    """Says what the global check found. It is empty where the network leaves it nothing to check."""
    if not view.run.consistency_constraints:
        return ""
    gain = dic_gain(view, UNRELATED)
    if gain is None:
        return "The global check has no result, because a fit that it needs has none."
    fact = f"The DIC of the unrelated-mean-effects model {'was' if past else 'is'} {dic_gap(gain)} the main model’s"
    if gain >= DIC_MARGIN:
        return f"{fact}, which {'suggested' if past else 'suggests'} inconsistency."
    if gain >= STRICTER_DIC_MARGIN:
        return f"{fact}: short of the margin of {DIC_MARGIN} used here, though some use {STRICTER_DIC_MARGIN}."
    return f"{fact}, which {'did' if past else 'does'} not point to inconsistency."


def _splits_summary(view: View, past: bool, has_doubts: bool) -> Iterator[str]:
    found, can = splits(view), "could not" if past else "cannot"
    tested, flagged = sum(split.tested for split in found), flagged_splits(view)
    if not found:
        has = "had" if past else "has"
        yield f"No comparison {has} both direct and independent indirect evidence, so the two {can} be compared."
    elif not view.run.graded:
        yield "These results were stored before direct and indirect evidence were compared pair by pair."
    elif not tested:
        yield f"Direct and indirect evidence {can} be compared: on one side or the other, the data were too few."
    else:
        rest = f" ({len(found) - tested:,} more had too few data)" if tested < len(found) else ""
        result = f"{count(len(flagged), 'conflict')} {agree(len(flagged), 'was', 'were')} found"
        names = join((_conflict_words(view, split) for split in flagged), limit=_MOST_NAMED)
        compared = f"Direct and indirect evidence were compared for {count(tested, 'comparison')}{rest}"
        yield f"{compared}, and {result}{f': {names}' if names else ' in those tests' * has_doubts}."
        elsewhere = [pair for pair, tests in main_tests(view).items() if any(test.flagged for test in tests)]
        if others := [versus(pair) for pair in elsewhere if pair not in (split.pair for split in flagged)]:
            yield f"Under at least one other prior, a conflict was found for {join(others, _MOST_NAMED)}."


def _other_doubts(view: View, past: bool) -> Iterator[str]:
    """CINeMA's rules can find a concern where no split is flagged, since they take each p-value as it is."""
    unflagged = {split.pair for split in splits(view) if split.tested and not split.flagged}
    if pairs := [pair for pair in with_incoherence(view, UNGRADED, "some", "major") if pair in unflagged]:
        which = join(map(versus, pairs)) if len(pairs) <= _MOST_NAMED else count(len(pairs), "key comparison")
        yield (
            f"CINeMA’s rules, which do not adjust for the number of tests, {'pointed' if past else 'point'} to "
            f"possible incoherence for {which}."
        )
    for test in view.rows(DesignTestRow):
        if test.p <= COHERENT_P:
            verbs = ("found", "finds") if test.p <= DOUBTFUL_P else ("hinted at", "hints at")
            yield (
                f"A test of the whole network {verbs[0] if past else verbs[1]} a conflict between trials of different "
                f"sets of treatments ({p_is(test.p, (DOUBTFUL_P, COHERENT_P))})."
            )


def _conflict_words(view: View, split: Split) -> str:
    tests = main_tests(view)[split.pair]
    under = f"found under {sum(test.flagged for test in tests)} of {count(len(tests), 'prior')}"
    return f"{versus(split.pair)} (adjusted {p_is(split.p_adjusted, (FLAG_LEVEL,))}; {under})"
