"""`plan` writes review.toml, and every fault in it is refused before any fit."""

import tomllib
from pathlib import Path

import pytest
from review_files import DESIGN, command, counts, hazard_ratios, means, review_file, unreadable, workbook

import nmareport
from nmareport.reviews.prepare import prepare
from nmareport.reviews.protocol import REVIEW_VERSION, folder_of, read_protocol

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
    return prepare(read_protocol(file))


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
        "Pain": {"measure", "better", "outcome_type"},
        "Survival": {"events", "outcome_type"},
    }
    assert "rob (high|low|unclear)" in text
    assert command("review", out).stderr.count("is still blank") == 2 + 7


def test_plan_takes_several_files(tmp_path):
    counts().to_csv(tmp_path / "stroke.csv", index=False)
    counts(2).rename(columns={"events": "bleeding"}).to_csv(tmp_path / "bleeding.csv", index=False)
    out = tmp_path / "review.toml"
    assert command("plan", tmp_path / "stroke.csv", tmp_path / "bleeding.csv", "--out", out).exit_code == 0
    out.write_text("\n".join(line for line in out.read_text("utf-8").splitlines() if '= ""' not in line), "utf-8")
    events = {key.outcome: plan.network.tallies["event"] for key, plan in plans_of(out).items()}
    assert events == {"stroke": counts().events.sum(), "bleeding": counts(2).events.sum()}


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
        (PAIN + PAIN, "would share a folder"),
        (PAIN + VARIANT, "changes nothing"),
        (PAIN + VARIANT + 'measure = "smd"', 'Variant "Low", for "Survival": --measure smd'),
        (PAIN + VARIANT + 'reference = "A"', "cannot differ from the main analysis"),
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


@pytest.mark.parametrize(
    ("name", "folder"),
    [("Pain: 0/10?", "Pain-0-10"), ("../..", "outcome"), ("Tables", "Tables-outcome"), ("nul", "nul-outcome")],
)
def test_any_name_gives_a_folder_of_its_own(name, folder):
    assert folder_of(name) == folder


@pytest.mark.parametrize("version", range(1, REVIEW_VERSION + 1))
def test_a_stored_review_means_what_it_did(version):
    """The files in stored/ are never regenerated."""
    protocol = read_protocol(Path(__file__).parent / "stored" / "review" / str(version) / "review.toml")
    plans = prepare(protocol)
    assert protocol.settings.title == "Stored title"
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
