"""What the review says of each outcome, beyond page one of the outcome's own report."""

from collections.abc import Mapping, Sequence

from nmareport.publish import numbers
from nmareport.publish.drawing.picture import Picture
from nmareport.publish.drawing.style import WIDTH
from nmareport.report.network.zero_cells import uninformative_studies
from nmareport.report.view import View
from nmareport.words import sentence

_LEAST_SCALE = 0.7  # at which a graph's names can still be read


def heterogeneity(view: View) -> str:
    """Empty without an estimate of τ, as when the arm-based model leads."""
    tau = view.parameter(view.run.primary, "tau")
    if not tau.defined:
        return ""
    return f"With it, the SD between trials (τ) is {numbers.with_interval(tau, view.even_notation.sd, '95% CrI')}."


def left_out(view: View) -> str:
    """In full, with the authors' reasons."""
    notes = [sentence(note.message) for note in view.network.notes if note.kind in ("left-out", "merged")]
    return " ".join(filter(None, [*notes, uninformative_studies(view)])) or "No data were left out."


def graphs_across(pictures: Mapping[str, Sequence[Picture]]) -> int:
    """How many fit in a printed row."""
    widest = max(part.view.width for parts in pictures.values() for part in parts)
    return min(3, int(WIDTH / (_LEAST_SCALE * widest)))
