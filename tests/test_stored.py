"""What each format version wrote still opens whole. The files in stored/ are never regenerated."""

import json
import lzma
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from example_results import FROZEN, frozen
from networks import EXAMPLES, select
from report_text import report_text, table_of, titles

import nmareport
from nmareport.results.record import TABLES
from nmareport.results.stored import SCHEMA_VERSION, from_json, to_json
from nmareport.settings import make_settings, read_config

STORED = Path(__file__).parent / "stored"


def assert_keeps_its_numbers(results, content):
    for name, table in json.loads(content)["tables"].items():
        for column, values in table["columns"].items():
            assert [None if value != value else value for value in results.tables[name][column]] == values
    assert {name: tuple(table.columns) for name, table in results.tables.items()} == {
        name: row_type._fields for row_type, name in TABLES.items()
    }


def opened(name):
    content = lzma.decompress((STORED / "2" / f"{name}.json.xz").read_bytes())
    results = from_json(content, nmareport.Results)
    assert_keeps_its_numbers(results, content)
    return results


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))
def test_stored_results_and_settings_open(version, tmp_path):
    folder = STORED / str(version)
    results = nmareport.load(folder)
    assert_keeps_its_numbers(results, (folder / "results.json").read_bytes())
    assert make_settings(read_config(folder / "settings.toml")) == results.settings
    assert (results.settings.threshold, results.run.computed_for) == ((0.8,), version)
    assert "Stored title" in results.write(tmp_path)[0].read_text(encoding="utf-8")
    assert ("Analyse the data again before" in report_text(results)) == (version < SCHEMA_VERSION)

    again = nmareport.load(tmp_path)
    assert again.run == results.run
    for name, table in results.tables.items():
        pd.testing.assert_frame_equal(again.tables[name], table)


@pytest.mark.parametrize("example", ["stroke", "transplant"])
def test_the_first_releases_examples_open_and_are_reported(example):
    results = frozen(example, FROZEN / "0.1.0")
    assert_keeps_its_numbers(results, lzma.decompress((FROZEN / "0.1.0" / f"{example}.json.xz").read_bytes()))
    assert "node-splitting were not computed" in report_text(results)


def test_a_margin_that_was_missed_is_found_in_the_stored_intervals():
    results = opened("non-inferiority")
    assert set(results.verdicts.verdict) == {"inconclusive"}
    assert results.line_verdicts.set_index("line").verdict.to_dict() == {0.8: "sensitive", 1.25: "inconclusive"}
    assert "The conclusion may depend on the prior for Alvo vs Placebo at a clinical threshold." in titles(results)
    assert table_of(results, "changes").rows[0].cells[-1].text.startswith("Rules out 1.25 or more under ")


def test_what_is_worked_out_for_old_results_is_what_a_new_run_finds():
    new = nmareport.analyze(EXAMPLES / "parkinson.csv", measure="md", threshold=1)
    stored = json.loads(to_json(new)) | {"schema_version": 2}
    added = {
        "calls": ["low_side", "low_firm", "high_side", "high_firm"],
        "tipping_points": ["line", "side_below", "side_above"],
    }
    for name, columns in added.items():
        for column in columns:
            del stored["tables"][name]["columns"][column]
    old = from_json(json.dumps(stored).encode(), nmareport.Results)
    pd.testing.assert_frame_equal(old.calls, new.calls)
    known = new.tipping_points.call_below != new.tipping_points.call_above
    assert {"between", "below"} <= set(new.tipping_points.call_below[known])
    pd.testing.assert_frame_equal(old.tipping_points[known], new.tipping_points[known])
    shared = ["line", "treatment", "comparator", "verdict", "changed_by"]
    pd.testing.assert_frame_equal(old.line_verdicts[shared], new.line_verdicts[shared])
    graded = old.line_verdicts.degree != ""
    assert graded.any()
    assert (old.line_verdicts.degree == new.line_verdicts.degree)[graded].all()


def test_old_results_keep_their_faults_and_their_report_names_them():
    results = opened("four-arm-smd")
    assert "location=-3.85" in select(results.fits, analysis="cb-rhodes").prior.item()
    text = report_text(results, section="estimates")
    for fault in ("lacked its g² term", "was a slip for −2.85", "runs through their own trials"):
        assert fault in text
    assert "corrected" not in report_text(results)


def test_old_results_that_no_fault_touches_get_no_warning(parkinson):
    assert "Analyse the data again before" not in report_text(
        replace(parkinson, run=replace(parkinson.run, computed_for=2))
    )


def test_a_later_version_is_refused(tmp_path):
    (tmp_path / "results.json").write_text(json.dumps({"schema_version": SCHEMA_VERSION + 1}))
    with pytest.raises(nmareport.InputError, match="newer nmareport"):
        nmareport.load(tmp_path)
