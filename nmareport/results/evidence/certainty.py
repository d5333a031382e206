"""The tables `certainty` and `design_test`, by the rules of CINeMA (Nikolakopoulou et al. 2020)."""

from typing import Literal, NamedTuple, get_args

from nmareport.results.evidence.contributions import JudgedDomain

Domain = JudgedDomain | Literal["imprecision", "heterogeneity", "incoherence"]
Concern = Literal["none", "some", "major"]
CONCERNS: tuple[Concern, ...] = get_args(Concern)
COHERENT_P, DOUBTFUL_P = 0.10, 0.05


class CertaintyRow(NamedTuple):
    analysis: str
    treatment: str
    comparator: str
    domain: Domain
    concern: Concern


class DesignTestRow(NamedTuple):
    """The design-by-treatment test. With no loop it has no degrees of freedom, and `q` and `p` are NaN."""

    q: float
    df: int
    p: float
    tau: float
