"""The data as read, with each study's crude odds ratio."""

import math
from collections.abc import Iterator

import pandas as pd

from nmareport.network.trials import Network
from nmareport.outcomes.binomial import CountArm as Arm
from nmareport.publish import numbers
from nmareport.publish.numbers import Estimate
from nmareport.publish.tables import Column, make_table
from nmareport.report.sections.content import Content, estimate_cell
from nmareport.report.view import View

_Z = 1.959964


def build(view: View) -> Content:
    contrasts = [(arm, base, crude_log_odds_ratio(arm, base)) for arm, base in _contrasts(view.network)]
    columns = [
        Column("Study", "name"),
        Column("Treatment", "name"),
        Column("Events/total"),
        Column("Comparator", "name"),
        Column("Events/total"),
        Column("Odds ratio (95%\u00a0CI)"),
    ]
    lines = (
        [
            arm.study,
            arm.treatment,
            _counts(arm),
            base.treatment,
            _counts(base),
            estimate_cell(crude) if crude.defined else "undefined",
        ]
        for arm, base, crude in contrasts
    )
    attached = pd.DataFrame(
        [(arm.study, arm.treatment, base.treatment, *map(math.exp, crude[:3])) for arm, base, crude in contrasts],
        columns=["study", "treatment", "comparator", "odds_ratio", "lower", "upper"],
    )
    table = make_table(columns, lines, print_rows=250, total=len(contrasts))
    return Content({"studies": table}, attached={"study_odds_ratios.csv": attached})


def crude_log_odds_ratio(arm: Arm, comparator: Arm) -> Estimate:
    """With Woolf's interval. A zero cell leaves it undefined: there is no continuity correction."""
    cells = (arm.events, arm.total - arm.events, comparator.events, comparator.total - comparator.events)
    if not all(cells):
        return Estimate()
    value = math.log(cells[0] * cells[3] / (cells[1] * cells[2]))
    reach = _Z * math.sqrt(sum(1 / cell for cell in cells))
    return Estimate(value, value - reach, value + reach)


def _contrasts(network: Network) -> Iterator[tuple[Arm, Arm]]:
    """Each arm against its study's first arm in treatment order."""
    order = {name: position for position, name in enumerate(network.treatments)}
    for arms in network.studies.values():
        base, *others = sorted(arms, key=lambda arm: order[arm.treatment])
        yield from ((arm, base) for arm in others)


def _counts(arm: Arm) -> str:
    return f"{numbers.whole(arm.events)}/{numbers.whole(arm.total)}"
