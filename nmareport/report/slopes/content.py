"""The section on small trials and covariates, and the appendix with each regression's effects and plots."""

import math
from collections.abc import Iterator
from functools import partial

from nmareport.publish import numbers
from nmareport.publish.numbers import Estimate
from nmareport.publish.sections import Block, Cautions, Chart, Heading, Numbered, Paragraph, Section, See
from nmareport.publish.tables import Cell, Column, Picker, Table, switched_table
from nmareport.report.cells import (
    Cells,
    count_cell,
    effect_heading,
    estimate_cell,
    estimate_values,
    prior_name,
    range_cell,
)
from nmareport.report.slopes import words
from nmareport.report.slopes.figure import MOST_COMPARISONS, bubble_plot, funnel_plot, spread_plot
from nmareport.report.slopes.regressions import Regression, on_covariates, on_size, regressions
from nmareport.report.trials.words import basis
from nmareport.report.view import View, estimate_of, pair_of, versus
from nmareport.results.evidence.regression import FLAG_LEVEL
from nmareport.results.evidence.spread import SpreadRow
from nmareport.sequences import grouped

_MAIN_ROWS, _APPENDIX_ROWS = 12, 40


def build(view: View) -> Section | None:
    if not (size := on_size(view)):
        return None
    covariates, fitted = on_covariates(view), [each for each in regressions(view) if each.slopes()]
    others = " and under the other priors on τ" * (len(view.analyses("cb")) > 1)
    what = "one covariate at a time" if any(not each.is_size for each in fitted) else "their size"
    method = Paragraph(
        f"The trials’ effects were regressed on {what}, in {basis(view)}{others}.",
        len(view.treatments) > 2
        and f"One slope is shared by every treatment against {view.run.reference_treatment}, and so cancels between "
        "the other treatments.",
        ["An appendix has", See("adjusted", "the adjusted effects"), "."],
    )
    small = Paragraph(
        words.small_trials(view),
        words.why_untested(view),
        bool(size.slopes()) and not size.row.flagged and words.NO_PROOF,
    )
    return Section(
        "slopes",
        "Small trials and covariates" if covariates else "Small trials",
        bool(fitted) and method,
        small,
        [Paragraph(*words.covariate_sentences(view, each)) for each in covariates],
        Cautions(words.cautions(view)),
        bool(fitted) and _slopes_table(view, fitted),
        _funnel(view, size) if size.points else None,
    )


def appendix(view: View) -> Section | None:
    blocks: list[Block | None] = []
    for number, found in enumerate(regressions(view)):
        name = "size" if found.is_size else f"covariate-{number}"
        own = [
            _effects_table(view, found, name) if found.slopes() else None,
            _bubbles(view, found, name) if found.points and not found.is_size else None,
            _spread(view, found, name),
        ]
        if any(own):
            blocks += [Heading("The size of the trials" if found.is_size else found.name), *own]
    return Section("adjusted", "Meta-regression", blocks, appendix=True) if blocks else None


def tau_prior_picker(view: View) -> Picker:
    """The list of the priors on τ, for the tables that have results under those alone."""
    baseline = view.run.consistency_baseline
    analyses = dict.fromkeys([*view.analyses("cb"), baseline])
    return Picker("prior", "Prior", {analysis: prior_name(view, analysis) for analysis in analyses}, baseline)


def _slopes_table(view: View, fitted: list[Regression]) -> Table:
    p_value = partial(numbers.p_value, lines=[FLAG_LEVEL])

    def rows(analysis: str) -> Iterator[Cells]:
        for found in fitted:
            step, units = _step(found)
            for row in found.slopes(analysis):
                slope = Estimate(*(units * each for each in estimate_of(row)[:3]))
                values = estimate_values(view, slope)
                across = [
                    each.p for prior in view.main("cb") for each in found.slopes(prior) if each.level == row.level
                ]
                yield [
                    "Size" if found.is_size else found.name,
                    f"{row.level} against {found.row.baseline}" if row.level else step,
                    count_cell(found.row.informing),
                    Cell(numbers.with_interval(slope, words.slope_format(view, slope)), slope.median, values=values),
                    Cell(p_value(row.p), row.p, strong=row.p < FLAG_LEVEL),
                    range_cell(across, p_value),
                    *(
                        Cell(view.notation.sd(tau.median), tau.median)
                        for tau in (found.unadjusted(analysis), found.tau(analysis))
                    ),
                ]

    change = (
        f"{'Ratio of' if view.scale.is_ratio else 'Change in'} {view.scale.abbreviation}{'s' * view.scale.is_ratio}"
    )
    columns = [Column("Covariate", "name"), Column("For", "name"), Column("Trials"), Column(f"{change} (95%\u00a0CrI)")]
    columns += [Column(heading, group="p") for heading in ("This prior", "Across priors")]
    columns += [Column(heading, group="Median τ") for heading in ("Before", "After")]
    return switched_table(columns, [tau_prior_picker(view)], rows, _MAIN_ROWS).titled(
        "slopes",
        f"How the effects against {view.run.reference_treatment} change",
        f"The trials that are counted compare a treatment with {view.run.reference_treatment}. A p-value is twice the "
        "posterior probability of a slope in the other direction. τ is from the same trials before and after the "
        "adjustment; it falls if the covariate explains some of the heterogeneity.",
        rest="the HTML report and regression.csv",
    )


