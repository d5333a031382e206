"""Time and memory of one run of the command."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import psutil
from common import cpu_seconds, without_fit_cache

import nmareport


def measure(data: Path, out: Path, options: list[str]) -> dict[str, float | str]:
    """Memory is the peak of the sum over all of the run's processes."""
    without_fit_cache()
    started, cpu, peak = time.monotonic(), cpu_seconds(), 0
    command = [sys.executable, "-m", "nmareport", "analyze", str(data), "--out", str(out), "--quiet", *options]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.25)
    row: dict[str, float | str] = {"network": data.stem, "exit": process.returncode}
    row |= {"seconds": round(time.monotonic() - started, 1), "cpu": round(cpu_seconds() - cpu, 1), "mb": peak // 10**6}
    if (out / "results.json").exists():
        fits = nmareport.load(out).fits
        row |= {"analyses": len(fits), "not_converged": " ".join(fits.analysis[~fits.converged])}
        for family, each in fits[fits.role == "matrix"].groupby("family"):
            row[f"{family}_ess"] = round(each[["ess_bulk", "ess_tail"]].min(axis=None))
    return row
