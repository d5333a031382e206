"""Researchers' own files reach their right reading through the page, by clicks alone."""

import pytest
from page_server import served
from test_page_browser import press, tabs_on, upload

pytestmark = [pytest.mark.pdf, pytest.mark.slow]

# For each file: words of the outcome that is wanted, words of each right answer, and what is then read.
RIGHT = {
    "smc-malaria.csv": ("", ["Rate ratio", "on dp is 0.04"], "18 trials 12 treatments"),
    "nsq-nsclc-hr.csv": ("", ["on pem+che is 0.56", "only describes"], "9 trials 10 treatments"),
    "activity-hba1c.xlsx": (
        "HbA1c, y",
        ["agent:", "Mean difference:", "postn:", "add them up", "only describes"],
        "106 trials 5 treatments 5,933 patients",
    ),
    "hospital-exercise.xlsx": ("bugsnet: Me", ["Standardised", "is yes"], "16 trials 4 treatments"),
    "antidepressants.csv": ("", ["round them"], "433 trials 22 treatments"),
    "transdiagnostic.csv": (
        ".g",
        ["are one outcome", "Standardised", "on cbt is 1.32", "primary is 1", "keep the first", "No,"],
        "45 trials 9 treatments",
    ),
    "covid-blood-binary.xlsx": ("Mortality", ["stauthor:"], "35 trials 11 treatments 35,923 patients"),
    "bupivacaine.xlsx": (
        "",
        ["RefID:", "Comparison (b", "(column 11)) on LB", "Mean difference:", "add them up"],
        "2 trials 4 treatments",
    ),
    "gcsf.csv": ("fn", ["16 studies"], "16 trials 8 treatments"),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("reviews")) as running:
        yield running


def answer_questions(tab, answers):
    while tab.locator("#question").count():
        labels = tab.locator(".choices label").all_inner_texts()
        right = [index for words in answers for index, label in enumerate(labels) if words in label]
        assert right, (tab.inner_text("legend"), labels)
        tab.locator(".choices label").nth(right[0]).click()
        press(tab, "Answer")
    if "/questions" in tab.url:
        press(tab, "Continue", "link")


@pytest.mark.parametrize("name", RIGHT)
def test_it_is_read_right(browser, server, shared, name):
    wanted, answers, totals = RIGHT[name]
    with tabs_on(browser, server) as open_tab:
        tab = open_tab()
        upload(tab, shared / "data" / "researchers" / name)
        press(tab, "Continue")
        answer_questions(tab, answers)
        if (other := tab.locator(".others li", has_text=answers[0])).count():
            with tab.expect_navigation():
                other.get_by_role("button").click()
        names = [box.input_value() for box in tab.get_by_label("Its name").all()]
        index = names.index(wanted) if wanted in names else next(n for n, each in enumerate(names) if wanted in each)
        for number, box in enumerate(tab.get_by_role("checkbox", name="Analyse").all()):
            box.set_checked(number == index)
        press(tab, "Continue")
        answer_questions(tab, answers)
        press(tab, "Outcomes", "link")
        assert totals in " ".join(tab.locator(".outcome:has(:checked) .totals").inner_text().split())
