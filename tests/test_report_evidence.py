"""The report's words on trials, slopes and certainty, against the tables and against networks whose answer is known."""

import math
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from example_results import FROZEN, frozen
from report_text import analyse, document_of, exact, paper, report_text, table_of, titles

from nmareport.publish.sections import READERS
from nmareport.report.certainty.words import concerns, not_assessed
from nmareport.report.slopes.words import small_trials
from nmareport.report.trials.figure import drawn_comparisons, trial_forest
from nmareport.report.trials.words import resting_pairs, rests_on
from nmareport.report.view import View

DOMAINS = ("imprecision", "heterogeneity", "incoherence")
FEW = {"only": ["cb-turner", "cb-u-2", "cb-hn-1"]}


def rows_of(results, name):
    return [[cell.text for cell in row.cells] for row in table_of(results, name).rows]


def trials(effects, sizes=None, columns=None, **settings):
    """Two-arm trials of B against A, with these mean differences and an SD of 1."""
    sizes = [100] * len(effects) if sizes is None else sizes
    rows = [
        {"study": f"S{n + 1}", "treatment": name, "mean": mean, "sd": 1, "total": int(size)}
        | {column: values[n] for column, values in (columns or {}).items()}
        for n, (effect, size) in enumerate(zip(effects, sizes, strict=True))
        for name, mean in (("A", 0.0), ("B", effect))
    ]
    return analyse(pd.DataFrame(rows), **{"measure": "md", "reference": "A", "only": ["cb-hn-1", "cb-u-2"]} | settings)


@cache
def resting():
    """B is well replicated, C has one trial, D is reached only through C, E has two trials, and F does nothing."""
    replicated = [("B", "A", each - 1) for each in np.linspace(-0.05, 0.05, 8)]
    others = [("C", "A", -1), ("D", "C", -1), ("E", "A", -0.45), ("E", "A", -0.1), ("F", "A", 0), ("F", "A", 0.02)]
    return exact(*replicated, *others, reference="A", **FEW)


def test_each_key_result_says_what_it_rests_on():
    view = View(resting())
    found = {name: rests_on(view, (name, "A")) for name in "BCDEF"}
    assert found == {"B": "No single trial", "C": "S9 alone", "D": "Each of S9 and S10", "E": "S11", "F": ""}
    assert {pair[0] for pair in resting_pairs(view)} == set("CDE")


def test_a_trial_that_has_only_a_number_is_called_a_trial():
    data = pd.DataFrame({"study": [7], "treatment": "B", "comparator": "A", "estimate": -5.0, "se": 0.1})
    results = analyse(data, measure="log-or", reference="A", **FEW)
    assert rests_on(View(results), ("B", "A")) == "trial 7 alone"
    assert "(without trial 7, no estimate)" in paper(results)


def test_the_counts_of_the_section_the_table_and_the_paper_agree():
    results = resting()
    assert "3 of the 4 clear differences among the key comparisons rest on a" in report_text(results, section="trials")
    rows = {row[0]: row for row in rows_of(results, "reliance")}
    assert sorted(rows) == ["C vs A", "D vs A", "E vs A"]
    assert rows["C vs A"][4] == "no estimate"
    without = results.influence.query("study == 'S11' and treatment == 'E'").iloc[0]
    numbers = [f"{math.exp(without[name]):.2f}" for name in ("median", "lower", "upper")]
    assert rows["E vs A"][4] == "{} ({} to {})".format(*numbers)
    assert "E vs A (without S11, OR {}, 95% CrI {} to {})".format(*numbers) in paper(results)
    assert not [title for title in titles(results) if "rest" in title]


def test_ruling_out_a_threshold_can_rest_on_one_trial_with_no_clear_difference():
    replicated = [("B", "A", each) for each in np.linspace(-0.02, 0.02, 8)]
    results = exact(*replicated, ("C", "A", -0.1), threshold=[1.25], reference="A", **FEW)
    assert rests_on(view := View(results), ("C", "A")) == "At 1.25: S9 alone"
    assert resting_pairs(view) == []
    text = report_text(results, section="trials")
    assert "No key comparison shows a clear difference" in text
    assert "A result at a threshold rests on one trial for 1 key comparison." in text


