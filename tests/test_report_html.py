"""A real report in a browser, and names that look like code in every place that shows them."""

import re
from base64 import b64decode
from xml.etree import ElementTree

import openpyxl
import pytest
from chromium import downloaded, dragged_and_pasted, rows_shown
from click.testing import CliRunner
from report_files import (
    NUMBER,
    exported,
    log_ratios,
    pdf_pages,
    sheet_rows,
    shows,
    star_of_ratios,
    word_tables,
    written,
)
from review_files import hazard_ratios, review_file

import nmareport
from nmareport.cli import main
from nmareport.publish.document import publish
from nmareport.report.document import report_document

pytestmark = [pytest.mark.pdf, pytest.mark.slow]

PHONE = 320
CODE_LIKE = [
    "<img src=x onerror=alert(1)>",
    "=1+1",
    "@SUM(A1)",
    r"$\frac{a$ 5%_#",
    "{% raw %}",
    "[bold]x",
    "../x",
    "None",
]


@pytest.fixture
def out(stroke, tmp_path_factory):
    return written(stroke, tmp_path_factory)


@pytest.fixture(scope="module")
def code_like(tmp_path_factory):
    """The output folder and the terminal's text. Each name is in a comparison that depends on the prior."""
    folder = tmp_path_factory.mktemp("names")
    star_of_ratios(CODE_LIKE).to_csv(folder / "data.csv", index=False)
    arguments = ["analyze", str(folder / "data.csv"), "--measure", "hr", "--outcome-type", "mortality"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nmareport.report.terminal.MOST_LINES", 100)
        result = CliRunner().invoke(main, [*arguments, "--title", CODE_LIKE[0], "--out", str(folder / "out")])
    assert result.exit_code == 0, result.output
    return folder / "out", result.stdout


def pairs_shown(table):
    return {frozenset(name.split(" vs ")) for name, *_ in rows_shown(table)}


@pytest.mark.parametrize("analysis", ["cb-ig-0.1", "cb-u-2", "ab-eq-ev"])
def test_the_reader_picks_a_prior_for_the_key_comparisons_and_the_league(visit, out, analysis):
    page, effects = visit(out), log_ratios(out)
    key, league = page.locator("#table-key"), page.locator("#table-league")
    key.locator("[data-choice]").select_option(analysis)
    assert len(rows_shown(key)) == 7
    verdicts = exported(out, "verdicts").query(f"family == {analysis[:2]!r}").set_index(["treatment", "comparator"])
    estimates = {}
    for name, estimate, _, cautious, probability, *_ in rows_shown(key):
        pair = tuple(name.split(" vs "))
        estimates[pair] = re.findall(NUMBER, estimate)
        assert shows(estimate, effects[analysis, *pair]), name
        # The other columns are those of the picked prior's own model.
        assert shows(cautious, effects[verdicts.least_favourable[pair], *pair][1:]), name
        assert int(re.search(r"\d+", probability)[0]) == min(99, round(100 * verdicts.p_lowest[pair]))
    comparators = league.locator("thead th").all_inner_texts()[1:]
    cells = {
        (name, other): cell
        for name, *row in rows_shown(league)
        for other, cell in zip(comparators, row, strict=True)
        if cell
    }
    assert len(cells) == 28
    assert [pair for pair, cell in cells.items() if not shows(cell, effects[analysis, *pair])] == []
    assert {pair: re.findall(NUMBER, cells[pair]) for pair in estimates} == estimates
    label = exported(out, "fits").set_index("analysis").label[analysis]
    assert all(label in table.locator(".caption").text_content() for table in (key, league))


def test_the_reader_finds_any_comparison_under_every_prior(visit, out):
    finder = visit(out).locator("#table-finder")
    names = finder.locator("[data-choice] option").all_inner_texts()
    assert len({frozenset(name.split(" vs ")) for name in names}) == 28
    (name,) = (name for name in names if "Apixaban" in name and "Aspirin+Clopidogrel" in name)
    finder.locator("[data-choice]").select_option(label=name)
    priors = exported(out, "fits").query("role == 'matrix' and family == 'cb'")
    rows = rows_shown(finder)
    assert len(rows) >= len(exported(out, "fits").query("role == 'matrix'"))
    for prior, (label, estimate, *_) in zip(priors.itertuples(), rows, strict=False):
        assert label.startswith(prior.label)
        assert shows(estimate, log_ratios(out)[prior.analysis, *name.split(" vs ")])


def test_all_the_lists_of_priors_agree(visit, out):
    page = visit(out)
    page.locator("#table-league select").select_option("cb-u-2")
    lists = page.get_by_label(re.compile("^Prior"), exact=False).and_(page.locator("select")).all()
    assert len(lists) > 3
    assert {each.input_value() for each in lists} == {"cb-u-2"}


def test_each_link_to_details_lands_on_what_it_promises(visit, out):
    page, promised = visit(out), {"Agreement": "kappa", "Widths": "width", "Heterogeneity": "τ", "Ranking": "SUCRA"}
    for link in page.locator("#summary").get_by_role("link", name="Details").all():
        label = link.evaluate("link => link.parentElement.previousElementSibling?.textContent")
        link.click()
        target = page.locator(":target")
        assert 0 <= target.bounding_box()["y"] < 100
        assert promised.pop(label, "") in target.locator("> *").first.inner_text()
    assert not promised


def test_the_headlines_link_and_its_own_words_both_find_what_it_counts(visit, transplant, tmp_path):
    publish(report_document(transplant), tmp_path, ["html"])
    counted = exported(tmp_path, "verdicts").query("family == 'cb' and degree == 'material'")
    pairs, page = set(map(frozenset, zip(counted.treatment, counted.comparator, strict=True))), visit(tmp_path)
    (words,) = re.findall(r"depends? on", page.locator(".headline").inner_text())
    page.locator("#table-comparisons").get_by_label("Filter rows").fill(words)
    assert pairs_shown(page.locator("#table-comparisons")) >= pairs
    page.locator(".verdict a[data-subset=material]").click()
    assert pairs_shown(page.locator("#table-comparisons:target")) == pairs != set()


def test_an_outcomes_report_has_its_own_title_and_leads_back_to_the_review(visit, tmp_path):
    text = 'format = "html"\nonly = "cb-u-2,cb-hn-1"\n[[outcomes]]\noutcome = "Survival"\n'
    file = review_file(tmp_path, text, Survival=hazard_ratios())
    nmareport.review(file, quiet=True, jobs=1).write(tmp_path / "out")
    page = visit(tmp_path / "out")
    own = page.title()
    page.locator("a[href$='Survival/report.html']").first.click()
    assert "Survival" in page.title() != own
    with page.expect_download() as download:
        page.locator("#table-key").get_by_role("button", name="Download CSV").click()
    assert download.value.suggested_filename == "Survival-table-key.csv"
    page.get_by_role("link", name="Back to the review").click()
    assert page.title() == own


def test_a_table_sorts_by_value(visit, out):
    table = visit(out).locator("#table-treatments")

    def patients():
        return [int(text.replace(",", "")) for text in table.locator("tbody td:nth-child(4)").all_inner_texts()]

    before = patients()
    table.get_by_role("button", name="Patients").click()
    assert patients() == sorted(before) != before
    table.get_by_role("button", name="Patients").press("Enter")
    assert patients() == sorted(before, reverse=True)
    assert table.locator("th[aria-sort=descending]").count() == 1


def test_a_filtered_table_says_so(visit, out):
    page = visit(out)
    table = page.locator("#table-comparisons")
    table.get_by_label("Filter rows").fill("rivaroxaban")
    assert len(pairs_shown(table)) == 7
    assert all("Rivaroxaban" in pair for pair in pairs_shown(table))
    status = "Filtered to 7 of 28 rows: containing “rivaroxaban”."
    assert table.get_by_role("status").inner_text() == status


def test_a_phone_does_not_scroll_sideways(visit, out):
    assert visit(out, width=PHONE).evaluate("document.documentElement.scrollWidth") == PHONE


def test_a_phone_can_read_every_figure(visit, out):
    images = visit(out, width=PHONE).locator("figure img").evaluate_all("all => all.map(i => [i.src, i.width])")
    assert len(images) >= 12
    for address, pixels in images:
        svg = ElementTree.fromstring(b64decode(address.partition(",")[2]))
        styles = " ".join(text.get("style") for text in svg.iterfind(".//{*}text"))
        smallest = min(map(float, re.findall(rf"({NUMBER})px", styles)))
        assert smallest * pixels / float(svg.get("viewBox").split()[2]) >= 9


def test_a_scrolled_table_keeps_its_first_column_and_its_headings(visit, out):
    box = visit(out, width=PHONE).locator("#table-comparisons .scroll")
    box.evaluate("box => { box.scrollIntoView(); box.scrollTo(1e4, 1e4) }")
    assert min(box.evaluate("box => [box.scrollLeft, box.scrollTop]")) > 100
    on_top = """cell => {
        const { x, y, width, height } = cell.getBoundingClientRect();
        return cell.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }"""
    assert box.locator("tbody th").last.evaluate(on_top)
    assert box.locator("thead th").last.evaluate(on_top)
    assert not box.locator("tbody th").first.evaluate(on_top)


def test_every_table_can_be_downloaded(visit, out):
    page = visit(out)
    assert page.get_by_role("button", name="Download CSV").count() == page.locator("table").count() > 20
    headings, *rows = downloaded(page.locator("#table-treatments"))[:-2]
    patients = {row[0]: int(row[headings.index("Patients")]) for row in rows}
    assert patients == exported(out, "data").groupby("treatment").total.sum().to_dict()


@pytest.mark.parametrize("name", ["treatments", "league"])
def test_a_table_dragged_from_its_heading_pastes_as_its_rows(visit, out, name):
    table = visit(out).locator(f"#table-{name}")
    lines = dragged_and_pasted(table.locator("th").first, table.locator("td").last).strip("\n").splitlines()
    headings, *rows = ([cell.strip() for cell in line.split("\t")] for line in lines)
    assert headings == table.locator("thead th").all_text_contents()
    assert [[re.sub(r"; [^:]*:", "", cell) for cell in row] for row in rows] == rows_shown(table)


def test_copied_references_keep_their_numbers(visit, out):
    entries = visit(out).locator(".references p")
    lines = [line for line in dragged_and_pasted(entries.first, entries.last).splitlines() if line]
    assert [line.split()[0] for line in lines] == [f"{n + 1}." for n in range(entries.count())]
    assert len(lines) > 5


def test_pictures_fonts_and_links_work(visit, out):
    page = visit(out)
    pictures = page.evaluate("[...document.images].map(image => image.naturalWidth > 0 && image.alt.length > 10)")
    assert len(pictures) >= 12
    assert all(pictures)
    assert set(page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))")) == {"loaded"}
    assert page.evaluate("[...document.links].map(a => a.hash).filter(id => !document.querySelector(id))") == []


