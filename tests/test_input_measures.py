"""Means, rates and contrasts: their layouts, their decimals and their refusals."""

import csv
import math
from itertools import combinations

import pytest
from input_files import EXAMPLES, answered, as_text, notes, read, refusal

from nmareport.errors import InputError
from nmareport.reading.read import read_network
from nmareport.safe_csv import csv_text
from nmareport.settings import make_settings

Z = 1.959964
MEANS = "study,treatment,mean,sd,n\n"
CONTRASTS = "study,treatment,comparator,"
# Each arm's mean and standard error.
TRIALS = {
    "S": {"P": (0.10, 0.11), "A": (-0.42, 0.13)},
    "T": {"P": (0.31, 0.21), "A": (-0.05, 0.17), "B": (0.77, 0.29)},
    "U": {"A": (1.20, 0.15), "B": (1.51, 0.12), "C": (0.93, 0.31), "P": (1.64, 0.19)},
}


def pairs_of(trials):
    """All that the model takes from them: each pair's difference and its standard error."""
    return {
        (study, a, b, what): value
        for study, arms in trials.items()
        for a, b in combinations(sorted(arms), 2)
        for what, value in (("estimate", arms[a][0] - arms[b][0]), ("se", math.hypot(arms[a][1], arms[b][1])))
    }


def pairs_read(network):
    studies = network.modelled.studies.items()
    return pairs_of({study: {arm.treatment: (arm.mean, arm.se) for arm in arms} for study, arms in studies})


def all_pairs(turned=False):
    known = pairs_of(TRIALS)
    for position, (study, a, b, _) in enumerate(key for key in known if key[3] == "se"):
        estimate, se = known[study, a, b, "estimate"], known[study, a, b, "se"]
        yield (study, b, a, -estimate, se) if turned and position % 2 else (study, a, b, estimate, se)


def against_baseline():
    for study, arms in TRIALS.items():
        (name, (mean, se)), *others = arms.items()
        yield study, name, "", se
        yield from ((study, other, value - mean, math.hypot(se, error)) for other, (value, error) in others)


def as_ratios():
    for study, a, b, estimate, se in all_pairs(turned=True):
        yield study, a, b, *(math.exp(estimate + side * Z * se) for side in (0, -1, 1))


WRITTEN = {
    "arms": ("md", "study,treatment,mean,se", [(s, t, *arm) for s, arms in TRIALS.items() for t, arm in arms.items()]),
    "all pairs": ("md", f"{CONTRASTS}estimate,se", list(all_pairs())),
    "turned round": ("log-hr", f"{CONTRASTS}estimate,se", list(all_pairs(turned=True))),
    "variances": ("smd", f"{CONTRASTS}yi,vi", [(*row[:4], row[4] ** 2) for row in all_pairs()]),
    "against a baseline": ("md", "study,treatment,diff,std.err", list(against_baseline())),
    "ratios": ("hr", f"{CONTRASTS}estimate,lower,upper", list(as_ratios())),
    "one cell": (
        None,
        f"{CONTRASTS}OR (95% CI)",
        [(*row[:3], "{} ({} to {})".format(*row[3:])) for row in as_ratios()],
    ),
}


@pytest.mark.parametrize("form", WRITTEN)
def test_the_same_trials_however_they_are_written(tmp_path, form):
    measure, headers, rows = WRITTEN[form]
    network = read(tmp_path, as_text([headers.split(","), *rows]), measure=measure)
    assert pairs_read(network) == pytest.approx(pairs_of(TRIALS), abs=1e-6)
    assert not notes(network, "assumed") + notes(network, "warning")
    again = read(tmp_path, csv_text(network.plain_form()), measure=network.measure)
    assert pairs_read(again) == pytest.approx(pairs_of(TRIALS), abs=1e-6)


def test_a_shared_arms_variance_is_assumed_aloud(tmp_path):
    network = read(tmp_path, f"{CONTRASTS}MD,se\nS,A,P,1,0.4\nS,B,P,2,0.5\n")
    assert pairs_read(network)["S", "A", "B", "se"] == pytest.approx(0.5)  # 0.16 + 0.25, less twice 0.08
    assert '"S"' in notes(network, "assumed")


def test_excluding_the_shared_arm_keeps_the_comparison_of_the_others(tmp_path):
    measure, headers, rows = WRITTEN["against a baseline"]
    network = read(tmp_path, as_text([headers.split(","), *rows]), measure=measure, exclude_treatment="P")
    expected = {key: value for key, value in pairs_of(TRIALS).items() if "P" not in key}
    assert pairs_read(network) == pytest.approx(expected)


