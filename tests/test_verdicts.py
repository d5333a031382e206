from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from networks import EXAMPLES, select, trials, verdicts
from scipy import stats

import nmareport
from nmareport.models.contrast_based import ContrastBased
from nmareport.models.design import build_design
from nmareport.models.effect_prior import EffectPrior
from nmareport.models.matrix_fits import fit_model
from nmareport.results.calls import ABOVE, BELOW, SPANNING, make_sides, side_of
from nmareport.results.fitted import Intervals
from nmareport.results.ranks import Ranking, lead_reverses, rank_draws
from nmareport.results.verdicts import degree_of, judge
from nmareport.sampling import convergence
from nmareport.sampling.model import EFFECT
from nmareport.sampling.pool import Pool


def verdict_of(intervals, line=0.0, complete=True, mcse=0.01):
    lower, upper = np.array(intervals, dtype=float).T[:, :, None]
    error = np.full(lower.shape, mcse)
    return judge(make_sides(Intervals((lower + upper) / 2, lower, upper, error, error), line), 0, complete)


@pytest.mark.parametrize(
    ("intervals", "options", "expected"),
    [
        ([(0.2, 1), (0.1, 1)], {}, "robust"),
        ([(-0.2, 1), (-0.1, 1)], {}, "inconclusive"),
        ([(0.2, 1), (-0.1, 1)], {}, "sensitive"),
        ([(0.2, 1), (-0.02, 1)], {}, "too-close"),
        ([(0.2, 1), (0.02, 1)], {}, "too-close"),
        ([(0.2, 10), (-0.05, 10)], {"mcse": 0.001}, "too-close"),
        ([(0.2, 1), (0.1, 1)], {"complete": False}, "incomplete"),
        ([(0.2, 1), (-0.1, 1)], {"complete": False}, "sensitive"),
        ([(0.2, 1)], {}, "incomplete"),
    ],
)
def test_rules(intervals, options, expected):
    assert verdict_of(intervals, **options).verdict[0] == expected
    assert verdict_of([(-upper, -lower) for lower, upper in intervals], **options).verdict[0] == expected


@pytest.mark.parametrize(
    ("made", "possible", "above", "error", "expected"),
    [
        ({ABOVE, SPANNING}, {ABOVE, SPANNING}, [0.99, 0.94], 0, "material"),
        ({ABOVE, SPANNING}, {ABOVE, SPANNING}, [0.99, 0.96], 0, "marginal"),
        ({ABOVE, SPANNING}, {ABOVE, SPANNING}, [0.99, 0.96], 0.004, "material"),
        ({SPANNING}, {ABOVE, SPANNING}, [0.974, 0.90], 0, "marginal"),
        ({ABOVE}, {ABOVE}, [0.99, 0.98], 0, "stress-only"),
        ({BELOW, SPANNING}, {BELOW, SPANNING}, [0.01, 0.06], 0, "material"),
        ({BELOW, SPANNING}, {BELOW, SPANNING}, [0.01, 0.04], 0, "marginal"),
    ],
)
def test_degrees(made, possible, above, error, expected):
    assert degree_of(made, possible, 1 - np.array(above), np.full(2, error)) == expected


def test_only_an_open_verdict_asks_for_more_draws():
    assert verdict_of([(0.2, 1), (0.01, 1)]).left_open_by[:, 0].tolist() == [False, True]
    assert not verdict_of([(0.2, 1), (0.01, 1), (-0.2, 1)]).left_open_by.any()


def test_smoking(smoking):
    assert Counter(verdicts(smoking).values()) == {"robust": 2, "inconclusive": 4}


def test_stroke(stroke):
    for treatment in ("VKAs", "Rivaroxaban", "Apixaban"):
        assert verdicts(stroke)[frozenset((treatment, "Aspirin+Clopidogrel"))] == "sensitive"
    assert (
        select(stroke.verdicts, family="cb", treatment="Aspirin+Clopidogrel", comparator="VKAs").changed_by.item()
        == "cb-ig-0.1"
    )


def test_stroke_changes_by_little(stroke):
    assert "material" not in set(select(stroke.verdicts, family="cb").degree)
    row = select(stroke.verdicts, family="cb", treatment="Dabigatran 150mg", comparator="VKAs").iloc[0]
    assert (row.degree, row.p_lowest) == ("marginal", pytest.approx(0.96, abs=0.01))
    assert verdicts(stroke, column="degree")[frozenset(("Apixaban", "Aspirin+Clopidogrel"))] == "stress-only"


def test_the_probabilities_range_over_the_main_priors(parkinson):
    effects = select(parkinson.effects, measure="md")
    main = effects[effects.analysis.isin(select(parkinson.fits, role="matrix", stress_test=False).analysis)]
    assert "cb-ig-0.1" not in set(main.analysis)
    for row in parkinson.verdicts.itertuples():
        pair = select(main, treatment=row.treatment, comparator=row.comparator).set_index("analysis")
        beyond = pair.p_below_null if pair["median"]["cb-rhodes"] < 0 else 1 - pair.p_below_null
        assert (row.p_lowest, row.p_highest) == pytest.approx((beyond.min(), beyond.max()))
        reach = pair.upper if pair["median"]["cb-rhodes"] < 0 else -pair.lower
        assert reach[row.least_favourable] == reach.max()


def test_a_stress_test_that_is_the_primary_prior_is_a_main_one(parkinson):
    results = nmareport.analyze(EXAMPLES / "parkinson.csv", measure="md", primary="cb-ig-0.1")
    assert not results.fits.stress_test.any()
    assert "stress-only" not in set(results.verdicts.degree)
    assert verdicts(results) == verdicts(parkinson)


