"""Page one. Its lists are bounded by their length in print, so that it stays one page."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from nmareport.report.sections.content import Content, changes_table
from nmareport.report.view import Row, View, pair_of, versus
from nmareport.report.wording import checks, priors
from nmareport.report.wording.cautions import cautions
from nmareport.report.wording.verdicts import change_words, headline, verdict_sentences

Item = TypeVar("Item")

_TABLE_LINES, _WARNING_LINES = 13, 12


def build(view: View) -> Content:
    family = next((family for family in view.families if view.sensitive(family)), view.lead)
    changed = view.sensitive(family)
    sentences = verdict_sentences(view)
    spare = -2 * max(0, len(sentences) - 2)

    def row_lines(row: Row) -> int:
        return max(len(versus(pair_of(row))) // 42, len(change_words(view, row)) // 48) + 1

    listed = _first(changed, row_lines, _TABLE_LINES + spare)
    spare += _TABLE_LINES - sum(map(row_lines, listed))
    warnings = cautions(view)
    shown = _first(warnings[:5], lambda item: len(item.title + item.facts) // 115 + 1, _WARNING_LINES + spare // 2)
    return Content(
        {
            "headline": headline(view),
            "sentences": sentences,
            "primary_prior": priors.primary_prior(view),
            "rationale": priors.rationale(view),
            "family": family,
            "changes": changes_table(view, family, listed),
            "more_changes": len(changed) - len(listed),
            "warnings": shown,
            "more_warnings": warnings[len(shown) :],
            "convergence": checks.convergence(view),
            "consistency": checks.consistency(view),
            "inconsistent": checks.inconsistency_caution(view) in shown,
            "left_out": checks.left_out(view),
        }
    )


def _first(items: Sequence[Item], lines: Callable[[Item], int], room: int) -> list[Item]:
    """As many as fit in `room` lines, and at least one."""
    kept: list[Item] = []
    for item in items:
        room -= lines(item)
        if room < 0 and kept:
            break
        kept.append(item)
    return kept
