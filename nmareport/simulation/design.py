"""The paragraphs that say how a simulation study's networks were made."""

from collections.abc import Iterable, Iterator, Sequence

from nmareport.plan import Plan
from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.sections import Paragraph
from nmareport.simulation.likeness import LARGEST_SD, effect_prior_for_truth
from nmareport.simulation.study import Study
from nmareport.simulation.truths import ArmBasedTruth
from nmareport.words import count, join


def design_paragraphs(study: Study, families: Sequence[Family]) -> Iterator[Paragraph]:
    yield from _like(study.like, families) if study.like else _stated(study, families)
    yield Paragraph(
        not study.scenarios[0].template.outcome.exact
        and "Each fit must meet the same limits of convergence as in an analysis.",
        f"Each replicate has a seed of its own, derived from {study.settings.seed}. The files simulation.csv and "
        "averages.csv have every figure with its Monte Carlo standard error.",
    )


def _like(plan: Plan, families: Sequence[Family]) -> Iterator[Paragraph]:
    scale, exact, effect_sd = plan.scale, plan.network.outcome.exact, effect_prior_for_truth(plan).sd
    yield Paragraph(
        f"Every simulated network has the trials and arms of {plan.network.source.name}, with their",
        "standard errors, which are taken as known." if exact else "sizes.",
        "Each model’s priors are fitted to data simulated from that model, so the two models cannot be compared here, "
        "and neither is tested against being wrong."
        if len(families) > 1
        else "The priors are fitted to data simulated from their own model, which is therefore not tested against "
        "being wrong.",
        scale.unit != 1
        and "Results are in the outcome’s own units, but the built-in priors are on τ divided by the outcome’s SD, "
        f"{numbers.positive(scale.unit)}.",
        f"The true values come from a fit with a prior SD of {effect_sd:g} on every {scale.additive_name}."
        if effect_sd
        else "",
    )
    if "cb" in families:
        baselines = "" if exact else ", and each trial’s baseline is the one that then fits its events best"
        yield Paragraph(
            f"In the contrast-based model, the true {scale.additive_name}s are the posterior medians under "
            f"{plan.matrix.by_id[plan.matrix.references['cb']].label}{baselines}. Low, fitted and high τ are the 2.5%, "
            "50% and 97.5% points of that posterior. The settings therefore lean towards values that this prior finds "
            "likely."
        )
    if "ab" in families:
        yield Paragraph(
            "In the arm-based model, the true mean log odds, SDs and common correlation are the posterior medians "
            "under the equal-correlation prior, which this favours. Low and high SDs are half and twice the fitted "
            f"ones, up to {LARGEST_SD}."
        )


def _stated(study: Study, families: Sequence[Family]) -> Iterator[Paragraph]:
    first, missing = study.scenarios[0], {scenario.missing for scenario in study.scenarios}
    truth, last = first.truth, first.treatments[-1]
    assert isinstance(truth, ArmBasedTruth)
    yield Paragraph(
        "This is the design of Wang and colleagues (Stat Med 2020;39:2883), section 4.1. A complete network has "
        f"{count(len(first.template.studies), 'trial')} of all {len(first.treatments)} treatments, with "
        f"{count(round(first.arms[0].size), 'patient')} in each arm. A trial’s log odds are multivariate normal, with "
        f"means {_listed(truth.mu)}, standard deviations {_listed(truth.sd)}, and correlations (1 with 2, 1 with 3, "
        f"and so on) of {_listed(truth.correlations)}."
    )
    if "mar" in missing:
        yield Paragraph(
            "Missing at random (MAR): the half of the trials with the lowest event rates on treatment 2 lose their "
            f"arm of treatment 1, and the rest lose that of treatment {last}."
        )
    if "mnar" in missing:
        yield Paragraph(
            "Missing not at random (MNAR): a trial loses treatment 1 with log odds equal to the sum of its observed "
            f"log odds, less the sum of the true means; otherwise it loses treatment {last}."
        )
    if "cb" in families:
        yield Paragraph(
            "The data come from the arm-based model, so the contrast-based model has no true τ here and is judged on "
            f"its {study.scale.additive_name}s alone."
        )


def _listed(values: Iterable[float]) -> str:
    return join((f"{round(value, 3):g}".replace("-", "−") for value in values), 10)
