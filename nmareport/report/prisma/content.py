"""The items of PRISMA-NMA that a report supports, in our own words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from nmareport.models.checks import UNRELATED
from nmareport.publish.numbers import UNDEFINED
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells
from nmareport.report.consistency.splits import splits
from nmareport.report.consistency.words import may_be_inconsistent
from nmareport.report.fit.words import dic_gain
from nmareport.report.section import Content
from nmareport.report.view import View


@dataclass(frozen=True)
class Item:
    number: str
    topic: str
    sections: tuple[str, ...]  # of one outcome's report, which may lack some of them
    left: str = ""  # what the authors must still add


def build(view: View) -> Content:
    """The table waits for the template, which knows the sections that the report has."""
    return Content({"table": partial(prisma_table, prisma_items([view]))})


def prisma_table(items: Iterable[Item], titles: Mapping[str, str]) -> Table:
    """`titles` has the sections that the report has."""

    def cells(item: Item) -> Cells:
        places = [(name, titles[name]) for name in item.sections if name in titles]
        return [item.number, item.topic, Cell("", see=places), item.left or UNDEFINED]

    headings = ("Asks for", "Answered in", "Left to the authors")
    return make_table([Column("Item", "id"), *(Column(heading, "text") for heading in headings)], map(cells, items))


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
            "16",
            "Methods of further analyses, including other priors",
            ("paper", "priors"),
            "Which were planned; subgroups and meta-regression.",
        ),
        Item("S3", "A graph of the network", ("network",)),
        Item("S4", "What the network’s shape shows", ("network",), "Clinical comment on gaps and on possible bias."),
        Item("20", "Each study’s data and effect", ("data",)),
        Item(
            "21",
            "Pooled results, with intervals and ranks",
            ("estimates", "ranks"),
            "" if estimated else f"There are no main estimates {whose}.",
        ),
        Item("S5", "Results on inconsistency", ("consistency",), inconsistency),
        Item(
            "23",
            "Results of further analyses, including other priors",
            ("sensitivity", "heterogeneity"),
            "" if varied else f"There are no results under a second prior {whose}.",
        ),
        Item("25", "Limitations", ("summary",), "Those of the studies, the search and the assumption of transitivity."),
    ]


def _consistency_is_answered(view: View) -> bool:
    """It is also an answer that the network leaves nothing to check."""
    found = splits(view)
    checked = any(split.tested for split in found) or dic_gain(view, UNRELATED) is not None
    return checked or not (found or view.run.consistency_constraints)
