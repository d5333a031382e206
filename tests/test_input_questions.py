"""Sheets that could be misread get a question, whose right answer gives the right data.

Each file in faults/ has a twin here: the same kind of fault, in other words.
"""

import math

import pytest
from click.testing import CliRunner
from input_files import FAULTS, HEADER, answered, fault, notes, read, refusal, size

import nmareport
from nmareport.cli import asking
from nmareport.cli.check import check
from nmareport.errors import SheetCell
from nmareport.reading.assemble import Assembly
from nmareport.reading.overview import find_outcomes, grids
from nmareport.settings import Settings, combined, make_settings, read_config

PAIRS = "Trial,Drug,Control,"


def effect(network, study, treatment, comparator):
    means = {arm.treatment: arm.mean for arm in network.modelled.studies[study]}
    return means[treatment] - means[comparator]


def named_outcomes(folder, content):
    (path := folder / "data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [found.name for found in find_outcomes(path)]


@pytest.mark.parametrize(
    ("content", "outcome", "events"),
    [
        (fault("outcome-as-label.csv"), "Surgical site infection", 104),
        ("Trial,Drug,Patients,Died,Low birth weight\nS,A,50,1,7\nS,B,52,2,9\n", "Low birth weight", 16),
        ("Trial,Drug,Patients,Died,Dose\nS,A,50,1,7\nS,B,52,2,9\n", "dose", 16),
    ],
)
def test_a_header_is_never_a_mere_label(tmp_path, content, outcome, events):
    assert size(read(tmp_path, content, outcome=outcome))[0] == events


def test_a_name_that_matches_no_outcome_is_no_label_for_the_one_that_fits_the_measure(tmp_path):
    content = "Trial,Drug,Events,N,Mean,SD\nS,A,1,50,7.5,2\nS,B,2,52,9.5,3\n"
    assert "is none of the file’s outcomes" in refusal(tmp_path, content, outcome="Sleep", measure="md")


def test_a_header_that_cannot_be_the_outcome_is_no_label_either(tmp_path):
    content = "Trial,Drug,Patients,Died,Cured (%)\nS,A,50,1,7\nS,B,52,2,9\n"
    assert "is none of the file’s outcomes" in refusal(tmp_path, content, outcome="Cured (%)")


@pytest.mark.parametrize(
    "content",
    [
        fault("outcomes-hidden.csv"),
        fault("outcome-names.csv"),
        "Trial,Drug,Size,Upper GI bleed,Median nerve injury,Rate control,Cure or improved,"
        "Time in ICU over 3 d,Side effect\n"
        "S,A,90,1,2,3,4,5,6\nS,B,92,2,3,4,5,6,7\nT,A,80,3,1,9,2,7,4\nT,C,81,5,6,2,8,1,3\n",
    ],
)
def test_every_outcome_is_listed_under_its_own_header(tmp_path, content):
    headers = (content if isinstance(content, str) else content.decode()).splitlines()[0].split(",")
    assert named_outcomes(tmp_path, content) == headers[3:]


@pytest.mark.parametrize("name", ["baseline-means.csv", "baseline-refused.csv"])
def test_means_before_treatment_are_not_the_outcome(tmp_path, name):
    assert read(tmp_path, fault(name), measure="md").arms[0].mean == 18.2


@pytest.mark.parametrize(
    "headers",
    ["Mean,SD,Discharge mean,Discharge SD", "Entry mean,Entry SD,Discharge mean,Discharge SD", "Mean,SD,Discharge,±"],
)
def test_a_second_set_of_means_is_asked_about(tmp_path, headers):
    content = f"Trial,Drug,N,{headers}\nS,A,50,24.1,4.1,18.2,6.1\nS,B,52,24.3,4.0,14.1,6.3\n"
    answers = ["Discharge", *["sd=±"] * ("±" in headers)]
    assert [arm.mean for arm in answered(tmp_path, content, *answers, measure="md").arms] == [18.2, 14.1]


@pytest.mark.parametrize(
    ("content", "answers", "expected"),
    [
        (fault("not-responders.csv"), ["Not responders"], (33, 221)),
        ("Trial,Drug,Event-free,Total\nS,A,3,30\nS,B,6,31\n", ["Event-free"], (9, 61)),
        (fault("d-is-dose.csv"), ["relapse"], (33, 221)),
        ("Trial,Drug,e,flare,n\nS,A,12,3,30\nS,B,24,6,31\n", ["flare"], (9, 61)),
        (fault("only-outcome.csv"), ["Surgical site infection"], (84, 223)),
        (
            "Essai,Bras,Effectif,Rechute\nS,A,30,3\nS,B,31,6\nT,A,9,1\nT,C,8,2\n",
            ["=Essai", "=Bras", "Rechute", "=Effectif"],
            (12, 78),
        ),
        ("Study,Group,Cases,Effective\nS,X,40,36\nS,Y,41,28\n", ["Effective", "total=Cases"], (64, 81)),
        (
            "Paper,New,Old,Healed (a1),Ulcers,Healed (std),Sores\nS,A,B,22,40,14,41\nT,C,B,31,66,25,64\n",
            ["=Paper", "=New", "=Old", "Healed (a1), as events", "=Healed (std)", "=Ulcers", "=Sores"],
            (92, 211),
        ),
        ("Trial,Drug,Survived,Died\nS,A,45,5\nS,B,43,9\n", ["non_events=Survived"], (14, 102)),
        ("Trial,Drug,Control,ai,bi,ci,di\nS,A,B,5,45,9,43\n", [], (14, 102)),
        (",,,Nausea,,Rash,\nTrial,Drug,N,n,%,n,%\nS,A,50,5,10,2,4\nS,B,40,10,25,4,10\n", ["Rash n"], (6, 90)),
        (
            f"{PAIRS}Cure,,,,Flare,,,\n,,,Drug,,Control,,Drug,,Control,\n,,{',Events,Total' * 4}\n"
            "S,A,B,20,40,15,41,3,38,6,39\n",
            ["Flare"],
            (9, 77),
        ),
        (
            "Trial,Placebo n,Placebo N,Active n,Active N,Drug\nS,3,30,6,31,A\nT,1,9,2,8,B\n",
            ['always "Placebo"', "3 (Placebo n) on Placebo and 6 (Active n) on A"],
            (12, 78),
        ),
        (f"{HEADER}Li,A,9,121\nLi,B,7,123\nNCT1,A,9,121\nNCT1,B,7,123\n", ['keep "Li"'], (16, 244)),
        (f"{HEADER}Li,A,27,30\nLi,B,21,30\nWu,A,27,30\nWu,B,21,30\n", [], (96, 120)),
        (f"{HEADER}S,A,30,888\nS,B,6,70\nT,A,40,900\nT,B,9,110\n", [], (85, 1968)),
        (f"{HEADER}S,A,3,888\nS,B,6,70\nT,A,40,900\nT,B,49,890\n", ["Yes"], (89, 1790)),
        ("Study,Intervention,Control,Intervention,Control\nS,A,B,3/30,6/31\n", ["Result"], (9, 61)),
        ("Study,Drug,Control group,Active group\nS,A,3/30,6/31\n", ["always", "Result"], (9, 61)),
        (
            "研究,试验组,,,对照组,,\n,干预,有效,例数,干预,有效,例数\n"
            "Li 2001,A,22,40,B,14,41\nWu 2004,A,31,66,C,25,64\n",
            ["trials", "=试验组 干预", "=对照组 干预", "试验组 有效", "=对照组 有效", "=试验组 例数", "=对照组 例数"],
            (92, 211),
        ),
        ("Trial,Drug,N,Events\nS,A,32/30,3/30\nS,B,34/31,6/31\n", [], (9, 61)),
        ("Trial,Drug,N,CR,PR,SD\nS,A,50,5,10,20\nS,B,40,3,12,14\n", ["PR (events)"], (22, 90)),
        (f"{HEADER}S,A,3,30\nS,B,6,31\nS,C,unclear,32\n", ["missing"], (9, 61)),
        (f"{HEADER}S,P,9,70\nS,A,20,101\nS,B,25,99\nS,Active,45,200\n", ["leave it out"], (54, 270)),
        (
            f"{HEADER}Li 2001,A,9,90\nLi 2001,B,7,91\nLi 2001 elderly,A,3,20\nLi 2001 elderly,B,2,21\n",
            ["Yes"],
            (16, 181),
        ),
        ("Trial,Drug,r,n,Omit\nS,A,3,30,\nS,B,6,31,\nT,A,1,9,x\nT,B,2,9,x\n", ["Leave out"], (9, 61)),
        (fault("arm-numbers-as-names.csv"), [], (92, 388)),
        (
            "Trial,Group 1,Group 2,Deaths in group 1,Deaths in group 2,Size of group 1,Size of group 2\n"
            "S,A,B,3,6,30,31\n",
            [],
            (9, 61),
        ),
        (fault("headings.csv"), ["Mortality"], (32, 211)),
        (f"Cure,,,\n{HEADER}S,A,3,30\nS,B,6,31\nFlare,,,\nT,A,1,9\nT,B,2,9\n", ["Cure"], (9, 61)),
        (
            "Trial,Drug,Measure,Events,Total\nS,A,Cure,3,30\nS,B,Cure,6,31\nT,A,Flare,1,9\nT,B,Flare,2,9\n",
            ["Yes", "Cure"],
            (9, 61),
        ),
        (fault("subgroups-below.csv"), [], (627, 3227)),
        (
            f"{HEADER}ZED,A,30,300\nZED,B,40,310\nyounger,A,10,140\nyounger,B,15,150\nolder,A,18,151\nolder,B,22,149\n",
            ["subgroups"],
            (70, 610),
        ),
        (fault("itt-and-pp.csv"), ['keep "Ames 2001 (ITT)"'], (96, 305)),
        (
            f"{HEADER}Zed 1999 - as treated,A,3,30\nZed 1999 - as treated,B,6,31\nZed 1999,A,4,35\nZed 1999,B,7,36\n",
            ['keep "Zed 1999" '],
            (11, 71),
        ),
        (fault("one-trial-twice.csv"), ['keep "Orm" '], (333, 17178)),
        (
            f"{HEADER}ZED,A,30,3012\nZED,B,40,3107\nYoung 2011,A,61,3012\nYoung 2011,B,83,3107\n",
            ['keep "ZED"'],
            (70, 6119),
        ),
        (fault("missing-as-999.csv"), ["Yes"], (96, 305)),
        (f"{HEADER}S,A,3,30\nS,B,6,31\nS,C,-9,32\n", ["Yes"], (9, 61)),
        (fault("split-control.csv"), ["Split"], (114, 355)),
        (fault("split-control.csv"), ["Whole"], (109, 330)),
        ("Trial,t1,r1,n1,t2,r2,n2\nS,A,9,60,P,4,31\nS,B,8,61,P,5,30\n", ["Split"], (26, 182)),
        ("Trial,Drug,Events,Total,Completed\nS,A,3,30,27\nS,B,6,31,30\n", ["=Completed"], (9, 57)),
    ],
)
def test_counts(tmp_path, content, answers, expected):
    assert size(answered(tmp_path, content, *answers)) == expected


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (fault("side-by-side.csv"), ["Deaths", "Ventilation"]),
        (
            "Cure,,,,Flare,,,\nTrial,Drug,r,n,Trial,Drug,r,n\nS,A,1,9,U,B,5,7\nS,B,2,9,U,A,6,7\nT,A,3,9,V,A,1,8\nT,B,4,9,V,B,2,8\nW,A,3,8,X,A,1,6\nW,B,5,8,X,B,3,6\n",
            ["Cure", "Flare"],
        ),
    ],
)
def test_tables_side_by_side_are_outcomes(tmp_path, content, names):
    assert named_outcomes(tmp_path, content) == names
    first, second = (read(tmp_path, content, outcome=name).studies for name in names)
    assert (len(first), len(second), first.keys() & second.keys()) == (3, 3, set())


