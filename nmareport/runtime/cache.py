"""The fit cache: one file for each finished chain or task, named by all that determines it."""

import contextlib
import hashlib
import os
import platform
import shutil
import uuid
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import scipy

from nmareport import resources
from nmareport.errors import InputError, NmaReportError
from nmareport.runtime.directories import cache_directory, private
from nmareport.runtime.toolchain import build_name

_DEFAULT_MEGABYTES = 1000
_DECIDES_A_CHAIN = ("outcomes", "priors", "models", "sampling")
# The data as read are part of every key, so the code that reads them need not be.
_COMPUTES_NO_RESULT = (
    "reading",
    "report",
    "publish",
    "templates",
    "examples",
    "runtime",
    "cli",
    "batch",
    "reviews",
    "page",
)


def fits_directory() -> Path:
    return cache_directory() / "fits"


def _sources(parts: Iterable[str]) -> list[Path]:
    """List the code and the tables of priors in these folders or modules of the package."""
    files = [file for part in parts for file in (resources.PACKAGE / part, *(resources.PACKAGE / part).rglob("*"))]
    return [file for file in files if file.suffix in (".py", ".csv")]


@cache
def code_fingerprint() -> str:
    """Hash the code that computes results, Stan's included. A version would miss changes between two releases."""
    parts = [path.name for path in resources.PACKAGE.iterdir() if path.name not in _COMPUTES_NO_RESULT]
    return resources.fingerprint([*_sources(parts), *resources.STAN.rglob("*.stan")])


@cache
def _chain_fingerprint() -> str:
    return resources.fingerprint(_sources(_DECIDES_A_CHAIN))


def key_of(*parts: object, data: bytes = b"") -> str:
    """Return the cache's key for results, or for anything computed from them."""
    return _key(code_fingerprint(), parts, data)


def fit_key(*parts: object, data: bytes = b"") -> str:
    """Return the cache's key for a chain. It survives changes to the code that builds the tables."""
    return _key(_chain_fingerprint(), parts, data)


def _key(code: str, parts: object, data: bytes) -> str:
    tools = (build_name(), platform.python_version(), np.__version__, scipy.__version__)
    return hashlib.sha256(msgspec.json.encode([code, tools, parts]) + data).hexdigest()


def size_limit() -> int:
    """Return the cache's limit in bytes. At 0 the cache is neither read nor changed."""
    megabytes = os.environ.get("NMAREPORT_FIT_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    if not megabytes.isdecimal():
        raise InputError(f"NMAREPORT_FIT_CACHE_MB must be a whole number of megabytes, not {megabytes!r}.")
    return int(megabytes) * 10**6


def fetch(key: str) -> dict[str, Any] | None:
    if not size_limit():
        return None
    file = fits_directory() / f"{key}.npz"
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            arrays = dict(stored)
        file.touch()  # recently used
    except Exception:  # missing, or damaged in any of the many ways that a zip's checksums and headers reveal
        return None
    return arrays if arrays.pop("names", np.array([])).tolist() == sorted(arrays) and arrays else None


def store(key: str, arrays: dict[str, Any]) -> None:
    if not size_limit():
        return
    # A cache that cannot be written only costs time.
    with contextlib.suppress(OSError, NmaReportError):
        # The name is not left to tempfile, which on Windows retries for hours in a folder where it may not write.
        partial = private(fits_directory()) / f"partial-{uuid.uuid4().hex}.npz"
        try:
            np.savez(partial, names=sorted(arrays), **arrays)
            partial.replace(partial.with_stem(key))
        finally:
            partial.unlink(missing_ok=True)


def _entries() -> list[tuple[float, int, Path]]:
    entries = []
    for file in fits_directory().glob("**/*.npz"):
        with contextlib.suppress(OSError):  # another run may have removed it
            status = file.stat()
            entries.append((status.st_mtime, status.st_size, file))
    return entries


def size() -> int:
    return sum(entry[1] for entry in _entries())


def trim() -> None:
    """Remove the least recently used entries that pass the limit."""
    if not (room := size_limit()):
        return
    for _, entry_size, file in sorted(_entries(), reverse=True):
        room -= entry_size
        if room < 0:
            with contextlib.suppress(OSError):
                file.unlink()


def clear() -> None:
    shutil.rmtree(fits_directory(), ignore_errors=True)
