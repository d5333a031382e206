"""What an interval says of a line, in words. A line is no effect, a threshold or a threshold's mirror image.

Lines are on the additive scale, and are for a pair the way round that the reader sees it.
"""

from nmareport.publish.numbers import Estimate
from nmareport.report.view import View
from nmareport.results.calls import Side, side_of


def line_words(view: View, line: float) -> str:
    """Names a line, as in "no effect", "1.25" or "−0.5 hours"."""
    if not line:
        return "no effect"
    threshold = min(view.clinical_thresholds, key=lambda each: abs(view.scale.edge(each) - abs(line)))
    value = view.notation.threshold_ends(threshold)[line > 0]
    if not view.unit:
        return value
    # The unit is typed in the plural, and "1.0 hours" is English where "1 hours" is not.
    return f"{value}{'.0' if value.lstrip('−') == '1' else ''} {view.unit}"


def side_words(view: View, side: Side, line: float) -> str:
    """Says where an interval is, as in "lies below 1.25" or "includes 1"."""
    value = line_words(view, line) if line else view.null
    return f"includes {value}" if side == "spanning" else f"lies {side} {value}"


def beyond_words(view: View, line: float) -> str:
    """Names the effects beyond one of a threshold's lines, as in "1.25 or more (harm)"."""
    merit = {"better": " (benefit)", "worse": " (harm)", "": ""}[view.merit("above" if line > 0 else "below")]
    return f"{line_words(view, line)} or {'more' if line > 0 else 'less'}{merit}"


def shown_words(view: View, side: Side, line: float) -> str:
    """Says what an interval on one side of a line shows: "better", "below 0.8" or "rules out 1.25 or more"."""
    if not line:
        return view.finding(side)
    is_beyond = (side == "above") == (line > 0)
    return f"{side} {line_words(view, line)}" if is_beyond else f"rules out {beyond_words(view, line)}"


def rules_out(view: View, estimate: Estimate, threshold: float | None = None) -> str:
    """Says what one interval rules out, to follow "the interval". It is about no effect unless given a threshold."""
    if threshold in (None, view.scale.null):
        return f"{'excludes' if estimate.excludes_zero else 'includes'} no effect"
    low, high = view.scale.lines(threshold)
    match [side_of(estimate.lower, estimate.upper, line) for line in (low, high)]:
        case ["below", _]:
            return f"lies wholly below {line_words(view, low)}"
        case [_, "above"]:
            return f"lies wholly above {line_words(view, high)}"
        case ["above", "below"]:
            return f"rules out both {beyond_words(view, low)} and {beyond_words(view, high)}"
        case ["above", _]:
            return f"rules out {beyond_words(view, low)}, but not {beyond_words(view, high)}"
        case [_, "below"]:
            return f"rules out {beyond_words(view, high)}, but not {beyond_words(view, low)}"
    return f"rules out neither {line_words(view, low)} nor {line_words(view, high)}"
