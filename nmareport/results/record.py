"""Everything a run found, as tables. docs/output.md and docs/evidence.md describe each column."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from nmareport.network.estimability import Pair
from nmareport.network.trials import Network
from nmareport.outcomes.scales import Scale
from nmareport.priors.tau import Family
from nmareport.results.absolute import AbsoluteRow
from nmareport.results.agreement import AgreementRow
from nmareport.results.calls import AcrossRow, CallRow
from nmareport.results.comparisons import ComparisonRow
from nmareport.results.densities import DensityRow
from nmareport.results.effects import EffectRow
from nmareport.results.evidence.certainty import CertaintyRow, DesignTestRow
from nmareport.results.evidence.cinema import cinema_table
from nmareport.results.evidence.contributions import ContributionRow, LevelRow
from nmareport.results.evidence.direct import DirectRow, TrialEffectRow
from nmareport.results.evidence.influence import InfluenceRow, OutlierRow, RelianceRow
from nmareport.results.evidence.regression import CovariateRow, RegressionRow, SlopePointRow
from nmareport.results.evidence.restricted import RestrictedRow
from nmareport.results.evidence.spread import SpreadRow
from nmareport.results.findings import FindingRow
from nmareport.results.fits import DevianceRow, FitRow
from nmareport.results.frames import ARow, rows_of
from nmareport.results.node_splits import NodeSplitRow
from nmareport.results.parameters import ParameterRow
from nmareport.results.ranks import LeaderRow, RankProbabilityRow, RankRow
from nmareport.results.tipping import CurveRow, TippingRow
from nmareport.results.traces import TraceRow
from nmareport.results.verdicts import LineRow, VerdictRow
from nmareport.settings import Settings

TABLES: dict[type[Any], str] = {
    FitRow: "fits",
    ComparisonRow: "comparisons",
    EffectRow: "effects",
    ParameterRow: "parameters",
    VerdictRow: "verdicts",
    LineRow: "line_verdicts",
    CallRow: "calls",
    AcrossRow: "across_families",
    TippingRow: "tipping_points",
    CurveRow: "tau_curves",
    AgreementRow: "agreement",
    FindingRow: "findings",
    RankRow: "ranks",
    RankProbabilityRow: "rank_probabilities",
    LeaderRow: "leaders",
    DevianceRow: "deviances",
    DensityRow: "densities",
    TraceRow: "traces",
    AbsoluteRow: "absolute",
    NodeSplitRow: "node_splits",
    InfluenceRow: "influence",
    RelianceRow: "reliance",
    OutlierRow: "outliers",
    TrialEffectRow: "trial_effects",
    DirectRow: "direct",
    ContributionRow: "contributions",
    LevelRow: "contributions_by_level",
    RegressionRow: "regression",
    CovariateRow: "covariates",
    SlopePointRow: "slope_points",
    SpreadRow: "covariate_spread",
    RestrictedRow: "restricted",
    CertaintyRow: "certainty",
    DesignTestRow: "design_test",
}
BEHIND_THE_FIGURES = ("tau_curves", "densities", "traces", "slope_points")


@dataclass(frozen=True)
class RunFacts:
    """Facts about a run that are in no table, such as its primary analysis and its key comparisons."""

    primary: str
    references: dict[Family, str]  # for the families in the matrix
    consistency_baseline: str  # the contrast-based analysis that the checks are set beside
    reference_treatment: str
    thresholds: tuple[float, ...]  # in the measure's own terms; the first is the null
    key_pairs: tuple[Pair, ...]  # as a reader should see them, which may be the reverse of the tables' order
    dropped_priors: dict[str, str]  # the built-in priors that --only left out, with their labels
    likelihood: str  # in words
    exact: bool  # if so, nothing was sampled but the ranks
    has_arm_based_model: bool  # whether it applies to this outcome, run or not
    informs_effects: bool  # whether --effect-prior-sd is small enough to make every comparison estimable
    informs_tau: bool  # false where no comparison is repeated and there is no loop
    # how many constraints the unrelated mean effects drop; with none, that check is not run
    consistency_constraints: int
    splittable_pairs: tuple[Pair, ...]  # zero cells may leave one with no row in `node_splits`
    graded: bool  # false for results stored before there were degrees, absolute effects and node splits
    versions: dict[str, str]
    has_evidence: bool = False  # whether the tables of results/evidence/ were computed; a review's variants skip them
    computed_for: int = 3  # the format of the release that computed the results: 1 is 0.1.0 and 2 is 0.2.0


@dataclass(frozen=True, eq=False, repr=False)
class AnalysisRecord:
    settings: Settings
    network: Network
    scale: Scale
    run: RunFacts
    tables: dict[str, pd.DataFrame]
    _rows: dict[type[Any], list[Any]] = field(default_factory=dict, init=False)

    def rows(self, row_type: type[ARow]) -> list[ARow]:
        """Return a table as a list of its typed rows."""
        if row_type not in self._rows:
            self._rows[row_type] = rows_of(row_type, self.tables[TABLES[row_type]])
        return self._rows[row_type]

    @property
    def cinema(self) -> pd.DataFrame:
        """The data as the CINeMA web application takes them."""
        return cinema_table(self.network)

    @property
    def primary_failed(self) -> bool:
        """Whether the primary analysis was tried and did not converge."""
        return any(fit.analysis == self.run.primary and fit.status == "failed" for fit in self.rows(FitRow))

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in TABLES.values():
            raise AttributeError(f"The results have no {name!r}. Their tables are {', '.join(TABLES.values())}.")
        return self.tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *TABLES.values()]

    def __repr__(self) -> str:
        return f"<nmareport.Results for {self.network.source.name}, with the tables {', '.join(self.tables)}>"
