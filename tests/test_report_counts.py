"""Every count on page one equals the count in its table."""

import re

import numpy as np
import pandas as pd
import pytest
from networks import select
from report_text import analyse, document_of, report_text, table_of

from nmareport.publish.sections import READERS

SPELLED = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
N = rf"\b((?i:\d[\d,]*|{'|'.join(SPELLED)}))"


def said(text, pattern, otherwise=0):
    """The number that the text has at the pattern's #."""
    if not (found := re.search(pattern.replace("#", N), text)):
        return otherwise
    return SPELLED.index(found[1].lower()) if found[1].isalpha() else int(found[1].replace(",", ""))


def column(table, heading):
    place = (
        next((place for place, each in enumerate(table.columns) if each.heading == heading), None) if table else None
    )
    return [] if place is None else [row.cells[place] for row in table.rows]


def having(cells, pattern):
    return sum(bool(re.search(pattern, cell.text)) for cell in cells)


def counted(text, noun, kinds):
    """A sentence's total, and its count of each kind. With only one kind, it may say "all", "both" or "the only"."""
    sentence = re.search(
        rf"(Of the|Of all|All|Both|The only|The|None of the) (?:[\d,]+ )?{noun}(?!s depend).*?\.(?= [A-Z]|$)", text
    )
    total = {"Both": 2, "The only": 1, "The": 1}.get(sentence[1]) or said(sentence[0], f"# {noun}")
    if sentence[1].startswith("Of"):
        return total, [said(sentence[0], rf"# \w* ?{kind}") for kind in kinds]
    words = sentence[0].replace("shows a clear", "no clear") if sentence[1].startswith("None") else sentence[0]
    return total, [total * bool(re.search(rf"\b{kind}", words)) for kind in kinds]


def check_sizes(results, text):
    subtitle, treatments = document_of(results).subtitle, table_of(results, "treatments")
    assert said(subtitle, "# treatments") == treatments.total
    trials = len({arm.study for arm in results.network.arms})
    assert said(subtitle, "# trial") == said(text, "Of the # trials", trials) == trials
    for noun in ("patient", "event"):
        assert said(subtitle, f"# {noun}") == sum(cell.order for cell in column(treatments, f"{noun.title()}s"))
    assert said(text, r"trials, # with (?:no|only) events") == len(results.network.uninformative_studies)
    assert said(text, "Of the # treatments that could", treatments.total) == table_of(results, "ranks").total


def check_priors(results, text):
    taus = table_of(results, "tau")
    ordinary = [row.cells[-1] for row in taus.rows if "extreme" not in row.cells[0].text]
    assert said(text, "was run under # prior") == len(ordinary)
    assert {int(each) for each in re.findall(r"\d+ of (\d+) priors", text)} <= {len(ordinary)}
    if results.run.informs_tau:
        assert said(text, "largely on the prior under # of") == having(ordinary, "dominated")
    effects = select(results.effects, measure=results.scale.measure, estimable=True)
    effects = effects[
        effects.analysis.isin(select(results.fits, role="matrix", family="cb", stress_test=False).analysis)
    ]
    names = (effects.treatment + " vs " + effects.comparator, effects.comparator + " vs " + effects.treatment)
    clear = pd.concat(((effects.lower > 0) | (effects.upper < 0)).groupby(name).sum() for name in names)
    key = table_of(results, "key")
    against = key.title.partition(", each against ")[2]
    for row, cell in zip(key.rows, column(key, "Across the priors"), strict=True):
        name = row.cells[0].text + (f" vs {against}" if against else "")
        everywhere = len(ordinary) * bool(re.search("under every prior", cell.text))
        assert said(cell.text, r"under # of \d+ priors", everywhere) == clear.get(name, 0), name


def check_key_results(results, text):
    key = table_of(results, "key")
    cells = column(key, "Across the priors")
    differing = sum(bool(re.search(r"\d+ of \d+|extreme", cell.text + cell.below)) for cell in cells)
    unestimated = having(cells, "Cannot be estimated|No estimate")
    expected = [len(cells) - differing - unestimated, differing, unestimated]
    assert counted(
        text, "key result", ["(?<!not )the same under", r"(?:not\b|differs? only)(?! be| fully)", "cannot be"]
    ) == (key.total, expected)
    resting = having(column(key, "Rests on"), r"^(?!$|No (?:one|single) trial|At )")
    assert said(text, "# (?:key results?|also) (?:each )?rests? on one trial", "It rests on one" in text) == resting
    listed = {cell.text for cell in column(table_of(results, "reliance"), "Comparison")}
    assert not resting or resting + said(text, "At a threshold, so do(?:es)? # more") == len(listed)


def check_all_comparisons(results, text):
    every, key = table_of(results, "comparisons"), table_of(results, "key")
    depending = sum("material" in row.tags for row in every.rows)
    assert said(text, "^For # of", text.startswith("The conclusion")) == depending
    assert said(text, r"^For \d+ of # comparisons", every.total) == every.total
    assert said(text, "depends on the prior for # comparisons", min(depending, 2)) == depending
    if every.total > key.total:
        cells = column(every, "Contrast-based")
        patterns = ["under every prior", "^No clear difference", r"\d+ of \d+|extreme", "Cannot be|No estimate"]
        kinds = ["a difference under every", "no clear difference", "not the same", "(?:cannot|can) be"]
        line = text.partition("All comparisons")[2]
        assert counted(line, "comparisons", kinds) == (every.total, [having(cells, each) for each in patterns])
    zero_cells = table_of(results, "zero-cells")
    assert said(text, "# comparisons? cannot be estimated, since") == (zero_cells.total if zero_cells else 0)
    splits = column(table_of(results, "node-splits"), "p")
    assert said(text, "were compared for # comparison") == having(splits, r"\d")
    assert said(text, "and # conflicts? w") == sum(
        each.strong for each in column(table_of(results, "node-splits"), "Comparison")
    )


def check_page_one(results):
    text = report_text(results, READERS, "summary")
    for check in (check_sizes, check_priors, check_key_results, check_all_comparisons):
        check(results, text)


@pytest.mark.parametrize("example", ["stroke", "smoking", "copd", "transplant", "parkinson", "pancreas"])
def test_the_examples(example, request):
    check_page_one(request.getfixturevalue(example))


def as_log_odds_ratios(file):
    """A published network's counts as reported effects, which need no sampler and so cost a tenth as much."""
    arms = pd.read_csv(file, dtype={"study": str, "treatment": str}, keep_default_na=False)
    events, others = arms.events + 0.5, arms.total - arms.events + 0.5
    arms = arms[["study", "treatment"]].assign(y=np.log(events / others), v=1 / events + 1 / others)
    pairs = arms.merge(arms.rename(columns={"treatment": "comparator"}), on="study").query("treatment > comparator")
    effects = pairs.assign(estimate=pairs.y_x - pairs.y_y, se=np.sqrt(pairs.v_x + pairs.v_y))
    return effects[["study", "treatment", "comparator", "estimate", "se"]]


@pytest.mark.slow
def test_the_published_networks(shared):
    checked = 0
    for place, file in enumerate(sorted((shared / "data" / "corpus").glob("*.csv"))):
        if file.stem == "lam2007":  # it is not connected
            continue
        results = analyse(as_log_odds_ratios(file), measure="log-or", events="bad", threshold=[1.25] * (place % 2))
        print(file.stem)
        check_page_one(results)
        document_of.cache_clear()
        checked += 1
    assert checked == 42
