"""Page one in a few plain lines."""

from nmareport.publish.text import plain
from nmareport.report.priors.words import dropped_priors
from nmareport.report.sensitivity.grades import Assessment, key_comparisons
from nmareport.report.summary.actions import cautions
from nmareport.report.summary.box import comparisons_sentence
from nmareport.report.summary.headline import headline
from nmareport.report.trials.words import in_model, resting_pairs, rests_on
from nmareport.report.view import View, versus
from nmareport.results.record import AnalysisRecord
from nmareport.words import count, join, opening

MOST_LINES = 7
_MOST_ACTIONS = 2


def summary_lines(results: AnalysisRecord) -> list[str]:
    """The lines hold names as the user typed them, so they must be printed without markup."""
    view = View(results)
    dropped = dropped_priors(view)
    about = plain([len(view.pairs) > 1 and comparisons_sentence(view), dropped and f"{opening(dropped)}."])
    top = list(filter(None, [f"{headline(view).text}.", about]))
    actions = [plain([caution.title, caution.advice]) for caution in cautions(view)]
    keys = [_key_line(view, key) for key in key_comparisons(view) if key.estimate.defined]

    room = MOST_LINES - len(top)
    if len(keys) + len(actions) <= room:
        return [*top, *keys, *actions]
    shown = actions[:_MOST_ACTIONS]
    listed = keys[: room - len(shown) - 1]
    left = {"more key comparison": len(keys) - len(listed), "more warning": len(actions) - len(shown)}
    rest = join(count(number, noun) for noun, number in left.items() if number)
    return [*top, *listed, *shown, f"The report has {rest}."]


def _key_line(view: View, key: Assessment) -> str:
    trial = f" Rests on{in_model(view)}: {rests_on(view, key.pair)}." if key.pair in resting_pairs(view) else ""
    return f"  {versus(key.pair)}: {view.quote(key.estimate)}. {key.words}.{trial}"
