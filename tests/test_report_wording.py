"""The sentences say what the tables say, and no more."""

import dataclasses
import math
import re

import msgspec
import numpy as np
import pytest
from nmareport.report.wording import checks
from nmareport.report.wording.cautions import cautions
from nmareport.report.wording.headline import headline
from nmareport.report.wording.paper import paper_text
from nmareport.report.wording.priors import name_priors, primary_prior
from nmareport.report.wording.ranks import leader_sentences
from nmareport.report.wording.verdicts import change_words, is_borderline, verdict_sentence
from report_files import ROOT, analyse, network, star

import nmareport.analysis
from nmareport.models.posterior import Absent
from nmareport.publish import numbers
from nmareport.report.terminal import summary_lines
from nmareport.report.view import View
from nmareport.words import count, every, join, opening

SMOKING = ROOT / "examples" / "smoking.csv"
ONE_SIDED = network(
    {
        "S1": [("A", 20, 100), ("B", 30, 100)],
        "S2": [("A", 25, 110), ("B", 33, 105)],
        "S3": [("A", 12, 90), ("C", 0, 95)],
    }
)


@pytest.fixture(autouse=True)
def no_bitmaps(monkeypatch):
    monkeypatch.setattr("nmareport.publish.render.save_bitmaps", lambda *_: None)


def html_text(results, tmp_path):
    """The whole report, which must have no raw value in it whatever the case."""
    dataclasses.replace(results, settings=msgspec.structs.replace(results.settings, format=("html",))).write(tmp_path)
    body = re.search(r"<main.*</main>", (tmp_path / "report.html").read_text("utf-8"), re.DOTALL)[0]
    text = " ".join(re.sub(r"<[^>]*>", " ", body).split())
    assert re.findall(r"\b(?:nan|inf|None(?! of))\b", text) == []
    return text


def with_verdicts(results, *verdicts):
    table = results.verdicts.query("family == 'cb'").head(len(verdicts)).assign(verdict=verdicts, changed_by="")
    return View(dataclasses.replace(results, verdicts=table))


def failing(monkeypatch, analysis):
    fit = nmareport.analysis.fit_matrix
    lost = {analysis: Absent("failed", "R-hat is 1.210, above 1.01")}
    monkeypatch.setattr(nmareport.analysis, "fit_matrix", lambda *arguments: fit(*arguments) | lost)
    return analyse(SMOKING)


def test_page_one_of_smoking_is_calm(smoking, tmp_path):
    text = html_text(smoking, tmp_path)
    assert 'class="verdict calm"' in (tmp_path / "report.html").read_text("utf-8")
    assert "Of 6 comparisons, 2 show a difference under all 12 heterogeneity priors and 4 under none" in text


def test_page_one_of_copd_is_not_calm_though_nothing_changes(copd, tmp_path):
    text = html_text(copd, tmp_path)
    assert 'class="verdict caution"' in (tmp_path / "report.html").read_text("utf-8")
    assert "All 6 comparisons are inconclusive" in text
    assert "The data say little about heterogeneity." in text


def test_a_borrowed_finding_is_not_said_of_the_inverse_gamma_priors(copd):
    facts = cautions(View(copd))[0].facts
    assert "half as wide" in facts
    assert not re.search("inverse-gamma|all 12", facts)


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["robust"], "The only comparison shows a difference under all 12 heterogeneity priors."),
        (["sensitive"], "The only comparison depends on the prior."),
        (["not-estimable"], "The only comparison cannot be estimated."),
        (["not-estimable"] * 3, "None of the 3 comparisons can be estimated."),
        (["robust"] * 3, "All 3 comparisons show a difference under all 12 heterogeneity priors."),
        (
            ["inconclusive", "too-close", "not-estimable"],
            "Of 3 comparisons, 1 is inconclusive under all 12 heterogeneity priors; 1 is too close to call; "
            "1 cannot be estimated.",
        ),
        (
            ["robust", "inconclusive", "sensitive", "sensitive"],
            "Of 4 comparisons, 1 shows a difference under all 12 heterogeneity priors and 1 under none; "
            "2 depend on the prior.",
        ),
    ],
)
def test_the_verdict_is_right_for_none_one_and_many(smoking, verdicts, expected):
    assert verdict_sentence(with_verdicts(smoking, *verdicts), "cb") == expected


