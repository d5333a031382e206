"""A threshold and its mirror image are each judged on their own."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from networks import effect, select
from scipy import stats

import nmareport
from nmareport.outcomes.scales import ODDS_RATIO
from nmareport.results.calls import calls_at
from nmareport.results.fitted import Intervals

Z = stats.norm.ppf(0.975)
MARGIN = pd.DataFrame(
    [("Orm", 0.84, 0.70, 1.01), ("Pell", 0.92, 0.74, 1.14), ("Quin", 0.88, 0.66, 1.17)],
    columns=["study", "HR", "lower", "upper"],
).assign(treatment="Alvo", comparator="Placebo")


def known_taus(estimates, ses, taus, **settings):
    """Analyses one trial of each treatment against A, under priors that each all but fix τ."""
    names = [f"T{number}" for number in range(len(estimates))]
    data = pd.DataFrame({"study": names, "treatment": names, "comparator": "A", "estimate": estimates, "se": ses})
    priors = [f"tau ~ log-normal(meanlog={np.log(tau):.9f}, sdlog=0.0001)" for tau in taus]
    return nmareport.analyze(data, measure="log-or", prior=priors, primary="cb-own-1", only="cb-own-1", **settings)


def test_a_margin_that_only_some_priors_rule_out_is_a_material_change():
    results = nmareport.analyze(MARGIN, threshold=1.25, outcome_type="mortality")
    tau = (np.arange(5000) + 0.5) / 1000
    weight = 1 / ((np.log(MARGIN.upper / MARGIN.lower).to_numpy() / (2 * Z)) ** 2 + tau[:, None] ** 2)
    y, precision = np.log(MARGIN.HR.to_numpy()), weight.sum(axis=1)
    mean = weight @ y / precision
    likelihood = np.sqrt(weight.prod(axis=1) / precision) * np.exp(-(weight * (y - mean[:, None]) ** 2).sum(axis=1) / 2)
    turner = stats.lognorm.pdf(tau, 1.48 / 2, scale=np.exp(-4.27 / 2))
    for prior, density, rules_it_out in (("cb-turner", turner, True), ("cb-u-5", 1, False)):
        upper = effect(results, prior, "Alvo", "Placebo").upper
        below = np.average(stats.norm.cdf(upper, mean, precision**-0.5), weights=density * likelihood)
        assert below == pytest.approx(0.975, abs=1e-4)
        assert (upper < np.log(1.25)) == rules_it_out
    assert set(select(results.calls, threshold=1.25).call) == {"spanning"}
    row = select(results.verdicts, threshold=1.25).iloc[0]
    assert (row.verdict, row.degree) == ("sensitive", "material")
    assert "cb-u-5" in row.changed_by.split(";")
    # The tables have Placebo against Alvo, so the margin is the lower line.
    assert results.line_verdicts.set_index("line").verdict.to_dict() == {0.8: "sensitive", 1.25: "inconclusive"}


@pytest.mark.parametrize("sign", [-1, 1])
def test_each_line_has_its_own_probabilities_and_tipping_point(sign):
    results = known_taus([0.3 * sign, 0], [0.1, 2], [0.05, 0.4], threshold=0.8)
    far = 1.25**-sign
    row = select(results.line_verdicts, treatment="T0", comparator="A", line=far).iloc[0]
    distance = 0.3 + np.log(1.25)
    assert (row.verdict, row.degree, row.least_favourable) == ("sensitive", "material", "cb-own-2")
    assert row.side == ("above" if sign > 0 else "below")
    assert (row.p_lowest, row.p_highest) == pytest.approx(
        stats.norm.cdf(distance / np.hypot(0.1, [0.4, 0.05])), abs=1e-3
    )
    assert row.tipping_tau == pytest.approx(np.sqrt((distance / Z) ** 2 - 0.1**2), rel=5e-3)
    point = select(results.tipping_points, treatment="T0", comparator="A", threshold=0.8).iloc[0]
    assert (point.line, point.side_below, point.side_above) == (far, row.side, "spanning")
    assert (point.call_below, point.call_above) == ("spanning", "spanning")


@pytest.mark.parametrize("seed", range(3))
def test_whenever_two_priors_firmly_differ_about_either_line_the_verdict_says_so(seed):
    """The intervals are known in closed form, and go through the whole analysis."""
    random = np.random.default_rng(seed)
    estimates, ses = random.normal(0, 0.5, 14), random.uniform(0.02, 0.3, 14)
    taus, thresholds = (
        random.uniform([0.01, 0.05, 0.2], [0.05, 0.2, 0.4]),
        np.exp(random.uniform(-1, 1, 4)).round(2).tolist(),
    )
    results = known_taus(estimates, ses, taus, threshold=thresholds)
    means, variances = (
        dict(zip(["A", *(f"T{i}" for i in range(14))], [0, *each], strict=True)) for each in (estimates, ses**2)
    )
    lines = results.line_verdicts.set_index(["threshold", "treatment", "comparator", "line"]).sort_index()
    seen = set()
    for row in results.verdicts.query("threshold != 1").itertuples():
        mean, trials = means[row.treatment] - means[row.comparator], 2 - (row.comparator == "A")
        sds = np.sqrt(variances[row.treatment] + variances[row.comparator] + trials * taus**2)
        for line, own in lines.loc[row.threshold, row.treatment, row.comparator].iterrows():
            # How many SDs the line is from the estimate. An end is firm at 1% of the width, or 0.04 SDs, from it.
            away = abs(mean - np.log(line)) / sds
            if away.max() > Z + 0.05 and away.min() < Z - 0.05:
                assert own.verdict == row.verdict == "sensitive"
                assert {own.degree, row.degree} <= {"material", "marginal"}
                if abs(away.min() - stats.norm.ppf(0.95)) > 0.01:
                    assert (own.degree == "material") == (away.min() < stats.norm.ppf(0.95))
                assert own.degree != "material" or row.degree == "material"
                seen.add((line > 1, mean > 0))
            elif (abs(away - Z) > 0.05).all():
                assert own.verdict == ("robust" if away.min() > Z else "inconclusive")
    assert seen == set(product([False, True], repeat=2))


@pytest.mark.parametrize(
    ("ends", "expected"),
    [
        ((0.50, 0.72), ("below", True, "below", "below")),
        ((0.50, 1.10), ("spanning", True, "spanning", "below")),
        ((0.85, 1.10), ("between", True, "above", "below")),
        ((0.85, 1.2499), ("between", False, "above", "below")),
        ((0.29, 1.2499), ("spanning", True, "spanning", "below")),
        ((0.90, 1.50), ("spanning", True, "above", "spanning")),
        ((1.30, 1.50), ("above", True, "above", "above")),
    ],
)
def test_a_call_sums_up_both_lines_and_is_firm_when_no_other_is_possible(ends, expected):
    def call(lower, upper, pair):
        intervals = Intervals(*np.reshape([(lower + upper) / 2, lower, upper, 0, 0], (5, 1, 1)))
        return next(calls_at(1.25, ODDS_RATIO, "cb", ["cb-turner"], [pair], intervals))

    lower, upper = np.log(ends)
    row = call(lower, upper, ("B", "A"))
    assert (row.call, row.firm, row.low_side, row.high_side) == expected
    assert row.reversed() == call(-upper, -lower, ("A", "B"))
