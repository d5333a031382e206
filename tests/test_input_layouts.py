"""Each layout and kind of file gives the same arms."""

import csv
import hashlib
import io
import re
import zipfile
from itertools import pairwise

import pytest
from input_files import (
    EXAMPLES,
    FAULTS,
    HEADER,
    LAYOUTS,
    answered,
    as_frame,
    as_text,
    as_workbook,
    example,
    notes,
    ordered,
    per_arm,
    per_comparison,
    per_study,
    read,
    refusal,
)

from nmareport.errors import InputError
from nmareport.outcomes.binomial import CountArm as Arm
from nmareport.reading.read import read_network
from nmareport.settings import Settings, make_settings

STROKE = example("stroke")
PAIR = [Arm("S", "A", 1, 10), Arm("S", "B", 2, 20)]


def test_files_of_other_tools(shared):
    folder = shared / "data" / "layouts"
    with (folder / "expected.csv").open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file))
    assert expected
    for row in expected:
        if not row["studies"]:
            with pytest.raises(InputError, match="continuous outcome"):
                read_network(folder / row["file"], Settings())
            continue
        network = read_network(folder / row["file"], Settings())
        found = [len(network.studies), len(network.arms), len(network.treatments), *reversed(network.tallies.values())]
        assert found == [int(row[key]) for key in ("studies", "arms", "treatments", "events", "patients")], row["file"]


@pytest.mark.slow
def test_published_networks(shared):
    with (shared / "data" / "corpus-index.csv").open(encoding="utf-8") as file:
        index = list(csv.DictReader(file))
    refused, warned = {}, {}
    for row in index:
        try:
            network = read_network(shared / "data" / "corpus" / f"{row['name']}.csv", Settings())
        except InputError as error:
            refused[row["name"]] = str(error)
            continue
        found = [len(network.studies), len(network.treatments), network.tallies["patient"]]
        assert found == [int(row[key]) for key in ("studies", "treatments", "patients")], row["name"]
        warned[row["name"]] = notes(network, "warning")
    assert list(refused) == ["lam2007"]
    assert "disconnected" in refused["lam2007"]
    assert "double count" in warned["biondizoccai2013"]


@pytest.mark.parametrize("name", ["copd", "smoking", "stroke", "transplant"])
def test_examples_are_read_without_remark(name):
    path = EXAMPLES / f"{name}.csv"
    network = read_network(path, Settings())
    assert (list(network.arms), network.notes) == (example(name), ())
    assert (network.source.name, network.source.sha256) == (path.name, hashlib.sha256(path.read_bytes()).hexdigest())


def with_cells(rows, change):
    return [rows[0], *([change(cell) if isinstance(cell, int) else cell for cell in row] for row in rows[1:])]


SAVED_AS = {
    "csv": as_text,
    "semicolons": lambda rows: as_text(with_cells(rows, "{},0".format), ";"),
    "excel's unicode text": lambda rows: as_text(rows, "\t", "\r\n").encode("utf-16"),
    "byte-order mark": lambda rows: as_text(rows).encode("utf-8-sig"),
    "old mac": lambda rows: as_text(rows, line_end="\r"),
    "spaces": lambda rows: as_text([[cell if cell != "" else "NA" for cell in row] for row in rows], " "),
    "titles": lambda rows: as_text(
        [["Events and total patients by study and treatment"], [], *rows, [], ["Source: us"]]
    ),
    "empty rows": lambda rows: as_text([line for row in rows for line in (row, [""] * len(row))]),
    "stray spaces": lambda rows: as_text([[f" {cell}\xa0" for cell in row] for row in rows]),
    "extra columns": lambda rows: as_text([["", *rows[0], "dose"], *([n, *row, 5] for n, row in enumerate(rows[1:]))]),
    "thousands": lambda rows: as_text(with_cells(rows, "{:,}".format)),
    "thousands with spaces": lambda rows: as_text(with_cells(rows, lambda n: f"{n:_}".replace("_", "\u202f")), ";"),
    "decimals": lambda rows: as_text(with_cells(rows, "{:.3f}".format)),
    "xlsx": lambda rows: as_workbook(Data=[["Table 1"], [], *rows]),
}


