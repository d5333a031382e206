"""Release 0.1.0 and this checkout by turns: the time and peak memory of `nmareport analyze` with no options.

python benchmarks/against_release.py [--rounds 3] [--corpus-step 1] [stroke] [parkinson] [corpus] [cipriani2018]

"From nothing" means an empty cache of fits, with the toolchain in place. A time is the median of its rounds; the
corpus and cipriani2018 have one. The release needs cmdstanpy, and the machine should be otherwise idle.
"""

import argparse
import contextlib
import io
import os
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

RELEASE = "e6ddece"
CHECKOUT = EXAMPLES.parent
WORKS = ("stroke", "parkinson", "corpus", "cipriani2018")
REFUSED = 2  # the exit code, as for the corpus's disconnected network


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the sum over all of the run's processes


def children_cpu() -> float:
    return os.times().children_user + os.times().children_system


def run(source: Path, scratch: Path, *arguments: str | Path) -> Cost | None:
    """With the cache that is in `scratch`. None if the data are refused."""
    if not (toolchain := scratch / "cache" / "toolchain").exists():
        toolchain.parent.mkdir()
        toolchain.symlink_to(toolchain_directory())
    environment = os.environ | {"PYTHONPATH": str(source), "NMAREPORT_CACHE": str(scratch / "cache")}
    for unlike_a_user in ("NMAREPORT_FIT_CACHE_MB", "PYTHONDONTWRITEBYTECODE"):
        environment.pop(unlike_a_user, None)
    out = Path(tempfile.mkdtemp(dir=scratch))
    command = [sys.executable, "-m", "nmareport", "analyze", *arguments, "--out", out, "--quiet"]
    started, cpu_before, peak = time.monotonic(), children_cpu(), 0
    process = psutil.Popen(command, cwd=source, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.05)
    if process.returncode == REFUSED:
        return None
    if not (out / "report.pdf").exists():
        sys.exit(f"{source} wrote no PDF for {arguments[0]}.")
    return Cost(time.monotonic() - started, children_cpu() - cpu_before, peak / 1e6)


def runs(source: Path, *arguments: str | Path, count: int = 1) -> list[Cost | None]:
    """The first starts from nothing, and the others find its fits."""
    with tempfile.TemporaryDirectory() as scratch:
        return [run(source, Path(scratch), *arguments) for _ in range(count)]


def show(work: str, old: Sequence[Cost], new: Sequence[Cost], aim: float | None = None) -> None:
    before, after = (median(cost.seconds for cost in costs) for costs in (old, new))
    cpu = " to ".join(f"{median(cost.cpu_seconds for cost in costs):.1f}" for costs in (old, new))
    memory = " to ".join(f"{max(cost.megabytes for cost in costs):.0f}" for costs in (old, new))
    verdict = f" (aim {aim:g}: {'met' if before / after >= aim else 'MISSED'})" if aim else ""
    speed = f"{before:.1f} to {after:.1f} s, {before / after:.2f} times as fast{verdict}"
    print(f"{work}: {speed}; {cpu} CPU s; {memory} MB", flush=True)


def main(release: Path, works: Sequence[str], rounds: int, corpus_step: int) -> None:
    sources = (release, CHECKOUT)
    for source in sources:  # compiles the Stan programs and the Python, if need be
        runs(source, EXAMPLES / "transplant.csv", "--only", "cb-turner")

    if {"stroke", "parkinson"} & set(works):
        old, new, exact = [], [], []
        for _ in range(rounds):
            old.append(runs(release, EXAMPLES / "stroke.csv", count=2))
            if "stroke" in works:
                new.append(runs(CHECKOUT, EXAMPLES / "stroke.csv", count=2))
            if "parkinson" in works:
                exact += runs(CHECKOUT, EXAMPLES / "parkinson.csv", "--measure", "md")
        old_fresh, old_cached = zip(*old, strict=True)
        if new:
            new_fresh, new_cached = zip(*new, strict=True)
            show("stroke, every fit cached", old_cached, new_cached, 2.5)
            show("stroke, from nothing", old_fresh, new_fresh, 1.6)
        if exact:
            show("parkinson, against the release on stroke", old_fresh, exact, 5)

    sample = sorted(file.stem for file in corpus().glob("*.csv"))[::corpus_step] if "corpus" in works else []
    costs = {}
    for name in dict.fromkeys([*sample, *{"cipriani2018"} & set(works)]):
        (before,), (after,) = (runs(source, corpus() / f"{name}.csv") for source in sources)
        if before and after:
            costs[name] = before, after
            show(name, [before], [after], 1.3 if name == "cipriani2018" else None)
    if pairs := [costs[name] for name in sample if name in costs]:
        show(f"the median of {len(pairs)} networks, from nothing", *zip(*pairs, strict=True), 1.6)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("works", nargs="*", default=WORKS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--corpus-step", type=int, default=1, help="take every so-manyth network, in order of name")
    options = parser.parse_args()
    if unknown := set(options.works) - set(WORKS):
        parser.error(f"choose among {', '.join(WORKS)}, not {', '.join(unknown)}")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        main(Path(folder), options.works, options.rounds, options.corpus_step)
