"""The sentences say what the tables say, and no more."""

import dataclasses
import html
import math
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from example_results import EXAMPLES
from networks import select, trials

import nmareport
import nmareport.analysis
from nmareport.models.posterior import Absent
from nmareport.outcomes.scales import SCALES
from nmareport.publish import numbers
from nmareport.publish.drawing.picture import pictures_of
from nmareport.publish.drawing.style import HIGHLIGHT
from nmareport.publish.numbers import Estimate, Notation
from nmareport.publish.render import Renderer
from nmareport.report.comparisons.maps import call_map
from nmareport.report.consistency.words import consistency_cautions
from nmareport.report.document import report_document
from nmareport.report.fit.words import dic_difference
from nmareport.report.heterogeneity.words import tau_cautions
from nmareport.report.network.zero_cells import zero_cell_cautions
from nmareport.report.paper.text import paper_text
from nmareport.report.priors.words import name_priors
from nmareport.report.ranks.words import leader_sentence, rank_cautions
from nmareport.report.sensitivity.words import change_words, tally_sentence
from nmareport.report.summary.actions import cautions
from nmareport.report.summary.headline import box_sentences, headline
from nmareport.report.terminal import summary_lines
from nmareport.report.view import View, pair_of
from nmareport.results.verdicts import VerdictRow
from nmareport.words import count, every, join, opening

FAULTS = Path(__file__).parent / "faults"
SEVEN = ["stroke", "smoking", "copd", "transplant", "atrial_fibrillation", "parkinson", "pancreas"]
FEW_PRIORS = "cb-turner,cb-u-2,cb-hn-1"
RATIOS = Notation(SCALES["or"])


def analyse(data, **settings):
    return nmareport.analyze(data, quiet=True, jobs=1, **settings)


def exact(*studies, se=0.1, **settings):
    """From one (treatment, comparator, log odds ratio) for each study, or a list of them. It needs no sampler."""
    rows = [
        (f"S{number}", *contrast, se + number / 1000)
        for number, study in enumerate(studies, 1)
        for contrast in (study if isinstance(study, list) else [study])
    ]
    data = pd.DataFrame(rows, columns=["study", "treatment", "comparator", "estimate", "se"])
    return analyse(data, **{"measure": "log-or", **settings})


def star(**settings):
    """B lowers the odds of A, C does nothing, and both are well replicated."""
    spread = np.linspace(-0.1, 0.1, 6)
    return exact(*(("B", "A", each - 1) for each in spread), *(("C", "A", each) for each in spread), **settings)


def failing(monkeypatch, analysis):
    fit = nmareport.analysis.fit_matrix
    lost = {analysis: Absent("failed", "R-hat is 1.210, above 1.01")}
    monkeypatch.setattr(nmareport.analysis, "fit_matrix", lambda *arguments: fit(*arguments) | lost)
    return star(only=FEW_PRIORS)


def changed(results, **tables):
    return dataclasses.replace(results, tables=results.tables | tables)


def with_grades(results, *grades):
    """A view of as many comparisons as there are `grades`, each a verdict or a "verdict degree"."""
    verdict, degree = zip(*(f"{grade} ".split(" ")[:2] for grade in grades), strict=True)
    verdicts = select(results.verdicts, family="cb").head(len(grades)).assign(verdict=verdict, degree=degree)
    return View(changed(results, verdicts=verdicts, comparisons=results.comparisons.head(len(grades))))


@cache
def page(results):
    document = report_document(results)
    pictures = {name: pictures_of(figure) for name, figure in document.figures.items() if figure}
    return Renderer(document.template, document.context, pictures).for_screen()


def report_text(results):
    """The whole report with its figures' labels, which must have no raw value in it whatever the case."""
    body = re.search(r"<main.*</main>", page(results), re.DOTALL)[0]
    body = re.sub(r"<(script|style).*?</\1>", " ", body, flags=re.DOTALL)
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())
    assert re.findall(r"\b(?:nan|inf|None(?! of))\b", text) == []
    return text


def paper(results):
    return paper_text({"": View(results)}).as_file()


