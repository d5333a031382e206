"""How a variant's treatments differ from those of the main analysis."""

from nmareport.network.names import name_key
from nmareport.network.trials import Network
from nmareport.settings import Settings


def new_treatments(main: Network, variant: Network) -> dict[str, list[str]]:
    """Map each treatment that only the variant has to those whose place it takes, as a dose takes its drug's.

    It takes the place of a treatment that is gone from every trial of both analyses in which the new one appears.
    """
    gone: dict[str, list[set[str]]] = {name: [] for name in variant.treatments if name not in main.treatments}
    for study in variant.studies.keys() & main.studies.keys():
        before, after = ({arm.treatment for arm in each.studies[study]} for each in (main, variant))
        for name in after & gone.keys():
            gone[name].append(before - after)
    return {name: sorted(set.intersection(*sets)) if sets else [] for name, sets in gone.items()}


def lost_treatments(main: Network, variant: Network, settings: Settings) -> list[str]:
    """Return the main analysis's treatments that a variant lacks, although it neither excludes nor replaces them."""
    replaced = [old for olds in new_treatments(main, variant).values() for old in olds]
    accounted_for = set(map(name_key, (*variant.treatments, *settings.exclude_treatment, *replaced)))
    return [name for name in main.treatments if name_key(name) not in accounted_for]
