"""The PDF, read back against the exported tables."""

import re
import shutil
import subprocess
from collections import Counter

import pypdf
import pytest
from PIL import Image
from report_files import NUMBER, analyse, exported, log_ratios, pdf_pages, shows, star_of_ratios, written

pytestmark = pytest.mark.pdf

LEAGUE_CELL = rf"{NUMBER} {NUMBER} to {NUMBER}"
MANY = ["Placebo", *(f"Drug {letter}{suffix}" for letter in "ABCDEFGHIJK" for suffix in ("ab", "ex", "in", "ol"))]
FOREIGN = ["Placebo", "Ακετυλοσαλικυλικό οξύ", "Варфарин", "阿哌沙班", "ยา Thai", "Dabigatran_" * 5 + "150mg"]


@pytest.fixture
def out(stroke, tmp_path_factory):
    return written(stroke, tmp_path_factory)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return written(analyse(star_of_ratios(MANY), measure="hr"), tmp_path_factory)


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    return written(analyse(star_of_ratios(FOREIGN), measure="hr"), tmp_path_factory)


@pytest.fixture(params=["out", "foreign", pytest.param("many", marks=pytest.mark.slow)])
def folder(request):
    return request.getfixturevalue(request.param)


def bookmarks(out):
    reader = pypdf.PdfReader(out / "report.pdf")
    return {mark.title: reader.get_destination_page_number(mark) + 1 for mark in reader.outline if "/Title" in mark}


def league_text(out):
    text = " ".join(pdf_pages(out))
    return text[text.index("League table.") : text.index("Under each prior")]


def tags(element):
    """All that is within an element of the PDF's structure."""
    children = element.get("/K", [])
    for child in (each.get_object() for each in (children if isinstance(children, list) else [children])):
        if isinstance(child, dict) and "/S" in child:
            yield child
            yield from tags(child)


def test_page_one_describes_the_data(out):
    arms = exported(out, "data")
    facts = f"{arms.study.nunique()} trials · {arms.treatment.nunique()} treatments · {arms.total.sum():,} patients"
    assert facts in pdf_pages(out)[0]
    assert "WASPO 2007" in pdf_pages(out)[0].rpartition(" Data Of")[2].partition("Not assessed")[0]


def test_page_one_has_each_key_comparison_with_its_numbers(out):
    keys = exported(out, "verdicts").query("family == 'cb' and comparator == 'VKAs'")
    assert len(keys) == 7
    for row in keys.itertuples():
        pair = row.treatment, row.comparator
        cells = rf" ({NUMBER} \(.*?\)) ({NUMBER} to {NUMBER}) >?(\d+)%"
        estimate, least, lowest = re.search(re.escape(" vs ".join(pair)) + cells, pdf_pages(out)[0]).groups()
        assert shows(estimate, log_ratios(out)["cb-turner", *pair])
        assert shows(least, log_ratios(out)[row.least_favourable, *pair][1:])
        assert int(lowest) == min(99, round(100 * row.p_lowest))


def test_each_change_has_its_direct_trials_and_its_tipping_point(out):
    text = " ".join(pdf_pages(out))
    estimates, tipping = (
        text[text.index(title) :] for title in ("Estimates and results of every comparison.", ". Tipping points.")
    )
    trials = exported(out, "comparisons").set_index(["treatment", "comparator"])["direct_studies"]
    changes = exported(out, "verdicts").query("family == 'cb' and verdict == 'sensitive'")
    assert len(changes) > 1
    for row in changes.itertuples():
        either = rf"(?:{re.escape(row.treatment)} vs {re.escape(row.comparator)}"
        either += rf"|{re.escape(row.comparator)} vs {re.escape(row.treatment)}) ({NUMBER})"
        assert int(re.search(either, estimates)[1]) == trials[row.treatment, row.comparator]
        assert float(re.search(either, tipping)[1]) == pytest.approx(row.tipping_tau, abs=0.005)


