"""manuscript.docx and tables.xlsx, read back, on small documents whose every cell is known."""

import docx
import openpyxl
import pytest
from docx.enum.section import WD_ORIENT
from report_files import sheet_rows, word_tables
from specimens import COLUMNS, effects_table, published, slab

from nmareport.publish.sections import (
    AUTHORS,
    BOTH,
    SCREEN,
    Caution,
    Cautions,
    Exhibits,
    Heading,
    Numbered,
    Paragraph,
    References,
    Section,
)
from nmareport.publish.tables import Cell, Column, interval_values, make_table

NAMES = [
    "=1+1",
    "@SUM(A1)",
    "+1",
    "{=A1}",
    "https://example.org",
    "<w:b/>&amp;",
    "<r>x</r>",
    "1.50",
    "007",
    "אספירין 5",
    "ยา",
]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    wide = [Column("Name", "name"), *(Column(f"Effect {n}") for n in range(6)), Column("Certainty", "text", blank=True)]
    league = [["B", Cell("2.00", below="1.00 to 4.00", values=interval_values(2, 1, 4)), ""], ["C", "one-sided", "—"]]
    paper = [
        Paragraph("Paste this.", style="note"),
        Heading("Results"),
        Paragraph("See", Numbered("table", "names"), "and", Numbered("table", "effects"), "."),
        Exhibits(),
    ]
    return published(
        tmp_path_factory.mktemp("office"),
        Paragraph("For readers alone."),
        Paragraph("Name the outcome.", audience=AUTHORS),
        slab("slab", audience=BOTH),
        effects_table(),
        make_table(COLUMNS, [[name, "−1,234.5"] for name in NAMES]).titled("names", NAMES[0], NAMES[1], audience=BOTH),
        make_table(wide, [["A\x01", *["1.75 (1.43 to 2.15)"] * 6]]).titled("wide", "It's [a/b]: wide", audience=BOTH),
        make_table([Column("Treatment", "name"), Column("A"), Column("B")], league).titled("x", "League", league=True),
        make_table(COLUMNS, [["A", "1"]]).titled("finder", "Finder", audience=SCREEN),
        formats=["docx", "xlsx"],
        sections=[
            Section("do", "To do", Cautions([Caution("Found.", "Facts.", "Advice.", "first")]), audience=AUTHORS),
            Section("paper", "Paper", paper, audience=AUTHORS),
            Section("references", "References", References(["One.", "Two."]), audience=AUTHORS),
        ],
        pasted=["paper", "references"],
    )


def test_word_has_the_authors_part_in_order_and_in_its_own_styles(out):
    paragraphs = docx.Document(out / "manuscript.docx").paragraphs
    headings = [each.text for each in paragraphs if each.style.name == "Heading 1"]
    assert headings == ["To do", "Paper", "Tables", "Figures", "References"]
    texts = [each.text.replace("\u00a0", " ") for each in paragraphs]
    assert texts[2:4] == ["Found. Facts. Advice.", "Name the outcome."]
    assert "See Table 1 and Table 1 of the supplement." in texts
    assert "For readers alone." not in texts
    assert sum(each.style.name == "Caption" for each in paragraphs) == 3


def test_a_word_table_repeats_its_headings_and_a_wide_one_lies_across(out):
    file = docx.Document(out / "manuscript.docx")
    assert len(file.element.xpath("//w:tr[1]//w:tblHeader")) == len(file.element.xpath("//w:tblHeader")) == 2
    assert [page.orientation == WD_ORIENT.LANDSCAPE for page in file.sections] == [False, True, False]
    headings, row = word_tables(out)["It's [a/b]: wide"]
    assert (headings[-1], row[-1], row[0]) == ("Certainty", "", "A[U+0001]")
    assert file.element.xpath("//wp:docPr/@descr") == ["A rising line"]


def test_names_stay_text_in_word(out):
    assert [name for name, _ in word_tables(out)[NAMES[0]][1:]] == NAMES


def test_names_stay_text_in_excel(out):
    book = openpyxl.load_workbook(out / "tables.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    assert sheet_rows(out, NAMES[0]) == [{"Treatment": name, "All arms: Patients": -1234.5} for name in NAMES]
    assert book.sheetnames == ["Contents", "1 Effects", "2 =1+1", "3 It s a b wide", "4 League"]
    assert [cell.coordinate for row in book["2 =1+1"] for cell in row if cell.hyperlink] == []


def test_excel_has_one_quantity_in_each_column(out):
    first, second, *_ = sheet_rows(out, "Effects")
    assert list(first.values()) == ["A", 1.7512, 1.43, 2.15, 1.43, 2.16, ">99%"]
    assert list(first)[4] == "Main: Odds ratio: most cautious lower"
    assert second == {"Treatment": "B", "Main: Odds ratio": "no information", "Main: Probability": 0.65}
    assert "Certainty" not in sheet_rows(out, "It's [a/b]: wide")[0]


def test_excel_has_a_row_for_each_cell_of_a_league_table(out):
    first, second, _ = sheet_rows(out, "League")
    assert list(first.values()) == ["B", "A", 2, 1, 4]
    assert second == {"Treatment": "C", "Comparator": "A", "Effect": "one-sided"}


def test_the_text_file_has_what_is_to_be_pasted_and_no_note(out):
    text = (out / "text-for-paper.txt").read_text(encoding="utf-8").replace("\u00a0", " ")
    expected = (
        "Results\n\nSee Table 2 of the supplement and Table 1 of the supplement.\n\nReferences\n\n1. One.\n2. Two.\n"
    )
    assert text == expected


def test_a_document_with_nothing_for_authors_has_no_word_file(tmp_path):
    out = published(tmp_path, effects_table(), formats=["docx", "xlsx"])
    assert [file.name for file in out.glob("[!.]*")] == ["tables.xlsx"]
