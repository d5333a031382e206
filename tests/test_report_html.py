"""The HTML in a browser, and names that look like code in every place that shows them."""

import os
import shutil
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from playwright.sync_api import Error, sync_playwright
from report_files import pdf_pages, star, written

from nmareport.cli import main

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


@pytest.fixture(scope="module")
def browser():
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
    events = []

    def open_report(out, width=1280):
        page = browser.new_page(viewport={"width": width, "height": 800})
        address = (out / "report.html").as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happening: events.append(happening))
        page.on("request", lambda sent: sent.url == address or sent.url.startswith("data:") or events.append(sent))
        page.goto(address)
        return page

    yield open_report
    assert events == []


@pytest.fixture
def out(stroke, tmp_path_factory):
    return written(stroke, tmp_path_factory)


@pytest.fixture(scope="module")
def code_like(tmp_path_factory):
    """The output folder and the terminal's text. Each name is in a comparison that depends on the prior."""
    folder = tmp_path_factory.mktemp("names")
    arms = star(CODE_LIKE)
    arms["events"] = [count for n in range(len(arms) // 2) for count in (60 + n, 22 + n)]
    arms.to_csv(folder / "data.csv", index=False)
    arguments = ["analyze", str(folder / "data.csv"), "--only", "cb-turner,cb-u-10", "--outcome-type", "mortality"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nmareport.report.terminal._COMPARISONS", len(CODE_LIKE))
        result = CliRunner().invoke(main, [*arguments, "--title", CODE_LIKE[0], "--out", str(folder / "out")])
    assert result.exit_code == 0, result.output
    return folder / "out", result.stdout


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


def test_a_table_filters(visit, out):
    table = visit(out).locator("#table-comparisons")
    table.get_by_label("Filter rows").fill("rivaroxaban")
    shown = table.locator("tbody tr:visible").all_inner_texts()
    assert len(shown) == 7
    assert all("Rivaroxaban" in row for row in shown)
    assert table.get_by_role("status").inner_text() == "7 of 28 rows"


def test_a_phone_does_not_scroll_sideways(visit, out):
    assert visit(out, width=320).evaluate("document.documentElement.scrollWidth") == 320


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
    assert page.locator("img:not([src^='data:'])").count() == 0


def test_names_are_text_in_the_pdf_and_its_figures(code_like):
    # The page's figures come after its text, so the network graph's labels follow the table of treatments.
    table, rest = pdf_pages(code_like[0])[1].split("Each prior makes a call")
    assert [name for name in CODE_LIKE if name not in table or name not in rest] == []
    labels = ElementTree.parse(code_like[0] / "figures" / "network.svg").iterfind(".//{*}text")
    assert {label.text for label in labels} >= set(CODE_LIKE)


def test_names_are_text_on_the_terminal(code_like):
    assert [name for name in CODE_LIKE if name not in code_like[1]] == []
