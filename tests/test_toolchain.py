"""Choosing, fetching and compiling the toolchain, and saying why a program failed. Stan itself is stood in for."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import stand_ins
from click.testing import CliRunner
from networks import EXAMPLES
from stand_ins import PYTHON, WINDOWS, compilations

from nmareport import NmaReportError, analyze
from nmareport.cli import main
from nmareport.runtime import conda, executable, mirror, readiness, toolchain
from nmareport.runtime.directories import toolchain_directory
from nmareport.runtime.workers import local_workers


def new_run():
    for remembered in (toolchain.programs, toolchain.build_name, toolchain._stan_version):
        remembered.cache_clear()


@pytest.fixture(autouse=True)
def new_machine(tmp_path, monkeypatch):
    for name in ("CMDSTAN", "MAKE", "NMAREPORT_TOOLCHAIN", "CONDARC"):
        monkeypatch.delenv(name, raising=False)
    for name in ("NMAREPORT_CACHE", "HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("NMAREPORT_CHANNEL", (tmp_path / "no channel").as_uri())
    monkeypatch.setenv("PATH", os.environ["PATH"])  # on Windows a build adds to it, and this undoes that
    new_run()
    yield
    new_run()


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.setenv("MAKE", str(stand_ins.cmdstan(tmp_path / "own")))
    monkeypatch.setenv("CMDSTAN", str(tmp_path / "own"))
    monkeypatch.setenv("PATH", f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "own"


@pytest.fixture
def fetched():
    folder = stand_ins.conda_cmdstan(toolchain.CMDSTAN.prefix)
    toolchain.CMDSTAN._marker.write_text(toolchain.CMDSTAN.spec)
    return folder


def test_the_users_cmdstan_compiles_once(own):
    assert (toolchain.programs().stan_version, toolchain.programs().cmdstan) == ("2.39.1", str(own))
    new_run()
    toolchain.programs()
    assert compilations(own) == 1
    toolchain.forget_build()
    new_run()
    toolchain.programs()
    assert compilations(own) == 2


def test_the_fetched_cmdstan_compiles_once_and_its_programs_find_their_libraries(fetched):
    built = toolchain.programs()
    assert (built.stan_version, Path(built.cmdstan)) == ("2.39.1", fetched)
    if WINDOWS:  # which is to say that the stand-in needs the build's PATH, as the real one does
        with pytest.raises(executable.Stopped, match="DLL"):
            executable.run([built.executable("arm_based"), "info"], built.directory, os.environ | {"PATH": "C:\\"})
    new_run()
    toolchain.programs()
    assert compilations(fetched) == 1


def test_a_users_name_in_any_script_does_not_reach_the_compiler(own, tmp_path, monkeypatch):
    (home := tmp_path / "山田 太郎").mkdir()
    for name in ("TMPDIR", "TMP", "TEMP", "NMAREPORT_CACHE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("PROGRAMDATA", str(tmp_path))
    assert toolchain.programs().directory.parent.parent == tmp_path
    assert toolchain.programs().stan_version == "2.39.1"


@pytest.mark.parametrize("version", ["2.9.0", "2.38.0"])
def test_a_cmdstan_that_is_too_old_is_passed_over_with_a_warning(version, own, fetched, caplog):
    (own / "makefile").write_text(f"CMDSTAN_VERSION := {version}\n")
    assert Path(toolchain.programs().cmdstan) == fetched
    assert "not CmdStan 2.39 or later" in caplog.text


def test_a_failed_build_names_its_log_and_the_way_on(own):
    (own / "broken").touch()
    with pytest.raises(NmaReportError, match=r"(?s)could not compile.*compile\.log.*NMAREPORT_TOOLCHAIN"):
        toolchain.programs()
    assert "no such header" in next(toolchain_directory().glob("*/compile.log")).read_text()
    (own / "broken").unlink()
    assert toolchain.programs().stan_version == "2.39.1"


def test_a_program_that_does_not_start_is_explained_and_not_compiled_on_every_run(fetched):
    (toolchain.programs().directory / "info").write_text("raise SystemExit('libtbb.so.12: cannot open')")
    new_run()
    with pytest.raises(NmaReportError, match=r"(?s)does not start.*libtbb.*nmareport setup --afresh"):
        toolchain.programs()
    assert compilations(fetched) == 1


def test_a_python_program_learns_before_any_fitting_that_the_models_do_not_compile(own, capsys):
    (own / "broken").touch()
    with pytest.raises(NmaReportError, match="could not compile"):
        analyze(EXAMPLES / "copd.csv")
    assert compilations(own) == 1
    assert "Fitting" not in capsys.readouterr().err


def test_setup_does_not_call_a_program_ready_that_starts_but_cannot_sample(own, monkeypatch):
    monkeypatch.setattr(readiness, "can_set_pdf", lambda: False)
    done = CliRunner().invoke(main, ["setup"])
    assert (done.exit_code, done.stdout) == (1, "")
    assert "The sampler stopped" in done.stderr and "NMAREPORT_TOOLCHAIN" in done.stderr


@pytest.mark.parametrize("cmdstan", ["own", "fetched", "new_machine"])
def test_macos_asks_for_apples_tools_before_it_fetches_or_compiles(cmdstan, request, monkeypatch):
    request.getfixturevalue(cmdstan)
    monkeypatch.setattr(toolchain, "sys", SimpleNamespace(platform="darwin"))
    asked = []  # xcode-select -p exits with 2 where there is no developer folder
    monkeypatch.setattr(subprocess, "run", lambda words, **_: asked.append(words) or SimpleNamespace(returncode=2))
    with pytest.raises(NmaReportError, match="xcode-select --install"):
        toolchain.programs()
    assert asked == [["xcode-select", "-p"]]


def test_a_failed_build_on_macos_names_the_sdk(own, monkeypatch):
    (own / "broken").touch()
    monkeypatch.setattr(toolchain, "_cmdstan_and_environment", lambda: (own, os.environ))
    monkeypatch.setattr(toolchain, "sys", SimpleNamespace(platform="darwin"))
    with pytest.raises(NmaReportError, match=r"(?s)SDK is newer than conda-forge's linker.*export SDKROOT="):
        toolchain.programs()


def test_windows_on_arm_is_told_to_use_x64_python(monkeypatch):
    monkeypatch.setattr(toolchain, "sysconfig", SimpleNamespace(get_platform=lambda: "win-arm64"))
    with pytest.raises(NmaReportError, match="x64 build of Python"):
        toolchain.programs()


def test_a_long_path_is_written_once(fetched, monkeypatch):
    """cmd.exe takes 8,191 characters."""
    folders = [os.path.abspath(f"/a/folder/with/a/long/name/{number}") for number in range(150)]  # noqa: PTH100
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"], *folders]))
    path = conda.activated_environment(toolchain.CMDSTAN.prefix)["PATH"]
    assert [folder for folder in path.split(os.pathsep) if folder in folders] == folders
    assert len(path) < 8191


def test_offline_says_what_is_missing_and_leaves_no_half_installation():
    package = conda.Package("tool", "tool", "The tool")
    with pytest.raises(
        NmaReportError, match=r"(?s)The tool could not be fetched.*nmareport setup.*NMAREPORT_CHANNEL.*yourself"
    ):
        package.install("install it yourself.")
    assert not package.is_installed()


def test_a_package_comes_from_the_mirror_in_condarc(tmp_path, monkeypatch):
    monkeypatch.setenv("NMAREPORT_CHANNEL", "")
    address = stand_ins.conda_channel(tmp_path / "mirror" / "conda-forge", "tool")
    (tmp_path / ".condarc").write_text(f"channel_alias: {(tmp_path / 'mirror').as_uri()}")
    assert mirror.channel() == address
    package = conda.Package("tool", "tool", "The tool")
    assert (package.install("") / "share" / "proof.txt").read_text() == "fetched"
    shutil.rmtree(tmp_path / "mirror")
    assert package.install("") == package.prefix


def test_fetching_afresh_mends_a_package_and_offline_keeps_it(tmp_path, monkeypatch):
    monkeypatch.setenv("NMAREPORT_CHANNEL", stand_ins.conda_channel(tmp_path / "mirror", "tool"))
    package = conda.Package("tool", "tool", "The tool")
    proof = package.install("") / "share" / "proof.txt"
    proof.unlink()
    package.refresh()
    assert proof.read_text() == "fetched"
    shutil.rmtree(tmp_path / "mirror")
    with pytest.raises(NmaReportError, match="the copy that you have"):
        package.refresh()
    assert package.is_installed() and proof.exists()


@pytest.mark.parametrize(
    ("condarc", "channel"),
    [
        ("", "conda-forge"),
        ("channels: [defaults, conda-forge]", "conda-forge"),
        ("channel_alias: file:///a/", "file:///a/conda-forge"),
        ("channel_alias: file:///a\ncustom_channels:\n  conda-forge: file:///b", "file:///b/conda-forge"),
        ("channels:\n  - file:///c/main\n  - file:///c/conda-forge/", "file:///c/conda-forge/"),
    ],
)
def test_each_way_that_conda_names_a_mirror(condarc, channel, tmp_path, monkeypatch):
    (tmp_path / ".condarc").write_text(condarc)
    assert mirror.channel() == os.environ["NMAREPORT_CHANNEL"]
    monkeypatch.delenv("NMAREPORT_CHANNEL")
    assert mirror.channel() == channel


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("sys.exit('Informational Message\\nException: variable does not exist')", '"Exception: variable does not'),
        ("sys.exit('std::bad_alloc')", "out of memory"),
        ("sys.exit('basic_ios::clear: iostream error: No space left on device')", "No space left"),
        ("sys.exit(70)", "code 70"),
        ("os._exit(-1073741819)", "0xC0000005") if WINDOWS else (f"os.kill(os.getpid(), {signal.SIGILL})", "Illegal"),
        ("os._exit(-1073741515)", "DLL") if WINDOWS else ("os.kill(os.getpid(), 9)", "killed"),
    ],
)
def test_a_failure_is_blamed_on_its_cause(script, cause, tmp_path):
    with pytest.raises(executable.Stopped) as stopped:
        executable.run([sys.executable, "-S", "-c", f"import os, sys; {script}"], tmp_path)
    assert cause in str(stopped.value)
    assert ("memory" in str(stopped.value)) == (cause in ("out of memory", "killed"))


def test_a_machine_with_many_cores_gets_the_workers_that_its_system_allows():
    with local_workers(64) as workers:
        assert workers.count == (61 if WINDOWS else 64)
        assert workers.executor.submit(abs, -1).result() == 1
