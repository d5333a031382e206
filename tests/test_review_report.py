"""The review's own report: what it says, and how long it is."""

import html
import re
import shlex
import shutil
import tomllib

import pypdf
import pytest
from networks import effect
from report_files import ROOT, exported, flat, pdf_pages
from review_files import command, hazard_ratios, means, review_file, ten_outcomes, trials

import nmareport

pytestmark = pytest.mark.stan

SURVIVAL = 'reference = "Placebo"\nformat = "html"\n[[outcomes]]\noutcome = "Survival"\n'
LOW = '[[variants]]\nname = "Low"\nwhere = "rob=low"\n'
STEADY = [("A", 0.5, 0.1, "low"), ("A", 0.52, 0.1, "high"), ("B", 1.0, 0.1, "low"), ("B", 1.02, 0.1, "high")] * 3


def words_of(out):
    page = (out / "report.html").read_text("utf-8").partition("<main")[2].partition("</main>")[0]
    return flat(html.unescape(re.sub(r"<svg.*?</svg>|<[^>]*>", " ", page, flags=re.DOTALL)))


@pytest.fixture
def reported(tmp_path):
    def report(text, **sheets):
        results = nmareport.review(review_file(tmp_path, text, **sheets), quiet=True)
        results.write(tmp_path / "out")
        return results, words_of(tmp_path / "out")

    return report


@pytest.mark.parametrize(
    ("events", "finding"), [('events = "bad"', "Better"), ('events = "good"', "Worse"), ("", "Lower event rates")]
)
def test_page_one_names_what_holds(events, finding, reported):
    _, words = reported(f"{SURVIVAL}{events}\n{LOW}", Survival=trials(STEADY))
    assert f"{finding} than Placebo: A." in words
    assert "makes no change to a key conclusion" in words
    assert "In the variant “Low” (6 studies), no key conclusion changed." in words


def test_the_tables_quote_each_analysis_own_estimate(reported):
    results, words = reported(SURVIVAL + "baseline_risk = 0.2\n" + LOW, Survival=hazard_ratios())
    findings, variants = words.partition("1 Summary of findings")[2].split("2 Variants")

    def quoted(found):
        row = effect(found, "cb-turner", "A", "Placebo", "log_hr")
        return "{:.2f} ({:.2f} to {:.2f})".format(*map(found.scale.natural, row[["median", "lower", "upper"]]))

    main, low = results.outcomes["Survival"], results.variants["Survival", "Low"]
    assert f"A vs Placebo {quoted(main)}" in findings
    ratio = main.scale.natural(effect(main, "cb-turner", "A", "Placebo", "log_hr")["median"])
    assert f"{1000 * (0.8**ratio - 0.8):.0f} fewer" in findings
    assert re.search(f"{re.escape(quoted(main))} priors: [^(]* {re.escape(quoted(low))}", variants)
    assert variants.count("not in the network") == 2


@pytest.mark.parametrize(
    ("low", "high", "sentence"),
    [
        ([1.0] * 2, [0.5] * 12, "a clear difference was lost for A vs Placebo"),
        ([0.5] * 5, [2.0] * 5, "a clear difference appeared for A vs Placebo"),
        ([1.5] * 4, [0.4] * 24, "the conclusion was reversed for A vs Placebo"),
    ],
)
def test_a_variant_that_changes_a_conclusion_says_how(low, high, sentence, reported):
    rows = [("A", ratio, 0.1, rob) for rob, ratios in (("low", low), ("high", high)) for ratio in ratios]
    _, words = reported(SURVIVAL + LOW, Survival=trials(rows))
    assert sentence in words
    assert "changes a key conclusion for Survival" in words
    assert "the variant moved the interval further than the main priors did" in words
    assert ("a variant reverses a conclusion for Survival" in words) == ("reversed" in sentence)


def test_priors_matter_more_than_a_trial_that_weighs_nothing(reported):
    rows = [("A", 0.6, 0.1, "low"), ("A", 0.65, 0.1, "low"), ("A", 0.6, 4.0, "high")]
    _, words = reported(SURVIVAL + LOW, Survival=trials(rows))
    assert "the main priors moved the interval further than the variant did" in words
    assert "a conclusion depends materially" in words
    assert "No firm difference" in words


