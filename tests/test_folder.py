import errno
import json
import os
import shutil
import sys
from itertools import count
from pathlib import Path

import pytest

from nmareport.errors import InputError, NmaReportError
from nmareport.publish.folder import check_destination, staged
from nmareport.publish.manifest import MANIFEST, checksum

OLD = {"report.html": "old", "report.pdf": "old", "settings.toml": "old", "figures/a.svg": "old"}
NEW = {"report.html": "new", "settings.toml": "new", "tables/data.csv": "new"}
MOVES = len(OLD) + len(NEW) + 2  # with the manifest, out and in


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write(out, files):
    with staged(out) as folder:
        assert not list(folder.iterdir())
        put(folder, files)


def contents(out):
    return {path.relative_to(out).as_posix(): path.is_dir() or path.read_text() for path in out.rglob("*")}


@pytest.fixture
def out(tmp_path):
    folder = tmp_path / "mes résultats" / "rapport 1"
    check_destination(folder)
    write(folder, OLD)
    return folder


def test_a_rerun_replaces_its_own_files_and_no_others(out):
    others = {"notes.txt": "mine", "tables/mine.csv": "mine"}
    put(out, others)
    write(out / "deaths", OLD)
    inner = {f"deaths/{name}": text for name, text in contents(out / "deaths").items()}
    check_destination(out, [out / "notes.txt"])
    write(out, NEW)
    found = contents(out)
    del found[MANIFEST]
    assert found == {**NEW, **others, **inner, "tables": True, "deaths": True}


@pytest.mark.parametrize("name", ["report.pdf", "tables/effects.csv", "settings.toml", "tables", "report.html/x"])
def test_a_users_file_in_the_way_is_refused(tmp_path, name):
    put(tmp_path, {name: "mine"})
    with pytest.raises(InputError, match=name.removesuffix("/x")):
        check_destination(tmp_path)


def test_a_users_figure_is_refused_when_its_name_is_known(out):
    put(out, {"figures/b.svg": "mine"})
    before = contents(out)
    with pytest.raises(InputError, match=r"figures/b\.svg"):
        write(out, {**NEW, "figures/b.svg": "new"})
    assert contents(out) == before


def test_an_edited_report_is_kept_but_settings_may_be_edited(out):
    put(out, {"settings.toml": "seed = 2"})
    with pytest.raises(InputError, match=r"settings\.toml of an earlier run, edited"):
        check_destination(out)
    with pytest.raises(InputError, match=r"settings\.toml of an earlier run, edited"):
        write(out, OLD)
    check_destination(out, [out / "settings.toml"])
    with staged(out, settings_were_read=True) as folder:
        put(folder, OLD)
    put(out, {"report.pdf": "with my comments"})
    with pytest.raises(InputError, match=r"report\.pdf of an earlier run, edited"):
        check_destination(out)


KINDS = {
    "analyze": {"results.json": "", "tables/priors.csv": ""},
    "priors": {"priors.csv": "", "tau-priors.svg": ""},
    "batch": {"tables/networks.csv": ""},
    "simulate": {"tables/simulation.csv": ""},
    "review": {"tables/outcomes.csv": "", "tables/networks.csv": ""},
}


@pytest.mark.parametrize("earlier", KINDS)
def test_output_of_another_kind_is_kept(tmp_path, earlier):
    write(tmp_path, KINDS[earlier])
    before = contents(tmp_path)
    check_destination(tmp_path, command=earlier)
    for later in KINDS.keys() - {earlier}:
        with pytest.raises(InputError, match=f"nmareport {earlier}"):
            check_destination(tmp_path, command=later)
        with pytest.raises(InputError, match=f"nmareport {earlier}"):
            write(tmp_path, KINDS[later])
    assert contents(tmp_path) == before


def test_a_folder_of_the_first_release_is_recognised(tmp_path):
    put(tmp_path, {"results.json": "abc"})
    digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    put(tmp_path, {".nmareport-files.json": json.dumps({"files": {"results.json": digest}})})
    check_destination(tmp_path)
    write(tmp_path, {"results.json": "new"})
    assert (tmp_path / "results.json").read_text() == "new"


