"""The main things that a reader does with the HTML report, in Firefox."""

import csv
import os
import shutil
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from specimens import live_tables

pytestmark = [pytest.mark.pdf, pytest.mark.slow]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return live_tables(tmp_path_factory.mktemp("firefox"))


@pytest.fixture(scope="module")
def firefox(folder):
    """It is set to show every page in white on black, as some readers have it."""
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Firefox and geckodriver are not both on PATH")
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.display.document_color_use": 2,
        "browser.display.use_system_colors": False,
        "browser.display.background_color": "#000000",
        "browser.display.foreground_color": "#ffffff",
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


@pytest.fixture
def find(firefox, folder):
    """Opens the report afresh, and gives the elements that match a selector."""
    firefox.get("about:blank")
    firefox.get((folder / "report.html").as_uri())
    return lambda selector: firefox.find_elements("css selector", selector)


def texts(elements):
    return [element.text for element in elements]


def test_the_pickers_move_together(find):
    find("#table-second option[value='-2']")[0].click()
    assert texts(find("#table-first td.number")) == texts(find("#table-second td.number")) == ["-6", "-2", "-4"]


def test_a_bounded_probability_sorts_beyond_its_bound(find):
    find("#table-effects th button")[-1].click()
    assert texts(find("#table-effects tbody td:last-child")) == ["<1%", "65%", "99%", ">99%"]


def test_a_link_lands_on_its_rows_and_the_filter_knows_their_name(find, firefox):
    find("a[data-subset=odd]")[0].click()
    assert 0 <= firefox.execute_script("return document.querySelector(':target').getBoundingClientRect().top") < 30
    assert len(find("#table-long tbody tr:not([hidden])")) == 75
    find("#table-long input")[0].send_keys("odd 149")
    assert texts(find("#table-long tbody tr:not([hidden]) th")) == ["Drug 149"]


def test_a_copy_labels_second_lines(find, firefox):
    from selenium.webdriver import Keys

    find("#table-effects [data-copy]")[0].click()
    box = firefox.execute_script("return document.body.appendChild(document.createElement('textarea'))")
    box.send_keys(Keys.CONTROL, "v")
    assert box.get_property("value").splitlines()[:2] == [
        "Treatment\tMain: Odds ratio\tMain: Probability",
        "A\t1.75 (1.43 to 2.15); most cautious: 1.43 to 2.16\t>99%",
    ]


def test_a_download_is_named_for_its_outcome_and_has_numbers(find, firefox, folder):
    from selenium.webdriver.support.wait import WebDriverWait

    find("#table-effects [data-download]")[0].click()
    file = folder / "Major-bleeding-table-effects.csv"
    WebDriverWait(firefox, 20).until(lambda _: file.exists() and file.stat().st_size)
    assert list(csv.reader(file.read_text("utf-8-sig").splitlines()))[1][:4] == ["A", "1.7512", "1.43", "2.15"]


def test_a_figure_stays_dark_on_white_in_a_darkened_page(find):
    caption, figure = (
        np.asarray(Image.open(BytesIO(find(selector)[0].screenshot_as_png)).convert("L"))
        for selector in ("figcaption", "figure img")
    )
    assert np.median(caption) < 60 < 240 < np.median(figure)
    assert figure.min() < 60
