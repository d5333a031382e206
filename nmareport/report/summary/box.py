"""The counts of results on page one and in the paper. Each is the length of a list, so that it can be named."""

from collections.abc import Iterator
from typing import NamedTuple

from nmareport.network.estimability import Pair
from nmareport.publish.sections import Numbered, Text
from nmareport.report.priors.words import dropped_priors
from nmareport.report.sensitivity.grades import CHANGES, DIFFERING, Grade, grade, graded
from nmareport.report.sensitivity.words import thresholds_name
from nmareport.report.trials.reliance import reliances
from nmareport.report.trials.words import in_model, resting_pairs
from nmareport.report.view import View, versus
from nmareport.words import agree, count, every, join, opening

_MOST_NAMED = 3
WHAT_A_PRIOR_IS = "The model needs an assumption, or “prior”, about how much the trials truly differ."
# What is said of one comparison and of several, in the present and in the past, and then the rest of the phrase.
_PHRASES = {
    "clear": ("shows", "show", "showed", "showed", "a difference under every prior"),
    "unclear": ("shows", "show", "showed", "showed", "no clear difference under any prior"),
    "same": ("is", "are", "was", "were", "the same under every prior"),
    "differing": ("is", "are", "was", "were", "not the same under every prior"),
    "extreme": ("differs", "differ", "differed", "differed", "only under the extreme prior"),
    "unchecked": ("is", "are", "was", "were", "not fully checked"),
    "open": ("cannot", "cannot", "could not", "could not", "be estimated"),
}
_KINDS: dict[Grade, str] = {
    "robust": "clear",
    "inconclusive": "unclear",
    "incomplete": "unchecked",
    "not-estimable": "open",
}


class KeyCounts(NamedTuple):
    """The key comparisons, by how they fare at no effect and at every clinical threshold."""

    same: list[Pair]
    differing: list[Pair]  # under any prior, the extreme one included
    unchecked: list[Pair]
    not_estimable: list[Pair]
    one_trial: list[Pair]  # these are in one of the other lists too


def key_counts(view: View) -> KeyCounts:
    changed = graded(view, view.lead, *CHANGES)

    def having(*grades: Grade) -> list[Pair]:
        return [pair for pair in view.key_pairs if pair not in changed and grade(view, view.lead, pair) in grades]

    differing, resting = [pair for pair in view.key_pairs if pair in changed], set(resting_pairs(view))
    one_trial = [pair for pair in view.key_pairs if pair in resting]
    return KeyCounts(
        having("robust", "inconclusive"), differing, having("incomplete"), having("not-estimable"), one_trial
    )


def priors_sentence(view: View) -> str:
    """The box's first words, which are the one place where the report introduces the extreme prior."""
    run = [fit for fit in view.matrix(view.lead) if fit.status != "skipped"]
    extreme, dropped = sum(fit.stress_test for fit in run), dropped_priors(view)
    return (
        f"{WHAT_A_PRIOR_IS} It was run under "
        f"{count(len(run) - extreme, 'prior')}{', and under one deliberately extreme prior' if extreme else ''}."
        f"{f' {opening(dropped)}.' if dropped else ''}"
    )


def key_sentences(view: View) -> Iterator[Text]:
    """The box's account of the key results, whose table follows it."""
    counts, total = key_counts(view), len(view.key_pairs)
    # Where only the extreme prior moves them, the box can still be green, and must say why.
    kind = "differing" if set(counts.differing) & set(graded(view, view.lead, *DIFFERING)) else "extreme"
    lists = {"same": counts.same, kind: counts.differing, "unchecked": counts.unchecked, "open": counts.not_estimable}
    is_judged = view.clinical_thresholds and (counts.same or counts.differing)
    judged = f", judged at no effect and at {thresholds_name(view)}" if is_judged else ""
    said = {each: _phrase(each, len(pairs)) for each, pairs in lists.items() if pairs}
    if len(said) == 1:
        yield [
            opening(every(total, "key result")) if total > 1 else "The key result",
            "(",
            Numbered("table", "key"),
            f") {join(said.values())}{judged}.",
        ]
    else:
        if {"same", "differing"} <= said.keys():
            said["differing"] = agree(len(counts.differing), "is not", "are not")
        parts = (f"{len(lists[each]):,} {said[each]}{_named(lists[each]) * (each == kind)}" for each in said)
        yield [f"Of the {total:,} key results (", Numbered("table", "key"), f"){judged}, {join(parts)}."]
        if len(counts.differing) > _MOST_NAMED:
            yield [Numbered("table", "changes"), "lists those that differ."]
    if resting := counts.one_trial:
        subject = "It" if total == 1 else opening(count(len(resting), "key result"))
        on = f"on one trial{in_model(view)}"
        which: Text = [f"{on}{_named(resting) * (total > 1)}."]
        if len(resting) > _MOST_NAMED:
            which = [f"{on} (", Numbered("table", "reliance"), ")."]
        elif resting == counts.differing and list(said)[-1] == kind and len(said) > 1:
            subject, which = agree(len(resting), "That one also", f"Those {len(resting)} also"), f"{on}."
        yield [subject, agree(len(resting), "rests", "each rest"), which]
        if more := sum(bool(each.lost) for each in reliances(view).values()) - len(resting):
            yield f"At a threshold, so {agree(more, 'does', 'do')} {more:,} more."


def comparisons_by_kind(view: View) -> dict[str, list[Pair]]:
    """All the comparisons at no effect, under the keys of `_PHRASES`. A kind that has none is left out."""
    found: dict[str, list[Pair]] = {kind: [] for kind in _PHRASES}
    for pair in view.pairs:
        found[_KINDS.get(grade(view, view.lead, pair), "differing")].append(pair)
    return {kind: pairs for kind, pairs in found.items() if pairs}


def comparisons_sentence(view: View, past: bool = False) -> str:
    """Count all the comparisons at no effect. Those that differ are one count, which a seed is unlikely to change."""
    found, total = comparisons_by_kind(view), len(view.pairs)
    if list(found) == ["unclear"]:
        return f"None of the {total:,} comparisons {'showed' if past else 'shows'} a clear difference under any prior."
    if list(found) == ["open"]:
        return f"None of the {total:,} comparisons {'could' if past else 'can'} be estimated."
    if len(found) == 1:
        return opening(f"{every(total, 'comparison')} {_phrase(next(iter(found)), total, past)}.")
    judged = ", judged at no effect" * bool(view.clinical_thresholds)
    parts = (f"{len(pairs):,} {_phrase(kind, len(pairs), past)}" for kind, pairs in found.items())
    return f"Of all {total:,} comparisons{judged}, {join(parts)}."


def other_clear_pairs(view: View) -> list[Pair]:
    """The comparisons that show a difference under every prior, and are not key ones."""
    return [pair for pair in comparisons_by_kind(view).get("clear", []) if pair not in view.key_pairs]


def _phrase(kind: str, number: int, past: bool = False) -> str:
    words = _PHRASES[kind]
    return f"{words[2 * past + (number > 1)]} {words[-1]}"


def _named(pairs: list[Pair]) -> str:
    return f" ({join(map(versus, pairs))})" if len(pairs) <= _MOST_NAMED else ""
