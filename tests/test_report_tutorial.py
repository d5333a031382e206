"""The tutorial's commands run, and lead to what it describes."""

import dataclasses
import re
import shlex
import shutil
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

import nmareport
from nmareport.cli import main
from nmareport.report.sensitivity.grades import assess
from nmareport.report.summary.headline import headline
from nmareport.report.trials.words import resting_pairs, rests_on
from nmareport.report.view import View

ROOT = Path(__file__).parent.parent
TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
HEADLINE, *PAPER_QUOTES = (" ".join(each.replace(">", "").split()) for each in re.findall(r"(?:\n> .*)+", TUTORIAL))
NUMBER = r"\d+(?:\.\d+)?"


def numbers_in(text):
    return [float(each) for each in re.findall(NUMBER, text)]


def assert_page_one_is_as_described(results):
    view = View(results)
    assert (headline(view).tone, headline(view).text) == ("neutral", HEADLINE)
    rows = re.findall(r"^\| (.*?) vs (.*?) \| (.*?\|.*?) \| (.*?) \|", TUTORIAL, re.MULTILINE)
    assert len(rows) == 3
    for treatment, comparator, printed, verdict in rows:
        key = assess(view, (treatment, comparator))
        ratios = [view.scale.natural(each) for each in (*key.estimate[:3], *key.most_cautious[1:3])]
        assert ratios == pytest.approx(numbers_in(printed), rel=0.04)
        assert re.sub(NUMBER, "", key.words).startswith(re.sub(NUMBER, "", verdict))
    assert rests_on(view, ("Dabigatran 150mg", "VKAs")) == "RE-LY 2009 alone"
    assert ("Aspirin", "VKAs") not in resting_pairs(view)


def test_the_tutorial_describes_strokes_page_one(stroke):
    """The frozen results were not told which way is better."""
    assert_page_one_is_as_described(
        dataclasses.replace(stroke, scale=msgspec.structs.replace(stroke.scale, better="less"))
    )


@pytest.mark.slow
def test_the_tutorials_commands(tmp_path, monkeypatch):
    commands = re.findall(r"```sh\n(.*?)```", TUTORIAL.replace("\\\n", ""), re.DOTALL)
    assert len(commands) >= 3
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    printed = ""
    for command in commands:
        program, *arguments = shlex.split(command)
        result = CliRunner().invoke(main, arguments)
        assert (program, result.exit_code) == ("nmareport", 0), result.output
        assert arguments[0] != "analyze" or len(result.stdout.split("\n\n")[0].splitlines()) <= 7
        printed += result.stdout

    assert [each for each in ("WASPO 2007", HEADLINE, "For the protocol") if each not in printed] == []
    assert_page_one_is_as_described(nmareport.load("stroke-report"))
    assert all(Path("stroke-report", name).is_file() for name in re.findall(r"^\| `(.*?)` \|", TUTORIAL, re.MULTILINE))
    paper = Path("stroke-final", "text-for-paper.txt").read_text("utf-8")
    assert "Our primary heterogeneity prior" in paper
    assert PAPER_QUOTES
    for quote in PAPER_QUOTES:
        found = re.search(NUMBER.join(map(re.escape, re.split(NUMBER, quote))), paper)
        assert found, quote
        # Per 1,000, a whole unit is within the simulation's error.
        tolerance = {"abs": 1} if "per 1,000" in quote else {"rel": 0.04}
        # Another machine's draws can change the count of priors with which a sentence starts.
        start = int(quote.startswith("Under"))
        assert numbers_in(found[0])[start:] == pytest.approx(numbers_in(quote)[start:], **tolerance)
