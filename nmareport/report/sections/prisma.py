"""The items of PRISMA-NMA that this report supports, in our own words."""

from dataclasses import dataclass

from nmareport.report.sections.content import Content
from nmareport.report.view import View


@dataclass(frozen=True)
class Item:
    number: str
    topic: str
    sections: tuple[str, ...]
    left: str = ""  # what the authors must still add


def build(view: View) -> Content:
    """An item is claimed only as far as this run answers it."""
    estimated = view.primary.converged and bool(view.estimable)
    varied = any(len(view.priors(family)) > 1 for family in view.families)
    checked = view.run.consistency_constraints == 0 or (
        view.converged("cb-ume") and view.converged(view.run.consistency_baseline)
    )
    unchecked = "" if checked else "All of it: the check has no result here."
    rationale = "" if view.settings.primary and view.settings.rationale else "The reason for the primary prior; "
    items = [
        Item("S1", "How the network’s shape was examined", ("network",)),
        Item("13", "Effect measures and ranking statistics", ("paper", "primary")),
        Item(
            "14",
            "Models, priors, multi-arm trials and model fit",
            ("paper", "priors", "fit"),
            f"{rationale}{'w' if rationale else 'W'}hat the protocol planned.",
        ),
        Item(
            "S2",
            "How inconsistency was looked for",
            ("paper", "fit"),
            "Local checks, such as node-splitting, and what was done about any inconsistency.",
        ),
        Item(
            "16",
            "Methods of further analyses, including other priors",
            ("paper", "priors"),
            "Which were planned; subgroups and meta-regression.",
        ),
        Item("S3", "A graph of the network", ("network",)),
        Item(
            "S4",
            "What the network’s shape shows",
            ("network",),
            "Clinical comment on gaps and on possible bias in the structure.",
        ),
        Item("20", "Each study’s counts and effect", ("data",)),
        Item(
            "21",
            "Pooled results, with intervals and ranks",
            ("primary",),
            "" if estimated else "All of it: there are no main estimates here.",
        ),
        Item("S5", "Results on inconsistency", ("fit",), unchecked),
        Item(
            "23",
            "Results of further analyses, including other priors",
            ("summary", "estimates", "dominance"),
            "" if varied else "All of it: no model has results under two priors here.",
        ),
        Item(
            "25",
            "Limitations",
            ("summary", "dominance"),
            "Those of the studies, the search and the assumption of transitivity.",
        ),
    ]
    return Content({"entries": items})
