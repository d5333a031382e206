"""Writing arms in each layout, and reading files back, for the tests of the reader."""

import csv
import io
from itertools import combinations
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from nmareport.errors import InputError
from nmareport.network.trials import Network
from nmareport.outcomes.binomial import CountArm as Arm
from nmareport.questions import as_options
from nmareport.reading.read import read_network
from nmareport.settings import make_settings

EXAMPLES = Path(__file__).parent.parent / "examples"
FAULTS = Path(__file__).parent / "faults"
HEADER = "study,treatment,events,total\n"


def example(name):
    with (EXAMPLES / f"{name}.csv").open(encoding="utf-8") as file:
        return [Arm(study, drug, int(events), int(total)) for study, drug, events, total in list(csv.reader(file))[1:]]


def per_arm(arms):
    return [HEADER.strip().split(","), *([arm.study, arm.treatment, arm.events, arm.total] for arm in arms)]


def per_study(arms, headers=("T.{}", "R.{}", "N.{}"), gap=""):
    studies = Network(tuple(arms)).studies
    width = max(map(len, studies.values()))
    rows = [["Study", *(header.format(arm) for arm in range(1, width + 1) for header in headers)]]
    for study, group in studies.items():
        cells = [cell for arm in group for cell in (arm.treatment, arm.events, arm.total)]
        rows.append([study, *cells, *[gap] * (3 * width - len(cells))])
    return rows


def per_comparison(arms):
    rows = [["studlab", "treat1", "treat2", "event1", "n1", "event2", "n2"]]
    for study, group in Network(tuple(arms)).studies.items():
        for a, b in combinations(group, 2):
            rows.append([study, a.treatment, b.treatment, a.events, a.total, b.events, b.total])
    return rows


def per_treatment_columns(arms):
    network = Network(tuple(arms))
    rows = [["study", *(f"{role}_{name}" for name in network.treatments for role in "dn")]]
    for study, group in network.studies.items():
        counts = {arm.treatment: (arm.events, arm.total) for arm in group}
        rows.append([study, *(cell for name in network.treatments for cell in counts.get(name, (".", ".")))])
    return rows


LAYOUTS = [per_arm, per_study, per_comparison, per_treatment_columns]


def as_frame(arms):
    headers, *rows = per_arm(arms)
    return pd.DataFrame(rows, columns=headers)


def as_text(rows, separator=",", line_end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(rows)
    return text.getvalue()


def as_workbook(edit=None, **sheets):
    """`edit` is applied to each sheet, to format it."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if edit:
            edit(sheet)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def read(folder, content, **settings):
    path = folder / "données de l'essai.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_network(path, make_settings(settings))


def refusal(folder, content, **settings):
    with pytest.raises(InputError) as caught:
        read(folder, content, **settings)
    return str(caught.value)


def questions(folder, content, **settings):
    with pytest.raises(InputError) as caught:
        read(folder, content, **settings)
    return caught.value.questions


def answered(folder, content, *answers, **settings):
    """Read the file, answering each question with the first choice whose label or options hold the next answer."""
    for words in answers:
        asked = questions(folder, content, **settings)
        assert asked, refusal(folder, content, **settings)
        choices = [each for each in asked[0].choices if words in f"{each.label} {as_options(each.settings)}"]
        assert choices, (words, asked[0])
        settings.update(choices[0].settings)
    return read(folder, content, **settings)


def fault(name):
    return (FAULTS / name).read_bytes()


def size(network):
    return network.tallies["event"], network.tallies["patient"]


def notes(network, kind):
    return " ".join(note.message for note in network.notes if note.kind == kind)


def ordered(arms):
    return sorted((arm.study, arm.treatment, arm.events, arm.total) for arm in arms)
