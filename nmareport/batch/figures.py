"""Each prior's agreement with the reference, over all networks and against their size."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from nmareport.outcomes.scales import Scale
from nmareport.publish.drawing import Axis, Figure, Panels, PlottedPrior, family_keys
from nmareport.publish.drawing.style import DASHED


def bland_altman_plots(
    paired: pd.DataFrame, pooled: pd.DataFrame, priors: Sequence[PlottedPrior], of: str, scale: Scale
) -> Figure:
    """`of` is "median" or "width". The panels of one model share their axes."""
    grid = Panels([prior.label for prior in priors], across=4, height=20, left=12, gap=9)
    difference, mean = paired[of] - paired[f"reference_{of}"], (paired[of] + paired[f"reference_{of}"]) / 2
    limits = pooled.drop_duplicates("analysis").set_index("analysis")[[f"{of}_limit_lower", f"{of}_limit_upper"]]
    for index, prior in enumerate(priors):
        alike = [other.id for other in priors if other.model == prior.model]
        own, model = paired["analysis"] == prior.id, paired["analysis"].isin(alike)
        plot = grid.plot(index, Axis.around(mean[model]), Axis.around(difference[model], limits.loc[alike], 0))
        plot.horizontal([0])
        plot.horizontal(limits.loc[prior.id], dashes=DASHED)
        plot.points(mean[own], difference[own], prior.look.colour, prior.look.marker, 0.65, opacity=0.6)
    grid.name_axes(f"Mean of the two {of}s, on the {scale.additive_name} scale", "This prior − reference")
    return grid.sheets


def size_plots(by_network: pd.DataFrame, priors: Sequence[PlottedPrior], models: dict[str, str]) -> Figure:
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
    sizes = np.log(by_network["patients"].astype(float))
    by_size = Axis(sizes.min() - math.log(2), sizes.max() + math.log(2), logarithmic=True)
    for index, (model, name) in enumerate(panels):
        alike = [prior for prior in priors if prior.model == model]
        values = measures[name][by_network["analysis"].isin([prior.id for prior in alike])]
        plot = grid.plot(index, by_size, Axis.around(values))
        for prior in alike:
            own = by_network["analysis"] == prior.id
            plot.points(sizes[own], measures[name][own], prior.look.colour, prior.look.marker, opacity=0.7)
    grid.legend(family_keys(priors))
    grid.name_axes("Patients in the network")
    return grid.sheets
