"""Analyses each file and writes its report. A file that fails stops no other."""

import logging
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from nmareport.analysis import carry_out, make_plan
from nmareport.api import Results
from nmareport.batch.files import File
from nmareport.batch.pooling import Batch, Digest, Failure
from nmareport.errors import InputError, explanation
from nmareport.plan import Plan
from nmareport.publish.folder import check_destination
from nmareport.results.record import AnalysisRecord
from nmareport.results.stored import from_json, to_json
from nmareport.runtime.tasks import Task, completed

log = logging.getLogger("nmareport")


def run_batch(files: Sequence[File], out: Path, jobs: int | None, cluster: Executor | None, quiet: bool) -> Batch:
    """Here, one network at a time has all the cores. On a cluster each has one. Reports are always written here."""
    outcomes: dict[Path, Digest | Failure] = {}

    def fail(file: File, error: Exception) -> None:
        log.warning("%s was not analysed. %s", file.path.name, explanation(error))
        outcomes[file.path] = Failure(file, explanation(error), isinstance(error, InputError))

    work = partial(_analysed, jobs=1 if cluster else jobs, quiet=quiet or bool(cluster))
    tasks: dict[int, tuple[Task, File]] = {}
    for file in files:
        try:
            plan = make_plan(file.path, file.settings)
            check_destination(out / file.folder, [each.path for each in files])
        except InputError as error:
            fail(file, error)
        else:
            plan.network.log_notes(f"{file.path.name}: ")
            tasks[id(plan)] = (Task(work, plan), file)

    for number, done in enumerate(completed([task for task, _ in tasks.values()], cluster), start=1):
        file = tasks[id(done.task.argument)][1]
        try:
            if isinstance(done.result, Exception):
                raise done.result
            results = from_json(done.result, AnalysisRecord)
            Results.of(results).write(out / file.folder)
        except Exception as error:
            if isinstance(error, KeyboardInterrupt):
                raise
            fail(file, error)
        else:
            outcomes[file.path] = Digest.of(file, results)
            log.info("Wrote %s (%d of %d)", out / file.folder, number, len(tasks))

    ordered = [outcomes[file.path] for file in files]
    return Batch(
        [each for each in ordered if isinstance(each, Digest)], [each for each in ordered if isinstance(each, Failure)]
    )


def _analysed(plan: Plan, jobs: int | None, quiet: bool) -> bytes:
    return to_json(carry_out(plan, jobs, quiet))
