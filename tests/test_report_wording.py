"""The sentences say what the tables say, and no more."""

import dataclasses
import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from example_results import EXAMPLES, FROZEN, frozen
from networks import select, trials
from report_files import pdf_pages, written
from report_text import analyse, changed, document_of, exact, paper, report_text, star, table_of, titles

import nmareport
import nmareport.analysis
from nmareport.models.posterior import Absent
from nmareport.network.trials import Note
from nmareport.outcomes.scales import SCALES
from nmareport.publish import numbers
from nmareport.publish.numbers import Estimate, Notation
from nmareport.publish.sections import AUTHORS, READERS
from nmareport.publish.text import plain
from nmareport.report.consistency.splits import splits
from nmareport.report.fit.words import dic_difference
from nmareport.report.heterogeneity.words import dominance_sentence, tau_cautions
from nmareport.report.network.zero_cells import zero_cell_cautions
from nmareport.report.prisma.content import prisma_items
from nmareport.report.ranks.words import leader_sentence, rank_cautions
from nmareport.report.summary.headline import headline, pooled_headline
from nmareport.report.terminal import summary_lines
from nmareport.report.view import View
from nmareport.words import count, every, join, opening

FAULTS = Path(__file__).parent / "faults"
SEVEN = ["stroke", "smoking", "copd", "transplant", "atrial_fibrillation", "parkinson", "pancreas"]
FEW_PRIORS = "cb-turner,cb-u-2,cb-hn-1"
RATIOS = Notation(SCALES["or"])


def failing(monkeypatch, analysis):
    fit = nmareport.analysis.fit_matrix
    lost = {analysis: Absent("failed", "R-hat is 1.210, above 1.01")}
    monkeypatch.setattr(nmareport.analysis, "fit_matrix", lambda *arguments: fit(*arguments) | lost)
    return star(only=FEW_PRIORS)


def page_one(results):
    return report_text(results, READERS, "summary")


def off_time(**settings):
    return analyse(
        EXAMPLES / "parkinson.csv", **{"measure": "md", "better": "lower", "outcome": "Off-time", **settings}
    )


# The two readers

TROUBLESOME = (
    r"marginal|borderline|robust|stress test|main priors?|least favourable|inconclusive|material|software’s \d"
)
ADVICE = (
    r"(?:^|[.:;] )(?:Report|Quote|Say|Consider|Check|Mention|Justify|Prefer|Give|Use|Look|Judge|Draw|Read|Keep|Do not) "
    r"|\b(?:should|you|your|paste)\b|(?<![\w-])--[a-z]"
)


def assert_is_for_readers(results):
    ids = [section.id for section in document_of(results).sections if section.id != "record"]
    text = " ".join(report_text(results, READERS, each) for each in ids)
    assert re.findall(f"(?i:{TROUBLESOME})|{ADVICE}", text) == []
    assert text.count("deliberately extreme") == bool(results.fits.stress_test.any())


@pytest.mark.parametrize("example", SEVEN)
def test_readers_get_no_advice_and_none_of_the_troublesome_words(example, request):
    results = request.getfixturevalue(example)
    assert_is_for_readers(results)
    assert re.findall(TROUBLESOME, paper(results), re.IGNORECASE) == []


@pytest.mark.pdf
@pytest.mark.parametrize("example", ["parkinson", pytest.param("stroke", marks=pytest.mark.slow)])
def test_nor_does_the_pdf_itself_with_its_figures(example, request, tmp_path_factory):
    first, *others = pdf_pages(written(request.getfixturevalue(example), tmp_path_factory))
    text = re.sub("With the same data and versions.*?Seed", "", " ".join([first, *others]))
    assert "Not assessed" in first
    assert "Data as read" in " ".join(others)
    assert re.findall(f"(?i:{TROUBLESOME})|{ADVICE}", text) == []


