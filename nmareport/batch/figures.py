"""Each prior's agreement with the reference, over all networks and against their size."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import product

import numpy as np
from matplotlib.figure import Figure

from nmareport.arrays import Floats
from nmareport.outcomes.scales import Scale
from nmareport.publish.figures.panels import Panels
from nmareport.publish.figures.plotting import family_keys, horizontals, points, styled
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import DASHED, PlottedPrior
from nmareport.results.agreement import AgreementRow

_DISAGREEMENT: dict[str, Callable[[AgreementRow], float]] = {
    "results that differ (%)": lambda row: 100 * (row.only_analysis_excludes + row.only_reference_excludes) / row.pairs,
    "median width ratio": lambda row: row.width_ratio_median,
    "correlation of widths": lambda row: row.r_width,
}


@styled()
def bland_altman_plots(
    values: Mapping[PlottedPrior, Floats], limits: Mapping[PlottedPrior, Sequence[float]], of: str, scale: Scale
) -> list[Figure]:
    """A prior's `values` have a row for itself and one for its reference. The panels of one model share their axes."""
    grid = Panels([prior.label for prior in values], across=4, height=20, left=12, gap=9)
    means = {prior: both.mean(axis=0) for prior, both in values.items()}
    differences = {prior: own - reference for prior, (own, reference) in values.items()}
    for index, prior in enumerate(values):
        alike = [other for other in values if other.model == prior.model]
        x = Span.around(*(means[other] for other in alike))
        y = Span.around(0, *(held[other] for other in alike for held in (differences, limits)))
        axes = grid.axes(index, x, y)
        horizontals(axes, [0])
        horizontals(axes, limits[prior], linestyle=DASHED)
        points(axes, means[prior], differences[prior], prior.look.colour, prior.look.marker, 0.65, alpha=0.6)
    grid.name_axes(f"Mean of the two {of}s, on the {scale.additive_name} scale", "This prior − reference")
    return grid.figures


@styled()
def size_plots(
    sized: Mapping[PlottedPrior, Sequence[tuple[float, AgreementRow]]], noun: str, models: Mapping[str, str]
) -> list[Figure]:
    """`sized` has, for each prior, every network's size with its agreement there. `noun` names what the size counts."""
    panels = list(product(dict.fromkeys(prior.model for prior in sized), _DISAGREEMENT))
    titles = [f"{models[model]}: {name}" for model, name in panels]
    grid = Panels(titles, across=3, height=32, left=10, gap=12, head=6)
    sizes = {prior: np.log([size for size, _ in networks]) for prior, networks in sized.items()}
    every = np.concatenate(list(sizes.values()))
    by_size = Span(every.min() - math.log(2), every.max() + math.log(2), logarithmic=True)
    for index, (model, name) in enumerate(panels):
        values = {
            prior: [_DISAGREEMENT[name](row) for _, row in sized[prior]] for prior in sized if prior.model == model
        }
        axes = grid.axes(index, by_size, Span.around(*values.values()))
        for prior, own in values.items():
            points(axes, np.exp(sizes[prior]), own, prior.look.colour, prior.look.marker, alpha=0.7)
    grid.legend(family_keys(list(sized)))
    grid.name_axes(f"{noun} in the network")
    return grid.figures
