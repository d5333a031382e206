"""Where nmareport keeps what it downloads, compiles and samples."""

import hashlib
import logging
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from nmareport import shell
from nmareport.errors import NmaReportError

_PLAIN_PATH = re.compile(r"[A-Za-z0-9_./\\-]+")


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


def _is_plain(folder: Path) -> bool:
    return bool(_PLAIN_PATH.fullmatch(str(folder.resolve()).removeprefix(folder.drive)))


def sampling_directory() -> Path:
    """Return where a sampler's files may go. CmdStan splits a path at commas, and on Windows loses its accents."""
    temporary = Path(tempfile.gettempdir())
    return temporary if _is_plain(temporary) else private(toolchain_directory() / "sampling")


def toolchain_directory() -> Path:
    """Return a folder in the cache, or elsewhere if that path has a space or an accent, which would break a build."""
    cache = cache_directory()
    if _is_plain(cache):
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
