"""Standardised mean differences: the variance of Hedges' g, and Rhodes's priors."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from networks import ENDS, EXAMPLES, effect

import nmareport
from nmareport.outcomes.means import MeanArm, Means
from nmareport.outcomes.scales import STANDARDISED_DIFFERENCE
from nmareport.priors.empirical import empirical_table


def trial(means, sizes, sds):
    return [
        MeanArm("S", f"T{i}", m, sd / n**0.5, n) for i, (m, n, sd) in enumerate(zip(means, sizes, sds, strict=True))
    ]


def hedges(means, sizes, sds):
    """Each pair's g and its variance, with the SD pooled over all the arms."""
    freedom = sum(sizes) - len(sizes)
    pooled = np.sqrt(np.dot(np.subtract(sizes, 1), np.square(sds)) / freedom)
    for a, b in combinations(range(len(means)), 2):
        g = (1 - 3 / (4 * freedom - 1)) * (means[b] - means[a]) / pooled
        yield a, b, g, 1 / sizes[a] + 1 / sizes[b] + g**2 / (2 * sum(sizes))


@pytest.mark.parametrize("data", [([10, 4], [12, 30], [2, 3]), ([10, 7, 4], [12, 30, 21], [2, 3, 2.5])])
def test_every_pair_of_up_to_three_arms_has_the_variance_of_hedges_g(data):
    arms = Means("smd").modelled(trial(*data))
    for a, b, g, variance in hedges(*data):
        assert (arms[b].mean - arms[a].mean, arms[a].se ** 2 + arms[b].se ** 2) == pytest.approx((g, variance))


def test_four_arms_give_what_their_reported_effects_give():
    means, sizes, sds = [10, 7, 4, 5], [40, 30, 21, 12], [2, 3, 2.5, 2]
    arms = pd.DataFrame({"study": "S", "treatment": list("ABCD"), "mean": means, "sd": sds, "total": sizes})
    rows = [("S", "ABCD"[b], "ABCD"[a], g, variance**0.5) for a, b, g, variance in hedges(means, sizes, sds)]
    reported = pd.DataFrame(rows, columns=["study", "treatment", "comparator", "estimate", "se"])
    ours, theirs = (nmareport.analyze(each, measure="smd", only="cb-rhodes") for each in (arms, reported))
    for pair in combinations("ABCD", 2):
        found, expected = (effect(each, "cb-common", *pair)[list(ENDS)].tolist() for each in (ours, theirs))
        assert found == pytest.approx(expected, abs=1e-6)


def test_an_arm_between_two_far_ones_never_makes_an_interval_too_narrow():
    """No independent arms have these variances: the middle one's would be negative."""
    data = [0, 4, 8], [20, 20, 20], [1, 1, 1]
    arms = Means("smd").modelled(trial(*data))
    for a, b, _, variance in hedges(*data):
        assert arms[a].se ** 2 + arms[b].se ** 2 >= variance - 1e-12


def test_large_effects_have_the_usual_common_effect():
    trials = [([18.2, 13.1], 4, [2.1, 2.3]), ([182, 130], 30, [21, 23]), ([1.82, 1.3], 50, [0.21, 0.22])]
    trials.append(([1.82, 1.28], 20, [0.21, 0.22]))
    data = pd.concat(
        pd.DataFrame({"study": f"S{i}", "treatment": ["Placebo", "Alfa"], "mean": means, "sd": sds, "total": size})
        for i, (means, size, sds) in enumerate(trials)
    )
    common = effect(nmareport.analyze(data, measure="smd", only="cb-rhodes"), "cb-common", "Alfa", "Placebo")
    assert (common.lower, common.upper) == pytest.approx((-2.73, -2.02), abs=0.01)


@pytest.mark.parametrize(
    ("area", "outcome", "comparison", "cell", "label"),
    [
        (None, "signs-symptoms", "drug-drug", (-3.27, 2.47), "Rhodes (other diseases, drug v drug)"),
        ("cancer", "signs-symptoms", "drug-drug", (-0.71, 2.57), "Rhodes (cancer, drug v drug)"),
        ("respiratory", "subjective", "non-drug", (-4.52, 2.41), "Rhodes (respiratory, non-drug)"),
        ("other", "mental-health", "non-drug", (-2.85, 1.93), "Rhodes (other diseases, non-drug)"),
        ("cancer", "structure", "drug-placebo", (0.13, 2.61), "Rhodes (cancer, drug v placebo)"),
    ],
)
def test_each_area_has_its_own_priors_and_is_named(area, outcome, comparison, cell, label):
    prior = empirical_table(STANDARDISED_DIFFERENCE, area).priors(outcome, comparison)[0]
    assert (prior.parameters, prior.label) == ((*cell, 5), label)
    assert (area if area in ("cancer", "respiratory") else "other than cancer") in prior.source
    assert ("corrected from −" in prior.source) == (cell[0] in (-2.85, 0.13))


@pytest.mark.parametrize("area", ["other", "cancer", "respiratory"])
def test_with_the_corrections_the_types_of_comparison_differ_by_constants(area):
    locations = np.array(list(empirical_table(STANDARDISED_DIFFERENCE, area).rows.values()))[..., 0]
    assert locations.shape == (8, 3)
    assert np.ptp(np.diff(locations), axis=0).max() < 0.025


def test_the_area_reaches_the_analysis_and_needs_a_type_of_outcome():
    options = {"measure": "md", "area": "cancer", "only": "cb-rhodes"}
    results = nmareport.analyze(EXAMPLES / "parkinson.csv", outcome_type="signs-symptoms", **options)
    tau = results.parameters.set_index("analysis").loc["cb-rhodes"]
    assert np.sqrt(tau.prior_lower * tau.prior_upper) == pytest.approx(results.scale.unit * np.exp(-0.71 / 2))
    with pytest.raises(nmareport.InputError, match="--area cancer needs --outcome-type"):
        nmareport.analyze(EXAMPLES / "parkinson.csv", **options)
