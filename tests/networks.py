"""Small networks, and look-ups into results."""

import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from nmareport.network.trials import Network
from nmareport.outcomes.binomial import CountArm as Arm

EXAMPLES = Path(__file__).parent.parent / "examples"
COMMAND = [sys.executable, "-m", "nmareport"]
ENDS = ("median", "lower", "upper")


def trials(*studies):
    """From one {treatment: (events, total)} for each study."""
    rows = [(f"S{i}", name, *counts) for i, study in enumerate(studies, 1) for name, counts in study.items()]
    return pd.DataFrame(rows, columns=["study", "treatment", "events", "total"])


def network_of(table):
    return Network(tuple(Arm(*row) for row in table.itertuples(index=False)))


def select(table, **equal):
    for column, value in equal.items():
        table = table[table[column] == value]
    return table


def effect(results, analysis, treatment, comparator, measure=None):
    """In the orientation asked for."""
    rows = select(results.effects, analysis=analysis, measure=measure or results.scale.measure)
    if len(found := select(rows, treatment=treatment, comparator=comparator)):
        return found.iloc[0]
    row = select(rows, treatment=comparator, comparator=treatment).iloc[0].copy()
    row[["mean", *ENDS]] = -row[["mean", "median", "upper", "lower"]].to_numpy()
    row[["mcse_lower", "mcse_upper"]] = row[["mcse_upper", "mcse_lower"]].to_numpy()
    return row


def errors_apart(a, b):
    """How far two summaries' medians and ends differ, in Monte Carlo standard errors of the difference."""
    return np.array([abs(a[end] - b[end]) / np.hypot(a[f"mcse_{end}"], b[f"mcse_{end}"]) for end in ENDS])


def verdicts(results, family="cb", threshold=None, column="verdict"):
    threshold = results.scale.null if threshold is None else threshold
    rows = select(results.verdicts, family=family, threshold=threshold).itertuples()
    return {frozenset((row.treatment, row.comparator)): getattr(row, column) for row in rows}


def run(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def start(*arguments, **options):
    """As from a terminal: in a process group of its own, and heeding Ctrl-C even if the tests run in the background."""
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )
