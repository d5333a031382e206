"""Where nmareport keeps what it downloads, compiles and samples."""

import hashlib
import os
import re
from pathlib import Path

import platformdirs

from nmareport.errors import NmaReportError

_SAFE_FOR_MAKE = re.compile(r"[A-Za-z0-9_./\\-]+")


def cache_directory() -> Path:
    return Path(os.environ.get("NMAREPORT_CACHE") or platformdirs.user_cache_dir("nmareport")).absolute()


def private(directory: Path) -> Path:
    """Create a directory that only this user can enter."""
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise NmaReportError(
            f"Cannot create the cache folder {directory} ({error.strerror}). Set NMAREPORT_CACHE to one you can write."
        ) from error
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