@pytest.mark.parametrize("save", SAVED_AS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_however_saved(tmp_path, layout, save):
    assert ordered(read(tmp_path, SAVED_AS[save](layout(STROKE))).arms) == ordered(STROKE)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_headers_again_are_one_table_only_if_the_user_says_so(tmp_path, layout):
    rows = layout(STROKE)
    content = as_text([*rows[:9], rows[0], *rows[9:]])
    assert ordered(read(tmp_path, content, rename={"table 2": "table 1"}).arms) == ordered(STROKE)
    assert ordered(answered(tmp_path, content, "one outcome").arms) == ordered(STROKE)


@pytest.mark.parametrize(("layout", "unit"), [(per_arm, "arm"), (per_study, "study"), (per_comparison, "comparison")])
def test_layout_is_named(tmp_path, layout, unit):
    assert read(tmp_path, as_text(layout(STROKE))).source.layout == f"one row per {unit}"


@pytest.mark.parametrize(
    "headers",
    [
        "Study ID,Intervention,No. of events,No. of patients",
        "STUDY,TREATMENT,RESPONDERS,SAMPLESIZE",
        "trial_name,trt_name,n_events,n_total",
        "Name of study,Treatment arm,Events (n),Total (N)",
        "s.id,t.id,r,n",
        "Author (year),Drug,Number of patients with event,Number randomised",
        "id,Therapy,Deaths,Participants",
        "Study,Treatment,n,N",
        "Study (year),Medication,Deaths at 30 days,N¹",
        "s,t,e,n",
        "Trial,Agent,Deaths (No.),Patients (No.)",
        "study,trt,event_yes,n",
    ],
)
def test_kinds_of_header(tmp_path, headers):
    assert list(read(tmp_path, f"{headers}\nS,A,1,10\nS,B,2,20\n").arms) == PAIR


@pytest.mark.parametrize(
    "headers",
    [
        "t1,r1,n1,t2,r2,n2",
        "Arm 1,Arm 1 events,Arm 1 total,Arm 2,Arm 2 events,Arm 2 total",
        "Treatment 1,Treatment 1 events,Treatment 1 N,Treatment 2,Treatment 2 events,Treatment 2 N",
        "1_treatment,events_arm1,N (arm 1),2_treatment,events_arm2,N (arm 2)",
        "Treatment A,Events A,Total A,Treatment B,Events B,Total B",
        "Intervention,event.e,n.e,Comparator,event.c,n.c",
        "Intervention,Ee,Ne,Comparator,Ec,Nc",
        "Treatment,Events,Total,Treatment,Events,Total",
        "Intervention,Events,Total,Control,Events,Total",
        "Drug,n,N,Drug,n,N",
        "Arm 1,Events,Total,Arm 2,Events,Total",
        "Treatment,Treatment events,Treatment total,Control,Control events,Control total",
    ],
)
def test_kinds_of_header_with_several_arms(tmp_path, headers):
    assert list(read(tmp_path, f"study,{headers}\nS,A,1,10,B,2,20\n").arms) == PAIR


def test_stata_letters_name_the_treatments(tmp_path):
    rows = "S,AB,1,10,2,20,,\nT,BC,,,3,30,4,40\n"
    network = read(tmp_path, "study,design,dA,nA,dB,nB,dC,nC\n" + rows)
    assert read(tmp_path, "study,design,d_A,n_A,d_B,n_B,d_C,n_C\n" + rows).arms == network.arms
    assert list(network.arms) == [*PAIR, Arm("T", "B", 3, 30), Arm("T", "C", 4, 40)]


def test_two_treatments_named_by_the_headers(tmp_path):
    network = read(
        tmp_path, "Study,Year,Saline 0.9% events,Saline 0.9% N,Drug (high) events,Drug (high) N\nS,1999,1,20,2,10\n"
    )
    assert network.treatments == ("Saline 0.9%", "Drug (high)")


@pytest.mark.parametrize("gap", [" ", "\t", "\t\t", " \t "])
def test_winbugs(tmp_path, gap):
    lines = [
        "t[,1] r[,1] n[,1] t[,2] r[,2] n[,2] t[,3] r[,3] n[,3] na[]".replace(" ", gap),
        "1 5 50 2 6 60 NA NA NA 2 ".replace(" ", gap) + "#Smith 1999",
        "# " + "1 7 70 2 8 80 NA NA NA 2".replace(" ", gap),
        "1 1 10 2 2 20 10 3 30 3".replace(" ", gap),
        "END",
    ]
    network = read(tmp_path, "\n".join(["list(ns=2, nt=3)", *lines]))
    assert ordered(network.arms) == [
        *[("2", "1", 1, 10), ("2", "10", 3, 30), ("2", "2", 2, 20)],
        *[("Smith 1999", "1", 5, 50), ("Smith 1999", "2", 6, 60)],
    ]
    assert "line 4" in notes(network, "left-out")


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_file_with_value_labels(tmp_path, version):
    frame = as_frame(STROKE).astype({"treatment": "category", "events": float})
    frame.to_stata(tmp_path / "stroke.dta", version=version, write_index=False)
    assert list(read_network(tmp_path / "stroke.dta", Settings()).arms) == STROKE


def test_dataframe():
    frame = as_frame(STROKE)
    network = read_network(frame.set_index("study"), Settings())
    assert list(network.arms) == STROKE
    assert network.source.sha256 == read_network(frame.astype({"events": float}), Settings()).source.sha256
    frame.loc[7, "events"] = -1
    with pytest.raises(InputError, match="row 7 "):
        read_network(frame[2:], Settings())


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ("Héparine 100 µg", "Placébo")),
        ("cp1250", ("Łagodny lek", "Żadne")),
        ("cp932", ("アスピリン", "プラセボ")),
        ("cp1251", ("Аспирин", "Плацебо")),
        ("cp1253", ("Ασπιρίνη", "Εικονικό φάρμακο")),
        ("gbk", ("阿司匹林", "安慰剂")),
    ],
)
def test_legacy_encodings_are_asked_about(tmp_path, encoding, names):
    content = f"{HEADER}S,{names[0]},1,20\nS,{names[1]},2,10\n".encode(encoding)
    assert answered(tmp_path, content, max(names, key=len)).treatments == names


