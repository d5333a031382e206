"""The review's own report: what it says, and how long it is."""

import math
import re
import shlex
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pypdf
import pytest
from networks import effect
from report_files import ROOT, exported, pdf_pages, word_tables
from report_text import block_text, changed
from review_files import command, hazard_ratios, means, review_file, ten_outcomes, trials, unreadable

import nmareport
from nmareport.publish.document import publish
from nmareport.publish.outline import Outline
from nmareport.publish.sections import AUTHORS, READERS, SCREEN, Numbered, See
from nmareport.publish.text import plain, spans
from nmareport.reviews.prepare import Analysis, check_review
from nmareport.reviews.protocol import PlannedOutcome, Protocol, Variant
from nmareport.reviews.report.document import outcome_document, review_document
from nmareport.reviews.report.forest import forest_parts
from nmareport.reviews.report.protocol import protocol_paragraphs
from nmareport.reviews.report.view import ReviewView
from nmareport.reviews.results import Review
from nmareport.settings import Settings

SURVIVAL = 'reference = "Placebo"\nformat = "html"\n[[outcomes]]\noutcome = "Survival"\n'
LOW = '[[variants]]\nname = "Low"\nwhere = "rob=low"\n'
STEADY = [("A", 0.5, 0.1, "low"), ("A", 0.52, 0.1, "high"), ("B", 1.0, 0.1, "low"), ("B", 1.02, 0.1, "high")] * 3


def words_of(results, section=None, audience=SCREEN):
    """Whatever the review, its report has no raw value and no dead link."""
    document = review_document(results, {})
    outline, sections = Outline(document), [each for each in document.sections if section in (None, each.id)]
    parts = spans([block_text(block, audience) for each in sections for block in each.blocks_for(audience)])
    assert {part.anchor for part in parts if isinstance(part, See | Numbered)} - outline.anchors(SCREEN) == set()
    text = " ".join(plain(parts, outline.label).split())
    assert re.findall(r"\b(?:nan|inf|None(?! of))\b", text) == []
    return text


def forest_of(results):
    """The rows of page one's forest plot, by outcome and comparison."""
    outcomes = [outcome for part in forest_parts(ReviewView(results).outcomes) for outcome in part]
    return {(outcome.title, row.label): row for outcome in outcomes for row in outcome.rows}


def quoted(found, treatment):
    row = effect(found, found.run.primary, treatment, "Placebo", "log_hr")
    return "{:.2f} ({:.2f} to {:.2f})".format(*map(found.scale.natural, row[["median", "lower", "upper"]]))


@pytest.fixture
def reviewed(tmp_path):
    return lambda text, **sheets: nmareport.review(review_file(tmp_path, text, **sheets), quiet=True, jobs=1)


@pytest.mark.parametrize(
    ("events", "finding"), [('events = "bad"', "Better"), ('events = "good"', "Worse"), ("", "Lower hazard")]
)
def test_page_one_shows_harms_as_plainly_as_benefits(events, finding, reviewed):
    results = reviewed(f"{SURVIVAL}{events}\n{LOW}", Survival=trials(STEADY))
    a, b = (forest_of(results)["Survival", f"{name} vs Placebo"] for name in "AB")
    assert a.text == quoted(results.outcomes["Survival"], "A")
    assert (a.note, a.strong) == (f"{finding} under every prior", True)
    assert (b.note, b.strong) == ("No clear difference", False)
    page_one = words_of(results, "summary")
    assert "Both key results are the same under every prior." in page_one
    assert "changes none of 2 key results and none of 1 other comparison, judged against no effect only" in page_one
    assert ReviewView(results).headline.tone == "calm"


def test_a_harm_is_never_crowded_out_by_benefits(reviewed):
    rows = [(f"Drug {name}", 0.5, 0.1, "low") for name in "ABCDEFGHIJKLMNOP" for _ in range(2)]
    results = reviewed(f'{SURVIVAL}events = "bad"\nonly = "cb-turner"', Survival=trials([*rows, ("Z", 4, 0.1, "low")]))
    rows = forest_of(results)
    assert rows["Survival", "Z vs Placebo"].note.startswith("Worse")
    assert "rests on Trial 33" in rows["Survival", "Z vs Placebo"].note
    assert rows["Survival", "2 more"].note == "2 better under the default prior"