@pytest.mark.parametrize(
    ("content", "answers", "studies"),
    [
        (fault("subgroups-hr.csv"), ["subgroups"], 3),
        (f"{PAIRS}OR,SE\nZed 1999,A,P,0.7,0.1\nDiabetic,A,P,0.6,0.15\nNot diabetic,A,P,0.8,0.14\n", ["subgroups"], 1),
        (fault("row-id.csv"), ["instrument is PHQ"], 3),
        (
            "id,Trial,Drug,Control,Form,MD,SE\n1,S,A,P,x,1,.2\n2,S,A,P,y,2,.2\n3,T,B,P,x,1,.3\n4,T,B,P,y,2,.3\n",
            ["keep-first"],
            2,
        ),
        (fault("comparison-column.csv"), [], 2),
        ("Trial,Contrast,RR (95% CI)\nS,A versus P,0.5 (0.25 to 1.0)\nT,B versus P,0.5 (0.25 to 1.0)\n", [], 2),
        (fault("exact-interval.csv"), [], 2),
        (f"{PAIRS}RR,LCI,UCI\nS,A,P,0.50,0.45,0.99\nT,B,P,0.9,0.75,1.08\n", ["as in the paper"], 2),
        (fault("three-cox-fits.csv"), [], 2),
        (fault("logs-of-rounded-ratios.csv"), [], 2),
        (f"{PAIRS}MD,SE\nS,A,P,1.0,0.5\nS,B,P,2.0,0.5\nS,B,A,1.2,0.5\n", [], 1),
        (f"{PAIRS}MD,SE\nS,A,P,1.0,0.1\nS,B,P,2.0,0.1\nS,B,A,-1.0,0.1\n", ["as in the paper"], 1),
    ],
)
def test_trials_among_effects(tmp_path, content, answers, studies):
    assert len(answered(tmp_path, content, *answers).studies) == studies


