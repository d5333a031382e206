"""The results that differ between priors, the key comparisons under every prior, and any comparison on request."""

from collections.abc import Iterator
from functools import partial

from nmareport.models.checks import COMMON
from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.sections import BOTH, SCREEN, Cautions, Chart, Numbered, Paragraph, Section, Strong, Text
from nmareport.publish.tables import Cell, Column, Picker, Table, make_table, switched_table
from nmareport.report.cells import Cells, effect_cell, effect_heading, interval_cell, prior_options
from nmareport.report.sensitivity.forest import effect_forest
from nmareport.report.sensitivity.grades import ALARMING, Standing, assessment_of, changes, key_pairs, urgency
from nmareport.report.sensitivity.words import change_cautions, material_rule, thresholds_name, why_incomplete
from nmareport.report.view import MODELS, View, versus
from nmareport.words import opening

FIRST_PANELS = 8  # the other key comparisons are drawn in an appendix
FOREST_ALT = "Forest plots of comparisons, with one interval for each prior. The numbers are in effects.csv."
_MOST_FINDABLE = 1225  # all the pairs of 50 treatments
_PRINT_ROWS = {True: 20, False: 6}  # for the leading model, and for the other


def build(view: View) -> Section:
    drawn = drawable_keys(view, view.lead)
    forest = Chart(
        "forest",
        partial(effect_forest, view, view.lead, drawn[:FIRST_PANELS]),
        "Key comparisons under every prior",
        forest_legend(view, view.lead),
        drawn[FIRST_PANELS:] and [Numbered("figure", "forest-more"), "has more."],
        alt=FOREST_ALT,
        audience=BOTH,
    )
    table = changes_table(view, view.lead)
    return Section(
        "sensitivity",
        "Sensitivity to the prior",
        map(Paragraph, _method(view)),
        Paragraph(_outcome(view, bool(table))),
        Cautions(list(change_cautions(view))),
        table,
        forest if drawn else None,
        _finder(view),
    )


def _method(view: View) -> list[Text]:
    extreme = [view.label(analysis) for analysis in view.stress_tests(view.lead)]
    rule: Text = [
        f"Under each prior, a comparison’s 95% credible interval lies below {view.null} or above it, or includes it.",
        "A conclusion is said to",
        Strong("depend on the prior"),
        f"if {material_rule(past=False)}{'' if view.run.exact else ', to within the precision of the simulation'}.",
        "Where the priors disagree by less than that, the report only counts those under which it is shown.",
    ]
    further: Text = [
        bool(view.clinical_thresholds)
        and f"The same is done at {thresholds_name(view)}. Each value is judged on its own, since an interval can rule "
        "out an effect of that size in one direction and leave it open in the other.",
        extreme
        and f"The extreme prior, {extreme[0]}, is meant to be vague but is known to push the heterogeneity up. It is "
        "shown beside the others, and is left out of the counts of priors and of the most cautious interval.",
    ]
    return [rule, further]


def _outcome(view: View, has_changes: bool) -> str:
    if not view.estimable:
        return "No comparison can be estimated, so there is nothing to compare between the priors."
    if len(view.analyses(view.lead)) < max(len(view.matrix(view.lead)), 2):
        return f"{opening(why_incomplete(view, view.lead))}, so the comparison of priors is incomplete."
    lines = f"{view.null} and of each threshold" if view.clinical_thresholds else view.null
    return "" if has_changes else f"No prior moves any comparison’s interval to another side of {lines}."


def drawable_keys(view: View, family: Family) -> list[Pair]:
    """Returns the key comparisons that a forest plot of the model can show."""
    return [pair for pair in key_pairs(view) if view.comparison(pair).estimable and view.analyses(family)]


def forest_legend(view: View, family: Family) -> Text:
    shaded = f"the {view.primary_word} prior" if family == view.lead else "this model’s reference prior"
    return [
        "Posterior medians and 95% credible intervals; an arrow marks one that runs off the axis.",
        view.reference(family) and f"The shaded row is {shaded}.",
        bool(view.clinical_thresholds) and "Dashed lines are the clinical thresholds.",
        family == "ab" and view.abbreviations,
    ]


def changes_table(view: View, family: Family) -> Table:
    """Lists a model's results that differ between priors. The PDF has all that depend on the leading model's prior."""
    found, reference, extreme = changes(view, family), view.reference(family), view.stress_tests(family)
    leads = family == view.lead

    def cells(standing: Standing) -> Cells:
        each = assessment_of(view, [standing])
        return [
            versus(each.pair),
            effect_cell(view, reference, each.pair),
            interval_cell(view, each.most_cautious),
            *(interval_cell(view, view.effect(analysis, each.pair)) for analysis in extreme),
            each.probability,
            Cell(each.words, tone=each.tone),
        ]

    columns = [
        Column("Comparison", "name"),
        Column(effect_heading(view)),
        Column("Most cautious"),
        *(Column("Extreme prior") for _ in extreme),
        Column("Probability"),
        Column("Result", "text"),
    ]
    material = sum(each.grade in ALARMING for each in found) if leads else 0
    line = view.null + (" (or of the threshold that the result names)" if view.clinical_thresholds else "")
    return make_table(columns, map(cells, found), max(_PRINT_ROWS[leads], material), total=len(found)).titled(
        "changes" if leads else "changes-other-model",
        "Results that are not the same under every prior" + ("" if leads else f", in the {MODELS[family]} model"),
        reference and f"Estimates are under {view.label(reference)}.",
        view.direction(),
        f"The probability is that of an effect on the estimate’s side of {line}, from lowest to highest over the "
        "priors. The most cautious interval is the one that reaches furthest towards the other side. A result says "
        f"under how many priors it holds; under the others, the interval includes {view.null}"
        + (" or that threshold." if view.clinical_thresholds else "."),
        bool(view.clinical_thresholds) and "A comparison can have several rows.",
        view.dagger_note,
        rest="verdicts.csv" + (" and line_verdicts.csv" if view.clinical_thresholds else ""),
    )


def _finder(view: View) -> Table | None:
    others = sorted(view.estimable, key=lambda pair: urgency(view, pair))
    pairs = list(dict.fromkeys([*drawable_keys(view, view.lead), *others]))[:_MOST_FINDABLE]
    analyses = prior_options(view) | ({COMMON: "common effect (τ = 0)"} if view.converged(COMMON) else {})
    if not (pairs and analyses):
        return None

    def rows(position: str) -> Iterator[Cells]:
        return ([name, effect_cell(view, analysis, pairs[int(position)])] for analysis, name in analyses.items())

    names = {str(position): versus(pair) for position, pair in enumerate(pairs)}
    picker = Picker("comparison", "Comparison", dict(sorted(names.items(), key=lambda item: item[1].casefold())), "0")
    return switched_table([Column("Prior", "name"), Column(effect_heading(view))], [picker], rows).titled(
        "finder",
        "Any comparison under every prior",
        view.direction(),
        f"Bold intervals exclude {view.null}.",
        view.dagger_note,
        len(pairs) < len(view.estimable)
        and f"The list has {numbers.whole(len(pairs))} comparisons, among them the key ones; effects.csv has the rest.",
        audience=SCREEN,
    )
