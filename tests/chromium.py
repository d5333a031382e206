"""Fixtures that open a report in Chromium as a file, and what a reader does there."""

import csv
import io
import os
import shutil
from pathlib import Path

import pypdf
import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("there is no Chromium: put one on PATH, or run `playwright install chromium`")
        yield chromium


@pytest.fixture
def visit(browser):
    """Opens a report, and afterwards checks that it logged, asked and fetched nothing."""
    events, pages = [], []

    def open_report(out, width=1280, **options):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **options))
        page.set_default_timeout(20_000)
        own = (out.as_uri(), "data:", "blob:")
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happening: events.append(happening))
        page.on("request", lambda sent: sent.url.startswith(own) or events.append(sent))
        page.goto((out / "report.html").as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert events == []


def rows_shown(table):
    """The text of each cell in the rows that can be seen."""
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return table.locator("tbody tr:visible").evaluate_all(cells)


def dragged_and_pasted(first, last):
    """What a drag of the mouse from the start of one element to the end of another puts into a plain text box."""
    page = first.page
    first.evaluate("element => { element.scrollIntoView(); scrollBy(0, -100) }")  # a drag near the edge scrolls
    text_box = """element => {
        const range = new Range();
        range.selectNodeContents(element);
        return [...range.getClientRects()].map(box => box.toJSON());
    }"""
    start, end = first.evaluate(text_box)[0], last.evaluate(text_box)[-1]
    page.mouse.move(start["left"] + 1, start["top"] + start["height"] / 2)
    page.mouse.down()
    page.mouse.move(end["right"] + 2, end["top"] + end["height"] / 2, steps=3)
    page.mouse.up()
    page.keyboard.press("ControlOrMeta+c")
    return pasted(page)


def pasted(page):
    """What the clipboard puts into a plain text box."""
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("ControlOrMeta+v")
    return page.locator("textarea:focus").input_value()


def downloaded(table):
    """The rows of its CSV file."""
    with table.page.expect_download() as download:
        table.get_by_role("button", name="Download CSV").click()
    content = Path(download.value.path()).read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def printed_pages(page, paper="A4"):
    return [" ".join(each.extract_text().split()) for each in pypdf.PdfReader(io.BytesIO(page.pdf(format=paper))).pages]
