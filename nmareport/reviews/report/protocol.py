"""The paragraphs for a review's protocol, which say what will be done before any result is known."""

from collections.abc import Iterator

import msgspec

from nmareport.plan import Plan
from nmareport.priors.tau import TauPrior
from nmareport.publish.numbers import Notation
from nmareport.report.priors.listing import Listing, protocol_sentences
from nmareport.reviews.prepare import Checked
from nmareport.reviews.protocol import MAIN
from nmareport.reviews.report.variant_words import definition
from nmareport.words import join, sentence


def protocol_paragraphs(checked: Checked) -> list[str]:
    """Say first what holds for each outcome alone, then what holds for all, and then list the variants."""
    plans = {analysis: plan for analysis, plan in checked.plans.items() if isinstance(plan, Plan)}
    sentences = {each.outcome: list(_sentences(plan)) for each, plan in plans.items() if each.variant == MAIN}
    shared = [text for text in next(iter(sentences.values()), []) if all(text in own for own in sentences.values())]
    paragraphs = []
    for name, own in sentences.items():
        rest = [text for text in own if text not in shared]
        paragraphs += [" ".join([f"{name}.", *rest])] * bool(rest)
    paragraphs += [" ".join(["Every outcome."] * bool(paragraphs) + shared)] * bool(shared)
    for variant in checked.protocol.variants:
        runs = [plan for each, plan in plans.items() if each.variant == variant.name]
        what = definition(variant, [plan.matrix.by_id[plan.matrix.primary].label for plan in runs])
        scope = f" of {join(variant.settings)}" * (len(variant.settings) < len(checked.protocol.outcomes))
        paragraphs.append(f"We will repeat the analysis{scope} in the variant “{variant.name}” ({what}).")
    return paragraphs


def _sentences(plan: Plan) -> Iterator[str]:
    settings, matrix = plan.settings, plan.matrix
    if isinstance(primary := matrix.by_id[matrix.primary], TauPrior):
        named = msgspec.structs.replace(settings, primary=primary.id)
        yield from protocol_sentences(Listing(named, plan.scale, list(matrix.priors), in_unknown_unit=False))
    else:
        yield f"We will fit a Bayesian arm-based network meta-analysis, with {primary.label} as the primary prior."
    if plan.scale.unit != 1:
        yield f"The built-in priors will be scaled by a within-arm SD of {plan.scale.unit:.3g}."
    if settings.rationale:
        yield f"Our reason for the primary prior is this: {sentence(settings.rationale)}"
    keys = join(" versus ".join(pair) for pair in plan.keys) or f"each treatment against {plan.reference_treatment}"
    yield f"The key comparisons will be {keys}."
    if thresholds := plan.thresholds[1:]:
        lines = ", and ".join(map(Notation(plan.scale, plan.thresholds).threshold, thresholds))
        yield f"We will also judge each interval against the clinical thresholds {lines}."
    if settings.covariate:
        yield f"We will examine {join(settings.covariate)} by meta-regression."
    if settings.risk_of_bias:
        yield "We will repeat the analysis without the trials at high risk of bias."
