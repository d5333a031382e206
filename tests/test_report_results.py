"""The sections on the estimates, their sensitivity to the prior, consistency and the priors say what the tables say."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from networks import EXAMPLES, effect, select
from report_text import analyse, changed, exact, paper, report_text, star, table_of, titles

from nmareport.publish.numbers import Estimate
from nmareport.publish.sections import READERS
from nmareport.publish.text import plain
from nmareport.report.consistency.words import consistency_cautions, consistency_summary, global_check
from nmareport.report.priors.listing import listing_for, listing_lines
from nmareport.report.priors.words import dropped_priors, name_priors
from nmareport.report.sensitivity.grades import assess, tally
from nmareport.report.sensitivity.sides import rules_out
from nmareport.report.sensitivity.words import change_cautions
from nmareport.report.view import View
from nmareport.settings import Settings

PARKINSON = EXAMPLES / "parkinson.csv"
SECTIONS = ("estimates", "sensitivity", "consistency", "priors", "comparisons", "tipping")


def rows(table):
    """Each row's cells by their headings, under the text of its first cell."""
    headings = [column.heading.replace("\u00a0", " ") for column in table.columns]
    return {row.cells[0].text: dict(zip(headings, row.cells, strict=False)) for row in table.rows}


def known_taus(estimate, *taus, **settings):
    """One trial of B against A with an SE of about 0.1, under priors that each all but fix τ."""
    priors = [f"tau ~ log-normal(meanlog={np.log(tau):.9f}, sdlog=0.0001)" for tau in taus]
    return exact(("B", "A", estimate), prior=priors, primary="cb-own-1", only="cb-own-1", **settings)


@pytest.fixture(scope="module")
def with_margin():
    return star(threshold=1.25, events="bad", baseline_risk=0.2)


# What an interval rules out


@pytest.mark.parametrize(
    ("ends", "words"),
    [
        ((0.5, 0.7), "lies wholly below 0.8"),
        ((0.5, 1.1), "rules out 1.25 or more (harm), but not 0.8 or less (benefit)"),
        ((0.9, 1.1), "rules out both 0.8 or less (benefit) and 1.25 or more (harm)"),
        ((0.9, 1.5), "rules out 0.8 or less (benefit), but not 1.25 or more (harm)"),
        ((1.3, 1.5), "lies wholly above 1.25"),
        ((0.5, 1.5), "rules out neither 0.8 nor 1.25"),
    ],
)
def test_what_an_interval_rules_out(with_margin, ends, words):
    assert rules_out(View(with_margin), Estimate(0, *np.log(ends)), 1.25) == words


@pytest.mark.parametrize(
    ("estimate", "taus", "at_no_effect", "at_threshold"),
    [
        (-1, (0.01, 0.1), "better under every prior", "below 0.8 under every prior"),
        (0, (0.01, 0.02), "no clear difference", "between 0.8 and 1.25 under every prior"),
        (0, (0.3, 0.4), "no clear difference", "includes 0.8 and 1.25"),
        (0.22, (0.01, 0.07), "worse under 1 of 2 priors", "rules out 0.8 or less (benefit) under every prior"),
        (
            -0.1,
            (0.01, 0.3),
            "no clear difference",
            "depends on the prior: rules out 1.25 or more (harm) under 1 of 2 priors",
        ),
    ],
)
def test_a_result_is_told_as_a_fact_with_its_count_of_priors(estimate, taus, at_no_effect, at_threshold):
    view = View(known_taus(estimate, *taus, threshold=1.25, events="bad"))
    assert [assess(view, ("B", "A"), each).phrase for each in (None, 1.25)] == [at_no_effect, at_threshold]


def test_a_margin_is_judged_for_the_pair_as_the_reader_sees_it():
    """The tables have B against A, and the reader A against B."""
    results = known_taus(0.1, 0.01, 0.3, threshold=1.25, events="bad", reference="B")
    (caution,) = change_cautions(View(results))
    assert caution.title == "The conclusion depends on the prior for A vs B at a clinical threshold."
    assert plain(caution.facts) == "A vs B: rules out 1.25 or more (harm) under 1 of 2 priors."
    ends = np.exp(-0.1 + np.array([-1.96, 1.96]) * np.hypot(0.101, 0.3))
    assert caution.advice.startswith("Quote the most cautious interval, {:.2f} to {:.2f}, ".format(*ends))
    assert rows(table_of(results, "changes"))["A vs B"]["Probability"].text == "85% to >99%"
    assert (
        rows(table_of(results, "tipping"))["A vs B"]["As τ grows, the interval"].text
        == "lies below 1.25, then includes 1.25"
    )


