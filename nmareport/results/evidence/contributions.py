"""The tables `contributions` and `contributions_by_level`: how much of each estimate comes from which trials."""

from typing import Literal, NamedTuple, get_args

LevelName = Literal["low", "moderate", "high"]
LEVEL_NAMES: tuple[LevelName, ...] = get_args(LevelName)
JudgedDomain = Literal["within-study-bias", "indirectness"]


class ContributionRow(NamedTuple):
    treatment: str
    comparator: str
    study: str
    percent: float


class LevelRow(NamedTuple):
    """The percentages of an estimate that come from the trials at each level."""

    domain: JudgedDomain
    treatment: str
    comparator: str
    low: float
    moderate: float
    high: float