def test_legacy_marks_outside_the_names_need_no_question(tmp_path):
    content = "study,t,r,n,notes\nO’Brien,A,1,20,5 µg\nO’Brien,B,2,10,\n".encode("cp1252")
    assert list(read(tmp_path, content).studies) == ["O’Brien"]


@pytest.mark.parametrize("gap", ["", "NA", "-"])
def test_study_named_on_its_first_row_only(tmp_path, gap):
    rows = per_arm(STROKE)
    sparse = [rows[0], *([gap if row[0] == above[0] else row[0], *row[1:]] for above, row in pairwise(rows))]
    sums = ["", 99, sum(arm.events for arm in STROKE), sum(arm.total for arm in STROKE)]
    network = read(tmp_path, as_workbook(Data=[*sparse, sums]))
    assert list(network.arms) == STROKE
    assert "study above" in notes(network, "info")
    assert "row 46" in notes(network, "left-out")


def test_a_name_on_its_studys_middle_row_does_not_give_an_arm_to_the_study_above(tmp_path):
    content = f"{HEADER}S,A,1,10\n,B,2,20\n,,,\n,C,3,30\nT,A,4,40\n,B,5,50\n"
    assert [arm.study for arm in answered(tmp_path, content, "arm of T").arms] == list("SSTTT")


