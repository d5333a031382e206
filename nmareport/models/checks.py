"""Analyses that test the contrast-based model, but enter no verdict. Each has a design, a prior and a label."""

from dataclasses import dataclass, replace

from nmareport.models.design import Design, build_design
from nmareport.models.effect_prior import EffectPrior
from nmareport.network.estimability import comparisons
from nmareport.network.loops import consistency_constraints
from nmareport.network.trials import Network
from nmareport.priors.tau import TauPrior

COMMON, UNRELATED, REGULARISED = "cb-common", "cb-ume", "cb-regularised"
REGULARISING_SD = 2.5


@dataclass(frozen=True)
class Check:
    id: str
    label: str
    design: Design | None  # None if it leaves nothing to estimate
    prior: TauPrior | None  # None holds tau at 0
    effect_words: str = ""

    @property
    def priors(self) -> list[TauPrior]:
        return [replace(self.prior, id=self.id)] if self.prior else []

    @property
    def description(self) -> str:
        return self.effect_words + (self.prior.description if self.prior else "τ = 0")


def checks_of(network: Network, prior: TauPrior, effect_prior: EffectPrior) -> list[Check]:
    """List the checks that apply to this network."""
    modelled = network.modelled
    checks = [Check(COMMON, "common effect", build_design(modelled, effect_prior), None)]
    if consistency_constraints(network, effect_prior.informative):
        checks.append(Check(UNRELATED, "unrelated mean effects", build_design(modelled, effect_prior, True), prior))
    if not effect_prior.informative and any(pair.evidence == "one-sided" for pair in comparisons(network)):
        design = build_design(modelled, EffectPrior(REGULARISING_SD))
        words = f"{network.outcome.scale.additive_name}s ~ N(0, {REGULARISING_SD}²); "
        checks.append(Check(REGULARISED, "regularised effects", design, prior, words))
    return checks
