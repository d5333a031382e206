"""The data as the CINeMA web application takes them."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import sqrt
from typing import Any

import pandas as pd

from nmareport.network.own_results import own_sites
from nmareport.network.trials import Network
from nmareport.outcomes.binomial import CountArm
from nmareport.outcomes.means import MeanArm


def cinema_table(network: Network) -> pd.DataFrame:
    """CINeMA takes counts and means by arm, and all else as effects. A rating that was not given is left blank."""
    ratings = {"rob": network.risk_of_bias, "indirectness": network.indirectness}
    rows = [
        {"study": study, "id": number, **values}
        | {column: rating.levels[study] if rating else None for column, rating in ratings.items()}
        for number, (study, found) in enumerate(_values_by_study(network).items(), start=1)
        for values in found
    ]
    return pd.DataFrame(rows)


def _values_by_study(network: Network) -> dict[str, list[dict[str, object]]]:
    studies: dict[str, Sequence[Any]] = dict(network.studies)
    if isinstance(network.arms[0], CountArm) and network.measure in ("or", "rr"):
        return {name: [{"t": a.treatment, "r": a.events, "n": a.total} for a in arms] for name, arms in studies.items()}
    if all(isinstance(arm, MeanArm) and arm.total for arm in network.arms):
        return {
            name: [{"t": a.treatment, "y": a.mean, "sd": a.sd, "n": a.total} for a in arms]
            for name, arms in studies.items()
        }
    return {name: list(_effects(network, name)) for name in studies if name not in network.uninformative_studies}


def _effects(network: Network, study: str) -> Iterator[dict[str, object]]:
    arms = network.modelled.studies[study]
    sites = own_sites(network.outcome, arms)[0]
    for b, a in combinations(range(len(arms)), 2):
        effect, se = float(sites.y[a] - sites.y[b]), sqrt(1 / sites.w[a] + 1 / sites.w[b])
        yield {"t1": arms[a].treatment, "t2": arms[b].treatment, "effect": effect, "se": se}
