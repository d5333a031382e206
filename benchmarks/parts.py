"""Where the CPU time of a default analysis goes, on one core, with the fit cache off.

python benchmarks/parts.py [FILE ...]
"""

import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from common import EXAMPLES, corpus, cpu_seconds, without_fit_cache

from nmareport.analysis import make_plan
from nmareport.models.matrix_fits import finish_fits, fit_matrix
from nmareport.models.node_splits import split_node
from nmareport.network.loops import splittable_pairs
from nmareport.report.write import write_report
from nmareport.results.assemble import assemble
from nmareport.results.fitted import Fitted
from nmareport.results.verdicts import analyses_to_extend
from nmareport.runtime.readiness import get_ready
from nmareport.sampling.pool import Pool
from nmareport.settings import Settings


def parts(data: Path) -> pd.Series:
    plan = make_plan(data, Settings())
    with Pool(1, plan.settings.seed) as pool, tempfile.TemporaryDirectory() as out:
        start, before = cpu_seconds(), os.times()
        first = fit_matrix(plan.network, plan.matrix, plan.checks, plan.effect_prior, pool)
        posteriors = finish_fits(first, pool, analyses_to_extend(Fitted(plan, first)))
        after = os.times()
        in_stan = after.children_user + after.children_system - before.children_user - before.children_system
        ends = {"Stan": start + in_stan, "reading and summarising draws": cpu_seconds()}
        pairs = splittable_pairs(plan.network)
        splits = tuple(split_node(plan.network, pair, plan.matrix.tau_priors, plan.effect_prior) for pair in pairs)
        ends["node-splitting"] = cpu_seconds()
        record = assemble(Fitted(plan, posteriors, splits))
        ends["tables"] = cpu_seconds()
        write_report(record, Path(out))
        ends["reports"] = cpu_seconds()
    return pd.Series(ends) - [start, *list(ends.values())[:-1]]


if __name__ == "__main__":
    without_fit_cache()
    get_ready(sampler=True, formats=["pdf"])
    files = list(map(Path, sys.argv[1:])) or [EXAMPLES / "stroke.csv", corpus() / "cipriani2018.csv"]
    print(pd.DataFrame({file.stem: parts(file) for file in files}).round(1))
