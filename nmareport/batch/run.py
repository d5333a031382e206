"""Analyses each file and writes its report."""

from collections.abc import Sequence
from pathlib import Path

from nmareport.analysis import make_plan
from nmareport.batch.files import File
from nmareport.batch.jobs import Failure, Machines, QueuedAnalysis, run_analyses
from nmareport.batch.pooling import Batch, Digest
from nmareport.errors import InputError
from nmareport.publish.folder import check_destination


def run_batch(files: Sequence[File], out: Path, machines: Machines, quiet: bool) -> Batch:
    found: dict[File, Digest | Failure] = {}
    jobs: dict[QueuedAnalysis, File] = {}
    for file in files:
        try:
            plan = make_plan(file.path, file.settings)
            check_destination(out / file.folder, [each.path for each in files], formats=file.settings.format)
        except InputError as error:
            found[file] = Failure.of(file.path.name, error)
        else:
            plan.network.log_notes(f"{file.path.name}: ")
            jobs[QueuedAnalysis(file.path.name, plan, out / file.folder)] = file
    found |= {jobs[job]: result for job, result in run_analyses(list(jobs), machines, quiet, Digest.of).items()}
    return Batch(
        {file.name: result for file, result in found.items() if isinstance(result, Digest)},
        {file: result for file, result in found.items() if isinstance(result, Failure)},
    )
