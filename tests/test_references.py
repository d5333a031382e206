"""Against values computed elsewhere: JAGS, quadrature, NICE's Parkinson's example and Wang et al.'s Tables 3 to 5."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from example_results import EXACT, EXAMPLES, SAMPLED, fitted, frozen
from networks import effect, select

import nmareport
from nmareport.publish.exports import exported_files

OPPOSITE = {"mean": "mean", "median": "median", "lower": "upper", "upper": "lower"}
CB = {"only": "cb"}
# Those of the examples are in reference/. These need the folder of published networks.
PUBLISHED = {
    "exact-senn2013": ("outcomes/senn2013", {"measure": "md"}),
    "exact-stowe2010-hedges": ("outcomes/stowe2010", {"measure": "smd"}),
    "exact-social-anxiety": ("outcomes/social-anxiety", {"measure": "smd"}),
    "exact-senn2013-contrasts": ("outcomes/senn2013-contrasts", {"measure": "md", "outcome_sd": 1.2}),
    "exact-linde2016-contrasts": ("outcomes/linde2016-contrasts", {"measure": "log-or"}),
    "jags-diabetes": ("outcomes/diabetes", {"measure": "hr"}),
    "jags-stanworth2005": ("corpus/stanworth2005", {"outcome_type": "mortality", "comparison_type": "non-drug"}),
    "jags-thijs2008": ("corpus/thijs2008", {"outcome_type": "semi-objective"}),
    "split-price2014": ("corpus/price2014", {"only": "cb"}),
    "evidence-certolizumab": (
        "covariates/certolizumab",
        CB | {"reference": "Placebo", "covariate": "disease_duration"},
    ),
    "evidence-statins": ("covariates/statins", CB | {"reference": "control", "covariate": "prevention"}),
    "evidence-stroke": ("examples/stroke", CB | {"reference": "VKAs"}),
    "evidence-senn2013": ("covariates/senn2013-year", {"measure": "md", "reference": "placebo", "covariate": "year"}),
    "wang-mills2009": ("corpus/mills2009", {}),
    "wang-thijs2008": ("corpus/thijs2008", {"drop_zero_event_studies": True}),
    "wang-hofmeyr2009": ("corpus/hofmeyr2009", {"drop_zero_event_studies": True}),
}


def our_value(results, row):
    if row.quantity in ("dbar", "pd"):
        return select(results.fits, analysis=row.analysis)[row.quantity].item()
    if row.quantity in ("tau", "sd", "risk", "correlation"):
        rows = select(results.parameters, analysis=row.analysis, parameter=row.quantity)
        names = {row.treatment, row.comparator}
        return next(getattr(r, row.statistic) for r in rows.itertuples() if {r.treatment, r.comparator} == names)
    if row.quantity in ("direct", "indirect", "difference"):
        rows = select(results.node_splits, analysis=row.analysis, evidence=row.quantity)
        if len(found := select(rows, treatment=row.treatment, comparator=row.comparator)):
            return found[row.statistic].item()
        return -select(rows, treatment=row.comparator, comparator=row.treatment)[OPPOSITE[row.statistic]].item()
    return effect(results, row.analysis, row.treatment, row.comparator, row.quantity)[row.statistic]


def tolerances_away(results, name):
    reference = pd.read_csv(Path(__file__).parent / "reference" / f"{name}.csv", keep_default_na=False)
    return np.array([abs(our_value(results, row) - row.value) / row.tolerance for row in reference.itertuples()])


def assert_agrees_with_sampler(results, name):
    """Both sides have Monte Carlo error, so a few values may stray."""
    distances = tolerances_away(results, name)
    assert results.fits.converged.all()
    assert (distances <= 1).mean() >= 0.97
    assert distances.max() <= 2


@pytest.mark.parametrize("example", EXACT)
def test_exact_examples_agree_with_quadrature(example):
    assert tolerances_away(fitted(example), f"exact-{example}").max() <= 1


def test_parkinson_gives_nices_table():
    """Dias et al. 2011, NICE DSU Technical Support Document 2, example 5. The margins are its simulation error."""
    results = nmareport.analyze(
        EXAMPLES / "parkinson.csv", measure="md", only="cb-rhodes", prior="tau ~ uniform(upper=5)"
    )
    tau, pramipexole = (
        select(results.parameters, analysis="cb-own-1"),
        effect(results, "cb-own-1", "Pramipexole", "Placebo"),
    )
    assert (tau["median"].item(), tau.lower.item()) == pytest.approx((0.28, 0.01), abs=0.01)
    assert tau.upper.item() == pytest.approx(1.55, abs=0.06)
    assert pramipexole["median"] == pytest.approx(-1.84, abs=0.01)
    assert (pramipexole.lower, pramipexole.upper) == pytest.approx((-2.91, -0.85), abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize("example", SAMPLED)
def test_sampled_examples_agree_with_jags(example):
    assert_agrees_with_sampler(fitted(example), f"jags-{example}")


@pytest.mark.parametrize("example", SAMPLED)
def test_frozen_examples_agree_with_jags(example):
    assert_agrees_with_sampler(frozen(example), f"jags-{example}")


@pytest.mark.stan
@pytest.mark.parametrize("example", ["stroke", "smoking"])
@pytest.mark.slow
def test_risk_ratios_agree_with_jags(example):
    assert_agrees_with_sampler(nmareport.analyze(EXAMPLES / f"{example}.csv", measure="rr"), f"jags-{example}-rr")


@pytest.mark.stan
def test_both_models_and_the_checks_agree_with_jags():
    assert_agrees_with_sampler(fitted("smoking"), "jags-smoking")
    assert tolerances_away(fitted("smoking"), "jags-smoking-checks").max() <= 1


@pytest.mark.stan
def test_node_splits_agree_with_jags():
    assert_agrees_with_sampler(nmareport.analyze(EXAMPLES / "smoking.csv", only="cb"), "split-smoking")


@pytest.mark.slow
@pytest.mark.parametrize(
    "reference", [*(f"jags-{name}" for name in SAMPLED), *(f"exact-{n}" for n in EXACT), *PUBLISHED]
)
def test_exported_tables_pass_the_reference_check(reference, shared, tmp_path):
    if reference in PUBLISHED:
        file, settings = PUBLISHED[reference]
        results = nmareport.analyze(shared / "data" / f"{file}.csv", **settings)
    else:
        results = fitted(reference.partition("-")[2])
    (tmp_path / "tables").mkdir()
    for file, content in exported_files(results).items():
        (tmp_path / file).write_bytes(content)
    command = [sys.executable, shared / "check_results.py", tmp_path, shared / "reference" / f"{reference}.csv"]
    check = subprocess.run(command, capture_output=True, text=True)
    assert check.returncode == 0, check.stdout + check.stderr
