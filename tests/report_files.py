"""Networks to report on, and reading a report back."""

import math
import re
from functools import cache
from pathlib import Path

import pandas as pd
import pypdf

import nmareport

ROOT = Path(__file__).parent.parent
NUMBER = r"\d+(?:\.\d+)?"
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


def star_of_ratios(names):
    """Like `star`, as hazard ratios, which need no sampler. Under a wide prior none of them is clear."""
    hub, *others = names
    ratios = [0.4 + 0.01 * (7 * n % 15) for n in range(len(names))]
    studies = [f"Trial {n}" for n in range(len(names))]
    trials = pd.DataFrame({"study": studies, "treatment": [others[0], *others], "comparator": hub, "estimate": ratios})
    return trials.assign(lower=trials.estimate / 1.25, upper=trials.estimate * 1.25)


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


@cache
def log_ratios(out):
    """Each median and interval in effects.csv, by its analysis and its pair, either way round."""
    found = {}
    for row in exported(out, "effects").query("measure == 'log_or'").itertuples():
        found[row.analysis, row.treatment, row.comparator] = row.median, row.lower, row.upper
        found[row.analysis, row.comparator, row.treatment] = -row.median, -row.upper, -row.lower
    return found


def shows(text, logs):
    """Whether the numbers in `text` are those ratios, each rounded to the digits that it has."""

    def rounds_to(printed, log):
        unit = 10.0 ** (-len(printed.partition(".")[2]) if "." in printed else len(printed) - len(printed.rstrip("0")))
        return abs(float(printed) - math.exp(log)) <= 0.5001 * unit

    return all(rounds_to(*pair) for pair in zip(re.findall(NUMBER, text), logs, strict=True))


def word_tables(out):
    """The rows of each table in manuscript.docx, by its title. The parts of a continued table follow each other."""
    import docx

    tables, title = {}, ""
    for block in docx.Document(out / "manuscript.docx").iter_inner_content():
        if hasattr(block, "rows"):
            rows = [[cell.text.replace("\u200e", "") for cell in row.cells] for row in block.rows]
            tables.setdefault(title, []).extend(rows)
        elif block.style.name == "Caption" and "continued" not in block.text:
            title = block.text.partition(". ")[2]
    return tables


@cache
def sheets(out):
    """The rows of each table in tables.xlsx, by its title. A row has its filled cells, by their headings."""
    import openpyxl

    found = {}
    for sheet in openpyxl.load_workbook(out / "tables.xlsx").worksheets[1:]:
        (title, *_), _, _, headings, *rows = sheet.values
        filled = [
            {heading: cell for heading, cell in zip(headings, row, strict=True) if cell is not None} for row in rows
        ]
        found.setdefault(re.sub(r"^Table \d+\. ", "", title), []).extend(filled)
    return found


def sheet_rows(out, title):
    """The rows of the one table whose title starts so."""
    (rows,) = (rows for each, rows in sheets(out).items() if each.startswith(title))
    return rows
