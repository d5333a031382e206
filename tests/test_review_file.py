"""`plan` writes review.toml, and every fault in it is refused before any fit."""

import re
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from networks import EXAMPLES
from review_files import DESIGN, command, counts, hazard_ratios, means, review_file, unreadable, workbook

import nmareport
from nmareport.cli import asking, main
from nmareport.reading.read import read_network
from nmareport.reviews.draft import draft_text, survey
from nmareport.reviews.prepare import check_review
from nmareport.reviews.protocol import REVIEW_VERSION, folder_of, read_protocol
from nmareport.settings import DESCRIPTIONS, make_settings

PAIN = '[[outcomes]]\noutcome = "Pain"\nmeasure = "md"\n'
SURVIVAL = '[[outcomes]]\noutcome = "Survival"\n'
VARIANT = '[[variants]]\nname = "Low"\n'


@pytest.fixture
def written(tmp_path):
    return lambda text, **sheets: review_file(tmp_path, text, **{"Pain": means(), "Survival": hazard_ratios()} | sheets)


@pytest.fixture
def refusal(written, empty_cache, tmp_path):
    def message(text, **sheets):
        done = command("review", written(text, **sheets), "--out", tmp_path / "out")
        assert done.exit_code == 2, done.output
        assert not empty_cache.exists()
        assert not (tmp_path / "out").exists()
        return done.stderr

    return message


def plans_of(file):
    checked = check_review(file)
    assert not checked.refusal, checked.refusal
    return checked.plans


def test_plan_has_an_entry_for_each_outcome_with_the_choices_that_suit_it(tmp_path):
    workbook(tmp_path / "extraction.xlsx", Stroke=counts(), Pain=means(), Survival=hazard_ratios())
    out = tmp_path / "protocol" / "review.toml"
    assert command("plan", tmp_path / "extraction.xlsx", "--out", out).exit_code == 0
    text = out.read_text("utf-8")
    draft = tomllib.loads(text)
    assert (draft["review_version"], draft["data"]) == (REVIEW_VERSION, "../extraction.xlsx")
    blanks = {each["outcome"]: {key for key, value in each.items() if not value} for each in draft["outcomes"]}
    assert blanks == {
        "Stroke": {"events", "outcome_type"},
        "Pain": {"measure", "better", "outcome_type", "area"},
        "Survival": {"events", "outcome_type"},
    }
    assert "rob (high|low|unclear)" in text
    assert command("review", out).stderr.count("is still blank") == 2 + 8


def test_plan_takes_several_files(tmp_path):
    counts().to_csv(tmp_path / "stroke.csv", index=False)
    counts(2).rename(columns={"events": "bleeding"}).to_csv(tmp_path / "bleeding.csv", index=False)
    out = tmp_path / "review.toml"
    assert command("plan", tmp_path / "stroke.csv", tmp_path / "bleeding.csv", "--out", out).exit_code == 0
    events = {key.outcome: plan.network.tallies["event"] for key, plan in plans_of(without_blanks(out)).items()}
    assert events == {"stroke": counts().events.sum(), "bleeding": counts(2).events.sum()}


def without_blanks(file):
    file.write_text("\n".join(line for line in file.read_text("utf-8").splitlines() if '= ""' not in line), "utf-8")
    return file


def test_plan_writes_only_names_that_review_accepts(tmp_path):
    workbook(tmp_path / "cells.xlsx", **{"CD4+": counts(), "CD4-": counts(2)})
    for folder in ("one", "two"):
        (tmp_path / folder).mkdir()
        counts(len(folder) + ord(folder[0])).to_csv(tmp_path / folder / "data.csv", index=False)
    files = [tmp_path / name for name in ("cells.xlsx", "one/data.csv", "two/data.csv")]
    assert command("plan", *files, "--out", tmp_path / "review.toml").exit_code == 0
    checked = check_review(without_blanks(tmp_path / "review.toml"))
    assert checked.refusal is None
    assert checked.protocol.folders == {"CD4+": "CD4", "CD4-": "CD4-2", "data": "data", "data (2)": "data-2"}


