"""The node splits as forest plots."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from nmareport.publish.figures.panels import Panels
from nmareport.publish.figures.plotting import intervals, marker_key, styled, verticals
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import ACCENT, AMBER, INK
from nmareport.report.consistency.splits import Split
from nmareport.report.sensitivity.forest import effect_axis, name_effect_axis
from nmareport.report.view import View, versus

_LOOKS = {"Direct": (ACCENT, "s"), "Indirect": (AMBER, "o"), "Network": (INK, "D")}


@styled()
def split_forest(view: View, drawn: Sequence[Split]) -> list[Figure]:
    """Each panel has its own axis, because only the three intervals within it are compared."""
    if not drawn:
        return []
    titles = [versus(split.pair) + (" (they disagree)" if split.flagged else "") for split in drawn]
    grid = Panels(titles, across=4, height=8.5, gap=6, head=5.5, left=3)
    for index, split in enumerate(drawn):
        estimates = (split.direct, split.indirect, split.network)
        span = effect_axis(view, estimates)
        axes = grid.axes(index, span, Span(2.7, -0.6), hide="y")
        verticals(axes, span.shown([0]))
        for row, (estimate, look) in enumerate(zip(estimates, _LOOKS.values(), strict=True)):
            intervals(axes, span, [(row, *estimate[:3])], *look, size=1.4)
    grid.legend([marker_key(name, *look) for name, look in _LOOKS.items()])
    name_effect_axis(view, grid)
    return grid.figures
