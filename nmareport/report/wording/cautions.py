"""All warnings, with those that matter most first."""

from nmareport.report.view import View
from nmareport.report.wording import checks, dominance
from nmareport.report.wording.caution import Caution
from nmareport.report.wording.ranks import rank_caution
from nmareport.report.wording.zero_cells import zero_cell_cautions


def cautions(view: View) -> list[Caution]:
    by_family = {"cb": dominance.tau_cautions(view), "ab": dominance.arm_cautions(view)}
    other = "ab" if view.lead == "cb" else "cb"
    found = [
        *checks.failure_cautions(view),
        checks.inconsistency_caution(view),
        checks.data_caution(view),
        *by_family[view.lead],
        *zero_cell_cautions(view),
        rank_caution(view, view.lead),
        dominance.model_caution(view),
        *by_family[other],
        rank_caution(view, other),
    ]
    return [caution for caution in found if caution]