def test_differences_as_bugsnet_has_them(tmp_path):
    network = read(tmp_path, fault("bugsnet-contrasts.csv"), measure="md")
    assert (len(network.studies), notes(network, "assumed")) == (13, "")
    assert network.studies["Trial10"][0].se == pytest.approx(math.sqrt(0.12342857))
    twin = "Trial,Drug,Gain,Its error\nS,P,,\nS,A,1.5,0.4\nT,P,,\nT,B,-0.5,0.3\n"
    assert effect(answered(tmp_path, twin, "Gain", "measure md", "se=Its"), "S", "A", "P") == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("content", "measure", "answers", "study", "expected"),
    [
        (fault("control-first.csv"), None, ["on Alfamab is"], ("Ames 2001", "Alfamab", "Chemotherapy"), math.log(0.6)),
        (fault("te-placebo-first.csv"), "log-or", ["odds on Alfa"], ("Ames 2001", "Alfa", "Placebo"), -0.5),
        ("Trial,Drug A,Drug B,MD,SE\nS,Old,New,-2,0.5\n", None, ["on New is 2 lower"], ("S", "New", "Old"), -2),
        (f"{PAIRS}HR (old vs new),SE\nS,A,P,2,0.2\n", None, ["HR", "on P is"], ("S", "P", "A"), math.log(2)),
        (fault("stata-pairs.csv"), "log-or", [], ("Orm", "B", "A"), -0.4),
        ("trial,_design,_t1,_t2,_y,_stderr\nS,A C,A,C,0.3,0.1\nT,B C,B,C,-0.2,0.1\n", "md", [], ("S", "C", "A"), 0.3),
        (fault("ratios-as-logs.csv"), "log-hr", ["measure hr"], ("Orm", "Alvo", "Dummy"), math.log(0.62)),
        (
            f"{PAIRS}Effect,SE\nS,A,P,1.8,0.2\nT,B,P,2.4,0.3\nU,B,A,1.1,0.3\n",
            "log-or",
            ["measure or"],
            ("S", "A", "P"),
            math.log(1.8),
        ),
        (f"{PAIRS}logHR (2 vs 1),SE\nS,P,A,-0.5,0.2\n", None, ["logHR", "on A is"], ("S", "A", "P"), -0.5),
        (f"{PAIRS}MD,SE,Reference arm\nS,P,A,-2,0.5,P\nT,P,B,1,0.4,P\n", None, ["Yes"], ("S", "A", "P"), -2),
        (fault("ratio-and-its-log.csv"), "hr", [], ("Orm", "Alvo", "Dummy"), math.log(0.8)),
        (
            f"{PAIRS}lnOR,SE,Odds ratio\nS,A,P,-0.693,0.2,0.50\nT,B,P,0.405,0.3,1.50\n",
            None,
            [],
            ("S", "A", "P"),
            -0.693,
        ),
    ],
)
def test_direction_and_scale_of_effects(tmp_path, content, measure, answers, study, expected):
    network = answered(tmp_path, content, *answers, measure=measure)
    assert effect(network, *study) == pytest.approx(expected)
    assert network.source.example.startswith(f"In {study[0]}, the ")
    assert network.source.example.index(f"on {study[1]} ") < network.source.example.index(f"on {study[2]}.")


