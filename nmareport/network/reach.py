"""Which treatments can still be compared when one trial is taken out."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from nmareport.arrays import Ints
from nmareport.network.graph import mutually_reachable

Graph = dict[str, set[str]]


class Reach:
    """The sets of treatments that reach each other, in a graph to which each trial adds its own arrows.

    Only a trial that alone supplies some arrow can change the sets, so most trials need no search.
    """

    def __init__(self, treatments: Sequence[str], by_study: Mapping[str, Graph]) -> None:
        own = {
            study: {(tail, head) for tail, heads in graph.items() for head in heads if head != tail}
            for study, graph in by_study.items()
        }
        trials = Counter(arrow for arrows in own.values() for arrow in arrows)
        graph: Graph = {name: set() for name in treatments}
        for tail, head in trials:
            graph[tail].add(head)

        def numbered(lost: Sequence[tuple[str, str]]) -> Ints:
            fewer = {tail: graph[tail] - {b for a, b in lost if a == tail} for tail, _ in lost}
            number = {name: index for index, found in enumerate(mutually_reachable(graph | fewer)) for name in found}
            return np.array([number[name] for name in treatments])

        lone = {study: [arrow for arrow in arrows if trials[arrow] == 1] for study, arrows in own.items()}
        self._whole, self._without = numbered([]), {study: numbered(lost) for study, lost in lone.items() if lost}

    def without(self, study: str) -> Ints:
        """Give the number of each treatment's set, once this trial is taken out."""
        return self._without.get(study, self._whole)

    def new_sets(self, study: str) -> int:
        return int(self.without(study).max() - self._whole.max())
