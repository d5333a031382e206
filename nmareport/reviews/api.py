"""Runs a review, and writes its folder."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

from nmareport.api import Results
from nmareport.batch.jobs import Failure, Job, Machines, run_jobs
from nmareport.errors import InputError, NmaReportError
from nmareport.plan import Plan
from nmareport.publish.document import write_into
from nmareport.publish.folder import check_destination, staged
from nmareport.publish.manifest import MANIFEST
from nmareport.report.document import report_document
from nmareport.reviews.prepare import Analysis, lost_treatments, prepare
from nmareport.reviews.protocol import MAIN, Protocol, folder_of, read_protocol
from nmareport.reviews.report.document import review_document
from nmareport.reviews.results import Review
from nmareport.runtime.progress import Progress
from nmareport.words import agree, bullets, count, join, quoted_list

log = logging.getLogger("nmareport")


class ReviewResults(Review):
    """`outcomes` and `variants` hold each analysis's `Results`, `failures` the rest, and `tables` the DataFrames."""

    def write(self, out: str | PathLike[str], quiet: bool = True) -> list[Path]:
        """Write every report and table into the folder `out`, and return the paths of the review's own report."""
        out, outcomes = Path(out), self.outcomes
        check_folders(self.protocol, outcomes, out)
        # No file is replaced until all are written, so that a folder never holds parts of two runs.
        with ExitStack() as stack, Progress(f"Writing {count(len(outcomes) + 1, 'report')}", quiet) as progress:
            own_stage, pdfs = stack.enter_context(staged(out)), {}
            for number, (name, results) in enumerate(outcomes.items(), 1):
                stage = stack.enter_context(staged(out / folder_of(name)))
                if stage / "report.pdf" in write_into(report_document(results), stage, results.settings.format):
                    pdfs[name] = (stage / "report.pdf").read_bytes()
                progress.reach(number / (len(outcomes) + 1))
            written = write_into(review_document(self, pdfs), own_stage, self.protocol.settings.format)
        _name_older_folders(out, outcomes)
        return [out / path.name for path in written]

    def __repr__(self) -> str:
        return f"<nmareport.ReviewResults for {self.protocol.path.name}, with the outcomes {', '.join(self.outcomes)}>"


def review(
    path: str | PathLike[str], *, jobs: int | None = None, scheduler: str | None = None, quiet: bool = False
) -> ReviewResults:
    """Analyse every outcome and variant of a review.toml. The result has `write(folder)` for the report.

    A fault in the file raises InputError before anything is fitted. An analysis that fails is in `failures`.
    """
    machines, protocol = Machines(jobs, scheduler), read_protocol(Path(path))
    return fit_review(protocol, prepare(protocol), machines, quiet)


def fit_review(
    protocol: Protocol, plans: Mapping[Analysis, Plan | InputError], machines: Machines, quiet: bool
) -> ReviewResults:
    found: dict[Analysis, Results | Failure] = {}
    jobs: dict[Job, Analysis] = {}
    for analysis, plan in plans.items():
        if isinstance(plan, InputError):
            found[analysis] = Failure.of(str(analysis), plan)
            continue
        jobs[Job(str(analysis), plan)] = analysis
        if analysis.variant == MAIN:
            plan.network.log_notes(f"{analysis}: ")
        elif isinstance(main := plans[Analysis(analysis.outcome)], Plan):
            _log_variant(analysis, plan, main)
    found |= {jobs[job]: result for job, result in run_jobs(list(jobs), machines, quiet, Results.of).items()}
    results = ReviewResults(protocol, {analysis: found[analysis] for analysis in plans})
    if not results.outcomes:  # a report of nothing must not replace an earlier one
        causes = [f"{analysis}: {why}" for analysis, why in results.failures.items() if analysis.variant == MAIN]
        raise NmaReportError(f"No outcome could be analysed.{bullets(causes)}")
    return results


def _log_variant(analysis: Analysis, plan: Plan, main: Plan) -> None:
    """Leaving trials out is what a variant is for, so only surprises are warnings."""
    for note in plan.network.notes:
        if note.kind == "warning" and note not in main.network.notes:
            log.warning("%s: %s", analysis, note.message)
    if lost := lost_treatments(main.network, plan.network, plan.settings):
        log.warning("%s: The network loses %s.", analysis, quoted_list(lost))


def check_folders(protocol: Protocol, outcomes: Iterable[str], out: Path) -> None:
    inputs = [protocol.path, *(entry.data for entry in protocol.entries if entry.data)]
    check_destination(out, inputs, "review")
    for name in outcomes:
        check_destination(out / folder_of(name), inputs)


def _name_older_folders(out: Path, outcomes: Iterable[str]) -> None:
    current = {folder_of(name).casefold() for name in outcomes}
    reports = (manifest.parent for manifest in out.glob(f"*/{MANIFEST}"))
    if older := sorted(str(folder) for folder in reports if folder.name.casefold() not in current):
        log.warning(
            "%s %s from an earlier run, and no part of this report.", join(older), agree(len(older), "is", "are")
        )
