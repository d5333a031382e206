"""The Word file and the workbook of real reports, read back against the exported tables."""

import math
import re
import shutil
import subprocess

import pypdf
import pytest
from report_files import NUMBER, exported, log_ratios, sheet_rows, sheets, shows, word_tables, written
from report_text import document_of
from review_files import hazard_ratios, review_file

import nmareport
from nmareport.publish.outline import Outline
from nmareport.publish.tables import Table

pytestmark = [pytest.mark.pdf, pytest.mark.slow]

PARTS = ("estimate", "lower", "upper")


@pytest.fixture
def out(stroke, tmp_path_factory):
    return written(stroke, tmp_path_factory)


def triple(row, heading):
    """The estimate and the interval's ends in a row of the workbook."""
    return [next(value for name, value in row.items() if re.match(rf"{heading}.*: {part}$", name)) for part in PARTS]


def test_words_summary_of_findings_has_the_numbers_of_the_tables(out):
    headings, *rows = word_tables(out)["Summary of findings"]
    trials = exported(out, "comparisons").set_index(["treatment", "comparator"]).direct_studies
    absolute = exported(out, "absolute").query("primary").set_index(["treatment", "comparator"]).difference
    assert (len(rows), headings[-1]) == (7, "Certainty")
    for name, direct, effect, difference, *_, certainty in rows:
        pair = tuple(name.split(" vs "))
        assert int(direct.split()[0]) == trials[pair]
        assert shows(effect.splitlines()[0], log_ratios(out)["cb-turner", *pair])
        assert difference.splitlines()[0] == f"{abs(absolute[pair]):.0f} {'fewer' if absolute[pair] < 0 else 'more'}"
        assert certainty == ""


def test_both_league_tables_have_the_effects(out):
    (_, *comparators), *rows = word_tables(out)["League table"]
    cells = {(name, other): cell for name, *row in rows for other, cell in zip(comparators, row, strict=True) if cell}
    pairs = {(row["Treatment"], row["Comparator"]): triple(row, "") for row in sheet_rows(out, "League table")}
    assert len(cells) == len(pairs) == 28
    for pair, cell in cells.items():
        logs = log_ratios(out)["cb-turner", *pair]
        assert shows(cell, logs)
        assert pairs[pair] == pytest.approx(list(map(math.exp, logs)))


def test_the_workbook_has_ratios_and_absolute_effects_unrounded(out):
    for title in ("Key comparisons", "Summary of findings", "Estimates and results of every comparison"):
        for row in sheet_rows(out, title):
            logs = log_ratios(out)["cb-turner", *row["Comparison"].split(" vs ")]
            assert triple(row, "Odds ratio") == pytest.approx(list(map(math.exp, logs)))
    absolute = exported(out, "absolute").query("primary").set_index("treatment")
    found = {row["Treatment"]: triple(row, "Difference")[0] for row in sheet_rows(out, "Absolute effects")}
    assert found == pytest.approx(absolute.difference.to_dict())


def test_no_cell_of_the_workbook_holds_an_interval_as_text(out):
    cells = [(title, cell) for title, rows in sheets(out).items() for row in rows for cell in row.values()]
    assert len(sheets(out)) > 20
    assert [each for each in cells if re.match(rf"[−<>]?{NUMBER}%? (\(|to )", str(each[1]))] == []


@pytest.mark.parametrize("example", ["stroke", "transplant", "parkinson"])
def test_every_second_line_has_a_label_and_every_exported_number_is_the_one_shown(example, request):
    tables = [
        block for block in Outline(document_of(request.getfixturevalue(example))).blocks() if isinstance(block, Table)
    ]
    cells = [(table.name, cell) for table in tables for row in table.rows for cell in row.cells]
    assert {name for name, cell in cells if cell.below and not cell.below_label} == set()
    assert sum(bool(cell.values) for _, cell in cells) > 100
    for name, cell in cells:
        text = f"{cell.text} {cell.below}".replace(",", "")
        if cell.values and not re.search("[<>]", text):
            printed = [(float(each), 10.0 ** -len(each.partition(".")[2])) for each in re.findall(NUMBER, text)]
            for value in (each for each in cell.exported.values() if not isinstance(each, str)):
                assert any(abs(abs(value) - shown) <= 0.501 * unit for shown, unit in printed), (name, text, value)


def test_a_reviews_word_file_and_workbook_have_its_numbers(tmp_path):
    text = 'reference = "Placebo"\nformat = "docx,xlsx"\n[[outcomes]]\noutcome = "Survival"\n'
    results = nmareport.review(review_file(tmp_path, text, Survival=hazard_ratios()), quiet=True, jobs=1)
    results.write(out := tmp_path / "out")
    effects = exported(out / "Survival", "effects").query(
        "analysis == @results.outcomes['Survival'].run.primary and measure == 'log_hr'"
    )
    logs = {}
    for row in effects.itertuples():
        logs[f"{row.treatment} vs {row.comparator}"] = row.median, row.lower, row.upper
        logs[f"{row.comparator} vs {row.treatment}"] = -row.median, -row.upper, -row.lower
    (title,) = (title for title, (headings, *_) in word_tables(out).items() if headings[-1] == "Certainty")
    _, *rows = word_tables(out)[title]
    assert len(rows) == 4
    for (name, _, effect, *_), row in zip(rows, sheet_rows(out, title), strict=True):
        assert shows(effect.splitlines()[0], logs[name])
        assert triple(row, "Hazard ratio") == pytest.approx(list(map(math.exp, logs[name])))


def test_libreoffice_opens_the_word_file(out, tmp_path):
    if not shutil.which("soffice"):
        pytest.skip("soffice, from LibreOffice, is not on PATH")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, out / "manuscript.docx"]
    subprocess.run(command, check=True, capture_output=True)
    pages = pypdf.PdfReader(tmp_path / "manuscript.pdf").pages
    assert all(len(page.extract_text()) > 50 for page in pages)
    (findings,) = (page for page in pages if ". Summary of findings" in page.extract_text())
    assert findings.mediabox.width > findings.mediabox.height
