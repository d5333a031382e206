"""What the fit cache's keys depend on, and what its size limit does."""

import errno
import shutil

import numpy as np
import pytest

from nmareport import InputError, resources
from nmareport.runtime import cache, toolchain


def keys():
    for remembered in (cache.code_fingerprint, cache._chain_fingerprint, toolchain.build_name):
        remembered.cache_clear()
    return {"chain": cache.fit_key("a"), "results": cache.key_of("a"), "code": cache.code_fingerprint()}


@pytest.fixture
def source(tmp_path):
    """A copy of the package, laid out as in a wheel."""
    before, copy = keys(), tmp_path / "nmareport"
    shutil.copytree(resources.PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__", "templates"))
    shutil.copytree(resources.STAN, copy / "stan", dirs_exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resources, "PACKAGE", copy)
        patch.setattr(resources, "STAN", copy / "stan")
        assert keys() == before
        yield copy
    keys()


def test_a_key_changes_with_the_code_that_decides_its_entry_and_no_other(source):
    both = {"chain", "results", "code"}
    expected = {
        **dict.fromkeys(["reading/*.py", "report/*.py", "publish/*.py", "cli/*.py", "reviews/*.py"], frozenset()),
        **dict.fromkeys(["results/*.py", "analysis.py", "simulation/*.py"], both - {"chain"}),
        **dict.fromkeys(["models/*.py", "sampling/*.py", "priors/*.csv", "stan/functions/*.stan"], both),
    }
    before = keys()
    for pattern, changed in expected.items():
        with next(source.glob(pattern)).open("a") as file:
            file.write("# edited\n")
        after = keys()
        assert {name for name in before if before[name] != after[name]} == changed, pattern
        before = after


def test_another_cmdstan_gives_other_keys_for_the_same_code(tmp_path):
    (tmp_path / "makefile").write_text("CMDSTAN_VERSION := 2.40.0")
    before = keys()
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NMAREPORT_TOOLCHAIN", raising=False)
        patch.setenv("CMDSTAN", str(tmp_path))
        after = keys()
    assert [name for name in before if before[name] == after[name]] == ["code"]
    assert keys() == before


def test_line_endings_are_no_change(tmp_path):
    (tmp_path / "a").write_bytes(b"x\ny\n")
    (tmp_path / "b").write_bytes(b"x\r\ny\r\n")
    assert resources.fingerprint([tmp_path / "a"]) == resources.fingerprint([tmp_path / "b"])


def test_a_limit_of_0_neither_reads_nor_changes_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NMAREPORT_CACHE", str(tmp_path))
    cache.store("kept", {"x": np.arange(3)})
    monkeypatch.setenv("NMAREPORT_FIT_CACHE_MB", "0")
    cache.store("other", {"x": np.arange(3)})
    cache.trim()
    assert cache.fetch("kept") is None
    monkeypatch.setenv("NMAREPORT_FIT_CACHE_MB", "1")
    assert cache.fetch("kept")["x"].tolist() == [0, 1, 2]
    assert cache.fetch("other") is None
    monkeypatch.setenv("NMAREPORT_FIT_CACHE_MB", "1 GB")
    with pytest.raises(InputError, match="whole number of megabytes"):
        cache.trim()


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NMAREPORT_CACHE", str(tmp_path / "file"))
    cache.store("key", {"x": np.arange(3)})
    cache.trim()
    assert cache.fetch("key") is None


def test_a_full_disk_leaves_no_part_of_an_entry(tmp_path, monkeypatch):
    def fill_the_disk(file, **_):
        file.write_bytes(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setenv("NMAREPORT_CACHE", str(tmp_path))
    monkeypatch.setattr(np, "savez", fill_the_disk)
    cache.store("key", {"x": np.arange(3)})
    assert not any(cache.fits_directory().iterdir())
