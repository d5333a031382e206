"""What is refused, warned of, merged and left out."""

import io
import zipfile

import pytest
from input_files import (
    HEADER,
    LAYOUTS,
    answered,
    as_text,
    as_workbook,
    notes,
    ordered,
    per_arm,
    questions,
    read,
    refusal,
)

from nmareport.cli.describe import describe
from nmareport.errors import InputError
from nmareport.network.names import find_name
from nmareport.network.trials import Network
from nmareport.outcomes.binomial import CountArm as Arm
from nmareport.reading.read import read_network
from nmareport.safe_csv import csv_text
from nmareport.settings import Settings

S = "S,A,1,10\nS,B,2,20\n"
PAIRS = "study,t1,r1,n1,t2,r2,n2\n"
AWKWARD_NAMES = [
    *("<img src=x onerror=alert(1)>", "=1+1", "@SUM(A1)", r"$\frac{a$ 5%_#", "{% raw %}", "[bold]x", "../x", "None"),
    *("NA", "007", "A+B", "A/B", "5-FU + LV", "'=x", "-x", 'a "b", c;=d', "#1"),
]


def test_all_bad_counts_are_refused_at_once_by_line(tmp_path):
    message = refusal(
        tmp_path, f'Title\n\n{HEADER}"S\n1",A,11,10\nS,B,-1,10\n\nT,A,1%,10\nT,B,0,0\nT,C,<5,9\nT,D,1,9\n'
    )
    lines = message.splitlines()
    assert lines[0] == "5 arms cannot be read:"
    causes = {4: "more than the total", 6: "negative", 8: "not a count", 9: "total is 0", 10: "not a count"}
    for line, (number, cause) in zip(lines[1:6], causes.items(), strict=True):
        assert line.startswith(f"  line {number} ")
        assert cause in line


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (HEADER, "no data"),
        (f"{HEADER}S,A,1,1.234\nS,B,2,20\n", "thousands separator"),
        ("study;treatment;events;total\nS;A;1;12,000\nS;B;2;20\n", "thousands separator"),
        (f"{HEADER}S,A,1,1,234\nS,B,2,20\n", "more cells than the 4 headers in line 2"),
        ("study,t,r,n,notes\nS,A,1,1,234,\nS,B,2,20,\nS,C,2,20,\n", "more cells than the 5 headers in line 2"),
        ("study t r n\nS A 1 10\nS B 5 2 20\n", "line 3"),
        ('study,t,r,n,notes\nS,A,1,10,\nS,B,2,20,"\nT,A,1,10,\nT,B,2,20,\n', "Line 3 has a quotation mark"),
        (f"{HEADER}{S},A,3,30\nT,B,4,40\n", "the study has no name"),
        (f"{HEADER}{S}S,#REF!,3,30\n", "formula that failed"),
        (f"study,treatment,events (%),total\n{S}", "percentages will not do"),
        (f"study,treatment,Events per 100 years,total\n{S}", "percentages will not do"),
        ("study,t1,r1,n1,t2,r2,n2,t3,r3\nS,A,1,10,B,2,20,C,3\n", 'patients in each arm, for "r3"'),
        (f"{HEADER}S,A,1,10\nT,B,2,20\n", "No study has two arms"),
        ("t[,1] r[,1] n[,1] t[,2] r[,2] n[,2] na[]\n1 5 50 2 6 2\n", "Line 2 has 6 values for 7 headers"),
        ("# t[,1] r[,1] n[,1] t[,2] r[,2] n[,2]\n1 5 50 2 6 60\n", "all that follows # is a comment"),
        ("t1,r1,n1,t2,r2,n2,t3,r3,n3,na\n1,5,50,2,6,60,3,7,70,2\n", "number of arms"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "damaged"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"<stata_dta> and no more", "damaged"),
    ],
)
def test_refusals_name_the_cause(tmp_path, content, cause):
    assert cause in refusal(tmp_path, content)
    assert not questions(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "answers"),
    [
        (f"study,treatment,events,size of it\n{S}", ["total=size of it"]),
        (f"study,treatment,no events,total\n{S}", ["no events"]),
        (f"study,treatment,response_no,total\n{S}", ["response_no"]),
        (f"study,treatment,Non-responders,total\n{S}", ["Non-responders"]),
        (f"study,treatment,Number of patients with no event,total\n{S}", ["no event"]),
        ("study,t1,nonevents1,n1,t2,nonevents2,n2\nS,A,1,10,B,2,20\n", ["nonevents"]),
        (f"a,b,c,f\n{S}", ["study=a", "treatment=b", "outcome c", "total=f"]),
        ("study,t,events,deaths,n\nS,A,2,1,10\nS,B,3,2,20\n", ["deaths"]),
        ("study,t,Events at 1 year,Deaths,n\nS,A,1,1,10\nS,B,2,1,20\n", ["Events at 1 year"]),
        ("study,t,Deaths,n,Stroke events\nS,A,3,10,1\nS,B,4,20,2\n", ["Stroke"]),
        ("study,arm,what,r,n\nS,1,A,1,10\nS,2,B,2,20\n", ["treatment=what"]),
        ("study,medA,rA,nA,medB,rB,nB\nS,A,1,10,B,2,20\n", ["=medA", "=medB"]),
        ("study,first,d1,n1,second,d2,n2\nS,A,1,10,B,2,20\n", ["=first", "=second"]),
        ("study,what,r active,n active,r B,n B\nS,A,1,10,2,20\n", ["=what"]),
        ("study,r1,n1,r2,n2,x,y\nS,1,10,2,20,A,B\n", ["=x", "=y"]),
        ("paper,t1,r1,n1,t2,r2,n2\nS,A,1,10,B,2,20\n", ["study=paper"]),
        (f"{PAIRS}S,A,1,10,B,2,20\nS,B,2,20,A,1,10\n", ["keep-first"]),
        ("Study,Treatment,Control,Events,Total,Events,Total\nS,A,B,1,10,2,20\n", ["1 (Events (column 4)) on A"]),
        ("Study,Treatment,Control,Events,Total,Events,Total\nS,A,B,2,20,1,10\n", ["1 (Events (column 6)) on A"]),
    ],
)
def test_doubts_are_settled_by_their_choices(tmp_path, content, answers):
    assert ordered(answered(tmp_path, content, *answers).arms) == [("S", "A", 1, 10), ("S", "B", 2, 20)]


