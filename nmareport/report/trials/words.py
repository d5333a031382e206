"""The sentences on results that rest on one trial, and on trials that the others do not predict."""

from collections.abc import Callable

from nmareport.network.estimability import Pair
from nmareport.network.graph import connected_parts
from nmareport.publish import numbers
from nmareport.publish.sections import Caution
from nmareport.report.trials.reliance import Reliance, reliances
from nmareport.report.view import View, estimate_of, pair_of, versus
from nmareport.results.evidence.influence import LEAST_PROBABILITY, OUTLIER_LEVEL, OutlierRow, RelianceRow
from nmareport.words import agree, capitalised, count, join

LOOSER = f"{2 * LEAST_PROBABILITY - 1:.0%}"  # the interval by which a result is judged once a trial is left out
_MOST_NAMED, _MOST_IN_PAPER = 2, 4


def basis(view: View) -> str:
    """Names the analysis from which the checks of trials, slopes and certainty start."""
    return f"the contrast-based model under {view.label(view.run.consistency_baseline)}"


def in_model(*views: View) -> str:
    """Words that name the model of these checks, if it is not the primary one."""
    return "" if all(view.lead == "cb" for view in views) else " in the contrast-based model"


def reliance_legend(*views: View) -> str:
    subject = f"A difference{in_model(*views)}"
    return f"{subject} rests on a trial if without it there is no estimate, or no difference even at {LOOSER}."


def trial_name(study: str) -> str:
    """A trial that has only a number would be taken for a count in a sentence."""
    return f"trial {study}" if study.isdigit() else study


def rests_on(view: View, pair: Pair) -> str:
    """A table's cell that says on which trials a key result rests. It is empty if there is no clear result."""
    if not (found := reliances(view).get(pair)):
        return ""
    at_null = found.lost.get(view.scale.null, [])
    first = _trials(view, found, at_null) if at_null else "No single trial" * found.estimate.excludes_zero
    lines = {line: rows for line, rows in found.lost.items() if line != view.scale.null}
    if at_null or not lines:
        return first
    line, rows = next(iter(lines.items()))
    at_line = f"at {line_name(view, line)}: {_trials(view, found, rows)}"
    return f"{first}; {at_line}" if first else capitalised(at_line)


def resting_pairs(view: View) -> list[Pair]:
    """The key comparisons whose clear difference rests on one trial."""
    return [pair for pair, found in reliances(view).items() if view.scale.null in found.lost]


def line_name(view: View, line: float) -> str:
    """No effect, a threshold or a threshold's mirror image, as the rest of the report writes it."""
    names = (
        each
        for threshold in view.run.thresholds
        for each in zip(view.scale.mirrored(threshold), view.notation.threshold_ends(threshold), strict=True)
    )
    return min(names, key=lambda each: abs(each[0] - line))[1]


def reliance_sentence(view: View, past: bool = False) -> str:
    """Counts the key comparisons with a clear difference, and those of them that rest on one trial."""
    clear, resting = sum(found.estimate.excludes_zero for found in reliances(view).values()), len(resting_pairs(view))
    if not clear:
        return ""
    under = f"Under the {view.primary_word} prior" if view.lead == "cb" else f"In {basis(view)}"
    if clear == 1:
        verb = ("rested" if past else "rests") if resting else f"{'did' if past else 'does'} not rest"
        return f"{under}, the one clear difference among the key comparisons {verb} on a single trial"
    verb = "rested" if past else agree(resting, "rests", "rest")
    none = "neither" if clear == 2 else "none"
    share = f"{resting or none} of the {clear:,} clear differences among the key comparisons"
    return f"{under}, {share} {verb} on a single trial"


def outliers(view: View) -> list[OutlierRow]:
    """The trials that the others do not predict, the most surprising first."""
    return sorted((row for row in view.rows(OutlierRow) if row.flagged), key=lambda row: row.p)


