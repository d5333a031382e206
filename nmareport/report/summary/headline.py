"""The headline and its colour. One rule serves a single analysis, a review and a batch."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from nmareport.publish.sections import Tone
from nmareport.report.consistency.words import may_be_inconsistent
from nmareport.report.sensitivity.grades import ALARMING, DIFFERING, graded
from nmareport.report.sensitivity.words import why_incomplete
from nmareport.report.view import View
from nmareport.words import count, every, join, opening

ASSUMPTION = "how much the trials are assumed to differ"
# "reversed" and "varies" are a review's: one of its variants reverses a key result, or changes one less than that.
State = Literal["no-result", "depends", "incomplete", "reversed", "conflict", "unconverged", "differs", "varies"]
# Each state's colour, and the words that name it for some outcomes or networks. The gravest comes first.
_STATES: dict[State, tuple[Tone, str]] = {
    "no-result": ("failed", "there is no result for"),
    "depends": ("caution", ""),
    "incomplete": ("caution", "the check is incomplete for"),
    "reversed": ("caution", "a variant reverses a key result for"),
    "conflict": ("caution", "direct and indirect evidence may disagree for"),
    "unconverged": ("caution", "a supporting analysis has no result for"),
    "differs": ("neutral", ""),
    "varies": ("neutral", "a variant changes a key result for"),
}
_MOST_NAMED = 3


@dataclass(frozen=True)
class Headline:
    tone: Tone
    text: str


def states(view: View) -> set[State]:
    """Return what is amiss in one analysis, which is nothing if its box is green."""
    if not (view.estimable and view.primary.converged):
        return {"no-result"}
    applies: dict[State, object] = {
        "depends": graded(view, view.lead, *ALARMING),
        "incomplete": _untested(view),
        "conflict": may_be_inconsistent(view),
        "unconverged": any(fit.status == "failed" and fit not in view.matrix(view.lead) for fit in view.fits.values()),
        "differs": set(graded(view, view.lead, *DIFFERING)) & set(view.key_pairs),
    }
    return {state for state, found in applies.items() if found}


def tone_of(found: Collection[State]) -> Tone:
    """The colour of the gravest state, or green if there is none."""
    return next((tone for state, (tone, _) in _STATES.items() if state in found), "calm")


def headline(view: View) -> Headline:
    found = states(view)
    conflict = "direct and indirect evidence may disagree" * ("conflict" in found)
    if not view.estimable:
        text = "no comparison can be estimated from these data"
    elif not view.primary.converged:
        what = "was skipped" if view.primary.status == "skipped" else "did not converge"
        text = f"the {view.primary_word} analysis {what}: this report has no main estimates"
    elif unsettled := _depending(view) or _untested(view):
        text = unsettled + (f", and {conflict}" if conflict else "")
    elif alarm := conflict or "a supporting analysis did not converge" * ("unconverged" in found):
        text = f"{alarm}; {_settled(view, found)}"
    else:
        text = _settled(view, found)
    return Headline(tone_of(found), opening(text))


def pooled_headline(parts: Mapping[str, Collection[State]], noun: str = "outcome") -> Headline:
    """The headline of several outcomes or networks, from the states of each by its name."""

    def having(state: State) -> list[str]:
        return [name for name, found in parts.items() if state in found]

    def named(names: list[str]) -> str:
        return join(names) if len(names) <= _MOST_NAMED else f"{len(names):,} of {count(len(parts), noun)}"

    found = {state for each in parts.values() for state in each}
    checked = [name for name, each in parts.items() if not {"no-result", "incomplete"} & set(each)]
    clauses = []
    if "depends" in found:
        clauses.append(f"for {named(having('depends'))}, a conclusion depends on {ASSUMPTION}")
    elif checked:
        where = every(len(parts), noun) if len(checked) == len(parts) else f"the {count(len(checked), noun)} checked"
        clauses.append(f"for {named(checked) if len(checked) == 1 else where}, {_no_dependence(found)}")
    # The headline has room for one reservation, which is the gravest.
    reservations = [
        f"{words} {named(having(state))}" for state, (_, words) in _STATES.items() if words and state in found
    ]
    return Headline(tone_of(found), opening("; ".join([*clauses, *reservations[:1]])))


def _depending(view: View) -> str:
    changed, total = graded(view, view.lead, *ALARMING), len(view.pairs)
    if not changed:
        return ""
    depends = "may depend" if graded(view, view.lead, "ungraded") else "depends"
    if total == 1:
        at = "" if view.scale.null in changed.values() else " at a clinical threshold"
        return f"the conclusion{at} {depends} on {ASSUMPTION}"
    at_least = "at least " if len(view.analyses(view.lead)) < len(view.matrix(view.lead)) else ""
    return f"for {at_least}{len(changed):,} of {total:,} comparisons, the conclusion {depends} on {ASSUMPTION}"


def _untested(view: View) -> str:
    if len(view.analyses(view.lead)) < len(view.matrix(view.lead)):
        return f"the check is incomplete: {why_incomplete(view, view.lead)}"
    if len(view.main(view.lead)) == 1:
        besides = " besides the extreme one" * bool(view.stress_tests(view.lead))
        return f"only one prior was run{besides}, so the check is incomplete"
    if not set(view.key_pairs) & set(view.estimable):
        return "no key comparison can be estimated from these data"
    return ""


def _settled(view: View, found: Collection[State]) -> str:
    if any(view.effect(each, pair).excludes_zero for pair in view.estimable for each in view.analyses(view.lead)):
        return _no_dependence(found)
    which = "estimable " if len(view.estimable) < len(view.pairs) else ""
    return f"no {which}comparison shows a clear difference, under any of the assumptions tested"


def _no_dependence(found: Collection[State]) -> str:
    return f"{'the key results depend little' if 'differs' in found else 'no key result depends'} on {ASSUMPTION}"