def test_a_trial_with_swapped_arms_is_questioned_on_page_one():
    results = trials([*np.linspace(0.9, 1.1, 9), -1])
    assert "The other trials do not predict the result of S10." in titles(results)
    assert [row[0] for row in rows_of(results, "outliers")] == ["S10"]
    assert "against its paper" in report_text(results)
    assert "against its paper" not in report_text(results, READERS)
    assert "None of the 10 trials that could be checked" in report_text(trials(np.linspace(0.9, 1.1, 10)))


@pytest.mark.parametrize(("sign", "side", "merit"), [(-1, "lower", "better"), (1, "higher", "worse")])
def test_the_direction_of_a_small_trial_effect(sign, side, merit):
    sizes = np.geomspace(10, 1000, 12)
    results = trials(sign * 6 / np.sqrt(sizes), sizes, better="lower")
    sentence = small_trials(View(results))
    assert f"the smaller trials find {side} mean differences than the rest" in sentence
    assert f"so that B looks {merit} in them" in sentence
    assert " ".join(sentence.split()) in report_text(results, section="summary")
    shown = float(rows_of(results, "slopes")[0][3].split()[0].replace("−", "-"))
    assert shown == pytest.approx(sign * 6 * (10**-0.5 - 1000**-0.5), abs=0.02)
    assert "small-study effects" not in not_assessed(View(results))


def test_nine_trials_are_not_tested_for_their_size():
    results = trials(np.linspace(0, 0.1, 9), np.geomspace(10, 1000, 9))
    assert small_trials(View(results)) == ""
    assert "fewer than 10 trials" in report_text(results, section="slopes")
    assert "small-study effects" in not_assessed(View(results))
    assert "funnel" not in document_of(results).charts


def test_a_covariates_slope_is_per_unit_and_trials_without_it_are_named():
    years = [*range(1990, 2014, 3), None]
    effects = [0.04 * ((year or 2000) - 1990) for year in years]
    results = trials(effects, [4000] * 9, {"year": years}, covariate=["year"])
    text = report_text(results, section="slopes")
    assert "the mean difference changes by 0.040" in text
    assert "only 8 trials" in text
    assert "S9 has no value of “year”, and was left out" in text
    assert "The effects against A vary with “year”." in titles(results)
    ((_, unadjusted, adjusted),) = rows_of(results, "covariate-1")
    assert unadjusted.startswith("0.42 ")
    assert adjusted.startswith("0.42 ")


def test_categories_have_their_own_effects_and_their_plot_is_centred_on_the_first():
    columns = {"setting": ["ward", "home"] * 5}
    results = trials([1, 0.2] * 5, [400] * 10, columns, covariate=["setting"])
    assert "differ between the categories of “setting”" in report_text(results, section="slopes")
    assert [column.heading for column in table_of(results, "covariate-1").columns][-2:] == ["home", "ward"]
    assert [cell[:4] for cell in rows_of(results, "covariate-1")[0][-2:]] == ["0.20", "1.00"]
    (figure,) = document_of(results).charts["covariate-1"].draw()
    x, y = figure.axes[0].collections[0].get_offsets().T
    assert y.tolist() == pytest.approx((0.8 * np.round(x)).tolist(), abs=0.01)


@pytest.mark.parametrize(
    ("levels", "expected", "warned"),
    [
        (["high"] * 4 + ["low"] * 2, "the difference is no longer clear for B vs A", True),
        (["low"] * 5 + ["high"], "no key comparison gains or loses a clear difference", False),
        (["high"] * 6, "there is no estimate for B vs A", True),
        (["low"] * 3 + ["unclear"] * 3, "moderate or unclear in 3 trials, and high in no trial.", False),
    ],
)
def test_the_analysis_without_trials_at_high_risk(levels, expected, warned):
    results = trials([0.5, 0.55, 0.6, 0.5, 0.1, 0.2], columns={"rob": levels}, risk_of_bias="rob")
    assert expected in report_text(results, section="certainty")
    assert any("high risk of bias" in title for title in titles(results)) == warned
    assert "risk of bias" not in not_assessed(View(results))


