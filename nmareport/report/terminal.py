"""The verdict in a few plain lines, in the words of page one."""

from nmareport.publish import numbers
from nmareport.report.view import MODELS, View, pair_of, versus
from nmareport.report.wording.cautions import cautions
from nmareport.report.wording.checks import failure_cautions
from nmareport.report.wording.headline import headline
from nmareport.report.wording.verdicts import change_words, is_borderline, verdict_sentence
from nmareport.results.record import AnalysisRecord
from nmareport.words import count

_COMPARISONS, _WARNINGS = 6, 3


def summary_lines(results: AnalysisRecord) -> list[str]:
    """Names are as typed: print the lines without markup."""
    view = View(results)
    failures = failure_cautions(view)
    lines = [f"{caution.title} {caution.facts}" for caution in failures]
    lines.insert(len(lines) if view.primary.converged else 0, f"{headline(view).text}.")
    for family in view.families:
        lines += [verdict_sentence(view, family, threshold) for threshold in view.run.thresholds]
        changed = view.sensitive(family)
        shown = changed[: _COMPARISONS if family == view.lead else _COMPARISONS // 2]
        for row in shown:
            estimate = view.effect(view.reference(family), pair_of(row))
            borderline = ", itself borderline" if is_borderline(view, row) else ""
            reference = f"OR {numbers.with_interval(estimate)}{borderline}, but " if estimate.defined else ""
            lines.append(f"  {versus(pair_of(row))}: {reference}the interval {change_words(view, row)}.")
        if len(changed) > len(shown):
            lines.append(f"  The report has {len(changed) - len(shown):,} more for the {MODELS[family]} model.")
    others = [caution for caution in cautions(view) if caution not in failures]
    lines += [f"{caution.title} {caution.facts}" for caution in others[:_WARNINGS]]
    if len(others) > _WARNINGS:
        lines.append(f"The report has {count(len(others) - _WARNINGS, 'more warning')}.")
    return lines
