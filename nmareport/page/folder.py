"""A review's folder, as the page reads and writes it, and the shelf of reviews that the page can open."""

import os
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import tomlkit
from filelock import FileLock

from nmareport.errors import InputError
from nmareport.page.answers import Answers
from nmareport.page.background import Background
from nmareport.publish.manifest import MANIFEST
from nmareport.reading import limits
from nmareport.reading.overview import SUFFIXES, check_upload
from nmareport.reviews.protocol import REVIEW_VERSION, folder_of, report_folder
from nmareport.settings import read_config
from nmareport.words import join, quoted

REVIEW_FILE = "review.toml"
TOO_LARGE = (
    f"That file is larger than {limits.FILE_BYTES // 2**20} MB, which is the most that nmareport reads. "
    "Copy the sheet with your data into a new workbook, and choose that one."
)
_HEAD = (
    "# The plan of a review. `nmareport open` writes it as you go, and `nmareport review` runs it too.\n"
    '# You may edit it and add comments. A "" is still to be filled in.\n'
    f"review_version = {REVIEW_VERSION}\n"
)


class ReviewFolder:
    """The page's own files are in a hidden folder, without which the review is still whole."""

    def __init__(self, file: Path) -> None:
        self.file, self.path, self.report = file, file.parent, report_folder(file)
        self.notices: list[str] = []  # for the next screen
        self.run: Background | None = None
        self.turn = threading.Lock()  # held by the request that is using the review
        self._own = self.path / f".{file.stem}-page"

    @property
    def name(self) -> str:
        return self.path.name

    def own_file(self, name: str) -> Path:
        if not self.holds(self._own / name):
            raise InputError(f"{self._own} leads out of the review’s folder. Delete it, and try again.")
        self._own.mkdir(exist_ok=True)
        return self._own / name

    def holds(self, path: Path) -> bool:
        """Say whether a path is inside the folder, even once its links are followed."""
        return path.resolve().is_relative_to(self.path.resolve())

    def read(self) -> Answers:
        return Answers(read_config(self.file), tomllib.loads(self._notes()))

    @contextmanager
    def editing(self) -> Iterator[Answers]:
        """Give the answers as they are on the disk now. If the block succeeds, its changes are saved."""
        with FileLock(self.own_file("edit.lock")):
            read_config(self.file)  # for its account of a slip made by hand
            texts = {self.own_file("notes.toml"): self._notes(), self.file: self.file.read_text(encoding="utf-8-sig")}
            notes, review = map(tomlkit.parse, texts.values())
            yield Answers(review, notes)
            new = dict(zip(texts, map(tomlkit.dumps, (notes, review)), strict=True))
            for text in new.values():
                tomllib.loads(text)  # a file that could not be read again must not replace one that can
            self._replace({file: text for file, text in new.items() if text != texts[file]})

    def store(self, name: str, content: bytes) -> str:
        """Keep a copy of a spreadsheet, and return its name. It replaces no file, since one may be the user's own."""
        check_spreadsheet(name, content)
        stem, suffix = folder_of(_stem(name)), Path(name).suffix.lower()
        for number in count(1):
            file = self.path / f"{stem}{f'-{number}' * (number > 1)}{suffix}"
            if not os.path.lexists(file):
                (partial := self.own_file("upload")).write_bytes(content)
                partial.rename(file)
            if self.holds(file) and file.is_file() and file.read_bytes() == content:
                break
        return file.name

    def has_copy_of(self, content: bytes) -> bool:
        files = (file for file in self.path.iterdir() if file.is_file() and self.holds(file))
        return any(file.stat().st_size == len(content) and file.read_bytes() == content for file in files)

    @property
    def place(self) -> str:
        """The end of the address at which the review was left."""
        with suppress(OSError, ValueError):
            return self.own_file("place").read_text(encoding="utf-8")
        return ""

    @place.setter
    def place(self, place: str) -> None:
        if place != self.place:
            with suppress(OSError):  # a full disk must not keep a screen from being shown
                self.own_file("place").write_text(place, encoding="utf-8")

    @contextmanager
    def dating_the_report(self) -> Iterator[None]:
        """The report is dated from when its run began, so that a change made during the run shows as a later one."""
        (began := self.own_file("began")).touch()
        yield
        os.utime(self.report / MANIFEST, ns=(_modified(began), _modified(began)))

    @property
    def has_report(self) -> bool:
        return self.holds(self.report) and (self.report / MANIFEST).is_file()

    @property
    def run_is_unfinished(self) -> bool:
        return _modified(self._own / "began") > _modified(self.report / MANIFEST)

    def report_is_current(self, files: list[str]) -> bool:
        inputs = [self.file, *(self.path / file for file in files)]
        return self.has_report and max(map(_modified, inputs)) <= _modified(self.report / MANIFEST)

    def _notes(self) -> str:
        with suppress(OSError, ValueError):
            tomllib.loads(text := self.own_file("notes.toml").read_text(encoding="utf-8"))
            return text
        return ""

    def _replace(self, texts: dict[Path, str]) -> None:
        """All are written aside first, so that a full disk changes none."""
        aside = {file: self.own_file(f"{file.name}.new") for file in texts}
        for file, text in texts.items():
            aside[file].write_text(text, encoding="utf-8")
        for file, written in aside.items():
            written.replace(file)


class Shelf:
    """The reviews that the page may open: those in the folder `path`, or else the `only` one."""

    def __init__(self, path: Path, only: ReviewFolder | None = None) -> None:
        self.path, self.only = path, only
        self._opened: dict[str, ReviewFolder] = {only.name: only} if only else {}
        self.toolchain: Background | None = None

    @property
    def reviews(self) -> dict[str, ReviewFolder]:
        """By name, the one that was changed last first."""
        if self.only:
            return self._opened
        files = [file for file in self.path.glob(f"*/{REVIEW_FILE}") if not file.parent.is_symlink()]
        return {
            file.parent.name: self._opened.setdefault(file.parent.name, ReviewFolder(file))
            for file in sorted(files, key=_modified, reverse=True)
            if not file.is_symlink()
        }

    def begin(self, name: str) -> ReviewFolder:
        """Start a review in a new folder, which is named after the spreadsheet."""
        taken = [each.name for each in self.path.glob("*")]
        review = begin_review(self.path / folder_of(_stem(name), taken))
        self._opened[review.name] = review
        return review

    def stop_all(self) -> None:
        for work in filter(None, (self.toolchain, *(review.run for review in self._opened.values()))):
            work.stop()


def begin_review(folder: Path) -> ReviewFolder:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / REVIEW_FILE).open("x", encoding="utf-8") as file:
        file.write(_HEAD)
    return ReviewFolder(folder / REVIEW_FILE)


def check_spreadsheet(name: str, content: bytes) -> None:
    """Refuse an upload that cannot be read or is past a limit, before any of it is stored."""
    if len(content) > limits.FILE_BYTES:
        raise InputError(TOO_LARGE)
    if Path(name).suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{quoted(name)} is not a spreadsheet. Choose a file whose name ends in {join(SUFFIXES, word='or')}."
        )
    check_upload(content, name)


def _stem(name: str) -> str:
    return Path(name.replace("\\", "/")).stem


def _modified(file: Path) -> int:
    """A file that is not there counts as very old."""
    with suppress(OSError):
        return file.stat().st_mtime_ns
    return 0
