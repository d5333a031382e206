"""Replacing a set of files in a folder, all or none."""

import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nmareport.errors import NmaReportError

_PREFIX = ".nmareport-staging-"
_ABANDONED_AFTER_SECONDS = 24 * 3600


@contextmanager
def hidden_folder(inside: Path) -> Iterator[Path]:
    """Make an empty folder within `inside`, so that moving a file out of it is only a rename."""
    # tempfile is not used. On Windows its files stay private after a move, and it can retry for hours.
    folder = inside / f"{_PREFIX}{uuid.uuid4().hex[:8]}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def swap(out: Path, outgoing: Iterable[str], stage: Path, incoming: Iterable[str]) -> None:
    """Take `outgoing` out of `out`, then move `incoming` in from `stage`, each in order. A failure undoes it all."""
    old = stage.with_name(f"{stage.name}-old")
    moves = [(out / name, old / name) for name in outgoing] + [(stage / name, out / name) for name in incoming]
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
    except BaseException:
        try:
            for source, target in reversed(moves):
                if target.exists() and not source.exists():
                    target.replace(source)
        except (OSError, KeyboardInterrupt) as error:
            raise NmaReportError(
                f"The report in {out} was not finished. The earlier one's files are in {old}."
            ) from error
        shutil.rmtree(old, ignore_errors=True)
        raise
    for folder in out.glob(f"{_PREFIX}*"):  # runs that were killed may have left theirs too
        if folder == old or time.time() - folder.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