def test_a_comparison_too_close_to_call_is_not_calm(smoking):
    top = headline(with_verdicts(smoking, "robust", "too-close"))
    assert (top.tone, top.text) == ("caution", "The conclusion may depend on the prior for 1 of 6 comparisons")


def test_a_changed_leader_or_a_failed_check_is_not_calm(smoking):
    changed = dataclasses.replace(smoking, leaders=smoking.leaders.assign(changed=True))
    assert headline(View(changed)).text.endswith("but the ranking depends on the prior")
    status = smoking.fits["status"].mask(smoking.fits["analysis"] == "cb-ume", "failed")
    failed = dataclasses.replace(smoking, fits=smoking.fits.assign(status=status, converged=status == "converged"))
    assert headline(View(failed)).tone == "caution"


def test_borderline_calls_are_told_from_firm_ones(smoking):
    special = {"cb-turner": ("below", False), "cb-u-2": ("spanning", True), "cb-u-5": ("spanning", False)}
    calls = [special.get(analysis, ("below", True)) for analysis in smoking.calls["analysis"]]
    table = smoking.calls.assign(call=[call for call, _ in calls], firm=[firm for _, firm in calls])
    view = with_verdicts(dataclasses.replace(smoking, calls=table), "sensitive")
    (row,) = view.sensitive("cb")
    assert change_words(view, row) == "spans 1 under uniform(0, 2), and narrowly under 1 other"
    assert is_borderline(view, row)
    assert "itself borderline" in summary_lines(view.results)[2]
    # Calls that differ are spelled out for the paper even where the verdict is only "too close".
    close = dataclasses.replace(view.results, verdicts=smoking.verdicts.assign(verdict="too-close"))
    assert "the interval spans 1 under uniform(0, 2)" in paper_text(View(close)).results


def test_priors_are_named_exactly(smoking):
    view = View(smoking)
    every_id = [prior.id for prior in view.priors("cb")]
    assert (
        name_priors(view, ["cb-u-2", "cb-u-5", "cb-u-10", "cb-hn-1"]) == "all 3 uniform priors and half-normal (SD 1)"
    )
    assert name_priors(view, ["cb-u-2", "cb-u-5"]) == "uniform(0, 2) and uniform(0, 5)"
    assert name_priors(view, every_id[1:]) == "every prior except inverse-gamma(0.1, 0.1)"
    assert name_priors(view, every_id) == "all 12 priors"


def test_nothing_is_best_or_the_authors_choice_unless_they_said_so(smoking):
    view = View(smoking)
    assert "best" not in paper_text(view).results
    assert "the authors named none" in primary_prior(view)
    assert "Our primary" not in paper_text(view).methods


def test_own_primary_prior_and_thresholds(tmp_path):
    own = {"prior": "tau ~ half-cauchy(scale=0.5)", "primary": "cb-own-1", "rationale": "As in the protocol"}
    text = html_text(analyse(SMOKING, threshold=2, events="good", **own), tmp_path)
    assert "τ ~ half-cauchy(scale = 0.5)" in text
    assert "The authors chose it. Their rationale: As in the protocol." in text
    assert "Against the thresholds 0.5 and 2, all 6 comparisons span at least one" in text
    assert re.search(r"Group counselling \(SUCRA \d+%; the next has \d+%\) ranks best under every prior", text)


def test_a_failed_fit_leaves_nothing_robust(monkeypatch, tmp_path):
    results = failing(monkeypatch, "cb-u-2")
    text = html_text(results, tmp_path)
    assert headline(View(results)).tone == "caution"
    assert "None of the 6 comparisons has a verdict, because 1 analysis did not converge." in text
    assert "lies below 1 under both priors with a result" in text
    assert "All analyses converged" not in text


def test_a_failed_primary_is_said_first(monkeypatch, tmp_path):
    results = failing(monkeypatch, "cb-turner")
    assert summary_lines(results)[0].startswith("The reference analysis did not converge")
    text = html_text(results, tmp_path)
    assert "The reference analysis did not converge" in text[:300]
    assert "League table" not in text


def test_one_prior_is_no_test(tmp_path):
    text = html_text(analyse(SMOKING, only="cb-hn-1"), tmp_path)
    assert "Only one prior was run, so dependence on the prior is untested" in text
    assert "To assess sensitivity" not in text


