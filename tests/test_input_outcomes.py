"""Finding a file's outcomes, picking one, and keeping some of its rows."""

import pytest
from click.testing import CliRunner
from input_files import EXAMPLES, FAULTS, HEADER, answered, notes, questions, read, refusal, size

from nmareport.cli.check import check
from nmareport.errors import UnknownName
from nmareport.reading.overview import find_outcomes
from nmareport.reading.read import read_network
from nmareport.settings import make_settings

BY_BIAS = (
    "study,treatment,events,total,RoB\n"
    "S,A,1,10,Low\nS,B,2,20,Low\nT,A,3,30,High\nT,B,4,40,\nU,B,5,50,Unclear\nU,C,6,60,Unclear\n"
)
MIXED = (
    "study,treatment,outcome,events,total,mean,sd\n"
    "S,A,death,1,10,,\nS,B,death,2,20,,\nS,A,pain,,10,2.5,1\nS,B,pain,,20,3.5,1\n"
)


@pytest.mark.parametrize(
    ("file", "sizes"),
    [
        ("outcome-column.csv", {"death": (18, 261), "nausea": (41, 100)}),
        ("mi-column.csv", {"MI": (41, 700), "Stroke": (18, 700)}),
        ("outcome-suffix.csv", {"ORR": (47, 182), "DCR": (105, 182)}),
    ],
)
def test_each_outcome_is_listed_and_picked(file, sizes):
    assert [found.name for found in find_outcomes(FAULTS / file)] == list(sizes)
    listed = CliRunner().invoke(check, [str(FAULTS / file)]).output
    for name, expected in sizes.items():
        assert f"\n  {name}: " in listed
        network = read_network(FAULTS / file, make_settings({"outcome": name.swapcase()}))
        assert (size(network), network.source.outcome) == (expected, name)


def test_a_sheet_for_each_outcome():
    path = FAULTS / "two-sheets.xlsx"
    assert [(found.name, found.studies) for found in find_outcomes(path)] == [("Mortality", 5), ("Bleeding", 5)]
    picked = read_network(path, make_settings({"outcome": "bleeding"}))
    assert picked.arms == read_network(path, make_settings({"sheet": "Bleeding"})).arms
    assert picked.arms != read_network(path, make_settings({"outcome": "Mortality"})).arms


def test_a_real_extraction_file():
    path = EXAMPLES / "linde2015.csv"
    found = {each.name: each.studies for each in find_outcomes(path)}
    assert list(found) == ["resp", "remi", "loss", "loss.ae", "ae"]
    assert found["resp"] == 59  # as in Linde et al. 2015
    assert '"remi"' in notes(read_network(path, make_settings({})), "info")


@pytest.mark.parametrize(
    "content",
    [
        MIXED,
        "study,t,n,death events,pain_mean,pain_sd\nS,A,10,1,2.5,1\nS,B,20,2,3.5,1\n",
        "Study,Treatment,Death,,Pain,,\n,,Events,Total,Mean,SD,Total\nS,A,1,10,2.5,1,10\nS,B,2,20,3.5,1,20\n",
    ],
)
def test_outcomes_of_different_kinds(tmp_path, content):
    assert size(read(tmp_path, content, outcome="death")) == (3, 30)
    assert [arm.mean for arm in read(tmp_path, content, outcome="pain", measure="smd").arms] == [2.5, 3.5]
    (path,) = tmp_path.iterdir()
    assert [(found.measure, found.measures) for found in find_outcomes(path)] == [
        ("or", ("or", "rr", "hr")),
        (None, ("md", "smd")),
    ]


@pytest.mark.parametrize("headers", ["MI,N_MI,Stroke,N_Stroke", "MI events,MI total,Stroke events,Stroke total"])
def test_each_outcome_has_its_own_total(tmp_path, headers):
    content = f"study,treatment,{headers}\nS,A,1,10,2,11\nS,B,2,20,3,21\n"
    assert [size(read(tmp_path, content, outcome=name)) for name in ("mi", "stroke")] == [(3, 30), (5, 32)]