@pytest.mark.parametrize(
    "content",
    [
        "study,treatment,mean,std.dev,sampleSize\nS,A,-1.5,2.5,25\nS,B,3.25,4,100",
        "id,t,y,sd,n,rob,indirectness\nS,A,-1.5,2.5,25,1,1\nS,B,3.25,4,100,1,1",
        "studyn,trtc,y,se,n,diff,se_diff\nS,A,-1.5,0.5,25,NA,0.5\nS,B,3.25,0.4,100,4.75,0.64",
        "Study,T.1,N.1,Mean.1,SD.1,T.2,N.2,Mean.2,SD.2\nS,A,25,-1.5,2.5,B,100,3.25,4",
        "study,trt1,trt2,m1i,sd1i,n1i,m2i,sd2i,n2i\nS,A,B,-1.5,2.5,25,3.25,4,100",
        "studlab,treatment,control,n.e,mean.e,sd.e,n.c,mean.c,sd.c\nS,A,B,25,-1.5,2.5,100,3.25,4",
        "study,meanA,sdA,nA,meanB,sdB,nB\nS,-1.5,2.5,25,3.25,4,100",
        "Study,A,,,B,,\n,Mean,SD,N,Mean,SD,N\nS,-1.5,2.5,25,3.25,4,100",
        "study,treatment,mean,sd,se,n\nS,A,-1.5,2.5,,25\nS,B,3.25,,0.4,100",
        "study,treatment,n,Age,SD,Mean,SE\nS,A,25,65,9,-1.5,0.5\nS,B,100,61,8,3.25,0.4",
        "study,t,n,Baseline mean,SD,Mean change from baseline,SD\nS,A,25,7,1,-1.5,2.5\nS,B,100,8,1,3.25,4",
        "study,treatment,n,mean,sd,Statistic,Smoker\nS,A,25,-1.5,2.5,Mean (SD),Y\nS,B,100,3.25,4,mean,N",
        "study;treatment;mean;sd;n\nS;A;-1,5;2,5;25\nS;B;3,250;4;100",
        f'{MEANS}S,A,"−1,5","2,5",25\nS,B,"+3,25",4,100',
        f"{MEANS}S,A,– 1.5%,2.5%,25\nS,B,325E-2,4.,100",
        "study,treatment,Mean (SD),n\nS,A,−1.5 (2.5),25\nS,B,3.25 ± 4,100",
        "study,treatment,Mean change (SE),n\nS,A,-1.5 +/- 0.5,25\nS,B,3.25 [0.4],100",
    ],
)
def test_layouts_and_decimals_of_means(tmp_path, content):
    arms = read(tmp_path, content, measure="md").arms
    assert [(arm.study, arm.treatment, arm.mean, arm.se, arm.total) for arm in arms] == [
        ("S", "A", -1.5, 0.5, 25),
        ("S", "B", 3.25, 0.4, 100),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "study,treatment,responders,exposure\nS,A,12,10.5\nS,B,3,1200",
        "studlab,treat1,treat2,event1,time1,event2,time2\nS,A,B,12,10.5,3,1200",
        "t[,1] t[,2] E[,1] E[,2] r[,1] r[,2] na[]\nA B 10.5 1200 12 3 2 #S",
        'Study,Treatment,Events,Person-years\nS,A,12,10.5\nS,B,3,"1,200"',
    ],
)
def test_layouts_of_rates(tmp_path, content):
    assert read(tmp_path, content).plain_form()[1:] == [("S", "A", 12, 10.5), ("S", "B", 3, 1200)]


