"""Tables in a browser, on a small document whose every cell is known."""

from io import BytesIO

import numpy as np
import pytest
from chromium import downloaded, dragged_and_pasted, pasted, printed_pages, rows_shown
from PIL import Image
from specimens import COLUMNS, FORMULAS, live_tables, published

from nmareport.publish.sections import AUTHORS, Caution, Cautions, Paragraph, Section, Strong
from nmareport.publish.tables import SCREEN_ROWS, make_table

pytestmark = pytest.mark.pdf


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return live_tables(tmp_path_factory.mktemp("tables"))


def test_lists_of_one_name_move_together_and_keep_the_order(visit, out):
    page = visit(out)
    first, second = page.locator("#table-first"), page.locator("#table-second")
    first.get_by_role("button", name="Sort by Patients").click()
    second.get_by_label("Factor", exact=False).first.select_option(label="minus twice")
    assert rows_shown(first) == [["A", "-6"], ["C", "-4"], ["B", "-2"]]
    assert rows_shown(second) == [["A", "-6"], ["B", "-2"], ["C", "-4"]]
    assert "Factor:\u00a0minus twice." in first.locator(".caption").inner_text()
    first.locator("select").select_option(label="never")
    assert first.get_by_role("status").inner_text() == "There is nothing to show for this choice."


def test_a_link_shows_its_subset_whatever_was_typed(visit, out):
    page = visit(out)
    table = page.locator("#table-long")
    assert table.locator("option").all_inner_texts() == ["All rows", "Odd rows"]
    table.get_by_label("Filter rows").fill("drug 14")
    page.get_by_role("link", name="the odd ones").click()
    assert [name for name, _ in rows_shown(table)] == [f"Drug {n}" for n in range(1, 150, 2)]


def test_a_filtered_table_says_so_on_paper_and_has_its_headings_on_every_page(visit, out):
    page = visit(out)
    page.get_by_role("link", name="the odd ones").click()
    pages = [text for text in printed_pages(page) if "Drug" in text]
    assert "Filtered to 75 of 150 rows: Odd rows." in pages[0]
    assert "Drug 2 " not in pages[0]
    assert len(pages) > 1
    assert all("Treatment Patients Drug" in text for text in pages)
    assert "Download" not in pages[0]


def test_a_download_has_the_rows_shown_and_says_what_they_are(visit, out):
    table = visit(out).locator("#table-long")
    table.get_by_label("Filter rows").fill("drug 149")
    headings, row, _, (note,) = downloaded(table)
    assert (headings, row) == (["Treatment", "All arms: Patients"], ["Drug 149", "14900"])
    assert note.endswith("Filtered to 1 of 150 rows: containing “drug 149”.")


def test_a_download_has_numbers_and_no_formula(visit, out):
    rows = downloaded(visit(out).locator("#table-names"))[1:-2]
    assert rows == [[name, "-1234.5"] for name in ("'=1+1", "'@SUM(A1)", "'-1", 'a;\'=1 "b", c', *FORMULAS[4:])]


def test_without_scripts_the_tables_are_whole_and_offer_nothing(visit, out):
    page = visit(out, java_script_enabled=False)
    assert page.locator("#table-long tbody tr:visible").count() == 150
    assert page.locator("select:visible, input:visible, button:visible").count() == 0


def test_a_table_that_lacks_the_option_picked_says_so(visit, out):
    page = visit(out)
    for label in ("never", "minus twice"):
        page.locator("#table-first select").select_option(label=label)
    fewer = page.locator("#table-fewer")
    assert fewer.get_by_role("status").inner_text() == "This table does not apply to “minus twice”."
    assert rows_shown(fewer)[0] == ["A", "3"]
    assert "once" in fewer.locator(".caption").inner_text()


def test_a_plain_link_to_a_table_undoes_its_filter(visit, out):
    page = visit(out)
    for name in ("the odd ones", "every drug"):
        page.get_by_role("link", name=name).click()
    assert len(rows_shown(page.locator("#table-long"))) == 150


def test_the_filter_knows_the_names_of_the_subsets(visit, out):
    table = visit(out).locator("#table-long")
    table.get_by_label("Filter rows").fill("ODD")
    assert len(rows_shown(table)) == 75


def test_a_bounded_probability_sorts_beyond_its_bound(visit, out):
    table = visit(out).locator("#table-effects")
    table.get_by_role("button", name="Sort by Probability").click()
    assert [row[-1] for row in rows_shown(table)] == ["<1%", "65%", "99%", ">99%"]


