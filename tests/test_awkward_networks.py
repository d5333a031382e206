"""Networks that have broken other tools. Each runs to a report, with the odds ratio that its counts show."""

import html
from pathlib import Path

import numpy as np
import pytest
from networks import effect, select, trials

import nmareport

pytestmark = pytest.mark.slow

PAIR = [{"A": (20, 100), "B": (35, 100)}, {"A": (22, 110), "B": (38, 105)}]


def like_pair(*names):
    """A star whose second treatment is like B, and whose others are like A."""
    return [
        {names[0]: study["A"], name: study["B" if name == names[1] else "A"]} for name in names[1:] for study in PAIR
    ]


CASES = {
    "multi-arm only": [study | {"C": (25, 100)} for study in PAIR],
    "single study": PAIR[:1],
    "two treatments": PAIR,
    "an arm of events only": [*PAIR, {"A": (7, 10), "B": (10, 10)}],
    "a study without events": [*PAIR, {"A": (0, 30), "B": (0, 30)}],
    "opposite zero cells": [*PAIR, {"A": (0, 20), "C": (3, 20)}, {"A": (3, 20), "C": (0, 20)}],
    "a single-arm study": [*PAIR, {"A": (5, 50)}],
    "codes 1 to 12": like_pair("2", "10", *map(str, (1, *range(3, 10), 11, 12))),
    "punctuation": like_pair("A+B", "A/B", "A-B"),
    "spaces and digits": like_pair("5-FU + folinic acid", "2 mg/kg a day", "usual care"),
}


@pytest.mark.parametrize("case", CASES)
def test_runs_to_a_right_report(case, tmp_path):
    trials(*CASES[case]).to_csv(tmp_path / "data.csv", index=False)
    only = () if case in ("single study", "opposite zero cells") else ("cb-turner", "cb-u-2", "ab-eq-ev")
    results = nmareport.analyze(tmp_path / "data.csv", only=only, format="html")
    assert select(results.fits, converged=False).reason.tolist() == []
    comparator, treatment = list(CASES[case][0])[:2]
    assert effect(results, "cb-turner", treatment, comparator)["median"] == pytest.approx(np.log(35 / 65 * 4), abs=0.2)
    assert results.comparisons.estimable.all()
    assert results.run.informs_tau == (case != "single study")
    page = html.unescape(results.write(tmp_path / "out")[0].read_text(encoding="utf-8"))
    assert all(name in page for name in results.network.treatments)


def test_nothing_but_opposite_zero_cells():
    results = nmareport.analyze(trials({"A": (0, 20), "B": (3, 20)}, {"A": (3, 20), "B": (0, 20)}), only="cb")
    assert abs(effect(results, "cb-turner", "B", "A")["median"]) < 0.1
    assert "robust" not in set(results.verdicts.verdict)


def test_nothing_estimable(tmp_path):
    results = nmareport.analyze(trials({"A": (0, 228), "B": (99, 294)}), format="html")
    assert set(results.verdicts.verdict) == {"not-estimable"}
    assert effect(results, "cb-regularised", "B", "A")["lower"] > 2
    assert "99" in results.write(tmp_path)[0].read_text(encoding="utf-8")
    with pytest.raises(nmareport.InputError, match="No study has both"):
        nmareport.analyze(trials({"A": (0, 20), "B": (0, 20)}))


def test_four_events_in_all():
    results = nmareport.analyze(Path(__file__).parent / "faults" / "four-events.csv")
    assert results.fits.converged.all()
    assert set(results.verdicts.verdict) == {"inconclusive"}


def test_a_study_without_events_informs_only_risks():
    settings = {"only": "cb-turner,ab-eq-ev"}
    data = trials(*CASES["a study without events"])
    kept, dropped = (nmareport.analyze(data, drop_zero_event_studies=drop, **settings) for drop in (False, True))
    assert select(kept.effects, analysis="cb-turner").equals(select(dropped.effects, analysis="cb-turner"))
    assert [select(each.fits, analysis="ab-eq-ev").arms.item() for each in (kept, dropped)] == [6, 4]