def test_times_divide_the_rows_only_if_an_arm_has_several(tmp_path):
    once = "study,treatment,week,events,total\nS,A,4,1,10\nS,B,4,2,20\nT,A,8,3,30\nT,B,8,4,40\n"
    assert size(read(tmp_path, once)) == (10, 100)
    twice = f"{once}S,A,8,5,10\nS,B,8,6,20\n"
    assert "week 4" in refusal(tmp_path, twice)
    assert size(read(tmp_path, twice, outcome="week 8")) == (18, 100)


def test_two_names_for_one_outcome(tmp_path):
    content = (FAULTS / "outcomes-pooled.csv").read_bytes()
    assert len(read(tmp_path, content, rename={"nausea": "death"}).studies) == 2
    assert len(read(tmp_path, content, column={"outcome": ""}).studies) == 2


def test_with_one_outcome_the_option_is_only_its_name(tmp_path):
    assert read(tmp_path, BY_BIAS, outcome="Stroke at one year").arms == read(tmp_path, BY_BIAS).arms


def test_words_for_the_outcome_that_are_also_a_header(tmp_path):
    network = read(tmp_path, "study,t,events,n,stroke\nS,A,1,10,3\nS,B,2,20,5\n", outcome="Stroke")
    assert size(network) == (8, 30)
    assert "“stroke”" in network.source.analysed


def test_a_refusal_does_not_list_very_many_headers(tmp_path):
    others = ",".join(f"question{letter}{other}" for letter in "abcdefghij" for other in "klmnopqrst")
    message = refusal(tmp_path, f"{others},study,treatment,Deaths\n{',' * 100}S,A,1\n{',' * 100}S,B,2\n")
    assert 'No column holds the number of patients in each arm, for "Deaths"' in message
    assert len(message) < 800


@pytest.mark.parametrize(
    ("where", "studies"),
    [("rob=low", "S"), ("RoB = high", "T"), ("rob!=high", "SU"), ("rob=low|unclear", "SU")],
)
def test_where(tmp_path, where, studies):
    network = read(tmp_path, BY_BIAS, where=where, reason={"rob": "the protocol says so"})
    assert list(network.studies) == list(studies)
    note = notes(network, "left-out")
    assert all(f'"{study}"' in note for study in set("STU") - set(studies))
    assert note.endswith("Reason: the protocol says so.")


@pytest.mark.parametrize(
    "content",
    [
        "author,year,t,r,n,rob\nLi,2001,A,1,10,low\nLi,2001,B,2,20,\nLi,2003,A,3,30,{}\nLi,2003,B,4,40,\n",
        "study,id,t1,r1,n1,t2,r2,n2,rob\nLi,1,A,1,10,B,2,20,low\nLi,2,A,3,30,B,4,40,{}\n",
        "study,t,r,n,rob\nLi,,,,low\n,A,1,10,\n,B,2,20,\nWu,,,,{}\n,A,3,30,\n,B,4,40,\n",
    ],
    ids=["author and year", "id", "headings"],
)
def test_a_value_typed_once_holds_for_its_own_trial_alone(tmp_path, content):
    assert size(read(tmp_path, content.format(""), where="rob=low")) == (3, 30)
    assert size(read(tmp_path, content.format("high"), where="rob=high")) == (7, 70)


def test_a_trial_that_is_kept_for_lack_of_a_value_is_named(tmp_path):
    network = read(tmp_path, BY_BIAS.replace("Unclear", ""), where="rob!=high")
    assert 'empty in "U", which stayed in' in notes(network, "left-out")


def test_a_value_typed_once_for_each_outcome(tmp_path):
    content = "study,t,outcome,r,n,rob\nS,A,death,1,10,low\nS,B,death,2,20,\nS,A,pain,3,10,high\nS,B,pain,4,20,\n"
    assert size(read(tmp_path, content, outcome="pain", where="rob=high")) == (7, 30)