@pytest.mark.parametrize(
    ("headers", "cells", "measure", "estimate", "se"),
    [
        ("HR", "0.5 (0.25–1.0)", "hr", -math.log(2), math.log(2) / Z),
        ("Risk ratio,95% CI", "0.5,0.25-1.00", "rr", -math.log(2), math.log(2) / Z),
        ("OR,conf.low,conf.high", "0.5,0.25,1", "or", -math.log(2), math.log(2) / Z),
        ("HR,Lower 90% CI,Upper 90% CI", "0.5,0.25,1", "hr", -math.log(2), math.log(2) / 1.644854),
        ("HR,lower,upper,CI level", "0.5,0.25,1,90%", "hr", -math.log(2), math.log(2) / 1.644854),
        ("HR,conf.level", "0.5 (0.25 to 1),0.99", "hr", -math.log(2), math.log(2) / 2.575829),
        ("HR,lower,upper,Confidence,Level", "0.5,0.25,1,Moderate,2", "hr", -math.log(2), math.log(2) / Z),
        ("HR,SE", "0.5,0.3", "hr", -math.log(2), 0.3),
        ("HR,lnHR,SE", "0.82,-0.2,0.3", "log-hr", -0.2, 0.3),
        ("log[Odds Ratio],SE", "-0.2,0.3", "log-or", -0.2, 0.3),
        ("MD (95% CI)", "-1.2 (-2.0--0.4)", "md", -1.2, 0.8 / Z),
        ("SMD,CI", '"−1,2","[−2,0; −0,4]"', "smd", -1.2, 0.8 / Z),
    ],
)
def test_headers_that_name_the_measure(tmp_path, headers, cells, measure, estimate, se):
    network = read(tmp_path, f"{CONTRASTS}{headers}\nS,A,B,{cells}\n")
    assert network.measure == measure
    assert list(pairs_read(network).values()) == pytest.approx([estimate, se], rel=1e-6)


@pytest.mark.parametrize(
    ("content", "measure", "causes"),
    [
        (f"{MEANS}S,A,1,2,10\nS,B,1,0,10\n", "md", ["line 3", "SD of 0"]),
        (f"{MEANS}S,A,1,2,10\nS,B,6 [4-9],,10\n", "md", ["line 3", "median"]),
        (f"{MEANS}S,A,1,2,10\nS,B,6,4 to 9,10\n", "md", ["line 3", "median"]),
        ("study,t,Median (IQR),n\nS,A,5 (3-8),10\nS,B,6 (4-9),10\n", "md", ["IQR"]),
        ("study;t;mean;sd;n\nS;A;3,250;412;10\nS;B;3100;400;10\n", "md", ["line 2", "thousands separator"]),
        ("study\tt\tmean\tsd\tn\nS\tA\t3,250\t412\t10\nS\tB\t3100\t400\t10\n", "md", ["thousands separator"]),
        ("study\tt\tr\tPY\nS\tA\t5\t1.234\nS\tB\t7\t980\n", None, ["line 2", "thousands separator"]),
        (f"{CONTRASTS}MD,CI\nS,A,B,3,01-May\n", None, ["line 2", "into a date"]),
        ("study,t,mean,n\nS,A,12.3 (4.1),10\nS,B,11 (4),10\n", "md", ["The rest of each cell", "--column sd=mean"]),
        ("study,t,mean,se\nS,A,1,2\nS,B,2,2\n", "smd", ["No column holds the number of patients"]),
        (f"{MEANS}S,A,1,2,10\nS,B,2,2,10\n", None, ["same scale", "--measure md", "--measure smd"]),
        (f"{MEANS}S,A,1,2,10\nS,B,2,2,10\n", "or", ["does not fit means", "md or smd"]),
        ("study,t,r,n\nS,A,1,10\nS,B,2,10\n", "irr", ["person-time"]),
        (f"{CONTRASTS}effect,se\nS,A,B,0.5,0.1\n", None, ["its logarithm"]),
        (f"{CONTRASTS}effect,se\nS,A,B,0.5,0.1\nT,A,B,-0.2,0.1\n", "hr", ["line 3", "--measure log-hr"]),
        (f"{CONTRASTS}HR,lower,upper\nS,A,B,0.5,0.65,1.03\n", None, ["line 2", "outside its interval"]),
        (f"{CONTRASTS}effect,CI\nS,A,B,3.79,1.94-7.40\n", "log-or", ["look like ratios", "--measure or"]),
        (f"{CONTRASTS}effect,CI\nS,A,B,2.50,0.50-4.50\n", "rr", ["logarithms", "--measure log-rr", "--measure md"]),
        (f"{CONTRASTS}HR,CI\nS,A,B,0.82,0.65\n", None, ["line 2", "not two numbers"]),
        (f"{CONTRASTS}HR,p\nS,A,B,0.82,0.04\n", None, ["--column se=p"]),
        (f"{CONTRASTS}HR,se\nS,A,B,0.82,0.1\n", "log-hr", ['not what the header "HR" says']),
        (f"{CONTRASTS}MD,se\nS,A,B,1.00,0.1\nS,B,C,1.00,0.1\nS,A,C,0.00,0.1\n", None, ['"S"', "2, 3 and 4", "add up"]),
        (f"{CONTRASTS}MD,se\nS,A,B,1,0.10\nS,B,C,1,0.10\nS,A,C,2,0.90\n", None, ['"S"', "negative variance"]),
        (f"{CONTRASTS}MD,se\nS,A,B,1,0.1\nS,B,A,1,0.1\n", None, ["lines 2 and 3", "more than once in a study"]),
        ("study,t,n,mean,sd,se\nS,A,100,3,9,0.1\nS,B,100,4,8,0.8\n", "md", ["line 2", "an SE of 0.9, not 0.1"]),
        ("study,t,n,Baseline mean,Change,SD\nS,A,10,5,3.5,1\nS,B,10,5,4.5,1\n", "md", ["--outcome Change"]),
        ("study,t,diff,se\nS,A,1,0.1\nS,B,2,0.1\n", "md", ["line 2", "no baseline arm"]),
    ],
)
def test_refusals_name_the_rows_and_the_way_on(tmp_path, content, measure, causes):
    message = refusal(tmp_path, content, measure=measure)
    assert [cause for cause in causes if cause not in message] == []


