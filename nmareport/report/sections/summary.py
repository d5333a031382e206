"""Page one. Its lists are bounded by their length in print, so that it stays one page."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from nmareport.report.sections.changes import changes
from nmareport.report.sections.content import Content
from nmareport.report.view import Row, View, pair_of, versus
from nmareport.report.wording import checks, priors
from nmareport.report.wording.caution import Caution
from nmareport.report.wording.cautions import cautions
from nmareport.report.wording.headline import headline
from nmareport.report.wording.verdicts import change_words, verdict_sentences

Item = TypeVar("Item")

# What is left of the page after its fixed parts, in lines of text, and how many characters a line holds.
_LINES, _LINE = 44, 112
_MOST_WARNINGS, _LINES_KEPT_FOR_TABLE = 5, 13
_OTHER_VERDICTS = ("robust", "incomplete", "inconclusive")


def build(view: View) -> Content:
    top, title = headline(view), view.settings.title or ""
    sentences = verdict_sentences(view)
    primary_prior, left_out = priors.primary_prior(view), checks.left_out(view)
    room = _LINES - 2 * (len(title) // 52) - 1.5 * (len(top.text) // 70)
    room -= sum(_lines(text, 95) for text in (*sentences, primary_prior, left_out))

    family, verdicts = _comparisons(view)
    warnings = cautions(view)

    def warning_lines(caution: Caution) -> float:
        return _lines(f"{caution.title} {caution.facts}", _LINE)

    def row_lines(row: Row) -> float:
        return 0.85 * max(_lines(versus(pair_of(row)), 40), _lines(change_words(view, row), 46))

    kept = min(_LINES_KEPT_FOR_TABLE, sum(map(row_lines, verdicts[:_LINES_KEPT_FOR_TABLE])))
    shown = _first(warnings[:_MOST_WARNINGS], warning_lines, room - kept)
    room -= sum(map(warning_lines, shown)) + sum(len(caution.title) for caution in warnings[len(shown) :]) / _LINE
    listed = _first(verdicts, row_lines, min(room, 16))
    return Content(
        {
            "headline": top,
            "sentences": sentences,
            "primary_prior": primary_prior,
            "family": family,
            "sensitive": bool(view.sensitive(family)),
            "changes": changes(view, family, listed),
            "more_changes": len(verdicts) - len(listed),
            "warnings": shown,
            "more_warnings": warnings[len(shown) :],
            "convergence": checks.convergence(view),
            "consistency": checks.consistency(view),
            "inconsistent": checks.inconsistency_caution(view) in shown,
            "left_out": left_out,
        }
    )


def _comparisons(view: View) -> tuple[str, list[Row]]:
    """Those behind the headline: the sensitive ones if there are any, and otherwise the least settled first."""
    for family in view.deciding:
        if changed := view.sensitive(family):
            return family, changed
    if not view.primary.converged:
        return view.lead, []
    others = (row for verdict in _OTHER_VERDICTS for row in view.judged(view.lead, verdict) if row.threshold == 1)
    return view.lead, [*sorted(view.judged(view.lead, "too-close"), key=view.unanimous), *others]


def _lines(text: str, length: int) -> float:
    """With the space below it."""
    return len(text) // length + 1.25


def _first(items: Sequence[Item], lines: Callable[[Item], float], room: float) -> list[Item]:
    """As many as fit in `room` lines, and at least one."""
    kept: list[Item] = []
    for item in items:
        room -= lines(item)
        if room < 0 and kept:
            break
        kept.append(item)
    return kept
