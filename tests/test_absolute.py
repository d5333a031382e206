import numpy as np
import pandas as pd
import pytest
from networks import EXAMPLES, effect, select

import nmareport
from nmareport.outcomes.scales import SCALES, risk_on_treatment


@pytest.mark.parametrize(("measure", "risk"), [("or", 1 / 9), ("rr", 0.1), ("hr", 1 - 0.8**0.5)])
def test_halving_each_measure_at_a_risk_of_a_fifth(measure, risk):
    assert risk_on_treatment(SCALES[measure], 0.2, np.log(0.5)) == pytest.approx(risk)


def test_the_default_baseline_is_the_median_in_the_references_arms(stroke):
    risks = [arm.events / arm.total for arm in stroke.network.arms if arm.treatment == "VKAs"]
    row = select(stroke.absolute, primary=True, treatment="Apixaban").iloc[0]
    assert (row.baseline_risk, row.baseline_source) == (np.median(risks), "median")
    odds = row.baseline_risk / (1 - row.baseline_risk) * np.exp(effect(stroke, "cb-turner", "Apixaban", "VKAs").upper)
    assert row.difference_upper == pytest.approx(1000 * (odds / (1 + odds) - row.baseline_risk))


def test_contrasts_need_a_baseline_to_be_given(pancreas):
    assert pancreas.absolute.empty
    reference = pancreas.network.treatments[2]
    results = nmareport.analyze(EXAMPLES / "pancreas.csv", measure="hr", baseline_risk=[0.5, 0.8], reference=reference)
    rows = select(results.absolute, least_favourable=True, comparator=reference)
    assert len(rows) == 2 * (len(results.network.treatments) - 1)
    for row in rows.itertuples():
        ratio = np.exp(effect(results, row.analysis, row.treatment, reference).lower)
        assert row.risk_lower == pytest.approx(1000 * (1 - (1 - row.baseline_risk) ** ratio))


def test_no_absolute_effect_is_given_where_the_risk_would_pass_one():
    rows = [
        ("S1", "Alfa", "Placebo", 0.3, 0.1),
        ("S2", "Beta", "Placebo", -0.5, 0.1),
        ("S3", "Beta", "Placebo", -0.5, 0.1),
    ]
    data = pd.DataFrame(rows, columns=["study", "treatment", "comparator", "estimate", "se"])
    results = nmareport.analyze(data, measure="log-rr", baseline_risk=[0.1, 0.7], only="cb-turner")
    upper = np.exp(effect(results, "cb-turner", "Alfa", "Placebo").upper)
    assert 0.7 * np.exp(0.3) < 1 < 0.7 * upper
    found = results.absolute.set_index(["treatment", "baseline_risk"]).filter(regex="^(risk|difference)")
    assert found.loc["Alfa", 0.7].isna().all()
    assert found.drop(("Alfa", 0.7)).notna().all(axis=None)
    assert found.risk_upper["Alfa", 0.1] == pytest.approx(100 * upper)


def test_a_control_is_the_reference_among_the_equally_studied():
    data = pd.DataFrame({"study": "S", "treatment": ["Statin", "Placebo"], "mean": [1, 2], "sd": 1, "total": [90, 50]})
    assert nmareport.analyze(data, measure="md").run.reference_treatment == "Placebo"