def test_one_name_with_two_years(tmp_path):
    content = "study,year,t,r,n\nS,1999,A,1,9\nS,1999,B,1,9\nS,2004,C,1,9\nS,2004,A,2,9\n"
    assert list(answered(tmp_path, content, "Two").studies) == ["S 1999", "S 2004"]
    assert list(answered(tmp_path, content, "One", "merge-arms").studies) == ["S"]


def test_rows_of_one_name_that_share_no_treatment(tmp_path):
    content = "study,centre,t1,r1,n1,t2,r2,n2\nS,X,A,1,10,B,2,20\nS,Y,C,3,30,D,4,40\nT,X,A,1,9,C,2,9\n"
    assert list(answered(tmp_path, content, "told by centre").studies) == ["S X", "S Y", "T X"]
    assert len(answered(tmp_path, content, "one trial").studies["S"]) == 4


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_network(tmp_path / "absent.csv", Settings())


def test_column_settles_a_role(tmp_path):
    content = "Essai,year,Bras,events,deaths,n,n\nS,1999,A,5,1,10,11\nS,1999,B,6,2,20,21\n"
    column = {"study": "essai+year", "treatment": "Bras", "events": "deaths", "total": "n (column 6)"}
    network = read(tmp_path, content, column=column)
    assert ordered(network.arms) == [("S 1999", "A", 1, 10), ("S 1999", "B", 2, 20)]
    assert network.source.columns == {**column, "study": "Essai+year"}
    assert 'no single column is headed "n"' in refusal(tmp_path, content, column={**column, "total": "n"})
    assert "more than one role" in refusal(tmp_path, content, column={**column, "total": "Bras"})
    assert "one number in each cell" in refusal(tmp_path, content, column={**column, "total": "deaths"})
    assert "no role" in refusal(tmp_path, content, column={"dose": "n"})


def test_column_with_several_arms_in_a_row(tmp_path):
    column = {"treatment1": "first", "treatment2": "second", "total2": "x"}
    network = read(tmp_path, "study,first,r1,n1,second,r2,x\nS,A,1,10,B,2,20\n", column=column)
    assert ordered(network.arms) == [("S", "A", 1, 10), ("S", "B", 2, 20)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("study,A events,A total,B events,B total,C events,C totl\nS,1,10,2,20,3,30\n", 'None: it is always "A"'),
        ("Study,Drug,Control,N (I/C),Events (I/C)\nS,A,B,50/52,5/9\n", "holds two arms"),
        ("Study,Drug,Control,Patients,Deaths\nS,A,B,50/52,5/9\n", "holds two arms"),
        ("study,dA,nA,dB,nB,dC,mC\nS,1,10,2,20,3,30\n", "--column total.c=mC"),
        (f"{PAIRS}S,A,1,10,B,2,20\nS,A,1,10,C,3,30\nS,B,2,21,C,3,30\n", "more than once in a study"),
        (f"{HEADER}{S}{HEADER}T,A,1,10\nT,B,2,20\n", "headers, which come again above line 5"),
        (f"{PAIRS}S,1,1,10,2,2,20\nT,1,3,30,2*,4,40\n", '"2" and "2*"'),
    ],
)
def test_what_may_have_been_misread_is_asked_about(tmp_path, content, expected):
    assert expected in refusal(tmp_path, content)


