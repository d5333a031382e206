"""The default analysis of each published network: time, memory, smallest ESS and failures.

python benchmarks/corpus.py OUT [NETWORK-OR-FILE ...] [-- OPTION ...]
"""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
from common import corpus, cpu_seconds, without_fit_cache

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


def main(out: Path, names: list[str], options: list[str]) -> None:
    rows = []
    for file in [Path(name) if "." in name else corpus() / f"{name}.csv" for name in names] or sorted(
        corpus().glob("*.csv")
    ):
        rows.append(measure(file, out / file.stem, options))
        print(*(f"{key}={value}" for key, value in rows[-1].items()), flush=True)
    table = pd.DataFrame(rows)
    table.to_csv(out / "corpus.csv", index=False)
    ran = table.dropna(subset="analyses")
    print(f"{(ran.not_converged == '').sum()} of {len(ran)} converged throughout; {len(table) - len(ran)} refused.")
    print(f"Median {ran.seconds.median():.0f} s, longest {ran.seconds.max():.0f} s, at most {ran.mb.max()} MB.")


if __name__ == "__main__":
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    main(Path(sys.argv[1]), sys.argv[2:split], sys.argv[split + 1 :])