def titles(results):
    return [caution.title for caution in cautions(View(results))]


# The headline and the counts


def test_page_one_of_smoking_is_calm(smoking):
    assert 'class="verdict calm"' in page(smoking)
    assert "Of all 6 comparisons, 2 show a difference under every prior and 4 show no clear" in report_text(smoking)


def test_page_one_of_copd_warns_though_nothing_changes(copd):
    assert headline(View(copd)).text.startswith("No comparison shows a clear difference")
    assert "None of the 6 comparisons shows a clear difference under any prior." in report_text(copd)
    assert "The data say little about how much the trials differ." in titles(copd)


def test_a_marginal_change_is_said_beneath_a_calm_headline_and_is_not_called_robust(stroke):
    top, terminal = headline(View(stroke)), "\n".join(summary_lines(stroke))
    assert (top.tone, "materially" in top.text) == ("calm", True)
    assert re.search(r"Dabigatran 150mg vs VKAs: OR 0\.6\d \(.*\)\. Marginal", terminal)
    assert re.search(r"borderline for .*Dabigatran 150mg versus VKAs \([^)]*fewer events 9[56]% to", paper(stroke))


@pytest.mark.parametrize(
    ("grades", "expected"),
    [
        (["robust"], "The only comparison shows a difference under every prior."),
        (["sensitive material"], "The only comparison changes materially."),
        (["not-estimable"], "The only comparison cannot be estimated."),
        (["not-estimable"] * 3, "None of the 3 comparisons can be estimated."),
        (["robust"] * 3, "All 3 comparisons show a difference under every prior."),
        (
            ["inconclusive", "too-close marginal", "not-estimable"],
            "Of all 3 comparisons, 1 shows no clear difference under any prior, 1 is borderline (a marginal change) "
            "and 1 cannot be estimated.",
        ),
        (
            ["robust", "sensitive stress-only", "sensitive material", "too-close material"],
            "Of all 4 comparisons, 1 shows a difference under every prior, 2 change materially and 1 is in doubt only "
            "in the stress test.",
        ),
    ],
)
def test_the_tally_is_right_for_none_one_and_many(smoking, grades, expected):
    assert tally_sentence(with_grades(smoking, *grades), "cb") == expected


@pytest.mark.parametrize(
    ("grade", "tone", "start"),
    [
        ("robust", "calm", "No conclusion depends on"),
        ("sensitive stress-only", "calm", "No conclusion depends materially on"),
        ("too-close marginal", "calm", "No conclusion depends materially on"),
        ("too-close material", "caution", "For 1 of 2 comparisons, the conclusion depends materially on"),
        ("sensitive material", "caution", "For 1 of 2 comparisons, the conclusion depends materially on"),
    ],
)
def test_only_a_material_change_alarms(smoking, grade, tone, start):
    top = headline(with_grades(smoking, "robust", grade))
    assert (top.tone, top.text[: len(start)]) == (tone, start)


def test_a_changed_leader_is_a_warning_and_a_failed_check_an_alarm(smoking):
    moved = changed(smoking, leaders=smoking.leaders.assign(changed=True))
    assert any("ranking depends on the prior" in title for title in titles(moved))
    status = smoking.fits["status"].mask(smoking.fits["analysis"] == "cb-ume", "failed")
    failed = changed(smoking, fits=smoking.fits.assign(status=status, converged=status == "converged"))
    assert headline(View(failed)).tone == "caution"


@pytest.mark.parametrize("example", SEVEN)
def test_the_terminal_leaves_three_of_ten_lines_for_the_files(example, request):
    results = request.getfixturevalue(example)
    lines = summary_lines(results)
    assert len("\n".join(lines).splitlines()) <= 7
    assert lines[0] == f"{headline(View(results)).text}."


