"""Bias, coverage and width by prior and setting."""

from collections.abc import Mapping, Sequence
from itertools import product

from nmareport.publish.drawing import Axis, Figure, PlottedPrior, PriorRows
from nmareport.publish.drawing.style import tint
from nmareport.simulation.performance import Performance

# Each measure's name, its factor, and the value that a perfect method would have, if there is one.
_MEASURES = {"bias": ("bias", 1, [0.0]), "coverage": ("coverage (%)", 100, [95.0]), "width": ("width", 1, [])}


def performance_plots(settings: Mapping[str, Sequence[Performance]], priors: Sequence[PlottedPrior]) -> Figure:
    """A row of panels for each named setting, from one quantity under each prior. A measure's panels share an axis."""
    rows = PriorRows(priors)
    panels = list(product(settings, _MEASURES))
    grid = rows.panels([f"{setting}: {_MEASURES[measure][0]}" for setting, measure in panels], across=3, gap=6)
    every = [each for setting in settings.values() for each in setting]
    axes = {
        measure: Axis.around(ideal, *([*_values(each, measure), *_average(each, measure)] for each in every))
        for measure, (_, _, ideal) in _MEASURES.items()
    }
    for index, (setting, measure) in enumerate(panels):
        plot = rows.plot(grid, index, axes[measure])
        plot.vertical(_MEASURES[measure][2])
        for prior, performance in zip(priors, settings[setting], strict=True):
            y, look = rows.y[prior.id], prior.look
            plot.points(_values(performance, measure), y, tint(look.colour, 0.5), "bar")
            plot.intervals([(y, *_average(performance, measure))], look.colour, look.marker)
    return grid.sheets


def _values(performance: Performance, measure: str) -> list[float]:
    return [_MEASURES[measure][1] * getattr(each.measures, measure) for each in performance.estimands]


def _average(performance: Performance, measure: str) -> tuple[float, float, float]:
    """With the ends of its 95% Monte Carlo interval."""
    mean, error = (_MEASURES[measure][1] * getattr(performance.average, name) for name in (measure, f"{measure}_mcse"))
    return mean, mean - 1.96 * error, mean + 1.96 * error
