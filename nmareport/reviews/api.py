"""Runs a review."""

import logging
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from nmareport.api import Results
from nmareport.batch.jobs import Failure, Machines, QueuedAnalysis, run_analyses
from nmareport.errors import InputError, NmaReportError
from nmareport.plan import Plan
from nmareport.reviews.prepare import Analysis, Checked, check_review, with_spelling
from nmareport.reviews.protocol import MAIN, report_folder
from nmareport.reviews.report.summary import headline_of, notebook_html
from nmareport.reviews.results import Review
from nmareport.reviews.status import Status, Tracker
from nmareport.reviews.treatments import lost_treatments
from nmareport.reviews.writing import check_folders, write_review
from nmareport.runtime.readiness import get_ready
from nmareport.sampling.pool import available_cores
from nmareport.words import bullets, quoted_list

log = logging.getLogger("nmareport")


class ReviewResults(Review):
    """`outcomes` and `variants` hold each analysis's `Results`, `failures` the rest, and `tables` the DataFrames."""

    def write(self, out: str | PathLike[str], quiet: bool = True) -> list[Path]:
        """Write every report and table into the folder `out`, and return the paths of the review's own documents."""
        # A worker process would run the caller's script again, so from Python the reports are written in turn.
        return write_review(self, Path(out), quiet)

    def __repr__(self) -> str:
        return f"<nmareport.ReviewResults for {self.protocol.path.name}, with the outcomes {', '.join(self.outcomes)}>"

    def _repr_html_(self) -> str:
        return notebook_html(self)


def review(
    path: str | PathLike[str], *, jobs: int | None = None, scheduler: str | None = None, quiet: bool = False
) -> ReviewResults:
    """Analyse every outcome and variant of a review.toml. The result has `write(folder)` for the report.

    A fault in the file raises InputError before anything is fitted. An analysis that fails is in `failures`.
    """
    return _fit(_accepted(Path(path)), Machines(jobs, scheduler), quiet, Tracker())


def run_review(
    path: Path,
    watch: Callable[[Status], None] | None = None,
    *,
    out: Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    quiet: bool = True,
) -> ReviewResults:
    """Check, fit and write a review, as `nmareport review` does. `watch` hears of every step, from any thread."""
    tracker, out = Tracker(watch), out or report_folder(path)
    tracker.begin("checking")
    checked = _accepted(path)
    check_folders(checked.protocol, checked.protocol.folders, out)
    tracker.begin("preparing")
    get_ready(False, checked.protocol.settings.format)
    results = _fit(checked, Machines(jobs, scheduler), quiet, tracker)
    tracker.begin("writing")
    results.written[:] = write_review(results, out, quiet, jobs or available_cores(), tracker.written)
    if watch:
        tracker.begin("done", headline_of(results))
    return results


def _accepted(path: Path) -> Checked:
    checked = check_review(path)
    if refusal := checked.refusal:
        raise refusal
    return checked


def _fit(checked: Checked, machines: Machines, quiet: bool, tracker: Tracker) -> ReviewResults:
    plans = checked.plans
    refused: dict[Analysis, Failure] = {}
    queued: dict[QueuedAnalysis, Analysis] = {}
    for analysis, plan in plans.items():
        if isinstance(plan, InputError):
            refused[analysis] = Failure.of(str(analysis), InputError(with_spelling(str(plan)), plan.questions))
            continue
        queued[QueuedAnalysis(str(analysis), plan)] = analysis
        if analysis.variant == MAIN:
            plan.network.log_notes(f"{analysis}: ")
        elif isinstance(main := plans[Analysis(analysis.outcome)], Plan):
            _log_variant(analysis, plan, main)

    work = {analysis: each.work for each, analysis in queued.items()}
    tracker.expect({analysis: work.get(analysis, 0.0) for analysis in plans}, len(checked.protocol.outcomes) + 1)
    for analysis, failure in refused.items():
        tracker.fitted(analysis, failure.message)
    done = run_analyses(
        list(queued), machines, quiet, Results.of, lambda each, state: tracker.fitted(queued[each], state)
    )
    found = refused | {queued[each]: result for each, result in done.items()}

    results = ReviewResults(checked.protocol, {analysis: found[analysis] for analysis in plans})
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
