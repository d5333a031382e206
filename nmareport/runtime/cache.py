"""The fit cache: one file for each finished chain or task, named by all that determines it."""

import contextlib
import hashlib
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import nmareport
from nmareport.errors import InputError
from nmareport.resources import STAN
from nmareport.runtime.directories import cache_directory, private

_DEFAULT_MEGABYTES = 1000


def fits_directory() -> Path:
    return cache_directory() / "fits"


@cache
def code_digest() -> bytes:
    """Of all that computes a number. A version alone would miss the changes between two releases."""
    package = Path(nmareport.__file__).parent
    modules = [file for file in package.rglob("*.py") if file.relative_to(package).parts[0] not in ("report", "cli")]
    return hashlib.sha256(
        b"".join(file.read_bytes() for file in [*sorted(modules), *sorted(STAN.rglob("*.stan"))])
    ).digest()


def key_of(*parts: object, data: bytes = b"") -> str:
    return hashlib.sha256(code_digest() + msgspec.json.encode(parts) + data).hexdigest()


def size_limit() -> int:
    """In bytes; 0 turns the cache off."""
    megabytes = os.environ.get("NMAREPORT_FIT_CACHE_MB", str(_DEFAULT_MEGABYTES))
    if not megabytes.isdecimal():
        raise InputError(f"NMAREPORT_FIT_CACHE_MB must be a whole number of megabytes, not {megabytes!r}.")
    return int(megabytes) * 10**6


def fetch(key: str) -> dict[str, Any] | None:
    file = fits_directory() / f"{key}.npz"
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            arrays = dict(stored)
        file.touch()  # recently used
    except Exception:  # missing, or damaged in any of the many ways that a zip's checksums and headers reveal
        return None
    return arrays if arrays.pop("names", np.array([])).tolist() == sorted(arrays) and arrays else None


def store(key: str, arrays: dict[str, Any]) -> None:
    directory = private(fits_directory())
    # A cache that cannot be written only costs time.
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=directory) as scratch:
        partial = Path(scratch) / "partial.npz"
        np.savez(partial, names=sorted(arrays), **arrays)
        partial.replace(directory / f"{key}.npz")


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
    room = size_limit()
    for _, entry_size, file in sorted(_entries(), reverse=True):
        room -= entry_size
        if room < 0:
            with contextlib.suppress(OSError):
                file.unlink()


def clear() -> None:
    shutil.rmtree(fits_directory(), ignore_errors=True)
