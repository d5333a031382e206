"""What a variant does to a key comparison, and whether the variants or the priors move it further."""

from collections import Counter
from typing import Literal

from nmareport.network.estimability import Pair
from nmareport.publish.numbers import Estimate
from nmareport.report.view import View
from nmareport.reviews.report.view import OutcomeView
from nmareport.sequences import grouped

# Of the conclusion at the null, under the primary prior. "unknown" is where either analysis has no estimate.
Change = Literal["reversed", "lost", "gained", "too-close", "none", "unknown"]
Mover = Literal["variants", "priors", "neither"]
DIFFERING: tuple[Change, ...] = ("reversed", "lost", "gained")
# One moves an interval further only by this share of its width, which is well beyond Monte Carlo error.
CLEAR_LEAD = 0.05


def estimate_in(view: View, pair: Pair) -> Estimate:
    return view.effect(view.run.primary, pair)


def change(main: View, variant: View, pair: Pair) -> Change:
    before, after = (view.call(view.run.primary, pair, view.scale.null) for view in (main, variant))
    if not (before and after):
        return "unknown"
    if before.call == after.call:
        return "none"
    if "spanning" not in (before.call, after.call):
        return "reversed"
    if not after.firm:
        return "too-close"
    return "lost" if after.call == "spanning" else "gained"


def changes(outcome: OutcomeView, variant: str) -> dict[Change, list[Pair]]:
    """Of the key comparisons."""
    main = outcome.baseline
    return grouped(main.run.key_pairs, lambda pair: change(main, outcome.variants[variant], pair))


def changed_pairs(outcome: OutcomeView, *kinds: Change) -> set[Pair]:
    """The key comparisons with one of these changes under any variant."""
    found = (changes(outcome, variant) for variant in outcome.variants)
    return {pair for each in found for kind in kinds for pair in each.get(kind, ())}


def across_priors(view: View, pair: Pair) -> Estimate:
    """The estimate, from the lowest end of any main prior's interval to the highest."""
    found, own = _under_main_priors(view, pair), estimate_in(view, pair)
    return Estimate(own.median, min(e.lower for e in found), max(e.upper for e in found)) if found else Estimate()


def mover(outcome: OutcomeView, pair: Pair) -> Mover | None:
    """None where it cannot be told. A variant in another measure has no common scale, and is not counted."""
    main = outcome.baseline
    alike = (view for view in outcome.variants.values() if view.scale.measure == main.scale.measure)
    own, by_prior = estimate_in(main, pair), _under_main_priors(main, pair)
    by_variant = [found for view in alike if (found := estimate_in(view, pair)).defined]
    if not (own.defined and by_variant and len(by_prior) > 1):
        return None
    lead = _furthest(own, by_variant) - _furthest(own, by_prior)
    return "neither" if abs(lead) < CLEAR_LEAD * own.width else "variants" if lead > 0 else "priors"


def movers(outcome: OutcomeView) -> Counter[Mover]:
    return Counter(found for pair in outcome.baseline.run.key_pairs if (found := mover(outcome, pair)))


def _under_main_priors(view: View, pair: Pair) -> list[Estimate]:
    return [found for analysis in view.main("cb") if (found := view.effect(analysis, pair)).defined]


def _furthest(own: Estimate, others: list[Estimate]) -> float:
    """That an end of the interval moves, on the additive scale."""
    return max(max(abs(other.lower - own.lower), abs(other.upper - own.upper)) for other in others)