@pytest.mark.parametrize(
    ("estimate", "phrase"), [(-0.2, "lower odds under every prior"), (-0.197, "no clear difference")]
)
def test_an_interval_that_ends_near_a_line_is_told_as_it_is_printed(estimate, phrase):
    results = known_taus(estimate, 0.001, 0.002)
    assert results.verdicts.verdict.tolist() == ["too-close"]
    assert assess(View(results), ("B", "A")).phrase == phrase
    assert table_of(results, "changes") is None
    assert "No prior moves any comparison’s interval to another side of 1." in report_text(results)


def test_the_advice_keeps_to_a_primary_prior_that_is_the_most_cautious():
    (caution,) = change_cautions(View(known_taus(-0.5, 0.5, 0.01)))
    assert caution.advice.startswith("Keep to the primary interval")


def test_the_counts_are_those_of_the_intervals(stroke):
    effects = select(stroke.effects, measure="log_or").merge(select(stroke.fits, family="cb", role="matrix"))
    effects = effects.assign(excludes=(effects.lower > 0) | (effects.upper < 0))
    pairs = effects.groupby(["treatment", "comparator"])
    view, everywhere, anywhere = View(stroke), pairs.excludes.all().sum(), pairs.excludes.any().sum()
    counts = tally(view, "cb")
    assert (counts["robust"], counts["inconclusive"]) == (everywhere, len(view.pairs) - anywhere)
    tags = Counter(tag for row in table_of(stroke, "comparisons").rows for tag in row.tags)
    assert (tags["robust"], tags["changes"]) == (everywhere, anywhere - everywhere)
    assert table_of(stroke, "changes").total == anywhere - everywhere > 0
    for pair, own in pairs:
        if own.excludes.any() and not own.excludes.all():
            shown = own.excludes[~own.stress_test].sum()
            but = " (but not the extreme one)" * int(shown == 11)
            assert assess(view, pair).phrase.endswith(f"under {shown} of 11 priors{but}")


def test_an_arm_based_assessment_is_all_of_that_model(stroke):
    pair = "Dabigatran 150mg", "VKAs"
    found = assess(View(stroke), pair, family="ab")
    uppers = [
        effect(stroke, each, *pair).upper for each in select(stroke.fits, family="ab", stress_test=False).analysis
    ]
    assert found.estimate.median == effect(stroke, stroke.run.references["ab"], *pair)["median"]
    assert found.most_cautious.upper == max(uppers)


def test_every_prior_picker_has_the_same_priors(stroke):
    pickers = [table_of(stroke, name).pickers for name in ("key", "league", "node-splits")]
    assert pickers[0] == pickers[1] == pickers[2]
    splits = table_of(stroke, "node-splits")
    texts = [
        [[cell.text for cell in row] for row in splits.rows_for(each)] for each in ("ab-eq", "cb-turner", "cb-u-10")
    ]
    assert texts[0] == texts[1] != texts[2]


# The summary of findings and absolute effects


def test_the_summary_of_findings_has_the_tables_numbers(stroke):
    table = table_of(stroke, "findings")
    row = rows(table)["Apixaban vs VKAs"]
    both = [arms for arms in stroke.network.studies.values() if {"Apixaban", "VKAs"} <= {arm.treatment for arm in arms}]
    patients = sum(arm.total for arms in both for arm in arms if arm.treatment in ("Apixaban", "VKAs"))
    assert (row["Direct trials"].text, row["Direct trials"].below) == (str(len(both)), f"{patients:,}")
    own, predicted = (effect(stroke, "cb-turner", "Apixaban", "VKAs", each) for each in ("log_or", "predicted_log_or"))
    expected = np.exp([own["median"], own.lower, own.upper, predicted.lower, predicted.upper])
    assert list(row["Odds ratio (95% CrI)"].values.values()) == pytest.approx(expected)
    absolute = select(stroke.absolute, primary=True, treatment="Apixaban").iloc[0]
    assert row["Difference per 1,000 (95% CrI)"].text == f"{-absolute.difference:.0f} fewer"
    assert [column.heading for column in table.columns if column.blank] == ["Certainty"]


def test_a_risk_past_one_is_explained_and_not_printed():
    results = exact(*[("B", "A", 0.4), ("C", "A", -0.5)] * 3, measure="log-rr", baseline_risk=0.9)
    # Release 0.2.0 stored such a risk as 100%.
    capped = results.absolute.fillna(
        {
            f"{name}{end}": value
            for name, value in (("risk", 1000), ("difference", 100))
            for end in ("", "_lower", "_upper")
        }
    )
    for each in (results, changed(results, absolute=capped)):
        table = rows(table_of(each, "absolute"))
        assert [cell.text for cell in table["B"].values()] == ["B", *["past 100%"] * 3]
        assert table["C"]["Risk per 1,000 (95% CrI)"].text.startswith(f"{900 * np.exp(-0.5):.0f} (")
        assert "would give a risk above 100%" in report_text(each, READERS, "estimates")
        assert "100 more" not in report_text(each)


