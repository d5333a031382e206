"""One line for each comparison, the forest plots that the main part has no room for, and the maps of intervals."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.sections import Blocks, Chart, Numbered, Section
from nmareport.publish.tables import Cell, Column, Table, Tagged, make_table
from nmareport.report.agreement.widths import width_ratio
from nmareport.report.cells import Cells, count_cell, effect_cell, effect_heading, fixed_cell, interval_cell
from nmareport.report.comparisons.maps import call_map, verdict_map
from nmareport.report.sensitivity.content import (
    FIRST_PANELS,
    FOREST_ALT,
    changes_table,
    drawable_keys,
    forest_legend,
)
from nmareport.report.sensitivity.forest import effect_forest
from nmareport.report.sensitivity.grades import (
    ALARMING,
    CHANGES,
    GRADE_NAMES,
    GRADES,
    assess,
    grade,
    graded,
    standings,
    urgency,
)
from nmareport.report.sensitivity.sides import line_words
from nmareport.report.view import MODELS, View, versus
from nmareport.words import capitalised, count

_PRINT_ROWS, _MOST_PANELS = 50, 48
_ALL_PAIRS_UP_TO, _MOST_MAPPED = 66, 60


def build(view: View) -> Section:
    return Section(
        "comparisons",
        "Every comparison",
        _tally(view),
        _pairs(view),
        _more_forests(view),
        [_other_model(view, family) for family in view.families[1:]],
        _verdict_map(view) if len(view.estimable) > _ALL_PAIRS_UP_TO and view.analyses(view.lead) else None,
        _call_maps(view) if view.priors() else None,
        appendix=True,
    )


def _tally(view: View) -> Table:
    counts = {
        (family, line): Counter(standings(view, family, pair, threshold)[index].grade for pair in view.pairs)
        for family in view.families
        for threshold in view.run.thresholds
        for index, line in enumerate(view.scale.lines(threshold))
    }
    shown = [each for each in GRADES if any(found[each] for found in counts.values())]
    rows: list[Cells] = [
        [capitalised(MODELS[family]), line_words(view, line), *(count_cell(found[each]) for each in shown)]
        for (family, line), found in counts.items()
    ]
    columns = [Column("Model", "text"), Column("Judged against", "text")]
    columns += (Column(capitalised(GRADE_NAMES[each])) for each in shown)
    # With one row, page one has said it all.
    return make_table(columns, rows if len(rows) > 1 else []).titled(
        "tally",
        "Number of comparisons with each result",
        len(view.families) > 1 and "Each model’s priors are compared among themselves.",
        bool(view.clinical_thresholds) and "Against a threshold, a difference is an interval wholly on one side of it.",
    )


def _pairs(view: View) -> Table:
    """Builds the table of all pairs. Its subset "material" is what the headline counts, which is at any threshold."""
    primary, predicts = view.run.primary, view.lead == "cb"
    material = graded(view, view.lead, *ALARMING)

    def result(family: Family, pair: Pair) -> Cell:
        found = assess(view, pair, family=family)
        if family == view.lead and pair in material and found.grade not in ALARMING:
            below = assess(view, pair, material[pair]).words
            return Cell(found.words, tone=found.tone, below=below, below_label="at a threshold")
        return Cell(found.words, tone=found.tone)

    def row(pair: Pair) -> Tagged:
        cells: Cells = [
            versus(pair),
            count_cell(view.comparison(pair).direct_studies),
            effect_cell(view, primary, pair),
            *([interval_cell(view, view.effect(primary, pair, view.scale.predicted_measure))] if predicts else []),
            fixed_cell(width_ratio(view, view.lead, pair), 2),
            *(result(family, pair) for family in view.families),
        ]
        own = grade(view, view.lead, pair)
        tags = {own: True, "material": pair in material, "changes": own in CHANGES}
        return Tagged(cells, [tag for tag, applies in tags.items() if applies])

    columns = [
        Column("Comparison", "name"),
        Column("Direct trials"),
        Column(effect_heading(view)),
        *([Column("95% prediction interval")] if predicts else []),
        Column("Width ratio"),
        *(Column(capitalised(MODELS[family]), "text", "Result") for family in view.families),
    ]
    pairs = sorted(view.pairs, key=lambda pair: urgency(view, pair))
    subsets: dict[str, str] = {"changes": "Not the same under every prior"}
    subsets |= {each: capitalised(name) for each, name in GRADE_NAMES.items() if each != "ungraded"}
    return make_table(columns, map(row, pairs), _PRINT_ROWS, len(pairs), subsets).titled(
        "comparisons",
        "Estimates and results of every comparison",
        f"Estimates are under the {view.primary_word} prior. Results that differ between priors come first.",
        view.direction(),
        f"Bold intervals exclude {view.null}. The width ratio is the widest credible interval over the narrowest, "
        f"among the {MODELS[view.lead]} priors.",
        view.stress_tests(view.lead) and "Neither it nor the counts take in the extreme prior.",
        view.dagger_note,
        rest="effects.csv and verdicts.csv",
    )


def _more_forests(view: View) -> Chart | None:
    keys = drawable_keys(view, view.lead)
    drawn, omitted = keys[FIRST_PANELS:_MOST_PANELS], len(keys[_MOST_PANELS:])
    legend = [forest_legend(view, view.lead), omitted and f"effects.csv has {count(omitted, 'more key comparison')}."]
    draw = partial(effect_forest, view, view.lead, drawn)
    return (
        Chart("forest-more", draw, "More key comparisons under every prior", legend, alt=FOREST_ALT) if drawn else None
    )


def _other_model(view: View, family: Family) -> Blocks:
    drawn, title = drawable_keys(view, family)[:FIRST_PANELS], f"Key comparisons in the {MODELS[family]} model"
    draw = partial(effect_forest, view, family, drawn)
    forest = Chart("forest-other-model", draw, title, forest_legend(view, family), alt=FOREST_ALT)
    return [changes_table(view, family), forest if drawn else None]


def _verdict_map(view: View) -> Chart:
    return Chart(
        "verdicts",
        partial(verdict_map, view),
        f"The result of every comparison in the {MODELS[view.lead]} model",
        "Rows and columns are treatments, numbered as in",
        Numbered("table", "treatments"),
        ". A blank is a comparison that cannot be estimated.",
        alt="A triangular map of every comparison’s result. The results are listed in verdicts.csv.",
    )


def _call_maps(view: View) -> Iterator[Chart]:
    for number, threshold in enumerate(view.run.thresholds):
        everything = not number and len(view.estimable) <= _ALL_PAIRS_UP_TO
        pairs = view.estimable if everything else _changing(view, threshold)
        shown = pairs if everything else pairs[:_MOST_MAPPED]
        more = f"; calls.csv has {numbers.whole(len(pairs) - len(shown))} more." if len(shown) < len(pairs) else "."
        if shown:
            yield Chart(
                f"calls-threshold-{number}" if number else "calls",
                partial(call_map, view, shown, threshold),
                f"Where each prior’s interval lies against {view.notation.threshold(threshold)}",
                not everything and f"Only comparisons that differ between priors are shown{more}",
                view.direction(),
                "The grey column is a model’s reference prior, and a tinted cell differs from it.",
                view.abbreviations,
                alt="A map of comparisons by priors, showing where each interval lies. It is listed in calls.csv.",
            )


def _changing(view: View, threshold: float) -> list[Pair]:
    """Returns the pairs that differ between priors: the leading model's first, and in each the most urgent first."""
    found = (
        pair
        for family in view.families
        for grades in (ALARMING, CHANGES)
        for pair in view.estimable
        if grade(view, family, pair, threshold) in grades
    )
    return list(dict.fromkeys(found))
