"""The examples' results. Those that need Stan are frozen, so that words, tables and figures are tested without it.

Run this file to freeze them again, after a change that is meant to move them. frozen/0.1.0/ is never made again.
"""

import lzma
from functools import cache
from pathlib import Path

import nmareport
from nmareport.results.stored import from_json, to_json

EXAMPLES = Path(__file__).parent.parent / "examples"
FROZEN = Path(__file__).parent / "frozen"
SAMPLED = {
    "stroke": {"outcome_type": "semi-objective"},
    "smoking": {"outcome_type": "subjective", "comparison_type": "non-drug"},
    "copd": {"outcome_type": "mortality", "comparison_type": "drug-placebo"},
    "transplant": {"outcome_type": "mortality", "comparison_type": "drug-placebo"},
    "atrial-fibrillation": {},
}
EXACT = {"parkinson": {"measure": "md"}, "pancreas": {"measure": "hr"}}


@cache
def frozen(name, folder=FROZEN):
    return from_json(lzma.decompress((folder / f"{name}.json.xz").read_bytes()), nmareport.Results)


@cache
def fitted(name):
    return nmareport.analyze(EXAMPLES / f"{name}.csv", **(SAMPLED | EXACT)[name])


if __name__ == "__main__":
    for name in SAMPLED:
        (FROZEN / f"{name}.json.xz").write_bytes(lzma.compress(to_json(fitted(name))))
