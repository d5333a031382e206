"""A review as its report sees it: each outcome with its variants."""

from dataclasses import dataclass
from functools import cached_property

from nmareport.network.estimability import Pair
from nmareport.publish.sections import Caution
from nmareport.report.summary.actions import cautions
from nmareport.report.summary.headline import Headline, State, pooled_headline, states
from nmareport.report.view import View
from nmareport.reviews.changes import Variation
from nmareport.reviews.protocol import MAIN, Variant
from nmareport.reviews.results import Review


@dataclass(frozen=True, eq=False)
class OutcomeView:
    name: str
    number: int  # for anchors and files' names, which never hold users' text
    view: View
    variants: dict[str, Variation]
    failures: dict[str, str]  # why each of its other variants has no results

    @property
    def anchor(self) -> str:
        return f"outcome-{self.number}"

    @property
    def has_results(self) -> bool:
        return self.view.primary.converged and bool(self.view.estimable)

    @cached_property
    def changed_keys(self) -> set[Pair]:
        """The key comparisons that any variant changes."""
        return {change.pair for each in self.variants.values() for change in each.key_changes}

    @cached_property
    def cautions(self) -> list[Caution]:
        return cautions(self.view)

    @cached_property
    def states(self) -> set[State]:
        variants = self.variants.values()
        added: dict[State, object] = {
            "reversed": any(change.is_reversal for each in variants for change in each.key_changes),
            "varies": self.changed_keys,
            "unconverged": self.failures or not all(each.view.primary.converged for each in variants),
        }
        return states(self.view) | {state for state, applies in added.items() if applies}


class ReviewView:
    def __init__(self, review: Review) -> None:
        self.review, self.protocol = review, review.protocol
        self.outcomes = [self._outcome(name, number) for number, name in enumerate(review.outcomes, 1)]
        self.varied = [outcome for outcome in self.outcomes if outcome.variants or outcome.failures]
        self.failed_outcomes = {each.outcome: why for each, why in review.failures.items() if each.variant == MAIN}

    @property
    def headline(self) -> Headline:
        found = {outcome.name: outcome.states for outcome in self.outcomes}
        return pooled_headline({each.name: found.get(each.name, {"no-result"}) for each in self.protocol.outcomes})

    @property
    def variants(self) -> list[Variant]:
        """The planned variants that apply to an outcome which was analysed."""
        return [each for each in self.protocol.variants if any(one.name in each.settings for one in self.varied)]

    def primaries(self, variant: Variant) -> list[str]:
        """Return the labels of the primary priors under which a variant was analysed."""
        return [each.variants[variant.name].view.primary.label for each in self.varied if variant.name in each.variants]

    def _outcome(self, name: str, number: int) -> OutcomeView:
        review = self.review
        variants = {each.variant: found for each, found in review.variations.items() if each.outcome == name}
        failures = {each.variant: why for each, why in review.failures.items() if each.outcome == name}
        return OutcomeView(name, number, review.views[name], variants, failures)
