"""What each format version wrote still opens whole. The files in stored/ are never regenerated."""

import json
from pathlib import Path

import pytest

import nmareport
from nmareport.results.stored import SCHEMA_VERSION
from nmareport.settings import make_settings, read_config

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))
def test_stored_results_and_settings_open(version, tmp_path):
    folder = STORED / str(version)
    results = nmareport.load(folder)
    for name, table in json.loads((folder / "results.json").read_bytes())["tables"].items():
        for column, values in table["columns"].items():
            assert [None if value != value else value for value in results.tables[name][column]] == values
    assert make_settings(read_config(folder / "settings.toml")) == results.settings
    assert results.settings.threshold == (0.8,)
    assert "Stored title" in results.write(tmp_path)[0].read_text(encoding="utf-8")


def test_a_later_version_is_refused(tmp_path):
    (tmp_path / "results.json").write_text(json.dumps({"schema_version": SCHEMA_VERSION + 1}))
    with pytest.raises(nmareport.InputError, match="newer nmareport"):
        nmareport.load(tmp_path)