@pytest.mark.parametrize("example", SEVEN)
def test_the_paper_gives_the_tables_estimate_for_every_key_comparison(example, request):
    results = request.getfixturevalue(example)
    scale, text = results.scale, paper(results).partition("\nResults\n")[2].replace("−", "-")
    effects = select(results.effects, analysis=results.run.primary, measure=scale.measure, estimable=True)
    medians = {(row.treatment, row.comparator): row.median for row in effects.itertuples()}
    medians |= {(second, first): -median for (first, second), median in medians.items()}
    keys = [pair for pair in results.run.key_pairs if pair in medians]
    assert keys
    for first, second in keys:
        printed = re.findall(rf"{re.escape(first)}(?: versus {re.escape(second)})? \([A-Z]+ (-?[\d.]+),", text)
        expected = math.exp(medians[first, second]) if scale.is_ratio else medians[first, second]
        assert pytest.approx(expected, abs=0.0051) in [float(each) for each in printed]


# Priors


def test_a_borrowed_finding_is_not_said_of_the_inverse_gamma_priors(copd):
    facts = tau_cautions(View(copd))[0].facts
    assert "at least 50% as wide" in facts
    assert not re.search("inverse-gamma|all 12", facts)


def test_borderline_calls_are_told_from_firm_ones(smoking):
    special = {"cb-turner": ("below", False), "cb-u-2": ("spanning", True), "cb-u-5": ("spanning", False)}
    calls = [special.get(analysis, ("below", True)) for analysis in smoking.calls["analysis"]]
    table = smoking.calls.assign(call=[call for call, _ in calls], firm=[firm for _, firm in calls])
    pair = pair_of(smoking.rows(VerdictRow)[0])
    words = change_words(View(changed(smoking, calls=table)), "cb", pair, 1.0)
    assert words == "spans 1 under uniform(0, 2), and narrowly under 1 other"
    agreeing = View(changed(smoking, calls=table.assign(call="below")))
    assert change_words(agreeing, "cb", pair, 1.0) == "lies below 1 under all 12 priors, but not always firmly"
    stressed = table.assign(call=np.where(table["analysis"] == "cb-ig-0.1", "spanning", "below"))
    assert change_words(View(changed(smoking, calls=stressed)), "cb", pair, 1.0) == (
        "spans 1 under inverse-gamma(0.1, 0.1); the main priors agree, but not all firmly"
    )


def test_priors_are_named_exactly(smoking):
    view = View(smoking)
    every_id = view.analyses("cb")
    some = ["cb-u-2", "cb-u-5", "cb-u-10", "cb-hn-1"]
    assert name_priors(view, some) == "the 3 uniform priors and half-normal (SD 1)"
    assert name_priors(view, ["cb-u-2", "cb-u-5"]) == "uniform(0, 2) and uniform(0, 5)"
    assert name_priors(view, every_id[1:]) == "every prior except inverse-gamma(0.1, 0.1)"
    assert name_priors(view, every_id) == "all 12 priors"


def test_nothing_is_best_or_the_authors_choice_unless_they_said_so():
    results = star()
    assert not re.search("best|Our primary", paper(results))
    assert "The authors named no prior of their own." in report_text(results)


def test_own_primary_prior_and_thresholds():
    own = {"prior": "tau ~ half-cauchy(scale=0.5)", "primary": "cb-own-1", "rationale": "As in the protocol"}
    text = report_text(star(threshold=2, events="bad", **own))
    assert "τ ~ half-cauchy(scale = 0.5)" in text
    assert "The authors chose it. Their rationale: As in the protocol." in text
    assert "At the clinical thresholds 0.5 and 2, " in text
    assert "Robust: fewer events At 0.5 and 2, " in text
    assert "The top-ranked treatment was B, with a probability of >99% of being the best." in text


def test_a_change_at_a_clinical_threshold_is_said_to_be_there():
    results = star(threshold=2)
    verdicts = results.verdicts
    at_two = (verdicts["threshold"] == 2) & (verdicts["treatment"] == "B")
    at_one = (verdicts["threshold"] == 1) & (verdicts["treatment"] == "C") & (verdicts["comparator"] == "A")

    def first_title(material):
        table = verdicts.assign(verdict=np.where(material, "sensitive", "robust"), degree="material")
        return titles(changed(results, verdicts=table))[0].removeprefix("The conclusion depends on the prior for ")

    assert first_title(at_one) == "C vs A."
    assert first_title(at_two) == "B vs A at a clinical threshold."
    assert first_title(at_one | at_two) == "C vs A and B vs A, 1 of them at a clinical threshold."


