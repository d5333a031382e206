"""What the page writes in review.toml, and that it loses no answer."""

import errno
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from page_server import PARKINSON, TWO_OUTCOMES, User, plan_in, review_in

from nmareport.cli import main
from nmareport.errors import Question, SheetCell
from nmareport.page.editing import merged
from nmareport.page.grid import around, column_letters
from nmareport.page.steps import plan
from nmareport.reading.overview import Grid, GridColumn
from nmareport.reviews.prepare import check_review

DEATH = {"events": "bad", "outcome_type": "mortality"}
BY_HAND = """\
# Agreed at the meeting in March.
data = "data.csv"  # the second extraction
reference = "Placebo"

[[outcomes]]
outcome = "Death"
name = "Death"
events = "bad"  # of course
outcome-type = "mortality"
exclude_study = [
  "Dunn 2012",  # retracted
]

# Asked for by the patients' panel.
[[outcomes]]
outcome = "Nausea"
name = "Nausea"
events = "bad"
outcome_type = "subjective"
"""


@pytest.fixture(autouse=True)
def toolchains(monkeypatch):
    """The toolchains that the page set about fetching."""
    started = []
    monkeypatch.setattr(plan, "Background", started.append)
    return started


@pytest.fixture
def user(tmp_path):
    """At the plan of the first of two outcomes."""
    return User(tmp_path).upload(TWO_OUTCOMES).get("plan")


@pytest.fixture
def by_hand(tmp_path):
    folder = review_in(tmp_path / "review", TWO_OUTCOMES)
    (folder / "review.toml").write_text(BY_HAND, "utf-8")
    return User(folder).get().get("plan")


def first(user):
    return plan_in(user.folder)["outcomes"][0]


def written(user):
    return (user.folder / "review.toml").read_text("utf-8")


def test_every_kind_of_field_reaches_the_analysis(user):
    user.go_on(
        **DEATH,
        measure="rr",
        reference="Placebo",
        key=["Alvo", "Brex", "", "Placebo"],
        threshold="0.8; 0.9",
        primary="cb-u-2",
        rationale="As registered",
        exclude_study=["Dunn 2012", ""],
        rename=["Brex", "Brexadol"],
        seed="7",
    )
    assert 'id="problem-key"' in user.page  # the comparison still has the former name
    user.go_on(key=["Alvo", "Brexadol"], reason=["Dunn 2012", "Retracted"])
    user.go_on(events="bad", outcome_type="")
    user.save({"add_variant": "", "variant": "Low risk"}, title="Alvo", covariate="year", risk_of_bias="rob")
    user.save({"go_on": "", "name": "Low risk only"}, where="rob=low", outcomes=["Nausea"])
    assert "Ready to run" in user.go_on().text

    checked = check_review(user.folder / "review.toml")
    death, nausea, variant = checked.plans.values()
    assert checked.faults == []
    assert (death.scale.name, death.scale.better, death.matrix.primary) == ("risk ratio", "less", "cb-u-2")
    assert (death.keys, death.settings.threshold, death.settings.seed) == ((("Alvo", "Brexadol"),), (0.8, 0.9), 7)
    assert (len(death.network.studies), death.settings.reason) == (3, {"Dunn 2012": "Retracted"})
    assert (nausea.settings.outcome_type, nausea.settings.title) == (None, "Alvo")
    assert nausea.network.risk_of_bias.levels["Birk 2004"] == 3 and nausea.network.covariates[0].name == "year"
    assert (list(checked.plans)[2], len(variant.network.studies)) == (("Nausea", "Low risk only"), 2)


def test_no_result_can_be_had_before_the_plan_is_set(user):
    for attempt in (user.go_on, lambda: user.get("run"), lambda: user.post("run"), lambda: user.get("report")):
        assert attempt().text.count("Answer this before the run") == 2
    assert not user.shelf.reviews[user.folder.name].run


@pytest.mark.parametrize(("typed", "cause"), [("1,25", "with a full stop"), ("-2", "is a ratio above 0")])
def test_a_wrong_value_is_kept_and_explained_beside_its_field(user, typed, cause):
    user.go_on(**DEATH, threshold=typed)
    assert cause in re.search(r'id="problem-threshold"[^>]*>([^<]*)', user.page)[1]
    assert f'value="{typed}' in user.page and "--threshold" not in user.page
    assert "Plan for Nausea" in user.go_on(threshold="1.25").text


def test_another_measure_drops_what_only_the_former_had_and_questions_the_threshold(tmp_path):
    user = User(review_in(tmp_path / "review", PARKINSON)).get().get("plan").save(unit="hours", threshold="1")
    assert "check that the smallest important effect still suits" in user.save(measure="smd").text
    assert "unit" not in first(user) and check_review(user.folder / "review.toml").plans


def test_a_screen_that_is_only_passed_through_changes_nothing(by_hand):
    by_hand.get("outcomes").go_on().go_on().go_on().go_on()
    assert "Ready to run" in by_hand.text
    assert written(by_hand) == BY_HAND