@pytest.mark.parametrize(
    "content", [fault("risk-differences.csv"), f"{PAIRS}Absolute risk reduction,SE\nS,A,P,0.1,0.02\n"]
)
def test_risk_differences_are_named(tmp_path, content):
    assert "risk differences, which nmareport does not analyse" in refusal(tmp_path, content)


def test_more_events_than_patients_may_be_rates(tmp_path):
    content = "Trial,Drug,Flare-ups,Years observed,Enrolled\nS,A,121,140.5,153\nS,B,168,135.2,152\n"
    network = answered(tmp_path, content, "Flare-ups (events)", "person_time=Years")
    assert (network.measure, network.arms[1].person_time) == ("irr", 135.2)


def test_a_whole_trials_size(tmp_path):
    network = answered(tmp_path, fault("trial-n.csv"), "=postn", measure="smd")
    sd = math.sqrt((29 * 30 * 0.18**2 + 28 * 29 * 0.19**2) / 57)
    assert effect(network, "Orm", "Alvo", "Dummy") == pytest.approx(-0.6 / sd * (1 - 3 / 227))
    twin = (
        "Trial,Drug,Participants,Assessed,Mean,SD\nS,A,61,30,1.5,2\nS,B,61,28,2.5,2\nT,A,90,44,1.1,2\nT,B,90,41,2.2,2\n"
    )
    assert answered(tmp_path, twin, "=Assessed", measure="md").tallies == {"patient": 143}


