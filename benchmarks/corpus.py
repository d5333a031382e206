"""The default analysis of each published network: time, memory, smallest ESS and failures.

python benchmarks/corpus.py OUT [NETWORK ...] [-- OPTION ...]
"""

import sys
from pathlib import Path

import pandas as pd
from common import corpus
from whole_run import measure


def main(out: Path, names: list[str], options: list[str]) -> None:
    rows = []
    for file in [corpus() / f"{name}.csv" for name in names] or sorted(corpus().glob("*.csv")):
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
