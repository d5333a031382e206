"""Each prior's agreement with the reference, over all networks and against their size."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from nmareport.publish.drawing.labels import plain_axis
from nmareport.publish.drawing.panels import Panels
from nmareport.publish.drawing.style import GREY, PlottedPrior, family_keys, house_style, points


@house_style()
def bland_altman_plots(
    paired: pd.DataFrame, pooled: pd.DataFrame, priors: Sequence[PlottedPrior], of: str
) -> list[Figure]:
    """`of` is "median" or "width". The panels of one model share their axes."""
    grid = Panels([prior.label for prior in priors], across=4, height=20, left=12, gap=9)
    difference, mean = paired[of] - paired[f"reference_{of}"], (paired[of] + paired[f"reference_{of}"]) / 2
    for axes, prior in zip(grid.axes, priors, strict=True):
        own, model = paired["analysis"] == prior.id, paired["analysis"].str.startswith(prior.model)
        points(axes, mean[own], difference[own], prior.look, ms=1.8, alpha=0.6, rasterized=True)
        axes.update_datalim(
            [(mean[model].min(), difference[model].min()), (mean[model].max(), difference[model].max())]
        )
        axes.axhline(0, color=GREY, lw=0.5, zorder=1)
        for limit in (
            pooled.loc[pooled["analysis"] == prior.id, [f"{of}_limit_lower", f"{of}_limit_upper"]].iloc[0].dropna()
        ):
            axes.axhline(limit, color=GREY, lw=0.5, ls=(0, (3, 2)), zorder=1)
        plain_axis(axes.xaxis, 3)
        plain_axis(axes.yaxis, 3)
    grid.name_axes(f"Mean of the two {of}s, on the log odds ratio scale", "This prior − reference")
    return [sheet.figure for sheet in grid.sheets]


@house_style()
def size_plots(by_network: pd.DataFrame, priors: Sequence[PlottedPrior], models: dict[str, str]) -> list[Figure]:
    """`by_network` is the agreement table's rows for single networks, with each network's `patients`."""
    differing = by_network["only_analysis_excludes"] + by_network["only_reference_excludes"]
    measures = {
        "calls that differ (%)": 100 * differing / by_network["pairs"],
        "median width ratio": by_network["width_ratio_median"],
        "correlation of widths": by_network["r_width"],
    }
    panels = [(model, name) for model in dict.fromkeys(prior.model for prior in priors) for name in measures]
    titles = [f"{models[model].capitalize()}: {name}" for model, name in panels]
    grid = Panels(titles, across=3, height=32, left=10, gap=12, head=6)
    patients = by_network["patients"]
    for axes, (model, name) in zip(grid.axes, panels, strict=True):
        for prior in (prior for prior in priors if prior.model == model):
            own = by_network["analysis"] == prior.id
            points(axes, patients[own], measures[name][own], prior.look, alpha=0.7)
        axes.set(xscale="log", xlim=(patients.min() / 2, patients.max() * 2))
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if patients.max() < 60 * patients.min() else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
        plain_axis(axes.yaxis)
    grid.sheets[0].legend(family_keys(priors), top=0)
    grid.name_axes("Patients in the network")
    return [sheet.figure for sheet in grid.sheets]
