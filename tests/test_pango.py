"""Which Pango is used, and how WeasyPrint is led to it on each system."""

import ast
import ctypes.util
import importlib.util
import os
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import cffi
import pytest
from stand_ins import WINDOWS

from nmareport.runtime import pango, readiness

# The files of conda-forge's libglib, pango, harfbuzz and fontconfig that other libraries link to.
VERSIONS = {"gobject-2.0": 0, "pango-1.0": 0, "harfbuzz": 0, "harfbuzz-subset": 0, "fontconfig": 1, "pangoft2-1.0": 0}
FILES = {
    "linux": [f"lib/lib{name}.so.{version}" for name, version in VERSIONS.items()],
    "darwin": [
        *(f"lib/lib{name}.{version}.dylib" for name, version in VERSIONS.items()),
        *("lib/libpango-1.0.dylib", "lib/libpangoft2-1.0.dylib"),  # links, and the only names that WeasyPrint tries
    ],
    "win32": [
        f"Library/bin/{name}.dll"
        for name in ("gobject-2.0-0", "pango-1.0-0", "harfbuzz", "harfbuzz-subset", "fontconfig-1", "pangoft2-1.0-0")
    ],
}


def names_that_weasyprint_tries():
    """From its own source, one list for each library."""
    source = Path(importlib.util.find_spec("weasyprint").origin).with_name("text") / "ffi.py"
    calls = [node for node in ast.walk(ast.parse(source.read_bytes())) if isinstance(node, ast.Call)]
    lists = [[name.value for name in call.args[1:]] for call in calls if getattr(call.func, "id", "") == "_dlopen"]
    needed = [names for names in lists if "harfbuzz-vector" not in names]  # for coloured emoji
    assert len(needed) == len(VERSIONS)
    return needed


def load_as_weasyprint_does(names):
    for name in names:
        with suppress(OSError):
            return cffi.FFI().dlopen(name, 0x1000 if WINDOWS else 2)


@pytest.fixture(autouse=True)
def new_machine(tmp_path, monkeypatch):
    monkeypatch.delenv("NMAREPORT_TOOLCHAIN", raising=False)
    monkeypatch.setenv("WEASYPRINT_DLL_DIRECTORIES", "")
    monkeypatch.setenv("NMAREPORT_CACHE", str(tmp_path))
    monkeypatch.setenv("NMAREPORT_CHANNEL", (tmp_path / "no channel").as_uri())
    on(sys.platform, monkeypatch)
    yield
    pango.pango_prefix.cache_clear()
    pango.can_set_pdf.cache_clear()


def on(system, monkeypatch, libraries=(), prefix="no conda"):
    monkeypatch.setattr(pango, "sys", SimpleNamespace(platform=system, prefix=prefix))
    monkeypatch.setattr(ctypes.util, "find_library", lambda name: name in libraries or None)
    pango.pango_prefix.cache_clear()
    pango.can_set_pdf.cache_clear()


@pytest.mark.parametrize("system", FILES)
def test_each_library_comes_from_the_fetched_folder(system, tmp_path, monkeypatch):
    for name in FILES[system]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    on(system, monkeypatch)
    monkeypatch.setattr(cffi.FFI, "dlopen", lambda ffi, name, flags: name)
    with pango._libraries_from(tmp_path):
        loaded = {load_as_weasyprint_does(names) for names in names_that_weasyprint_tries()}
    assert len(loaded) == len(VERSIONS)
    assert loaded <= {str(tmp_path / name) for name in FILES[system]}
    assert cffi.FFI().dlopen("other", 0) == "other"


@pytest.mark.skipif(not WINDOWS, reason="it needs Windows's loader")
def test_windows_loads_dlls_under_conda_forges_names(tmp_path):
    (tmp_path / "Library" / "bin").mkdir(parents=True)
    for name in FILES["win32"]:
        shutil.copy(Path(sys.base_prefix, "python3.dll"), tmp_path / name)
    with os.add_dll_directory(tmp_path / "Library" / "bin"):  # all that WEASYPRINT_DLL_DIRECTORIES does
        assert not all(map(load_as_weasyprint_does, names_that_weasyprint_tries()))
        with pango._libraries_from(tmp_path):
            assert all(map(load_as_weasyprint_does, names_that_weasyprint_tries()))


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_a_whole_system_pango_wins_over_the_fetched_one(system, monkeypatch):
    pango.PANGO.prefix.mkdir()
    pango.PANGO._marker.write_text(pango.PANGO.spec)
    on(system, monkeypatch, ["pangoft2-1.0", "harfbuzz-subset"])
    assert pango.pango_prefix() is None
    on(system, monkeypatch, ["pangoft2-1.0"])
    assert pango.pango_prefix() == pango.PANGO.prefix


@pytest.mark.parametrize("system", FILES)
def test_a_conda_environment_uses_its_own(system, tmp_path, monkeypatch):
    (tmp_path / "conda-meta").mkdir()
    (tmp_path / "conda-meta" / "pango-1.56.4-h0.json").touch()
    on(system, monkeypatch, prefix=tmp_path)
    assert pango.pango_prefix() == tmp_path


@pytest.mark.parametrize(
    ("system", "advice"), [("linux", "libharfbuzz-subset0"), ("darwin", "brew install"), ("win32", "pacman -S")]
)
def test_without_pango_a_run_goes_on_and_is_told_once_what_to_do(system, advice, monkeypatch, caplog):
    on(system, monkeypatch)
    readiness.get_ready(sampler=False, formats=["html"])
    assert not caplog.text
    readiness.get_ready(sampler=False, formats=["html", "pdf"])
    assert not pango.can_set_pdf()
    assert caplog.text.count("no PDF") == caplog.text.count(advice) == 1


def test_a_damaged_pango_is_found_out_before_sampling(monkeypatch, caplog):
    monkeypatch.setenv("NMAREPORT_TOOLCHAIN", "conda-forge")
    monkeypatch.setattr(pango, "sys", sys)
    monkeypatch.setattr(readiness, "programs", lambda: None)
    pango.PANGO.prefix.mkdir()
    pango.PANGO._marker.write_text(pango.PANGO.spec)
    readiness.get_ready(sampler=True, formats=["pdf"])
    assert all(part in caplog.text for part in ("no PDF", "has no usable libgobject", "nmareport setup --afresh"))


def test_pango_is_fetched_while_the_models_compile(monkeypatch):
    both = threading.Barrier(2, timeout=30)
    monkeypatch.setattr(readiness, "programs", both.wait)
    monkeypatch.setattr(readiness, "can_set_pdf", lambda: both.wait() is None)
    readiness.get_ready(sampler=True, formats=["pdf"])
    assert not both.broken
