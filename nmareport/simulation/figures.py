"""Bias, coverage and width by prior and setting."""

from collections.abc import Mapping, Sequence
from itertools import product

from matplotlib.figure import Figure

from nmareport.publish.figures.panels import PriorPanels
from nmareport.publish.figures.plotting import intervals, points, styled, verticals
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import PlottedPrior, tint
from nmareport.simulation.performance import Performance

# Each measure's name, its factor, and the value that a perfect method would have, if there is one.
_MEASURES = {"bias": ("bias", 1, [0.0]), "coverage": ("coverage (%)", 100, [95.0]), "width": ("width", 1, [])}


@styled()
def performance_plots(settings: Mapping[str, Sequence[Performance]], priors: Sequence[PlottedPrior]) -> list[Figure]:
    """Draw a row of panels for each setting, showing one quantity under each prior. Columns share their axes."""
    panels = list(product(settings, _MEASURES))
    grid = PriorPanels(priors, [f"{setting}: {_MEASURES[measure][0]}" for setting, measure in panels], across=3, gap=6)
    every = [each for setting in settings.values() for each in setting]
    spans = {
        measure: Span.around(ideal, *([*_values(each, measure), *_average(each, measure)] for each in every))
        for measure, (_, _, ideal) in _MEASURES.items()
    }
    for index, (setting, measure) in enumerate(panels):
        axes = grid.rows(index, spans[measure])
        verticals(axes, _MEASURES[measure][2])
        for prior, performance in zip(priors, settings[setting], strict=True):
            y, look = grid.y[prior.id], prior.look
            points(axes, _values(performance, measure), y, tint(look.colour, 0.5), "|", markeredgewidth=0.5)
            intervals(axes, spans[measure], [(y, *_average(performance, measure))], look.colour, look.marker)
    return grid.figures


def _values(performance: Performance, measure: str) -> list[float]:
    return [_MEASURES[measure][1] * getattr(each.measures, measure) for each in performance.estimands]


def _average(performance: Performance, measure: str) -> tuple[float, float, float]:
    """Return the measure's mean, and the ends of its 95% Monte Carlo interval."""
    mean, error = (_MEASURES[measure][1] * getattr(performance.average, name) for name in (measure, f"{measure}_mcse"))
    return mean, mean - 1.96 * error, mean + 1.96 * error
