"""Where nmareport keeps what it downloads, compiles and samples."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from nmareport import shell
from nmareport.errors import NmaReportError

_SAFE_FOR_MAKE = re.compile(r"[A-Za-z0-9_./\\-]+")


def cache_directory() -> Path:
    return Path(os.environ.get("NMAREPORT_CACHE") or platformdirs.user_cache_dir("nmareport", False)).absolute()


def _unwritable(directory: Path, error: OSError) -> str:
    another = shell.assignment("NMAREPORT_CACHE", "FOLDER")
    return f"Cannot write in the cache folder {directory} ({error.strerror}). Name one that you can:\n    {another}"


def private(directory: Path) -> Path:
    """Create a directory that only this user can enter."""
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise NmaReportError(_unwritable(directory, error)) from error
    if hasattr(os, "getuid") and directory.lstat().st_uid != os.getuid():
        raise NmaReportError(f"{directory} belongs to another user. Set NMAREPORT_CACHE to a folder of your own.")
    return directory


def toolchain_directory() -> Path:
    """In the cache, unless its path has a space or another character that make and the compiler cannot take."""
    cache = cache_directory()
    if _SAFE_FOR_MAKE.fullmatch(str(cache.resolve()).removeprefix(cache.drive)):
        return private((cache / "toolchain").resolve())
    digest = hashlib.sha256(os.fsencode(cache)).hexdigest()[:12]
    return private(Path(os.environ.get("PROGRAMDATA", "/var/tmp")) / f"nmareport-{digest}")


@contextmanager
def locked(directory: Path, waiting: str) -> Iterator[None]:
    """Keeps other runs from making `directory` at the same time. `waiting` is shown if one of them is at it."""
    from filelock import FileLock, Timeout

    lock = FileLock(f"{directory}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        logging.getLogger("nmareport").info(waiting)
        lock.acquire()
    except OSError as error:
        raise NmaReportError(_unwritable(directory.parent, error)) from error
    try:
        yield
    finally:
        lock.release()
