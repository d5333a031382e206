"""The CPU time of `nmareport check` on large and oversized input, and how it scales. Needs Linux, to cap memory.

python benchmarks/reading.py
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
import timeit
import zipfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import openpyxl

from nmareport.reading.files.opening import file_tables
from nmareport.reading.read import read_network
from nmareport.settings import Settings

MEMORY = 2**30
HEADERS = ("study", "treatment", "events", "total")
Rows = Iterable[tuple[object, ...]]


def trials(studies: int, arms: int = 2, treatments: int = 20) -> Rows:
    return ((f"Study {s}", f"Drug {(s + a) % treatments}", s % 7, 50 + a) for s in range(studies) for a in range(arms))


def write(path: Path, rows: Rows) -> Path:
    if path.suffix == ".csv":
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in (HEADERS, *rows)))
        return path
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (HEADERS, *rows):
        sheet.append(row)
    book.save(path)
    return path


def oversized(folder: Path) -> Iterable[tuple[str, Path]]:
    yield "over 20 MB, csv", write(folder / "data.csv", trials(450_000))
    with zipfile.ZipFile(folder / "data.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(201 * 2**20))
    yield "over 200 MB unpacked, xlsx", folder / "data.xlsx"
    yield "350,000 studies in 19 MB, csv", write(folder / "data.csv", trials(350_000))
    yield "700,000 arms in one study, csv", write(folder / "data.csv", trials(1, 700_000))
    for suffix in ("csv", "xlsx"):
        path = folder / f"data.{suffix}"
        yield f"5,001 studies, {suffix}", write(path, trials(5001))
        yield f"151 treatments, {suffix}", write(path, trials(500, treatments=151))
        yield f"31 arms, {suffix}", write(path, trials(1, 31, 31))
        yield f"5,001 studies of 30 arms, {suffix}", write(path, trials(5001, 30, 30))


def check(path: Path, expected_exit: int) -> tuple[float, str]:
    command = [sys.executable, "-c", "from nmareport.cli import main; main()", "check", str(path)]
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (MEMORY, MEMORY))
    before = os.times()
    run = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True, check=False)
    after = os.times()
    if run.returncode != expected_exit:
        raise SystemExit(f"Exit {run.returncode}, not {expected_exit}\n{run.stderr}")
    return after.children_user + after.children_system - before.children_user - before.children_system, run.stderr


def reading_time(path: Path) -> float:
    """The parsed file is forgotten before each reading, which would otherwise find it in the cache."""
    read = partial(read_network, path, Settings())
    return min(timeit.repeat(read, file_tables.cache_clear, number=1, repeat=3, timer=time.process_time))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for case, path in oversized(folder):
            seconds, message = check(path, expected_exit=2)
            print(f"{case:34}{seconds:5.1f} s  {message.strip()[:70]}", flush=True)
        for suffix in ("csv", "xlsx"):
            paths = [write(folder / f"{studies}.{suffix}", trials(studies, treatments=150)) for studies in (500, 5000)]
            few, many = map(reading_time, paths)
            print(f"{suffix}: 500 studies {few:.3f} s, 5,000 studies {many:.3f} s, ratio {many / few:.1f}")
            print(f"{suffix}: the whole command on 5,000 studies {check(paths[1], expected_exit=0)[0]:.1f} s")


if __name__ == "__main__":
    main()
