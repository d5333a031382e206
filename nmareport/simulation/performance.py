"""Bias, coverage and width over replicates, with their Monte Carlo errors (Morris et al. 2019)."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from nmareport.arrays import Floats
from nmareport.simulation.replicate import FAILED, LOWER, MEAN, UPPER
from nmareport.simulation.scenario import Scenario
from nmareport.tables.frames import frame, numbers, schema

_SETTING = schema("missing heterogeneity analysis quantity")
_MEASURES = numbers("bias bias_mcse coverage coverage_mcse width width_mcse") | schema(replicates=int, failed=int)


def performance_table(results: Mapping[Scenario, Floats]) -> pd.DataFrame:
    """From (replicate, prior, estimand, MEAN to FAILED) results: a row for each scenario, prior and estimand."""

    def blocks() -> Iterator[dict[str, Any]]:
        for scenario, setting, values, failed in _by_analysis(results):
            names = dict(
                zip(("quantity", "treatment", "comparator"), zip(*scenario.estimands, strict=True), strict=True)
            )
            yield setting | names | {"truth": list(scenario.estimands.values()), "failed": failed} | _measures(values)

    table = frame(_SETTING | schema("treatment comparator", truth=float) | _MEASURES, blocks())
    # What a model does not have, such as a risk in the contrast-based one, is not a result.
    has_none = table["analysis"].str.startswith("cb") & ~table["quantity"].isin(["log_or", "tau"])
    return table[~has_none].reset_index(drop=True)


def average_table(results: Mapping[Scenario, Floats]) -> pd.DataFrame:
    """Averaged over a quantity's treatments or pairs within each replicate, since they share its data."""

    def blocks() -> Iterator[dict[str, Any]]:
        for scenario, setting, values, failed in _by_analysis(results):
            quantities = np.array([estimand[0] for estimand in scenario.estimands])
            for quantity in dict.fromkeys(quantities.tolist()):
                chosen = {name: each[:, quantities == quantity] for name, each in values.items()}
                averages = {name: _mean(each.T)[0][:, None] for name, each in chosen.items()}
                absolute_bias = _mean(np.abs(_mean(chosen["bias"])[0])[:, None])[0]
                if np.isfinite(absolute_bias[0]) or failed:
                    yield (
                        setting
                        | {"quantity": quantity, "failed": failed, "absolute_bias": absolute_bias}
                        | _measures(averages)
                    )

    return frame(_SETTING | numbers("absolute_bias") | _MEASURES, blocks())


def _by_analysis(
    results: Mapping[Scenario, Floats],
) -> Iterator[tuple[Scenario, dict[str, str], dict[str, Floats], int]]:
    """With (replicate, estimand) errors, hits and widths, and the number of failed fits."""
    for scenario, stacked in results.items():
        truth = np.array(list(scenario.estimands.values()))
        for analysis, fits in zip(scenario.analyses, stacked.swapaxes(0, 1), strict=True):
            mean, lower, upper = fits[..., MEAN], fits[..., LOWER], fits[..., UPPER]
            covered = np.where(np.isnan(mean), np.nan, (lower <= truth) & (truth <= upper))
            setting = {"missing": scenario.missing, "heterogeneity": scenario.heterogeneity, "analysis": analysis}
            values = {"bias": mean - truth, "coverage": covered, "width": upper - lower}
            yield scenario, setting, values, int(fits[:, 0, FAILED].sum())


def _measures(values: Mapping[str, Floats]) -> dict[str, Any]:
    measures: dict[str, Any] = {"replicates": np.isfinite(values["bias"]).sum(axis=0)}
    for name, each in values.items():
        measures[name], measures[f"{name}_mcse"] = _mean(each)
    return measures


def _mean(values: Floats) -> tuple[Floats, Floats]:
    """Of each column's defined values, with its standard error."""
    table = pd.DataFrame(values)
    return table.mean().to_numpy(), table.sem().to_numpy()
