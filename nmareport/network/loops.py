"""Where the evidence can be set against itself: repeated comparisons, loops, and comparisons that can be split."""

from dataclasses import replace
from itertools import combinations

import msgspec
import networkx as nx

from nmareport.network.estimability import Pair, estimable_sets
from nmareport.network.graph import spare_contrasts
from nmareport.network.trials import Network
from nmareport.outcomes.kinds import AnyArm

# No name in the data has a control character, so a name with this after it is new.
_APART = "\0"


def _informative_designs(network: Network, all_estimated: bool) -> list[frozenset[str]]:
    """List the set of treatments that each study compares. An arm whose effect is infinite compares nothing."""
    groups = [set(network.treatments)] if all_estimated else estimable_sets(network)
    group_of = {name: number for number, group in enumerate(groups) for name in group}
    parts: dict[tuple[str, int], list[AnyArm]] = {}
    for arm in network.arms:
        parts.setdefault((arm.study, group_of[arm.treatment]), []).append(arm)
    return [frozenset(arm.treatment for arm in arms) for arms in parts.values() if network.outcome.informs(arms)]


def informs_tau(network: Network, all_estimated: bool) -> bool:
    """Say whether the data inform tau, which needs an estimated comparison that is repeated or lies in a loop."""
    return spare_contrasts(_informative_designs(network, all_estimated)) > 0


def consistency_constraints(network: Network, all_estimated: bool) -> int:
    """Counts the constraints that the model of unrelated mean effects drops.

    That model takes each study's contrasts against its first arm in treatment order.
    """
    position = {name: index for index, name in enumerate(network.treatments)}
    pairs = set()
    for design in _informative_designs(network, all_estimated):
        first = min(design, key=position.__getitem__)
        pairs |= {frozenset((first, other)) for other in design - {first}}
    return spare_contrasts(pairs)


def splittable_pairs(network: Network) -> list[Pair]:
    """Returns the pairs that trials compare directly, and that the other trials still link.

    The whole of each trial that has both treatments is taken out, as in gemtc (van Valkenhoef et al. 2016).
    """
    designs = {frozenset(arm.treatment for arm in arms) for arms in network.studies.values()}
    # Each design is a node beside its treatments, so that leaving out the node leaves out its trials whole.
    graph = nx.Graph((design, treatment) for design in designs for treatment in design)

    def can_be_split(treatment: str, comparator: str) -> bool:
        direct = nx.common_neighbors(graph, treatment, comparator)
        return bool(direct) and nx.has_path(nx.restricted_view(graph, direct, []), treatment, comparator)

    return [(later, earlier) for earlier, later in combinations(network.treatments, 2) if can_be_split(later, earlier)]


def split(network: Network, pair: Pair) -> tuple[Network, str]:
    """Return the network with a pair's direct evidence set apart, and the treatment's new name in that evidence.

    In each trial of both, the two arms stand as a study of their own. Against the comparator, the new name then has
    the direct effect, and the old one the indirect.
    """
    treatment, new_name = pair[0], pair[0] + _APART
    arms: list[AnyArm] = []
    for study in network.modelled.studies.values():
        direct = [arm for arm in study if arm.treatment in pair]
        if len(direct) < 2:
            arms += study
            continue
        for arm in direct:
            name = new_name if arm.treatment == treatment else arm.treatment
            arms.append(msgspec.structs.replace(arm, study=arm.study + _APART, treatment=name))
        if len(study) > 3:
            arms += (arm for arm in study if arm.treatment not in pair)
    return replace(network, arms=tuple(arms)), new_name