def test_priors_that_were_left_out_are_named_on_page_one_and_in_the_paper():
    results = star(only="cb-turner,cb-u-2,cb-u-5,cb-u-10,cb-hn-0.5,cb-hn-1,cb-hn-2,cb-ig-0.001")
    dropped = "of the software’s 10 priors were left out: inverse-gamma(0.1, 0.1) and inverse-gamma(0.01, 0.01)"
    assert f"2 {dropped}" in box_sentences(View(results))[0]
    assert f"Two {dropped}" in paper(results)


def test_a_failed_fit_leaves_nothing_robust(monkeypatch, empty_cache):
    results = failing(monkeypatch, "cb-u-2")
    text = report_text(results)
    assert headline(View(results)).tone == "caution"
    assert "All 3 comparisons have no verdict (1 analysis did not converge)." in text
    assert "There was no usable result under uniform(0, 2)." in text
    assert change_words(View(results), "cb", ("B", "A"), 1.0) == "lies below 1 under both priors with a result"
    assert not re.search("Robust:|Under every prior|that were run converged", text)


def test_a_failed_primary_is_said_first(monkeypatch, empty_cache):
    results = failing(monkeypatch, "cb-turner")
    assert summary_lines(results)[0].startswith("The default analysis did not converge")
    text = report_text(results)
    assert "The default analysis did not converge" in text[:300]
    assert "League table" not in text


def test_one_prior_is_no_test():
    text = report_text(star(only="cb-hn-1"))
    assert "Only one prior was run, so the check is incomplete" in text
    assert "There is no other main prior to compare with." in text
    assert not re.search("To assess sensitivity|checked under other priors", text)


@pytest.mark.parametrize(
    ("primary", "advice"),
    [("cb-turner", "Quote the least favourable interval, 0.0"), ("cb-u-10", "Keep to the primary interval")],
)
def test_the_advice_on_a_material_change_names_the_interval_to_quote(primary, advice):
    results = exact(("B", "A", -1), ("B", "A", -0.8), only="cb-turner,cb-u-10", primary=primary)
    assert cautions(View(results))[0].advice.startswith(advice)


@pytest.mark.stan
def test_an_arm_based_primary_leads():
    data = trials({"A": (40, 200), "B": (20, 190)}, {"A": (41, 201), "B": (27, 191)}, {"A": (42, 202), "C": (34, 192)})
    text = report_text(analyse(data, only="ab-eq,ab-eq-ev,cb-turner,cb-u-2", primary="ab-eq-ev"))
    assert text.index("run under 2 main priors") < text.index("A second, “contrast-based” model")
    assert "from the arm-based model under the primary prior, equal correlation (equal SDs)" in text


# Heterogeneity


def test_a_single_study_holds_nothing_about_tau():
    results = exact(("B", "A", 0.9))
    assert "No trial can be set against another, to show how much trials differ." in titles(results)
    assert "so τ rests on its prior." in report_text(results)


def fault(name, **settings):
    return pytest.param(lambda: analyse(FAULTS / f"{name}.csv", only="cb", **settings), id=name, marks=pytest.mark.stan)


def made_up(*studies, **settings):
    return pytest.param(lambda: exact(*studies, **settings), id="made up")


@pytest.mark.parametrize(
    "analysed", [fault("large-heterogeneity"), made_up(*(("B", "A", each) for each in np.linspace(-4, 4, 16)))]
)
def test_large_heterogeneity_is_not_called_unknown(analysed):
    results = analysed()
    text = report_text(results)
    assert select(results.parameters, analysis="cb-u-10")["lower"].item() > 1.5
    assert "Under uniform(0, 2), τ presses against the prior’s upper limit, which is too low for these data." in text
    assert "Heterogeneity was large." in text
    assert not re.search("say little|little information", text)


