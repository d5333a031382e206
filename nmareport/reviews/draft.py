"""The review.toml that `nmareport plan` writes, with blanks for what only the authors can say."""

import os
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, get_args

import tomli_w

from nmareport.errors import InputError
from nmareport.network.names import name_key, tidy
from nmareport.outcomes.scales import SCALES
from nmareport.reading.catalogue import FoundOutcome
from nmareport.reading.read import find_outcomes, read_network
from nmareport.reviews.protocol import BLANK, REVIEW_VERSION, folder_of
from nmareport.settings import RhodesOutcome, TurnerOutcome, make_settings
from nmareport.words import count, join, quoted_list

_WIDTH = 116
_COMMENT_COLUMN = 32


class Found(NamedTuple):
    file: Path
    outcome: FoundOutcome
    treatments: tuple[str, ...]  # none if it cannot be read as it stands


def survey(files: Sequence[Path], column: Mapping[str, str]) -> list[Found]:
    found = []
    for file in dict.fromkeys(files):
        try:
            outcomes = find_outcomes(file, make_settings({"column": column}))
        except InputError as error:
            raise InputError(f"{file}: {error}" if len(files) > 1 else str(error)) from None
        found += [Found(file, outcome, _treatments(file, outcome, column)) for outcome in outcomes]
    return found


def _treatments(file: Path, outcome: FoundOutcome, column: Mapping[str, str]) -> tuple[str, ...]:
    for measure in [outcome.measure] if outcome.measure else outcome.measures:
        with suppress(InputError):
            settings = make_settings({"outcome": outcome.name, "measure": measure, "column": column})
            return read_network(file, settings).treatments
    return ()


def write_draft(found: Sequence[Found], column: Mapping[str, str], out: Path) -> None:
    text = "\n".join(_lines(found, column, out)) + "\n"
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{out} exists, and is never replaced. Move it, or name another file with --out.") from None


def _lines(found: Sequence[Found], column: Mapping[str, str], out: Path) -> Iterator[str]:
    files = {each.file: _path_from(out.parent, each.file) for each in found}
    yield from _comment(
        f'Fill in each "", or delete its line. Then run: nmareport review {out.name}\n'
        "Any option of `nmareport analyze` can go up here for every outcome, or under an outcome for that one."
    )
    yield _line("review_version", REVIEW_VERSION)
    yield _line("title", BLANK, "of the report")
    if len(files) == 1:
        yield _line("data", files[found[0].file], "relative to this file")
    yield from (f"column.{_line(role, header)}" for role, header in column.items())
    networks = [each.treatments for each in found if each.treatments]
    if common := [name for name in (networks[0] if networks else ()) if all(name in each for each in networks)]:
        yield _line("reference", BLANK, f"what the others are compared with: {quoted_list(common, 12, 'or')}")

    folders = [name_key(folder_of(each.outcome.name)) for each in found]
    for each, folder in zip(found, folders, strict=True):
        needs_no_picking = each.outcome.headed and sum(other.file == each.file for other in found) == 1
        name = f"{each.file.stem}, {each.outcome.name}" if folders.count(folder) > 1 else each.outcome.name
        lines = ["[[outcomes]]", *[_line("data", files[each.file])] * (len(files) > 1)]
        lines += [_line("outcome", each.outcome.name, "as the data have it")] * (not needs_no_picking)
        lines += [_line("name", each.file.stem if needs_no_picking else name, "as the report should call it")]
        lines += _choices(each.outcome)
        yield ""
        yield from _comment(_description(each.outcome))
        yield from lines if each.outcome.data else (f"# {line}" for line in lines)
    yield ""
    yield from _variant(found)


def _description(outcome: FoundOutcome) -> str:
    size = f"{count(outcome.studies, 'study')} of {count(outcome.treatments, 'treatment')}" * bool(outcome.studies)
    data = outcome.data if outcome.headed else "counts; delete this entry if they are not an outcome"
    problem = f"\nAs it stands it cannot be read. {outcome.problem}" if outcome.problem else ""
    return ", with ".join(filter(None, (size, data))) + problem


def _choices(outcome: FoundOutcome) -> Iterator[str]:
    if len(outcome.measures) > 1:
        yield _line("measure", outcome.measure or BLANK, f"one of {', '.join(outcome.measures)}")
    kinds = {SCALES[measure].is_ratio for measure in ([outcome.measure] if outcome.measure else outcome.measures)}
    types: tuple[str, ...] = get_args(TurnerOutcome)
    if kinds == {False}:
        types = get_args(RhodesOutcome)
        yield _line("better", BLANK, 'which values are wanted: "higher" or "lower"')
    else:
        instead = '; for "md" or "smd" write better = "higher" or "lower" instead' * (False in kinds)
        yield _line("events", BLANK, f'whether the event is "good" or "bad"{instead}')
    yield _line("outcome_type", BLANK, f"picks the empirical prior: {quoted_list(types, word='or')}")


def _variant(found: Sequence[Found]) -> Iterator[str]:
    filters = {column: values for each in found for column, values in each.outcome.filters.items()}
    usable = join((f"{column} ({'|'.join(values)})" for column, values in filters.items()), 8)
    yield from _comment(
        "A variant is a planned sensitivity analysis, on other trials or with other options. "
        "To have one, take the # off the last lines and change them."
        + f"\nColumns that `where` could use: {usable}."
        * bool(filters)
    )
    example = next((f"{column}={values[0]}" for column, values in filters.items()), "")
    yield "# [[variants]]"
    yield "# " + _line("name", f"Trials with {example}" if example else "Without some trials")
    yield "# " + (_line("where", example) if example else 'exclude_study = ["Smith 2001", "Jones 2004"]')


def _path_from(folder: Path, file: Path) -> str:
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another of Windows's drives
        return file.resolve().as_posix()


def _line(key: str, value: str | int, comment: str = "") -> str:
    line = tomli_w.dumps({key: value}).rstrip()
    return f"{line:<{_COMMENT_COLUMN - 2}}  # {tidy(comment)}" if comment else line


def _comment(text: str) -> Iterator[str]:
    return (f"# {line}" for part in text.splitlines() for line in textwrap.wrap(tidy(part), _WIDTH))
