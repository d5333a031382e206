"""One line for each comparison."""

from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.sections.content import ODDS_RATIO, Content, count_cell, fixed_cell, odds_ratio_cell
from nmareport.report.view import MODELS, Pair, View, versus
from nmareport.report.wording.verdicts import VERDICTS
from nmareport.words import capitalised

_URGENCY = {"sensitive": 0, "too-close": 1, "robust": 2}
_PRINT_ROWS = 50


def build(view: View) -> Content:
    primary, predicts = view.run.primary, view.lead == "cb"
    priors = view.priors(view.lead)

    def cells(pair: Pair) -> list[Cell | str]:
        prediction = view.effect(primary, pair, "predicted_log_or")
        estimates = [view.effect(prior.id, pair) for prior in priors]
        widths = [estimate.upper - estimate.lower for estimate in estimates if estimate.defined]
        verdicts = [view.verdicts(family)[pair].verdict for family in view.families]
        return [
            versus(pair),
            count_cell(view.comparisons[pair].direct_studies),
            odds_ratio_cell(view, pair),
            *([Cell(numbers.interval(prediction), prediction.median)] if predicts else []),
            fixed_cell(max(widths) / min(widths) if len(widths) > 1 else float("nan"), 2),
            *(Cell(VERDICTS[verdict].replace(" ", "\u00a0"), strong=verdict == "sensitive") for verdict in verdicts),
        ]

    pairs = list(view.comparisons)
    if len(pairs) > _PRINT_ROWS:
        pairs.sort(key=lambda pair: _URGENCY.get(view.verdicts(view.lead)[pair].verdict, len(_URGENCY)))
    columns = [
        Column("Comparison", "name"),
        Column("Direct trials"),
        Column(ODDS_RATIO),
        *([Column("95% prediction interval")] if predicts else []),
        Column("Width ratio"),
        *(Column(capitalised(MODELS[family]), "text", "Verdict") for family in view.families),
    ]
    table = make_table(columns, map(cells, pairs), print_rows=_PRINT_ROWS, total=len(pairs))
    return Content({"pairs": table, "reordered": len(pairs) > _PRINT_ROWS})