def test_comments_and_edits_by_hand_survive(by_hand):
    (by_hand.folder / "review.toml").write_text(BY_HAND + "seed = 5  # typed meanwhile\n", "utf-8")
    by_hand.save(events="good", outcome_type="subjective", exclude_study=["Dunn 2012", "Cole 2009"], threshold="2")
    assert re.findall("#.*", written(by_hand)) == [*re.findall("#.*", BY_HAND), "# typed meanwhile"]
    assert 'events = "good"  # of course\noutcome-type = "subjective"' in written(by_hand)
    assert "threshold = [2.0]\n\n# Asked for by the patients' panel.\n[[outcomes]]" in written(by_hand)
    assert first(by_hand)["exclude_study"] == ["Dunn 2012", "Cole 2009"]


def test_one_outcome_can_do_without_a_setting_from_the_top(by_hand):
    by_hand.save(reference="")
    death, nausea = check_review(by_hand.folder / "review.toml").plans.values()
    assert (death.settings.reference, nausea.settings.reference) == (None, "Placebo")


def test_an_outcome_that_is_unticked_keeps_its_plan_and_its_comments(by_hand):
    before, tick = first(by_hand), f"tick.{by_hand.get('outcomes').outcome_ids[0]}"
    by_hand.save(**{tick: []})
    assert [each["name"] for each in plan_in(by_hand.folder)["outcomes"]] == ["Nausea"]
    assert "# Asked for by the patients' panel.\n[[outcomes]]" in written(by_hand)
    by_hand.save(**{tick: "yes"})
    assert plan_in(by_hand.folder)["outcomes"][1] == before
    assert sorted(re.findall("#.*", written(by_hand))) == sorted(re.findall("#.*", BY_HAND))


def test_two_tabs_keep_each_others_answers(user):
    other = user.in_another_tab()
    user.save(events="bad", exclude_study="Dunn 2012", reference="Alvo")
    other.save(outcome_type="mortality", exclude_study="Cole 2009", reference="Placebo")
    assert first(user).items() >= {**DEATH, "exclude_study": ["Dunn 2012", "Cole 2009"], "reference": "Placebo"}.items()
    assert 'had set "Reference treatment" to "Alvo". Your answer here has replaced that.' in other.text


def test_a_tab_saves_to_its_own_outcome_whatever_another_did_to_the_list(user):
    nausea = user.go_on(**DEATH).in_another_tab()
    death_id, nausea_id = user.get("outcomes").outcome_ids
    user.save(**{f"tick.{death_id}": [], f"name.{nausea_id}": "Sickness"})
    nausea.save(events="bad")
    assert [(each["name"], each["events"]) for each in plan_in(user.folder)["outcomes"]] == [("Sickness", "bad")]
    user.save(**{f"tick.{nausea_id}": []})
    nausea.save(seed="3")
    user.get("outcomes").save(**{f"tick.{nausea_id}": "yes"})
    assert first(user)["seed"] == 3


def test_a_review_reopens_where_it_was_left(user, tmp_path):
    left = user.go_on(**DEATH).path
    assert User(user.folder).get().path == left
    assert User(tmp_path).get(f"{user.review}/").path == left


def test_the_page_takes_over_from_plan(tmp_path):
    (tmp_path / "data.csv").write_bytes(TWO_OUTCOMES)
    CliRunner().invoke(main, ["plan", str(tmp_path / "data.csv"), "--out", str(tmp_path / "review.toml")])
    comments = re.findall("#.*", (tmp_path / "review.toml").read_text("utf-8"))
    user = User(tmp_path).get().get("plan")
    user.go_on(**DEATH).go_on(events="bad", outcome_type="subjective").go_on()
    assert "Ready to run" in user.text
    assert re.findall("#.*", written(user)) == comments


def test_a_corrected_spreadsheet_keeps_the_answers_that_still_fit(user):
    user.save(**DEATH, reference="Placebo", key=["Alvo", "Placebo", "Brex", "Placebo"], exclude_study="Dunn 2012")
    user.save(reason=["Dunn 2012", "Retracted"])
    open_tab = user.in_another_tab()
    corrected = b"\n".join(row for row in TWO_OUTCOMES.replace(b"Brex", b"Brax").split(b"\n") if b"Dunn" not in row)
    user.upload(corrected, "final.csv", "data/upload", replaces="sheet.csv")
    assert 'except those that name "Dunn 2012" and "Brex"' in user.text
    open_tab.save(threshold="1.2")
    death = next(iter(check_review(user.folder / "review.toml").plans.values()))
    assert (death.network.source.name, death.keys, death.settings.reason) == ("final.csv", (("Alvo", "Placebo"),), {})
    assert (death.settings.events, death.settings.reference, death.settings.threshold) == ("bad", "Placebo", (1.2,))


def test_a_second_spreadsheet_adds_its_outcomes(user):
    user.upload(TWO_OUTCOMES.replace(b",6,", b",7,"), "later.csv", "data/upload")
    plans = check_review(user.folder / "review.toml").plans
    assert [each.outcome for each in plans] == ["Death", "Nausea", "later, Death", "later, Nausea"]
    user.post("data/remove", file="sheet.csv")
    assert {each.network.source.name for each in check_review(user.folder / "review.toml").plans.values()} == {
        "later.csv"
    }


