"""The section on risk of bias and certainty, and the appendix with its longer tables and figures."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from nmareport.network.estimability import Pair
from nmareport.publish import numbers
from nmareport.publish.sections import (
    AUTHORS,
    Bullets,
    Cautions,
    Chart,
    Code,
    Numbered,
    Paragraph,
    Section,
    See,
    Strong,
    Text,
)
from nmareport.publish.tables import Cell, Column, Table, make_table, switched_table
from nmareport.report.cells import Cells, effect_heading, estimate_cell
from nmareport.report.certainty import words
from nmareport.report.certainty.figure import coloured_network, contribution_bars
from nmareport.report.network.graph import MOST_NAMED
from nmareport.report.slopes.content import tau_prior_picker
from nmareport.report.trials.words import basis
from nmareport.report.view import View, pair_of, versus
from nmareport.results.evidence.certainty import COHERENT_P, DOUBTFUL_P, Domain
from nmareport.results.evidence.contributions import LevelRow
from nmareport.sequences import grouped
from nmareport.words import agree, capitalised, join

_APPENDIX_ROWS = 80
_SOURCE = "The rules are those of Nikolakopoulou and colleagues (PLoS Med 2020;17:e1003082)."
_RULES: dict[Domain, str] = {
    "within-study-bias": "The trials’ levels of risk of bias are averaged, with their contributions as weights.",
    "indirectness": "The trials’ levels of indirectness are averaged, with their contributions as weights.",
    "imprecision": "There is no concern if the credible interval is on one side of no effect, or within the range of "
    "unimportant effects. There is some if it crosses no effect but stays within the range on the far side, and a "
    "major one if it passes that too.",
    "heterogeneity": "The concern is the number of steps by which the prediction interval does worse by the same rule.",
    "incoherence": f"Where direct and indirect evidence can be compared, there is no concern if p is at least "
    f"{COHERENT_P:.2f}; otherwise it grows as their intervals disagree about reaching below, into and above the range "
    f"of unimportant effects. Elsewhere the design-by-treatment test decides: there is no concern if p is above "
    f"{COHERENT_P:.2f}, some if it is above {DOUBTFUL_P}, and a major one if it is lower or there is nothing to test.",
}


def build(view: View) -> Section | None:
    if not words.ratings(view):
        return None
    judged, assessed = bool(words.trials_by_risk(view)), words.assessed_domains(view)
    lacking = [name for domain, name in words.DOMAINS.items() if domain not in assessed]
    concerns = Paragraph(
        *words.concerns_sentences(view),
        words.design_sentence(view),
        lacking and f"{capitalised(join(lacking))} {agree(len(lacking), 'was', 'were')} not assessed.",
        bool(words.rated_domains(view)) and "The concerns are suggestions.",
        "Reporting bias and the overall certainty are matters of judgement, and neither is rated here.",
        len(assessed) > 1 and ["An appendix gives", See("judgements", "the rules"), "."],
    )
    return Section(
        "certainty",
        "Risk of bias and certainty" if judged else "Certainty of the evidence",
        Paragraph(*words.bias_sentences(view), judged and ["An appendix has", See("judgements", "the details"), "."]),
        _network(view) if judged and _is_small(view) else None,
        concerns,
        words.rated_domains(view) == ["incoherence"] and Paragraph(_SOURCE, _RULES["incoherence"], style="note"),
        Cautions(words.cautions(view)),
        _concerns_table(view, "concerns", words.MAIN_ROWS) if _needs_table(view) else None,
        Paragraph(*_requests(view), audience=AUTHORS),
    )


def appendix(view: View) -> Section | None:
    judged, assessed = bool(words.trials_by_risk(view)), words.assessed_domains(view)
    is_long = len(words.ratings(view)) > words.MAIN_ROWS and _needs_table(view)
    if not (len(assessed) > 1 or is_long):
        return None
    rated = words.rated_domains(view)
    rules: list[Text] = [[Strong(f"{capitalised(words.DOMAINS[domain])}."), _RULES[domain]] for domain in rated]
    return Section(
        "judgements",
        "Risk of bias and CINeMA’s concerns" if judged else "CINeMA’s concerns",
        _network(view) if judged and not _is_small(view) else None,
        [_bars(domain, rows) for domain, rows in _levels(view).items()],
        _restricted_table(view) if words.bias_changes(view) else None,
        len(assessed) > 1 and [Paragraph(_SOURCE), Bullets(rules)],
        _concerns_table(view, "all-concerns", _APPENDIX_ROWS) if is_long else None,
        appendix=True,
    )


def _needs_table(view: View) -> bool:
    """The sentences say it all if only incoherence was assessed, and all comparisons fare alike under every prior."""
    found = {each["incoherence"].concern for each in words.ratings(view).values()}
    is_uniform = len(found) <= 1 and found.isdisjoint(("some", words.UNGRADED)) and not words.changed_pairs(view)
    return len(words.assessed_domains(view)) > 1 or not is_uniform


def _is_small(view: View) -> bool:
    """Whether the network's graph is small enough for the main part."""
    return len(view.treatments) <= MOST_NAMED