def test_names_are_text_in_the_html(visit, code_like):
    page = visit(code_like[0])
    assert sorted(page.locator("#table-treatments tbody th").all_inner_texts()) == sorted(CODE_LIKE)
    assert page.title() == CODE_LIKE[0]
    page.locator("#table-key [data-choice]").select_option("cb-u-10")
    assert set(page.locator("#table-league th").all_inner_texts()[1:]) == set(CODE_LIKE)
    assert page.locator("img:not([src^='data:'])").count() == 0


def test_names_are_text_in_the_pdf_and_its_figures(code_like):
    # A page's figures are read after its text, so the graph's labels follow the start of the next section.
    table, figure = pdf_pages(code_like[0])[1].split("2 Main results")
    assert [name for name in CODE_LIKE if name not in table or name not in figure] == []
    labels = ElementTree.parse(code_like[0] / "figures" / "network.svg").iterfind(".//{*}text")
    assert {label.text for label in labels} >= set(CODE_LIKE)


def test_names_are_text_in_word_and_excel(code_like):
    out = code_like[0]
    assert {row["Treatment"] for row in sheet_rows(out, "Treatments")} == set(CODE_LIKE)
    assert {
        cell.data_type for sheet in openpyxl.load_workbook(out / "tables.xlsx") for row in sheet for cell in row
    } == {"s", "n"}
    assert {cell for row in word_tables(out)["League table"] for cell in row} >= set(CODE_LIKE)


def test_names_are_text_on_the_terminal(code_like):
    assert [name for name in CODE_LIKE if name not in code_like[1]] == []