def test_a_question_is_answered_and_the_answer_can_be_changed(tmp_path):
    user = User(tmp_path).upload(PARKINSON).get("questions")
    other = user.in_another_tab()
    assert "Every question is answered" in user.answer("tandardised").text
    assert "had already been settled" in other.answer("ean difference").text
    assert first(user)["measure"] == "smd"
    assert "A question about your sheet" in user.post("questions/undo", answer=user.value_of("answer")).text


def test_a_disconnected_network_is_met_with_a_question(tmp_path):
    sheet = TWO_OUTCOMES + b"Eyre 2015,Cura,Death,5,50,low,2015\nEyre 2015,Dolo,Death,4,50,low,2015\n"
    user = User(tmp_path).upload(sheet).get("outcomes")
    assert "If you tick it, a question about it comes next" in user.text
    assert "Eyre 2015" in user.go_on(**{f"tick.{user.outcome_ids[0]}": "yes"}).text
    assert "Death 4 trials of 3 treatments" in user.answer("Placebo").text


def test_a_question_shows_its_cells_however_wide_the_sheet():
    rows = {number: [f"{number}:{column}" for column in range(1, 41)] for number in range(1, 501)}
    columns = tuple(GridColumn(number, "", "Study" * (number == 2), ()) for number in range(1, 41))
    excerpt = around(Grid(None, rows, (1,), columns), Question("", (SheetCell(None, 400, 30),), ()))
    assert (excerpt.numbers, excerpt.column_numbers) == ([1, 398, 399, 400, 401, 402], [2, 30])
    assert excerpt.is_marked(400, 30) and not excerpt.is_marked(400, 2) and not excerpt.is_marked(399, 30)


def test_a_columns_role_can_be_changed(tmp_path):
    rows = [row for row in TWO_OUTCOMES.splitlines() if b"Nausea" not in row]
    sheet = b"\n".join(row + (b",completers" if row is rows[0] else b",70") for row in rows)
    user = User(tmp_path).upload(sheet)
    menu = re.search(r'name="role\.8".*?</select>', user.page, re.DOTALL)[0]
    user.post("data/roles", **{"role.8": re.search(r'value="(\w+)">Number of patients', menu)[1]})
    assert "560 patients" in user.get("outcomes").text


def test_a_full_disk_is_named_and_loses_nothing(user, monkeypatch):
    user.save(events="bad")
    before, form = written(user), user.in_another_tab()

    def fill_the_disk(file, text, **options):
        file.write_bytes(text.encode()[:20])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", fill_the_disk)
        assert "The disk is full" in user.save(outcome_type="mortality").text
        assert (user.get("outcomes").status, written(user)) == (200, before)
    assert first(form.save(outcome_type="mortality")).items() >= DEATH.items()


def test_a_slip_made_by_hand_is_shown_and_not_overwritten(by_hand):
    (by_hand.folder / "review.toml").write_text(broken := BY_HAND + "seed = = 3\n", "utf-8")
    assert "seed = = 3" in by_hand.save(events="good").text
    assert written(by_hand) == broken


def test_the_toolchain_is_fetched_during_planning_only_for_data_that_need_it(tmp_path, toolchains):
    assert "Plan for First" in User(review_in(tmp_path / "means", PARKINSON)).get().get("plan").text
    user = User(tmp_path).upload(TWO_OUTCOMES).get("outcomes")
    assert toolchains == []
    user.go_on()
    assert toolchains == ["toolchain"]


def test_a_long_sheet_is_shown_a_screen_at_a_time(tmp_path):
    rows = (f"Trial {n},{arm},{5 + n % 7},{50 + n}" for n in range(150) for arm in ("Placebo", "Alvo"))
    user = User(tmp_path).upload("\n".join(["study,treatment,events,total", *rows]).encode())
    seen = re.findall(r'<th scope="row">(\d+)', user.page)
    while later := re.search(r'href="([^"]*)">Later rows', user.page):
        seen += re.findall(r'<th scope="row">(\d+)', user.get(later[1].replace("&amp;", "&")).page)[1:]
    assert user.page.count("<tr") <= 102 and seen == [str(row) for row in range(1, 302)]
    assert list(map(column_letters, (1, 26, 27, 702, 703))) == ["A", "Z", "AA", "ZZ", "AAA"]


@pytest.mark.parametrize(
    ("current", "was", "new", "expected"),
    [
        ("theirs", "old", "old", "theirs"),
        ("theirs", "old", "mine", "mine"),
        (["a", "theirs"], ["a"], ["mine"], ["theirs", "mine"]),
        (["a"], ["a", "b"], ["b"], None),
        ({"a": 1, "theirs": 2}, {"a": 1}, {"mine": 3}, {"theirs": 2, "mine": 3}),
        (["theirs"], None, ["mine"], ["theirs", "mine"]),
    ],
)
def test_a_change_is_made_on_top_of_another(current, was, new, expected):
    assert merged(current, was, new) == expected
