"""Columns about the trial: covariates, risk of bias and indirectness, in the sheet or in a table of trials."""

import pytest
from input_files import HEADER, answered, as_workbook, notes, questions, read, refusal

from nmareport.errors import UnknownName
from nmareport.reading.overview import trial_columns
from nmareport.settings import make_settings

ARMS = ["S,A,1,10", "S,B,2,30", "T,A,3,30", "T,B,4,40", "U,B,5,50", "U,C,6,60"]
PLAIN = HEADER + "\n".join(ARMS)


def sheet(*cells):
    """Each trial's one value, or each arm's."""
    cells = cells if len(cells) == len(ARMS) else [cell for cell in cells for _ in "AB"]
    return f"{HEADER.strip()},RoB\n" + "".join(f"{arm},{cell}\n" for arm, cell in zip(ARMS, cells, strict=True))


def test_numbers_are_averaged_by_the_arms_sizes(tmp_path):
    (covariate,) = read(tmp_path, sheet(60, 64, 50, "", "NR", "NR"), covariate="rob").covariates
    assert (covariate.name, covariate.values, covariate.categories) == ("RoB", {"S": 63, "T": 50}, ())


def test_each_arm_of_a_row_has_its_own_column(tmp_path):
    content = "study,t1,r1,n1,age1,t2,r2,n2,age2\nS,A,1,10,60,B,2,30,64\nT,A,3,30,50,B,4,30,52\n"
    assert read(tmp_path, content, covariate="age").covariates[0].values == {"S": 63, "T": 51}


def test_categories_need_no_question(tmp_path):
    (covariate,) = read(tmp_path, sheet("late", "Early", "Late"), covariate="RoB").covariates
    assert (covariate.categories, covariate.values["U"]) == (("Early", "late"), "late")


def test_text_among_numbers(tmp_path):
    content = sheet(12, 24, "unclear")
    assert answered(tmp_path, content, "missing", covariate="RoB").covariates[0].values == {"S": 12, "T": 24}
    assert answered(tmp_path, content, "categories", covariate="RoB").covariates[0].categories == (
        "12",
        "24",
        "unclear",
    )


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (sheet(5, 5, ""), "RoB", "the same in every trial"),
        (sheet("", "", ""), "RoB", "is empty"),
        (sheet("a", "b", "a", "a", "b", "b"), "RoB", 'differs within "S"'),
        (
            HEADER.strip() + ",RoB\n" + "".join(f"{s},{t},1,9,{s}\n" for s in "uvwxyz" for t in "AB"),
            "RoB",
            "6 categories",
        ),
        (PLAIN, "events", "holds the outcome"),
        (PLAIN, "evnts", 'Did you mean "events"'),
    ],
)
def test_covariates_that_cannot_be_used(tmp_path, content, name, cause):
    assert cause in refusal(tmp_path, content, covariate=name)


@pytest.mark.parametrize(
    "words",
    [
        ("Low risk", "Unclear risk", "High risk"),
        ("Low", "Some concerns", "High"),
        ("low", "moderate", "serious"),
        ("L", "U", "H"),
        ("low risk of bias", "some_concerns", "Critical"),
    ],
)
def test_the_words_of_the_three_tools(tmp_path, words):
    network = read(tmp_path, sheet(*words), risk_of_bias="RoB", indirectness="RoB")
    assert network.risk_of_bias.levels == network.indirectness.levels == {"S": 1, "T": 2, "U": 3}


@pytest.mark.parametrize(
    ("cells", "answers", "levels"),
    [
        ((1, 2, 3), ["1 is low"], [1, 2, 3]),
        ((1, 2, 3), ["1 is high"], [3, 2, 1]),
        ((0, 1, 0), ["0 is low and 1 is moderate"], [1, 2, 1]),
        (("low", "No information", ""), ["Moderate", "High"], [1, 2, 3]),
    ],
)
def test_numbers_and_unknown_levels_are_asked_about(tmp_path, cells, answers, levels):
    assert list(answered(tmp_path, sheet(*cells), *answers, risk_of_bias="RoB").risk_of_bias.levels.values()) == levels


def test_high_quality_is_not_taken_for_a_high_risk(tmp_path):
    content = sheet("High", "Moderate", "Low").replace("RoB", "Quality")
    assert answered(tmp_path, content, "High is low", risk_of_bias="Quality").risk_of_bias.levels == {
        "S": 1,
        "T": 2,
        "U": 3,
    }


def test_a_code_among_a_covariates_numbers(tmp_path):
    assert answered(tmp_path, sheet(50, 999, 66), "Yes", covariate="RoB").covariates[0].values == {"S": 50, "U": 66}


@pytest.mark.parametrize("table", ["Author,Year,Age\nLi,2001,50\nLi,2003,60", "x,Age\nLi et al. (2001),50\nLi 2003,60"])
def test_a_table_of_trials_may_cite_them_in_another_way(tmp_path, table):
    (tmp_path / "about.csv").write_text(table)
    content = f"{HEADER}Li 2001,A,1,9\nLi 2001,B,2,9\nLi 2003,A,3,9\nLi 2003,B,5,9\n"
    (covariate,) = read(tmp_path, content, trials="about.csv", covariate="Age").covariates
    assert covariate.values == {"Li 2001": 50, "Li 2003": 60}


def test_a_trial_whose_rows_differ_has_the_worst_level(tmp_path):
    network = read(tmp_path, sheet("low", "high", "low", "", "low", "low"), risk_of_bias="RoB")
    assert network.risk_of_bias.levels == {"S": 3, "T": 1, "U": 1}
    assert '"S"' in notes(network, "assumed")


def test_a_table_of_trials_as_robvis_has_it(tmp_path):
    (tmp_path / "rob.csv").write_text(
        "Study;D1;Overall;Weight\nu;Low;High;1,5\nS;Low;Low;2\nTee;High;Low;3\nV;Low;Low;1\n"
    )
    settings = {"trials": "rob.csv", "risk_of_bias": "Overall", "covariate": "Weight"}
    assert 'no row for "T"' in questions(tmp_path, PLAIN, **settings)[0].text
    (tmp_path / "rob.csv").write_text(
        "Study;D1;Overall;Weight\nu;Low;High;1,5\nS;Low;Low;2\nT2;High;Low;3\nV;Low;Low;1\n"
    )
    network = answered(tmp_path, PLAIN, '"T2" there', **settings)
    assert network.risk_of_bias.levels == {"S": 1, "T": 1, "U": 3}
    assert network.covariates[0].values == {"S": 2, "T": 3, "U": 1.5}
    assert answered(tmp_path, PLAIN, "not listed", "Moderate", **settings).risk_of_bias.levels["T"] == 2
    assert list(answered(tmp_path, PLAIN, "Leave it out", **settings).studies) == ["S", "U"]
    with pytest.raises(UnknownName, match="neither a file nor a sheet"):
        read(tmp_path, PLAIN, trials="absent.csv")


def test_a_sheet_of_trials_in_the_same_workbook(tmp_path):
    about = [["Our trials"], ["Year", "Trial", "Bias"], [2001, "S", "low"], [2003, "T", "high"], [2009, "U", "low"]]
    content = as_workbook(Data=[line.split(",") for line in PLAIN.splitlines()], About=about)
    assert read(tmp_path, content, trials="about", covariate="year").covariates[0].values["T"] == 2003
    offered = trial_columns(next(tmp_path.iterdir()), make_settings({"trials": "About"}))
    assert {each.name: each.uses for each in offered}["Bias"] == ("covariate", "risk_of_bias", "indirectness")