def test_a_download_has_one_quantity_in_each_column(visit, out):
    headings, first, second, *_ = downloaded(visit(out).locator("#table-effects"))
    labels = ["estimate", "lower", "upper", "most cautious lower", "most cautious upper"]
    assert headings == [
        "Treatment",
        *(f"Main: Odds ratio: {each}" for each in labels),
        "Main: Odds ratio",
        "Main: Probability",
    ]
    assert first == ["A", "1.7512", "1.43", "2.15", "1.43", "2.16", "", ">99%"]
    assert second == ["B", "", "", "", "", "", "no information", "65%"]


@pytest.mark.parametrize(("table", "name"), [("long", "Major-bleeding-table-long"), ("names", "Pain-VAS-table-names")])
def test_a_download_is_named_for_its_outcome(visit, out, table, name):
    page = visit(out)
    with page.expect_download() as download:
        page.locator(f"#table-{table}").get_by_role("button", name="Download CSV").click()
    assert download.value.suggested_filename == f"{name}.csv"


def test_a_copy_has_each_heading_above_its_column_and_labels_second_lines(visit, out):
    table = visit(out).locator("#table-effects")
    lines = dragged_and_pasted(table.locator(".caption"), table.locator("td.number").nth(1)).splitlines()
    assert [line.replace("\u00a0", " ").strip() for line in lines if line.strip()] == [
        "Table 2. Effects.",
        "Treatment\tMain: Odds ratio\tMain: Probability",
        "A\t1.75 (1.43 to 2.15); most cautious: 1.43 to 2.16\t>99%",
    ]


def test_the_button_copies_the_rows_shown(visit, out):
    table = visit(out).locator("#table-long")
    table.get_by_label("Filter rows").fill("drug 149")
    table.get_by_role("button", name="Copy").click()
    assert pasted(table.page).splitlines() == ["Treatment\tAll arms: Patients", "Drug 149\t14,900"]


def test_part_of_one_cell_is_copied_as_it_is(visit, out):
    cell = visit(out).locator("#table-effects .below")
    assert dragged_and_pasted(cell, cell).strip() == "1.43 to 2.16"


@pytest.mark.parametrize("darkened_by", ["the browser", "high contrast", "an extension"])
def test_a_figure_stays_dark_on_white_in_a_darkened_page(visit, out, darkened_by):
    page = visit(out, color_scheme="dark", forced_colors="active" if darkened_by == "high contrast" else "none")
    if darkened_by == "the browser":
        page.context.new_cdp_session(page).send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    elif darkened_by == "an extension":
        page.add_style_tag(content="html, body, .scroll { background: #000 !important }")
    levels = np.asarray(Image.open(BytesIO(page.locator("figure img").screenshot())).convert("L"))
    assert np.median(levels) > 240
    assert levels.min() < 60


def test_the_authors_part_is_marked(visit, tmp_path):
    blocks = [
        Cautions([Caution("Found.", "The facts.", "The advice.", "first")]),
        Paragraph("Aside.", audience=AUTHORS),
    ]
    own = Section("own", "Own", Paragraph("Do this."), audience=AUTHORS)
    page = visit(published(tmp_path, blocks, formats=["html"], sections=[own]))
    marked = page.locator(":has(> .mark)").all_inner_texts()
    assert [" ".join(text.replace("For the authors", "").split()) for text in marked] == [
        "The advice.",
        "Aside.",
        "Own",
    ]


def test_a_table_too_long_for_the_page_says_where_the_rest_is(visit, tmp_path):
    table = make_table(COLUMNS, [[f"Drug {n}", "1"] for n in range(SCREEN_ROWS + 1)]).titled("long", "Long")
    caption = visit(published(tmp_path, table, formats=["html"])).locator(".caption").inner_text()
    assert f"This shows {SCREEN_ROWS:,} of {SCREEN_ROWS + 1:,} rows; all are in the exported tables." in caption


def test_a_name_from_right_to_left_leaves_the_numbers_after_it_in_order(visit, tmp_path):
    line = Paragraph("أسبرين 100 ملغ (", Strong("0.62"), ",", Strong("0.45"), "to", Strong("0.88"), ")")
    numbers = visit(published(tmp_path, line, formats=["html"])).locator("b").all()
    first, second, third = (number.bounding_box()["x"] for number in numbers)
    assert first < second < third
