"""Replacing a set of files in a folder, all or none, even if the process is killed on the way."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from nmareport.publish.manifest import files_under, stays_inside

_PREFIX = ".nmareport-staging-"


class Swap:
    """A hidden folder inside the destination, so that every move is a rename within one file system.

    The journal exists exactly while the destination is half changed. `undo` works from what is on the disk alone,
    so a later run can finish it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.destination = folder.parent
        self.new = folder / "new"
        self.old = folder / "old"
        self.journal = folder / "journal.json"
        self.lock = FileLock(folder / "lock")

    def apply(self, outgoing: Iterable[str]) -> None:
        """Take `outgoing` out of the destination, and put all the new files in."""
        incoming = files_under(self.new)
        draft = self.journal.with_suffix(".draft")
        draft.write_text(json.dumps(incoming), encoding="utf-8")
        draft.replace(self.journal)
        for name in outgoing:
            _move(name, self.destination, self.old)
        for name in incoming:
            _move(name, self.new, self.destination)
        self.journal.unlink()

    def undo(self) -> None:
        if not self.journal.exists():
            return
        for name in filter(stays_inside, json.loads(self.journal.read_bytes())):
            if not (self.new / name).exists() and (self.destination / name).exists():
                _move(name, self.destination, self.new)
        for name in files_under(self.old):
            _move(name, self.old, self.destination)
        self.journal.unlink()


@contextmanager
def swap_in(destination: Path) -> Iterator[Swap]:
    swap = Swap(Path(tempfile.mkdtemp(prefix=_PREFIX, dir=destination)))
    try:
        with swap.lock:
            try:
                swap.new.mkdir()
                yield swap
            finally:
                swap.undo()
    finally:
        if not swap.journal.exists():
            shutil.rmtree(swap.folder, ignore_errors=True)


def half_changed(destination: Path) -> bool:
    return any(Swap(folder).journal.exists() for folder in destination.glob(f"{_PREFIX}*"))


def undo_abandoned_swaps(destination: Path) -> None:
    """Clear up after killed runs. A run that is still alive holds its lock, and is left alone."""
    for folder in destination.glob(f"{_PREFIX}*"):
        swap = Swap(folder)
        if swap.new.is_dir():
            with suppress(Timeout):
                with swap.lock.acquire(blocking=False):
                    swap.undo()
                shutil.rmtree(folder, ignore_errors=True)


def _move(name: str, source: Path, target: Path) -> None:
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    (source / name).replace(target / name)
