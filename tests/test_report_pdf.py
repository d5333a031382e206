"""The PDF, read back against the exported tables."""

import math
import re
import shutil
import subprocess

import pypdf
import pytest
from PIL import Image
from report_files import analyse, exported, pdf_pages, star, written

NUMBER = r"\d+(?:\.\d+)?"
LEAGUE_CELL = rf"({NUMBER}) ({NUMBER}) to ({NUMBER})"
MANY = ["Placebo", *(f"Drug {letter}{suffix}" for letter in "ABCDEFGHIJK" for suffix in ("ab", "ex", "in", "ol"))]
FOREIGN = ["Placebo", "Ακετυλοσαλικυλικό οξύ", "Варфарин", "阿哌沙班", "ยา Thai", "Dabigatran_" * 5 + "150mg"]


@pytest.fixture
def out(stroke, tmp_path_factory):
    return written(stroke, tmp_path_factory)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return written(analyse(star(MANY)), tmp_path_factory)


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    return written(analyse(star(FOREIGN)), tmp_path_factory)


def rounds_to(printed, log_value):
    unit = 10.0 ** (-len(printed.partition(".")[2]) if "." in printed else len(printed) - len(printed.rstrip("0")))
    return abs(float(printed) - math.exp(log_value)) <= 0.5001 * unit


def primary_effects(out):
    effects = exported(out, "effects").query("analysis == 'cb-turner' and measure == 'log_or'")
    return {(row.treatment, row.comparator): (row.median, row.lower, row.upper) for row in effects.itertuples()}


def bookmarks(out):
    reader = pypdf.PdfReader(out / "report.pdf")
    return {mark.title: reader.get_destination_page_number(mark) + 1 for mark in reader.outline if "/Title" in mark}


@pytest.mark.parametrize(("family", "kind"), [("cb", "heterogeneity"), ("ab", "covariance")])
def test_page_one_counts_equal_the_verdicts(out, family, kind):
    verdicts = exported(out, "verdicts").query("family == @family")
    tally = verdicts["verdict"].value_counts()
    priors = len(exported(out, "fits").query("family == @family and role == 'matrix'"))
    sentence = re.search(
        rf"f {len(verdicts)} comparisons, {tally['robust']} shows? a difference under all {priors} {kind} priors and "
        rf"{tally['inconclusive']} under none; {tally['sensitive']} depend on the prior(.*?)\. [A-Z]",
        pdf_pages(out)[0],
    )
    assert sentence
    close = re.search(r"(\d+) (?:is|are) too close", sentence[1])
    assert (int(close[1]) if close else 0) == tally.get("too-close", 0)


def test_page_one_describes_the_data(out):
    arms = exported(out, "data")
    facts = f"{arms.study.nunique()} studies · {arms.treatment.nunique()} treatments · {arms.total.sum():,} patients"
    assert facts in pdf_pages(out)[0]
    assert "WASPO 2007" in pdf_pages(out)[0]


def test_page_one_has_each_sensitive_comparison_with_its_numbers(out):
    sensitive = exported(out, "verdicts").query("family == 'cb' and verdict == 'sensitive'")
    trials = exported(out, "comparisons").set_index(["treatment", "comparator"])["direct_studies"]
    assert f"for {len(sensitive)} of 28 comparisons" in pdf_pages(out)[0]
    for row in sensitive.itertuples():
        pair = row.treatment, row.comparator
        cells = rf" ({NUMBER}) \(({NUMBER}) to ({NUMBER})\)\*? (\d+) [a-z].*?[a-z)] ({NUMBER}) [A-Z]"
        *estimate, direct, tipping = re.search(re.escape(" vs ".join(pair)) + cells, pdf_pages(out)[0]).groups()
        assert all(map(rounds_to, estimate, primary_effects(out)[pair]))
        assert int(direct) == trials[pair]
        assert rounds_to(tipping, math.log(row.tipping_tau))