def test_every_setting_that_plan_offers_works_as_it_is_written(tmp_path):
    out = tmp_path / "review.toml"
    assert command("plan", EXAMPLES / "invented.csv", "--out", out).exit_code == 0
    text = out.read_text("utf-8").replace('outcome_type = ""', 'outcome_type = "mortality"')
    assert DESCRIPTIONS["outcome_type"].about.help in text
    out.write_text(re.sub(r"^# (?=\w+ = |\[\[)", "", text, flags=re.MULTILINE), "utf-8")
    settings = plans_of(without_blanks(out))["invented", "main"].settings
    offered = (
        "threshold",
        "comparison_type",
        "baseline_risk",
        "rationale",
        "covariate",
        "risk_of_bias",
        "indirectness",
    )
    assert [key for key in offered if not getattr(settings, key)] == []


DOUBTFUL = "study,arm A,arm B,HR,lower,upper\nOrm,Alvo,Chemotherapy,0.6,0.4,0.9\nPike,Alvo,Chemotherapy,0.7,0.5,0.98\n"


def effects_in(file):
    (plan,) = plans_of(without_blanks(file)).values()
    return plan.network.plain_form()


@pytest.mark.parametrize("answer", [1, 2])
def test_plan_saves_the_answer_that_is_typed_or_offers_it_in_the_file(answer, monkeypatch, tmp_path):
    (data := tmp_path / "survival.csv").write_text(DOUBTFUL)
    with pytest.raises(nmareport.InputError) as refused:
        nmareport.check(data)
    choice = refused.value.questions[0].choices[answer - 1]
    expected = read_network(data, make_settings(choice.settings)).plain_form()

    assert "TO ANSWER" in command("plan", data, "--out", tmp_path / "script.toml").stdout
    assert check_review(tmp_path / "script.toml").questions["survival", "main"] == list(refused.value.questions)
    before, label, after = (tmp_path / "script.toml").read_text("utf-8").partition(choice.label[:60])
    after = re.sub(r"^# (?=\w+ = )", "", after, count=len(choice.settings), flags=re.MULTILINE)
    (tmp_path / "script.toml").write_text(before + label + after, "utf-8")
    assert effects_in(tmp_path / "script.toml") == expected

    monkeypatch.setattr(asking, "is_interactive", lambda: True)
    done = CliRunner().invoke(main, ["plan", str(data), "--out", str(tmp_path / "asked.toml")], input=f"{answer}\n")
    assert choice.label in done.output
    assert "TO ANSWER" not in (tmp_path / "asked.toml").read_text("utf-8")
    assert effects_in(tmp_path / "asked.toml") == expected


def test_plan_asks_a_question_once_for_all_outcomes_and_can_leave_it_open(tmp_path):
    table = counts().assign(bleeds=counts(2).events).rename(columns={"events": "deaths"})
    table.loc[table.study == "Trial 8", "treatment"] = ["C", "D"]  # which leaves C and D with no link to the rest
    table.to_csv(data := tmp_path / "data.csv", index=False)
    asked = []
    found = survey([data], ask=lambda question: asked.append(question) or question.choices[0].settings)
    assert (len(asked), [len(each.network.treatments) for each in found]) == (1, [3, 3])

    left_open = survey([data], ask=lambda question: question.choices[-1].settings)
    assert draft_text(left_open, {}, tmp_path / "review.toml").count("TO ANSWER") == 2


def test_the_path_of_a_table_of_trials_starts_from_the_folder_of_the_review(monkeypatch, tmp_path):
    for folder, level in (("data", "high"), ("review", "low"), ("elsewhere", "high")):
        (tmp_path / folder).mkdir()
        pd.DataFrame({"study": means().study.unique(), "Overall": level}).to_csv(
            tmp_path / folder / "rob.csv", index=False
        )
    means().drop(columns="rob").to_csv(tmp_path / "data" / "pain.csv", index=False)
    text = 'data = "../data/pain.csv"\ntrials = "rob.csv"\nrisk_of_bias = "Overall"\n[[outcomes]]\nmeasure = "md"'
    (tmp_path / "review" / "review.toml").write_text(text)
    monkeypatch.chdir(tmp_path / "elsewhere")
    plan = plans_of(Path("../review/review.toml"))["pain", "main"]
    assert set(plan.network.risk_of_bias.levels.values()) == {1}
    assert plan.settings.trials == "../review/rob.csv"  # as `analyze` finds it, beside the data


