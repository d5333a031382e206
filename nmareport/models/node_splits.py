"""Direct against indirect evidence, under every prior at once.

The direct effect is one more column of the design, which comes from giving its treatment a second name in those trials.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from nmareport.models.design import build_design
from nmareport.models.effect_prior import EffectPrior
from nmareport.models.refit import Refit
from nmareport.network.estimability import Pair
from nmareport.network.loops import split
from nmareport.network.trials import Network
from nmareport.priors.tau import TauPrior
from nmareport.sampling.summary import Summary

SplitEvidence = Literal["direct", "indirect", "difference"]


@dataclass(frozen=True)
class NodeSplit:
    pair: Pair
    summaries: dict[str, dict[SplitEvidence, Summary]]  # by analysis; a side that zero cells leave unbounded is missing


def split_node(network: Network, pair: Pair, priors: Sequence[TauPrior], effect_prior: EffectPrior) -> NodeSplit:
    relabelled, direct_name = split(network, pair)
    design = build_design(relabelled, effect_prior)
    if design is None:
        return NodeSplit(pair, {})
    indirect, comparator, direct = map(design.treatments.index, (*pair, direct_name))
    wanted: dict[SplitEvidence, tuple[int, int]] = {
        "direct": (comparator, direct),
        "indirect": (comparator, indirect),
        "difference": (indirect, direct),
    }
    block = design.treatment_block
    estimable = {evidence: (a, b) for evidence, (a, b) in wanted.items() if block[a] == block[b]}
    if not estimable:
        return NodeSplit(pair, {})
    found = Refit.of(design, priors).summaries(design.contrasts(list(estimable.values())))
    return NodeSplit(
        pair,
        {
            analysis: {evidence: summary.under(row) for row, evidence in enumerate(estimable)}
            for analysis, summary in found.items()
        },
    )