@pytest.mark.parametrize(
    "rows",
    [
        "S,A,1,10\n,B,2,20\n\nT,C,3,30\n,A,4,40\n\nU,B,5,50\n,C,6,60\n",
        "S,A,1,10\n\n,B,2,20\n\nT,C,3,30\n\n,A,4,40\n\nU,B,5,50\n\n,C,6,60\n",
        "S,A,1,10\n\n,B,2,20\nT,C,3,30\n,A,4,40\nU,B,5,50\n,C,6,60\n",
    ],
)
def test_empty_rows_do_not_stop_a_name_on_the_first_row(tmp_path, rows):
    studies = read(tmp_path, HEADER + rows).studies
    assert {name: {arm.events for arm in arms} for name, arms in studies.items()} == {
        "S": {1, 2},
        "T": {3, 4},
        "U": {5, 6},
    }


@pytest.mark.parametrize("sums", ["Total,,3,30", ",Total,3,30", "S,Total,3,30", "Total,A,1,10\nTotal,B,2,20"])
def test_totals_are_not_arms(tmp_path, sums):
    network = read(tmp_path, f"{HEADER}S,A,1,10\nS,B,2,20\n{sums}\n")
    assert list(network.arms) == PAIR
    assert " 4" in notes(network, "left-out")


def test_a_trial_can_be_called_total(tmp_path):
    content = f"{HEADER}S,A,1,10\nS,B,2,20\nTOTAL,A,5,90\nTOTAL,B,7,95\n"
    assert "TOTAL" in answered(tmp_path, content, "real study").studies


def test_sheets(tmp_path):
    two = as_workbook(Deaths=per_arm(PAIR), Strokes=per_arm(STROKE), Legend=[["A is aspirin"]])
    assert "--sheet Deaths\n  Strokes\n      --sheet Strokes" in refusal(tmp_path, two)
    network = read(tmp_path, two, sheet="strokes")
    assert (list(network.arms), network.source.sheet) == (STROKE, "Strokes")
    assert 'Did you mean "Deaths"' in refusal(tmp_path, two, sheet="Death")
    assert "Legend" in notes(read(tmp_path, as_workbook(Legend=[["A is aspirin"]], Data=per_arm(PAIR))), "info")


@pytest.mark.parametrize("name", ["marked.xls", "marked.ods"])
def test_other_workbooks_have_their_hidden_and_struck_rows_noticed(name):
    with pytest.raises(InputError, match=r'rows 6, 7, 8 and 9 \("S2" and "S3"\)'):
        read_network(FAULTS / name, make_settings({"measure": "md"}))
    network = read_network(FAULTS / name, make_settings({"measure": "md", "hidden_rows": "drop"}))
    assert network.plain_form()[1:] == [("007", "Aspirine é", 1.2345, 0.5, 16), ("007", "P", -2.0, 0.25, 16)]
    assert network.source.sheet == "Data"


def edited_sheet(workbook, old, new):
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as source, zipfile.ZipFile(content, "w") as target:
        assert re.search(old, source.read("xl/worksheets/sheet1.xml"))
        for name in source.namelist():
            target.writestr(name, re.sub(old, new, source.read(name)))
    return content.getvalue()


def test_formulas_need_their_saved_value(tmp_path):
    workbook = as_workbook(Data=[*per_arm(PAIR[:1]), ["S", "B", "=C2*2", 20]])
    assert "formula with no saved value" in refusal(tmp_path, workbook)
    calculated = edited_sheet(workbook, rb"</f><v ?/>|</f><v></v>", b"</f><v>2.0000000000000004</v>")
    assert list(read(tmp_path, calculated).arms) == PAIR


@pytest.mark.parametrize("declared", [b"A1:XFD1048576", b"A1:B2"])
def test_declared_size_of_a_sheet_is_ignored(tmp_path, declared):
    assert list(read(tmp_path, edited_sheet(as_workbook(Data=per_arm(PAIR)), b"A1:D3", declared)).arms) == PAIR
