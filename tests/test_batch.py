import shutil

import numpy as np
import pandas as pd
import pytest
from networks import EXAMPLES, run, select
from pypdf import PdfReader
from review_files import MEASURES, command, hazard_ratios, write_tables_only

import nmareport
from nmareport import resources
from nmareport.batch import jobs
from nmareport.runtime import cache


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


@pytest.mark.stan
@pytest.mark.pdf
@pytest.mark.slow
def test_a_bad_file_stops_no_other_and_is_named(batch):
    out, done = batch
    assert done.returncode == 2, done.stderr
    assert (out / "copd" / "report.html").exists()
    assert (out / "all" / "report.html").exists()
    assert "bad.csv" in done.stdout
    assert "bad.csv" in PdfReader(out / "report.pdf").pages[0].extract_text()


@pytest.mark.stan
@pytest.mark.slow
def test_each_file_has_its_own_settings(batch):
    assert [nmareport.load(batch[0] / name).settings.outcome_type for name in ("copd", "all")] == [
        "mortality",
        "subjective",
    ]


@pytest.mark.stan
@pytest.mark.slow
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
    done = command("batch", *files, "--config", tmp_path / "batch.toml", "--out", tmp_path / "out")
    assert done.exit_code == 2
    assert cause in done.stderr


@pytest.mark.stan
@pytest.mark.slow
def test_one_prior_judges_no_network(tmp_path):
    done = run("batch", EXAMPLES / "copd.csv", "--only", "cb-turner", "--format", "html", cwd=tmp_path)
    assert done.stdout.splitlines()[0] == "The check is incomplete for copd."


@pytest.mark.stan
@pytest.mark.slow
def test_every_measure_in_one_batch(monkeypatch, tmp_path):
    monkeypatch.setattr(jobs, "write_report", write_tables_only)
    config = ""
    for name, (table, measure, _) in MEASURES.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
        config += f'[files.{name}]\nmeasure = "{measure}"\n'
    (tmp_path / "batch.toml").write_text(config)
    options = ["--config", tmp_path / "batch.toml", "--only", "cb-hn-1,cb-u-2", "--primary", "cb-hn-1"]
    out = tmp_path / "out"
    done = command("batch", *tmp_path.glob("*.csv"), *options, "--format", "html", "--out", out)
    assert done.exit_code == 0, done.output
    networks = pd.read_csv(out / "tables" / "networks.csv").set_index("network")
    assert networks.measure.to_dict() == {name: reported for name, (*_, reported) in MEASURES.items()}

    def extra_widths(name):
        results, means = nmareport.load(out / name), MEASURES["md"][0]
        effects = select(results.effects, measure=networks.measure[name])
        wide, narrow = (select(effects, analysis=each).eval("upper - lower") for each in ("cb-u-2", "cb-hn-1"))
        unit = np.sqrt(np.average(means.sd**2, weights=means.total - 1)) if name == "md" else 1
        return (wide.to_numpy() - narrow.to_numpy()) / unit

    pooled = select(pd.read_csv(out / "tables" / "agreement.csv"), network="all").iloc[0]
    assert pooled.pairs == 10 * len(MEASURES)
    assert pooled.width_difference == pytest.approx(np.mean(list(map(extra_widths, MEASURES))))


@pytest.mark.stan
def test_a_change_to_the_stan_code_is_a_change_to_every_network(empty_cache, monkeypatch, tmp_path):
    hazard_ratios().to_csv(tmp_path / "survival.csv", index=False)
    monkeypatch.setattr(jobs, "write_report", write_tables_only)

    def first_line():
        cache.code_fingerprint.cache_clear()
        done = command(
            "batch", tmp_path / "survival.csv", "--only", "cb-u-2", "--format", "html", "--out", tmp_path / "out"
        )
        cache.code_fingerprint.cache_clear()
        return done.stderr.splitlines()[0]

    monkeypatch.setattr(resources, "STAN", shutil.copytree(resources.STAN, tmp_path / "stan"))
    assert first_line() == "Fitting 1 analysis"
    assert first_line().startswith("Nothing to fit")
    with next((tmp_path / "stan" / "functions").glob("*.stan")).open("a") as source:
        source.write("// changed\n")
    assert first_line() == "Fitting 1 analysis"
