"""The priors as a list for people: what each implies before there are any data."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.matrix import Prior
from nmareport.priors.tau import TauPrior
from nmareport.priors.turner2015 import cells_2015

_POINTS = {"lower": 0.025, "median": 0.5, "upper": 0.975}


def catalogue_table(priors: Sequence[Prior], treatments: int) -> pd.DataFrame:
    """`median`, `lower` and `upper` are of tau, or of one SD.

    At the median tau, 95% of trials have an odds ratio within a factor of `spread` of the mean.
    """
    rows = []
    for prior in priors:
        row = {"analysis": prior.id, "family": prior.family, "label": prior.label, "prior": prior.description}
        implied = {name: float(prior.of_one_sd.quantile(level)) for name, level in _POINTS.items()}
        if isinstance(prior, CovariancePrior):
            implied |= {
                f"correlation_{name}": float(prior.correlation_quantile(level, treatments))
                for name, level in _POINTS.items()
            }
        else:
            implied["spread"] = _spread(prior)
        rows.append(row | implied)
    return pd.DataFrame(rows)


def catalogue_lines(priors: Sequence[Prior], treatments: int) -> list[str]:
    table = catalogue_table(priors, treatments)
    contrast_based = [["id", "prior", "median τ", "95% range", "spread"]] + [
        [
            row.analysis,
            row.prior.partition(";")[0],
            _number(row.median),
            _range(row.lower, row.upper),
            _times(row.spread),
        ]
        for row in table[table["family"] == "cb"].itertuples()
    ]
    arm_based = [["id", "prior", "median SD", "95% range", "correlation"]] + [
        [row.analysis, row.label, _number(row.median), _range(row.lower, row.upper), _correlations(row)]
        for row in table[table["family"] == "ab"].itertuples()
    ]
    turner = next(prior for prior in priors if isinstance(prior, TauPrior) and prior.id == "cb-turner")
    return [
        "Contrast-based model. τ is the between-trial SD of a log odds ratio.",
        "",
        *_aligned(contrast_based),
        "",
        *textwrap.wrap(
            f"{_SPREAD} Here cb-turner is from {turner.source}; --outcome-type and --comparison-type pick another, "
            "and --turner2015 lists 80 finer ones.",
            100,
        ),
        "",
        f"Arm-based model. Each treatment has an SD. A correlation's 95% range is for {treatments} treatments.",
        "",
        *_aligned(arm_based),
    ]


def turner_2015_lines() -> list[str]:
    lines = [
        'Turner et al. 2015, Stat Med 34:984. Give one as --prior "turner2015(outcome=..., comparison=...)".',
        _SPREAD,
    ]
    cells = cells_2015()
    priors = [cell.prior("", "") for cell in cells]
    header, *rows = _aligned(
        [["--prior", "median τ", "95% range", "spread"]]
        + [
            [cell.spec, _number(prior.quantile(0.5)), _range(*prior.quantile([0.025, 0.975])), _times(_spread(prior))]
            for cell, prior in zip(cells, priors, strict=True)
        ]
    )
    lines += ["", header]
    for outcome in dict.fromkeys(cell.outcome for cell in cells):
        lines += ["", outcome, *(row for cell, row in zip(cells, rows, strict=True) if cell.outcome == outcome)]
    return lines


_SPREAD = "Spread: at the median τ, 95% of trials have a true odds ratio within this factor of the mean one."


def _spread(prior: TauPrior) -> float:
    with np.errstate(over="ignore"):
        return float(np.exp(1.96 * prior.quantile(0.5)))


def _number(value: "float | np.ndarray") -> str:
    return (
        ">1000"
        if value > 1000
        else "<0.001"
        if value < 0.001
        else f"{value:.0f}"
        if value >= 100
        else f"{value:#.2g}".rstrip(".")
    )


def _range(lower: float, upper: float) -> str:
    return f"{_number(lower)} to {_number(upper)}"


def _correlations(row: Any) -> str:
    return f"{row.correlation_lower:.2f} to {row.correlation_upper:.2f}"


def _times(factor: float) -> str:
    return f"{factor:.2f}" if factor < 10 else _number(factor)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
