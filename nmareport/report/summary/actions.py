"""The warnings of page one, with those that matter most first."""

from nmareport.report.agreement.widths import width_cautions
from nmareport.report.arm_based.words import arm_cautions
from nmareport.report.consistency.words import consistency_cautions
from nmareport.report.convergence.words import failure_cautions
from nmareport.report.heterogeneity.words import tau_cautions
from nmareport.report.network.zero_cells import zero_cell_cautions
from nmareport.report.ranks.words import rank_cautions
from nmareport.report.section import Caution
from nmareport.report.sensitivity.words import change_cautions
from nmareport.report.view import View
from nmareport.words import count, sentence


def cautions(view: View) -> list[Caution]:
    found = [
        *failure_cautions(view),
        *_data_cautions(view),
        *consistency_cautions(view),
        *change_cautions(view),
        *(tau_cautions(view) if view.lead == "cb" else arm_cautions(view)),
        *width_cautions(view),
        *zero_cell_cautions(view),
        *rank_cautions(view),
    ]
    return [caution for caution in found if not caution.minor]


def _data_cautions(view: View) -> list[Caution]:
    warnings = [sentence(note.message) for note in view.network.notes if note.kind == "warning"]
    more = f" The notes on the data have {count(len(warnings) - 1, 'more warning')}." if len(warnings) > 1 else ""
    return [Caution("Check the data.", "", first + more, "network") for first in warnings[:1]]
