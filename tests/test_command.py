"""The command as users run it: its output, its exit codes, its cache, and what an interruption leaves."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time

import pandas as pd
import psutil
import pytest
import stand_ins
from click.testing import CliRunner
from networks import EXAMPLES, run, start, trials

import nmareport
from nmareport.analysis import make_plan
from nmareport.cli import main
from nmareport.runtime import cache
from nmareport.sampling import chains
from nmareport.settings import Settings

COPD = EXAMPLES / "copd.csv"
PARKINSON = [EXAMPLES / "parkinson.csv", "--measure", "md"]
QUICK = ["--only", "cb-turner,cb-u-2", "--format", "html"]
ONE_EXACT_PRIOR = ["--only", "cb-u-2"]


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("données")
    shutil.copy(COPD, folder / "étude 1.csv")
    options = ["--threshold", "0.8", "--seed", "7", "--title", 'A "title"', "--prior", "tau ~ exponential(rate=2)"]
    (temporary := folder / "temp, é").mkdir()  # CmdStan splits a path at a comma
    done = run("analyze", "étude 1.csv", *QUICK, *options, cwd=folder, env=os.environ | {"TMPDIR": str(temporary)})
    assert done.returncode == 0, done.stderr
    assert "Fitting 3 priors" in done.stderr
    assert done.stdout.splitlines()[-1] == str(folder.joinpath("étude 1-report", "report.html").relative_to(folder))
    assert not any(temporary.iterdir())
    return folder / "étude 1-report"


@pytest.mark.stan
@pytest.mark.slow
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
        (["--format", "odt"], "odt"),
        (["--comparison-type", "non-drug"], "--outcome-type"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--column", "events"], "ROLE=HEADER"),
    ],
)
def test_bad_options_exit_2_before_anything_is_fetched(options, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("NMAREPORT_CACHE", str(tmp_path / "cache"))
    done = invoke("analyze", COPD, "--out", tmp_path / "out", *options)
    assert done.exit_code == 2
    assert cause in done.stderr
    assert not any(tmp_path.iterdir())


def test_bad_data_exit_2_with_the_line(tmp_path):
    (tmp_path / "bad.csv").write_text("study,treatment,events,total\nS,A,1,10\nS,B,12,10\n")
    done = run("analyze", "bad.csv", cwd=tmp_path)
    assert done.returncode == 2
    assert "line 3" in done.stderr.lower()
    assert "Traceback" not in done.stderr


@pytest.mark.stan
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


def test_means_need_no_compiler_no_cmdstan_and_no_network(tmp_path):
    done = run("analyze", *PARKINSON, cwd=tmp_path, env=stand_ins.bare_machine(tmp_path))
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("no PDF") == done.stderr.count("nmareport setup") == 1
    assert "Pramipexole" in (tmp_path / "parkinson-report" / "report.html").read_text(encoding="utf-8")
    assert not (tmp_path / "parkinson-report" / "report.pdf").exists()


@pytest.mark.stan
def test_a_pdf_that_was_asked_for_and_cannot_be_had_exits_1_and_loses_nothing_else(tmp_path):
    options = [*ONE_EXACT_PRIOR, "--format", "pdf", "--out", tmp_path / "out"]
    done = run("analyze", *PARKINSON, *options, env=stand_ins.bare_machine(tmp_path))
    assert done.returncode == 1
    assert done.stdout.splitlines()[-1] == str(tmp_path / "out" / "report.html")
    assert len(pd.read_csv(tmp_path / "out" / "tables" / "data.csv")) == 15


@pytest.mark.stan
@pytest.mark.skipif(sys.platform == "darwin", reason="it first asks for Apple's tools")
@pytest.mark.parametrize("command", [["analyze", COPD], ["setup"]])
def test_without_cmdstan_counts_stop_before_fitting_and_say_what_to_type(command, tmp_path):
    done = run(*command, cwd=tmp_path, env=stand_ins.bare_machine(tmp_path))
    assert done.returncode == 1
    assert all(part in done.stderr for part in ("CmdStan", "NMAREPORT_CHANNEL", "CMDSTAN"))
    assert "Fitting" not in done.stderr and "Ready" not in done.stdout
    assert not (tmp_path / "copd-report").exists()


@pytest.mark.stan
@pytest.mark.pdf
def test_setup_samples_both_programs_and_makes_a_pdf_every_time(empty_cache, monkeypatch):
    sampled, sample = set(), chains.run_sampler
    monkeypatch.setattr(chains, "run_sampler", lambda program, *rest: sampled.add(program) or sample(program, *rest))
    done = invoke("setup")
    assert (done.exit_code, done.stderr) == (0, "")
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["Fitted", "Made", "Ready."]
    assert sampled == {"contrast_based", "arm_based"}
    assert not empty_cache.exists()


@pytest.mark.stan
def test_two_sheets_keep_two_reports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.read_csv(PARKINSON[0])
    with pd.ExcelWriter("trials.xlsx") as workbook:
        table.to_excel(workbook, sheet_name="Off time", index=False)
        table.assign(mean=-table["mean"]).to_excel(workbook, sheet_name="On time", index=False)
    for sheet in ("Off time", "On time"):
        done = invoke(
            "analyze", "trials.xlsx", "--sheet", sheet, "--measure", "md", *ONE_EXACT_PRIOR, "--format", "html"
        )
        assert done.exit_code == 0, done.stderr
    assert nmareport.load("trials-report").network.source.sheet == "Off time"
    assert nmareport.load("trials-on-time-report").network.source.sheet == "On time"


@pytest.mark.stan
def test_the_priors_folder_is_not_analysed_into(tmp_path):
    assert invoke("priors", "--out", tmp_path).exit_code == 0
    before = contents(tmp_path)
    done = invoke("analyze", COPD, "--out", tmp_path)
    assert done.exit_code == 2
    assert "nmareport priors" in done.stderr
    assert contents(tmp_path) == before


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    legacy = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}  # ASCII, where Windows has cp1252
    done = run("priors", env={name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"} | legacy)
    assert "τ" in done.stdout


def samplers_of(process):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [child] * ("method=sample" in child.cmdline())
    return found


@pytest.mark.stan
@pytest.mark.skipif(stand_ins.WINDOWS, reason="it sends POSIX signals")
@pytest.mark.parametrize(
    "how", ["Ctrl-C", *(pytest.param(how, marks=pytest.mark.slow) for how in ("terminated", "sampler killed"))]
)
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


@pytest.mark.stan
@pytest.mark.skipif(stand_ins.WINDOWS, reason="a write to a closed pipe does not end a program there")
def test_no_sampler_outlives_a_parent_that_is_killed(tmp_path):
    """The chain would run for hours, so it cannot end by finishing."""
    script = f"""
