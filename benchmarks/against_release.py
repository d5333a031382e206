"""Release 0.2.0 and this checkout by turns: the time and peak memory of a whole run, with no options.

python benchmarks/against_release.py [--rounds 3] [--format html,pdf] [stroke] [parkinson] [review] [cipriani2018]

A run starts with an empty cache of fits, and with the toolchain in place. A time is the median of its rounds. The
review is the tutorial's. `--format` limits this checkout to those documents. The machine should be otherwise idle.
"""

import argparse
import contextlib
import io
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil
from common import EXAMPLES, corpus

from nmareport.runtime.directories import toolchain_directory

RELEASE = "54cc3a3"
CHECKOUT = EXAMPLES.parent
WORKS = ("stroke", "parkinson", "review", "cipriani2018")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the sum over all of the run's processes


def children_cpu() -> float:
    return os.times().children_user + os.times().children_system


def run(source: Path, *arguments: str | Path) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        cache, out = Path(scratch, "cache"), Path(scratch, "out")
        cache.mkdir()
        (cache / "toolchain").symlink_to(toolchain_directory())
        environment = os.environ | {"PYTHONPATH": str(source), "NMAREPORT_CACHE": str(cache)}
        for unlike_a_user in ("NMAREPORT_FIT_CACHE_MB", "PYTHONDONTWRITEBYTECODE"):
            environment.pop(unlike_a_user, None)
        command = [sys.executable, "-m", "nmareport", *arguments, "--out", out, "--quiet"]
        started, cpu_before, peak = time.monotonic(), children_cpu(), 0
        process = psutil.Popen(command, cwd=source, env=environment, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        if not (out / "report.pdf").exists():
            sys.exit(f"{source} wrote no PDF for {arguments[1]}.")
        return Cost(time.monotonic() - started, children_cpu() - cpu_before, peak / 1e6)


def command_for(work: str, release: Path) -> list[str | Path]:
    if work == "review":
        tutorial = (release / "docs" / "tutorial-review.md").read_text(encoding="utf-8")
        (release / "review.toml").write_text(re.findall(r"(?s)```toml\n(.*?)```", tutorial)[0], encoding="utf-8")
        return ["review", release / "review.toml"]
    folder = corpus() if work == "cipriani2018" else EXAMPLES
    return ["analyze", folder / f"{work}.csv", *["--measure", "md"] * (work == "parkinson")]


def show(work: str, old: Sequence[Cost], new: Sequence[Cost]) -> None:
    before, after = (median(cost.seconds for cost in costs) for costs in (old, new))
    cpu = " to ".join(f"{median(cost.cpu_seconds for cost in costs):.1f}" for costs in (old, new))
    memory = " to ".join(f"{max(cost.megabytes for cost in costs):.0f}" for costs in (old, new))
    print(f"{work}: {before:.1f} to {after:.1f} s, {after / before:.2f} times as long; {cpu} CPU s; {memory} MB")


def main(release: Path, works: Sequence[str], rounds: int, formats: str | None) -> None:
    for source in (release, CHECKOUT):  # compiles the Stan programs and the Python, if need be
        run(source, "analyze", EXAMPLES / "copd.csv", "--only", "cb-turner")
    for work in works:
        command = command_for(work, release)
        limit = ["--format", formats] if formats and work != "review" else []
        turns = [(run(release, *command), run(CHECKOUT, *command, *limit)) for _ in range(rounds)]
        show(work, *zip(*turns, strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("works", nargs="*", default=WORKS[:3])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--format")
    options = parser.parse_args()
    if unknown := set(options.works) - set(WORKS):
        parser.error(f"choose among {', '.join(WORKS)}, not {', '.join(unknown)}")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        main(Path(folder), options.works, options.rounds, options.format)