def test_the_report_is_as_open_to_others_as_any_new_folder(tmp_path):
    """On Windows, files keep the access list of the folder that they were made in."""
    (tmp_path / "plain").mkdir()
    with staged(tmp_path / "out") as folder:
        assert folder.stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_an_unwritable_folder_is_refused_at_the_first_try(out, monkeypatch):
    tries = []

    def denied(path, *_):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "mkdir", denied)
    with pytest.raises(InputError, match="Access is denied"):
        check_destination(out)
    assert len(tries) == 1


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks an open file")
def test_a_file_that_is_open_elsewhere_is_named(out):
    before = contents(out)
    with (out / "report.pdf").open("rb"):
        with pytest.raises(InputError, match=r"report\.pdf is open in another program"):
            check_destination(out)
        with pytest.raises(NmaReportError, match=r"report\.pdf is open.*unchanged"):
            write(out, NEW)
    assert contents(out) == before


def test_the_input_is_never_replaced(out):
    write(out, NEW)
    with pytest.raises(InputError, match="its own input"):
        check_destination(out, [out / "tables" / ".." / "tables" / "data.csv"])


@pytest.mark.parametrize("name", ["report.html", "report.html/inside"])
def test_a_file_is_not_a_folder(out, name):
    with pytest.raises(InputError, match="is not a folder"):
        check_destination(out / name)


def test_a_manifest_cannot_claim_files_outside(out):
    outside = out.parent / "thesis.txt"
    outside.write_text("mine")
    (out / MANIFEST).write_text(
        json.dumps({"files": dict.fromkeys(["../thesis.txt", str(outside)], checksum(outside))})
    )
    write(out, {"other.txt": "new"})
    assert outside.read_text() == "mine"


FAILURES = [(KeyboardInterrupt(), "Interrupted"), (OSError(errno.ENOSPC, "No space left"), "the disk is full")]


@pytest.mark.parametrize(("failure", "cause"), FAILURES)
def test_failure_while_writing(out, failure, cause):
    before = contents(out)
    for folder, state in ((out, "is unchanged"), (out / "new" / "folder", "Nothing was written")):
        with pytest.raises(NmaReportError, match=f"{cause}.*{state}"), staged(folder) as staging:
            put(staging, NEW)
            raise failure
    assert contents(out) == before


@pytest.mark.parametrize(("failure", "cause"), FAILURES)
@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize("step", range(MOVES))
def test_failure_at_any_move_is_rolled_back(out, monkeypatch, step, moved, failure, cause):
    before, calls, replace = contents(out), count(), Path.replace

    def failing(source, target):
        fails = next(calls) == step
        if moved or not fails:
            replace(source, target)
        if fails:
            raise failure

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(NmaReportError, match=f"{cause}.*is unchanged"):
        write(out, NEW)
    assert contents(out) == before


def test_the_earlier_files_are_kept_if_they_cannot_be_put_back(out, monkeypatch):
    calls, replace = count(), Path.replace

    def failing_from_the_third(source, target):
        if next(calls) >= 2:
            raise OSError(errno.EIO, "The drive was unplugged")
        replace(source, target)

    monkeypatch.setattr(Path, "replace", failing_from_the_third)
    with pytest.raises(NmaReportError, match="earlier one's files are in"):
        write(out, NEW)
    assert list(contents(out).values()).count("old") == len(OLD)


@pytest.mark.parametrize("step", range(MOVES))
def test_a_run_that_is_killed_at_any_move_mixes_no_reports_and_blocks_no_later_run(out, tmp_path, monkeypatch, step):
    calls, replace, killed = count(), Path.replace, tmp_path / "as a kill would leave it"

    def copying(source, target):
        replace(source, target)
        if next(calls) == step:
            shutil.copytree(out, killed)

    monkeypatch.setattr(Path, "replace", copying)
    write(out, NEW)
    assert list(contents(killed).values()).count("old") == len(OLD)
    assert not {"old", "new"} <= {text for name, text in contents(killed).items() if not name.startswith(".")}
    for hidden in killed.glob(".*"):
        os.utime(hidden, (0, 0))
    write(killed, NEW)
    assert contents(killed) | {"figures": True} == contents(out) | {"figures": True}  # an empty folder may stay


def test_a_live_run_is_not_cleared_away(out):
    with staged(out) as folder:
        put(folder, NEW)
        check_destination(out)
        write(out, OLD)
    assert (out / "report.html").read_text() == "new"
