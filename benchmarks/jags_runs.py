"""Runs a model of benchmarks/jags through rjags. Rscript, with rjags, must be on the PATH."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from nmareport.network.trials import Network

FOLDER = Path(__file__).parent / "jags"
BINOMIAL = "logit(p[k, j]) <- eta[k, j]; r[k, j] ~ dbin(p[k, j], n[k, j])"
NORMAL = "r[k, j] ~ dnorm(eta[k, j], n[k, j])"


def model_text(name: str, prior: str = "", likelihood: str = BINOMIAL) -> str:
    return (FOLDER / f"{name}.bug").read_text().replace("PRIOR", prior).replace("LIKELIHOOD", likelihood)


def arms_table(network: Network) -> pd.DataFrame:
    """`r` and `n` are an arm's events and total, or its mean and that mean's precision in the outcome's unit."""
    unit = network.outcome.unit(network.arms)

    def data(arm: Any) -> tuple[float, float]:
        return (arm.mean / unit, (unit / arm.se) ** 2) if network.outcome.exact else (arm.events, arm.total)

    number = {name: index for index, name in enumerate(network.treatments, start=1)}
    rows = [
        (k, j, number[arm.treatment], *data(arm))
        for k, arms in enumerate(network.studies.values(), start=1)
        for j, arm in enumerate(sorted(arms, key=lambda arm: number[arm.treatment]), start=1)
    ]
    return pd.DataFrame(rows, columns=list("kjtrn"))


def run_jags(model: str, network: Network, draws: int, *variables: str) -> tuple[pd.DataFrame, float, float]:
    """The draws, and the CPU seconds of starting and of sampling."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.bug").write_text(model)
        arms_table(network).to_csv(Path(folder, "arms.csv"), index=False)
        seconds = subprocess.check_output(["Rscript", FOLDER / "run.R", folder, str(draws), *variables], text=True)
        starting, sampling = map(float, seconds.split())
        return pd.read_csv(Path(folder, "draws.csv")), starting, sampling
