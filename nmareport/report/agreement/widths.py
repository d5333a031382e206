"""How much wider or narrower each prior makes the intervals. Widths are on the additive scale."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.drawing import Axis, Figure, PriorRows
from nmareport.report.section import Caution
from nmareport.report.sensitivity.words import name_pairs
from nmareport.report.view import MODELS, View, versus
from nmareport.results.findings import SENSITIVE_WIDTH_RATIO
from nmareport.words import capitalised

Ratios = Mapping[str, Mapping[Pair, float]]  # by analysis


def width_ratio(view: View, family: Family, pair: Pair) -> float:
    """Of the widest credible interval to the narrowest, among the main priors."""
    widths = [view.effect(analysis, pair).width for analysis in view.main(family)]
    return max(widths) / min(widths) if len(widths) > 1 else math.nan


def width_cautions(view: View) -> Iterator[Caution]:
    for family in view.families:
        ratios = {pair: width_ratio(view, family, pair) for pair in view.estimable}
        if not (varying := [pair for pair, ratio in ratios.items() if ratio >= SENSITIVE_WIDTH_RATIO]):
            continue
        most, leading = max(varying, key=ratios.__getitem__), family == view.lead
        times = numbers.fixed(ratios[most], 1)
        facts = f"For {versus(most)}, the widest among the main priors is {times} times the narrowest."
        if len(varying) > 1:
            facts += f" For the rest, that ratio is at least {SENSITIVE_WIDTH_RATIO}."
        yield Caution(
            f"The interval’s width depends on the prior for {name_pairs(varying)}"
            f"{'' if leading else f' in the {MODELS[family]} model'}.",
            facts,
            "Judge imprecision on the range of intervals, not on one of them.",
            "agreement",
            minor=not (leading and set(varying) & set(view.run.key_pairs)),
        )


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


def width_plots(view: View, kinds: Mapping[str, Ratios]) -> Figure:
    if not kinds:
        return []
    rows = PriorRows(view.priors(*filter(view.reference, view.families)))
    grid = rows.panels([capitalised(kind) for kind in kinds], across=2, gap=7)
    for index, by_analysis in enumerate(kinds.values()):
        logs = {analysis: np.log(list(ratios.values())) for analysis, ratios in by_analysis.items()}
        plot = rows.plot(grid, index, Axis.around([-0.1, 0.1], *logs.values(), logarithmic=True))
        plot.vertical([0])
        for prior in (prior for prior in rows.priors if prior.id in logs):
            opacity = max(0.3, min(1.0, 2.5 / math.sqrt(len(logs[prior.id]))))
            plot.points(logs[prior.id], rows.y[prior.id], prior.look.colour, prior.look.marker, opacity=opacity)
    grid.name_axes("Width over the width under the reference prior (log scale)", sides=("narrower", "wider"))
    return grid.sheets
