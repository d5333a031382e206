"""Settings from Python, from options and from each version of settings.toml."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from input_files import HEADER

from nmareport.cli.check import check
from nmareport.errors import InputError
from nmareport.settings import SETTINGS_VERSION, Settings, combined, make_settings, read_config, to_toml

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("version", range(1, SETTINGS_VERSION + 1))
def test_each_version_opens_whole_and_is_written_as_the_latest(version):
    path = STORED / str(version) / "settings.toml"
    stored = tomllib.loads(path.read_text(encoding="utf-8"))
    assert stored["settings_version"] == version
    written = tomllib.loads(to_toml(make_settings(read_config(path))))
    assert {key: written[key] for key in stored} == stored | {"settings_version": SETTINGS_VERSION}


def test_what_version_1_lacks_has_its_default():
    settings = make_settings(read_config(STORED / "1" / "settings.toml"))
    assert (settings.measure, settings.where, settings.rename, settings.hidden_rows) == (None, (), {}, None)


@pytest.mark.parametrize(
    ("version", "cause"),
    [(SETTINGS_VERSION + 1, "newer nmareport"), (0, "no nmareport writes"), ('"1"', "no nmareport")],
)
def test_other_versions(tmp_path, version, cause):
    (tmp_path / "settings.toml").write_text(f"settings_version = {version}", encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_config(tmp_path / "settings.toml")


def test_numpy_values():
    given = {"seed": np.int64(7), "threshold": np.array([0.5, 0.75]), "effect_prior_sd": np.float32(2)}
    given |= {
        "merge_arms": np.True_,
        "exclude_study": [np.int64(3)],
        "reference": np.str_("A"),
        "baseline_risk": np.float64(0.25),
    }
    assert make_settings(given) == Settings(
        seed=7,
        threshold=(0.5, 0.75),
        effect_prior_sd=2.0,
        merge_arms=True,
        exclude_study=("3",),
        reference="A",
        baseline_risk=(0.25,),
    )


def test_options_add_to_what_a_config_leaves_out(tmp_path):
    data, config = tmp_path / "data.csv", tmp_path / "settings.toml"
    rows = "".join(f"{study},A,{n},50\n{study},B,9,{60 + n}\n" for n, study in enumerate("STU"))
    data.write_text(HEADER + rows, encoding="utf-8")
    config.write_text(to_toml(make_settings({"exclude_study": "S", "rename": {"A": "Aspirin"}})), encoding="utf-8")
    options = ["--config", str(config), "--exclude-study", "T", "--rename", "B=Placebo", "--csv"]
    assert CliRunner().invoke(check, [str(data), *options]).stdout.endswith(f"{HEADER}U,Aspirin,2,50\nU,Placebo,9,62\n")


def test_other_options_override_a_config():
    assert combined({"threshold": [0.8], "seed": 1}, {"threshold": 0.5}) == {"threshold": [0.5], "seed": 1}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"treshold": 0.8}, 'Did you mean "threshold"'),
        ({"outcome_type": "mortalty"}, 'Did you mean "mortality"'),
        ({"where": "year>=2000"}, "not COLUMN=VALUE"),
        ({"where": "rob=low", "reason": {"robb": "why"}}, 'Did you mean "rob"'),
        ({"rename": {"A": " "}}, "OLD=NEW"),
        ({"baseline_risk": 5}, "give 5% as 0.05"),
        ({"seed": "x"}, "seed"),
    ],
)
def test_refusals(values, cause):
    with pytest.raises(InputError, match=cause):
        make_settings(values)


@pytest.mark.parametrize(
    ("content", "causes"),
    [
        ('seed = 1\nevents = “bad”\ntitle = "x"\n'.encode(), ["line 2", "events = “bad”", "curly"]),
        (b"seed = 1\r\nevents = bad\r\n", ["\n  events = bad\n", "Words go in quotation marks"]),
        (rb'title = "C:\Users\me"', ["Write a path with /"]),
        (b"seed = 1\nreference =", ["\n  reference =\n"]),
        (rb"{\rtf1\ansi events}", ["rich text"]),
        ('title = "é"'.encode("utf-16"), ["UTF-8"]),
    ],
)
def test_a_file_edited_by_hand(tmp_path, content, causes):
    (tmp_path / "settings.toml").write_bytes(content)
    with pytest.raises(InputError) as caught:
        read_config(tmp_path / "settings.toml")
    assert [cause for cause in causes if cause not in str(caught.value)] == []
