"""The summary of findings: for each key comparison, its evidence, its effects and what could weaken it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from nmareport.network.estimability import Pair
from nmareport.publish import numbers
from nmareport.publish.sections import BOTH, Text
from nmareport.publish.tables import Cell, Column, Table, interval_values, make_table
from nmareport.report.cells import effect_cell, effect_heading, estimate_values, interval_cell
from nmareport.report.certainty.words import concerns
from nmareport.report.estimates.absolute import (
    PAST_CERTAINTY,
    all_absolute,
    baseline_words,
    difference_cell,
    is_possible,
)
from nmareport.report.sensitivity.grades import assess, key_pairs
from nmareport.report.trials.words import in_model, reliance_legend, rests_on
from nmareport.report.view import View, versus
from nmareport.results.absolute import PER


class _Part(NamedTuple):
    """A column of the table, with what its legend says of it."""

    column: Column
    cell: Callable[[Pair], Cell | str]
    legend: Text = ()


def findings_table(view: View) -> Table:
    """Builds the table under the primary prior, which must have a result."""
    pairs = key_pairs(view)
    parts = list(_parts(view, pairs))
    columns = [*(part.column for part in parts), Column("Certainty", "text", blank=True)]
    return make_table(columns, ([part.cell(pair) for part in parts] for pair in pairs)).titled(
        "findings",
        "Summary of findings" + (f": {view.outcome_name}" if view.outcome_name else ""),
        [part.legend for part in parts],
        view.dagger_note,
        rest="effects.csv",
        audience=BOTH,
    )


def _parts(view: View, pairs: list[Pair]) -> Iterator[_Part]:
    """Yields the columns that these results have something to put in."""
    yield _Part(Column("Comparison", "name"), versus)
    yield _evidence(view)
    yield _relative(view)
    yield from _absolute(view, pairs)
    yield _Part(Column("Across priors", "text"), lambda pair: _across_priors(view, pair))
    if any(rests_on(view, pair) for pair in pairs):
        yield _Part(Column("Rests on", "name"), partial(rests_on, view), reliance_legend(view))
    if any(found := [concerns(view, pair) for pair in pairs]):
        legends = [
            f"Concerns are suggested by CINeMA’s rules{in_model(view)}, and are no rating of certainty.",
            any("*" in each for each in found) and "*\u00a0Another prior changes this concern.",
        ]
        yield _Part(Column("Suggested concerns", "text"), partial(concerns, view), legends)


def _evidence(view: View) -> _Part:
    noun = next(iter(view.network.tallies), "")  # patients, or else person-time; nothing where sizes are unknown
    sizes = "patients" if noun == "patient" else "person-time" if noun else ""

    def cell(pair: Pair) -> Cell:
        found = view.comparison(pair)
        trials, size = found.direct_studies, found.treatment_total + found.comparator_total
        if not sizes:
            return Cell(numbers.whole(trials), trials)
        below = numbers.whole(size) if trials else ""
        return Cell(numbers.whole(trials), trials, below=below, below_label=sizes, values={"": trials, sizes: size})

    beneath = f", with the {sizes} of those arms beneath" if sizes else ""
    legend = f"Direct trials are those that compare the two treatments{beneath}. The estimates use the whole network."
    return _Part(Column("Direct trials"), cell, legend)


def _relative(view: View) -> _Part:
    predicts = view.lead == "cb"

    def cell(pair: Pair) -> Cell:
        effect = replace(effect_cell(view, view.run.primary, pair), strong=False)
        if not predicts:
            return effect
        prediction = interval_cell(view, view.effect(view.run.primary, pair, view.scale.predicted_measure))
        ends = {f"prediction {end}": value for end, value in (prediction.values or {}).items()}
        values = estimate_values(view, view.effect(view.run.primary, pair)) | ends
        below = prediction.text if view.comparison(pair).estimable else ""
        return replace(effect, below=below, below_label="95% prediction interval", values=values)

    legend = [
        f"Effects are under {view.primary.label}.",
        view.direction(),
        predicts and f"Beneath each {view.scale.name} is its 95% prediction interval, for the effect in a new trial.",
    ]
    return _Part(Column(effect_heading(view)), cell, legend)


def _absolute(view: View, pairs: list[Pair]) -> Iterator[_Part]:
    """Yields the column of differences at the first baseline risk. The other baselines have their own tables."""
    effects = next(iter(all_absolute(view).values()), {})
    rows = {pair: effects[pair].primary for pair in pairs if pair in effects}
    if not rows:
        return
    missing = Cell(numbers.UNDEFINED, values=interval_values(math.nan, math.nan, math.nan))
    others = any(pair not in rows and view.comparison(pair).estimable for pair in pairs)
    legend = [
        f"The difference per {PER:,} has its credible interval beneath.",
        f"It is at a risk of {baseline_words(next(iter(rows.values())))}"
        + (", from the contrast-based model" if view.lead != "cb" else "")
        + (", and is given only against that treatment." if others else "."),
        not all(is_possible(view, row) for row in rows.values()) and PAST_CERTAINTY,
    ]
    yield _Part(
        Column(f"Difference per {PER:,} (95%\u00a0CrI)"),
        lambda pair: difference_cell(view, rows[pair], stacked=True) if pair in rows else missing,
        legend,
    )


def _across_priors(view: View, pair: Pair) -> Cell:
    """Gives the result at no effect, and beneath it the result at the thresholds."""
    key = assess(view, pair)
    at = [assess(view, pair, each) for each in view.clinical_thresholds if view.comparison(pair).estimable]
    return Cell(key.words, tone=key.tone, below=". ".join(each.words for each in at), below_label="at the thresholds")
