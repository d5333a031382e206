import os
import subprocess
from functools import cache
from pathlib import Path

import pytest
from example_results import fitted, frozen

import nmareport
from nmareport.runtime.directories import toolchain_directory

pytest_plugins = ["chromium"]


def link(name, folder):
    try:
        name.symlink_to(folder)
    except OSError:  # on Windows that takes a privilege, and a junction does not
        subprocess.run(["cmd", "/c", "mklink", "/j", name, folder], check=True, capture_output=True)


@pytest.fixture(scope="session", autouse=True)
def own_fit_cache(tmp_path_factory):
    """The tests share the user's toolchain, but never their fits."""
    toolchain, folder = toolchain_directory(), tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        link(folder / "toolchain", toolchain)
        patch.setenv("NMAREPORT_CACHE", str(folder))
        patch.delenv("NMAREPORT_FIT_CACHE_MB", raising=False)
        patch.delenv("NMAREPORT_DEBUG", raising=False)
        yield folder


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    (tmp_path / "cache").mkdir()
    link(tmp_path / "cache" / "toolchain", toolchain_directory())
    monkeypatch.setenv("NMAREPORT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "fits"


@pytest.fixture(scope="session")
def shared():
    if not os.environ.get("NMAREPORT_CORPUS"):
        pytest.skip("NMAREPORT_CORPUS, the folder of published networks and references, is not set")
    return Path(os.environ["NMAREPORT_CORPUS"])


@pytest.fixture(scope="session")
def published(shared):
    """Analyses a network of the corpus, once."""
    return cache(lambda name, **settings: nmareport.analyze(shared / "data" / "corpus" / f"{name}.csv", **settings))


@pytest.fixture(scope="session")
def stroke():
    return frozen("stroke")


@pytest.fixture(scope="session")
def smoking():
    return frozen("smoking")


@pytest.fixture(scope="session")
def copd():
    return frozen("copd")


@pytest.fixture(scope="session")
def transplant():
    return frozen("transplant")


@pytest.fixture(scope="session")
def atrial_fibrillation():
    return frozen("atrial-fibrillation")


@pytest.fixture(scope="session")
def parkinson():
    return fitted("parkinson")


@pytest.fixture(scope="session")
def pancreas():
    return fitted("pancreas")
