"""Tables in a browser, on a small document whose every cell is known."""

import pytest
from chromium import downloaded, printed_pages, rows_shown
from specimens import published

from nmareport.publish.tables import SCREEN_ROWS, Cell, Choice, Column, Tagged, make_table, switched_table

pytestmark = pytest.mark.pdf

BODY = """<p>{{ subset_link("long", "odd", "the odd ones") }}</p>
{% for name, data in tables.items() %}{% call table(name, data, name) %}{% endcall %}{% endfor %}"""
COLUMNS = [Column("Treatment", "name"), Column("Patients", group="All arms")]
FORMULAS = ["=1+1", "@SUM(A1)", "-1", 'a;=1 "b", c', "Варфарин", "אספירין 5"]
FACTOR = Choice("factor", "Factor", {"1": "once", "-2": "minus twice", "0": "never"}, "1")


def multiples(factor):
    values = {"A": 3 * int(factor), "B": 1 * int(factor), "C": 2 * int(factor)} if int(factor) else {}
    return [[name, Cell(str(value), value)] for name, value in values.items()]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    long = (Tagged([f"Drug {n}", Cell(f"{n * 100:,}", n)], ["odd"] * (n % 2)) for n in range(150))
    tables = {
        "first": switched_table(COLUMNS, [FACTOR], multiples),
        "names": make_table(COLUMNS, [[name, "−1,234.5"] for name in FORMULAS]),
        "long": make_table(COLUMNS, long, subsets={"odd": "Odd rows", "none": "No rows"}),
        "second": switched_table(COLUMNS, [FACTOR], multiples),
    }
    return published(tmp_path_factory.mktemp("tables"), BODY, ["html"], tables=tables)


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


def test_a_table_too_long_for_the_page_says_where_the_rest_is(visit, tmp_path):
    tables = {"long": make_table(COLUMNS, [[f"Drug {n}", "1"] for n in range(SCREEN_ROWS + 1)])}
    caption = visit(published(tmp_path, BODY, ["html"], tables=tables)).locator(".caption").inner_text()
    assert f"This shows {SCREEN_ROWS:,} of {SCREEN_ROWS + 1:,} rows; all are in the exported tables." in caption


def test_a_name_from_right_to_left_leaves_the_numbers_after_it_in_order(visit, tmp_path):
    body = "<p>{{ name }} (<i>0.62</i>, <i>0.45</i> to <i>0.88</i>)</p>"
    numbers = visit(published(tmp_path, body, ["html"], name="أسبرين 100 ملغ")).locator("i").all()
    first, second, third = (number.bounding_box()["x"] for number in numbers)
    assert first < second < third