def test_the_authors_get_the_advice_and_are_asked_for_what_is_missing(copd, parkinson):
    assert "Justify the prior from outside evidence" in report_text(copd, AUTHORS)
    asked = ["--outcome", "--better", "--unit", "--primary"]
    assert re.findall(r"--(?:outcome|better|unit|primary)\b", report_text(parkinson, AUTHORS, "actions")) == asked
    complete = off_time(unit="hours", primary="cb-rhodes", rationale="As planned")
    assert not [each for each in asked if each in report_text(complete, AUTHORS, "actions")]


@pytest.mark.parametrize("stored", ["frozen/0.1.0/stroke.json.xz", "stored/1", "stored/2"])
def test_older_results_claim_nothing_that_was_not_computed(stored):
    path = FROZEN.parent / stored
    results = frozen("stroke", path.parent) if path.is_file() else nmareport.load(path)
    assert not re.search(
        "Rests on|on one trial|Small trials|CINeMA’s|left out each", page_one(results) + paper(results)
    )
    assert re.search("(?i)Not assessed .*risk of bias", page_one(results))
    assert results.run.graded or "onclusion depended on the prior" not in paper(results)
    assert_is_for_readers(results)


def test_a_notes_advice_is_kept_from_readers(parkinson):
    notes = (
        Note("warning", 'The same numbers are in "Ono et al. A" and "Ono B". If they are one trial, enter it once.'),
        Note("left-out", 'Left out "Rinne". Reason: a pilot. To keep it, drop --exclude-study.'),
    )
    results = dataclasses.replace(parkinson, network=dataclasses.replace(parkinson.network, notes=notes))
    readers, authors = report_text(results, READERS), report_text(results, AUTHORS, "actions")
    assert 'The same numbers are in "Ono et al. A" and "Ono B".' in page_one(results)
    assert 'Left out "Rinne". Reason: a pilot.' in page_one(results)
    for advice in ("enter it once", "To keep it"):
        assert (advice in readers, advice in authors) == (False, True)


@pytest.mark.parametrize(("p", "verb"), [(0.006, "finds"), (0.07, "hints at")])
def test_a_conflict_that_only_the_test_of_the_whole_network_finds_is_said_with_the_splits(stroke, p, verb):
    assert "whole network" not in page_one(stroke)
    conflicting = changed(stroke, design_test=stroke.design_test.assign(p=p))
    for section in ("summary", "consistency"):
        text = report_text(conflicting, READERS, section)
        assert f"no conflict was found in those tests. A test of the whole network {verb} a conflict" in text
    assert "no conflict was found in those tests. A test of the whole network" in paper(conflicting)


def test_a_concern_about_incoherence_is_not_left_beside_a_bare_finding_of_no_conflict(stroke):
    view = View(stroke)
    pair = next(split.pair for split in splits(view) if split.tested and split.pair in view.key_pairs)
    concern = stroke.certainty.concern.mask(stroke.certainty.treatment == pair[0], "major")
    results = changed(stroke, certainty=stroke.certainty.assign(concern=concern))
    assert "Incoherence: major" in report_text(results, READERS, "estimates")
    assert f"point to possible incoherence for {pair[0]} vs {pair[1]}." in page_one(results)
    assert "no conflict was found." not in report_text(results)


# The outcome's own words


def test_a_result_has_the_outcomes_name_direction_and_unit():
    results = off_time(unit="hours")
    claim = "better than Placebo (lower values of Off-time)"
    assert f"Pramipexole is {claim}: MD −1.83 hours, 95% CrI −2.67 to −1.03." in page_one(results)
    assert f"Pramipexole (MD −1.83 hours, 95% CrI −2.67 to −1.03) was {claim}" in paper(results)
    assert "Pramipexole has a probability of 93% of being the best" in page_one(results)
    assert "Pramipexole is worse than Placebo" in page_one(off_time(better="higher"))


