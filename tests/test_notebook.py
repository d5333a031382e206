"""What a notebook gets from results: draws, figures and a display."""

from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from example_results import EXAMPLES, fitted
from matplotlib.figure import Figure
from scipy import stats

import nmareport
from nmareport.settings import Settings

ENDS = {"lower": 0.025, "median": 0.5, "upper": 0.975}


def assert_draws_match_the_tables(results, analysis, slack):
    """The share of draws below each reported quantile is that quantile's level, within `slack` binomial SEs."""
    draws, reference = results.draws(analysis), results.run.reference_treatment
    effects = results.effects.query("analysis == @analysis and measure == @results.scale.measure and estimable")
    reported = {f"{row.treatment} vs {reference}": row for row in effects.itertuples() if row.comparator == reference}
    for row in results.parameters.query("analysis == @analysis and parameter in ('tau', 'sd')").itertuples():
        reported[f"{row.parameter}[{row.treatment}]" if row.treatment else row.parameter] = row
    assert set(draws) == set(reported)
    for column, row in reported.items():
        for end, level in ENDS.items():
            error = np.sqrt(level * (1 - level) / len(draws))
            assert (draws[column] < getattr(row, end)).mean() == pytest.approx(level, abs=slack * error), column


@pytest.mark.parametrize("analysis", ["cb-u-2", "cb-ig-0.001", "cb-common"])
def test_exact_draws_have_the_reported_quantiles(parkinson, analysis):
    assert_draws_match_the_tables(parkinson, analysis, slack=3.5)


def test_exact_draws_are_joint(parkinson):
    """A difference of two columns is the effect of one on the other, and effects spread more where tau is large."""
    draws, reference = parkinson.draws("cb-u-2"), parkinson.run.reference_treatment
    effects = parkinson.effects.query("analysis == 'cb-u-2' and measure == 'md' and comparator != @reference")
    for row in effects.itertuples():
        between = draws[f"{row.treatment} vs {reference}"] - draws[f"{row.comparator} vs {reference}"]
        assert between.between(row.lower, row.upper).mean() == pytest.approx(0.95, abs=0.012)
    effect = draws.iloc[:, -1]
    assert stats.spearmanr(draws.tau, (effect - effect.median()).abs()).statistic > 0.1


@pytest.mark.stan
@pytest.mark.parametrize("analysis", ["cb-u-2", "ab-eq"])
@pytest.mark.slow
def test_sampled_draws_have_the_reported_quantiles(analysis):
    """The draws stand for an ESS of at least 1,000, so their error is up to twice the binomial one."""
    assert_draws_match_the_tables(fitted("transplant"), analysis, slack=7)


def test_draws_repeat_and_follow_the_reference(tmp_path):
    results = nmareport.analyze(EXAMPLES / "pancreas.csv", measure="hr", reference="FOLFIRINOX", format="html")
    results.write(tmp_path)
    draws = results.draws()
    assert all(column.endswith(" vs FOLFIRINOX") for column in draws.columns.drop("tau"))
    assert nmareport.load(tmp_path).draws(results.run.primary).equals(draws)


def test_an_unknown_analysis_is_named(parkinson):
    with pytest.raises(nmareport.InputError, match='Did you mean "cb-u-2"'):
        parkinson.draws("cb-u2")


def test_a_figure_is_matplotlibs_and_can_be_restyled(stroke, tmp_path):
    figure = stroke.figure("forest")
    assert isinstance(figure, Figure)
    axes = next(axes for axes in figure.axes if axes.get_xscale() == "log")
    axes.set_xlabel("My own label")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(tmp_path / "forest.svg")
    assert "My own label" in (tmp_path / "forest.svg").read_text(encoding="utf-8")
    assert stroke.figure("forest.png") is not figure


def test_every_figure_in_the_folder_can_be_had_by_its_name(parkinson, tmp_path):
    replace(parkinson, settings=Settings(measure="md", format=("html",))).write(tmp_path)
    names = [file.stem for file in (tmp_path / "figures").glob("*.svg")]
    assert "network" in names
    assert all(isinstance(parkinson.figure(name), Figure) for name in names)
    with pytest.raises(nmareport.InputError, match=r"Its figures are .*network"):
        parkinson.figure("netwrok")


def test_results_display_as_html_with_names_as_text():
    data = nmareport.check(EXAMPLES / "parkinson.csv", measure="md").replace({"Placebo": "<b>Placebo</b>"})
    shown = nmareport.analyze(data, measure="md", reference="<b>Placebo</b>", outcome="<i>Off</i>")._repr_html_()
    assert "<code>verdicts</code>" in shown
    assert "<b>" not in shown and "<i>" not in shown and "&lt;" in shown


def test_dir_lists_the_public_names():
    assert {"analyze", "check", "load", "review", "InputError", "Results"} <= set(dir(nmareport))
    assert all(hasattr(nmareport, name) for name in dir(nmareport))
