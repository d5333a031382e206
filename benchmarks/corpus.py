"""Analyses each published network: whether it converges, and what page one says.

python benchmarks/corpus.py OUT [--workbooks] [--measure M] [--only IDS] [NETWORK ...]

With --workbooks the networks are nmadb's, each in its own measure. Results that are already in OUT are kept.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from common import corpus, cpu_seconds
from workbooks import workbooks

import nmareport
from nmareport.report.summary.headline import headline
from nmareport.report.view import View
from nmareport.results.stored import to_json


def networks(options: argparse.Namespace) -> Iterator[tuple[Path, dict[str, Any]]]:
    if options.workbooks:
        return ((each.path, each.options | each.answers) for each in workbooks())
    return ((file, {"measure": options.measure}) for file in sorted(corpus().glob("*.csv")))


def analysed(data: Path, out: Path, settings: dict[str, Any]) -> nmareport.Results:
    if not out.exists():
        results = nmareport.analyze(data, quiet=True, **settings)
        out.mkdir(parents=True)
        (out / "results.json").write_bytes(to_json(results))
    return nmareport.load(out)


def described(results: nmareport.Results) -> dict[str, Any]:
    fits = results.fits
    row = {"analyses": len(fits), "not_converged": " ".join(fits.analysis[~fits.converged])}
    for family, each in fits[fits.role == "matrix"].groupby("family"):
        row[f"{family}_ess"] = each[["ess_bulk", "ess_tail"]].min(axis=None)
    return row | {"headline": re.sub(r"\d[\d,]*", "N", headline(View(results)).text)}


def main(options: argparse.Namespace) -> None:
    rows = []
    for data, settings in networks(options):
        if options.names and data.stem not in options.names:
            continue
        start = cpu_seconds()
        try:
            results = analysed(data, options.out / data.stem, settings | {"only": options.only})
        except nmareport.InputError as error:
            print(f"{data.stem} is refused: {str(error).splitlines()[0]}")
            continue
        rows.append({"network": data.stem, "cpu": round(cpu_seconds() - start, 1)} | described(results))
        print(*(f"{key}={value}" for key, value in rows[-1].items()), flush=True)
    table = pd.DataFrame(rows)
    print(
        f"{(table.not_converged == '').sum()} of {len(table)} converged throughout, in {table.analyses.sum()} analyses."
    )
    print(table.headline.value_counts().to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--workbooks", action="store_true")
    parser.add_argument("--measure", default="or")
    parser.add_argument("--only", default="cb,ab")
    main(parser.parse_intermixed_args())
