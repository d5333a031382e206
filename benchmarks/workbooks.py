"""How many of nmadb's unedited workbooks are read, given their sheet and measure, with the catalogue's counts.

NMAREPORT_CORPUS=... python benchmarks/workbooks.py
"""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from common import corpus

from nmareport.errors import InputError
from nmareport.reading.read import read_network
from nmareport.settings import make_settings

# The workbooks of effects are asked which way round those are. The answers are model-labelled, from each workbook's
# legend and the sign of its effects; any other has the first against the second.
SECOND_AGAINST_FIRST = ("479688", "501211", "501213", "501319", "501400")


class Workbook(NamedTuple):
    path: Path
    options: dict[str, Any]  # its sheet and measure
    answers: dict[str, Any]  # the further options, if nmareport asks for any
    expected: dict[str, str]  # its row of the catalogue


def workbooks() -> Iterator[Workbook]:
    folder = corpus().parent / "nmadb"
    for row in csv.DictReader((folder / "expected.csv").read_text(encoding="utf-8").splitlines()):
        path = folder / row["file"]
        treatment, comparator = ("t2", "t1") if path.stem in SECOND_AGAINST_FIRST else ("t1", "t2")
        answers = {"column": {"treatment": treatment, "comparator": comparator}} if row["form"] == "contrasts" else {}
        yield Workbook(path, {"sheet": row["sheet"] or None, "measure": row["measure"]}, answers, row)


def result(workbook: Workbook, options: dict[str, Any]) -> tuple[str, str]:
    try:
        network = read_network(workbook.path, make_settings(options))
    except InputError as error:
        return "refused", str(error).splitlines()[0]
    found = {"studies": len(network.studies), "treatments": len(network.treatments)}
    found["patients"] = network.tallies.get("patient", "")
    is_right = all(str(number) == workbook.expected[name] for name, number in found.items())
    return ("read", "") if is_right else ("read with other counts", str(found))


def main() -> None:
    tally: Counter[tuple[str, str]] = Counter()
    for workbook in workbooks():
        verdict, detail = result(workbook, workbook.options)
        if detail:
            print(f"{workbook.path.name}: {verdict}: {detail}")
        if workbook.answers:
            verdict += f", and once answered {result(workbook, workbook.options | workbook.answers)[0]}"
        tally[workbook.expected["form"], verdict] += 1
    for (form, verdict), number in sorted(tally.items()):
        print(f"{number:3} {form}: {verdict}")


if __name__ == "__main__":
    main()
