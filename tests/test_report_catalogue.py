"""`nmareport priors --out`."""

import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from nmareport.cli import main
from nmareport.priors.correlations import conditional_densities, correlation_draws
from nmareport.priors.covariance import CovariancePrior


@pytest.mark.parametrize("treatments", ["2", "10"])
def test_the_folder_has_the_table_and_both_figures(tmp_path, treatments):
    arguments = ["priors", "--prior", "tau ~ exponential(rate=2)", "--treatments", treatments, "--out", str(tmp_path)]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    for name in ("priors.csv", "tau-priors.svg", "tau-priors.png", "correlation-priors.svg", "correlation-priors.png"):
        assert str(tmp_path / name) in result.stdout
    assert pd.read_csv(tmp_path / "priors.csv", index_col="analysis")["median"]["cb-u-5"] == 2.5
    assert "own prior 1" in (tmp_path / "tau-priors.svg").read_text("utf-8")


@pytest.mark.parametrize("family", ["rw", "riw", "eq"])
def test_each_correlation_has_its_closed_form(family):
    levels = [0.05, 0.3, 0.5, 0.9]
    expected = CovariancePrior(family).correlation_quantile(levels, 10)
    for draws in correlation_draws(family, 10):
        assert np.quantile(draws, levels) == pytest.approx(expected, abs=0.01)


def test_two_high_correlations_are_as_rare_as_wang_found():
    assert (correlation_draws("riw", 10)[1:] > 0.8).all(axis=0).mean() == pytest.approx(0.026, abs=0.001)
    assert 0.8 in conditional_densities("riw", 10)
    assert 0.8 not in conditional_densities("rw", 10)


def protocol(*options):
    result = CliRunner().invoke(main, ["priors", *options])
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.partition("For the protocol:")[2].split())


def test_the_protocol_plans_what_the_analysis_does(stroke):
    text, fits = protocol("--outcome-type", "semi-objective"), stroke.fits.query("role == 'matrix'")
    others = len(fits.query("family == 'cb' and not stress_test")) - 1
    assert all(" will " in sentence for sentence in re.split(r"\. (?=[A-Z])", text))
    assert "meanlog=-3.23" in text.replace("−", "-").replace(" ", "")
    assert f"under {others} other priors" in text
    assert re.search(r"extreme prior[^.]*inverse-gamma\(0.1, 0.1\)", text)
    assert f"an arm-based model under {(fits['family'] == 'ab').sum()} covariance priors" in text


def test_the_protocol_is_in_the_measures_own_words():
    text = protocol("--measure", "md")
    assert "We will estimate mean differences" in text
    assert "if the 95% interval shows a difference" in text
    assert "divided by the within-arm SD" in text
    assert not re.search("odds|arm-based|excludes 1", text)
    assert "derived for odds ratios and borrowed for hazard ratios" in protocol("--measure", "hr")


def test_the_extreme_prior_is_not_set_apart_if_it_is_the_primary_one():
    assert "extreme" not in protocol("--primary", "cb-ig-0.1")


def test_an_unknown_primary_prior_is_refused_with_the_choices():
    result = CliRunner().invoke(main, ["priors", "--primary", "turner"])
    assert result.exit_code != 0
    assert "cb-turner" in result.stderr
