"""How far each prior moves the estimates, and widens or narrows their intervals, on the additive scale."""

import math
from collections.abc import Iterator, Mapping

from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.sections import Caution
from nmareport.report.view import MODELS, View
from nmareport.results.agreement import AgreementRow
from nmareport.results.findings import SENSITIVE_WIDTH_RATIO
from nmareport.words import capitalised

Ratios = Mapping[str, Mapping[Pair, float]]  # by analysis


def width_ratio(view: View, family: Family, pair: Pair) -> float:
    """The ratio of a pair's widest credible interval to its narrowest, leaving out the extreme prior."""
    widths = [view.effect(analysis, pair).width for analysis in view.main(family)]
    return max(widths) / min(widths) if len(widths) > 1 else math.nan


def agreement_sentence(view: View) -> str:
    """Page one's line on how well the leading model's priors agree with the primary one."""
    primary, main = view.run.primary, view.main(view.lead)
    rows = [row for row in view.rows(AgreementRow) if row.reference == primary and row.analysis in main]
    if not rows:
        return ""
    move = max(
        abs(view.effect(row.analysis, pair).median - view.effect(primary, pair).median)
        for row in rows
        for pair in view.estimable
    )
    if not view.scale.is_ratio:
        most = f"{numbers.as_given(_rounded_up(move))} {view.unit}".rstrip()
    elif (factor := view.scale.natural(move)) < 2:
        most = f"{math.ceil(100 * (factor - 1))}%"
    else:
        most = f"a factor of {numbers.as_given(math.ceil(factor))}"
    lowest = {
        "correlation": _rounded_down([row.r_median for row in rows], 2),
        "kappa": _rounded_down([row.kappa for row in rows], 1),
    }
    measures = "; ".join(
        f"{name}\u00a0{'=' if value.startswith('1') else '≥'}\u00a0{value}" for name, value in lowest.items() if value
    )
    return f"Another prior moves an estimate by {most} at most{f' ({measures})' if measures else ''}."


def _rounded_down(values: list[float], decimals: int) -> str:
    """The least of the values that are defined, rounded down; empty if none is."""
    defined = [value for value in values if not math.isnan(value)]
    return numbers.fixed(math.floor(round(min(defined) * 10**decimals, 6)) / 10**decimals, decimals) if defined else ""


def _rounded_up(value: float) -> float:
    """Round a positive number up to one significant digit."""
    step = 10.0 ** math.floor(math.log10(value)) if value else 1
    return math.ceil(value / step) * step


def width_range(view: View, family: Family) -> str:
    """Page one's line on how far the intervals' widths vary; empty unless there are two priors to compare."""
    ratios = [width_ratio(view, family, pair) for pair in view.estimable]
    if len(view.main(family)) < 2 or not ratios:
        return ""
    times = numbers.span(numbers.fixed(min(ratios), 1), numbers.fixed(max(ratios), 1))
    scale = ", on the log scale" * view.scale.is_ratio
    return f"A comparison’s widest interval is {times} times as wide as its narrowest{scale}."


def width_cautions(view: View) -> Iterator[Caution]:
    """These warnings are minor because page one has a line of its own for the widths."""
    for family in view.families:
        if any(width_ratio(view, family, pair) >= SENSITIVE_WIDTH_RATIO for pair in view.estimable):
            model = "" if family == view.lead else f" in the {MODELS[family]} model"
            advice = "Judge imprecision on the range of intervals, not on one of them." * (family == view.lead)
            title = f"The intervals’ widths depend on the prior{model}."
            yield Caution(title, width_range(view, family), advice, "figure-widths", minor=True)


def relative_widths(view: View) -> dict[str, Ratios]:
    """For each kind of interval, every width over that under the model's reference prior."""

    def ratios(family: Family, measure: str) -> dict[str, dict[Pair, float]]:
        reference = {pair: view.effect(view.reference(family), pair, measure) for pair in view.estimable}
        widths = {pair: estimate.width for pair, estimate in reference.items() if estimate.defined}
        return {
            analysis: {pair: view.effect(analysis, pair, measure).width / width for pair, width in widths.items()}
            for analysis in view.analyses(family)
            if widths and analysis != view.reference(family)
        }

    kinds = {
        "credible intervals": {key: found for family in view.families for key, found in ratios(family, "").items()},
        "prediction intervals": ratios("cb", view.scale.predicted_measure),
    }
    return {kind: found for kind, found in kinds.items() if found}


def width_sentences(view: View, kinds: Mapping[str, Ratios]) -> Iterator[str]:
    for family in view.families:
        for kind, by_analysis in kinds.items():
            if ratios := [each for name in view.analyses(family) for each in by_analysis.get(name, {}).values()]:
                ends = (numbers.fixed(end, 2 if end < 2 else 1) for end in (min(ratios), max(ratios)))
                yield f"{capitalised(MODELS[family])} {kind} are {numbers.span(*ends)} times as wide."