def test_the_tables_and_the_paper_quote_the_estimates_of_each_analysis(reviewed):
    results = reviewed(SURVIVAL + "baseline_risk = 0.2\n" + LOW, Survival=hazard_ratios())
    main, low = results.outcomes["Survival"], results.variants["Survival", "Low"]
    findings, variants = words_of(results, "findings"), words_of(results, "variants")
    assert f"A vs Placebo 4 {quoted(main, 'A')}" in findings
    ratio = main.scale.natural(effect(main, "cb-turner", "A", "Placebo", "log_hr")["median"])
    assert f"{1000 * (0.8**ratio - 0.8):.0f} fewer" in findings
    assert re.search(f"{re.escape(quoted(main, 'A'))} priors: [^(]* {re.escape(quoted(low, 'A'))}", variants)
    assert variants.count("not in the network") == 2
    assert "for 2 of the 4 key comparisons" in variants
    assert f"{quoted(low, 'A')} for A versus Placebo" in words_of(results, "paper")


@pytest.mark.parametrize(
    ("low", "high", "sentence", "tone"),
    [
        ([1.0] * 2, [0.5] * 12, "a clear difference was lost for A vs Placebo", "neutral"),
        ([0.5] * 5, [2.0] * 5, "a clear difference appeared for A vs Placebo", "neutral"),
        ([1.5] * 4, [0.4] * 24, "the conclusion was reversed for A vs Placebo", "caution"),
    ],
)
def test_a_variant_that_changes_a_conclusion_says_how(low, high, sentence, tone, reviewed):
    rows = [("A", ratio, 0.1, rob) for rob, ratios in (("low", low), ("high", high)) for ratio in ratios]
    results = reviewed(SURVIVAL + LOW, Survival=trials(rows))
    assert sentence in words_of(results, "paper")
    assert "“Low” changes 1 of 1 key result" in words_of(results, "summary")
    assert forest_of(results)["Survival", "A vs Placebo"].note.endswith("a variant changes it")
    assert "variants move it more" in words_of(results, "variants")
    assert ReviewView(results).headline.tone == tone


def test_a_variant_is_compared_at_each_line_of_a_threshold(reviewed):
    """Both intervals include no effect and 0.8, but only that of all the trials rules out 25% more deaths."""
    rows = [("A", 1.0, 0.3, "low")] * 3 + [("A", 0.85, 0.3, "high")] * 9
    results = reviewed(f'{SURVIVAL}events = "bad"\nthreshold = 1.25\n{LOW}', Survival=trials(rows))
    assert results.tables["variant_changes"].to_numpy().tolist() == [
        ["Survival", "Low", "A", "Placebo", True, 1.25, "below", "spanning"]
    ]
    words = words_of(results)
    assert "changes 1 of 1 key result, judged against no effect and the clinical thresholds" in words
    assert "at no effect, and at 0.8 and 1.25: the interval came to include 1.25 for A vs Placebo" in words
    assert ReviewView(results).headline.tone != "calm"

    own_threshold = reviewed(f"{SURVIVAL}threshold = 1.25\n{LOW}threshold = 1.1", Survival=trials(rows))
    assert "now includes 1.25; rules out neither 0.909 nor 1.1" in words_of(own_threshold, "variants")


def test_a_variant_that_splits_a_treatment_shows_the_new_ones(reviewed):
    table = trials([("A", 0.4, 0.1, "low"), ("A", 0.9, 0.1, "low"), ("B", 1.0, 0.1, "low")] * 3)
    table["regimen"] = ["A high dose", "A low dose", "B"] * 3
    text = f'{SURVIVAL}column.treatment = "treatment"\n[[variants]]\nname = "Doses"\ncolumn.treatment = "regimen"'
    results = reviewed(text, Survival=table)
    split, variants = results.variants["Survival", "Doses"], words_of(results, "variants")
    assert "A high dose and A low dose in place of A" in variants
    assert "lost" not in words_of(results, "summary")
    for name in ("A high dose", "A low dose"):
        assert f"{name} vs Placebo not in the network {quoted(split, name)}" in variants
        assert f"{quoted(split, name)} for {name} versus Placebo" in words_of(results, "paper")


