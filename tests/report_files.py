"""Networks to report on, and reading a report back."""

import re
from functools import cache
from pathlib import Path

import pandas as pd
import pypdf

import nmareport

ROOT = Path(__file__).parent.parent
_FOLDERS = {}


def network(studies):
    """From {study: [(treatment, events, total), ...]}."""
    arms = [(study, *arm) for study, arms in studies.items() for arm in arms]
    return pd.DataFrame(arms, columns=["study", "treatment", "events", "total"])


def star(names):
    """One trial of each treatment against the first, and a second trial of the first pair."""
    hub, *others = names
    pairs = enumerate([others[0], *others])
    return network({f"Trial {n}": [(hub, 40 + n, 200 + n), (name, 20 + 7 * n % 45, 190 + n)] for n, name in pairs})


def analyse(data, **settings):
    return nmareport.analyze(data, quiet=True, **{"only": "cb-turner,cb-u-2,cb-hn-1", **settings})


def written(results, tmp_path_factory):
    """The output folder, written once however many tests read it."""
    if results not in _FOLDERS:
        results.write(out := tmp_path_factory.mktemp("report"))
        _FOLDERS[results] = out
    return _FOLDERS[results]


def flat(text):
    """On one line, with the words that a line broke at a hyphen whole again."""
    return " ".join(re.sub(r"(?<=\w[-/])\n", "", text).split())


@cache
def pdf_pages(out):
    return [flat(page.extract_text()) for page in pypdf.PdfReader(out / "report.pdf").pages]


def exported(out, name):
    return pd.read_csv(out / "tables" / f"{name}.csv", keep_default_na=False, na_values=[""])
