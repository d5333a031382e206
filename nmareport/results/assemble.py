"""Builds every table of results from the fitted models."""

import platform
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib import metadata
from typing import Any

from nmareport.network.estimability import Pair
from nmareport.network.loops import consistency_constraints, informs_tau
from nmareport.plan import Plan
from nmareport.results.absolute import AbsoluteRow, absolute_rows
from nmareport.results.agreement import AgreementRow, agreement_rows
from nmareport.results.calls import AcrossRow, CallRow, across_rows, call_rows
from nmareport.results.comparisons import ComparisonRow, comparison_rows
from nmareport.results.densities import DensityRow, density_rows
from nmareport.results.effects import EffectRow, effect_rows
from nmareport.results.evidence.basis import Basis
from nmareport.results.evidence.tables import evidence_tables
from nmareport.results.findings import FindingRow, finding_rows
from nmareport.results.fits import DevianceRow, FitRow, deviance_rows, fit_rows
from nmareport.results.fitted import Fitted
from nmareport.results.frames import frame
from nmareport.results.node_splits import NodeSplitRow, node_split_rows
from nmareport.results.parameters import ParameterRow, parameter_rows
from nmareport.results.ranks import LeaderRow, Rankings, RankProbabilityRow, RankRow
from nmareport.results.record import TABLES, AnalysisRecord, RunFacts
from nmareport.results.tipping import CurveRow, Tipping, TippingRow
from nmareport.results.traces import TraceRow, trace_rows
from nmareport.results.verdicts import LineRow, VerdictRow, line_rows, verdict_rows
from nmareport.runtime.toolchain import programs
from nmareport.version import __version__


def assemble(fitted: Fitted) -> AnalysisRecord:
    plan, tipping, rankings = fitted.plan, Tipping(fitted), Rankings(fitted)
    fits, comparisons = list(fit_rows(fitted)), list(comparison_rows(fitted))
    effects, parameters = list(effect_rows(fitted)), list(parameter_rows(fitted))
    nearest = tipping.nearest()
    verdicts = list(verdict_rows(fitted, nearest))
    splits = list(node_split_rows(fitted))
    rows: dict[type[Any], Iterable[Any]] = {
        FitRow: fits,
        ComparisonRow: comparisons,
        EffectRow: effects,
        ParameterRow: parameters,
        VerdictRow: verdicts,
        LineRow: line_rows(fitted, nearest),
        CallRow: call_rows(fitted),
        AcrossRow: across_rows(fitted),
        TippingRow: tipping.rows(),
        CurveRow: tipping.curve_rows,
        AgreementRow: agreement_rows(fitted),
        FindingRow: finding_rows(fitted, fits, comparisons, parameters),
        RankRow: rankings.rank_rows(),
        RankProbabilityRow: rankings.probability_rows(),
        LeaderRow: rankings.leader_rows(),
        DevianceRow: deviance_rows(fitted),
        DensityRow: density_rows(fitted),
        TraceRow: trace_rows(fitted),
        AbsoluteRow: absolute_rows(plan, effects, verdicts),
        NodeSplitRow: splits,
    }
    run = run_facts(plan, verdicts, versions(sampled=not plan.network.outcome.exact))
    if design := plan.evidence_design:
        rows |= evidence_tables(Basis(plan, design, run.key_pairs, effects, splits), fitted.advance)
        run = replace(run, has_evidence=True)
    tables = {name: frame(row_type, rows.get(row_type, ())) for row_type, name in TABLES.items()}
    return AnalysisRecord(plan.settings, plan.network, plan.scale, run, tables)


def versions(sampled: bool) -> dict[str, str]:
    stan = {"Stan": programs().stan_version} if sampled else {}
    libraries = {name: metadata.version(name) for name in ("NumPy", "SciPy")}
    return {"nmareport": __version__, **stan, "Python": platform.python_version(), **libraries}


def run_facts(plan: Plan, verdicts: Sequence[VerdictRow], versions: dict[str, str]) -> RunFacts:
    network, matrix, informed = plan.network, plan.matrix, plan.effect_prior.informative
    return RunFacts(
        primary=matrix.primary,
        references=matrix.references,
        consistency_baseline=matrix.check_prior.id,
        reference_treatment=plan.reference_treatment,
        thresholds=plan.thresholds,
        key_pairs=_key_pairs(plan, verdicts),
        dropped_priors={prior.id: prior.label for prior in matrix.dropped},
        likelihood=network.outcome.description,
        exact=network.outcome.exact,
        has_arm_based_model=network.outcome.has_arm_based_model,
        informs_effects=informed,
        informs_tau=informs_tau(network, informed),
        consistency_constraints=consistency_constraints(network, informed),
        splittable_pairs=plan.splittable_pairs,
        graded=True,
        versions=versions,
    )


def _key_pairs(plan: Plan, verdicts: Sequence[VerdictRow]) -> tuple[Pair, ...]:
    """List the comparisons of --key, or else each treatment against the reference.

    Any other comparison that the prior changes materially, in the primary analysis's model, is added to them.
    """
    reference, family = plan.reference_treatment, plan.matrix.by_id[plan.matrix.primary].family
    pairs = list(plan.keys) or [(name, reference) for name in plan.network.treatments if name != reference]
    for row in verdicts:
        pair, reverse = (row.treatment, row.comparator), (row.comparator, row.treatment)
        if row.family == family and row.degree == "material" and pair not in pairs and reverse not in pairs:
            pairs.append(reverse if row.treatment == reference else pair)
    return tuple(pairs)