def test_a_benefit_that_is_more_events_is_called_better():
    results = exact(*[("Drug", "Placebo", 0.8)] * 8, reference="Placebo", outcome="Response", events="good")
    assert "was better than Placebo (higher odds of Response)" in paper(results)
    assert "more events" not in report_text(results)


def test_the_treatments_are_in_the_order_that_was_asked_for():
    order = ["Placebo", "Cabergoline", "Pramipexole", "Ropinirole", "Bromocriptine"]
    results = off_time(order=order[:4], reference="Placebo")
    assert [row.cells[0].text for row in table_of(results, "treatments").rows] == order
    for name in ("key", "league"):
        assert [row.cells[0].text.split()[0] for row in table_of(results, name).rows] == order[1:]


# Page one


def test_the_box_is_green_only_if_no_key_result_differs(smoking, stroke, transplant):
    assert [headline(View(each)).tone for each in (smoking, stroke, transplant)] == ["calm", "neutral", "caution"]
    differing = "2 are not (Aspirin+Clopidogrel vs VKAs and Dabigatran 150mg vs VKAs)"
    assert f"Of the 7 key results (Table 1), 5 are the same under every prior and {differing}." in page_one(stroke)
    assert headline(View(off_time())).tone == "neutral"
    assert headline(View(off_time(key="Pramipexole vs Placebo"))).tone == "calm"


def test_an_interval_that_always_excludes_no_effect_is_counted_however_narrowly(stroke):
    effects = select(stroke.effects, measure="log_or")
    effects = effects[effects.analysis.isin(View(stroke).analyses("cb"))]
    always = effects.eval("lower > 0 or upper < 0").groupby([effects.treatment, effects.comparator]).all().sum()
    assert f"Of all 28 comparisons, {always} show a difference under every prior" in page_one(stroke)


def test_a_key_result_that_only_the_extreme_prior_undoes_says_so_in_its_row(stroke):
    assert "under 11 of 11 priors (but not the extreme one)" in page_one(stroke)


def test_the_paper_counts_a_difference_on_the_side_where_the_prior_shows_it():
    """With a small τ the large trial wins, and with a larger one the many small trials do."""
    rows = [("Large", 0.3, 0.01), *((f"S{number}", -0.6, 0.4) for number in range(8))]
    data = pd.DataFrame(rows, columns=["study", "estimate", "se"]).assign(treatment="B", comparator="A")
    own = {"prior": "tau ~ half-normal(sd=0.01)", "only": "cb-own-1,cb-u-2", "primary": "cb-u-2"}
    text = paper(analyse(data, measure="log-or", reference="A", events="bad", **own))
    assert re.search("(?i)under 1 of 2 priors, B was worse than A", text)


def test_what_an_arm_based_result_rests_on_is_said_to_be_of_the_other_model(stroke):
    run = dataclasses.replace(stroke.run, primary=stroke.run.references["ab"])
    assert "on one trial in the contrast-based model" in page_one(dataclasses.replace(stroke, run=run))


def test_the_legend_that_excel_shares_speaks_of_no_picture(stroke):
    assert "band" not in plain(table_of(stroke, "key").legend)


def test_page_one_of_copd_warns_though_nothing_changes(copd):
    assert headline(View(copd)).text.startswith("No comparison shows a clear difference")
    assert "None of the 6 comparisons shows a clear difference under any prior." in page_one(copd)
    assert "The data say little about how much the trials differ." in titles(copd)


def test_the_lines_on_agreement_and_widths_follow_the_effects(parkinson):
    effects = parkinson.effects[parkinson.effects.analysis.isin(View(parkinson).main("cb"))].query("measure == 'md'")
    by_pair = effects.assign(width=effects.upper - effects.lower).pivot(
        index=["treatment", "comparator"], columns="analysis"
    )
    move = by_pair["median"].sub(by_pair["median"][parkinson.run.primary], axis=0).abs().max(axis=None)
    ratios = by_pair["width"].max(axis=1) / by_pair["width"].min(axis=1)
    assert move <= float(re.search(r"moves an estimate by ([\d.]+) at most", page_one(parkinson))[1]) < 2 * move
    assert f"is {ratios.min():.1f} to {ratios.max():.1f} times as wide" in page_one(parkinson)


