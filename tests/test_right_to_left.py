"""A Hebrew name with a dose and a bracket is shown as typed, in every document."""

import re
import subprocess

import docx
import pytest
from chromium import browser, visit  # noqa: F401

import nmareport

NAME = "מינון 5 (גבוה)"
WORDS = ["מינון", "5", "גבוה"]  # as they are read, which is from the right
DATA = """\
study,treatment,mean,sd,total
أحمد 2001,دواء وهمي,18.2,6.1,50
أحمد 2001,מינון 5 (גבוה),14.1,6.3,52
王 2003,دواء وهمي,19.2,6.6,60
王 2003,针灸,16.1,6.2,61
Cole 2005,מינון 5 (גבוה),13.2,5.9,40
Cole 2005,针灸,15.0,6.4,42
Dunn 2005,<b>$x_1$</b> ≥5 µg,15.0,6.4,44
Dunn 2005,针灸,15.3,6.1,42
"""
pytestmark = [pytest.mark.pdf, pytest.mark.slow]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    data, folder = tmp_path_factory.mktemp("data") / "names.csv", tmp_path_factory.mktemp("report")
    data.write_text(DATA, encoding="utf-8")
    nmareport.analyze(data, measure="md", only=["cb-u-2"], quiet=True).write(folder)
    return folder


def test_in_the_browser(out, visit):  # noqa: F811
    places = visit(out).evaluate(
        """([name, words]) => {
            const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
            while (walker.nextNode()) {
                const node = walker.currentNode, start = node.data.indexOf(name);
                if (start < 0) continue;
                const boxes = words.map(word => {
                    const range = new Range(), at = node.data.indexOf(word, start);
                    range.setStart(node, at);
                    range.setEnd(node, at + word.length);
                    return range.getBoundingClientRect();
                });
                const onOneLine = boxes[0].width && Math.abs(boxes[0].bottom - boxes[2].bottom) < 3;
                if (onOneLine) found.push(boxes.map(box => box.left));
            }
            return found;
        }""",
        [NAME, WORDS],
    )
    assert len(places) > 5
    assert all(first > dose > bracket for first, dose, bracket in places)


def test_in_the_pdf_and_its_figures(out):
    """Where the name is on one line, its bracket lies to the left of its first word."""
    page = subprocess.run(["pdftotext", "-bbox", out / "report.pdf", "-"], capture_output=True, check=True).stdout
    checked = 0
    for text in page.decode().split("<page")[1:]:
        words = re.findall(r'xMin="(.*?)" yMin=".*?" xMax=".*?" yMax="(.*?)">(.*?)</word>', text)
        firsts, brackets = (
            [(float(x), float(y)) for x, y, word in words if set(wanted) <= set(word)] for wanted in WORDS[::2]
        )
        for x, y in brackets:
            if beside := [first - x for first, level in firsts if abs(level - y) < 1 and abs(first - x) < 45]:
                assert max(beside) > 0
                checked += 1
    assert checked > 10


def test_in_word(out):
    tables = docx.Document(out / "manuscript.docx").tables
    runs = [run for table in tables for row in table.rows for cell in row.cells for run in cell.paragraphs[0].runs]
    assert {(run.text, run.font.rtl) for run in runs if WORDS[0] in run.text} == {(NAME, True)}