MEANS = "Trial,Drug,Mean,SD,N,{}\nS,P,8.2,1.1,50,{}\nS,A,7.1,1.3,52,\nT,P,9.2,2.6,60,{}\nT,A,9.9,2.2,61,\n"


@pytest.mark.parametrize(
    ("content", "answer", "study", "treatments"),
    [
        (fault("scale-direction.csv"), "lower_is_better is yes", "Pell", ("Alvo", "Dummy")),
        (MEANS.format("Sens", "croissant", "décroissant"), "Sens is croissant", "S", ("A", "P")),
        (MEANS.format("Scale", "HAM-D", "SF-36"), "Scale is HAM-D", "S", ("A", "P")),
        (MEANS.format("k", "-1", "1"), "k is -1", "S", ("A", "P")),
    ],
)
def test_scales_that_point_opposite_ways(tmp_path, content, answer, study, treatments):
    network = answered(tmp_path, content, answer, measure="smd")
    assert effect(network, study, *treatments) > 0
    assert f'"{study}"' in notes(network, "assumed")


def test_reversed_counts_are_the_patients_without_the_event(tmp_path):
    content = "Trial,Drug,Cured,N,Counts\nS,A,3,30,cures\nS,B,6,31,cures\nT,A,1,9,failures\nT,B,2,9,failures\n"
    assert size(read(tmp_path, content, outcome="Cured", reverse="Counts=failures")) == (24, 79)
    assert "whole trials" in refusal(tmp_path, content, outcome="Cured", reverse="Drug=A")


@pytest.mark.parametrize(
    ("content", "measure", "answers", "studies"),
    [
        (fault("two-units.csv"), "md", ["is %"], 1),
        (fault("two-units.csv"), "smd", [], 2),
        (MEANS.format("Given in", "kg", "stone"), "md", ["Yes", "kg"], 1),
        (fault("change-and-final.csv"), "smd", ["is final"], 2),
        (fault("change-and-final.csv"), "md", [], 3),
        (MEANS.format("Score", "Δ", "last visit"), "smd", ["No, that only"], 2),
        (MEANS.format("Country", "UK", "Peru"), "md", [], 2),
        (MEANS.replace("9.9,2.2", "-99,-99").format("Notes", "", ""), "md", ["Yes"], 1),
    ],
)
def test_means_that_may_not_be_comparable(tmp_path, content, measure, answers, studies):
    assert len(answered(tmp_path, content, *answers, measure=measure).studies) == studies