def _step(found: Regression) -> tuple[str, float]:
    """The change in the covariate for which a slope is shown, in words and in its units."""
    if not found.is_size:
        return "one unit more", 1.0
    values = [point.value for point in found.points] or [0.0]
    words_for = "smallest against largest" if found.row.kind == "size" else "least against most precise"
    return words_for, max(values) - min(values)


def _effects_table(view: View, found: Regression, name: str) -> Table:
    row, given = found.row, found.effects(found.row.analysis)
    levels = list(dict.fromkeys(level for _, level in given))
    pairs = [
        pair
        for pair in dict.fromkeys([*view.key_pairs, *view.against_reference])
        if any((pair, level) in given for level in levels)
    ]

    def rows(analysis: str) -> Iterator[Cells]:
        effects = found.effects(analysis)
        for pair in pairs:
            estimates = [
                found.unadjusted(analysis, pair),
                *(effects.get((pair, level), Estimate()) for level in levels),
            ]
            yield [versus(pair), *(estimate_cell(view, estimate) for estimate in estimates)]

    at = {
        "size": "for a trial as large as the largest",
        "se": "for a trial as precise as the most precise",
        "number": f"at the mean of “{found.name}” over the trials, {numbers.as_given(row.centre)}",
        "category": f"in each category of “{found.name}”",
    }[row.kind]
    columns = [Column(heading or "Adjusted", group=effect_heading(view)) for heading in ("Unadjusted", *levels)]
    return switched_table(
        [Column("Comparison", "name"), *columns], [tau_prior_picker(view)], rows, _APPENDIX_ROWS
    ).titled(
        name,
        f"Effects {at}",
        view.direction(),
        found.lacking and "The unadjusted estimates are from the same trials, and are given for the key comparisons.",
        row.kind == "category"
        and "A comparison has an estimate even in a category where it has no trial, since the slope is shared.",
        rest="the HTML report and regression.csv",
    )


def _funnel(view: View, size: Regression) -> Chart:
    return Chart(
        "funnel",
        partial(funnel_plot, view, size),
        "Comparison-adjusted funnel plot",
        f"Each point is one trial’s effect of a treatment against {view.run.reference_treatment}, set against the "
        "network’s estimate of that effect. Without heterogeneity, about 95% would lie in the shaded funnel. "
        "A lopsided base means that the less precise trials found other effects.",
        [Numbered("table", "slopes"), "has the test."],
        alt="Funnel plot of the trials’ centred effects against their standard errors.",
    )


def _bubbles(view: View, found: Regression, name: str) -> Chart:
    if found.row.kind == "category":
        base, fit = (
            f"in the category “{found.row.baseline}”",
            "Diamonds and bars are the fitted differences from that category",
        )
    else:
        base, fit = "at the covariate’s mean", "The line and the band are the fitted slope"
    return Chart(
        name,
        partial(bubble_plot, view, found),
        f"The trials’ effects against “{found.name}”",
        f"Each bubble is one trial’s effect of a treatment against {view.run.reference_treatment}, set against that "
        f"treatment’s fitted effect {base}. It grows with the trial’s precision. {fit}, with 95% credible limits.",
        alt="Bubble plot of the trials’ effects against the covariate. The table of slopes has its numbers.",
    )


def _spread(view: View, found: Regression, name: str) -> Chart | None:
    by_pair = grouped((row for row in view.rows(SpreadRow) if row.covariate == found.name and row.studies), pair_of)
    if found.is_size or not by_pair:
        return None
    drawn = sorted(by_pair.values(), key=lambda rows: -sum(row.studies for row in rows))[:MOST_COMPARISONS]
    return Chart(
        f"{name}-spread",
        partial(spread_plot, found, drawn),
        f"“{found.name}” in the trials of each comparison",
        "The number of trials with a value is in brackets.",
        found.row.kind == "number" and "A point is their mean, and a bar their range.",
        found.row.kind == "number" and math.isfinite(found.row.centre) and "The dashed line is the mean of all trials.",
        "Indirect evidence assumes that the comparisons are alike in whatever changes the effects.",
        "The numbers are in covariate_spread.csv.",
        len(drawn) < len(by_pair)
        and f"This shows the {len(drawn)} of {len(by_pair):,} comparisons that have the most trials.",
        alt="The covariate’s spread over the comparisons.",
    )