def test_extra_columns_that_are_not_counts_need_no_warning(tmp_path):
    extra = "Events (%),Event rate,Non-events,Mean age of patients,dose"
    assert not read(tmp_path, f"study,t,r,n,{extra}\nS,A,1,10,10,0.1,9,60,5\nS,B,2,20,10,0.1,18,61,5\n").notes


def test_author_and_year_name_a_study(tmp_path):
    network = read(tmp_path, "author,year,t,r,n\nLi,1999,A,1,9\nLi,1999,B,1,9\nLi,2004.0,B,1,9\nLi,,C,1,9\n")
    assert list(network.studies) == ["Li 1999", "Li 2004"]


def test_letter_case_is_merged_and_punctuation_is_not(tmp_path):
    content = f"{HEADER}S,Placebo,1,10\nS,A-x,2,20\nT,placebo ,3,30\nT,A x,4,40\n"
    assert '"A-x" and "A x"' in refusal(tmp_path, content)
    network = read(tmp_path, content, rename={"A x": "A x"})
    assert network.treatments == ("Placebo", "A x", "A-x")
    assert '"Placebo" and "placebo"' in notes(network, "merged")


def test_codes_written_as_decimals_are_the_same_treatment(tmp_path):
    assert read(tmp_path, f"{PAIRS}S,1,1,10,2.0,2,20\nT,2E+00,3,30,3.0,4,40\n").treatments == ("2", "3", "1")


def test_arms_without_data_and_lone_arms_are_named(tmp_path):
    network = read(tmp_path, f"{HEADER}{S}T,A,3,30\nT,C,NR,40\nU,B,1,5\n")
    assert list(network.studies) == ["S"]
    for expected in ('line 5 ("T", "C")', '2 studies with only one arm to analyse: "T" and "U"', 'left of "C"'):
        assert expected in notes(network, "left-out")
        assert expected in describe(network)


def test_a_study_that_did_not_report_the_outcome_is_named_once(tmp_path):
    network = read(tmp_path, f"{HEADER}{S}T,A,,30\nT,B,NR,40\n")
    assert notes(network, "left-out") == 'Left out 1 study with no data on this outcome: "T".'


def test_a_treatment_twice_is_refused_or_merged(tmp_path):
    content = f"{HEADER}{S}S,B,2,20\n"
    message = refusal(tmp_path, content)
    assert message.index("lines 3 and 4") < message.index("same patients") < message.index("--merge-arms")
    for twice in (content, "study,t1,r1,n1,t2,r2,n2,t3,r3,n3\nS,A,1,10,B,2,20,B,2,20\n"):
        network = read(tmp_path, twice, merge_arms=True)
        assert ordered(network.arms) == [("S", "A", 1, 10), ("S", "B", 4, 40)]
        assert '"B" in "S"' in notes(network, "merged")


def test_exclusions_come_before_the_checks(tmp_path):
    content = f"{HEADER}{S}S,C,3,30\nBad,A,99,10\nBad,B,1,10\n"
    network = read(tmp_path, content, exclude_study=" bad", exclude_treatment="c")
    assert ordered(network.arms) == [("S", "A", 1, 10), ("S", "B", 2, 20)]
    assert '1 study, as asked: "Bad"' in notes(network, "left-out")
    assert 'Did you mean "Bad"?' in refusal(tmp_path, content, exclude_study="Badd")


def test_excluding_the_shared_arm_of_comparisons(tmp_path):
    network = read(tmp_path, f"{PAIRS}S,A,1,10,P,5,50\nS,B,2,20,P,5,50\n", exclude_treatment="P")
    assert ordered(network.arms) == [("S", "A", 1, 10), ("S", "B", 2, 20)]


def test_the_options_offered_for_a_disconnected_network_work(tmp_path):
    content = f"{HEADER}{S}S,C,1,5\nT,X 1,1,10\nT,Y's $,1,10\n"
    assert set(answered(tmp_path, content, '"B"').treatments) == {"A", "B", "C"}
    assert set(answered(tmp_path, content, '"X 1" and').treatments) == {"X 1", "Y's $"}


