"""The data as read, with what each study found by itself."""

import pandas as pd

from nmareport.network.study_effects import StudyEffect, study_effects
from nmareport.publish import numbers
from nmareport.publish.numbers import Estimate
from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.cells import Cells, estimate_cell
from nmareport.report.section import Content
from nmareport.report.view import View
from nmareport.sequences import grouped
from nmareport.words import capitalised

_HEADINGS = {"se": "SE", "person_time": "Person-time"}


def build(view: View) -> Content:
    network, scale = view.network, view.scale
    # Where the file gave effects, the arms' numbers were made from them, and would tell a reader nothing.
    roles = () if "comparator" in network.outcome.roles else network.outcome.roles[2:]
    arms = {(arm.study, arm.treatment): arm for arm in network.arms}
    by_study = grouped(study_effects(network), lambda effect: effect.study).values()
    effects = [each for found in by_study for each in found if each.comparator == found[0].comparator]

    def arm_cells(study: str, treatment: str) -> Cells:
        values = (getattr(arms[study, treatment], role) for role in roles)
        return [
            treatment,
            *(numbers.UNDEFINED if each is None else Cell(numbers.as_given(each), each) for each in values),
        ]

    def cells(effect: StudyEffect) -> Cells:
        crude = Estimate(effect.estimate, effect.lower, effect.upper)
        sides = (*arm_cells(effect.study, effect.treatment), *arm_cells(effect.study, effect.comparator))
        return [effect.study, *sides, estimate_cell(view, crude) if crude.defined else "undefined"]

    of_arm = [Column(_HEADINGS.get(role, capitalised(role))) for role in roles]
    columns = [
        Column("Study", "name"),
        *(Column("Treatment", "name"), *of_arm, Column("Comparator", "name"), *of_arm),
        Column(f"{scale.abbreviation} (95%\u00a0CI)"),
    ]
    attached = pd.DataFrame(
        [(*each[:3], *map(scale.natural, each[3:])) for each in effects], columns=StudyEffect._fields
    )
    values = {
        "studies": make_table(columns, map(cells, effects), print_rows=250, total=len(effects)),
        "undefined": bool(attached["estimate"].isna().any()),
    }
    return Content(values, attached={"study_effects.csv": attached})