def test_the_line_on_heterogeneity_says_what_sets_it(stroke, copd):
    assert dominance_sentence(View(stroke)).startswith("The data, more than the prior, set")
    assert re.search(
        r"largely on the prior under \d+ of 11 priors, including the default", dominance_sentence(View(copd))
    )
    assert "so the prior sets it" in dominance_sentence(View(exact(("B", "A", 0.9))))


def test_picking_a_prior_of_the_other_model_switches_every_column(stroke):
    """The most cautious interval reaches at least as far as any one prior's."""
    for analysis in ("cb-u-2", "ab-eq", "ab-iw"):
        for _, own, _, cautious, *_ in table_of(stroke, "key").rows_for(analysis):
            assert cautious.values["upper"] >= own.values["upper"] or cautious.values["lower"] <= own.values["lower"]


@pytest.mark.parametrize(
    ("parts", "tone", "start", "end"),
    [
        ({"A": [], "B": []}, "calm", "For both outcomes, no key result depends", "differ"),
        ({"A": ["differs"], "B": []}, "neutral", "For both outcomes, the key results depend little", "differ"),
        ({"A": [], "B": ["varies"]}, "neutral", "For both outcomes, no key", "; a variant changes a key result for B"),
        ({"A": ["depends"], "B": ["conflict"]}, "caution", "For A, a conclusion depends", "may disagree for B"),
        ({"A": [], "B": ["no-result"]}, "failed", "For A, no key result", "; there is no result for B"),
        ({name: ["incomplete"] for name in "ABCD"}, "caution", "The check is incomplete", "for 4 of 4 outcomes"),
    ],
)
def test_several_outcomes_have_the_colour_of_the_gravest(parts, tone, start, end):
    top = pooled_headline(parts)
    assert (top.tone, top.text[: len(start)], top.text[-len(end) :]) == (tone, start, end)


def test_the_checklist_claims_only_what_the_run_did(parkinson):
    left = {item.number: item.left for item in prisma_items([View(parkinson)])}
    assert "no judgements were given" in left["19"]
    assert "small trials were not tested" in left["22"]
    assert "meta-regression" in left["16"]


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
        printed = re.findall(rf"{re.escape(first)}(?: [^:.]* than {re.escape(second)}: | \()[A-Z]+ (-?[\d.]+),", text)
        expected = math.exp(medians[first, second]) if scale.is_ratio else medians[first, second]
        assert pytest.approx(expected, abs=0.0051) in [float(each) for each in printed]


# Priors


def test_a_borrowed_finding_is_not_said_of_the_inverse_gamma_priors(copd):
    facts = tau_cautions(View(copd))[0].facts
    assert "at least 50% as wide" in facts
    assert not re.search("inverse-gamma|all 12", facts)


def test_nothing_is_best_or_the_authors_choice_unless_they_said_so():
    results = star()
    assert not re.search("best|Our primary", paper(results))
    assert "Default prior Turner" in page_one(results)
    assert "authors chose" not in page_one(results)


def test_own_primary_prior_and_thresholds():
    own = {"prior": "tau ~ half-cauchy(scale=0.5)", "primary": "cb-own-1", "rationale": "As in the protocol"}
    text = report_text(star(threshold=2, events="bad", **own))
    assert "τ ~ half-cauchy(scale = 0.5)" in text
    assert "The authors chose it. Their rationale: As in the protocol." in text
    assert "judged at no effect and at the clinical thresholds 0.5 and 2" in text
    assert "Better under every prior Below 0.5 under every prior" in text
    assert "B had a probability of >99% of being the best (>99% over the priors)." in text