def test_a_column_may_say_which_arm_each_effect_is_against(tmp_path):
    content = f"{PAIRS}N drug,N control,MD,SE,Base\nS,A,P,30,60,-2,0.5,P\nT,B,P,40,80,3,0.4,B\n"
    for answer, expected in (("on P is 3 higher", -3), ("on B is 3 higher", 3)):
        network = answered(tmp_path, content, answer)
        assert [effect(network, "S", "A", "P"), effect(network, "T", "B", "P")] == pytest.approx([-2, expected])
        assert {arm.treatment: arm.total for arm in network.studies["T"]} == {"B": 40, "P": 80}
    assert "neither" in refusal(tmp_path, content.replace("0.4,B", "0.4,C"), column={"against": "Base"})


@pytest.mark.parametrize("estimates", [[0.8], [0.8, 0.9], [0, 1], [0, 1, 0.8, 0.9]])
def test_logarithms_that_give_no_sign_of_being_ratios(tmp_path, estimates):
    rows = "".join(f"S{number},A,P,{estimate},0.1\n" for number, estimate in enumerate(estimates))
    network = read(tmp_path, f"{PAIRS}estimate,se\n{rows}", measure="log-or")
    assert [effect(network, study, "A", "P") for study in network.studies] == pytest.approx(estimates)


FINAL_OR_CHANGE = "Trial,Drug,N,{}\nS,P,25,16.5,4,,\nS,A,25,12.5,5,,\nT,P,16,,,-3.5,2\nT,A,16,,,-6.5,3\n"


@pytest.mark.parametrize(
    ("content", "answers", "settings"),
    [
        (FINAL_OR_CHANGE.format("Final mean,Final SD,Change mean,Change SD"), ["Final"], {}),
        (FINAL_OR_CHANGE.format("Pain at 12 weeks,SD,Δ pain,SD"), ["Δ pain"], {}),
        (FINAL_OR_CHANGE.format("Mean,Spread,Mean change,SD"), [], {"column": {"mean": "Mean", "sd": "Spread"}}),
        (
            "Trial,t1,n1,mean1,sd1,change1,sd change1,t2,n2,mean2,sd2,change2,sd change2\n"
            "S,P,25,16.5,4,,,A,25,12.5,5,,\nT,P,16,,,-3.5,2,A,16,,,-6.5,3\n",
            [],
            {"outcome": "mean"},
        ),
    ],
)
def test_changes_join_final_values_in_a_mean_difference(tmp_path, content, answers, settings):
    network = answered(tmp_path, content, *answers, "same-outcome", measure="md", **settings)
    assert [(arm.mean, arm.se) for arm in network.arms] == [(16.5, 0.8), (12.5, 1), (-3.5, 0.5), (-6.5, 0.75)]
    assert "in place of" in notes(network, "assumed")
    assert "the mean from the columns" in network.source.analysed
    for measure in ("md", "smd"):
        assert len(answered(tmp_path, content, *answers, "Leave", measure=measure, **settings).studies) == 1


def test_changes_join_neither_an_smd_nor_another_outcome(tmp_path):
    content = FINAL_OR_CHANGE.format("Final mean,Final SD,Change mean,Change SD")
    assert "cannot mix" in refusal(
        tmp_path, content, outcome="Final", measure="smd", confirm="same-outcome=Change mean"
    )
    content = FINAL_OR_CHANGE.format("Pain mean,Pain SD,Sleep change mean,Sleep change SD")
    assert list(read(tmp_path, content, outcome="Pain", measure="md").studies) == ["S"]


@pytest.mark.parametrize("header", ["Variance", "Varianz"])
def test_the_variance_of_a_mean(tmp_path, header):
    content = f"Trial,Drug,N,Mean,{header}\nS,A,25,5.5,4\nS,B,25,6.5,9\n"
    for answer, expected in (("square of the SD", [0.4, 0.6]), ("square of the standard error", [2, 3])):
        assert [arm.se for arm in answered(tmp_path, content, answer, measure="md", outcome="Mean").arms] == expected


def test_a_long_sheet_with_a_question_is_read_only_once(tmp_path, monkeypatch):
    rows = "".join(f"S{trial},{drug},{trial % 9},50\n" for trial in range(1300) for drug in "AB")
    readings, network = [], Assembly.network
    monkeypatch.setattr(Assembly, "network", lambda assembly: readings.append(assembly) or network(assembly))
    first, second = (refusal(tmp_path, f"{HEADER}{rows}T,A,3,999\nT,B,4,50\n") for _ in range(2))
    assert "--missing 999" in first == second
    assert len(readings) == 1


