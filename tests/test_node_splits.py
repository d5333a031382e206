from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from networks import network_of, select, trials
from scipy import special, stats

import nmareport
from nmareport.analysis import make_plan
from nmareport.models.node_splits import split_node
from nmareport.network.loops import splittable_pairs
from nmareport.results.node_splits import FLAG_LEVEL, holm
from nmareport.settings import Settings


def flagged(data):
    """Without the fits that a whole analysis has."""
    plan, p_values = make_plan(data, Settings()), {}
    for pair in splittable_pairs(plan.network):
        sides = split_node(plan.network, pair, [plan.matrix.check_prior], plan.effect_prior).summaries["cb-turner"]
        if "difference" in sides:
            p_values[pair] = 1 - abs(1 - 2 * sides["difference"].p_below_null)
    return {frozenset(pair) for pair, p in holm(p_values).items() if p < FLAG_LEVEL}


@pytest.mark.parametrize(
    ("designs", "expected"),
    [
        ("AB BC", ""),
        ("ABC", ""),
        ("AB BC AC CD", "AB AC BC"),
        ("ABC AB", ""),
        ("ABC AB AC", "BC"),
        ("ABC BD CD", "BC BD CD"),
        ("ABCD BC AD", ""),
        ("ABCD AC BD CD", "AB AD BC"),
    ],
)
def test_which_comparisons_can_be_split(designs, expected):
    network = network_of(trials(*(dict.fromkeys(design, (5, 20)) for design in designs.split())))
    assert sorted("".join(sorted(pair)) for pair in splittable_pairs(network)) == expected.split()


def test_a_triangle_with_a_known_tau_gives_buchers_test():
    rows = [("S1", "B", "A", 0.1, 0.2), ("S2", "C", "A", 1.0, 0.1), ("S3", "C", "B", 0.2, 0.15)]
    data = pd.DataFrame(rows, columns=["study", "treatment", "comparator", "estimate", "se"])
    known = f"tau ~ log-normal(meanlog={np.log(0.1):.9f}, sdlog=0.0001)"
    splits = select(nmareport.analyze(data, measure="smd", prior=known).node_splits, analysis="cb-own-1")
    sides = select(splits, treatment="C", comparator="A").set_index("evidence")
    assert sides["median"].to_dict() == pytest.approx({"direct": 1.0, "indirect": 0.3, "difference": 0.7}, abs=1e-3)
    p = 2 * stats.norm.sf(0.7 / np.sqrt(0.2**2 + 0.1**2 + 0.15**2 + 3 * 0.1**2))
    differences = select(splits, evidence="difference")
    assert differences.p.tolist() == pytest.approx([p] * 3, rel=2e-3)
    assert differences.p_adjusted.tolist() == pytest.approx([3 * p] * 3, rel=2e-3)
    assert differences.flagged.all()


@pytest.mark.parametrize(("a", "b"), [((7, 100), (1, 100)), ((20, 100), (2, 100)), ((1, 50), (1, 50))])
def test_a_side_with_few_events_has_its_skew(a, b):
    """With no heterogeneity, one trial's log odds ratio is the difference of two betas' logits."""
    data = trials({"A": a, "B": b}, {"A": (30, 100), "C": (35, 100)}, {"B": (30, 100), "C": (30, 100)})
    plan = make_plan(data, Settings(prior=("tau ~ log-normal(meanlog=-5, sdlog=0.01)",)))
    direct = split_node(plan.network, ("B", "A"), plan.matrix.tau_priors, plan.effect_prior).summaries["cb-own-1"][
        "direct"
    ]
    random = np.random.default_rng(1)
    first, second = (special.logit(random.beta(events, total - events, 200_000)) for events, total in (a, b))
    ends = np.quantile(second - first, [0.025, 0.5, 0.975])
    assert [direct.lower, direct.median, direct.upper] == pytest.approx(ends, abs=0.025 * np.ptp(ends))


def test_holm():
    assert holm({"a": 0.04, "b": 0.01, "c": 0.03, "d": 0.6}) == pytest.approx(
        {"b": 0.04, "c": 0.09, "a": 0.09, "d": 0.6}
    )


def test_a_loop_through_multi_arm_trials_is_flagged():
    assert flagged(Path(__file__).parent / "faults" / "multi-arm-loop.csv") == {frozenset("AB")}


def test_smoking_is_not_flagged(smoking):
    assert select(smoking.node_splits, analysis="cb-turner").p.count() == 6
    assert not smoking.node_splits.flagged.any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "pairs"),
    [("sciarretta2010", [("ACEis", "DDs")]), ("boland2003", [("ASPAC", "Acc t-PA")]), ("cipriani2009", [])],
)
def test_published_networks(shared, name, pairs):
    assert flagged(shared / "data" / "corpus" / f"{name}.csv") == set(map(frozenset, pairs))
