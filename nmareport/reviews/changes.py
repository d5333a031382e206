"""Sets a variant beside the main analysis, at no effect and at each line of the clinical thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from nmareport.network.estimability import Pair
from nmareport.publish.numbers import Estimate
from nmareport.report.view import View, reverse
from nmareport.results.calls import Side, side_of
from nmareport.reviews.treatments import lost_treatments, new_treatments


class Change(NamedTuple):
    """A line against which the primary prior's 95% interval lies otherwise in a variant than in the main analysis."""

    pair: Pair
    line: float  # on the additive scale, so 0 is no effect
    before: Side
    after: Side

    @property
    def is_reversal(self) -> bool:
        return not self.line and "spanning" not in (self.before, self.after)


def contrast_based(view: View) -> View:
    """View the results with the contrast-based model leading, since that is the only one which a variant fits."""
    if view.lead == "cb" or "cb" not in view.run.references:
        return view
    return View(replace(view.results, run=replace(view.run, primary=view.run.references["cb"])))


def estimate_in(view: View, pair: Pair) -> Estimate:
    return view.effect(view.run.primary, pair) if view.primary.converged else Estimate()


@dataclass(frozen=True, eq=False)
class Variation:
    """One variant of one outcome, with the main analysis that it is set beside."""

    main: View
    view: View

    @property
    def same_measure(self) -> bool:
        return self.view.scale.measure == self.main.scale.measure

    @property
    def thresholds(self) -> tuple[float, ...]:
        """The clinical thresholds at which the two are compared. Those of one measure mean nothing in another."""
        return self.main.clinical_thresholds if self.same_measure else ()

    @cached_property
    def compared(self) -> list[Pair]:
        """The comparisons that have an estimate in both."""
        both = (self.main, self.view)
        return [pair for pair in self.main.pairs if all(estimate_in(view, pair).defined for view in both)]

    @cached_property
    def compared_keys(self) -> list[Pair]:
        compared = set(self.compared)
        return [pair for pair in self.main.key_pairs if pair in compared]

    @cached_property
    def changes(self) -> dict[Pair, list[Change]]:
        """The changes of every comparison that has any, with that at no effect first."""
        return {pair: found for pair in self.compared if (found := list(self._changes(pair)))}

    @property
    def key_changes(self) -> list[Change]:
        return [change for pair in self.main.key_pairs for change in self.changes.get(pair, ())]

    @cached_property
    def new(self) -> dict[str, list[str]]:
        return new_treatments(self.main.network, self.view.network)

    @property
    def new_pairs(self) -> list[Pair]:
        """The key comparisons with new treatments in place of the old, and each new one against the reference."""

        def standing_for(old: str) -> list[str]:
            return [name for name in self.view.treatments if old == name or old in self.new.get(name, ())]

        pairs = [(a, b) for one, other in self.main.key_pairs for a in standing_for(one) for b in standing_for(other)]
        pairs += [pair for pair in self.view.against_reference if reverse(pair) not in pairs]
        return [pair for pair in dict.fromkeys(pairs) if self.new.keys() & set(pair) and pair[0] != pair[1]]

    @property
    def lost(self) -> list[str]:
        return lost_treatments(self.main.network, self.view.network, self.view.settings)

    @property
    def left_nothing_out(self) -> bool:
        """Whether it was meant to analyse other data, and has the same."""
        selections = {
            (each.settings.where, each.settings.exclude_study, each.settings.exclude_treatment)
            for each in (self.main, self.view)
        }
        return len(selections) > 1 and self.view.network.arms == self.main.network.arms

    def _changes(self, pair: Pair) -> Iterator[Change]:
        before, after = estimate_in(self.main, pair), estimate_in(self.view, pair)
        for line in (0.0, *(line for threshold in self.thresholds for line in self.main.scale.lines(threshold))):
            sides = side_of(before.lower, before.upper, line), side_of(after.lower, after.upper, line)
            if sides[0] != sides[1]:
                yield Change(pair, line, *sides)