def test_priors_matter_more_than_a_trial_that_weighs_nothing(reviewed):
    rows = [("A", 0.6, 0.1, "low"), ("A", 0.65, 0.1, "low"), ("A", 0.6, 4.0, "high")]
    results = reviewed(SURVIVAL + LOW, Survival=trials(rows))
    assert "priors move it more" in words_of(results, "variants")
    assert "For Survival, a conclusion depends on" in words_of(results, "summary")
    assert forest_of(results)["Survival", "A vs Placebo"].note.startswith("Depends on the prior")


@pytest.mark.parametrize(
    ("where", "on_page_one", "for_the_authors"),
    [
        ('"rob=low|high"', "One run of a variant left nothing out", "The variant “V” left nothing out"),
        ('["rob=low", "rob=high"]', "One run of a variant has no result", "There is no result for Survival (V)"),
    ],
)
def test_a_filter_that_keeps_every_row_or_none_is_never_silent(where, on_page_one, for_the_authors, reviewed):
    results = reviewed(f'{SURVIVAL}[[variants]]\nname = "V"\nwhere = {where}', Survival=trials(STEADY))
    assert on_page_one in words_of(results, "summary")
    assert for_the_authors in words_of(results, "actions")
    assert "--where" not in words_of(results, audience=READERS)


def test_the_reason_for_an_exclusion_is_printed(reviewed):
    text = f'{SURVIVAL}exclude_study = "Trial 1"\nreason."Trial 1" = "retracted"\n{LOW}reason.rob = "as registered"'
    words = words_of(reviewed(text, Survival=trials(STEADY)), audience=READERS)
    assert "retracted" in words
    assert "as registered" in words


def test_a_variant_in_another_measure_is_compared_at_no_effect_only(reviewed):
    variant = '[[variants]]\nname = "V"\nmeasure = "smd"\nprimary = "cb-u-5"'
    words = words_of(reviewed(f'[[outcomes]]\nmeasure = "md"\nthreshold = 2\n{variant}', Pain=means()))
    assert "“V” (as standardised mean differences; with Uniform(0, 5) as the primary prior)".lower() in words.lower()
    assert "V (10 trials, SMD)" in words
    assert "judged against no effect only" in words
    assert "move it more" not in words.replace("“move it more”", "")  # they have no common scale


def test_readers_get_no_advice_and_authors_get_it_all(reviewed):
    text = f'{SURVIVAL}[[outcomes]]\noutcome = "Pain"\nmeasure = "md"\n[[outcomes]]\noutcome = "Bleeding"\n{LOW}'
    results = reviewed(text, Survival=hazard_ratios(), Pain=means(), Bleeding=unreadable())
    readers, authors = (words_of(results, audience=audience) for audience in (READERS, AUTHORS))
    unwanted = r"--\w+|\b(?:should|consider|marginal|robust|stress test|main priors?|least favourable|firm)\b"
    assert re.findall(unwanted, readers, re.IGNORECASE) == []
    assert "there is no result for Bleeding" in readers
    assert "900" in authors
    assert re.search("The differences have no unit.*?This is for Pain", authors)


@pytest.mark.parametrize("state", ["arm-based", "main failed", "variant failed"])
def test_any_state_of_the_fits_reaches_a_true_report(state, smoking):
    def failed(results):
        return changed(results, fits=results.fits.assign(status="failed", converged=False))

    main = failed(smoking) if state == "main failed" else smoking
    if state == "arm-based":
        main = replace(smoking, run=replace(smoking.run, primary=smoking.run.references["ab"]))
    outcome = PlannedOutcome("Quitting", "Quitting", None, smoking.settings)
    variant = Variant("V", {"Quitting": smoking.settings}, {"seed": 1})
    analyses = {
        Analysis("Quitting"): main,
        Analysis("Quitting", "V"): failed(smoking) if state == "variant failed" else smoking,
    }
    words = words_of(Review(Protocol(Path("review.toml"), b"", Settings(), [outcome], [variant], []), analyses))
    expected = {
        "arm-based": ["The main analysis is here the contrast-based one", "“V” changes none of"],
        "main failed": ["Quitting has no estimates", "No key result could be compared"],
        "variant failed": ["One run of a variant has no result", "Its analysis did not converge"],
    }
    assert [text for text in expected[state] if text not in words] == []


