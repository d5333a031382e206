"""Pango, the text library that WeasyPrint needs: the system's if it works, otherwise conda-forge's."""

import ctypes
import ctypes.util
import os
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from nmareport.errors import NmaReportError
from nmareport.runtime.conda import Package, ignore_system_tools

_PANGO = Package(
    "pango",
    "pango",
    "Pango (for the PDF)",
    "install Pango with your system's package manager, or ask for the HTML report alone with --format html.",
)
_LIBRARIES = {"gobject-2.0": 0, "fontconfig": 1, "harfbuzz": 0, "harfbuzz-subset": 0, "pango-1.0": 0, "pangoft2-1.0": 0}


def _system_pango_works() -> bool:
    if ignore_system_tools():
        return False
    if ctypes.util.find_library("pangoft2-1.0"):
        return True
    # In another process, because a half-loaded set of system libraries would clash with the fetched ones.
    return subprocess.run([sys.executable, "-c", "import weasyprint"], capture_output=True).returncode == 0


@cache
def pango_prefix() -> Path | None:
    """Where the fetched Pango is, fetching it if need be; None if the system's serves."""
    if not _PANGO.is_installed() and _system_pango_works():
        return None
    return _PANGO.install()


@cache
def load_weasyprint() -> ModuleType:
    prefix = pango_prefix()
    try:
        if prefix and sys.platform == "win32":
            os.environ["WEASYPRINT_DLL_DIRECTORIES"] = str(prefix / "Library" / "bin")
        elif prefix:
            pattern = "lib{}.{}.dylib" if sys.platform == "darwin" else "lib{}.so.{}"
            for name, version in _LIBRARIES.items():
                ctypes.CDLL(str(prefix / "lib" / pattern.format(name, version)))
        return import_module("weasyprint")
    except OSError as error:
        raise NmaReportError(f"Pango could not be loaded ({error}). To go on, {_PANGO.by_hand}") from error