def test_means_join_differences_exactly(tmp_path):
    network = read(tmp_path, fault("mixed-means-md.csv"), measure="md")
    assert len(network.studies) == 5
    assert [effect(network, study, "Alvo", "Dummy") for study in ("Orm", "Rask")] == pytest.approx([-1.3, -0.2])
    assert math.hypot(*(arm.se for arm in network.studies["Orm"])) == pytest.approx(math.sqrt(16 / 80 + 4.1**2 / 82))
    twin = (
        "Trial,Drug,Control,mean.e,sd.e,n.e,mean.c,sd.c,n.c,MD (95% CI)\nS,A,P,1,2,9,3,2,9,\nT,B,P,,,,,,,4 (2 to 6)\n"
    )
    network = read(tmp_path, twin, measure="md")
    assert [effect(network, "S", "A", "P"), effect(network, "T", "B", "P")] == pytest.approx([-2, 4])


def test_counts_join_ratios_if_the_user_agrees(tmp_path):
    network = answered(tmp_path, fault("mixed-counts-hr.csv"), "counts-as-effects", measure="hr")
    assert len(network.studies) == 5
    assert effect(network, "Orm", "Alvo", "Dummy") == pytest.approx(math.log(math.log(0.79) / math.log(0.70)))
    assert "turned into hazard ratios" in notes(network, "assumed")
    twin = "Trial,Drug,Deaths,N,OR,lower,upper\nS,A,0,20,,,\nS,P,4,20,,,\nT,A,,,0.5,0.25,1\nT,P,,,,,\n"
    twin += "U,A,5,25,,,\nU,P,8,20,,,\n"
    network = answered(tmp_path, twin, "counts-as-effects")
    assert effect(network, "S", "A", "P") == pytest.approx(math.log(0.5 / 20.5 * 16.5 / 4.5))
    assert math.hypot(*(arm.se for arm in network.studies["U"])) == pytest.approx(
        math.sqrt(1 / 5 + 1 / 20 + 1 / 8 + 1 / 12)
    )
    assert list(answered(tmp_path, twin, "Leave").studies) == ["S", "U"]


def test_reported_hazard_ratios_are_not_passed_over_unasked(tmp_path):
    content = "Trial,Drug,Deaths,N,HR,SE\nS,P,30,100,,\nS,A,21,100,0.5,0.2\n"
    assert effect(answered(tmp_path, content, "as reported", measure="hr"), "S", "A", "P") == pytest.approx(
        -math.log(2)
    )
    assert size(answered(tmp_path, content, "counts", measure="hr")) == (51, 200)


def test_a_spread_may_differ_by_row(tmp_path):
    content = "Trial,Drug,N,Mean,SD,SE,95% CI\nS,A,25,5,2,,\nS,B,25,6,,0.5,\nS,C,25,7,,,6 to 8\n"
    assert [arm.se for arm in read(tmp_path, content, measure="md").arms] == pytest.approx([0.4, 0.5, 1 / 2.063899])


def test_a_column_may_say_which_spread_each_row_has(tmp_path):
    content = "Trial,Drug,N,Mean,SD,Kind\nS,A,25,5,2,SD\nS,B,25,6,3,SD\nT,A,16,4,0.5,SE\nT,B,16,5,0.7,SE\n"
    assert [arm.se for arm in answered(tmp_path, content, "se-where", measure="md").arms] == [0.4, 0.6, 0.5, 0.7]


def test_rows_with_numbers_are_not_left_out_unasked(tmp_path):
    content = "Trial,Drug,N,Mean,SD,{}\nS,A,25,5,2,\nS,B,25,6,2,\nT,A,16,{},,0.5\nT,B,16,{},,0.6\n"
    assert answered(tmp_path, content.format("Fehler", 4, 5), "se=Fehler", measure="md").arms[-1].se == 0.6
    assert list(answered(tmp_path, content.format("Median", "", ""), "leave", measure="md").studies) == ["S"]


