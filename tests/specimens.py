"""Small documents that try the publishing kit by itself, and reading a PDF's pages as pictures."""

import shutil
import subprocess
from io import BytesIO

import pytest
from PIL import Image

from nmareport.publish.document import publish
from nmareport.publish.sections import Chart, Document, Paragraph, Section, See
from nmareport.publish.tables import Cell, Column, Picker, Tagged, interval_values, make_table, switched_table

COLUMNS = [Column("Treatment", "name"), Column("Patients", group="All arms")]
FORMULAS = ["=1+1", "@SUM(A1)", "-1", 'a;=1 "b", c', "Варфарин", "אספירין 5"]
FACTOR = Picker("factor", "Factor", {"1": "once", "-2": "minus twice", "0": "never"}, "1")


def published(folder, *blocks, formats=("html", "pdf"), sections=(), figure_formats=(), **about):
    """The output folder of a document whose first section has these blocks."""
    document = Document("Specimen", [Section("first", "First", *blocks), *sections], **about)
    publish(document, folder / "out", formats, figure_formats=figure_formats)
    return folder / "out"


def slab(name, height=20, **about):
    """A figure that has a line and its own name on it. Its height is in mm."""

    def draw():
        from matplotlib.figure import Figure

        figure = Figure((150 / 25.4, height / 25.4))
        figure.add_subplot().plot([0, 1], [0, 1], color="black")
        figure.text(0.2, 0.7, f"Slab {name}")
        return [figure]

    return Chart(name, draw, "A slab", alt="A rising line", **about)


def multiples(factor):
    values = {"A": 3 * int(factor), "B": 1 * int(factor), "C": 2 * int(factor)} if int(factor) else {}
    return [[name, Cell(str(value), value)] for name, value in values.items()]


def effects_table():
    """It has a spanning heading, cells of two lines, and probabilities that are only bounded."""
    values = interval_values(1.7512, 1.43, 2.15) | interval_values(None, 1.43, 2.16, "most cautious")
    effect = Cell("1.75 (1.43 to 2.15)", below="1.43 to 2.16", below_label="most cautious", values=values)
    columns = [Column("Treatment", "name"), Column("Odds ratio", group="Main"), Column("Probability", group="Main")]
    rows = [["A", effect, ">99%"], ["B", "no information", "65%"], ["C", "—", "<1%"], ["D", "—", "99%"]]
    return make_table(columns, rows).titled("effects", "Effects")


def live_tables(folder):
    """The output folder of a report with a table for each thing that a reader can do."""
    long = (Tagged([f"Drug {n}", Cell(f"{n * 100:,}", n)], ["odd"] * (n % 2)) for n in range(150))
    fewer = Picker("factor", "Factor", {"0": "never", "1": "once"}, "1")
    return published(
        folder,
        Paragraph(See("table-long", "the odd ones", "odd"), See("table-long", "every drug")),
        switched_table(COLUMNS, [FACTOR], multiples).titled("first", "First"),
        effects_table(),
        slab("slab"),
        make_table(COLUMNS, [[name, "−1,234.5"] for name in FORMULAS]).titled("names", "Names", subject="Pain/VAS"),
        make_table(COLUMNS, long, subsets={"odd": "Odd rows", "none": "No rows"}).titled("long", "Long"),
        switched_table(COLUMNS, [FACTOR], multiples).titled("second", "Second"),
        switched_table(COLUMNS, [fewer], multiples).titled("fewer", "Fewer"),
        formats=["html"],
        subject="Major bleeding",
    )


def page_pictures(out, dpi):
    if not shutil.which("pdftoppm"):
        pytest.skip("pdftoppm, from Poppler, is not on PATH")
    command = ["pdftoppm", "-r", str(dpi), "-png", "-gray", out / "report.pdf"]
    stream = subprocess.run(command, capture_output=True, check=True).stdout
    return [Image.open(BytesIO(b"\x89PNG" + page)) for page in stream.split(b"\x89PNG")[1:]]
