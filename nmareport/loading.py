"""Opens what an earlier run wrote, whether that was one analysis or a review."""

from os import PathLike
from pathlib import Path

from nmareport.api import Results, load_results
from nmareport.reviews.api import ReviewResults
from nmareport.reviews.stored import is_review, load_review


def load(path: str | PathLike[str]) -> Results | ReviewResults:
    """Open a `results.json`, the output folder that holds one, or the output folder of a review."""
    return load_review(Path(path)) if is_review(Path(path)) else load_results(Path(path))
