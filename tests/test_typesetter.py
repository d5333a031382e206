"""The PDF's layout, on documents made to strain it."""

import re
import sys

import numpy as np
import pypdf
import pytest
from PIL import Image
from specimens import page_pictures, published, slab

from nmareport.publish import document
from nmareport.publish.pdf import PdfError, PdfPress, set_pdf
from nmareport.publish.sections import AUTHORS, SCREEN, Caution, Cautions, Numbered, Paragraph, Section, See
from nmareport.publish.tables import Column, make_table
from nmareport.publish.typesetter.job import Job

pytestmark = pytest.mark.pdf


def texts(out):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(out / "report.pdf").pages]


@pytest.mark.parametrize(("paragraphs", "fewest", "most"), [(2, 20, 20), (32, 4, 16), (70, 2, 2)])
def test_page_one_gives_up_rows_and_then_size_to_stay_one_page(tmp_path, paragraphs, fewest, most):
    out = published(
        tmp_path,
        [Paragraph(f"Paragraph {n}.") for n in range(paragraphs)],
        make_table([Column("Name", "name")], [[f"Row {n}."] for n in range(20)]).titled("key", "Key"),
        Paragraph(See("next", "Last line")),
        formats=["pdf"],
        sections=[Section("next", "Contents", Paragraph("More."))],
        one_page=True,
    )
    first, second = texts(out)
    rows = len(re.findall(r"Row \d+\.", first))
    assert fewest <= rows <= most
    assert (f"This shows {rows} of 20 rows" in first) == (rows < 20)
    assert re.search(r"Last line ?, p\. 2 Contents ?2", first)
    assert "Paragraph" not in second
    # Nothing is between the text's lower edge and the footer.
    assert np.asarray(page_pictures(out, 254)[0].convert("L"))[2795:2835].min() == 255


def test_the_pdf_has_only_what_is_for_readers_and_numbers_only_that(tmp_path):
    table = make_table([Column("Name", "name")], [["Row"]])
    out = published(
        tmp_path,
        Cautions([Caution("Found.", "The facts.", "Secret advice.", "first")]),
        Paragraph("Secret aside.", audience=AUTHORS),
        table.titled("finder", "Secret finder", audience=SCREEN),
        Paragraph("It is in", Numbered("table", "shown"), "."),
        table.titled("shown", "Shown"),
        sections=[Section("own", "Secret section", table.titled("own", "Secret table"), audience=AUTHORS)],
    )
    (text,) = texts(out)
    assert re.search(r"Found\. The facts\..*It is in Table 1 ?\. Table 1\. Shown\.", text)
    assert "Secret" not in text
    html = (out / "report.html").read_text(encoding="utf-8")
    assert "Table\u00a01. Shown." in html
    assert all(f"Secret {each}" in html for each in ("advice", "aside", "finder", "section", "table"))


@pytest.mark.slow
def test_each_figure_is_in_its_own_place_as_it_is_in_its_png(tmp_path):
    figures = [slab("a", 150), slab("b", 170), slab("c", 160)]
    out = published(tmp_path, figures, formats=["pdf"], figure_formats=["pdf", "tiff"])
    assert [re.findall(r"Figure \d|Slab \w", text) for text in texts(out)] == [
        [f"Figure {number}", f"Slab {name}"] for number, name in enumerate("abc", 1)
    ]

    def inked(image):
        box = image.convert("L").point(lambda level: 255 * (level < 200)).getbbox()
        return np.asarray(image.convert("L").crop(box).resize((60, 60), Image.BOX), float), box[2] - box[0]

    on_page, width = inked(page_pictures(out, 300)[1].crop((0, 340, 2480, 3200)))
    in_file, own_width = inked(Image.open(out / "figures" / "b.png"))
    assert np.abs(on_page - in_file).mean() < 2
    assert width == pytest.approx(own_width, abs=3)
    assert not pypdf.PdfReader(out / "report.pdf").pages[1].images
    assert {file.suffix for file in (out / "figures").glob("b.*")} == {".svg", ".png", ".pdf", ".tiff"}


def test_a_page_cannot_read_a_file(tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / "own.png")
    with pytest.raises(PdfError, match="The PDF could not be made"):
        set_pdf(f'<img src="{(tmp_path / "own.png").as_uri()}">')


@pytest.mark.skipif(sys.platform == "win32", reason="a killed process has an ordinary exit code there")
def test_a_killed_typesetter_is_explained():
    with PdfPress() as press, pytest.raises(PdfError, match="its process was stopped"):
        press._process.kill()
        press.submit(Job("x" * 1_000_000))
        press.collect()


def test_a_pdf_that_fails_loses_nothing_else_and_leaves_no_earlier_pdf(tmp_path, caplog, monkeypatch):
    assert (published(tmp_path, Paragraph("First"), formats=["pdf"]) / "report.pdf").exists()
    submit = PdfPress.submit
    monkeypatch.setattr(PdfPress, "submit", lambda press, _: submit(press, Job('<img src="data:;base64,x">')))
    out = published(tmp_path, Paragraph("Second"), slab("a"), formats=["pdf"], files={"tables/kept.csv": b"a\n"})
    assert "The PDF could not be made" in caplog.text
    assert "Second" in (out / "report.html").read_text(encoding="utf-8")
    assert (out / "tables" / "kept.csv").exists()
    assert (out / "figures" / "a.png").exists()
    assert not (out / "report.pdf").exists()


def test_without_pango_the_html_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "can_set_pdf", lambda: False)
    assert [path.name for path in published(tmp_path, formats=["pdf"]).glob("report.*")] == ["report.html"]
