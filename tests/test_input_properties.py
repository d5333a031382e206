"""Whatever the headers say, the result is the right data or a question, and every choice leads on."""

import random

import pytest
from input_files import FAULTS, as_text, read

from nmareport.errors import InputError
from nmareport.reading.read import read_network
from nmareport.settings import make_settings

EVENTS = """Mortality; All-cause death; Death or MI; CV Death; Non-fatal MI; MI; Stroke; Major bleeding; Upper GI bleed
Lower respiratory infection; Low birth weight; High fever; Surgical site infection; Relapse at follow-up; Dose reduction
Remission; Response; Non-response; Not responders; Event-free; No events; Withdrawal due to adverse events; Dropouts
Treatment failure; Treatment success; Disease control; Rate control; Sinus rhythm; Pain-free at 2 h; ACR50; PASI 75
Live birth; Clinical cure; Readmission within 30 days; ICU admission; Need for rescue medication; Side effects; Falls
Study withdrawal; Drug discontinuation; Weight gain over 7%; Median nerve injury; Mean arterial pressure below 65
Abstinent
Hospitalisation; Hypoglycaemia; Size reduction; Exposure to blood products; Conversion to open surgery
Age-related cataract
Time to cure under 7 days; Sex dysfunction; Class III bleeding; Total occlusion; Complete response
Number healed; Deaths
Responders; Cases; Events; r; d; AE; SAE; ORR; DCR; VTE; OS events; n with nausea; Rechute; Todesfälle; 有效"""
MEANS = """HbA1c; Pain at rest; Weight; BMI change; HAM-D; 6-minute walk; FEV1; Systolic BP; Length of stay; Off-time
Time to recovery; Quality of life; Low back pain; High-density lipoprotein; Upper limb function; Total cholesterol
Response time; Number of attacks; Effect on sleep; Duration of ventilation; Opioid dose
Gestational age; Week 12; Final"""
SIZES = ["N", "n", "Total", "Patients", "Number randomised", "Analysed", "Group size", "Effectif", "N (mITT)"]
DECOYS = {
    "baseline": [("Baseline mean", "Baseline SD"), ("Pre mean", "Pre SD"), ("Entry score", "Entry SD"), ("M0", "S0")],
    "dose": [("Dose",), ("Dose (mg)",), ("mg/day",), ("Strength",), ("x",)],
    "age": [("Age",), ("Mean age", "SD age"), ("Age", "SD"), ("Alter",)],
    "trial's size": [("N",), ("Total N",), ("Study size",), ("Enrolled",), ("Gesamt",)],
}


def names(text):
    return [name.strip() for line in text.splitlines() for name in line.split(";")]


def random_sheet(rng):
    """Return the rows, and the numbers of each arm that a right reading gives."""
    arms = [
        (f"Trial {s}", t) for s in range(rng.randint(3, 6)) for t in ["P", *rng.sample("ABC", rng.choice([1, 1, 2]))]
    ]
    base = {study: rng.randint(40, 300) for study, _ in arms}
    sizes = [base[study] + rng.randint(0, 9) for study, _ in arms]

    def decimals(low, high):
        return [round(rng.uniform(low, high), 1) for _ in arms]

    if rng.random() < 0.5:
        numbers = [[rng.randint(1, size // 2) for size in sizes]]
        headers = [rng.choice(names(EVENTS))]
    else:
        name, numbers = rng.choice(names(MEANS)), [decimals(10, 20), decimals(3, 6)]
        forms = [("{} mean", "{} SD"), ("Mean {}", "SD"), ("{}", "SD"), ("{}", "±"), ("Mean", "SD"), ("{}_m", "{}_sd")]
        headers = [form.format(name) for form in rng.choice(forms)]
    groups = [list(zip(headers, numbers, strict=True)), [(rng.choice(SIZES), sizes)]]
    whole = [sum(size for size, arm in zip(sizes, arms, strict=True) if arm[0] == study) for study, _ in arms]
    decoys = {
        "baseline": [decimals(20, 25), decimals(3, 6)],
        "dose": [[{"P": 0, "A": 5, "B": 10, "C": 20}[treatment] for _, treatment in arms]],
        "age": [decimals(40, 70), decimals(8, 12)],
        "trial's size": [whole],
    }
    for kind in rng.sample(sorted(DECOYS), rng.randint(0, 4)):
        groups.append(list(zip(rng.choice(DECOYS[kind]), decoys[kind], strict=False)))
    rng.shuffle(groups)
    columns = [column for group in groups for column in group]
    rows = [["Study", "Treatment", *(header for header, _ in columns)]]
    rows += [[*arm, *(cells[position] for _, cells in columns)] for position, arm in enumerate(arms)]
    return rows, list(zip(*numbers, sizes, strict=True))


def numbers_of(network):
    return [
        (a.events, a.total) if hasattr(a, "events") else (a.mean, round(a.sd or 0, 6), a.total) for a in network.arms
    ]


def readings(attempt, settings):
    """Yield the data that each way of answering ends in. A way that ends in a plain refusal fails the test."""
    try:
        yield attempt(settings)
    except InputError as error:
        assert error.questions, (settings, str(error))
        for choice in error.questions[0].choices:
            assert settings | choice.settings != settings
            yield from readings(attempt, settings | choice.settings)


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 800), marks=pytest.mark.slow)])
def test_a_sheet_gives_the_right_data_or_a_question(tmp_path, seeds):
    unasked = 0
    for seed in seeds:
        rows, right = random_sheet(random.Random(seed))
        try:
            network = read(tmp_path, as_text(rows), measure="md" if len(right[0]) == 3 else None)
        except InputError as error:
            assert error.questions, (seed, rows[0], str(error))
        else:
            unasked += 1
            assert numbers_of(network) == right, (seed, rows[0])
    assert unasked > 0


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 40), marks=pytest.mark.slow)])
def test_every_choice_leads_on_and_some_lead_to_the_right_data(tmp_path, seeds):
    for seed in seeds:
        rows, right = random_sheet(random.Random(seed))
        (path := tmp_path / "data.csv").write_text(as_text(rows), encoding="utf-8")
        start = {"measure": "md" if len(right[0]) == 3 else "or"}
        found = readings(lambda settings, path=path: read_network(path, make_settings(settings)), start)
        assert right in list(map(numbers_of, found)), (seed, rows[0])


@pytest.mark.slow
def test_every_choice_for_the_faulty_files_leads_on():
    asked = 0
    for path in sorted(FAULTS.iterdir()):
        try:
            read_network(path, make_settings({}))
        except InputError as error:
            if error.questions:
                asked += 1
                assert list(readings(lambda settings, path=path: read_network(path, make_settings(settings)), {}))
    assert asked > 30
