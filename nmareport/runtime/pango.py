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
from nmareport.runtime.conda import Package, ignore_system_tools

PANGO = Package("pango", "pango", "Pango (for the PDF)")
_INSTALLERS = {
    "darwin": "brew install pango\n    export DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib",
    "win32": "conda install -c conda-forge pango   (in the conda environment that has nmareport)",
    "linux": "sudo apt install libpangoft2-1.0-0 libharfbuzz-subset0   # on Fedora: sudo dnf install pango",
}


def _system_has_pango() -> bool:
    if sys.platform == "win32":  # the copies that other programs put on the PATH do not work together
        return bool(os.environ.get("WEASYPRINT_DLL_DIRECTORIES"))
    return all(map(ctypes.util.find_library, ("pangoft2-1.0", "harfbuzz-subset")))


@cache
def pango_prefix() -> Path | None:
    """The conda environment that has Pango, which is fetched if need be; None if the system's serves."""
    if not ignore_system_tools():
        if any(Path(sys.prefix).glob("conda-meta/pango-*.json")):
            return Path(sys.prefix)
        if _system_has_pango():
            return None
    return PANGO.install(f"install Pango yourself:\n    {_INSTALLERS.get(sys.platform, _INSTALLERS['linux'])}")


@cache
def can_set_pdf() -> bool:
    """If not, the user has been told once what to do."""
    try:
        pango_prefix()
    except NmaReportError as error:
        logging.getLogger("nmareport").warning("This run writes the HTML report and tables, but no PDF. %s", error)
        return False
    return True


@cache
def load_weasyprint() -> ModuleType:
    prefix = pango_prefix()
    try:
        with _libraries_from(prefix) if prefix else nullcontext():
            return import_module("weasyprint")
    except OSError as error:
        raise NmaReportError(
            f"Pango could not be loaded ({error}). To use a fresh copy from conda-forge:\n"
            f"    {shell.assignment('NMAREPORT_TOOLCHAIN', 'conda-forge')}\n    nmareport setup --afresh"
        ) from error


@contextmanager
def _libraries_from(prefix: Path) -> Iterator[None]:
    """WeasyPrint asks cffi for each library by several bare names. Meanwhile, those name files in `prefix` alone.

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
