"""The items of PRISMA-NMA that a report supports, in our own words."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from nmareport.models.checks import UNRELATED
from nmareport.publish.numbers import UNDEFINED
from nmareport.publish.sections import AUTHORS, Paragraph, Section
from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.cells import Cells
from nmareport.report.consistency.splits import splits
from nmareport.report.consistency.words import may_be_inconsistent
from nmareport.report.fit.words import dic_gain
from nmareport.report.view import View
from nmareport.results.evidence.regression import SIZE, CovariateRow


@dataclass(frozen=True)
class Item:
    number: str
    topic: str
    sections: tuple[str, ...]  # of one outcome's report, which may lack some of them
    left: str = ""  # what the authors must still add


def build(view: View, sections: Iterable[Section]) -> Section:
    """The checklist's items, each with links to those of the report's `sections` that answer it."""
    titles = {section.id: section.title for section in sections}

    def answered(item: Item) -> Cell | str:
        places = [(name, titles[name]) for name in item.sections if name in titles]
        return Cell("", see=places) if places else UNDEFINED

    return prisma_section([view], answered)


def prisma_section(views: Iterable[View], answered: Callable[[Item], Cell | str]) -> Section:
    """`answered` gives the cell that says where an item is answered."""
    headings = ("Asks for", "Answered in", "Left to the authors")
    columns = [Column("Item", "id"), *(Column(heading, "text") for heading in headings)]
    rows: list[Cells] = [
        [item.number, item.topic, answered(item), item.left or UNDEFINED] for item in prisma_items(views)
    ]
    introduction = Paragraph(
        "This report supports the items below of the PRISMA extension for network meta-analyses (Hutton and "
        "colleagues, Ann Intern Med 2015;162:777–84); priors belong to items 14, 16 and 23. The other items are wholly "
        "the authors’."
    )
    titled = make_table(columns, rows).titled(
        "prisma", "Where each supported item is answered", "The descriptions are not the checklist’s own."
    )
    return Section("prisma", "PRISMA-NMA", introduction, titled, audience=AUTHORS)


def prisma_items(views: Iterable[View]) -> list[Item]:
    """An item is claimed only as far as every one of the runs answers it."""
    runs = list(views)
    whose = "here" if len(runs) == 1 else "for an outcome"
    estimated = all(view.primary.converged and view.estimable for view in runs)
    varied = all(len(view.analyses(view.lead)) > 1 for view in runs)
    justified = all(view.settings.primary and view.settings.rationale for view in runs)
    planned = (
        "What the protocol planned." if justified else "The reason for the primary prior; what the protocol planned."
    )
    covariates = [{row.covariate: row for row in view.rows(CovariateRow) if not math.isnan(row.p)} for view in runs]
    regressed, sized = all(found.keys() - {SIZE} for found in covariates), all(SIZE in found for found in covariates)
    biased = all(view.network.risk_of_bias and view.run.has_evidence for view in runs)
    inconsistency = ""
    if not all(map(_consistency_is_answered, runs)):
        inconsistency = f"The checks have no result {whose}."
    elif any(map(may_be_inconsistent, runs)):
        inconsistency = "What may explain the conflict, and what was done about it."
    return [
        Item("S1", "How the network’s shape was examined", ("network",)),
        Item("13", "Effect measures and ranking statistics", ("paper", "estimates", "ranks")),
        Item("14", "Models, priors, multi-arm trials and model fit", ("paper", "priors", "fit"), planned),
        Item("S2", "How inconsistency was looked for", ("paper", "consistency"), "What would be done about any."),
        Item(
            "15",
            "How bias across trials was looked for",
            ("paper",) * sized,
            "Selective reporting, and unpublished trials."
            if sized
            else f"All of it: small trials were not tested {whose}.",
        ),
        Item(
            "16",
            "Methods of further analyses, including other priors",
            ("paper", "priors"),
            f"Which were planned{'' if regressed else '; any subgroups and meta-regression'}.",
        ),
        Item("S3", "A graph of the network", ("network",)),
        Item("S4", "What the network’s shape shows", ("network",), "Clinical comment on gaps and on possible bias."),
        Item(
            "19",
            "Risk of bias within trials",
            ("certainty",) * biased,
            "Each trial’s judgements, and their reasons."
            if biased
            else f"All of it: no judgements were given {whose}.",
        ),
        Item("20", "Each trial’s data and effect", ("data", "each-trial")),
        Item(
            "21",
            "Pooled results, with intervals and ranks",
            ("estimates", "ranks"),
            "" if estimated else f"There are no main estimates {whose}.",
        ),
        Item("S5", "Results on inconsistency", ("consistency",), inconsistency),
        Item(
            "22",
            "Results on bias across trials",
            ("slopes",) * sized,
            "The judgement of reporting bias." if sized else f"All of it: small trials were not tested {whose}.",
        ),
        Item(
            "23",
            "Results of further analyses, including other priors",
            ("sensitivity", "heterogeneity", "trials", *("slopes",) * regressed),
            "" if varied else f"There are no results under a second prior {whose}.",
        ),
        Item("24", "Summary of the evidence", ("estimates", "certainty"), "The certainty rating, and what it means."),
        Item("25", "Limitations", ("summary",), "Those of the trials, the search and the assumption of transitivity."),
    ]


def _consistency_is_answered(view: View) -> bool:
    """Whether a check of consistency has a result, or the network leaves nothing to check."""
    found = splits(view)
    checked = any(split.tested for split in found) or dic_gain(view, UNRELATED) is not None
    return checked or not (found or view.run.consistency_constraints)
