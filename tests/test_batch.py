import shutil

import numpy as np
import pandas as pd
import pytest
from networks import EXAMPLES, run, select
from pypdf import PdfReader

import nmareport


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    shutil.copy(EXAMPLES / "smoking.csv", folder / "all.csv")
    (folder / "bad.csv").write_text("study,treatment,events,total\nS,A,1,10\nS,B,12,10\n")
    (folder / "batch.toml").write_text(
        'outcome_type = "subjective"\n[files.copd]\noutcome_type = "mortality"\nformat = "html"\n'
        '[files."all.csv"]\nformat = "html"\n'
    )
    files = [EXAMPLES / "copd.csv", "bad.csv", "all.csv"]
    return folder / "batch-report", run(
        "batch", *files, "--config", "batch.toml", "--only", "cb-turner,cb-u-2", cwd=folder
    )


def test_a_bad_file_stops_no_other_and_is_named(batch):
    out, done = batch
    assert done.returncode == 2, done.stderr
    assert (out / "copd" / "report.html").exists()
    assert (out / "all" / "report.html").exists()
    assert "bad.csv" in done.stdout
    assert "bad.csv" in PdfReader(out / "report.pdf").pages[0].extract_text()


def test_each_file_has_its_own_settings(batch):
    assert [nmareport.load(batch[0] / name).settings.outcome_type for name in ("copd", "all")] == [
        "mortality",
        "subjective",
    ]


def test_agreement_is_pooled_over_comparisons(batch):
    table = pd.read_csv(batch[0] / "tables" / "agreement.csv").set_index("network")
    effects = select(pd.concat(nmareport.load(batch[0] / name).effects for name in ("copd", "all")), measure="log_or")
    medians = [select(effects, analysis=name)["median"] for name in ("cb-u-2", "cb-turner")]
    assert table.pairs.to_dict() == {"all": 12, "copd": 6, "all.csv": 6}
    assert table.r_median["all"] == pytest.approx(np.corrcoef(*medians)[0, 1])


@pytest.mark.parametrize(
    ("files", "config", "cause"),
    [
        (["a/x.csv", "b/X.xlsx"], "", "both be written"),
        (["tables.csv"], "", "pooled report"),
        (["x.csv"], "[files.y]", "no such data file"),
    ],
)
def test_what_would_be_mixed_up_is_refused(files, config, cause, tmp_path):
    (tmp_path / "batch.toml").write_text(config)
    done = run("batch", *files, "--config", "batch.toml", cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr


def test_one_prior_judges_no_network(tmp_path):
    done = run("batch", EXAMPLES / "copd.csv", "--only", "cb-turner", "--format", "html", cwd=tmp_path)
    assert done.stdout.splitlines()[0] == "No network could be judged."