def test_plan_never_replaces_a_file(written):
    file = written(PAIN)
    before = file.read_bytes()
    done = command("plan", file.with_name("extraction.xlsx"), "--out", file)
    assert (done.exit_code, file.read_bytes()) == (2, before)
    assert "never replaced" in done.stderr


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ('referense = "A"\n' + PAIN, "reference"),
        (PAIN + 'beter = "lower"', "better"),
        (PAIN + 'better = "lowr"', "lower"),
        (PAIN.replace("Pain", "Pian"), "Pain"),
        (PAIN + 'data = "extracton.xlsx"', "extraction.xlsx"),
        (PAIN + 'reference = "Plcebo"', "Placebo"),
        (PAIN + 'key = "A vs Placbo"', "Placebo"),
        (PAIN + 'column.mean = "maen"', "mean"),
        (PAIN + 'column.maen = "mean"', "mean"),
        (PAIN + 'primary = "cb-hn1"', "cb-hn-1"),
        (PAIN + 'where = "robb=low"', "rob"),
        (PAIN + VARIANT + 'were = "rob=low"', "where"),
        (PAIN + VARIANT + 'where = "rob=lwo"', "low"),
        (PAIN + VARIANT + 'where = "rob!=hihg"', "high"),
        (PAIN + VARIANT + 'exclude_study = "Trail 10"', "Trial 10"),
        (PAIN + VARIANT + 'where = "rob=low"\noutcomes = ["Pian"]', "Pain"),
    ],
)
def test_a_misspelling_is_refused_with_the_nearest_name(text, nearest, refusal):
    assert f'Did you mean "{nearest}"' in refusal(f"{text}\n{SURVIVAL}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[outcomes]]\noutcome = "Pain"', "on the same scale"),
        (PAIN + 'events = "bad"', "--better higher or lower"),
        (PAIN + PAIN, "Another outcome has that name"),
        (PAIN + VARIANT, "changes nothing"),
        (PAIN + VARIANT + 'measure = "smd"', 'Variant "Low", for "Survival": --measure smd'),
        (PAIN + VARIANT + 'better = "lower"', "cannot differ from the main analysis"),
        (PAIN + 'trials = "robvis.csv"', "The path starts from the folder of review.toml"),
        (PAIN + '[[variants]]\nname = "Main"\nseed = 1', "That name is taken"),
        (PAIN + '[variants]\nname = "Low"', "double brackets"),
        (f"review_version = {REVIEW_VERSION + 1}\n", "newer nmareport"),
    ],
)
def test_a_choice_that_cannot_be_carried_out_is_refused(text, cause, refusal):
    assert cause in refusal(f"{text}\n{SURVIVAL}")


def test_every_fault_is_listed_at_once_and_once(refusal):
    text = f'titel = "T"\n{PAIN}reference = "Plcebo"\nkey = "A vs Bb"\n{SURVIVAL}events = "bda"\n'
    text += f'[[outcomes]]\noutcome = "Stroke"\n{VARIANT}where = ["rob=lwo", "yeer=2000"]'
    message = refusal(text, Stroke=unreadable())
    assert "has 6 faults" in message
    assert [message.count(word) for word in ("titel", "Plcebo", "Bb", "bda", "lwo", "yeer")] == [1] * 6
    assert "900" in message.partition("cannot be read as they stand")[2]


def test_a_review_with_nothing_readable_is_refused(refusal):
    assert "No outcome" in refusal('[[outcomes]]\noutcome = "Stroke"', Stroke=unreadable())


def test_python_raises_the_same_refusal(written):
    with pytest.raises(nmareport.InputError, match='Did you mean "better"'):
        nmareport.review(written(PAIN + 'beter = "lower"'))


def test_a_value_that_only_other_outcomes_have_is_no_misspelling(written):
    text = f'{PAIN}{SURVIVAL}{VARIANT}where = "rob=low|unclear"\n[[variants]]\nname = "Unclear"\nwhere = "rob=unclear"'
    plans = plans_of(written(text, Pain=means(design=[trial for trial in DESIGN if trial[2] != "unclear"])))
    assert len(plans["Pain", "Low"].network.studies) == 6
    assert "rob=unclear" in plans["Pain", "Low"].network.notes[-1].message
    assert "No row of this outcome" in str(plans["Pain", "Unclear"])
    assert list(plans["Survival", "Unclear"].network.studies) == ["Trial 7"]


