"""The network coloured by risk of bias, and each key estimate's contributions by level."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from nmareport.publish.figures.labels import label_width, wrap
from nmareport.publish.figures.plotting import add_axes, add_legend, name_rows, new_figure, stacked_shares, styled
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import SMALL_TYPE, WIDTH
from nmareport.report.certainty.words import trials_by_risk
from nmareport.report.network.graph import network_graph
from nmareport.report.view import View, pair_of, versus
from nmareport.results.evidence.contributions import LevelRow

# The usual green, yellow and red, in shades that differ in lightness too, for readers who cannot tell the hues apart.
_COLOURS = {"low": "#3aa88a", "moderate": "#f0c843", "high": "#9c1c14"}
_NAMES = ("Low", "Moderate or unclear", "High")
_ROW, _TOP, _ROWS_PER_PART = 3.5, 5.5, 30


def coloured_network(view: View) -> list[Figure]:
    colours = {study: _COLOURS[level] for level, studies in trials_by_risk(view).items() for study in studies}
    legend = dict(zip(_NAMES, _COLOURS.values(), strict=True))
    return network_graph(view.network, view.treatments, colours=colours, legend=legend)


@styled()
def contribution_bars(rows: Sequence[LevelRow]) -> list[Figure]:
    return [_bars(rows[start : start + _ROWS_PER_PART]) for start in range(0, len(rows), _ROWS_PER_PART)]


def _bars(rows: Sequence[LevelRow]) -> Figure:
    names = [wrap(versus(pair_of(row)), 75, 1, SMALL_TYPE) for row in rows]
    left, height = label_width(names, SMALL_TYPE) + 3, _ROW * len(rows) + 1
    width = min(100, WIDTH - left - 4)
    figure = new_figure(_TOP + height + 9, left + width + 4)
    shares, down = Span(0, 100, "Share of the estimate (%)"), Span(len(rows) - 0.35, -0.65)
    axes = add_axes(figure, (left, _TOP, width, height), shares, down, hide="y")
    name_rows(axes, range(len(rows)), names)
    amounts = [(row.low, row.moderate, row.high) for row in rows]
    add_legend(figure, stacked_shares(axes, amounts, _NAMES, list(_COLOURS.values())))
    return figure
