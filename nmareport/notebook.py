"""What a notebook asks of results beyond their tables: figures, posterior draws, and a summary to display."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from nmareport.errors import InputError, NmaReportError
from nmareport.models.checks import REGULARISED, UNRELATED
from nmareport.models.draws import equal_draws
from nmareport.models.matrix_fits import finish_fits, fit_matrix
from nmareport.models.posterior import Absent
from nmareport.plan import plan_for
from nmareport.results.record import AnalysisRecord
from nmareport.sampling.model import EFFECT
from nmareport.sampling.pool import Pool
from nmareport.version import __version__
from nmareport.words import did_you_mean

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def report_figure(results: AnalysisRecord, name: str) -> "Figure":
    """A figure that is too long for one page has numbered parts, such as "forest-2"."""
    from nmareport.report.document import report_charts

    charts, stem = report_charts(results), re.sub(r"\.(svg|png|pdf|tiff)$", "", name)
    whole = stem if stem in charts else re.sub(r"-\d+$", "", stem)
    if whole not in charts:
        raise InputError(f"This report has no figure {name!r}. Its figures are {', '.join(charts)}.")
    drawn = charts[whole].draw()
    parts = {f"{whole}-{number}" if len(drawn) > 1 else whole: part for number, part in enumerate(drawn, 1)}
    if stem not in parts:
        raise InputError(f"Ask for that figure as {' or '.join(map(repr, parts))}.")
    return parts[stem]


def posterior_draws(results: AnalysisRecord, analysis: str) -> pd.DataFrame:
    """Results store no draws, so the analysis is fitted again. Its chains are usually still in the cache."""
    plan = plan_for(results.network, results.settings)
    checks = [check for check in plan.checks if check.id != UNRELATED]  # which has no effects of treatments
    known = [*plan.matrix.by_id, *(check.id for check in checks)]
    if analysis not in known:
        hint = did_you_mean(analysis, known) or f"Choose from {', '.join(known)}."
        raise InputError(f"These results have no draws of {analysis!r}. {hint}")
    if (made_by := results.run.versions.get("nmareport")) != __version__:
        logging.getLogger("nmareport").warning(
            "These results are from nmareport %s. The draws are from this release's model of the same data.", made_by
        )

    # The priors on tau share one fit, so they are fitted together or not at all.
    together = any(prior.id == analysis for prior in plan.matrix.tau_priors)
    priors = (
        plan.matrix.tau_priors if together else [each for each in plan.matrix.by_id.values() if each.id == analysis]
    )
    matrix = replace(plan.matrix, priors=tuple(priors), benchmarks=())
    with Pool(None, plan.settings.seed) as pool:
        first = fit_matrix(
            plan.network, matrix, [each for each in checks if each.id == analysis], plan.effect_prior, pool
        )
        posterior = finish_fits(first, pool)[analysis]
    if isinstance(posterior, Absent):
        raise NmaReportError(f"{analysis} has no draws, because {posterior.reason}.")

    pairs = list(posterior.labels(EFFECT)) if analysis == REGULARISED else plan.estimable
    reference = plan.reference_treatment
    against = [(b if a == reference else a, reference) for a, b in pairs if reference in (a, b)]
    return pd.DataFrame(equal_draws(posterior, against or pairs, plan.settings.seed))


def summary_html(lines: Iterable[str], tables: Iterable[str]) -> str:
    """Set the terminal's summary as HTML, with the names of the tables below it."""
    names = ", ".join(f"<code>{escape(name)}</code>" for name in tables)
    summary = escape("\n".join(lines))
    # The class keeps a notebook's MathJax from reading a name with dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p style="white-space: pre-wrap">{summary}</p>'
        f"<p>Tables: {names}</p></div>"
    )