def test_league_cells_equal_the_effects(stroke, out):
    text = " ".join(pdf_pages(out))
    league = text[text.index("League table.") : text.index("Rank 1 has")]
    names, effects = stroke.network.treatments, primary_effects(out)
    expected = [effects[name, other] for row, name in enumerate(names) for other in names[:row]]
    for printed, logs in zip(re.findall(LEAGUE_CELL, league), expected, strict=True):
        assert all(map(rounds_to, printed, logs)), (printed, logs)
    assert re.findall(rf"(\S+) {NUMBER} {NUMBER} to", league)[0] == names[1]


def test_a_large_league_loses_no_treatment_and_no_cell(many):
    text = " ".join(pdf_pages(many))
    league = text[text.index("League table.") : text.index("Rank 1 has")]
    assert len(MANY) == 45
    assert [name for name in MANY if name not in league] == []
    assert len(re.findall(LEAGUE_CELL, league)) == 45 * 44 // 2
    assert len(pdf_pages(many)) <= 60


def test_no_text_runs_into_the_margin(out, many, foreign):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext, from Poppler, is not on PATH")
    right_edge = (210 - 18) / 25.4 * 72
    for folder in (out, many, foreign):
        words = subprocess.run(["pdftotext", "-bbox", folder / "report.pdf", "-"], capture_output=True, check=True)
        assert max(map(float, re.findall(rb'xMax="([\d.]+)"', words.stdout))) < right_edge + 1


def test_the_summary_is_one_page_and_the_main_part_about_ten(out, many, foreign):
    assert [bookmarks(folder)["1 Network"] for folder in (out, many, foreign)] == [2, 2, 2]
    assert bookmarks(out)["Appendix A Models and priors"] <= 13


def test_prisma_items_give_the_pages_of_their_sections(out):
    text = " ".join(pdf_pages(out))
    pages = bookmarks(out)
    assert f"S3 A graph of the network Network, p. {pages['1 Network']} " in text.replace(" ,", ",")
    assert f"inconsistency Fit and consistency, p. {pages['8 Fit and consistency']} " in text.replace(" ,", ",")
    assert "compliant" not in text


def test_the_main_part_has_no_raw_value_or_id(out):
    text = " ".join(pdf_pages(out))
    main = text[: text.rindex("Events in each arm are binomial")]
    assert re.findall(r"\b(?:nan|inf|None|cb-\w+|ab-\w+)\b", main) == []


def test_the_data_and_tables_are_attached(out):
    attached = pypdf.PdfReader(out / "report.pdf").attachments
    for name in ("data.csv", "effects.csv", "verdicts.csv"):
        assert attached[name] == [(out / "tables" / name).read_bytes()]


def test_each_figure_is_a_vector_file_and_a_bitmap(out):
    vectors = sorted((out / "figures").glob("*.svg"))
    assert len(vectors) >= 12
    for vector in vectors:
        with Image.open(vector.with_suffix(".png")) as bitmap:
            assert round(bitmap.info["dpi"][0]) == 300


def test_other_scripts_are_printed_and_a_missing_glyph_is_reported(foreign):
    text = " ".join(pdf_pages(foreign))
    assert [name for name in FOREIGN[:4] if name not in text] == []
    assert "[U+0E22][U+0E32] Thai" in text
    assert "cannot be printed" in pdf_pages(foreign)[0]


def test_verapdf_accepts_it_as_pdfa_3(out, foreign):
    if not (verapdf := shutil.which("verapdf")):
        pytest.skip("verapdf is not on PATH; conda-forge has it")
    command = [verapdf, "--flavour", "3u", "--format", "text", "-v", out / "report.pdf", foreign / "report.pdf"]
    verdicts = subprocess.run(command, capture_output=True, text=True).stdout
    assert [line.split()[0] for line in verdicts.splitlines()] == ["PASS", "PASS"], verdicts
