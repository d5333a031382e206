"""All the tables of this folder together."""

from collections.abc import Callable, Iterable
from typing import Any

from nmareport.models.design_test import design_test
from nmareport.results.evidence.basis import Basis
from nmareport.results.evidence.certainty import CertaintyRow, DesignTestRow, certainty_rows
from nmareport.results.evidence.contributions import ContributionRow, LevelRow, contribution_rows, level_rows
from nmareport.results.evidence.direct import DirectRow, TrialEffectRow, direct_rows, trial_effect_rows
from nmareport.results.evidence.influence import Influence, InfluenceRow, OutlierRow, RelianceRow
from nmareport.results.evidence.regression import CovariateRow, RegressionRow, Regressions, SlopePointRow
from nmareport.results.evidence.restricted import RestrictedRow, restricted_rows
from nmareport.results.evidence.spread import SpreadRow, spread_rows


def evidence_tables(
    basis: Basis, advance: Callable[[float], None] = lambda share: None
) -> dict[type[Any], Iterable[Any]]:
    """Build the tables, by the type of their rows. `advance` is called with each share of the work as it is done."""
    trials = list(trial_effect_rows(basis.network, basis.reference))
    influence = Influence(basis, trials, lambda share: advance(0.6 * share))
    regressions = Regressions(basis, trials)
    advance(0.2)
    contributions, test = list(contribution_rows(basis)), DesignTestRow(*design_test(basis.network))
    levels = list(level_rows(basis.network, contributions))
    tables: dict[type[Any], Iterable[Any]] = {
        InfluenceRow: influence.rows,
        RelianceRow: influence.reliance_rows(),
        OutlierRow: influence.outlier_rows(),
        TrialEffectRow: trials,
        DirectRow: list(direct_rows(basis, trials)),
        ContributionRow: contributions,
        LevelRow: levels,
        RegressionRow: regressions.rows,
        CovariateRow: regressions.covariate_rows,
        SlopePointRow: regressions.point_rows,
        SpreadRow: spread_rows(basis.network, trials),
        RestrictedRow: list(restricted_rows(basis)),
        CertaintyRow: certainty_rows(basis, levels, test),
        DesignTestRow: [test],
    }
    advance(0.2)
    return tables
