"""What priors on τ say before any data. These figures go out without a report, so each explains itself."""

import math
from statistics import NormalDist

import numpy as np
from matplotlib.figure import Figure

from nmareport.outcomes.scales import Scale
from nmareport.priors.catalogue import POINTS, density
from nmareport.priors.tau import TauPrior
from nmareport.publish import numbers
from nmareport.publish.figures.labels import label_width
from nmareport.publish.figures.panels import Panels
from nmareport.publish.figures.plotting import add_axes, intervals, name_rows, new_figure, styled, verticals
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import GREY, LOOKS, SMALL_TYPE
from nmareport.report.heterogeneity.figure import density_span
from nmareport.report.priors.listing import Listing
from nmareport.words import capitalised

_TAUS = np.linspace(0.002, 3, 600)  # in the outcome's unit
_CASES = {
    0.25: "The prior’s lower quartile\n(1 chance in 4 of less spread)",
    0.5: "The prior’s middle value\n(as likely more spread as less)",
    0.75: "The prior’s upper quartile\n(1 chance in 4 of more spread)",
}
_REACH = NormalDist().inv_cdf(0.975)  # 95% of the trials' true effects are within this many τ of their mean
_FURTHEST = math.log(100)  # in the outcome's unit; a wider spread is said only to be wider than this


@styled()
def tau_priors(listing: Listing) -> list[Figure]:
    scale, tau = listing.scale, listing.scale.unit * _TAUS
    grid = Panels([prior.label for prior in listing.taus], across=3, height=19, gap=7)
    for index, prior in enumerate(listing.taus):
        curve, colour = density(prior, tau), LOOKS[prior.prior_family].colour
        axes = grid.axes(index, Span(0, tau[-1]), density_span(1.45 * curve.max()), hide="y")
        axes.fill_between(tau, curve, color=colour, alpha=0.25)
        axes.plot(tau, curve, color=colour)
        lower, median, upper = map(numbers.Notation(scale).sd, prior.quantile(list(POINTS.values())))
        note = f"median {median}\n95% range {lower} to {upper}"
        axes.text(1, 1, note, transform=axes.transAxes, ha="right", va="top", size=SMALL_TYPE, color=GREY)
    unit = ", in within-arm SDs" if listing.in_unknown_unit else ""
    grid.name_axes(
        f"τ, the between-trial SD of the {scale.additive_name}{unit}. Each panel has its own vertical scale."
    )
    return grid.figures


@styled()
def implied_spread(prior: TauPrior, scale: Scale) -> list[Figure]:
    """The range of the trials' true effects about an average of no effect, at the prior's median and quartiles."""
    reaches = _REACH * prior.quantile(list(_CASES))
    furthest = min(1.15 * reaches.max(), _FURTHEST * scale.unit)
    title = capitalised(f"true {scale.name} in 95% of trials, if the average trial shows no effect")
    span, left = Span.of_effect(scale, -furthest, furthest, title), label_width(_CASES.values(), SMALL_TYPE) + 3
    figure = new_figure(45, width=150)
    axes = add_axes(figure, (left, 2, 146 - left, 34), span, Span(2.5, -0.6), hide="y")
    name_rows(axes, range(3), list(_CASES.values()))
    verticals(axes, span.shown([0]))
    rows = [(row, 0, -reach, reach) for row, reach in enumerate(reaches)]
    intervals(axes, span, rows, LOOKS[prior.prior_family].colour, marker="", width=3)
    for row, reach in enumerate(reaches):
        backing = {"facecolor": "white", "pad": 1}
        axes.text(scale.null, row - 0.2, _range_words(reach, scale), ha="center", size=SMALL_TYPE, bbox=backing)
    return [figure]


def spread_sentence(prior: TauPrior, scale: Scale) -> str:
    """Says in words what `implied_spread` draws."""
    less, middle, more = (_range_words(reach, scale) for reach in _REACH * prior.quantile(list(_CASES)))
    return (
        f"Suppose that the average trial shows no effect. At this prior’s middle value, 95% of trials have a true "
        f"{scale.name} in the range {middle}. The prior gives one chance in four to less spread than {less}, and one "
        f"in four to more than {more}."
    )


def _range_words(reach: float, scale: Scale) -> str:
    furthest = _FURTHEST * scale.unit
    low, high = (numbers.Notation(scale).value(sign * min(reach, furthest)) for sign in (-1, 1))
    return f"below {low} to above {high}" if reach > furthest else f"{low} to {high}"