def test_an_arm_based_primary_leads(tmp_path):
    text = html_text(analyse(star("ABC"), only="ab-eq,ab-eq-ev,cb-turner,cb-u-2", primary="ab-eq-ev"), tmp_path)
    assert text.index("both covariance priors") < text.index("In the contrast-based model")
    assert "These results are from the arm-based model under equal correlation (equal SDs)" in text


def test_a_single_study_holds_nothing_about_tau(tmp_path):
    results = analyse(network({"Only": [("A", 10, 100), ("B", 25, 100)]}))
    assert headline(View(results)).tone == "caution"
    assert "The data hold nothing about heterogeneity." in html_text(results, tmp_path)


def test_no_estimable_pair(tmp_path):
    text = html_text(analyse(network({"S1": [("A", 0, 100), ("B", 25, 100)]})), tmp_path)
    assert "No comparison can be estimated from these counts" in text
    assert "Zero cells for A (0/100 in 1 trial)" in text


def test_zero_cells_are_told_apart(transplant):
    facts = {caution.title: caution.facts for caution in cautions(View(transplant))}
    assert "Antithrombin III (0/13 in 1 trial)" in facts["Five comparisons are one-sided."]
    assert "Solvent detergent plasma (0/12 in 1 trial)" in facts["The data hold no information on 6 comparisons."]
    assert "among the 5 treatments that can be ranked" in leader_sentences(View(transplant), "cb")[0]


def test_estimates_that_rest_on_the_effect_prior_are_marked(tmp_path):
    results = analyse(ONE_SIDED, effect_prior_sd=2)
    text = html_text(results, tmp_path)
    assert headline(View(results)).tone == "caution"
    assert re.search(r"C vs A 1 [\d.]+ \([^)]*\)†", text)
    assert not re.search(r"B vs A 2 [\d.]+ \([^)]*\)†", text)


def test_an_inconsistent_network_is_flagged():
    # A to B and B to C each halve the odds, yet A to C doubles them.
    loop = [("A", "B", 110), ("B", "C", 110), ("A", "C", 330)]
    studies = {
        f"{a}{b}{n}": [(a, 200 + n, 1000 + k), (b, events - n, 990 + k)]
        for k, (a, b, events) in enumerate(loop)
        for n in range(4)
    }
    view = View(analyse(network(studies)))
    assert headline(view).tone == "caution"
    assert "The network may be inconsistent." in [caution.title for caution in cautions(view)]
    assert "direct and indirect evidence disagree" in paper_text(view).results


def test_a_consistent_network_is_not_flagged(stroke):
    assert checks.inconsistency_caution(View(stroke)) is None


def test_a_star_has_no_closed_loop(tmp_path):
    text = html_text(analyse(star("ABCD")), tmp_path)
    assert "The network has no closed loop, so consistency cannot be checked." in text
    assert "Consistency was checked" not in text


def test_a_dic_just_under_the_margin_does_not_read_as_the_margin():
    assert [checks.dic_difference(gap) for gap in (2.16, 4.96, 4.999, 5.0)] == ["2.2", "4.96", "4.99", "5.0"]


@pytest.mark.parametrize(
    ("value", "mcse", "expected"),
    [(0.6234, 0.001, "0.62"), (2.345, 0.02, "2.3"), (23.4, 0.2, "20"), (1e-40, 0, "<0.001"), (math.nan, 0, "—")],
)
def test_a_ratio_has_the_digits_that_its_error_supports(value, mcse, expected):
    assert numbers.ratio(math.log(value), mcse) == expected


def test_an_end_near_one_shows_its_side():
    assert numbers.interval(numbers.Estimate(*np.log([0.7, 0.5, 0.997]))) == "0.50 to 0.997"


def test_grammar():
    assert [count(number, "study") for number in (0, 1, 1200)] == ["no study", "1 study", "1,200 studies"]
    assert [every(number, "prior") for number in (1, 2, 3)] == ["the only prior", "both priors", "all 3 priors"]
    assert join("abcde", limit=2) == "a, b and 3 others"
    assert [opening(text) for text in ("1 study", "40 studies", "no arm")] == ["One study", "40 studies", "No arm"]