def test_a_variant_adds_to_what_its_outcome_leaves_out(written):
    plans = plans_of(written(f'{PAIN}exclude_study = "Trial 1"\n{VARIANT}exclude_study = "Trial 2"'))
    assert set(plans["Pain", "Low"].network.studies) == {f"Trial {number}" for number in range(3, 11)}


@pytest.mark.parametrize("version", [1, 2])
def test_a_variant_can_use_other_rows(version, written):
    visits = pd.concat([means(1).assign(visit="early"), means(2).assign(visit="late")])
    text = f'review_version = {version}\n[[outcomes]]\nsheet = "Pain"\nmeasure = "md"\nwhere = "visit=early"\n'
    text += f'{VARIANT}where = "visit=late"'
    plans = plans_of(written(text, Pain=visits))
    read = {key.variant: [arm.mean for arm in plan.network.arms] for key, plan in plans.items()}
    assert read == {"main": means(1)["mean"].tolist(), "Low": means(2)["mean"].tolist()}


@pytest.mark.parametrize(("version", "trials"), [(1, 6), (2, 7)])
def test_only_from_version_2_can_a_variant_take_back_rows(version, trials, written):
    text = f'review_version = {version}\n{PAIN}exclude_treatment = ["C", "D"]\nwhere = "rob=low"\n'
    plans = plans_of(written(f'{text}{VARIANT}where = "rob=low|unclear"'))
    assert [len(plan.network.studies) for plan in plans.values()] == [6, trials]


def test_a_variant_can_use_another_file_or_sheet(written, tmp_path):
    means(2).to_csv(tmp_path / "late.csv", index=False)
    text = f'[[outcomes]]\nsheet = "Pain"\nmeasure = "md"\n{VARIANT}data = "late.csv"\n'
    plans = plans_of(written(text + '[[variants]]\nname = "Later"\nsheet = "Later"', Later=means(3)))
    assert [[arm.mean for arm in plan.network.arms] for plan in plans.values()] == [
        means(seed)["mean"].tolist() for seed in (1, 2, 3)
    ]


def test_a_variant_never_gives_two_outcomes_the_same_data(refusal, tmp_path):
    means(2).to_csv(tmp_path / "late.csv", index=False)
    outcomes = "".join(f'[[outcomes]]\nsheet = "{name}"\nmeasure = "md"\n' for name in ("Pain", "Sleep"))
    assert "reads the same data for both" in refusal(f'{outcomes}{VARIANT}data = "late.csv"', Sleep=means(3))


@pytest.mark.parametrize(
    ("name", "folder"),
    [("Pain: 0/10?", "Pain-0-10"), ("../..", "outcome"), ("Tables", "Tables-outcome"), ("nul", "nul-outcome")],
)
def test_any_name_gives_a_folder_of_its_own(name, folder):
    assert folder_of(name) == folder


def stored_plans(version):
    """The files in stored/ are never regenerated."""
    file = Path(__file__).parent / "stored" / "review" / str(version) / "review.toml"
    assert read_protocol(file).settings.title == "Stored title"
    return plans_of(file)


def test_a_stored_review_of_the_latest_version_means_what_it_did():
    plans = stored_plans(REVIEW_VERSION)
    low, every = (plans["Main", variant].network for variant in ("main", "All trials"))
    assert set(low.studies) < set(every.studies)
    assert [covariate.name for covariate in low.covariates] == ["setting"]
    assert (plans["Off-time", "main"].settings.unit, plans["Off-time", "main"].settings.area) == (
        "hours",
        "respiratory",
    )


def test_a_stored_review_of_version_1_means_what_it_did():
    plans = stored_plans(1)
    assert {key: (plan.scale.measure, plan.scale.better, len(plan.network.studies)) for key, plan in plans.items()} == {
        ("Response", "main"): ("log_rr", "more", 58),
        ("Response", "Since 1985"): ("log_rr", "more", 54),
        ("Off-time", "main"): ("md", "less", 7),
    }
    response = plans["Response", "main"]
    assert (response.keys, response.thresholds) == ((("SSRI", "TCA"),), (1, 0.8))
    assert (response.reference_treatment, response.settings.outcome_type) == ("Placebo", "subjective")
    assert any("too old" in note.message for note in response.network.notes)
    assert plans["Off-time", "main"].matrix.primary == "cb-u-5"
