"""The PDF's layout, on documents made to strain it."""

import re
import sys

import numpy as np
import pypdf
import pytest
from PIL import Image
from specimens import empty_shares, page_pictures, published, slab

from nmareport.publish import document
from nmareport.publish.drawing import Axis, Sheet
from nmareport.publish.pdf import PdfError, PdfPress, set_pdf
from nmareport.publish.tables import Column, make_table
from nmareport.publish.typesetter.job import Job

pytestmark = pytest.mark.pdf

SENTENCE = "Words that fill a line or two of the page, so that there is something to set. "
PAGE_ONE = """{% call(rows) one_page() %}<h1>Title</h1>
{% for n in range(paragraphs) %}<p>Paragraph {{ n }}.</p>{% endfor %}
{% call table("key", key, "Key", print_rows=rows) %}{% endcall %}<p>{{ see("next", "Last line") }}</p>
{{ printed_contents([{"id": "next", "title": "Contents"}]) }}{% endcall %}
<section id="next"><h2>Next</h2></section>"""


def texts(out):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(out / "report.pdf").pages]


@pytest.mark.parametrize(("paragraphs", "fewest", "most"), [(2, 20, 20), (32, 4, 16), (70, 2, 2)])
def test_page_one_gives_up_rows_and_then_size_to_stay_one_page(tmp_path, paragraphs, fewest, most):
    key = make_table([Column("Name", "name")], [[f"Row {n}."] for n in range(20)])
    out = published(tmp_path, PAGE_ONE, ["pdf"], paragraphs=paragraphs, key=key)
    first, second = texts(out)
    rows = len(re.findall(r"Row \d+\.", first))
    assert fewest <= rows <= most
    assert (f"This shows {rows} of 20 rows" in first) == (rows < 20)
    assert re.search(r"Last line ?, p\. 2 Contents ?2", first)
    assert "Paragraph" not in second
    # Nothing is between the text's lower edge and the footer.
    assert np.asarray(page_pictures(out, 254)[0].convert("L"))[2795:2835].min() == 255


def test_tall_figures_float_in_order_and_leave_no_page_a_third_empty(tmp_path):
    heights = [[150], [120, 140], [200], [110], [170]]
    figures = {
        f"f{n}": [slab(height, f"Slab {n}{part}") for part, height in enumerate(parts)]
        for n, parts in enumerate(heights)
    }
    body = """{% for name in pictures %}<section id="{{ name }}"><h2>Section {{ name }}</h2><p>{{ words * 25 }}</p>
    {% call figure(name, "Tall") %}{% endcall %}<p>{{ words * 12 }}</p>
    <p>{{ see("f0", "Back") }}</p></section>{% endfor %}
    <section><h2>End</h2>{% for _ in range(8) %}<p>{{ words * 12 }}</p>{% endfor %}</section>"""
    out = published(tmp_path, body, ["pdf"], figures, words=SENTENCE)
    assert max(empty_shares(out)[:-1]) < 1 / 3
    text = " ".join(texts(out))
    assert re.findall(r"Slab (\d+)", text) == ["00", "10", "11", "20", "30", "40"]
    assert text.count("Words that") + text.count("Words nmareport") == 5 * 37 + 8 * 12


@pytest.mark.parametrize("points", [300, 20_000])
def test_a_figure_is_the_same_in_the_pdf_as_in_its_png(tmp_path, points):
    sheet = Sheet(70)
    plot = sheet.plot(20, 8, 120, 50, Axis(0, 1, "Across"), Axis(0, 1, "Upwards"), "A bold title")
    x, y = np.random.default_rng(1).random((2, points))
    plot.points(x / 2, y / 3, "#0072b2", "up", opacity=0.6)
    plot.area([0.5, 2], 0.4, [0.6, 1.5], "#d55e00", opacity=0.5)
    plot.curve([0, 1], [0.9, 0.4], "#000000", 2, (3, 2))
    sheet.text(60, 30, "A label at an angle", align="right", size=12, angle=50)
    sheet.text(30, 14, "אספירין-2.5-מג (3) vs أسبرين", size=20)
    body = """{% call figure("only", "") %}{% endcall %}"""
    out = published(tmp_path, body, ["pdf"], {"only": [sheet]})

    def inked(image):
        image = image.convert("RGB")
        return np.asarray(
            image.crop(image.point(lambda level: 255 * (level < 200)).getbbox()).resize((120, 60), Image.BOX)
        )

    page = page_pictures(out, 300, colour=True)[0].crop((0, 290, 2480, 2000))
    difference = inked(page).astype(float) - inked(Image.open(out / "figures" / "only.png"))
    assert np.abs(difference).mean() < 3
    assert "A label at an angle" in texts(out)[0]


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


def test_a_pdf_that_fails_loses_nothing_else_and_leaves_no_earlier_pdf(tmp_path, caplog):
    assert (published(tmp_path, "<p>First</p>", ["pdf"]) / "report.pdf").exists()
    out = published(tmp_path, '<p>Second</p><img src="data:;base64,x" alt="x">', ["pdf"], {"a": [slab(9, "a")]})
    assert "The PDF could not be made" in caplog.text
    assert "Second" in (out / "report.html").read_text(encoding="utf-8")
    assert (out / "tables" / "kept.csv").exists()
    assert (out / "figures" / "a.png").exists()
    assert not (out / "report.pdf").exists()


def test_without_pango_the_html_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(document, "can_set_pdf", lambda: False)
    assert [path.name for path in published(tmp_path, "", ["pdf"]).glob("report.*")] == ["report.html"]
