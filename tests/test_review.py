"""A review's numbers are those of `analyze`, and its long run loses and repeats nothing."""

import os
import shutil
import signal
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dask_cluster import cluster
from networks import select, start
from report_files import exported
from review_files import command, counts, hazard_ratios, means, review_file, unreadable, write_tables_only

import nmareport
from nmareport.batch import jobs
from nmareport.publish.exports import exported_files
from nmareport.publish.manifest import MANIFEST
from nmareport.reviews import api, writing
from nmareport.reviews.api import run_review

pytestmark = [pytest.mark.stan, pytest.mark.slow]

SHARED = 'reference = "Placebo"\nformat = "html"\n'
PAIN = '[[outcomes]]\noutcome = "Pain"\nmeasure = "md"\nbetter = "lower"\n'
SURVIVAL = '[[outcomes]]\noutcome = "Survival"\nthreshold = 0.8\n'
STROKE = '[[outcomes]]\noutcome = "Stroke"\nevents = "bad"\nonly = "cb"\n'
LOW = '[[variants]]\nname = "Low"\nwhere = "rob=low"\n'
SHEETS = {"Pain": means(), "Survival": hazard_ratios(), "Stroke": counts()}
LOW_AND_CONNECTED = [f"Trial {number}" for number in range(1, 7)]


@pytest.fixture
def no_cache(monkeypatch):
    """So that `analyze` cannot hand back the review's own results."""
    monkeypatch.setenv("NMAREPORT_FIT_CACHE_MB", "0")


@pytest.fixture
def fitted(monkeypatch, empty_cache):
    """The outcome of each analysis that is fitted."""
    outcomes, fit_plan = [], jobs.fit_plan
    monkeypatch.setattr(
        jobs, "fit_plan", lambda plan, pool: outcomes.append(plan.network.source.sheet) or fit_plan(plan, pool)
    )
    return outcomes


@pytest.fixture
def few_figures(monkeypatch):
    """The outcomes get their tables but no report, and all are written in this process."""
    monkeypatch.setattr(api, "available_cores", lambda: 1)
    monkeypatch.setattr(writing, "_write_outcome", _write_tables)


def _write_tables(results, protocol, folder):
    write_tables_only(results, folder)
    (folder / MANIFEST).unlink()  # the review writes its own


