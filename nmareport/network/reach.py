"""Which treatments can still be compared when one trial is taken out."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set

import networkx as nx
import numpy as np

from nmareport.arrays import Ints
from nmareport.network.estimability import directed_graph

Arrow = tuple[str, str]


class Reach:
    """The sets of treatments that reach each other, in a graph to which each trial adds its own arrows.

    Only a trial that alone supplies some arrow can change the sets, so most trials need no search.
    """

    def __init__(self, treatments: Sequence[str], by_study: Mapping[str, Set[Arrow]]) -> None:
        trials = Counter(arrow for arrows in by_study.values() for arrow in arrows)
        graph = directed_graph(treatments, trials)

        def numbered(lost: Sequence[Arrow]) -> Ints:
            graph.remove_edges_from(lost)
            number = {
                name: index for index, found in enumerate(nx.strongly_connected_components(graph)) for name in found
            }
            graph.add_edges_from(lost)
            return np.array([number[name] for name in treatments])

        lone = {study: [arrow for arrow in arrows if trials[arrow] == 1] for study, arrows in by_study.items()}
        self._whole, self._without = numbered([]), {study: numbered(lost) for study, lost in lone.items() if lost}

    def without(self, study: str) -> Ints:
        """Give the number of each treatment's set, once this trial is taken out."""
        return self._without.get(study, self._whole)

    def new_sets(self, study: str) -> int:
        return int(self.without(study).max() - self._whole.max())
