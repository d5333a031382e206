import csv
import io
import json
import re
import tomllib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from nmareport.network.trials import Network
from nmareport.outcomes.binomial import CountArm as Arm
from nmareport.publish.exports import TABLE_FILES, exported_files, table_csv
from nmareport.reading.read import read_network
from nmareport.safe_csv import escaped, unescaped
from nmareport.settings import Settings

FORMULAS = ["=1+1", "@SUM(A1)", "+1", "-1+2", "\t=1", " =1", "\r=1", "a;=1+1"]


def test_values():
    table = pd.DataFrame({"x": [-1 / 3, np.nan], "n": [-2, 3], "ok": [True, False], "name": ["None", None]})
    assert table_csv(table) == b"x,n,ok,name\n-0.3333333333333333,-2,true,None\n,3,false,\n"
    assert table_csv(table[:0]) == b"x,n,ok,name\n"


def test_numpy_values_in_a_column_with_gaps():
    table = pd.DataFrame({"firm": [np.True_, None], "x": pd.Series([np.float64(0.1), None], dtype=object)})
    assert table_csv(table) == b"firm,x\ntrue,0.1\n,\n"


def test_accents_open_in_excel_and_pandas():
    content = table_csv(pd.DataFrame({"treatment": ["β-blocker"]}))
    assert content.startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(io.BytesIO(content)).treatment[0] == "β-blocker"


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_runs_as_a_formula(separator):
    text = table_csv(pd.DataFrame({"n": 1, "name": FORMULAS})).decode()
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert [cell for cell in cells if re.match(r"\s*[=+@-]", cell)] == []


@pytest.mark.parametrize("name", [*FORMULAS, "'=1", "''-1", "'t Hart", "a;'=1", "a;b"])
def test_escaping_can_be_undone(name):
    assert unescaped(escaped(name)) == name


def test_exported_files(copd, tmp_path):
    arms = (Arm("007", "=1+1", 1, 10), Arm("007", "Placébo", 2, 20))
    files = exported_files(replace(copd, settings=Settings(seed=5), network=Network(arms)))
    assert set(files) == {*TABLE_FILES, "results.json", "settings.toml"}
    assert "tables/effects.csv" in files
    assert "tables/traces.csv" not in files
    assert json.loads(files["results.json"])["network"]["arms"][0]["treatment"] == "=1+1"
    assert tomllib.loads(files["settings.toml"].decode())["seed"] == 5
    (tmp_path / "data.csv").write_bytes(files["tables/data.csv"])
    assert read_network(tmp_path / "data.csv", Settings()).arms == arms
