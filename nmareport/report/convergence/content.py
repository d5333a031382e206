"""The sampler's diagnostics and traces. An analysis that is computed exactly has neither."""

import math
from functools import partial

from nmareport.publish import numbers
from nmareport.publish.sections import Cautions, Chart, Paragraph, Section
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, count_cell, fixed_cell, prior_cell
from nmareport.report.convergence.figure import trace_plots
from nmareport.report.convergence.words import convergence_summary, failure_cautions
from nmareport.report.view import View
from nmareport.results.fits import FitRow
from nmareport.results.traces import TraceRow
from nmareport.sampling import convergence


def build(view: View) -> Section:
    introduction = Paragraph(
        convergence_summary(view),
        _method(view),
        f"An interval’s end gains digits where rounding would move it onto {view.null}"
        f"{' or a threshold' if view.clinical_thresholds else ''}.",
    )
    table = _diagnostics(view).titled(
        "convergence",
        "Every analysis",
        not view.run.exact and "R-hat and ESS are the worst over the analysis’s quantities.",
        "DICs are comparable only between analyses of the same arms.",
    )
    traces = Chart(
        "traces",
        partial(trace_plots, view),
        "Trace plots",
        "Thinned draws, with one colour for each chain. Chains that have converged overlap, and show no trend. The "
        "contrast-based draws are those of the shared fit, before reweighting.",
        alt="Thinned draws of the chains. The table of analyses has the diagnostics.",
    )
    blocks = (introduction, Cautions(failure_cautions(view)), table, traces if view.rows(TraceRow) else None)
    return Section("convergence", "Computation", blocks, appendix=True)


def _method(view: View) -> str:
    if view.run.exact:
        return (
            "The likelihood is normal, so at each value of τ the effects are exactly normal, and a posterior is a "
            "mixture over a fine grid of τ. Only the ranks come from random draws."
        )
    quantities, correlations = "effect and SD", ""
    if "ab" in view.families:
        quantities = "effect, SD and risk"
        correlations = (
            f" correlations reach {convergence.MOST_CORRELATION_RHAT} and {convergence.LEAST_CORRELATION_ESS},"
        )
    return (
        f"An analysis converges when every {quantities} has a rank-normalised R-hat of at most {convergence.MOST_RHAT} "
        f"and bulk and tail effective sample sizes (ESS) of at least {convergence.LEAST_ESS},{correlations} and at "
        f"most {numbers.as_given(100 * convergence.MOST_DIVERGENT_SHARE)}% of transitions diverge. The priors on τ "
        "share one fit, which is reweighted to each; an analysis’s ESS is its own, under its weights. Another seed can "
        "change an estimate’s last digit, and more at the far end of a wide interval: effects.csv has each Monte Carlo "
        "error."
    )


def _diagnostics(view: View) -> Table:
    def of_sampler(fit: FitRow) -> Cells:
        counts = (fit.ess_bulk, fit.ess_tail, *((fit.draws, fit.divergences) if fit.draws else (math.nan, math.nan)))
        return [Cell(numbers.fixed(fit.rhat, 3, lines=[convergence.MOST_RHAT]), fit.rhat), *map(count_cell, counts)]

    def cells(fit: FitRow) -> Cells:
        status = Cell("exact" if fit.converged and view.run.exact else fit.status, strong=not fit.converged)
        sampled = [] if view.run.exact else of_sampler(fit)
        return [prior_cell(view, fit.analysis), status, *sampled, *map(fixed_cell, (fit.dbar, fit.pd, fit.dic))]

    headings = (
        *(() if view.run.exact else ("R-hat", "Bulk ESS", "Tail ESS", "Draws", "Divergent")),
        "Deviance",
        "pD",
        "DIC",
    )
    columns = [Column("Analysis", "name"), Column("Status", "text"), *map(Column, headings)]
    return make_table(columns, map(cells, view.fits.values()))
