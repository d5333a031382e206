"""Pango, the text library that WeasyPrint needs: the system's if it has all of it, otherwise conda-forge's."""

import ctypes.util
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from nmareport import shell
from nmareport.errors import NmaReportError
from nmareport.runtime import executable
from nmareport.runtime.conda import Package, ignore_system_tools

PANGO = Package("pango", "pango", "Pango (for the PDF)")
_INSTALLING = {
    "darwin": ["brew install pango", "export DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib"],
    "win32": [
        "winget install MSYS2.MSYS2",
        r'C:\msys64\usr\bin\bash -lc "pacman -S --noconfirm mingw-w64-ucrt-x86_64-pango"',
        shell.assignment("WEASYPRINT_DLL_DIRECTORIES", r"C:\msys64\ucrt64\bin"),
    ],
    "linux": ["sudo apt install libpangoft2-1.0-0 libharfbuzz-subset0   # on Fedora: sudo dnf install pango"],
}


def _system_has_pango() -> bool:
    if sys.platform == "win32":  # the copies that other programs put on the PATH do not work together
        return bool(os.environ.get("WEASYPRINT_DLL_DIRECTORIES"))
    return all(map(ctypes.util.find_library, ("pangoft2-1.0", "harfbuzz-subset")))


@cache
def pango_prefix() -> Path | None:
    """Return the conda environment that has Pango, fetching it if need be, or None if the system's will do."""
    if not ignore_system_tools():
        if any(Path(sys.prefix).glob("conda-meta/pango-*.json")):
            return Path(sys.prefix)
        if _system_has_pango():
            return None
    commands = _INSTALLING.get(sys.platform, _INSTALLING["linux"])
    return PANGO.install("\n    ".join(["install Pango yourself:", *commands]))


@cache
def can_set_pdf() -> bool:
    """Say whether Pango is there for a PDF. If it is not, warn the user once and say what to do."""
    try:
        pango_prefix()
    except NmaReportError as error:
        _warn(str(error))
        return False
    return True


def try_loading() -> None:
    """Try loading WeasyPrint in a process of its own. If that fails, tell the user what to do."""
    code = f"import {__name__} as pango; pango.load_weasyprint()"
    try:
        executable.run([sys.executable, "-P", "-c", code], None, os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)})
    except executable.Stopped as error:
        fetched = pango_prefix() == PANGO.prefix
        remedy = "nmareport setup --afresh" if fetched else shell.assignment("NMAREPORT_TOOLCHAIN", "conda-forge")
        _warn(f"The typesetter does not start: {error}. To use a fresh Pango from conda-forge:\n    {remedy}")


def _warn(cause: str) -> None:
    logging.getLogger("nmareport").warning("There can be an HTML report and tables, but no PDF. %s", cause)


@cache
def load_weasyprint() -> ModuleType:
    prefix = pango_prefix()
    with _libraries_from(prefix) if prefix else nullcontext():
        return import_module("weasyprint")


@contextmanager
def _libraries_from(prefix: Path) -> Iterator[None]:
    """Make cffi open libraries from `prefix` alone, while WeasyPrint asks for them by their bare names.

    No setting does that: the loaders of Linux and macOS read theirs only when a process starts, and with
    WEASYPRINT_DLL_DIRECTORIES, Windows finds MSYS2's names for the libraries but not conda-forge's.
    """
    from cffi import FFI

    folder, suffix, dlopen = prefix / "lib", "", FFI.dlopen
    if sys.platform == "win32":
        folder, suffix = prefix / "Library" / "bin", ".dll"
        os.environ["WEASYPRINT_DLL_DIRECTORIES"] = str(folder)  # for the libraries that these need in turn

    def in_folder(ffi: FFI, name: str, flags: int = 0) -> Any:
        if not (file := folder / f"{name}{suffix}").is_file():
            raise FileNotFoundError(f"{folder} has no usable {name}")
        return dlopen(ffi, str(file), flags)

    FFI.dlopen = in_folder
    try:
        yield
    finally:
        FFI.dlopen = dlopen