def test_a_known_tau_gives_the_normal_probability():
    data = pd.DataFrame({"study": ["S"], "treatment": "B", "comparator": "A", "estimate": 0.5, "se": 0.2})
    known = [f"tau ~ log-normal(meanlog={np.log(tau):.9f}, sdlog=0.0001)" for tau in (0.05, 0.3)]
    results = nmareport.analyze(data, measure="smd", prior=known, primary="cb-own-1", only="cb-own-1")
    row = results.verdicts.iloc[0]
    assert (row.verdict, row.degree, row.least_favourable) == ("sensitive", "material", "cb-own-2")
    assert (row.p_lowest, row.p_highest) == pytest.approx(stats.norm.cdf(0.5 / np.hypot(0.2, [0.3, 0.05])), abs=1e-3)
    assert row.tipping_tau == pytest.approx(np.sqrt((0.5 / 1.95996) ** 2 - 0.2**2), rel=2e-3)


@pytest.mark.slow
def test_thijs2008(published):
    results = published("thijs2008", outcome_type="semi-objective")
    assert verdicts(results)[frozenset(("Aspirin + dipyridamole", "Thienopyridines"))] == "sensitive"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_an_end_almost_on_1_is_not_sensitive(published, seed):
    results = published("price2014", outcome_type="mortality", only="cb-turner,cb-u-2,cb-u-5,cb-u-10", seed=seed)
    assert verdicts(results)[frozenset(("Chlorhexidine", "Control"))] != "sensitive"


STRONG = trials(*({"A": (10 + shift, 200), "B": (60 + shift, 200)} for shift in range(6)))


@pytest.mark.stan
def test_a_single_prior_makes_nothing_robust():
    assert set(nmareport.analyze(STRONG, only="cb-turner").verdicts.verdict) == {"incomplete"}
    assert set(nmareport.analyze(STRONG, only="cb-turner,cb-hn-1").verdicts.verdict) == {"robust"}


@pytest.mark.stan
@pytest.mark.slow
def test_a_failed_fit_makes_nothing_robust_and_enters_no_statistic(monkeypatch):
    diagnose = convergence.diagnose

    def stuck_if_equal_sds(sample, summaries):
        if "sd" in summaries and summaries["sd"].rhat.size == 1:
            summaries["sd"].rhat[:] = 1.2
        return diagnose(sample, summaries)

    monkeypatch.setattr("nmareport.sampling.fit.diagnose", stuck_if_equal_sds)
    results = nmareport.analyze(STRONG, only="ab-eq,ab-rw,ab-eq-ev")
    failed = select(results.fits, status="failed")
    assert failed.analysis.tolist() == ["ab-eq-ev"]
    assert "R-hat is 1.200" in failed.reason.item()
    assert set(results.verdicts.verdict) == {"incomplete"}
    assert select(results.findings, code="not-converged").analysis.tolist() == ["ab-eq-ev"]
    for name in ("effects", "parameters", "calls", "ranks", "agreement"):
        assert "ab-eq-ev" not in set(results.tables[name].analysis)


@pytest.mark.slow
def test_refits_either_side_of_a_tipping_point_give_its_two_calls(stroke):
    points = select(stroke.tipping_points, analysis="cb-turner")
    sensitive = select(stroke.verdicts, family="cb", verdict="sensitive")
    assert sensitive.tipping_tau.notna().all()
    network = stroke.network
    for point in points.merge(sensitive[["treatment", "comparator"]]).iloc[::2].itertuples():
        for factor, expected in ((0.88, point.call_below), (1.12, point.call_above)):
            model = ContrastBased.held_at("held", factor * point.tau, build_design(network, EffectPrior()))
            with Pool(None, 1) as pool:
                posterior = fit_model(replace(model, ess_aim=8000), pool)["held"]
            summary, row = (
                posterior.summary(EFFECT),
                posterior.labels(EFFECT).index((point.treatment, point.comparator)),
            )
            assert side_of(summary.lower[row], summary.upper[row], 0) == expected


def test_probability_beyond_a_tipping_point_matches_taus_interval(stroke):
    both = stroke.tipping_points.merge(select(stroke.parameters, parameter="tau")[["analysis", "median", "upper"]])
    assert len(both) > 50
    assert ((both.p_beyond > 0.5) == (both.tau < both["median"])).all()
    assert ((both.p_beyond > 0.025) == (both.tau < both.upper)).all()


@pytest.mark.stan
def test_ranks_follow_the_direction_of_benefit(smoking):
    good = nmareport.analyze(EXAMPLES / "smoking.csv", only="cb-turner", events="good")
    fewest_first = select(smoking.ranks, analysis="cb-turner").set_index("treatment").sucra
    assert select(smoking.leaders, analysis="cb-turner", end="first").treatment.item() == fewest_first.idxmax()
    assert "contact" in fewest_first.idxmax().lower()
    pd.testing.assert_series_equal(good.ranks.set_index("treatment").sucra, 1 - fewest_first, atol=0.03)
    assert good.rank_probabilities.groupby("rank").probability.sum().to_numpy() == pytest.approx(1)


@pytest.mark.parametrize(
    ("shift", "reference_shift", "changes"), [(0.3, -0.3, True), (0.01, -0.3, False), (0.3, -0.01, False)]
)
def test_a_lead_changes_only_beyond_noise(shift, reference_shift, changes):
    def ranking(shift):
        noise = np.random.default_rng(1).standard_normal((4, 500))
        return Ranking(
            rank_draws(np.array([np.zeros_like(noise), noise - np.median(noise) + shift])), np.ones((4, 500))
        )

    assert ranking(shift).leader("first") != ranking(reference_shift).leader("first")
    assert lead_reverses(ranking(shift), ranking(reference_shift), "first") == changes
