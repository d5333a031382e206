import os
from pathlib import Path

import pytest

import nmareport

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="session")
def shared():
    if not os.environ.get("NMAREPORT_CORPUS"):
        pytest.skip("NMAREPORT_CORPUS, the folder of published networks and references, is not set")
    return Path(os.environ["NMAREPORT_CORPUS"])


@pytest.fixture(scope="session")
def stroke():
    return nmareport.analyze(EXAMPLES / "stroke.csv", outcome_type="semi-objective")


@pytest.fixture(scope="session")
def smoking():
    return nmareport.analyze(EXAMPLES / "smoking.csv", outcome_type="subjective", comparison_type="non-drug")


@pytest.fixture(scope="session")
def copd():
    return nmareport.analyze(EXAMPLES / "copd.csv", outcome_type="mortality", comparison_type="drug-placebo")


@pytest.fixture(scope="session")
def transplant():
    return nmareport.analyze(EXAMPLES / "transplant.csv", outcome_type="mortality", comparison_type="drug-placebo")