@pytest.mark.parametrize(
    ("where", "code", "message", "on_page_one"),
    [
        ('"rob=low|high"', 0, "left nothing out", "1 variant left nothing out"),
        ('["rob=low", "rob=high"]', 2, "leaves nothing of this outcome", "1 variant failed"),
    ],
)
def test_a_filter_that_keeps_every_row_or_none_is_never_silent(where, code, message, on_page_one, tmp_path):
    file = review_file(tmp_path, f'{SURVIVAL}[[variants]]\nname = "V"\nwhere = {where}', Survival=trials(STEADY))
    done = command("review", file, "--out", tmp_path / "out", "--quiet")
    page_one, _, rest = words_of(tmp_path / "out").partition("What to do")
    assert done.exit_code == code
    assert message in done.stderr
    assert on_page_one in page_one
    assert message in rest


def test_the_reason_for_an_exclusion_is_printed(reported):
    text = f'{SURVIVAL}exclude_study = "Trial 1"\nreason."Trial 1" = "retracted"\n{LOW}reason.rob = "as registered"'
    _, words = reported(text, Survival=trials(STEADY))
    assert "retracted" in words
    assert "as registered" in words


def test_a_variant_with_other_options_is_described_in_words(reported):
    text = (
        'format = "html"\n[[outcomes]]\nmeasure = "md"\n[[variants]]\nname = "V"\nmeasure = "smd"\nprimary = "cb-u-5"'
    )
    results, words = reported(text, Pain=means())
    assert [found.scale.measure for found in results.variants.values()] == ["smd"]
    assert "“V” (as standardised mean differences; with Uniform(0, 5) as the primary prior)".lower() in words.lower()
    assert "V (10 studies, SMD)" in words
    assert "moved the interval" not in words  # they have no common scale


def test_names_stay_text(reported, tmp_path):
    name = "=<b>Pain</b> & {{ 1 }}"
    text = f'format = "html"\n[[outcomes]]\nname = "{name}"\nmeasure = "smd"\n{LOW.replace("Low", name)}'
    _, words = reported(text, Pain=means())
    assert "<b>Pain" not in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert f"In the variant “{name}”" in words
    assert not exported(tmp_path / "out", "effects").outcome.str.startswith("=").any()
    assert not re.search(r"\b(odds|events|R-hat)\b", words)


@pytest.mark.slow
@pytest.mark.pdf
def test_ten_outcomes_and_three_variants_take_at_most_twenty_pages(tmp_path):
    results = nmareport.review(ten_outcomes(tmp_path), quiet=True)
    results.write(tmp_path / "out")
    pages = pdf_pages(tmp_path / "out")
    assert (len(results.outcomes), len(results.variants)) == (10, 30)
    assert len(pages) <= 20
    assert [name for name in results.outcomes if name not in pages[0]] == []
    assert "were not assessed" in pages[0]
    assert "Each effect is the median" in pages[1]


@pytest.mark.slow
@pytest.mark.pdf
def test_the_tutorial(tmp_path, monkeypatch):
    tutorial = (ROOT / "docs" / "tutorial-review.md").read_text("utf-8")
    *planning, reviewing = (shlex.split(text) for text in re.findall(r"```sh\n(.*?)```", tutorial, re.DOTALL))
    (filled_in,) = re.findall(r"```toml\n(.*?)```", tutorial, re.DOTALL)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for _, *arguments in planning:
        assert command(*arguments).exit_code == 0

    draft, final = tomllib.loads((tmp_path / "review.toml").read_text("utf-8")), tomllib.loads(filled_in)
    assert draft["data"] == final["data"]
    assert [each["outcome"] for each in draft["outcomes"]] == [each["outcome"] for each in final["outcomes"]]
    (tmp_path / "review.toml").write_text(filled_in, "utf-8")
    done = command(*reviewing[1:])
    assert done.exit_code == 0, done.output

    out = tmp_path / "review-report"
    printed = " ".join(pdf_pages(out))
    quotations = re.findall(r"^> (.*)", tutorial, re.MULTILINE)
    assert quotations
    assert [text for text in quotations if text not in printed] == []
    attached = set(pypdf.PdfReader(out / "report.pdf").attachments)
    assert {"review.toml", "Response.pdf", "Adverse-events.pdf", "text-for-paper.txt"} <= attached
