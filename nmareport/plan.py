"""What a run will do: its data, read and checked against its settings."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from nmareport.errors import InputError
from nmareport.models.checks import Check, checks_of
from nmareport.models.design import Design, build_design
from nmareport.models.effect_prior import EffectPrior
from nmareport.network.covariates import check_covariate
from nmareport.network.estimability import Comparison, Pair, comparisons, without_uninformative_studies
from nmareport.network.loops import splittable_pairs
from nmareport.network.names import find_name, looks_like_a_control, name_key
from nmareport.network.trials import Network
from nmareport.outcomes.scales import Direction, Scale, risk_on_treatment
from nmareport.priors.matrix import Matrix, build_matrix
from nmareport.settings import Settings

VERSUS = re.compile(r"\s+(?:vs?\.?|versus|against)\s+", re.IGNORECASE)
_BETTER: dict[str | None, Direction] = {"bad": "less", "good": "more", "lower": "less", "higher": "more"}
_LEAST_EFFECT_SD = 1e-3  # in the outcome's unit


@dataclass(frozen=True)
class Plan:
    """Once a plan exists, the input has passed every check, so no later error is the user's fault."""

    settings: Settings
    network: Network
    scale: Scale
    matrix: Matrix
    keys: tuple[Pair, ...]  # the comparisons that --key asks for
    weighs_evidence: bool = True  # whether to compute the tables of results/evidence/

    @property
    def effect_prior(self) -> EffectPrior:
        return EffectPrior(self.settings.effect_prior_sd, self.scale.unit)

    @cached_property
    def checks(self) -> list[Check]:
        return checks_of(self.network, self.matrix.check_prior, self.effect_prior)

    @cached_property
    def evidence_design(self) -> Design | None:
        """The design behind the tables of results/evidence/. They need the contrast-based model to be in the run."""
        wanted = self.weighs_evidence and self.matrix.check_prior in self.matrix.priors
        return build_design(self.network.modelled, self.effect_prior) if wanted else None

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return comparisons(self.network)

    @cached_property
    def is_estimable(self) -> dict[Pair, bool]:
        """For every pair of treatments, whether the model can estimate their comparison."""
        informed = self.effect_prior.informative
        return {
            (each.treatment, each.comparator): informed or each.evidence == "estimable" for each in self.comparisons
        }

    @cached_property
    def estimable(self) -> list[Pair]:
        return [pair for pair, estimable in self.is_estimable.items() if estimable]

    @cached_property
    def splittable_pairs(self) -> tuple[Pair, ...]:
        return tuple(splittable_pairs(self.network))

    @cached_property
    def thresholds(self) -> tuple[float, ...]:
        """The value of no effect, and then the user's thresholds. One that mirrors an earlier one is left out."""
        distinct: dict[float, float] = {}
        for threshold in (self.scale.null, *self.settings.threshold):
            distinct.setdefault(round(self.scale.edge(threshold) / self.scale.unit, 9), threshold)
        return tuple(distinct.values())

    @cached_property
    def reference_treatment(self) -> str:
        """The --reference, or else the most studied treatment. In a tie, a name that sounds like a control wins."""
        studies = Counter(arm.treatment for arm in self.network.arms)
        default = max(self.network.treatments, key=lambda name: (studies[name], looks_like_a_control(name)))
        return self.settings.reference or default


def plan_for(network: Network, settings: Settings) -> Plan:
    if len(network.uninformative_studies) == len(network.studies):
        raise InputError(
            f"No study has both events and non-events, so the data say nothing about any {network.outcome.scale.name}."
        )
    if settings.drop_zero_event_studies:
        network = without_uninformative_studies(network)
    if settings.reference is not None:
        settings = replace(settings, reference=find_name(settings.reference, network.treatments, "--reference"))
    order = dict.fromkeys(find_name(name, network.treatments, "--order") for name in settings.order)
    settings = replace(settings, order=tuple(order))
    for covariate in network.covariates:
        check_covariate(covariate, network)
    scale = _scale(network.modelled, settings)
    _check_against_scale(settings, scale)
    keys = tuple(dict.fromkeys(_key_pair(text, network.treatments) for text in settings.key))
    return Plan(settings, network, scale, build_matrix(settings, network, scale), keys)


def _scale(network: Network, settings: Settings) -> Scale:
    scale = network.outcome.scale
    if settings.events and not scale.is_ratio:
        raise InputError(f"--events is for an outcome with events. For a {scale.name}, give --better higher or lower.")
    if settings.better and scale.is_ratio:
        raise InputError(f"--better is for differences. For {scale.name}s, give --events good or --events bad.")
    if settings.outcome_sd and network.measure != "md":
        raise InputError(f"--outcome-sd is for mean differences only: {scale.name}s have no unit.")
    unit = settings.outcome_sd or network.outcome.unit(network.arms)
    if unit is None:
        raise InputError(
            "The priors for a mean difference are scaled by how much patients differ, and this file cannot tell that "
            "without its arms’ sizes. Give --outcome-sd: a typical SD of the outcome within one arm of these trials."
        )
    return replace(scale, unit=unit, better=_BETTER.get(settings.events or settings.better))


def _check_against_scale(settings: Settings, scale: Scale) -> None:
    if scale.is_ratio and not all(threshold > 0 for threshold in settings.threshold):
        raise InputError(f"--threshold is a ratio above 0 for {scale.name}s, such as 0.8, and not its logarithm.")
    if settings.effect_prior_sd and settings.effect_prior_sd < _LEAST_EFFECT_SD * scale.unit:
        raise InputError(f"--effect-prior-sd must be at least {_LEAST_EFFECT_SD * scale.unit:.2g} for these data.")
    if settings.baseline_risk and risk_on_treatment(scale, 0.5, 0) is None:
        raise InputError(f"--baseline-risk is for odds, risk and hazard ratios, and these are {scale.name}s.")


def _key_pair(text: str, treatments: tuple[str, ...]) -> Pair:
    """Read a --key such as "A vs B". A name may itself hold "vs", so every possible cut is tried."""
    cuts = [(text[: found.start()], text[found.end() :]) for found in VERSUS.finditer(text)]
    if not cuts:
        raise InputError(f'--key "{text}" is not a comparison. Write it like "{treatments[1]} vs {treatments[0]}".')
    known = set(map(name_key, treatments))
    sides = max(cuts, key=lambda cut: sum(name_key(side) in known for side in cut))
    treatment, comparator = (find_name(side, treatments, "--key") for side in sides)
    if treatment == comparator:
        raise InputError(f'--key "{text}" compares a treatment with itself.')
    return treatment, comparator
