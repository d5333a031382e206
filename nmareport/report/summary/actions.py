"""The warnings of page one, and the authors' list of what to do before they submit."""

from collections.abc import Iterable, Iterator

from nmareport.publish.sections import AUTHORS, Bullets, Caution, Cautions, Code, Paragraph, Section, Strong, Text
from nmareport.report.arm_based.words import arm_cautions
from nmareport.report.certainty import words as certainty
from nmareport.report.consistency.words import consistency_cautions
from nmareport.report.convergence.words import failure_cautions
from nmareport.report.estimates.earlier import earlier_release_cautions
from nmareport.report.heterogeneity.words import tau_cautions
from nmareport.report.network.notes import data_cautions
from nmareport.report.network.zero_cells import zero_cell_cautions
from nmareport.report.ranks.words import rank_cautions
from nmareport.report.sensitivity.words import change_cautions
from nmareport.report.slopes import words as slopes
from nmareport.report.trials import words as trials
from nmareport.report.view import View


def cautions(view: View) -> list[Caution]:
    """The warnings of page one, with those that matter most first."""
    return [caution for caution in _found(view) if not caution.minor]


def build(view: View, sections: Iterable[Section]) -> Section:
    """The authors' list, which has the advice of every warning in the `sections` and asks for what was not given."""
    shown = (block.items for section in sections for block in section.blocks if isinstance(block, Cautions))
    found = {caution.title: caution for each in (_found(view), *shown) for caution in each if caution.advice}
    listed = sorted(found.values(), key=lambda caution: caution.minor)
    missing = list(missing_settings(view))
    return Section(
        "actions",
        "Before you submit",
        Cautions(listed) or Paragraph("The checks raise no warning."),
        Paragraph(missing and "These would make the documents clearer or more complete:"),
        Bullets(missing),
        Paragraph("Attach report.pdf as a supplement. It has the findings, and none of the advice given here."),
        audience=AUTHORS,
    )


def missing_settings(view: View) -> Iterator[Text]:
    """Ask for each choice that the documents had to do without."""
    settings = view.settings
    if not view.outcome_name:
        yield [Strong("The outcome has no name."), "Give it with", Code("--outcome"), "."]
    if not view.scale.better:
        option = "--events good|bad" if view.scale.is_ratio else "--better higher|lower"
        yield [Strong("No result is called better or worse."), "Say which way is better with", Code(option), "."]
    if view.network.measure == "md" and not view.unit:
        yield [Strong("The differences have no unit."), "Give it as in", Code("--unit hours"), "."]
    if settings.outcome_type and not settings.comparison_type:
        yield [
            Strong("The default prior assumes trials of one drug against another."),
            "Confirm or change that with",
            Code("--comparison-type"),
            ".",
        ]
    if not settings.primary:
        yield [
            Strong("The methods say that you kept the software’s default prior."),
            [
                "If your protocol chose one, name it with",
                Code("--primary"),
                "and say why with",
                Code("--rationale"),
                ".",
            ],
        ]
    elif not settings.rationale:
        yield [Strong("The methods give no reason for your prior."), "Give it with", Code("--rationale"), "."]


def _found(view: View) -> list[Caution]:
    return [
        *earlier_release_cautions(view),
        *failure_cautions(view),
        *data_cautions(view),
        *trials.cautions(view),
        *consistency_cautions(view),
        *change_cautions(view),
        *(tau_cautions(view) if view.lead == "cb" else arm_cautions(view)),
        *slopes.cautions(view),
        *certainty.cautions(view),
        *zero_cell_cautions(view),
        *rank_cautions(view),
    ]