def test_priors_that_were_left_out_are_named_on_page_one_and_in_the_paper():
    results = star(only="cb-turner,cb-u-2,cb-u-5,cb-u-10,cb-hn-0.5,cb-hn-1,cb-hn-2,cb-ig-0.001")
    dropped = "The priors inverse-gamma(0.1, 0.1) and inverse-gamma(0.01, 0.01) were not"
    assert dropped in page_one(results)
    assert dropped in paper(results)


def test_a_failed_fit_leaves_nothing_settled(monkeypatch, empty_cache):
    results = failing(monkeypatch, "cb-u-2")
    text = report_text(results)
    assert headline(View(results)).tone == "caution"
    assert "The check is incomplete: 1 analysis did not converge" in text
    assert "All 3 comparisons are not fully checked." in text
    assert "There was no usable result under uniform(0, 2)." in text
    assert not re.search("(?i)under every prior|that were run converged", page_one(results) + paper(results))


def test_a_failed_primary_is_said_first(monkeypatch, empty_cache):
    results = failing(monkeypatch, "cb-turner")
    assert summary_lines(results)[0].startswith("The default analysis did not converge")
    text = report_text(results)
    assert "The default analysis did not converge" in text[:300]
    assert "League table" not in text


def test_one_prior_is_no_test():
    text = report_text(star(only="cb-hn-1"))
    assert "Only one prior was run, so the check is incomplete" in text
    assert "There is no other prior to compare with." in text
    assert not re.search("To assess sensitivity|checked under other priors", text)


@pytest.mark.stan
def test_an_arm_based_primary_leads():
    data = trials({"A": (40, 200), "B": (20, 190)}, {"A": (41, 201), "B": (27, 191)}, {"A": (42, 202), "C": (34, 192)})
    text = report_text(analyse(data, only="ab-eq,ab-eq-ev,cb-turner,cb-u-2", primary="ab-eq-ev"))
    assert text.index("run under 2 priors") < text.index("A “contrast-based” model")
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
@pytest.mark.slow
def test_tau_is_not_said_to_follow_its_prior_when_the_effect_prior_constrains_it(analysed):
    results = analysed()
    tau = select(results.parameters, analysis="cb-u-10").iloc[0]
    assert (results.run.informs_tau, results.run.informs_effects) == (False, True)
    assert tau["upper"] < tau["prior_upper"] / 2
    assert "τ rests on its own prior, and on the prior for effects, which constrains it." in report_text(results)


@pytest.mark.parametrize("analysed", [fault("flat-prior-at-limit"), made_up(("B", "A", -14), ("B", "A", 14))])
@pytest.mark.slow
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
    assert "Of the 5 treatments that could be ranked" in leader_sentence(View(transplant))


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
    assert f"New vs Placebo one-sided: {'lower odds' if direction else 'no clear direction'}" in text
    assert set(re.findall(r"the counts point(?:ed)? to (\w+) events", text)) == {direction} - {""}


@pytest.mark.stan
@pytest.mark.slow
def test_estimates_that_rest_on_the_effect_prior_are_marked():
    data = trials({"A": (20, 100), "B": (30, 100)}, {"A": (25, 110), "B": (33, 105)}, {"A": (12, 90), "C": (0, 95)})
    results = analyse(data, only=FEW_PRIORS, effect_prior_sd=2)
    text = report_text(results)
    assert any(title.startswith("Two estimates rest on the prior for effects") for title in titles(results))
    assert re.search(r"C vs A [\d.]+ \([^)]*\)†", text)
    assert re.search(r"B vs A [\d.]+ \([^)]*\) ", text)
    assert not re.search(r"B vs A [\d.]+ \([^)]*\)†", text)


# Fit


def test_a_dic_just_under_the_margin_does_not_read_as_the_margin():
    assert [dic_difference(gap) for gap in (2.16, 4.96, 4.999, 5.0)] == ["2.2", "4.96", "4.999", "5.0"]