def test_headings_divide_the_rows(tmp_path):
    content = f"{HEADER}Death,,,\nS,A,1,10\nS,B,2,20\nBleeding,,,\nS,A,3,10\nS,B,4,20\n"
    assert "the headings between them" in refusal(tmp_path, content, merge_arms=True)
    assert size(read(tmp_path, content, outcome="bleeding")) == (7, 30)
    subgroups = f"{HEADER}Adults,,,\nS,A,1,10\nS,B,2,20\nChildren,,,\nT,A,3,10\nT,B,4,20\n"
    assert size(answered(tmp_path, subgroups, "one outcome")) == (10, 60)


def test_n_and_capital_n_beside_another_outcome(tmp_path):
    means = "study,t,n,N,mean,sd\nS,A,9,10,1.5,2\nS,B,12,14,2.5,2\n"
    assert [each.settings["outcome"] for each in questions(tmp_path, means)[0].choices] == ["n", "mean"]
    assert "--column total=n" in refusal(tmp_path, means, measure="md")
    assert [arm.total for arm in read(tmp_path, means, measure="md", column={"total": "n"}).arms] == [9, 12]
    of_the_trial = "study,t,n,N\nS,A,10,22\nS,B,12,22\nT,A,11,25\nT,B,14,25\n"
    assert "to be the whole trial’s" in refusal(tmp_path, of_the_trial)


def test_a_filter_that_keeps_all_or_nothing_is_never_silent(tmp_path):
    assert "left nothing out" in notes(read(tmp_path, BY_BIAS, where="rob=low|high|unclear"), "warning")
    assert "leaves nothing" in refusal(tmp_path, BY_BIAS, where="rob!=low|high|unclear")
    assert "other conditions" in refusal(tmp_path, BY_BIAS, where=["rob=low", "study=T"])


def test_where_can_pick_the_outcome(tmp_path):
    merged_cells = MIXED.replace("B,death", "B,").replace("B,pain", "B,")
    for content in (MIXED, merged_cells):
        network = read(tmp_path, content, where="outcome=death")
        assert (size(network), notes(network, "warning")) == ((3, 30), "")


@pytest.mark.parametrize(
    ("content", "options", "nearest"),
    [
        (MIXED, {"outcome": "deth"}, "death"),
        (BY_BIAS, {"where": "rb=low"}, "RoB"),
        (BY_BIAS, {"where": "rob=unclaer"}, "Unclear"),
        (BY_BIAS, {"column": {"events": "evnts"}}, "events"),
        (BY_BIAS, {"column": {"evnts": "events"}}, "events"),
        (f"{HEADER}S,Aspirin,1,10\nS,B,2,20\n", {"rename": {"Asprin": "ASA"}}, "Aspirin"),
    ],
)
def test_a_misspelt_name_gets_the_nearest(tmp_path, content, options, nearest):
    with pytest.raises(UnknownName, match=f'Did you mean "{nearest}"'):
        read(tmp_path, content, **options)


def test_each_exclusion_has_its_reason(tmp_path):
    reasons = {"t": "retracted", "C": "Not licensed."}
    network = read(tmp_path, BY_BIAS, exclude_study="T", exclude_treatment="C", reason=reasons)
    assert '"T". Reason: retracted.' in notes(network, "left-out")
    assert '"C". Reason: Not licensed.' in notes(network, "left-out")


def test_an_option_may_name_what_only_another_outcome_has():
    options = {"outcome": "nausea", "exclude_study": "Bure", "rename": {"Borin": "B", "Alvex": "A"}}
    assert read_network(FAULTS / "outcome-column.csv", make_settings(options)).treatments == ("A", "Placebo")


def test_the_part_that_has_the_reference(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(f"{HEADER}S,A,1,10\nS,B,2,20\nT,C,3,30\nT,D,4,40\n", encoding="utf-8")
    network = read_network(path, make_settings({}), connected_to="c")
    assert list(network.studies) == ["T"]
    assert '"B" or "A"' in notes(network, "left-out")


def test_columns_that_could_filter_are_found(tmp_path):
    read(tmp_path, BY_BIAS)
    (found,) = find_outcomes(next(tmp_path.iterdir()))
    assert found.filters == {"RoB": ("High", "Low", "Unclear")}