@pytest.mark.parametrize(
    "analysed",
    [
        fault("effect-prior", effect_prior_sd=2),
        made_up(*((name, "Control", 0.1) for name in "ABCDEFGHIJ"), effect_prior_sd=1),
    ],
)
def test_tau_is_not_said_to_follow_its_prior_when_the_effect_prior_constrains_it(analysed):
    results = analysed()
    tau = select(results.parameters, analysis="cb-u-10").iloc[0]
    assert (results.run.informs_tau, results.run.informs_effects) == (False, True)
    assert tau["upper"] < tau["prior_upper"] / 2
    assert "τ rests on its own prior, and on the prior for effects, which constrains it." in report_text(results)


@pytest.mark.parametrize("analysed", [fault("flat-prior-at-limit"), made_up(("B", "A", -14), ("B", "A", 14))])
def test_no_prior_is_in_conflict_above_a_flat_one_that_is_at_its_limit(analysed):
    results = analysed()
    above = results.parameters.query("parameter == 'tau' and median > 10")["analysis"]
    conflicts = [each.facts for each in tau_cautions(View(results)) if "lies outside" in each.facts]
    assert above.str.startswith("cb-ig").sum() == len(above) > 0
    assert conflicts
    assert not [facts for facts in conflicts if "inverse-gamma" in facts]


# Zero cells


@pytest.mark.stan
def test_no_estimable_pair():
    text = report_text(analyse(trials({"A": (0, 100), "B": (25, 100)}), only=FEW_PRIORS))
    assert "No comparison can be estimated from these data" in text
    assert "zero cells for A (0/100 in 1 trial)" in text


def test_zero_cells_are_told_apart(transplant):
    (caution,) = zero_cell_cautions(View(transplant))
    assert "For 5 comparisons, zero cells for Antithrombin III (0/13 in 1 trial) leave one end" in caution.facts
    assert "For 6 comparisons, zero cells for Solvent detergent plasma (0/12 in 1 trial) leave both" in caution.facts
    assert "of the 5 that could be ranked" in leader_sentence(View(transplant))


@pytest.mark.stan
@pytest.mark.parametrize(
    ("data", "direction"),
    [
        (FAULTS / "no-direction.csv", ""),
        (trials({"Placebo": (1998, 2000), "New": (8, 8)}, {"Placebo": (20, 200), "Old": (10, 200)}), ""),
        (trials({"Placebo": (30, 100), "New": (0, 100)}, {"Placebo": (20, 200), "Old": (10, 200)}), "fewer"),
    ],
    ids=["no-direction", "only events", "a real direction"],
)
def test_a_zero_cell_gives_a_direction_only_where_the_estimate_supports_it(data, direction):
    text = report_text(analyse(data, only="cb-turner"))
    assert f"New vs Placebo one-sided: {direction or 'no clear direction'}" in text
    assert set(re.findall(r"the counts point(?:ed)? to (\w+) events", text)) == {direction} - {""}


@pytest.mark.stan
def test_estimates_that_rest_on_the_effect_prior_are_marked():
    data = trials({"A": (20, 100), "B": (30, 100)}, {"A": (25, 110), "B": (33, 105)}, {"A": (12, 90), "C": (0, 95)})
    results = analyse(data, only=FEW_PRIORS, effect_prior_sd=2)
    text = report_text(results)
    assert "Two estimates rest on the prior for effects." in titles(results)
    assert re.search(r"C vs A [\d.]+ \([^)]*\)†", text)
    assert re.search(r"B vs A [\d.]+ \([^)]*\) ", text)
    assert not re.search(r"B vs A [\d.]+ \([^)]*\)†", text)


# Consistency


def test_an_inconsistent_network_is_flagged():
    # A to B and B to C each halve the odds, yet A to C doubles them.
    results = exact(*[("B", "A", -0.7), ("C", "B", -0.7), ("C", "A", 0.7)] * 4)
    assert headline(View(results)).tone == "caution"
    assert titles(results)[0].startswith("Direct and indirect evidence may disagree for ")
    assert "3 conflicts were flagged" in paper(results)
    assert "which suggested inconsistency" in paper(results)


def three_arms(a, b):
    return [("A", "P", a), ("B", "P", b), ("B", "A", b - a)]


