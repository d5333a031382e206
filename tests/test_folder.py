import errno
import json
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from nmareport.errors import InputError, NmaReportError
from nmareport.publish.folder import check_destination, staged
from nmareport.publish.manifest import MANIFEST, checksum

OLD = {"report.html": "old", "report.pdf": "old", "settings.toml": "old", "figures/a.svg": "old"}
NEW = {"report.html": "new", "settings.toml": "new", "tables/data.csv": "new"}
MOVES = len(OLD) + len(NEW) + 3  # the journal, and the manifest out and in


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


def test_a_report_of_another_kind_is_kept(out):
    write(out, {**OLD, "results.json": "old"})
    check_destination(out)
    with pytest.raises(InputError, match="nmareport analyze"):
        check_destination(out, [out / "settings.toml"], "simulate")
    with pytest.raises(InputError, match="nmareport analyze"):
        write(out, {"tables/priors.csv": "new"})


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


DIES_IN_MID_MOVE = """
import os, sys
from pathlib import Path
from nmareport.publish.folder import staged

replace = Path.replace
with staged(Path(sys.argv[1])) as folder:
    for name in ("report.html", "z.txt"):
        (folder / name).write_text("new")
    Path.replace = lambda source, target: os._exit(9) if source.name == "z.txt" else replace(source, target)
"""


def test_the_next_run_restores_the_report_after_a_kill(out):
    before = contents(out)
    assert subprocess.run([sys.executable, "-c", DIES_IN_MID_MOVE, out], check=False).returncode == 9
    assert (out / "report.html").read_text() == "new"
    check_destination(out)
    assert contents(out) == before


def test_a_live_run_is_not_cleared_away(out):
    with staged(out) as folder:
        put(folder, NEW)
        check_destination(out)
    assert (out / "report.html").read_text() == "new"