def test_scattered_rows_are_doubted_only_in_a_grouped_file(tmp_path):
    rows = [f"{study},{drug},1,10\n" for study in "STU" for drug in "AB"]
    assert '"S" start in lines 2 and 8' in notes(read(tmp_path, HEADER + "".join(rows) + "S,C,1,10\n"), "warning")
    twice = HEADER + "".join(rows) + "S,C,1,10\nS,D,2,10\n"
    assert "If two trials share this name" in refusal(tmp_path, twice)
    assert len(answered(tmp_path, twice, "one trial").studies["S"]) == 4
    assert not read(tmp_path, HEADER + "".join(rows[::2] + rows[1::2])).notes


@pytest.mark.parametrize(("control", "warned"), [("199,6022", True), ("1,20", False)])
def test_the_same_large_arm_twice(tmp_path, control, warned):
    network = read(tmp_path, f"{HEADER}S,A,1,10\nS,P,{control}\nT,B,2,20\nT,P,{control}\n")
    assert ("double count" in notes(network, "warning")) == warned


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "things", "arms"),
    [
        (5000, "5,000 studies", lambda size: [Arm(f"S{s}", name, 1, 9) for s in range(size) for name in "AB"]),
        (150, "150 treatments", lambda size: [Arm(f"S{s}", f"T{t}", 1, 9) for s in range(1, size) for t in (0, s)]),
        (30, "30 arms", lambda size: [Arm("S", f"T{t}", 1, 9) for t in range(size)]),
    ],
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_limits_are_exact(tmp_path, layout, limit, things, arms):
    assert ordered(read(tmp_path, as_text(layout(arms(limit)))).arms) == ordered(arms(limit))
    assert f"more than {things}" in refusal(tmp_path, as_text(layout(arms(limit + 1))))


def test_studies_without_data_count_towards_the_limit(tmp_path):
    assert "5,000 studies" in refusal(tmp_path, HEADER + S + "".join(f"T{n},A,,\n" for n in range(5000)))


@pytest.mark.slow
def test_limits_of_size(tmp_path):
    assert "over 20 MB" in refusal(tmp_path, b"x" * (20 * 2**20 + 1))
    content = io.BytesIO()
    with (
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a", "w") as file,
    ):
        for _ in range(201):
            file.write(bytes(2**20))
    assert "more than 200 MB" in refusal(tmp_path, content.getvalue())


@pytest.mark.parametrize("save", [as_text, lambda rows: as_workbook(Data=rows)])
def test_names_stay_as_typed_and_survive_the_csv(tmp_path, save):
    arms = [Arm(name, drug, 1, 10) for name in AWKWARD_NAMES for drug in (name, "Placebo")]
    network = read(tmp_path, csv_text(Network(tuple(arms)).plain_form()))
    assert list(network.arms) == arms
    assert all(name in describe(network) for name in AWKWARD_NAMES)
    # Typed by hand, this name cannot be told from the export of "=x".
    typed = [arm for arm in arms if arm.study != "'=x"]
    assert list(read(tmp_path, save(per_arm(typed))).arms) == typed


def test_control_characters_never_reach_the_terminal(tmp_path):
    network = read(tmp_path, f"{HEADER}{S}S,\x1b[31mred\u202e,1,10\n" + "\n" * 200)
    assert "[31mred" in network.treatments


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (S, ["1 study (none with", "2 treatments", "No zero cells", "Nothing was left out"]),
        (f"{S}S,C,3,30\nT,A,1,9\nT,B,2,9\nT,C,3,9\n", ["2 studies (2 with more than two arms)"]),
        ("S,A,10,10\nS,B,2,20\n", ["B has no upper limit (10/10 against 2/20)"]),
        (f"{S}T,A,0,9\nT,C,0,8\n", ["every arm:\n  T", "no information:\n", "C against A (0/8 against 0/9)"]),
        ("S,A,0,9\nS,B,2,9\nT,A,2,9\nT,B,0,9\n", ["Zero cells: 2 arms", "Every comparison can still be estimated"]),
    ],
)
def test_description(tmp_path, rows, expected):
    text = describe(read(tmp_path, HEADER + rows))
    assert [part for part in expected if part not in text] == []


def test_find_name():
    assert find_name("  placebo ", ["Aspirin", "Placebo"], "--reference") == "Placebo"
    with pytest.raises(InputError, match=r'--reference "x" matches no name.*"Aspirin" and "Placebo"'):
        find_name("x", ["Aspirin", "Placebo"], "--reference")