def arm_counts(view: View, row: OutlierRow) -> str:
    """As in "160 of 293 against 12 of 293". It is empty unless the arms count patients with an event."""
    arms = {arm.treatment: arm for arm in view.network.studies[row.study]}
    if any(arm.risk is None for arm in arms.values()):
        return ""
    tallies = (arms[name].tallies for name in pair_of(row))
    return " against ".join(f"{numbers.whole(each['event'])} of {numbers.whole(each['patient'])}" for each in tallies)


def outlier_sentence(view: View, past: bool = False) -> str:
    checked, found = len(view.rows(OutlierRow)), outliers(view)
    if not checked:
        return "" if past else "No trial’s result can be predicted from the others, so none was checked in that way."
    if found:
        return _unpredicted([trial_name(row.study) for row in found], _MOST_IN_PAPER, past)
    verb = "was" if past else "is"
    if checked == 1:
        return f"The one trial that could be checked {verb} not at odds with what the others predict."
    none = "Neither of the 2" if checked == 2 else f"None of the {checked:,}"
    return f"{none} trials that could be checked {verb} at odds with what the others predict."


def cautions(view: View) -> list[Caution]:
    if not (found := outliers(view)):
        return []
    names = [trial_name(row.study) + (f" ({counts})" if (counts := arm_counts(view, row)) else "") for row in found]
    facts = "Such a result can be real, but it often comes from swapped arms or a mistyped number."
    advice = f"Check {agree(len(found), 'this trial against its paper', 'these trials against their papers')}."
    return [Caution(_unpredicted(names, _MOST_NAMED), facts, advice, "table-outliers")]


def methods(view: View, cite: Callable[[str], str]) -> list[str]:
    """The paper's sentences. Every run gives as many, so that a review can say once what its outcomes share."""
    checked, how = bool(reliances(view)), "" if view.run.exact else " (approximately, by expectation propagation)"
    return [
        f"we left out each trial in turn{in_model(view)} and estimated the effects and τ again{how}, taking a clear "
        f"result to rest on one trial if without it there was no estimate or the {LOOSER} interval no longer showed it."
        * checked,
        f"we took a trial to be at odds with the others if the predictive p-value of its results, multiplied by the "
        f"number of trials, was below {OUTLIER_LEVEL}." * bool(view.rows(OutlierRow)),
    ]


def results(view: View) -> list[str]:
    resting = [reliances(view)[pair] for pair in resting_pairs(view)]
    named = [_without(view, found) for found in resting[:_MOST_IN_PAPER]]
    if len(resting) > len(named):
        named.append(f"and {count(len(resting) - len(named), 'other')}, which the supplement lists")
    counted = reliance_sentence(view, past=True)
    listed = f": {'; '.join(named)}" if named else ""
    return [counted and f"{counted}{listed}.", outlier_sentence(view, past=True)]


def _unpredicted(names: list[str], limit: int, past: bool = False) -> str:
    results = agree(len(names), "result", "results")
    return f"The other trials {'did' if past else 'do'} not predict the {results} of {join(names, limit)}."


def _trials(view: View, found: Reliance, rows: list[RelianceRow]) -> str:
    names = [trial_name(row.study) for row in rows]
    if len(rows) > 1:
        return f"Each of {join(names) if len(rows) <= _MOST_NAMED else count(len(rows), 'trial')}"
    (row,), (name,) = rows, names
    if not row.only_link:
        return name
    if found.is_only_source(row.study):
        return f"{name} alone"
    # Other trials may link the two treatments, and still give no estimate because of their zero cells.
    others = ([arm.treatment for arm in arms] for study, arms in view.network.studies.items() if study != row.study)
    is_linked = any(set(found.pair) <= part for part in connected_parts(others))
    return name if is_linked else f"{name}, the only link"


def _without(view: View, found: Reliance) -> str:
    first, *others = found.lost[view.scale.null]
    left = "no estimate" if first.only_link else view.quote(estimate_of(first))
    also = join((trial_name(row.study) for row in others), _MOST_NAMED, "or")
    more = also and f"; it was also lost without {also}"
    return f"{versus(found.pair)} (without {trial_name(first.study)}, {left}{more})"