from nmareport.analysis import make_plan
from nmareport.models.contrast_based import ContrastBased
from nmareport.models.design import build_design
from nmareport.sampling.cmdstan import Request
from nmareport.sampling.pool import Pool
from nmareport.settings import Settings

plan = make_plan({str(COPD)!r}, Settings())
model = ContrastBased.held_at("long", 0, build_design(plan.network, plan.effect_prior))
with Pool(1, 1, use_cache=False) as pool:
    pool.sample(model, [Request(1, 1, warmup=10**9, draws=1, acceptance=0.8, depth=5)])
"""
    process = subprocess.Popen([sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)})
    while not (samplers := samplers_of(process)):
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    process.wait()
    deadline = time.monotonic() + 30
    while (alive := list(filter(is_running, samplers))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for sampler in alive:
        sampler.kill()
    assert not alive


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.stan
def test_a_temporary_folder_that_cmdstan_cannot_spell(tmp_path, monkeypatch, empty_cache):
    (folder := tmp_path / "Müller, J").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert nmareport.analyze(COPD, only="cb-turner").fits.set_index("analysis").status["cb-turner"] == "converged"


@pytest.mark.stan
def test_the_fit_cache(empty_cache, monkeypatch):
    sampled, sample = [], chains.run_sampler
    monkeypatch.setattr(chains, "run_sampler", lambda *arguments: sampled.append(1) or sample(*arguments))

    def analyse(**settings):
        sampled.clear()
        return nmareport.analyze(COPD, only="cb-turner,ab-eq-ev", **settings).effects

    fresh = analyse()
    entries = sorted(empty_cache.iterdir(), key=lambda file: file.stat().st_mtime_ns)
    assert len(sampled) == len(entries) - 1  # the results have an entry too
    assert stand_ins.WINDOWS or empty_cache.stat().st_mode & 0o077 == 0
    assert analyse(title="Another", format="pdf").equals(fresh)
    assert not sampled

    content = bytearray(entries[0].read_bytes())
    content[len(content) // 2] ^= 0xFF
    entries[0].write_bytes(content)
    entries[1].write_bytes(b"")
    entries[2].unlink()
    entries[-1].write_bytes(b"not results")
    assert analyse().equals(fresh)
    assert len(sampled) == 3

    monkeypatch.setenv("NMAREPORT_FIT_CACHE_MB", "1")
    assert not analyse(seed=2).equals(fresh)
    assert 0 < cache.size() <= 10**6
    assert invoke("cache", "--clear").exit_code == 0
    assert cache.size() == 0


def test_unstructured_priors_are_skipped_above_50_treatments():
    def too_large(treatments, **settings):
        star = trials(*({"A": (5, 50), f"T{number}": (7, 50)} for number in range(1, treatments)))
        return make_plan(star, Settings(**settings)).matrix.too_large

    assert too_large(50) == ()
    assert set(too_large(51)) == {"ab-iw", "ab-rw", "ab-riw", "ab-rw-ev", "ab-riw-ev"}
    assert "ab-iw" not in too_large(51, only=("ab", "ab-iw"))