@pytest.mark.parametrize(
    "analysed",
    [
        fault("multi-arm-loop"),
        made_up(three_arms(0, -1.5), three_arms(0.1, -1.4), *[("A", "P", -1.5), ("B", "P", 0)] * 2),
    ],
)
def test_a_loop_through_multi_arm_trials_is_checked(analysed):
    results = analysed()
    assert re.fullmatch("Direct and indirect evidence may disagree for (A vs B|B vs A).", titles(results)[0])
    assert not re.search("no closed loop|cannot be c[a-z]+ed|could not be c[a-z]+ed", report_text(results))


def test_finding_no_conflict_is_not_said_to_show_consistency(stroke):
    assert consistency_cautions(View(stroke)) == []
    assert "no conflict was flagged. Such tests have little power, so this does not show" in paper(stroke)


def test_a_star_leaves_nothing_to_check():
    text = report_text(star())
    assert "No comparison has both direct and independent indirect evidence, so the two cannot be compared." in text
    assert not re.search("node-splitting|global check", text)


def test_the_global_check_is_described_as_it_is_fitted(stroke):
    text = report_text(stroke)
    assert "gives its own mean to each comparison with a study’s first treatment" in text
    assert re.search(r"adapted from Dias et al\. \[\d+\] to keep the correlation within multi-arm trials", text)


def test_a_dic_just_under_the_margin_does_not_read_as_the_margin():
    assert [dic_difference(gap) for gap in (2.16, 4.96, 4.999, 5.0)] == ["2.2", "4.96", "4.999", "5.0"]


# Ranks


def test_no_leader_is_named_on_few_events(copd):
    assert leader_sentence(View(copd)).startswith("No treatment stands out")
    assert "top-ranked treatment was" not in paper(copd)


def test_no_leader_is_named_whose_runner_up_is_likelier_to_be_first():
    """B is surely a little better than A; C might be anything."""
    results = exact(*[("B", "A", -0.5), ("D", "A", -0.3)] * 8, ("C", "E", -0.6), ("E", "F", 0), ("F", "A", 0), se=0.5)
    ranks = select(results.ranks, analysis="cb-turner").set_index("treatment")
    assert (ranks["sucra"].idxmax(), ranks["p_first"].idxmax()) == ("B", "C")
    assert leader_sentence(View(results)).startswith("No treatment stands out")


def test_every_treatment_that_leads_under_some_prior_is_named(stroke):
    ranks = stroke.ranks[stroke.ranks["analysis"].str.startswith("ab")]
    leaders = set(ranks.loc[ranks.groupby("analysis")["sucra"].idxmax(), "treatment"])
    (caution,) = rank_cautions(View(stroke))
    assert len(leaders) > 2
    assert [name for name in leaders if f"{name} under" not in caution.facts] == []


# The arm-based model and the figures


def test_a_thin_treatments_risk_is_given_under_equal_sds(stroke):
    """RE-LY, its one trial, saw a risk of 2% and a risk ratio of 0.66."""
    table = report_text(stroke).partition("Risks, and effects against VKAs")[2]
    row = re.search(r"Dabigatran 150mg" + r" (\S+) \([^)]*\)" * 4, table)
    risk, _, _, risk_ratio = map(float, row.groups())
    assert (risk, risk_ratio) == (pytest.approx(2, abs=0.5), pytest.approx(0.66, abs=0.05))


def test_a_risk_that_the_prior_decides_is_withheld(stroke):
    run = dataclasses.replace(stroke.run, references=stroke.run.references | {"ab": "ab-eq"})
    table = report_text(dataclasses.replace(stroke, run=run)).partition("Risks, and effects against VKAs")[2]
    assert re.search(r"Dabigatran 150mg prior only \S+ \([^)]*\) prior only prior only prior only", table)
    assert re.search(r"Aspirin \d", table)