def test_league_cells_equal_the_effects(stroke, out):
    names, league = stroke.network.treatments, league_text(out)
    expected = [log_ratios(out)["cb-turner", name, other] for row, name in enumerate(names) for other in names[:row]]
    for printed, logs in zip(re.findall(LEAGUE_CELL, league), expected, strict=True):
        assert shows(printed, logs), (printed, logs)
    assert re.findall(rf"(\S+) {NUMBER} {NUMBER} to", league)[0] == names[1]


@pytest.mark.slow
def test_a_large_league_loses_no_treatment_and_no_cell(many):
    assert len(MANY) == 45
    assert [name for name in MANY if name not in league_text(many)] == []
    assert len(re.findall(LEAGUE_CELL, league_text(many))) == 45 * 44 // 2
    assert len(pdf_pages(many)) <= 60


def test_a_screen_reader_finds_the_headings_tables_and_figures(out):
    root = pypdf.PdfReader(out / "report.pdf").root_object
    assert (root["/MarkInfo"]["/Marked"].value, root["/Lang"]) == (True, "en")
    elements = list(tags(root["/StructTreeRoot"]))
    kinds, text = Counter(element["/S"] for element in elements), " ".join(pdf_pages(out))
    assert kinds["/H1"] + kinds["/H2"] > len(bookmarks(out))
    assert kinds["/THead"] == kinds["/Table"] >= len(re.findall(r"Table \d+\. ", text)) > 20
    assert kinds["/Figure"] >= len(re.findall(r"Figure \d+\. ", text)) > 10
    assert all(element.get("/Alt") for element in elements if element["/S"] == "/Figure")


@pytest.mark.slow
def test_the_typesetter_warns_of_nothing(copd, tmp_path, caplog, capfd):
    assert (tmp_path / "report.pdf") in copd.write(tmp_path)
    assert (caplog.text, *capfd.readouterr()) == ("", "", "")


def test_no_text_runs_into_the_margin(folder):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext, from Poppler, is not on PATH")
    words = subprocess.run(["pdftotext", "-bbox", folder / "report.pdf", "-"], capture_output=True, check=True)
    assert max(map(float, re.findall(rb'xMax="([\d.]+)"', words.stdout))) < (210 - 18) / 25.4 * 72 + 1


def test_the_main_part_is_about_ten_pages(out):
    assert bookmarks(out)["Appendix A Models and priors"] <= 13


def test_the_summary_is_one_page_and_its_contents_give_the_pages_of_the_sections(folder):
    _title, *sections = bookmarks(folder).items()
    assert sections[0] == ("1 Network", 2)
    listed = " ".join(f"{re.sub(r'^(Appendix )?[0-9A-Z] ', '', title)} {page}" for title, page in sections)
    assert listed in pdf_pages(folder)[0]
    assert not re.search(r"p\. 0\b", " ".join(pdf_pages(folder)))


def test_a_link_to_details_gives_the_page_that_has_them(out):
    pages = pdf_pages(out)
    for label, promised in (("Agreement", "Agreement of each prior"), ("Ranking", "Ranks under the")):
        number = int(re.search(rf"{label} .*?Details ?, p\. (\d+)", pages[0])[1])
        assert promised in pages[number - 1]


def test_the_main_part_has_no_raw_value_or_id(out):
    text = " ".join(pdf_pages(out))
    main = text[: text.index("The exact prior of each analysis")]
    assert re.findall(r"\b(?:nan|inf|None(?! of)|cb-\w+|ab-\w+)\b", main) == []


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
    assert "None of the report’s fonts has" in pdf_pages(foreign)[0]


@pytest.mark.slow
def test_verapdf_accepts_it_as_pdfa_3(out, foreign):
    if not (verapdf := shutil.which("verapdf")):
        pytest.skip("verapdf is not on PATH; conda-forge has it")
    command = [verapdf, "--flavour", "3u", "--format", "text", "-v", out / "report.pdf", foreign / "report.pdf"]
    verdicts = subprocess.run(command, capture_output=True, text=True).stdout
    assert [line.split()[0] for line in verdicts.splitlines()] == ["PASS", "PASS"], verdicts
