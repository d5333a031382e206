"""Whether a layout that the headers allow has data in some rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from nmareport.reading.headers.layout import CONTRASTS, Layout
from nmareport.reading.numbers import (
    NumberStyle,
    UnreadableError,
    as_interval,
    has_digit,
    is_missing,
    parse_count,
    two_parts,
)
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet


def has_data(layout: Layout, sheet: Sheet, records: Sequence[Record]) -> bool:
    of_arms = [record for record in records if record.has_any(layout.treatments or layout.numbers)]
    if not layout.wide and _are_comparisons(sheet, of_arms):
        return False
    if not layout.headed:
        return _counts_events(layout, sheet, of_arms)
    leads = [column for arm in layout.arms for column in arm.columns(layout.form.lead, "median")]
    given = [record[column] for record in of_arms for column in leads if not is_missing(record[column])]
    if layout.leads[0].stem == "y" and not layout.wide and _has_baselines(layout, sheet, of_arms):
        return layout.form is CONTRASTS
    if layout.leads[0].tag and layout.arms[0].columns("interval") == leads:  # no column has its error
        return any(as_interval(two_parts(cell)[1]) for cell in given)
    if layout.leads[0].tag:  # `Cause of death` holds words
        return 2 * sum(cell[:1].isdigit() or cell[1:2].isdigit() or cell[2:3].isdigit() for cell in given) > len(given)
    return any(map(has_digit, given))


def _are_comparisons(sheet: Sheet, records: Sequence[Record]) -> bool:
    """Whether most rows compare with an arm that has no row, so that any count in them is not an arm's."""
    pair = next((layout for layout in sheet.headers.layouts if layout.is_pair), None)
    if pair is None:
        return False
    treatment, comparator = (arm.columns("treatment")[0] for arm in pair.arms)
    arms = {(sheet.trial_of[record], record[treatment]) for record in records}
    compared = [(sheet.trial_of[record], record[comparator]) for record in records if record[comparator]]
    return 2 * sum(arm not in arms for arm in compared) > len(records)


def _has_baselines(layout: Layout, sheet: Sheet, records: Sequence[Record]) -> bool:
    """Whether most studies leave the estimate of exactly one arm empty."""
    column = layout.leads[0].column
    gaps = Counter(sheet.trial_of[record] for record in records if is_missing(record[column]))
    return 2 * sum(size == 1 for size in gaps.values()) > len({sheet.trial_of[record] for record in records})


def _counts_events(layout: Layout, sheet: Sheet, records: Sequence[Record]) -> bool:
    """Whole numbers within the totals, that belong to arms and not to whole trials."""
    style = NumberStyle(sheet.table.separator)
    by_trial: dict[object, set[int]] = defaultdict(set)
    counts, is_total = [], True
    for arm in layout.arms:
        events, totals = arm.columns("events")[0], arm.columns("total")
        for record in (record for record in records if not is_missing(record[events])):
            try:
                counts.append(parse_count(record[events], style))
                sizes = [parse_count(record[total], style) for total in totals if not is_missing(record[total])]
            except UnreadableError:
                return False
            if sizes and counts[-1] > max(sizes):
                return False
            is_total &= counts[-1] in sizes
            by_trial[sheet.trial_of[record]].add(counts[-1])
    is_legend = sheet.is_in_margin(layout.leads[0].column) and len(counts) < len(records)
    numbers_the_rows = len(counts) > 3 and counts == list(range(1, len(counts) + 1))
    return any(len(values) > 1 for values in by_trial.values()) and not (is_total or is_legend or numbers_the_rows)


def contents(layout: Layout, records: Sequence[Record]) -> object:
    """Equal for layouts that give the same arms, in whatever order."""
    arms = [[arm.fields[role][0].column for role in sorted(arm.fields)] for arm in layout.arms]
    rows = (frozenset(tuple(record[column] for column in columns) for columns in arms) for record in records)
    return layout.form.lead, tuple(rows)