def files_in(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def analysed(table, **settings):
    """The files that `analyze` would write for the table, without drawing its report."""
    files = exported_files(nmareport.analyze(table, reference="Placebo", quiet=True, **settings))
    return {Path(name).stem: content for name, content in files.items() if name.startswith("tables/")}


def assert_same_tables(out, outcome, variant, alone, names):
    for name in names:
        table, expected = (
            pd.read_csv(each, dtype=str) for each in (out / "tables" / f"{name}.csv", BytesIO(alone[name]))
        )
        assert list(table.columns[:2]) == ["outcome", "variant"]
        rows = select(table, outcome=outcome, variant=variant)[expected.columns]
        assert rows.fillna("").to_numpy().tolist() == expected.fillna("").to_numpy().tolist(), name


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    text = f'{SHARED}{STROKE}{PAIN}[[outcomes]]\noutcome = "Bleeding"\n{SURVIVAL}{LOW}'
    file = review_file(folder, text, **SHEETS, Bleeding=unreadable())
    return folder / "out", command("review", file, "--out", folder / "out")


def test_an_unreadable_outcome_is_named_and_stops_no_other(mixed):
    out, done = mixed
    assert done.exit_code == 2, done.output
    assert "Not analysed: Bleeding" in done.stdout
    rows = exported(out, "outcomes").set_index(["outcome", "variant"])
    assert "900" in rows.error.dropna().item()
    assert rows.measure.xs("main", level=1).dropna().to_dict() == {
        "Stroke": "log_or",
        "Pain": "md",
        "Survival": "log_hr",
    }
    assert {manifest.parent.name for manifest in out.glob("*/results.json")} == {"Stroke", "Pain", "Survival"}
    report = (out / "report.html").read_text("utf-8")
    assert "there is no result for Bleeding" in report
    assert "900" in report
    for name in ("Stroke", "Pain", "Survival"):
        assert f'href="./{name}/report.html"' in report
        assert 'href="../report.html"' in (out / name / "report.html").read_text("utf-8")


def test_a_variant_that_disconnects_the_network_names_the_treatments_lost(mixed):
    out, done = mixed
    assert select(exported(out, "outcomes"), variant="Low").lost.tolist() == ["C;D"] * 3
    assert 'Pain (Low): The network loses "C" and "D"' in done.stderr
    assert "C and D were lost" in (out / "text-for-paper.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("outcome", "settings"),
    [
        ("Pain", {"measure": "md", "better": "lower"}),
        ("Survival", {"threshold": 0.8}),
        ("Stroke", {"events": "bad", "only": "cb"}),
    ],
)
def test_the_tables_are_those_of_analyze(outcome, settings, mixed, no_cache):
    out, table = mixed[0], SHEETS[outcome]
    alone = analysed(table, **settings)
    assert {file.stem: file.read_bytes() for file in (out / outcome / "tables").iterdir()} == alone
    assert_same_tables(out, outcome, "main", alone, alone.keys() - {"cinema"})

    if outcome == "Pain":  # the unit is that of all the trials
        settings = settings | {"outcome_sd": np.sqrt(np.average(table.sd**2, weights=table.total - 1))}
    kept = analysed(table[table.study.isin(LOW_AND_CONNECTED)], **settings | {"only": "cb"})
    assert_same_tables(out, outcome, "Low", kept, ("effects", "parameters", "verdicts", "ranks", "node_splits", "data"))
    assert select(exported(out, "influence"), variant="Low").empty  # only the main analysis weighs single trials


def test_a_second_run_fits_only_what_changed(fitted, tmp_path):
    def refitted(pain, **sheets):
        fitted.clear()
        nmareport.review(review_file(tmp_path, SHARED + pain + SURVIVAL + LOW, **SHEETS | sheets), quiet=True)
        return sorted(fitted)

    assert refitted(PAIN) == ["Pain", "Pain", "Survival", "Survival"]
    assert refitted(PAIN) == []
    assert refitted(PAIN + 'name = "Pain at rest"\n') == []
    assert refitted(PAIN + "threshold = 2\n") == ["Pain", "Pain"]
    assert refitted(PAIN, Survival=hazard_ratios(seed=2)) == ["Survival", "Survival"]


def test_an_outcome_that_fails_in_its_fit_stops_no_other(monkeypatch, few_figures, no_cache, tmp_path):
    fit_plan = jobs.fit_plan

    def short_of_memory(plan, pool):
        if plan.network.measure == "md":
            raise MemoryError
        return fit_plan(plan, pool)

    monkeypatch.setattr(jobs, "fit_plan", short_of_memory)
    out = tmp_path / "out"
    done = command("review", review_file(tmp_path, SHARED + PAIN + SURVIVAL, **SHEETS), "--out", out)
    assert done.exit_code == 1
    assert "Not analysed: Pain. The computer ran out of memory" in done.stdout
    before = files_in(out)
    assert (out / "Survival" / "results.json").exists()

    done = command("review", review_file(tmp_path, SHARED + PAIN, **SHEETS), "--out", out)
    assert (done.exit_code, files_in(out)) == (1, before)
    assert "No outcome could be analysed" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="it signals a process group")
def test_ctrl_c_loses_no_report_and_no_finished_fit(fitted, few_figures, tmp_path):
    out = tmp_path / "out"
    assert command("review", review_file(tmp_path, SHARED + SURVIVAL, **SHEETS), "--out", out).exit_code == 0
    before = files_in(out)

    file = review_file(tmp_path, SHARED + SURVIVAL + PAIN + '[[outcomes]]\noutcome = "Stroke"', **SHEETS)
    process = start("review", file, "--out", out)
    assert any(line.startswith("Finished Pain") for line in process.stderr)
    os.killpg(process.pid, signal.SIGINT)
    message = process.communicate()[1]
    assert (process.returncode, files_in(out)) == (1, before)
    assert "Interrupted" in message
    assert "Traceback" not in message

    fitted.clear()
    done = command("review", review_file(tmp_path, SHARED + SURVIVAL + PAIN, **SHEETS), "--out", out)
    assert (done.exit_code, fitted) == (0, [])


