"""The command as users run it: its output, its exit codes, its cache, and what an interruption leaves."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from click.testing import CliRunner
from networks import EXAMPLES, run, start

import nmareport
from nmareport.cli import main
from nmareport.priors.matrix import build_matrix
from nmareport.runtime import cache
from nmareport.sampling import chains
from nmareport.settings import Settings

COPD = EXAMPLES / "copd.csv"
QUICK = ["--only", "cb-turner,cb-u-2", "--format", "html"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mes données")
    shutil.copy(COPD, folder / "étude 1.csv")
    options = ["--threshold", "0.8", "--seed", "7", "--title", 'A "title"', "--prior", "tau ~ exponential(rate=2)"]
    (folder / "temp é").mkdir()
    done = run(
        "analyze", "étude 1.csv", *QUICK, *options, cwd=folder, env=os.environ | {"TMPDIR": str(folder / "temp é")}
    )
    assert done.returncode == 0, done.stderr
    assert "Fitting 3 priors" in done.stderr
    assert done.stdout.splitlines()[-1] == str(folder.joinpath("étude 1-report", "report.html").relative_to(folder))
    assert not any((folder / "temp é").iterdir())
    return folder / "étude 1-report"


def test_settings_repeat_the_run_exactly(earlier, tmp_path, empty_cache):
    data = earlier.parent / "étude 1.csv"
    done = run("analyze", data, "--config", earlier / "settings.toml", "--out", tmp_path / "again", "--quiet")
    assert (done.returncode, done.stderr) == (0, "")
    assert contents(tmp_path / "again" / "tables") == contents(earlier / "tables")
    assert (tmp_path / "again" / "results.json").read_bytes() == (earlier / "results.json").read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--only", "cb-u-3"], "cb-u-2"),
        (["--primary", "cb-own-1"], "cb-own-1"),
        (["--reference", "Plcebo"], "Placebo"),
        (["--prior", "half-normal(0.5)"], "tau ~ half-normal(sd=0.5)"),
        (["--threshold", "-1"], "above 0"),
        (["--format", "docx"], "docx"),
        (["--comparison-type", "non-drug"], "--outcome-type"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--column", "events"], "ROLE=HEADER"),
    ],
)
def test_bad_options_exit_2_before_anything_is_fetched(options, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("NMAREPORT_CACHE", str(tmp_path / "cache"))
    done = CliRunner().invoke(main, ["analyze", str(COPD), "--out", str(tmp_path / "out"), *options])
    assert done.exit_code == 2
    assert cause in done.stderr
    assert not any(tmp_path.iterdir())


def test_bad_data_exit_2_with_the_line(tmp_path):
    (tmp_path / "bad.csv").write_text("study,treatment,events,total\nS,A,1,10\nS,B,12,10\n")
    done = run("analyze", "bad.csv", cwd=tmp_path)
    assert done.returncode == 2
    assert "line 3" in done.stderr.lower()
    assert "Traceback" not in done.stderr


def test_a_failed_primary_exits_1_and_says_so_first(tmp_path):
    (tmp_path / "one.csv").write_text("study,treatment,events,total\nS,A,10,50\nS,B,20,50\n")
    own = ["--prior", "tau ~ log-normal(meanlog=20, sdlog=0.1)", "--primary", "cb-own-1"]
    done = run("analyze", "one.csv", *QUICK, *own, cwd=tmp_path)
    assert done.returncode == 1
    assert "converge" in done.stdout.splitlines()[0]
    assert (tmp_path / "one-report" / "report.html").exists()


def test_help_imports_no_scientific_library():
    code = "import sys, nmareport.cli; print({'numpy', 'pandas', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def samplers_of(process):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [child] * ("method=sample" in child.cmdline())
    return found


@pytest.mark.parametrize("how", ["Ctrl-C", "terminated", "sampler killed"])
def test_an_interrupted_run_loses_nothing(how, earlier, tmp_path, empty_cache):
    out = shutil.copytree(earlier, tmp_path / "out")
    (tmp_path / "temp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "temp")}
    process = start("analyze", EXAMPLES / "stroke.csv", "--out", out, "--format", "html", env=environment)
    while process.poll() is None:
        time.sleep(0.02)
        if samplers := samplers_of(process):
            if how == "sampler killed":
                with contextlib.suppress(psutil.Error):
                    samplers[0].kill()
            else:
                os.killpg(process.pid, signal.SIGINT) if how == "Ctrl-C" else process.terminate()
                break
    message = process.communicate()[1]
    assert process.returncode == 1
    assert ("The sampler stopped" if how == "sampler killed" else "Interrupted") in message
    assert "Traceback" not in message
    assert contents(out) == contents(earlier)
    assert not any((tmp_path / "temp").iterdir())
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_the_fit_cache(empty_cache, monkeypatch):
    sampled, sample = [], chains._sample
    monkeypatch.setattr(chains, "_sample", lambda *arguments: sampled.append(1) or sample(*arguments))

    def analyse(**settings):
        sampled.clear()
        return nmareport.analyze(COPD, only="cb-turner,ab-eq-ev", **settings).effects

    fresh = analyse()
    entries = sorted(empty_cache.iterdir())
    assert len(sampled) == len(entries)
    assert empty_cache.stat().st_mode & 0o077 == 0
    assert analyse(title="Another", format="pdf").equals(fresh)
    assert not sampled

    content = bytearray(entries[0].read_bytes())
    content[len(content) // 2] ^= 0xFF
    entries[0].write_bytes(content)
    entries[1].write_bytes(b"")
    entries[2].unlink()
    assert analyse().equals(fresh)
    assert len(sampled) == 3

    monkeypatch.setenv("NMAREPORT_FIT_CACHE_MB", "1")
    assert not analyse(seed=2).equals(fresh)
    assert 0 < cache.size() <= 10**6
    assert CliRunner().invoke(main, ["cache", "--clear"]).exit_code == 0
    assert cache.size() == 0


def test_unstructured_priors_are_skipped_above_50_treatments():
    assert build_matrix(Settings(), 50).too_large == ()
    assert set(build_matrix(Settings(), 51).too_large) == {"ab-iw", "ab-rw", "ab-riw", "ab-rw-ev", "ab-riw-ev"}
    assert "ab-iw" not in build_matrix(Settings(only=("ab", "ab-iw")), 51).too_large