def test_every_call_that_differs_from_the_reference_is_tinted(stroke):
    calls, view = stroke.calls, View(stroke)
    references = calls[calls["analysis"].isin(stroke.run.references.values())]
    beside = calls.merge(references, on=["family", "treatment", "comparator"])
    drawn = "".join(picture.standalone for picture in pictures_of(call_map(view, view.estimable, 1.0)))
    tinted = "".join(re.findall(rf'<path[^>]*fill="{HIGHLIGHT}"[^>]*>', drawn))
    assert tinted.count("M") == (beside["call_x"] != beside["call_y"]).sum() > 0


# Each measure's own words


@pytest.mark.parametrize("measure", ["md", "smd"])
def test_a_report_on_means_speaks_of_no_events_odds_or_sampler(measure):
    text = report_text(analyse(EXAMPLES / "parkinson.csv", measure=measure, better="lower", threshold=0.5))
    foreign = r"\bevents?\b|\bodds\b|\bOR\b|(?:spans|below|above|excludes?|excluded|onto) 1\b(?![.,]\d)"
    assert re.findall(foreign, text) == []
    assert re.findall("R-hat|Monte Carlo|converge|Stan\\b", text) == []


def test_a_borrowed_empirical_prior_is_said_to_be_borrowed(pancreas, atrial_fibrillation):
    assert "derived for odds ratios and borrowed for hazard ratios" in paper(pancreas)
    assert "derived for odds ratios and borrowed for rate ratios" in paper(atrial_fibrillation)
    assert "R-hat" not in report_text(pancreas)
    assert "The arm-based model does not apply" in report_text(pancreas)


def test_only_the_arm_based_section_names_a_measure():
    folder = Path(nmareport.__file__).parent / "report"
    sources = [path for path in folder.rglob("*") if path.suffix in (".py", ".html")]
    naming = {path.parent.name for path in sources if re.search(r"odds ratio|log_or|\bexp\b", path.read_text("utf-8"))}
    assert naming == {"arm_based"}


# Numbers and grammar


@pytest.mark.parametrize(
    ("value", "mcse", "expected"),
    [(0.6234, 0.001, "0.62"), (2.345, 0.02, "2.3"), (23.4, 0.2, "20"), (1e-40, 0, "<0.001"), (math.nan, 0, "—")],
)
def test_a_ratio_has_the_digits_that_its_error_supports(value, mcse, expected):
    assert RATIOS.value(math.log(value), mcse) == expected


def test_an_end_near_one_shows_its_side():
    assert RATIOS.interval(Estimate(*np.log([0.7, 0.5, 0.997]))) == "0.50 to 0.997"
    assert RATIOS.interval(Estimate(*np.log([0.3, 0.09, 0.96]), 0, 0.08, 0.05)) == "0.09 to 0.96"


@pytest.mark.parametrize(("measure", "threshold", "lines"), [("or", 0.8, (0.8, 1, 1.25)), ("md", 2.5, (-2.5, 0, 2.5))])
@pytest.mark.parametrize("even", [False, True])
def test_rounding_never_moves_an_end_onto_or_across_a_threshold(measure, threshold, lines, even):
    scale, random = SCALES[measure], np.random.default_rng(1)
    notation = Notation(scale, [threshold], even)
    for line in lines:
        for end in line + random.choice([-1, 1], 200) * 10 ** random.uniform(-6, -1, 200):
            printed = notation.end(math.log(end) if scale.is_ratio else end, random.uniform(0, 0.2))
            assert np.sign(float(printed.replace("−", "-")) - line) == np.sign(end - line)


def test_no_probability_is_certain_or_rounded_onto_the_line_of_a_material_change():
    shares = (0.001, 0.948, 0.953, 0.97, 0.999)
    assert [numbers.probability(share, lines=[0.95]) for share in shares] == ["<1%", "94.8%", "95.3%", "97%", ">99%"]


def test_grammar():
    assert [count(number, "study") for number in (0, 1, 1200)] == ["no study", "1 study", "1,200 studies"]
    assert [every(number, "prior") for number in (1, 2, 3)] == ["the only prior", "both priors", "all 3 priors"]
    assert join("abcde", limit=2) == "a, b and 3 others"
    assert [opening(text) for text in ("1 study", "40 studies", "no arm")] == ["One study", "40 studies", "No arm"]