@pytest.mark.parametrize("measure", ["md", "smd"])
def test_an_se_under_the_header_sd_is_named(tmp_path, measure):
    rows = "S,A,5,4,100\nS,B,6,4.1,100\nT,A,5.5,{},100\nT,B,6,{},100\nU,A,5,3.9,50\nU,B,6,4,50\n"
    assert '"T"' in notes(read(tmp_path, MEANS + rows.format(0.4, 0.41), measure=measure), "warning")
    assert not read(tmp_path, MEANS + rows.format(4.4, 4.1), measure=measure).notes


def test_each_row_has_its_own_confidence_level(tmp_path):
    content = f"{CONTRASTS}MD,lower,upper,Confidence level (%)\nS,A,B,1,0,2,95\nT,A,B,2,1,3,{{}}\nU,A,B,3,2,4,\n"
    errors = [value for key, value in pairs_read(read(tmp_path, content.format(97.5))).items() if key[-1] == "se"]
    assert errors == pytest.approx([1 / Z, 1 / 2.241403, 1 / Z])
    assert "line 3" in refusal(tmp_path, content.format("one-sided 97.5"))


def test_another_scale_is_out_of_line_only_for_mean_differences(tmp_path):
    content = f"{MEANS}S,A,5,4,100\nS,B,6,4.1,100\nT,A,55,38,100\nT,B,60,41,100\nU,A,5,3.9,50\nU,B,6,4,50\n"
    assert '"T"' in notes(read(tmp_path, content, measure="md"), "warning")
    assert not read(tmp_path, content, measure="smd").notes


def test_a_chosen_se_is_used_in_place_of_the_sd(tmp_path):
    content = "study,t,n,mean,sd,se\nS,A,100,3,9,0.5\nS,B,100,4,8,0.6\n"
    assert [arm.se for arm in read(tmp_path, content, measure="md", column={"se": "se"}).arms] == [0.5, 0.6]


@pytest.mark.parametrize(
    ("headers", "rows", "measure", "usual", "other"),
    [
        ("mean,sd,n,Statistic", "S,A,1,2,9,{0}\nS,B,2,2,9,{0}\nT,A,3,2,9,{1}\nT,B,4,2,9,{1}", "smd", "mean", "Median"),
        ("mean,sd,n,Spread", "S,A,1,2,9,{0}\nS,B,2,2,9,{0}\nT,A,3,2,9,{1}\nT,B,4,2,9,{1}", "md", "SD", "SEM"),
        ("mean,sd,n,Unit", "S,A,1,2,9,{0}\nS,B,2,2,9,{0}\nT,A,3,2,9,{1}\nT,B,4,2,9,{1}", "md", "kg", "lb"),
        ("r,PY,Units", "S,A,1,20,{0}\nS,B,2,21,{0}\nT,A,3,22,{1}\nT,B,4,23,{1}", "irr", "years", "months"),
        ("control,effect,se,Type", "S,A,B,0.5,0.1,{0}\nT,A,B,0.7,0.2,{1}", "hr", "HR", "Odds ratio"),
    ],
)
def test_a_column_that_says_that_some_numbers_are_others(tmp_path, headers, rows, measure, usual, other):
    content = f"study,treatment,{headers}\n{rows.format(usual, other)}\n"
    message = refusal(tmp_path, content, measure=measure)
    assert f'"{other}"' in message
    assert list(read(tmp_path, content, measure=measure, where=f"{headers.split(',')[-1]}={usual}").studies) == ["S"]
    assert list(answered(tmp_path, content, "--confirm", measure=measure).studies) == ["S", "T"]


