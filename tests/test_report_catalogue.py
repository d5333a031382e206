"""`nmareport priors --out`."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from nmareport.report.correlations import conditional_densities, correlation_draws

from nmareport.cli import main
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
    expected = CovariancePrior(family).correlation(10).ppf(levels)
    for draws in correlation_draws(family, 10):
        assert np.quantile(draws, levels) == pytest.approx(expected, abs=0.01)


def test_two_high_correlations_are_as_rare_as_wang_found():
    assert (correlation_draws("riw", 10)[1:] > 0.8).all(axis=0).mean() == pytest.approx(0.026, abs=0.001)
    assert 0.8 in conditional_densities("riw", 10)
    assert 0.8 not in conditional_densities("rw", 10)