def test_ctrl_c_while_writing_leaves_every_earlier_report(monkeypatch, few_figures, tmp_path):
    out = tmp_path / "out"
    nmareport.review(review_file(tmp_path, SHARED + PAIN, **SHEETS), quiet=True).write(out)
    before = files_in(out)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(writing, "review_document", interrupt)  # the outcomes' own are written by then
    done = command("review", review_file(tmp_path, f"{SHARED}{PAIN}threshold = 2\n{SURVIVAL}", **SHEETS), "--out", out)
    assert (done.exit_code, files_in(out)) == (1, before)
    assert "is unchanged" in done.stderr
    assert not (out / "Survival").exists()


def test_a_renamed_outcome_leaves_no_stale_report_and_nothing_of_the_users_is_lost(few_figures, tmp_path):
    out = tmp_path / "review-report"  # beside the file, so that another folder's review.toml never replaces it

    def run_as(name):
        return command("review", review_file(tmp_path, f'{SHARED}{PAIN}name = "{name}"\nonly = "cb-u-2"', **SHEETS))

    run_as("Pain")
    shutil.copytree(out / "Pain", out / "Kept for the record")
    copy = files_in(out / "Kept for the record")
    run_as("Ache")
    assert not (out / "Pain").exists()

    own = {Path("notes.txt"): b"mine", Path("tables/effects.csv"): b"edited"}
    for name, content in own.items():
        (out / "Ache" / name).write_bytes(content)
    assert str(out / "Ache") in run_as("Soreness").stderr
    assert (files_in(out / "Ache"), files_in(out / "Kept for the record")) == (own, copy)
    assert (out / "Soreness" / "results.json").exists()


def test_a_folder_opens_with_its_outcomes_variants_and_failures(mixed):
    out, results = mixed[0], nmareport.load(mixed[0])
    assert (list(results.outcomes), list(results.failures)) == (["Stroke", "Pain", "Survival"], [("Bleeding", "main")])
    assert list(results.variants["Pain", "Low"].network.studies) == LOW_AND_CONNECTED
    assert results.files == {name: (out / name).read_bytes() for name in results.files}
    assert "Bleeding" in results._repr_html_()


def test_a_folder_of_release_0_2_opens_and_gives_a_report(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "stored" / "review" / "0.2.0.tar.xz", tmp_path / "old", filter="data")
    results = nmareport.load(tmp_path / "old")
    assert (list(results.outcomes), list(results.failures)) == (["=Pain"], [("Bleeding", "main")])
    effects = results.tables["effects"]
    assert select(effects, variant="main")["median"].tolist() == results.outcomes["=Pain"].effects["median"].tolist()
    assert len(select(effects, outcome="=Pain", variant="Low"))

    results.write(tmp_path / "new")
    assert "only in the tables" in (tmp_path / "new" / "report.html").read_text("utf-8")
    pd.testing.assert_frame_equal(nmareport.load(tmp_path / "new").tables["effects"], effects)


def test_a_run_can_be_followed(empty_cache, few_figures, tmp_path):
    heard = []
    text = f'{SHARED}only = "cb-u-2"\n{PAIN}[[outcomes]]\noutcome = "Bleeding"\n{LOW}'
    run_review(review_file(tmp_path, text, **SHEETS, Bleeding=unreadable()), heard.append)
    assert list(dict.fromkeys(each.stage for each in heard)) == ["checking", "preparing", "fitting", "writing", "done"]
    assert [(each.outcome, each.variant, each.share, "900" in each.error) for each in heard[-1].analyses] == [
        ("Pain", "main", 1, False),
        ("Pain", "Low", 1, False),
        ("Bleeding", "main", 1, True),
    ]
    assert (heard[0].share, heard[-1].share) == (0, 1)


def test_a_cluster_gives_the_same_results(mixed, fitted, tmp_path):
    file = review_file(tmp_path, SHARED + STROKE + PAIN, **SHEETS)
    with cluster(tmp_path, workers=1) as (address, _):
        results = nmareport.review(file, scheduler=address, quiet=True)
    assert list(results.outcomes) == ["Stroke", "Pain"]
    for name, found in results.outcomes.items():
        pd.testing.assert_frame_equal(found.effects, nmareport.load(mixed[0] / name).effects)
    nmareport.review(file, quiet=True)  # what came back was cached here
    assert fitted == []
