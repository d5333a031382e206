"""Reports how far a Bayesian network meta-analysis depends on its heterogeneity priors."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nmareport.errors import Choice, InputError, NmaReportError, Question
from nmareport.version import __version__

if TYPE_CHECKING:
    from nmareport.api import Results, analyze
    from nmareport.loading import load
    from nmareport.reading.read import check
    from nmareport.reviews.api import ReviewResults, review

__all__ = [
    "Choice",
    "InputError",
    "NmaReportError",
    "Question",
    "Results",
    "ReviewResults",
    "__version__",
    "analyze",
    "check",
    "load",
    "review",
]

# These are imported on first use, so that `nmareport --help` does not wait for pandas and SciPy.
_HOMES = {
    "analyze": "api",
    "Results": "api",
    "load": "loading",
    "check": "reading.read",
    "review": "reviews.api",
    "ReviewResults": "reviews.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nmareport' has no attribute {name!r}")
    return getattr(import_module(f"nmareport.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
