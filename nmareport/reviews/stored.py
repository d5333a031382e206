"""Opens the folder that a review was written to."""

from dataclasses import replace
from pathlib import Path

from nmareport.api import Results, load_results
from nmareport.batch.jobs import Failure
from nmareport.reviews.api import ReviewResults
from nmareport.reviews.prepare import Analysis
from nmareport.reviews.protocol import MAIN, PlannedOutcome, Protocol, read_protocol
from nmareport.reviews.results import INDEX, PROTOCOL_COPY, IndexRow, read_index, read_table
from nmareport.settings import Settings


def is_review(path: Path) -> bool:
    return (path / INDEX).is_file()


def load_review(folder: Path) -> ReviewResults:
    """Release 0.2.0 kept its variants only as rows of the tables, so they are in `tables` and not in `variants`."""
    index = read_index(folder)
    analyses: dict[Analysis, Results | Failure] = {}
    for row in index:
        analysis = Analysis(row.outcome, row.variant)
        if row.error:
            analyses[analysis] = Failure(row.error, bad_input=True)
        elif file := row.results or (row.folder and f"{row.folder}/results.json"):
            analyses[analysis] = _named(load_results(folder / file), row.outcome)
    if (folder / PROTOCOL_COPY).is_file():
        # The copy's paths lead nowhere, which does not matter, since no data are read.
        return ReviewResults(replace(read_protocol(folder / PROTOCOL_COPY), path=Path("review.toml")), analyses)
    tables = {file.stem: read_table(file) for file in sorted((folder / INDEX).parent.glob("*.csv"))}
    return ReviewResults(_protocol_of(index, analyses), analyses, tables)


def _named(results: object, name: str) -> Results:
    assert isinstance(results, Results)
    return replace(results, network=replace(results.network, source=replace(results.network.source, outcome=name)))


def _protocol_of(index: list[IndexRow], analyses: dict[Analysis, Results | Failure]) -> Protocol:
    """Make what stands for review.toml in a folder that has no copy of it."""
    titles = {found.settings.title for found in analyses.values() if isinstance(found, Results)}
    outcomes = [PlannedOutcome(row.outcome, row.folder, None, Settings()) for row in index if row.variant == MAIN]
    shown = Settings(title=titles.pop() if len(titles) == 1 else None)
    return Protocol(Path("review.toml"), b"", shown, outcomes, [], [])
