"""Outcomes with a normal likelihood: against quadrature on the model written plainly, and what must change nothing."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from networks import ENDS, EXAMPLES, effect, select, verdicts
from scipy import stats

import nmareport

PARKINSON = pd.read_csv(EXAMPLES / "parkinson.csv")
SETTINGS = {"measure": "md", "threshold": 1.0}


def contrasts(arms, pairs_of):
    """Each study's contrasts, for the (comparator, treatment) pairs of its rows that `pairs_of` picks."""
    arms = arms.assign(se=arms.sd / np.sqrt(arms.total))
    rows = [
        (study, b.treatment, a.treatment, b.mean - a.mean, np.hypot(a.se, b.se))
        for study, own in arms.groupby("study", sort=False)
        for a, b in pairs_of(list(own.itertuples()))
    ]
    return pd.DataFrame(rows, columns=["study", "treatment", "comparator", "estimate", "se"])


ALL_PAIRS = contrasts(PARKINSON, lambda arms: combinations(arms, 2))


def against_a_baseline_arm(arms):
    first = arms.groupby("study").transform("first")
    se, first_se, is_first = arms.sd / np.sqrt(arms.total), first.sd / np.sqrt(first.total), ~arms.study.duplicated()
    estimate = (arms["mean"] - first["mean"]).mask(is_first)
    return arms[["study", "treatment"]].assign(estimate=estimate, se=np.hypot(se, first_se).mask(is_first, se))


def turned(table, rows):
    other = table.assign(treatment=table.comparator, comparator=table.treatment, estimate=-table.estimate)
    return pd.concat([table[~rows], other[rows]]).sort_index()


@pytest.fixture(scope="module")
def original():
    return nmareport.analyze(PARKINSON, **SETTINGS)


def assert_same_answer(changed, original, factor=1.0):
    for threshold in original.run.thresholds:
        for column in ("verdict", "degree"):
            assert verdicts(changed, "cb", factor * threshold, column) == verdicts(original, "cb", threshold, column)
    assert sorted(changed.findings.code) == sorted(original.findings.code)
    for row in select(original.effects, analysis=original.run.primary).itertuples():
        found = effect(changed, row.analysis, row.treatment, row.comparator, row.measure)
        assert found[list(ENDS)].tolist() == pytest.approx(
            [factor * getattr(row, end) for end in ENDS], abs=1e-3 * factor
        )


def test_other_units_change_nothing(original):
    data = PARKINSON.assign(mean=1000 * PARKINSON["mean"], sd=1000 * PARKINSON.sd)
    assert_same_answer(nmareport.analyze(data, measure="md", threshold=1000.0), original, factor=1000)


def test_a_constant_changes_nothing(original):
    shifted = PARKINSON.assign(mean=PARKINSON["mean"] + 1e4 * (1 + PARKINSON.study.factorize()[0]))
    assert_same_answer(nmareport.analyze(shifted, **SETTINGS), original)


@pytest.mark.parametrize(
    "table",
    [ALL_PAIRS, turned(ALL_PAIRS, ALL_PAIRS.index % 2 == 0), against_a_baseline_arm(PARKINSON)],
    ids=["all pairs", "turned round", "against a baseline arm"],
)
def test_contrasts_give_what_their_arms_give(original, table):
    assert_same_answer(nmareport.analyze(table, outcome_sd=original.scale.unit, **SETTINGS), original)


def test_ratios_with_intervals_give_what_logarithms_give():
    logs = ALL_PAIRS.assign(estimate=ALL_PAIRS.estimate / 4, se=ALL_PAIRS.se / 4)
    ends = {
        name: np.exp(logs.estimate + stats.norm.ppf(p) * logs.se) for name, p in (("lower", 0.025), ("upper", 0.975))
    }
    ratios = logs.drop(columns="se").assign(estimate=np.exp(logs.estimate), **ends)
    assert_same_answer(
        nmareport.analyze(ratios, measure="hr", threshold=0.8), nmareport.analyze(logs, measure="log-hr", threshold=0.8)
    )


def test_against_the_model_written_with_its_full_covariance(original):
    """Effects, tau and the deviance under uniform(0, 2 units), by generalised least squares on a fine grid."""
    unit, names = original.scale.unit, list(original.network.treatments)
    arms = PARKINSON.assign(variance=PARKINSON.sd**2 / PARKINSON.total)
    design = np.c_[pd.get_dummies(arms.study), pd.get_dummies(arms.treatment)[names[1:]]].astype(float)
    y, taus, fits = arms["mean"].to_numpy(), (np.arange(2000) + 0.5) / 1000 * unit, []
    for tau in taus:
        weight = 1 / (arms.variance.to_numpy() + tau**2 / 2)
        covariance = np.linalg.inv(design.T * weight @ design)
        mean = covariance @ (design.T * weight) @ y
        residual = y - design @ mean
        log_likelihood = (np.log(weight).sum() + np.linalg.slogdet(covariance)[1] - weight @ residual**2) / 2
        pull = arms.variance.to_numpy() * weight
        spread = pull * tau**2 / 2 + pull**2 * np.einsum("ij,jk,ik->i", design, covariance, design)
        fits.append(
            (log_likelihood, mean[-1], covariance[-1, -1], (((pull * residual) ** 2 + spread) / arms.variance).sum())
        )
    log_likelihood, mean, variance, deviance = np.transpose(fits)
    weights = np.exp(log_likelihood - log_likelihood.max())
    weights /= weights.sum()

    for measure, extra in (("md", 0), ("predicted_md", taus**2)):
        ours = effect(original, "cb-u-2", names[-1], names[0], measure)
        below = [weights @ stats.norm.cdf(ours[end], mean, np.sqrt(variance + extra)) for end in ENDS]
        assert below == pytest.approx([0.5, 0.025, 0.975], abs=2e-4)
    tau = select(original.parameters, analysis="cb-u-2").iloc[0]
    below = np.interp(tau[list(ENDS)].tolist(), taus + taus[0], weights.cumsum())
    assert below == pytest.approx([0.5, 0.025, 0.975], abs=2e-4)
    assert select(original.fits, analysis="cb-u-2").dbar.item() == pytest.approx(weights @ deviance, abs=0.01)


def test_nothing_is_sampled_so_the_seed_moves_only_the_ranks(original):
    other = nmareport.analyze(PARKINSON, seed=2, **SETTINGS)
    assert "Stan" not in other.run.versions
    assert (other.effects.filter(like="mcse") == 0).all(axis=None)
    pd.testing.assert_frame_equal(other.effects, original.effects)
    assert 0 < (other.ranks.sucra - original.ranks.sucra).abs().max() < 0.02


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"events": "bad"}, "--better higher or lower"),
        ({"baseline_risk": 0.1}, "--baseline-risk is for"),
        ({"outcome_type": "mortality"}, "no empirical prior for this measure"),
        ({"only": "ab"}, "no analysis called"),
        ({"key": "Placebo"}, "is not a comparison"),
        ({"key": "Pramipexol vs Placebo"}, "Pramipexole"),
        ({"measure": "smd", "outcome_sd": 2}, "mean differences only"),
    ],
)
def test_options_that_do_not_suit_the_measure(settings, cause):
    with pytest.raises(nmareport.InputError, match=cause):
        nmareport.analyze(PARKINSON, **SETTINGS | settings)


def test_contrasts_of_means_need_the_outcomes_sd():
    with pytest.raises(nmareport.InputError, match="--outcome-sd"):
        nmareport.analyze(ALL_PAIRS, measure="md")
