"""Several columns that fit one role are one column, if they say the same."""

from collections.abc import Collection
from typing import NoReturn

from nmareport.errors import InputError
from nmareport.reading.numbers import has_digit, is_missing
from nmareport.settings import option
from nmareport.words import join, quoted_list

Candidates = dict[str, list[str]]  # header -> its cells


def agreed_numbers(role: str, candidates: Candidates) -> str:
    """A column without a single number, such as a legend, is no rival."""
    first, *rest = [header for header, cells in candidates.items() if any(map(has_digit, cells))] or [*candidates][:1]
    for other in rest:
        pairs = zip(candidates[first], candidates[other], strict=True)
        if any(a != b and not (is_missing(a) and is_missing(b)) for a, b in pairs):
            refuse_to_choose(role, [first, *rest])
    return first


def agreed_names(role: str, candidates: Candidates) -> str:
    """Of a code and a name that agree, the name; but for a study, the column with fewer gaps."""
    if len(candidates) == 1:
        return next(iter(candidates))

    def merit(header: str) -> tuple[int, bool]:
        given = [cell for cell in candidates[header] if not is_missing(cell)]
        return len(given) if role == "study" else 0, any(map(str.isalpha, "".join(given)))

    best = max(candidates, key=merit)
    if not all(pair_off(candidates[best], other) for other in candidates.values()):
        refuse_to_choose(role, candidates)
    return best


def pair_off(first: list[str], second: list[str]) -> bool:
    """Whether each value of one column always goes with the same value of the other, where both are given."""
    cells = set(zip(first, second, strict=True))
    pairs = {(a.casefold(), b.casefold()) for a, b in cells if not is_missing(a) and not is_missing(b)}
    return len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})


def refuse_to_choose(role: str, headers: Collection[str]) -> NoReturn:
    options = [option("--column", f"{role}={header}") for header in headers]
    raise InputError(
        f"The columns {quoted_list(headers)} could each be the {role}, and they differ. "
        f"Choose one with {join(options, 10, 'or')}."
    )
