import contextlib
import os
import signal
import subprocess

import numpy as np
import pandas as pd
import psutil
import pytest
from dask_cluster import cluster, wait_for
from networks import COMMAND, EXAMPLES, run, select, start
from pypdf import PdfReader
from review_files import MEASURES, command
from scipy import special

import nmareport
from nmareport.priors.tau import VAGUE_PRIORS
from nmareport.simulation.performance import performance_tables, performances
from nmareport.simulation.scenario import Scenario, TrueValues
from nmareport.simulation.truths import ContrastBasedTruth

SMALL = ["simulate", "--missing", "mar", "--only", "ab-iw", "--replicates", "14", "--format", "html"]


def arms_of(scenario, seed):
    headers, *rows = scenario.draw(np.random.default_rng(seed)).plain_form()
    table = pd.DataFrame(rows, columns=headers)
    return (table.assign(share=table.events / table.total)).pivot(index="study", columns="treatment", values="share")


def test_complete_networks_have_the_true_moments():
    log_odds = special.logit(arms_of(TrueValues(studies=5000, patients=10**6).scenario("none"), 1))
    assert log_odds.mean().tolist() == pytest.approx([-1, -1.5, -2], abs=0.03)
    assert log_odds.std().tolist() == pytest.approx([0.7, 0.4, 0.1], rel=0.04)
    assert log_odds.corr().to_numpy()[np.triu_indices(3, 1)] == pytest.approx([2 / 3, 4 / 9, 2 / 3], abs=0.03)


def test_contrasts_have_sd_tau_and_correlation_one_half():
    truth = ContrastBasedTruth((0.0, 0.5, 1.0), (0.0,) * 5000, 0.4)
    log_odds = truth.predictors(5000, np.random.default_rng(1))
    assert np.cov((log_odds[:, 1:] - log_odds[:, :1]).T) == pytest.approx(
        0.16 * np.array([[1, 0.5], [0.5, 1]]), abs=0.012
    )


def test_arms_go_missing_as_in_the_paper():
    mar = arms_of(TrueValues().scenario("mar"), 1)
    assert mar.count().tolist() == [9, 18, 9]
    assert mar["2"][mar["1"].isna()].max() <= mar["2"][mar["3"].isna()].min()
    mnar = arms_of(TrueValues(studies=3000).scenario("mnar"), 1)
    assert (mnar["1"].isna() != mnar["3"].isna()).all()
    assert mnar["1"].isna().mean() == pytest.approx(0.5, abs=0.03)
    assert special.logit(mnar["1"]).mean() < -1.15


def test_performance_leaves_out_failed_fits_and_counts_them():
    scenario = Scenario((), ("A", "B"), ContrastBasedTruth((1.0, 0.0), (0.0,), 0.5), VAGUE_PRIORS[:1])
    fits = [(1.2, 0.5, 2.0, 0), (1.6, 1.1, 2.1, 0), (0.8, 0.0, 2.0, 0), (np.nan, np.nan, np.nan, 1)]
    tables = performance_tables(list(performances(scenario, np.array([[[fit, fit]] for fit in fits]))), "log_or")
    row = select(tables["simulation"], quantity="log_or").iloc[0]
    assert row[["truth", "bias", "bias_mcse", "coverage", "width"]].tolist() == pytest.approx(
        [1, 0.2, 0.4 / 3**0.5, 2 / 3, 1.5]
    )
    assert (row.replicates, row.failed) == (3, 1)
    assert select(tables["averages"], quantity="tau").absolute_bias.item() == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--correlation", "0.9,-0.9,0.9"], "positive definite"),
        (["--sd", "1,2"], "one for each treatment"),
        (["--mu", "1,x"], "numbers with commas"),
        (["--mu", "0,1", "--sd", "1", "--correlation", "0", "--missing", "mar"], "three treatments"),
        (["--like", "data.csv", "--studies", "5"], "leave out --studies"),
        (["--missing", "999"], "none, mar or mnar"),
    ],
)
def test_impossible_studies_are_refused(options, cause, tmp_path):
    done = command("simulate", "--out", tmp_path, *options)
    assert done.exit_code == 2
    assert cause in done.stderr


