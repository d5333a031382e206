"""Researchers' own files reach their right reading through the page, by the choices that it offers."""

import html
import re

import pytest
from page_server import User

from nmareport.page.steps import plan

# For each file: words of the outcome that is wanted, words of each right answer in turn, and what is then read.
RIGHT = {
    "smc-malaria.csv": ("", ["Rate ratio", "on dp is 0.04"], "18 trials 12 treatments"),
    "nsq-nsclc-hr.csv": ("", ["on pem+che is 0.56"], "9 trials 10 treatments"),
    "activity-hba1c.xlsx": (
        "HbA1c, y",
        ["agent:", "Mean difference:", "postn:", "add them up"],
        "106 trials 5 treatments 5,933 patients",
    ),
    "hospital-exercise.xlsx": ("bugsnet: Me", ["Standardised", "is yes"], "16 trials 4 treatments"),
    "antidepressants.csv": ("", ["round them"], "433 trials 22 treatments"),
    "transdiagnostic.csv": (
        ".g",
        ["are one outcome", "on cbt is 1.32", "keep the rows where primary is 1", "keep the first", "No,"],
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


@pytest.mark.slow
@pytest.mark.parametrize("name", RIGHT)
def test_it_is_read_right(shared, tmp_path, monkeypatch, name):
    monkeypatch.setattr(plan, "Background", lambda task: None)
    wanted, answers, totals = RIGHT[name]
    left = list(answers)

    def answer_questions():
        while 'id="question"' in user.page:
            user.answer(left.pop(0))

    user = User(tmp_path).upload((shared / "data" / "researchers" / name).read_bytes(), name).get("questions")
    answer_questions()
    if left and (other := re.search(rf'id="other-(\w+)">[^<]*{re.escape(left[0])}', user.get("outcomes").page)):
        user.post("outcomes/other", choice=other[1])
        left.pop(0)
    names = re.findall(r'name="name\.(\w+)" value="([^"]*)"', user.get("outcomes").page)
    chosen = next(outcome for outcome, words in names if html.unescape(words).startswith(wanted))
    user.go_on(**{f"tick.{outcome}": ["yes"] * (outcome == chosen) for outcome, _ in names})
    answer_questions()
    assert left == []
    assert totals in user.get("outcomes").text
