import numpy as np
import pandas as pd
import pytest
from networks import EXAMPLES, effect, errors_apart, select, verdicts

import nmareport
from nmareport.results.stored import to_json

pytestmark = pytest.mark.slow

SMOKING = pd.read_csv(EXAMPLES / "smoking.csv")
SETTINGS = {"only": "cb-turner,cb-u-5,cb-ig-0.1,ab-eq", "threshold": 0.8}


@pytest.fixture(scope="module")
def original():
    return nmareport.analyze(SMOKING, **SETTINGS)


def assert_same_tables(a, b, but=()):
    for name in a.tables.keys() - set(but):
        pd.testing.assert_frame_equal(a.tables[name], b.tables[name], check_exact=True, obj=name)


@pytest.mark.parametrize("jobs", [1, 5])
def test_jobs_change_no_number(original, jobs, monkeypatch):
    monkeypatch.setenv("NMAREPORT_FIT_CACHE_MB", "0")
    assert_same_tables(nmareport.analyze(SMOKING, jobs=jobs, **SETTINGS), original)


def test_row_order_changes_no_number(original):
    changed = nmareport.analyze(SMOKING.sample(frac=1, random_state=1), **SETTINGS)
    in_the_files_order = [name for name, table in original.tables.items() if "study" in table]
    assert_same_tables(changed, original, but=in_the_files_order)
    for name in in_the_files_order:
        labels = list(original.tables[name].select_dtypes(exclude="number"))
        a, b = (each.tables[name].sort_values(labels, ignore_index=True) for each in (changed, original))
        pd.testing.assert_frame_equal(a, b, obj=name)


def test_the_reference_changes_only_the_tables_that_are_set_against_it(original):
    changed = nmareport.analyze(SMOKING, reference=original.network.treatments[-1], **SETTINGS)
    worded_against_it = ["influence", "reliance", "contributions", "certainty", "trial_effects", "direct", "outliers"]
    slopes = ["regression", "covariates", "slope_points"]  # which are shared by the effects against the reference
    assert_same_tables(changed, original, but=["absolute", "tau_curves", *worded_against_it, *slopes])
    assert changed.outliers.p.tolist() == pytest.approx(original.outliers.p.tolist())


def test_renaming_changes_no_verdict():
    """With ties in studies and patients, so that the names decide the order."""
    data = pd.read_csv(EXAMPLES / "copd.csv").assign(total=500, events=[40, 20, 44, 42, 21, 45, 23, 19])
    names = {name: f"{9 - index} {name}" for index, name in enumerate(sorted(set(data.treatment)))}
    settings = {"only": "cb-turner,cb-hn-0.5,cb-u-2", "threshold": 0.8}
    before, after = (nmareport.analyze(each, **settings) for each in (data, data.replace({"treatment": names})))
    assert [names[name] for name in before.network.treatments] != list(after.network.treatments)
    for threshold in (1.0, 0.8):
        renamed = {
            frozenset(map(names.get, pair)): verdict for pair, verdict in verdicts(before, "cb", threshold).items()
        }
        assert renamed == verdicts(after, "cb", threshold)
    for row in select(before.effects, measure="log_or").itertuples():
        other = effect(after, row.analysis, names[row.treatment], names[row.comparator])
        assert errors_apart(row._asdict(), other).max() < 4


def test_swapping_events_inverts_the_odds_ratios(original):
    swapped = nmareport.analyze(SMOKING.assign(events=SMOKING.total - SMOKING.events), **SETTINGS)
    distances = [
        errors_apart(row._asdict(), effect(swapped, row.analysis, row.comparator, row.treatment, row.measure))
        for row in original.effects.query("measure != 'log_rr'").itertuples()
    ]
    assert np.max(distances) < 4.5
    assert np.sqrt(np.mean(np.square(distances))) < 1.5


def test_results_survive_storage(original, tmp_path):
    (tmp_path / "results.json").write_bytes(to_json(original))
    loaded = nmareport.load(tmp_path)
    assert_same_tables(loaded, original)
    assert (loaded.settings, loaded.network, loaded.run) == (original.settings, original.network, original.run)