# Ranks


def test_a_leader_on_few_events_is_not_called_clearly_ahead(copd):
    assert re.search("not clearly ahead|No treatment has more than an even chance", leader_sentence(View(copd)))


def test_no_leader_is_named_without_an_even_chance():
    results = exact(*((name, "A", -0.5) for name in "BCD" * 3))
    assert leader_sentence(View(results)) == "No treatment has more than an even chance of having the fewest events."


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


# Each measure's own words


@pytest.mark.parametrize("measure", ["md", "smd"])
def test_a_report_on_means_speaks_of_no_events_odds_or_sampler(measure):
    text = report_text(analyse(EXAMPLES / "parkinson.csv", measure=measure, better="lower", threshold=0.5))
    foreign = r"\bevents?\b|(?<!at )\bodds\b|\bOR\b|(?:spans|below|above|excludes?|excluded|onto) 1\b(?![.,]\d)"
    assert re.findall(foreign, text) == []
    assert re.findall("R-hat|Monte Carlo|converge|Stan\\b", text) == []


def test_a_borrowed_empirical_prior_is_said_to_be_borrowed(pancreas, atrial_fibrillation):
    assert "derived for odds ratios and borrowed for hazard ratios" in paper(pancreas)
    assert "derived for odds ratios and borrowed for rate ratios" in paper(atrial_fibrillation)
    assert "R-hat" not in report_text(pancreas)
    assert "The arm-based model does not apply" in report_text(pancreas)


def test_only_the_arm_based_section_names_a_measure():
    folder = Path(nmareport.__file__).parent / "report"
    sources = [path for path in folder.rglob("*") if path.suffix == ".py"]
    naming = {
        path.parent.name for path in sources if re.search(r"odds ratio\b|log_or|\bexp\b", path.read_text("utf-8"))
    }
    assert naming == {"arm_based"}


# Numbers and grammar


def test_a_ratio_has_two_decimals_unless_it_is_extreme():
    values = (0.6234, 2.345678, 23.4, 123.4, 0.0042, 1e-40, math.nan)
    printed = ["0.62", "2.35", "23.40", "123", "0.004", "<0.001", "—"]
    assert [RATIOS.value(math.log(value)) for value in values] == printed


def test_an_end_near_one_shows_its_side():
    assert RATIOS.interval(Estimate(*np.log([0.7, 0.5, 0.997]))) == "0.50 to 0.997"


@pytest.mark.parametrize(("measure", "threshold", "lines"), [("or", 0.8, (0.8, 1, 1.25)), ("md", 2.5, (-2.5, 0, 2.5))])
def test_rounding_never_moves_an_end_onto_or_across_a_threshold(measure, threshold, lines):
    scale, random = SCALES[measure], np.random.default_rng(1)
    notation = Notation(scale, [threshold])
    for line in lines:
        for end in line + random.choice([-1, 1], 200) * 10 ** random.uniform(-6, -1, 200):
            printed = notation.end(math.log(end) if scale.is_ratio else end)
            assert np.sign(float(printed.replace("−", "-")) - line) == np.sign(end - line)


def test_no_probability_is_certain_or_rounded_onto_the_line_of_a_material_change():
    shares = (0.001, 0.948, 0.953, 0.97, 0.999)
    assert [numbers.probability(share, lines=[0.95]) for share in shares] == ["<1%", "94.8%", "95.3%", "97%", ">99%"]


def test_grammar():
    assert [count(number, "study") for number in (0, 1, 1200)] == ["no study", "1 study", "1,200 studies"]
    assert [every(number, "prior") for number in (1, 2, 3)] == ["the only prior", "both priors", "all 3 priors"]
    assert join("abcde", limit=2) == "a, b and 3 others"
    assert [opening(text) for text in ("1 study", "40 studies", "no arm")] == ["One study", "40 studies", "No arm"]
