"""All tables together."""

import platform
from importlib import metadata

from nmareport.models.arms import informs_effects
from nmareport.network.estimability import closed_loops, informs_tau
from nmareport.results.record import Results, Run
from nmareport.runtime.toolchain import programs
from nmareport.tables import drawn, estimates, fits, verdicts
from nmareport.tables.findings import findings_table
from nmareport.tables.fitted import Fitted
from nmareport.tables.ranks import RankTables
from nmareport.tables.tipping import TippingTables
from nmareport.version import __version__


def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("NumPy", "SciPy")}
    return {"nmareport": __version__, "Stan": programs().stan_version, "Python": platform.python_version(), **libraries}


def assemble(fitted: Fitted) -> Results:
    matrix, network = fitted.matrix, fitted.network
    fits_table, parameters = fits.fits_table(fitted), estimates.parameters_table(fitted)
    tipping, ranks = TippingTables(fitted), RankTables(fitted)
    informed = informs_effects(fitted.settings.effect_prior_sd)
    run = Run(
        primary=matrix.primary,
        references=matrix.references,
        consistency_baseline=matrix.check_prior.id,
        reference_treatment=fitted.reference_treatment,
        thresholds=fitted.thresholds,
        closed_loops=closed_loops(network, informed),
        informs_tau=informs_tau(network, informed),
        versions=versions(),
    )
    return Results(
        fitted.settings,
        network,
        run,
        fits=fits_table,
        comparisons=estimates.comparisons_table(fitted),
        effects=estimates.effects_table(fitted),
        parameters=parameters,
        verdicts=verdicts.verdicts_table(fitted, tipping.nearest()),
        calls=verdicts.calls_table(fitted),
        across_families=verdicts.across_families_table(fitted),
        tipping_points=tipping.points(),
        tau_curves=tipping.curves(),
        agreement=verdicts.agreement_table(fitted),
        findings=findings_table(fitted, parameters, fits_table),
        ranks=ranks.ranks(),
        rank_probabilities=ranks.probabilities(),
        leaders=ranks.leaders(),
        deviances=fits.deviances_table(fitted),
        densities=drawn.densities_table(fitted),
        traces=drawn.traces_table(fitted),
    )
