"""A review as its report sees it: each outcome with its variants."""

from dataclasses import dataclass, replace
from functools import cached_property

from nmareport.report.view import View
from nmareport.reviews.prepare import Analysis
from nmareport.reviews.protocol import MAIN
from nmareport.reviews.results import Review


@dataclass(frozen=True, eq=False)
class OutcomeView:
    name: str
    number: int
    folder: str
    view: View
    variants: dict[str, View]
    lost: dict[str, list[str]]  # the treatments that each variant lacks, without having excluded them
    failures: dict[str, str]  # of its variants

    @property
    def anchor(self) -> str:
        return f"outcome-{self.number}"

    @property
    def is_varied(self) -> bool:
        return bool(self.variants or self.failures)

    @property
    def unchanged(self) -> list[str]:
        """The variants that were meant to leave data out, and leave out none."""
        return [
            name
            for name, view in self.variants.items()
            if view.network.arms == self.view.network.arms and _selection(view) != _selection(self.view)
        ]

    @cached_property
    def baseline(self) -> View:
        """What its variants are set beside: the main analysis, with the contrast-based model leading."""
        if self.view.lead == "cb":
            return self.view
        return View(replace(self.view.results, run=replace(self.view.run, primary=self.view.run.references["cb"])))


def _selection(view: View) -> tuple[tuple[str, ...], ...]:
    return view.settings.where, view.settings.exclude_study, view.settings.exclude_treatment


class ReviewView:
    def __init__(self, review: Review) -> None:
        self.review = review
        self.outcomes = [self._outcome(name, number) for number, name in enumerate(review.outcomes, 1)]
        self.varied = [outcome for outcome in self.outcomes if outcome.is_varied]
        self.failed_outcomes = {each.outcome: why for each, why in review.failures.items() if each.variant == MAIN}
        self.failed_variants = [each for each in review.failures if each.variant != MAIN]

    def _outcome(self, name: str, number: int) -> OutcomeView:
        review = self.review
        variants = {each.variant: View(found) for each, found in review.variants.items() if each.outcome == name}
        lost = {variant: review.lost_treatments(Analysis(name, variant)) for variant in variants}
        failures = {each.variant: why for each, why in review.failures.items() if each.outcome == name}
        return OutcomeView(
            name, number, review.protocol.folders[name], View(review.outcomes[name]), variants, lost, failures
        )
