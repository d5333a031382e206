"""Writes a review's folder: its own report, and a folder with the report of each outcome."""

import logging
import os
from collections import deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from nmareport.errors import InputError, NmaReportError
from nmareport.publish.document import write_into
from nmareport.publish.folder import check_destination, staged
from nmareport.publish.manifest import MANIFEST, checksum, read_manifest
from nmareport.results.record import AnalysisRecord
from nmareport.reviews.protocol import Protocol
from nmareport.reviews.report.document import outcome_document, review_document
from nmareport.reviews.results import Review, read_index
from nmareport.runtime.progress import Progress
from nmareport.runtime.tasks import as_finished
from nmareport.runtime.workers import local_workers
from nmareport.words import agree, count, join

log = logging.getLogger("nmareport")
Writing = Callable[[], object]


def check_folders(protocol: Protocol, names: Collection[str], out: Path) -> None:
    check_destination(out, protocol.inputs, "review", formats=protocol.settings.format)
    for outcome in protocol.outcomes:
        if outcome.name in names:
            check_destination(out / outcome.folder, protocol.inputs, formats=outcome.settings.format)


def write_review(
    review: Review, out: Path, quiet: bool, cores: int = 1, watch: Callable[[float], None] | None = None
) -> list[Path]:
    """Return the paths of the review's own documents. `watch` hears what share of the reports is written."""
    protocol, outcomes = review.protocol, review.outcomes
    check_folders(protocol, outcomes, out)
    earlier, reports = _outcome_folders(out), len(outcomes) + 1
    finished: list[object] = []

    def one_more() -> None:
        finished.append(None)
        progress.reach(len(finished) / reports)
        if watch:
            watch(len(finished) / reports)

    # No file is replaced until all are written, so that a folder never holds parts of two runs.
    with ExitStack() as stack, Progress(f"Writing {count(reports, 'report')}", quiet) as progress:
        own_stage = stack.enter_context(staged(out))
        stages = {name: stack.enter_context(staged(out / protocol.folders[name])) for name in outcomes}
        writings = [partial(_write_outcome, outcomes[name], protocol, stage) for name, stage in stages.items()]
        _side_by_side(writings, cores, one_more)
        pdfs = {name: pdf.read_bytes() for name, stage in stages.items() if (pdf := stage / "report.pdf").exists()}
        written = write_into(
            review_document(review, pdfs), own_stage, protocol.settings.format, protocol.settings.figure_format
        )
        one_more()
    _clear_stale_reports(out, earlier, [out / protocol.folders[name] for name in outcomes])
    return [out / path.name for path in written]


def _write_outcome(results: AnalysisRecord, protocol: Protocol, folder: Path) -> None:
    write_into(
        partial(outcome_document, results, protocol), folder, results.settings.format, results.settings.figure_format
    )


def _side_by_side(writings: Sequence[Writing], cores: int, after_each: Callable[[], None]) -> None:
    """This process takes its share of the reports too, since a new one needs seconds to load its libraries."""
    left = deque(writings)

    def take_turns(write: Callable[[Writing], object]) -> None:
        while True:
            try:
                writing = left.popleft()
            except IndexError:
                return
            write(writing)
            after_each()

    if not (helpers := min(cores, len(writings)) - 1):
        return take_turns(lambda writing: writing())
    with ThreadPoolExecutor(helpers) as threads, local_workers(helpers) as workers:
        elsewhere = partial(take_turns, lambda writing: workers.executor.submit(writing).result())
        waiting = [threads.submit(elsewhere) for _ in range(helpers)]
        take_turns(lambda writing: writing())
        try:
            for future in as_finished(waiting):
                future.result()
        except BrokenExecutor as error:
            raise NmaReportError("A report's process was stopped, perhaps for lack of memory. Try --jobs 1.") from error


def _outcome_folders(out: Path) -> set[str]:
    """Return the folders that the review now in `out` wrote for its outcomes."""
    with suppress(InputError):
        return {row.folder for row in read_index(out)}
    return set()


def _clear_stale_reports(out: Path, earlier: set[str], current: Sequence[Path]) -> None:
    """Remove the last run's reports of outcomes that this run lacks. Files that a user added or edited are kept."""
    kept = []
    for folder in sorted(manifest.parent for manifest in out.glob(f"*/{MANIFEST}")):
        if any(folder.samefile(each) for each in current):
            continue
        if folder.name in earlier and not folder.is_symlink():
            with suppress(OSError):  # as when Excel has a file open
                _remove_own_files(folder)
        if folder.exists():
            kept.append(str(folder))
    if kept:
        are, they = agree(len(kept), "is", "are"), agree(len(kept), "it", "they")
        log.warning("%s %s no part of this report. What %s held of your own was kept.", join(kept), are, they)


def _remove_own_files(folder: Path) -> None:
    for name, written in read_manifest(folder).items():
        if not (file := folder / name).is_symlink() and checksum(file) == written:
            file.unlink()
    (folder / MANIFEST).unlink()
    for inner, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):  # it is not empty
            Path(inner).rmdir()