def _levels(view: View) -> dict[str, list[LevelRow]]:
    places = {pair: place for place, pair in enumerate(view.key_pairs)}
    return grouped(sorted(view.rows(LevelRow), key=lambda row: places[pair_of(row)]), lambda row: row.domain)


def _requests(view: View) -> Iterator[Text]:
    """Asks the authors for what the domains that were not assessed would need."""
    if not view.clinical_thresholds:
        yield [
            "To assess imprecision and heterogeneity, give the smallest effect that matters with",
            Code("--threshold"),
            ".",
        ]
    options = {"--risk-of-bias": view.network.risk_of_bias, "--indirectness": view.network.indirectness}
    if lacking := [option for option, given in options.items() if not given]:
        yield ["If your sheet has your judgements of each trial, name them with", Code(" and ".join(lacking)), "."]
    yield ["To finish the rating in CINeMA itself, upload", Code("tables/cinema.csv"), "."]


def _concerns_table(view: View, name: str, print_rows: int) -> Table:
    domains = words.assessed_domains(view)

    def cell(rating: words.Rating) -> Cell:
        others = "; ".join(f"{concern} under {number}" for concern, number in rating.others.items())
        order = words.CONCERN_WORDS.index(rating.concern)
        marked = rating.concern + "*" * bool(others)
        return Cell(marked, order, rating.concern == "major", others, below_label="under other priors")

    rows: list[Cells] = [
        [versus(pair), *(cell(found[domain]) for domain in domains)] for pair, found in words.ratings(view).items()
    ]
    columns = [
        Column("Comparison", "name"),
        *(Column(capitalised(words.DOMAINS[domain]), "text") for domain in domains),
    ]
    return make_table(columns, rows, print_rows).titled(
        name,
        "Concerns that CINeMA’s rules suggest",
        f"These are from {basis(view)}.",
        bool(view.clinical_thresholds) and f"Effects between {words.range_words(view)} count as unimportant.",
        words.changed_pairs(view)
        and f"* Another prior changes the concern; beneath is under how many of the {len(view.main('cb'))} priors.",
        rest="the appendix and certainty.csv" if print_rows == words.MAIN_ROWS else "the HTML report and certainty.csv",
    )


def _network(view: View) -> Chart:
    return Chart(
        "network-bias",
        partial(coloured_network, view),
        "The network by risk of bias",
        "Each line is shared among its trials, in the colours of their risk of bias. The rest is as in",
        [Numbered("figure", "network"), "."],
        alt="Graph of the treatments, with each comparison coloured by the risk of bias of its trials.",
    )


def _bars(domain: str, rows: list[LevelRow]) -> Chart:
    name, what = ("bias", "risk of bias") if domain == "within-study-bias" else (domain, domain)
    return Chart(
        f"contributions-{name}",
        partial(contribution_bars, rows),
        f"Contributions to each key estimate, by {what}",
        "A bar shows how much of the network’s estimate comes from trials at each level, directly or through other "
        "treatments. The numbers are in contributions_by_level.csv.",
    )


def _restricted_table(view: View) -> Table:
    changes = {pair: change for change, pairs in words.bias_changes(view).items() for pair in pairs}
    high = {pair_of(row): row.high for row in _levels(view).get("within-study-bias", [])}

    def cells(analysis: str, pair: Pair) -> Cells:
        estimates = view.effect(analysis, pair), words.without_high_risk(view, analysis, pair)
        share = high.get(pair, math.nan)
        return [
            versus(pair),
            Cell(numbers.UNDEFINED if math.isnan(share) else f"{numbers.whole(share)}%", share),
            *(replace(estimate_cell(view, each), strong=each.excludes_zero) for each in estimates),
        ]

    def rows(analysis: str) -> list[Cells]:
        return [cells(analysis, pair) for pair in view.key_pairs if pair in changes]

    columns = [Column("Comparison", "name"), Column("From high risk")]
    columns += [Column(heading, group=effect_heading(view)) for heading in ("All trials", "Without high risk")]
    return switched_table(columns, [tau_prior_picker(view)], rows, _APPENDIX_ROWS).titled(
        "without-high-risk",
        "Key comparisons without the trials at high risk of bias",
        f"Left out: {join(words.trials_by_risk(view)['high'], 12)}. τ was estimated again.",
        view.direction(),
        "Bold intervals exclude no effect, and a dash marks what the other trials cannot estimate.",
        rest="the HTML report and restricted.csv",
    )