@pytest.mark.parametrize("example", ["stroke", "transplant", "parkinson", "pancreas", "with_margin"])
def test_readers_get_no_advice_and_no_labels(example, request):
    text = " ".join(report_text(request.getfixturevalue(example), READERS, section) for section in SECTIONS)
    unwanted = r"--[a-z]|marginal|robust|stress test|main prior|least favourable|borderline|narrowly|flagged|verdict"
    assert re.findall(unwanted + r"|consider|should|0\.707107", text, re.IGNORECASE) == []


# Priors


def test_priors_are_named_exactly(smoking):
    view = View(smoking)
    every_id = view.analyses("cb")
    assert (
        name_priors(view, ["cb-u-2", "cb-u-5", "cb-u-10", "cb-hn-1"]) == "the 3 uniform priors and half-normal (SD 1)"
    )
    assert name_priors(view, ["cb-u-2", "cb-u-5"]) == "uniform(0, 2) and uniform(0, 5)"
    assert name_priors(view, every_id[1:]) == "every prior except inverse-gamma(0.1, 0.1)"
    assert name_priors(view, every_id) == "every prior"


def test_a_model_that_was_not_fitted_is_named_as_a_whole(smoking):
    view = View(smoking)
    view.families = ["cb"]
    arm_based = {fit.analysis: fit.label for fit in view.matrix("ab")}
    view.run = replace(smoking.run, dropped_priors=arm_based)
    assert dropped_priors(view) == "the arm-based model was not fitted"
    view.run = replace(smoking.run, dropped_priors={"cb-u-5": "uniform(0, 5)"} | arm_based)
    assert dropped_priors(view) == "the arm-based model was not fitted, and the prior uniform(0, 5) was not compared"
    assert (
        dropped_priors(View(star(only="cb-turner,cb-u-2")))
        == "only the priors uniform(0, 2) and Turner (general) were used"
    )


def test_the_area_and_a_corrected_slip_are_disclosed_wherever_the_prior_is_described():
    settings = {"measure": "smd", "outcome_type": "mental-health", "comparison_type": "non-drug"}
    results = analyse(PARKINSON, **settings)
    protocol = listing_lines(listing_for(Settings(**settings)), 10)[-1]
    for text in (
        report_text(results, READERS, "summary"),
        report_text(results, READERS, "priors"),
        paper(results),
        protocol,
    ):
        assert "in diseases other than cancer and respiratory disease (that area is assumed)" in text
        assert "slip" in text
    assert "Rhodes (other diseases, non-drug) is corrected from −3.85" in report_text(results, READERS, "priors")


# Consistency


def test_an_inconsistent_network_is_reported():
    # A to B and B to C each halve the odds, yet A to C doubles them.
    results = exact(*[("B", "A", -0.7), ("C", "B", -0.7), ("C", "A", 0.7)] * 4)
    (caution,) = consistency_cautions(View(results))
    assert caution.title in titles(results)
    assert caution.section == "table-node-splits"
    assert "3 conflicts were found" in consistency_summary(View(results))
    assert global_check(View(results)).endswith("which suggests inconsistency.")


def three_arms(a, b):
    return [("A", "P", a), ("B", "P", b), ("B", "A", b - a)]


@pytest.mark.parametrize("sampled", [False, pytest.param(True, marks=pytest.mark.stan)])
@pytest.mark.slow
def test_a_loop_through_multi_arm_trials_is_checked(sampled):
    if sampled:
        results = analyse(Path(__file__).parent / "faults" / "multi-arm-loop.csv", only="cb")
    else:
        results = exact(three_arms(0, -1.5), three_arms(0.1, -1.4), *[("A", "P", -1.5), ("B", "P", 0)] * 2)
    (caution,) = consistency_cautions(View(results))
    assert re.fullmatch("Direct and indirect evidence may disagree for (A vs B|B vs A).", caution.title)
    assert not re.search("no closed loop|cannot be c[a-z]+ed|could not be c[a-z]+ed", report_text(results))


def test_finding_no_conflict_is_not_said_to_show_consistency(stroke):
    assert consistency_cautions(View(stroke)) == []
    assert "no conflict was found. Such tests have little power, so this does not show" in paper(stroke)
    assert "gives its own mean to each comparison with a trial’s most studied treatment" in report_text(stroke)


def test_a_star_leaves_nothing_to_check(with_margin):
    assert report_text(with_margin, section="consistency") == (
        "No comparison has both direct and independent indirect evidence, so the two cannot be compared."
    )