@pytest.mark.stan
@pytest.mark.parametrize(
    "name", [name if name == "md" else pytest.param(name, marks=pytest.mark.slow) for name in MEASURES]
)
def test_like_a_network_of_any_measure(name, tmp_path):
    table, measure, reported = MEASURES[name]
    table.to_csv(tmp_path / "data.csv", index=False)
    replicates = 4 if "events" in table else 30
    options = ["--measure", measure, "--only", "cb-hn-1", "--replicates", replicates, "--format", "html", "--jobs", 1]
    done = command("simulate", "--like", tmp_path / "data.csv", *options, "--out", tmp_path / "out")
    assert done.exit_code == 0, done.output
    found = pd.read_csv(tmp_path / "out" / "tables" / "simulation.csv")
    effects = select(found, quantity=reported, heterogeneity="fitted").set_index(["treatment", "comparator"])
    assert (effects.replicates == replicates).all()

    analysed = nmareport.analyze(table, measure=measure, only="cb-hn-1", quiet=True)
    real = select(analysed.effects, measure=reported, analysis="cb-hn-1").set_index(["treatment", "comparator"])
    assert len(effects) == len(real) == 10
    effects, width = effects.loc[real.index], real.upper - real.lower
    assert ((effects.truth - real["median"]).abs() < 0.03 * width).all()
    assert (effects.width / width).between(0.5, 2).all()
    assert (effects.bias.abs() < width / np.sqrt(replicates)).all()  # about four standard errors


@pytest.mark.slow
@pytest.mark.pdf
def test_like_a_real_network(tmp_path):
    done = run(
        "simulate",
        "--like",
        EXAMPLES / "transplant.csv",
        "--only",
        "cb-turner,cb-u-2,ab-eq-ev",
        "--replicates",
        2,
        "--out",
        tmp_path,
    )
    assert done.returncode == 0, done.stderr
    assert "will take about" in done.stderr
    table = pd.read_csv(tmp_path / "tables" / "simulation.csv")
    assert select(table, quantity="tau", analysis="cb-u-2").set_index(
        "heterogeneity"
    ).truth.sort_values().index.tolist() == ["low", "fitted", "high"]
    assert len(select(table, quantity="log_or")) == 3 * 3 * 21
    assert select(table, quantity="log_or", treatment="Aprotinin", comparator="Control/Placebo").replicates.min() > 0
    assert "picks no prior" in " ".join(PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split())


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    out = tmp_path_factory.mktemp("local")
    done = run(*SMALL, "--out", out, env=os.environ | {"NMAREPORT_FIT_CACHE_MB": "0"})
    assert done.returncode == 0, done.stderr
    return (out / "tables" / "simulation.csv").read_text()


@pytest.mark.slow
def test_inverse_wishart_never_covers_the_smallest_sd(local, tmp_path):
    (tmp_path / "table.csv").write_text(local)
    row = select(pd.read_csv(tmp_path / "table.csv"), quantity="sd", treatment=3).iloc[0]
    assert (row.coverage, row.replicates) == (0, 14)
    assert row.bias == pytest.approx(0.296, abs=0.02)  # Wang et al. 2020, Table 1


def finished(fits):
    return len(list(fits.glob("*.npz")))


@pytest.mark.slow
def test_an_interrupted_run_resumes(local, empty_cache, tmp_path):
    arguments = [*SMALL, "--out", tmp_path / "out"]
    first = start(*arguments, "--jobs", 1)
    wait_for(lambda: finished(empty_cache) >= 4, first)
    os.killpg(first.pid, signal.SIGINT)
    message = first.communicate()[1]
    assert first.returncode == 1
    assert "Interrupted" in message
    assert "Traceback" not in message
    left = 14 - finished(empty_cache) - 1
    assert f"{left} of 14" in run(*arguments, "--jobs", 3).stderr
    assert (tmp_path / "out" / "tables" / "simulation.csv").read_text() == local


@pytest.fixture
def two_workers(tmp_path):
    with cluster(tmp_path, workers=2) as started:
        yield started


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_tables(local, two_workers, empty_cache, tmp_path):
    address, workers = two_workers
    client = subprocess.Popen([*COMMAND, *SMALL, "--out", tmp_path / "out", "--scheduler", address])

    def first_worker_is_sampling():
        with contextlib.suppress(psutil.Error):
            return any("method=sample" in child.cmdline() for child in psutil.Process(workers[0].pid).children())

    wait_for(lambda: finished(empty_cache) >= 3 and first_worker_is_sampling(), client)
    workers[0].kill()
    assert finished(empty_cache) < 14
    assert client.wait() == 0
    assert (tmp_path / "out" / "tables" / "simulation.csv").read_text() == local

    options = [EXAMPLES / "copd.csv", "--only", "cb-turner,cb-u-2", "--format", "html"]
    assert run("batch", *options, "--out", tmp_path / "there", "--scheduler", address).returncode == 0
    assert run("analyze", *options, "--out", tmp_path / "here").returncode == 0
    assert (tmp_path / "there" / "copd" / "results.json").read_bytes() == (
        tmp_path / "here" / "results.json"
    ).read_bytes()