def test_a_concern_is_marked_exactly_when_another_prior_changes_it():
    studies = [("B", "A", -0.3), ("B", "A", -0.35), *[("C", "A", -4)] * 2]
    results = exact(*studies, threshold=[1.25], reference="A", only=["cb-turner", "cb-u-5", "cb-hn-2", "cb-ig-0.1"])
    view, table = View(results), results.certainty.query("analysis != 'cb-ig-0.1'")
    shown = {row[0]: dict(zip(DOMAINS, row[1:], strict=True)) for row in rows_of(results, "concerns")}
    for (treatment, domain), rows in table.groupby(["treatment", "domain"]):
        own, varies = rows.set_index("analysis").concern[view.run.primary], rows.concern.nunique() > 1
        assert shown[f"{treatment} vs A"][domain].partition(",")[0] == own + "*" * varies
        assert (f"{domain}*" in concerns(view, (treatment, "A"))) == varies
    assert concerns(view, ("C", "A")) == "Incoherence: major, as it cannot be tested; 2 other domains: none"
    assert "The prior changes the suggested concerns about certainty for B vs A." in titles(results)
    assert "cannot be tested, for want of a loop" in report_text(results, section="certainty")


@pytest.mark.parametrize("threshold", [[], [0.2]])
def test_two_treatments_have_no_major_concern_about_incoherence(threshold):
    results = trials(np.linspace(0.9, 1.1, 6), threshold=threshold)
    assert set(results.certainty.query("domain == 'incoherence'").concern) == {"major"}
    assert concerns(View(results), ("B", "A")).startswith("Incoherence: cannot be tested")
    assert "Incoherence could not be tested" in paper(results)
    assert not re.search(r"(?i)incoherence[^.;]*major|major[^.;]*incoherence", report_text(results))


def test_a_conflict_is_not_passed_over_for_want_of_a_threshold():
    studies = [each for _ in range(4) for each in [("B", "A", 0), ("C", "A", 0), ("C", "B", 1)]]
    results = exact(*studies, reference="A", **FEW)
    text = report_text(results, section="certainty")
    assert "direct and indirect evidence may differ" in text
    assert "suggest no" not in text
    assert concerns(View(results), ("B", "A")) == "Incoherence: possible, not graded"
    assert "--threshold" in text
    assert "--threshold" not in report_text(results, READERS, "certainty")


def test_no_concern_about_incoherence_alone_takes_a_sentence_and_no_table():
    results = frozen("stroke")
    assert "no concern about incoherence in the 7 key comparisons" in report_text(results, READERS, "certainty")
    assert table_of(results, "concerns") is None


def test_results_from_before_these_tables_claim_nothing():
    results = frozen("stroke", FROZEN / "0.1.0")
    sections = {section.id for section in document_of(results).sections}
    assert not sections & {"trials", "slopes", "certainty", "each-trial", "adjusted", "judgements"}
    view = View(results)
    assert rests_on(view, view.key_pairs[0]) == concerns(view, view.key_pairs[0]) == ""
    assert {"risk of bias", "small-study effects"} < set(not_assessed(view))
    assert "left out each trial" not in paper(results)


@pytest.mark.slow
def test_the_forest_plot_of_many_trials_has_each_once_and_stays_within_four_parts():
    rng = np.random.default_rng(0)
    counts = {"B": 90, "C": 150, "D": 300, "E": 5, "F": 60}
    results = exact(*((name, "A", rng.normal(0, 0.2)) for name, n in counts.items() for _ in range(n)), only=["cb-u-2"])
    drawn = drawn_comparisons(view := View(results))
    figures = trial_forest(view, drawn)
    names = [text.get_text() for figure in figures for axes in figure.axes for text in axes.texts]
    shown = results.trial_effects[results.trial_effects.treatment.isin([row.treatment for row in drawn])]
    assert sorted(name for name in names if re.fullmatch(r"S\d+", name)) == sorted(shown.study)
    assert len(figures) <= 4
    assert max(figure.get_figheight() for figure in figures) * 25.4 < 140
    assert "This shows 3 of the 5 direct comparisons" in report_text(results, section="each-trial")


def test_what_strokes_results_rest_on():
    view = View(frozen("stroke"))
    found = [rests_on(view, (name, "VKAs")) for name in ("Aspirin+Clopidogrel", "Dabigatran 150mg", "Aspirin")]
    assert found == ["ACTIVE (W) 2006", "RE-LY 2009 alone", "No single trial"]


@pytest.mark.slow
@pytest.mark.stan
def test_page_one_gives_the_counts_of_a_published_trial_that_is_not_predicted(published):
    page_one = report_text(published("akshintala2013", only="cb-u-2"), READERS, "summary")
    assert re.search(r"Romagnuolo 2008 \((160 of 293 against 12 of 293|12 of 293 against 160 of 293)\)", page_one)
