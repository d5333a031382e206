"""The data as read, with what each trial found by itself."""

import pandas as pd

from nmareport.network.study_effects import StudyEffect, study_effects
from nmareport.publish import numbers
from nmareport.publish.exports import table_csv
from nmareport.publish.numbers import Estimate
from nmareport.publish.sections import Paragraph, Section
from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.cells import Cells, estimate_cell
from nmareport.report.view import View
from nmareport.sequences import grouped
from nmareport.words import capitalised

_HEADINGS = {"se": "SE", "person_time": "Person-time"}


def build(view: View) -> Section:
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
        Column("Trial", "name"),
        *(Column("Treatment", "name"), *of_arm, Column("Comparator", "name"), *of_arm),
        Column(f"{scale.abbreviation} (95%\u00a0CI)"),
    ]
    attached = pd.DataFrame(
        [(*each[:3], *map(scale.natural, each[3:])) for each in effects], columns=StudyEffect._fields
    )
    table = make_table(columns, map(cells, effects), print_rows=250, total=len(effects)).titled(
        "data",
        f"The data and the {scale.name} in each trial",
        "Each arm is set against the trial’s most studied treatment, with a 95% confidence interval (CI) from that "
        "trial alone.",
        bool(attached["estimate"].isna().any())
        and "With a zero cell it is undefined; the models use the counts themselves.",
        rest="data.csv and, with their effects, in the PDF’s attachment study_effects.csv",
    )
    source = network.source
    headers = ", ".join(f"{role} from “{header}”" for role, header in source.columns.items())
    origin = Paragraph(
        f"The data are from {source.name}{f', sheet “{source.sheet}”' if source.sheet else ''}, laid out as "
        f"{source.layout}.",
        any(role != header for role, header in source.columns.items()) and f"Columns were read as follows: {headers}.",
    )
    return Section(
        "data", "Data as read", origin, table, appendix=True, attached={"study_effects.csv": table_csv(attached)}
    )
