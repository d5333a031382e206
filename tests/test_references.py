"""Against values computed elsewhere: JAGS, and Tables 3 to 5 of Wang et al. 2020."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from networks import effect, select

from nmareport.publish.exports import exported_files

EXAMPLES = ("stroke", "smoking", "copd", "transplant")
PUBLISHED = {
    "jags-stanworth2005": {"outcome_type": "mortality", "comparison_type": "non-drug"},
    "jags-thijs2008": {"outcome_type": "semi-objective"},
    "wang-mills2009": {},
    "wang-thijs2008": {"drop_zero_event_studies": True},
    "wang-hofmeyr2009": {"drop_zero_event_studies": True},
}


def tolerances_away(results, name):
    def ours(row):
        if row.quantity in ("dbar", "pd"):
            return select(results.fits, analysis=row.analysis)[row.quantity].item()
        if row.quantity in ("tau", "sd", "risk", "correlation"):
            rows = select(results.parameters, analysis=row.analysis, parameter=row.quantity)
            names = {row.treatment, row.comparator}
            return next(getattr(r, row.statistic) for r in rows.itertuples() if {r.treatment, r.comparator} == names)
        return effect(results, row.analysis, row.treatment, row.comparator, row.quantity)[row.statistic]

    reference = pd.read_csv(Path(__file__).parent / "reference" / f"{name}.csv", keep_default_na=False)
    return np.array([abs(ours(row) - row.value) / row.tolerance for row in reference.itertuples()])


@pytest.mark.parametrize("example", EXAMPLES)
def test_examples_agree_with_jags(example, request):
    results = request.getfixturevalue(example)
    distances = tolerances_away(results, f"jags-{example}")
    assert results.fits.converged.all()
    assert (distances <= 1).mean() >= 0.97
    assert distances.max() <= 2


def test_common_and_unrelated_effects_agree_with_jags(smoking):
    assert tolerances_away(smoking, "jags-smoking-checks").max() <= 1


@pytest.mark.parametrize("reference", [*(f"jags-{name}" for name in EXAMPLES), *PUBLISHED])
def test_exported_tables_pass_the_reference_check(reference, shared, published, request, tmp_path):
    name = reference.partition("-")[2]
    results = published(name, **PUBLISHED[reference]) if reference in PUBLISHED else request.getfixturevalue(name)
    (tmp_path / "tables").mkdir()
    for file, content in exported_files(results).items():
        (tmp_path / file).write_bytes(content)
    command = [sys.executable, shared / "check_results.py", tmp_path, shared / "reference" / f"{reference}.csv"]
    check = subprocess.run(command, capture_output=True, text=True)
    assert check.returncode == 0, check.stdout + check.stderr