@pytest.mark.parametrize(
    "content", [fault("name-on-middle-row.csv"), f"{HEADER}Ames,X,1,200\n,Y,2,201\n,Gamma,3,40\nBell,X,4,41\n,Z,5,40\n"]
)
def test_a_name_that_may_be_on_its_trials_middle_row(tmp_path, content):
    for study in ("Ames", "Bell"):
        arms = answered(tmp_path, content, f"arm of {study}").arms
        assert next(arm.study for arm in arms if arm.treatment == "Gamma").startswith(study)


def test_python_gets_the_questions_and_passes_the_answers_back():
    keywords = {"measure": "smd", "column": {"study": "studyID"}}
    with pytest.raises(nmareport.InputError) as caught:
        nmareport.check(FAULTS / "trial-n.csv", **keywords)
    (question,) = caught.value.questions
    assert SheetCell(None, None, 5) in question.cells
    choice = question.choices[0]
    assert choice.label == "postn: Orm, Dummy, 30"
    assert "--column total=postn" in str(caught.value) and "study=" not in str(caught.value)
    assert combined(keywords, choice.settings) == keywords | choice.settings
    assert choice.settings["column"] == {"study": "studyID", "total": "postn"}
    table = nmareport.check(FAULTS / "trial-n.csv", **keywords | choice.settings)
    assert list(table.columns) == ["study", "treatment", "mean", "se", "total"]
    assert table.total.tolist()[:2] == [30, 29]


def test_a_terminal_gets_prompts_and_then_the_command(monkeypatch):
    arguments = [str(FAULTS / "scale-direction.csv")]
    assert "--measure smd" in str(CliRunner().invoke(check, arguments).exception)
    monkeypatch.setattr(asking, "is_interactive", lambda: True)
    monkeypatch.setattr("sys.argv", ["nmareport", "check", "data.csv"])
    result = CliRunner().invoke(check, arguments, input="\n9\n2\n2\n")
    assert result.exit_code == 0
    assert "nmareport check data.csv --measure smd --reverse lower_is_better=yes" in result.stderr
    assert "the scale was reversed" in result.stdout


def test_the_grid_shows_roles_while_questions_are_open():
    (grid,) = grids(FAULTS / "d-is-dose.csv", Settings())
    assert (grid.header_rows, grid.rows[2]) == ((1,), ["s1", "A", "10", "3", "30"])
    choice = next(each for each in grid.columns[3].choices if each.label == "Events")
    (grid,) = grids(FAULTS / "d-is-dose.csv", make_settings(choice.settings))
    assert [column.role for column in grid.columns] == ["Study", "Treatment", "", "Events", "Number of patients"]


def test_confirmations_stored_by_the_last_release_still_answer(tmp_path):
    (stored := tmp_path / "settings.toml").write_text('settings_version = 2\n[rename]\nTOTAL = "TOTAL"\n')
    content = f"{HEADER}S,A,1,10\nS,B,2,20\nTOTAL,A,5,90\nTOTAL,B,7,95\n"
    assert "TOTAL" in read(tmp_path, content, **read_config(stored)).studies
    stored.write_text('review_version = 1\n[[outcomes]]\nrename.S = "S"\n')
    assert "one-trial=S" in read_config(stored)["outcomes"][0]["confirm"]


RESEARCHERS = {
    "smc-malaria.csv": (["log-irr", "treatment=trt1"], 18, 12),
    "nsq-nsclc-hr.csv": (["treatment=treat2"], 9, 10),
    "activity-hba1c.xlsx": (["=agent", ", y:", "measure md", "=postn", "merge-arms"], 106, 5),
    "hospital-exercise.xlsx": (["bugsnet", "Me:", "smd", "is yes"], 16, 4),
    "antidepressants.csv": (["round"], 433, 22),
    "transdiagnostic.csv": (["one outcome", ".g:", "treatment=condition_arm1", "primary is 1", "first", "No,"], 45, 9),
    "covid-blood-binary.xlsx": (["=stauthor", "Mortality"], 35, 11),
    "bupivacaine.xlsx": (["=RefID", "Comparison (b", "(column 11)) on LB", "measure md", "merge-arms"], 2, 4),
    "gcsf.csv": (["fn:", "16 studies"], 16, 8),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RESEARCHERS)
def test_researchers_own_files(shared, tmp_path, name):
    answers, *expected = RESEARCHERS[name]
    network = answered(tmp_path, (shared / "data" / "researchers" / name).read_bytes(), *answers)
    assert [len(network.studies), len(network.treatments)] == expected
