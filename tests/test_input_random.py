"""Random networks are read back, and damaged files end in a network or a clear error."""

import io
import math
import random
import string
from collections import Counter

import pandas as pd
import pytest
from input_files import EXAMPLES, LAYOUTS, as_frame, as_text, as_workbook, example, ordered, per_arm, per_study, read

from nmareport.cli.describe import describe
from nmareport.errors import InputError
from nmareport.outcomes.binomial import CountArm as Arm

PIECES = [
    *',;\t"\n\r #.-\0\x1b',
    "NA",
    "END",
    "1e99",
    "9" * 5000,
    "Total",
    "é",
    "²",
    "٣",
    "\ufeff",
    "n",
    "t1",
    "study",
    "id",
]


def random_network(rng):
    def names(count):
        if rng.random() < 0.3:
            return [str(code) for code in range(1, count + 1)]
        letters = string.ascii_letters + "+/,;'éβ"
        return [f"{rng.choice('KLM')}{''.join(rng.choices(letters, k=5))} {n}x" for n in range(count)]

    treatments = names(rng.randint(2, 12))
    arms = []
    for position, study in enumerate(names(len(treatments) + rng.randint(-1, 6))):
        link = position % (len(treatments) - 1)
        for treatment in dict.fromkeys([*treatments[link : link + 2], *rng.sample(treatments, rng.randint(0, 2))]):
            total = rng.randint(1, 10 ** rng.randint(1, 5))
            arms.append(Arm(study, treatment, rng.choice([0, total, rng.randint(0, total)]), total))
    return arms


@pytest.mark.parametrize("networks", [5, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_networks_are_read_back(tmp_path, layout, networks):
    for seed in range(networks):
        rng = random.Random(seed)
        arms = random_network(rng)
        header, *rows = layout(arms)
        rng.shuffle(rows)
        order = rng.sample(range(len(header)), len(header))
        rows = [[row[index] for index in order] for row in (header, *rows)]
        text = as_text(rows, rng.choice(",;\t|"), rng.choice(["\n", "\r\n"]))
        content = (
            as_workbook(Data=rows) if seed % 10 == 0 else text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        )
        assert ordered(read(tmp_path, content).arms) == ordered(arms), seed


def samples():
    arms = example("copd")
    stata = io.BytesIO()
    as_frame(arms).to_stata(stata, version=118, time_stamp=pd.Timestamp("2020-01-01"))
    winbugs = as_text(per_study(arms, ("t[,{}]", "r[,{}]", "n[,{}]"), "NA"), "\t")
    texts = [winbugs, *(as_text(layout(arms)) for layout in LAYOUTS)]
    texts += [
        (EXAMPLES / f"{name}.csv").read_text("utf-8") for name in ("parkinson", "pancreas", "atrial-fibrillation")
    ]
    return [*(text.encode() for text in texts), as_workbook(Data=per_arm(arms)), stata.getvalue()]


def damaged(content, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content) + 1)
        piece = rng.choice([rng.choice(PIECES).encode(), rng.randbytes(1), b"", content[start // 2 : start]])
        content = content[:start] + piece + content[start + rng.choice([0, 1, len(piece), 20]) :]
    return content


@pytest.mark.slow
def test_damaged_files_give_a_sound_network_or_a_clear_error(tmp_path):
    rng = random.Random(1)
    outcomes = Counter()
    for content in samples() * 150:
        try:
            measure = "md" if b",sd," in content else "hr" if b",upper" in content else None
            network = read(tmp_path, damaged(content, rng), measure=measure, merge_arms=rng.random() < 0.5)
        except InputError as error:
            outcomes["refused"] += 1
            text = str(error)
        else:
            outcomes["read"] += 1
            text = describe(network)
            assert all(0 <= arm.events <= arm.total > 0 for arm in network.arms if isinstance(arm, Arm))
            assert all(0 < arm.se < math.inf for arm in network.arms if hasattr(arm, "se"))
            assert all(len({arm.treatment for arm in arms}) == len(arms) > 1 for arms in network.studies.values())
        assert 0 < len(text) < 20_000
        assert not set(text) & set("\x1b\0\r")
    assert min(outcomes["read"], outcomes["refused"]) > 50