def test_page_one_names_a_trial_that_may_be_mistyped_before_other_warnings(reviewed):
    doubtful = trials([("A", 0.6, 0.1, "low"), ("A", 0.65, 0.1, "low")])
    swapped = trials([*[("A", 0.5, 0.1, "low")] * 12, ("A", 2.0, 0.1, "low")])
    text = "".join(f'[[outcomes]]\nsheet = "Few"\nname = "Outcome {number}"\n' for number in range(3))
    page_one = words_of(reviewed(f'{text}[[outcomes]]\nsheet = "Many"', Few=doubtful, Many=swapped), "summary")
    assert re.search("Warnings Many: [^:]*Trial 13.* Outcome 0, Outcome 1 and Outcome 2: ", page_one)


@pytest.mark.parametrize("slope", [0, 3])
def test_page_one_says_where_small_trials_give_other_effects(slope, reviewed):
    rows = [("A", math.exp(-slope * se), se, "low") for se in np.linspace(0.05, 0.4, 12)]
    results = reviewed(SURVIVAL, Survival=trials(rows))
    assert ("vary with the size of the trials for Survival" in words_of(results, "summary")) == bool(slope)
    assert ("no major warning" in words_of(results, "actions")) != bool(slope)


def test_an_outcomes_report_has_its_own_title_and_a_way_back(reviewed):
    outcomes = '[[outcomes]]\noutcome = "Survival"\nname = "Death"\n[[outcomes]]\noutcome = "Survival"\ntitle = "Own"'
    results = reviewed(f'title = "Review"\n{outcomes}', Survival=trials(STEADY), Pain=means())
    documents = [outcome_document(found, results.protocol) for found in results.outcomes.values()]
    assert [document.title for document in documents] == ["Death: Review", "Own"]
    assert {(each.parent.address, each.parent.text) for each in documents} == {("../report.html", "Review")}


def test_the_protocol_says_once_what_the_outcomes_share(tmp_path):
    text = f'{SURVIVAL}threshold = 0.8\n[[outcomes]]\noutcome = "Pain"\nmeasure = "md"\n{LOW}outcomes = "Pain"'
    checked = check_review(review_file(tmp_path, text, Survival=hazard_ratios(), Pain=means()))
    survival, pain, shared, variant = protocol_paragraphs(checked)
    assert "each treatment against Placebo" in shared
    assert re.match("Survival. We will estimate hazard ratios.*thresholds 0.8 and 1.25", survival)
    assert pain.startswith("Pain. We will estimate mean differences")
    assert variant == "We will repeat the analysis of Pain in the variant “Low” (only rows where rob is “low”)."


@pytest.mark.stan
def test_the_written_documents_keep_names_as_text_and_have_the_estimates(reviewed, tmp_path):
    name, out = "=<b>Death</b> & {{ 1 }}", tmp_path / "out"
    text = f'reference = "Placebo"\nformat = "html,docx,xlsx"\n[[outcomes]]\nname = "{name}"\nformat = "xlsx"\n'
    results = reviewed(text + LOW.replace("Low", name), Survival=trials(STEADY))
    assert {path.name for path in results.write(out)} == {"report.html", "manuscript.docx", "tables.xlsx"}
    assert "<b>Death" not in (out / "report.html").read_text("utf-8")
    assert not exported(out, "effects").outcome.str.startswith("=").any()
    in_word = str(word_tables(out)).replace("\\xa0", " ")
    cells = list(
        pd.concat(pd.read_excel(out / "tables.xlsx", sheet_name=None, header=None, engine="openpyxl"))
        .to_numpy()
        .ravel()
    )
    assert name in in_word
    assert name in cells
    for found in (results.outcomes[name], results.variants[name, name]):
        assert quoted(found, "A") in in_word
        ratio = found.scale.natural(effect(found, "cb-turner", "A", "Placebo", "log_hr")["median"])
        assert pytest.approx(ratio) in [cell for cell in cells if isinstance(cell, float)]


@pytest.mark.slow
@pytest.mark.pdf
def test_ten_outcomes_and_three_variants_take_at_most_twenty_pages(tmp_path):
    results = nmareport.review(ten_outcomes(tmp_path), quiet=True)
    publish(review_document(results, {}), tmp_path / "out", ["pdf"])
    pages = pdf_pages(tmp_path / "out")
    assert (len(results.outcomes), len(results.variants)) == (10, 30)
    assert len(pages) <= 20
    assert "Not assessed" in pages[0]
    assert "SSRI vs Placebo" in pages[0]
    assert [name for name in results.outcomes if name not in " ".join(pages[:3])] == []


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
    assert {"review.toml", "Response.pdf", "Adverse-events.pdf"} <= attached
