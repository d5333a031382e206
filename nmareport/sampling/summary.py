"""Medians, intervals, Monte Carlo errors and diagnostics of weighted, autocorrelated draws."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from nmareport.arrays import Floats
from nmareport.sampling.autocorrelation import normal_scores, split_rhat, variance_of_mean

LEVELS = {"lower": 0.025, "median": 0.5, "upper": 0.975}
COLUMNS = ("mean", "median", "lower", "upper", "mcse_median", "mcse_lower", "mcse_upper")
_VALUES_AT_ONCE = 200_000  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Summary:
    """Estimates and diagnostics of some quantities. Each array is (weighting, quantity)."""

    mean: Floats
    median: Floats
    lower: Floats
    upper: Floats
    mcse_median: Floats
    mcse_lower: Floats
    mcse_upper: Floats
    p_below_null: Floats
    rhat: Floats
    ess_bulk: Floats
    ess_tail: Floats  # of the interval's two ends

    @staticmethod
    def exact(mean: Floats, median: Floats, lower: Floats, upper: Floats, p_below_null: Floats) -> "Summary":
        none, undefined = np.zeros_like(mean), np.full_like(mean, np.nan)
        return Summary(mean, median, lower, upper, none, none, none, p_below_null, undefined, undefined, undefined)

    @staticmethod
    def join(parts: Sequence["Summary"]) -> "Summary":
        return Summary(*(np.concatenate([getattr(part, f.name) for part in parts], axis=1) for f in fields(Summary)))

    def under(self, weighting: int) -> "Summary":
        """Return the summary under one weighting, with one value for each quantity."""
        return Summary(*(getattr(self, field.name)[weighting] for field in fields(Summary)))


def batches(quantities: int, draws: int) -> list[slice]:
    size = max(1, _VALUES_AT_ONCE // draws)
    return [slice(start, start + size) for start in range(0, quantities, size)]


def normalised(weights: Floats) -> Floats:
    """Scale (weighting, chain, draw) weights so that each weighting has a mean of 1."""
    return weights / np.maximum(weights.mean(axis=(1, 2), keepdims=True), np.finfo(float).tiny)


def weighted_mean(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return the mean of (quantity, chain, draw) values under normalised (chain, draw) weights, and its MCSE."""
    mean = values.reshape(len(values), -1) @ weights.ravel() / weights.size
    return mean, np.sqrt(variance_of_mean((values - mean[:, None, None]) * weights))


def summarise(values: Floats, weights: Floats) -> Summary:
    """Summarise (quantity, chain, draw) values under each of the normalised (weighting, chain, draw) weights."""
    return Summary.join([_summarise(values[batch], weights) for batch in batches(len(values), values[0].size)])


def _summarise(values: Floats, weightings: Floats) -> Summary:
    flat = values.reshape(len(values), -1)
    count = flat.shape[1]
    order = np.argsort(flat, axis=1)
    ordered = np.take_along_axis(flat, order, axis=1)
    scores = normal_scores(order)
    folded = normal_scores(np.argsort(np.abs(flat - np.median(ordered, axis=1, keepdims=True)), axis=1))
    rhat = np.maximum(split_rhat(scores.reshape(values.shape)), split_rhat(folded.reshape(values.shape)))
    rows = np.arange(len(flat))
    negative = (flat < 0).astype(np.float32)

    results: dict[str, list[Floats]] = {field.name: [] for field in fields(Summary)}
    for weighting in weightings:
        weights = weighting.ravel()
        single = weights.astype(np.float32)
        # Offsetting each row by its number makes one sorted array, searched for all rows at once.
        cumulative = (np.cumsum(weights[order] / count, axis=1) + rows[:, None]).ravel()

        def quantile(level: float | Floats, cumulative: Floats = cumulative) -> Floats:
            found = np.searchsorted(cumulative, rows + np.clip(np.nan_to_num(level), 1e-9, 1 - 1e-9))
            return ordered[rows, np.clip(found - rows * count, 0, count - 1)]

        def ess_and_error(series: Floats, single: Floats = single) -> tuple[Floats, Floats]:
            centred = series - (series @ single / len(single))[:, None]
            weighted = centred * single
            error = variance_of_mean(weighted.reshape(values.shape))
            with np.errstate(divide="ignore", invalid="ignore"):
                return np.einsum("qd,qd->q", weighted, centred) / len(single) / error, np.sqrt(error)

        ess = {}
        for name, level in LEVELS.items():
            point = quantile(level)
            ess[name], error = ess_and_error((flat <= point[:, None]).astype(np.float32))
            results[name].append(point)
            # The probability's error is turned into the quantile's. Going two errors to either side makes that less
            # noisy.
            results[f"mcse_{name}"].append((quantile(level + 2 * error) - quantile(level - 2 * error)) / 4)
        results["mean"].append(flat @ weights / count)
        results["p_below_null"].append(np.clip(negative @ weights / count, 0, 1))
        results["rhat"].append(rhat)
        results["ess_bulk"].append(ess_and_error(scores)[0])
        results["ess_tail"].append(np.minimum(ess["lower"], ess["upper"]))
    return Summary(**{name: np.array(columns, dtype=float) for name, columns in results.items()})