def test_a_comparisons_own_counts_are_not_an_arms(tmp_path):
    rows = "S,A,P,50,200,0.5,0.3\nS,B,P,60,210,0.6,0.3\nT,A,P,40,190,0.7,0.3\n"
    network = read(tmp_path, f"{CONTRASTS}events,N,HR,se\n{rows}")
    assert (network.measure, len(network.arms)) == ("hr", 5)


@pytest.mark.parametrize("baseline", [",,", "1,,", "1.00,1.00,1.00", "Ref,,"])
def test_ways_to_write_the_baseline_arm(tmp_path, baseline):
    network = read(tmp_path, f"study,t,HR,lower,upper\nS,A,0.5,0.25,1\nS,P,{baseline}\n")
    assert pairs_read(network)["S", "A", "P", "estimate"] == pytest.approx(-math.log(2))


def test_an_interval_is_believed_before_an_se(tmp_path):
    network = read(tmp_path, f"{CONTRASTS}HR,lower,upper,se\nS,A,B,0.50,0.25,1.00,0.19\n")
    assert pairs_read(network)["S", "A", "B", "se"] == pytest.approx(math.log(2) / Z)
    assert "disagree in line 2" in notes(network, "warning")


@pytest.mark.parametrize("rows", ["S,1,2,-1,0.1\nT,1,3,-2,0.1\n", "S,Placebo,2,-1,0.1\n"])
def test_a_comparator_in_the_first_column_is_asked_about(tmp_path, rows):
    content = f"study,t1,t2,MD,se\n{rows}"
    for answer, lower in (("treatment=t2", True), ("treatment=t1", False)):
        arms = answered(tmp_path, content, answer).studies["S"]
        assert (min(arms, key=lambda arm: arm.mean).treatment == "2") == lower


def test_counts_are_read_before_contrasts(tmp_path):
    content = "studlab,treat1,treat2,TE,seTE,event1,n1,event2,n2\nS,A,B,-0.55,0.76,3,50,5,50\n"
    assert read(tmp_path, content, measure="log-rr").plain_form()[1:] == [("S", "A", 3, 50), ("S", "B", 5, 50)]


def catalogue(path):
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    assert rows
    return rows


def test_files_as_other_tools_write_them(shared):
    folder = shared / "data" / "outcomes"
    networks = {}
    for row in catalogue(folder / "as-written" / "expected.csv"):
        network = read_network(
            folder / "as-written" / row["file"], make_settings({"measure": row["options"].split()[1]})
        )
        assert (len(network.studies), len(network.treatments)) == (int(row["studies"]), int(row["treatments"]))
        networks[row["file"]] = network

    def magnitudes(network):  # the files name and order their trials and treatments differently
        return sorted(map(abs, pairs_read(network).values()))

    parkinson = magnitudes(read_network(EXAMPLES / "parkinson.csv", make_settings({"measure": "md"})))
    for name in ("netmeta-means-wide.csv", "gemtc-differences.csv", "nice-means.txt", "nice-differences.txt"):
        assert magnitudes(networks[name]) == pytest.approx(parkinson, abs=0.002), name
    for name, plain in (("netmeta-contrasts.csv", "senn2013-contrasts.csv"), ("metadat-means.csv", "senn2013.csv")):
        assert pairs_read(networks[name]) == pairs_read(read_network(folder / plain, make_settings({"measure": "md"})))
    rates = read_network(EXAMPLES / "atrial-fibrillation.csv", make_settings({}))
    assert networks["multinma-rates.csv"].tallies == rates.tallies


@pytest.mark.slow
def test_unedited_workbooks_of_nmadb(shared):
    folder = shared / "data" / "nmadb"
    refused = {}
    for row in catalogue(folder / "expected.csv"):
        try:
            settings = make_settings({"sheet": row["sheet"] or None, "measure": row["measure"]})
            network = read_network(folder / row["file"], settings)
        except InputError as error:
            refused[row["file"]] = str(error)
            continue
        found = [len(network.studies), len(network.treatments), network.tallies.get("patient", "")]
        assert list(map(str, found)) == [row[key] for key in ("studies", "treatments", "patients")], row["file"]
    assert len(refused) <= 11
    assert all(message.startswith("Which way round") for message in refused.values())
