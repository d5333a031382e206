"""Without --out, a run replaces an earlier report of the same file, outcome, measure and selection, and no other."""

import lzma
from pathlib import Path

import msgspec
import pytest
from example_results import EXAMPLES, FROZEN

from nmareport.analysis import make_plan
from nmareport.cli.default_folder import default_folder, record_origin
from nmareport.settings import make_settings

HEADER = "study,treatment,events,total\n"
DEATHS = HEADER + "S1,A,10,100\nS1,B,15,100\nS2,A,3,50\nS2,B,6,50\nS3,A,7,80\nS3,B,9,80\n"
BLEEDS = HEADER + "S1,A,4,100\nS1,B,2,100\nS2,A,3,50\nS2,B,1,50\nS3,A,12,80\nS3,B,5,80\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def folder_for(text, file="data.csv", **settings):
    """As if it had been analysed."""
    (data := Path(file)).parent.mkdir(exist_ok=True)
    data.write_bytes(text.encode())
    plan = make_plan(data, make_settings(settings))
    (out := default_folder(data, plan)).mkdir(exist_ok=True)
    (out / "results.json").write_bytes(msgspec.json.encode({"settings": plan.settings, "network": plan.network}))
    record_origin(out, data, plan)
    return str(out)


def test_corrected_data_and_other_options_replace_the_report():
    assert folder_for(DEATHS) == "data-report"
    assert folder_for(DEATHS.replace("S1,A,10", "S1,A,11") + "S4,A,1,20\nS4,C,2,20\n") == "data-report"
    assert folder_for(DEATHS, threshold=0.8, rename={"A": "Aspirin"}) == "data-report"


@pytest.mark.parametrize(
    "selection", [{"exclude_study": "S3"}, {"exclude_treatment": "C"}, {"rename": {"C": "B"}, "merge_arms": True}]
)
def test_another_selection_keeps_a_folder_of_its_own(selection):
    text = DEATHS + "S4,A,1,20\nS4,C,2,20\n"
    runs = [folder_for(text, **settings) for settings in ({}, selection) * 2]
    assert runs == ["data-report", "data-2-report"] * 2


def test_another_file_with_rare_events_never_replaces_the_report():
    rare = HEADER + "".join(f"S{trial},{arm},0,100\n" for trial in range(1, 6) for arm in "AB")
    strokes, bleeds = rare + "S6,A,1,90\nS6,B,3,90\n", rare + "S6,A,2,90\nS6,B,1,90\n"
    runs = [(strokes, "strokes/data.csv"), (bleeds, "bleeds/data.csv"), (bleeds, "strokes/data.txt")]
    assert [folder_for(*run) for run in runs * 2] == ["data-report", "data-2-report", "data-3-report"] * 2


def test_a_file_saved_over_with_other_data_does_not_replace_the_report():
    assert [folder_for(DEATHS), folder_for(BLEEDS)] == ["data-report", "data-2-report"]


def test_each_measure_keeps_its_folder(caplog):
    assert [folder_for(DEATHS, measure=each) for each in ("or", "rr", "or", "rr")] == [
        "data-report",
        "data-rr-report",
    ] * 2
    assert "so this one goes to data-rr-report" in caplog.text


def test_files_of_one_name_keep_their_own_folders():
    runs = [(DEATHS, "deaths/data.csv"), (BLEEDS, "bleeds/data.csv")]
    first = [folder_for(*run) for run in runs]
    assert first == ["data-report", "data-2-report"]
    assert [folder_for(*run) for run in runs] == first


def test_outcomes_of_one_file_are_named_even_if_their_counts_agree():
    text = "study,treatment,Bleeding,Stroke / TIA,total\nS1,A,1,1,90\nS1,B,2,2,90\nS2,A,0,0,50\nS2,B,3,4,50\n"
    assert folder_for(text, outcome="bleeding") == "data-bleeding-report"
    assert folder_for(text, outcome="Stroke / TIA") == "data-stroke-tia-report"
    assert len({folder_for(text, column={"events": header}) for header in ("Bleeding", "Stroke / TIA")}) == 2


def test_a_subgroup_does_not_replace_the_whole():
    text = "study,treatment,events,total,rob\nS1,A,1,90,low\nS1,B,2,90,low\nS2,A,1,50,high\nS2,B,3,50,high\n"
    assert folder_for(text) != folder_for(text, where="rob=low")


@pytest.mark.parametrize(("measure", "folder"), [("or", "stroke-report"), ("rr", "stroke-rr-report")])
def test_a_report_of_the_first_release_is_recognised(measure, folder):
    Path("stroke-report").mkdir()
    Path("stroke-report/results.json").write_bytes(lzma.decompress((FROZEN / "0.1.0" / "stroke.json.xz").read_bytes()))
    assert folder_for((EXAMPLES / "stroke.csv").read_text(encoding="utf-8"), "stroke.csv", measure=measure) == folder
