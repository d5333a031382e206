"""Runs several analyses side by side, here or on a cluster. One that fails stops no other."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from nmareport.analysis import cached_record, carry_out, fit_plan, keep_record
from nmareport.errors import InputError, explanation
from nmareport.plan import Plan
from nmareport.report.write import write_report
from nmareport.results.assemble import assemble
from nmareport.results.record import AnalysisRecord
from nmareport.results.stored import from_json, to_json
from nmareport.runtime.progress import Overall, Progress
from nmareport.runtime.readiness import get_ready
from nmareport.runtime.tasks import as_finished, completed
from nmareport.runtime.workers import cluster_workers
from nmareport.sampling.pool import Pool, available_cores
from nmareport.words import agree, count, join, sentence

log = logging.getLogger("nmareport")
T = TypeVar("T")
_REPORT_WORK = 3.0  # in the unit of `QueuedAnalysis.work`
_MOST_SENT = 256  # the most analyses that are sent to a cluster at one time


@dataclass(frozen=True, eq=False)
class QueuedAnalysis:
    """One of the analyses of a batch or a review."""

    name: str
    plan: Plan
    folder: Path | None = None  # for its report, if it has one

    @property
    def work(self) -> float:
        """A rough guess at its CPU seconds, from which the time left is estimated."""
        network = self.plan.network
        per_arm = 0.005 if network.outcome.exact else 0.05 + 0.05 * len(self.plan.matrix.covariance_priors)
        return per_arm * (50 + len(network.arms))


@dataclass(frozen=True)
class Failure:
    message: str
    bad_input: bool

    @staticmethod
    def of(name: str, error: Exception) -> "Failure":
        """Announce the failure at once, since the other analyses may take long."""
        log.warning("%s was not analysed. %s", name, explanation(error))
        return Failure(explanation(error), isinstance(error, InputError))


def cause_for_readers(failure: str) -> str:
    """Return the first sentence of a failure's message, unless that asks a question or names a setting."""
    first = re.split(r"(?<=[.?:])\s+(?=[A-Z])|\n", failure)[0].rstrip(":")
    return "" if re.search(r"--|[`?]", first) else sentence(first)


@dataclass(frozen=True)
class Machines:
    cores: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.cores is not None and (not isinstance(self.cores, int) or self.cores < 1):
            raise InputError("jobs is a whole number, 1 or more.")


# A watcher is called with an analysis, and with the share of it that is done or the reason that it failed.
Watch = Callable[[QueuedAnalysis, float | str], None]


class _Watched(Progress):
    """Passes the progress of one analysis on to the progress of all, and to a watcher."""

    def __init__(self, part: Progress, watch: Callable[[float], None]) -> None:
        super().__init__(quiet=True)
        self._part, self._watch = part, watch

    def reach(self, share: float) -> None:
        self._part.reach(share)
        self._watch(share)


def run_analyses(
    jobs: Sequence[QueuedAnalysis],
    machines: Machines,
    quiet: bool,
    keep: Callable[[AnalysisRecord], T],
    watch: Watch = lambda job, state: None,
) -> dict[QueuedAnalysis, T | Failure]:
    """Run the analyses, and return `keep` of each one's results. Reports are written while others are fitted."""
    cached = {job: found for job in jobs if (found := cached_record(job.plan))}
    left = [job for job in jobs if job not in cached]
    sampled = not machines.scheduler and not all(job.plan.network.outcome.exact for job in left)
    get_ready(sampled, {name for job in jobs if job.folder for name in job.plan.settings.format})

    progress = Overall(_title(left, len(cached)), quiet)
    fitting = {job: _Watched(progress.part(job.work), partial(watch, job)) for job in left}
    for job in jobs:
        watch(job, float(job in cached))
    writing = {job: progress.part(_REPORT_WORK) for job in jobs if job.folder}
    done: dict[QueuedAnalysis, T | Failure] = {}
    with _started(fitting, machines) as futures, progress:
        fitted = ((futures.pop(future), future) for future in as_finished(futures))
        for job, future in chain([(job, None) for job in cached], fitted):
            try:
                record = future.result() if future else cached.pop(job)
                if job.folder:
                    write_report(record, job.folder)
                    writing[job].reach(1)
                done[job] = keep(record)
                log.info("Finished %s (%d of %d)", job.name, len(done), len(jobs))
            except KeyboardInterrupt:  # while writing, it is an Exception too
                raise
            except Exception as error:
                done[job] = Failure.of(job.name, error)
                watch(job, explanation(error))
    return {job: done[job] for job in jobs}


def exit_code(failures: Sequence[Failure], primary_failed: bool) -> int:
    return 1 if primary_failed or not all(each.bad_input for each in failures) else 2 if failures else 0


def _title(left: Sequence[QueuedAnalysis], unchanged: int) -> str:
    if not unchanged:
        return f"Fitting {count(len(left), 'analysis')}"
    if not left:
        return "Nothing to fit: every analysis is unchanged"
    others = f"{count(unchanged, 'other')} {agree(unchanged, 'is', 'are')} unchanged"
    return f"Fitting {join((job.name for job in left), 6, 'and')}; {others}"


@contextmanager
def _started(
    jobs: Mapping[QueuedAnalysis, Progress], machines: Machines
) -> Iterator[dict[Future[AnalysisRecord], QueuedAnalysis]]:
    """Start a thread for each analysis. It caches its results at once, in case Ctrl-C comes before the report."""
    with ExitStack() as stack:
        if machines.scheduler and jobs:
            cluster = stack.enter_context(cluster_workers(machines.scheduler))
            fit, at_once = partial(_fit_on, cluster.executor), _MOST_SENT
        else:
            cores = machines.cores or available_cores()
            # A few at a time keep the cores busy, without all their draws in memory.
            fit, at_once = partial(_fit_in, stack.enter_context(Pool(cores, seed=0)), jobs), 2 + cores // 4

        def analysed(job: QueuedAnalysis) -> AnalysisRecord:
            try:
                keep_record(job.plan, record := fit(job))
                return record
            finally:
                jobs[job].reach(1)

        drivers = ThreadPoolExecutor(at_once)
        stack.callback(drivers.shutdown, wait=False, cancel_futures=True)
        yield {drivers.submit(analysed, job): job for job in jobs}


def _fit_in(pool: Pool, progress: Mapping[QueuedAnalysis, Progress], job: QueuedAnalysis) -> AnalysisRecord:
    return assemble(fit_plan(job.plan, pool.sharing(job.plan.settings.seed, progress[job])))


def _fit_on(cluster: Executor, job: QueuedAnalysis) -> AnalysisRecord:
    (done,) = completed(_analysed_there, [job.plan], cluster)
    if isinstance(done.result, Exception):
        raise done.result
    return from_json(done.result, AnalysisRecord)


def _analysed_there(plan: Plan) -> bytes:
    """Carry out a plan on one thread of a cluster's worker, and return its results as JSON."""
    return to_json(carry_out(plan, jobs=1))
