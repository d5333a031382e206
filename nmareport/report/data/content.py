"""The data as read, with what each trial found by itself."""

from dataclasses import replace

import pandas as pd

from nmareport.publish import numbers
from nmareport.publish.exports import table_csv
from nmareport.publish.numbers import Estimate
from nmareport.publish.sections import Paragraph, Section
from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.cells import Cells, estimate_cell
from nmareport.report.view import View
from nmareport.results.evidence.direct import TrialEffectRow, trial_effect_rows
from nmareport.sequences import grouped
from nmareport.words import capitalised

_HEADINGS = {"se": "SE", "person_time": "Person-time"}


def build(view: View) -> Section:
    network, scale = view.network, view.scale
    # Where the file gave effects, the arms' numbers were made from them, and would tell a reader nothing.
    roles = () if "comparator" in network.outcome.roles else network.outcome.roles[2:]
    arms = {(arm.study, arm.treatment): arm for arm in network.arms}
    by_study = grouped(trial_effect_rows(network, view.run.reference_treatment), lambda effect: effect.study).values()
    effects = [each for found in by_study for each in found if each.comparator == found[0].comparator]

    forms = {
        role: numbers.column_format([value for arm in network.arms if (value := getattr(arm, role)) is not None])
        for role in roles
    }

    def arm_cells(study: str, treatment: str) -> Cells:
        values = {role: getattr(arms[study, treatment], role) for role in roles}
        return [
            treatment,
            *(
                numbers.UNDEFINED if each is None else Cell(forms[role](each), each, values={"": each})
                for role, each in values.items()
            ),
        ]

    def cells(effect: TrialEffectRow) -> Cells:
        crude = Estimate(effect.estimate, effect.lower, effect.upper)
        sides = (*arm_cells(effect.study, effect.treatment), *arm_cells(effect.study, effect.comparator))
        cell = estimate_cell(view, crude)
        return [effect.study, *sides, replace(cell, text=cell.text + "*" * effect.corrected)]

    of_arm = [Column(_HEADINGS.get(role, capitalised(role))) for role in roles]
    columns = [
        Column("Trial", "name"),
        *(Column("Treatment", "name"), *of_arm, Column("Comparator", "name"), *of_arm),
        Column(f"{scale.abbreviation} (95%\u00a0CI)"),
    ]
    attached = pd.DataFrame(
        [(*each[:3], *map(scale.natural, (each.estimate, each.lower, each.upper)), each.corrected) for each in effects],
        columns=["study", "treatment", "comparator", "estimate", "lower", "upper", "corrected"],
    )
    table = make_table(columns, map(cells, effects), print_rows=250, total=len(effects)).titled(
        "data",
        f"The data and the {scale.name} in each trial",
        f"Each arm is set against {view.run.reference_treatment}, or else against the trial’s most studied treatment, "
        "with a 95% confidence interval (CI) from that trial alone.",
        any(each.corrected for each in effects)
        and "*\u00a0With 0.5 added to each cell, because one is zero; the models use the counts themselves.",
        bool(attached["estimate"].isna().any()) and "A dash marks two arms that say nothing about the effect.",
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
