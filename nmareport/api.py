"""What a Python program uses."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import pandas as pd

from nmareport.analysis import Data, cached_record, carry_out, make_plan
from nmareport.errors import InputError
from nmareport.notebook import posterior_draws, report_figure, summary_html
from nmareport.results.record import AnalysisRecord
from nmareport.results.stored import from_json
from nmareport.runtime.readiness import get_ready
from nmareport.settings import combined, make_settings, read_config

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results(AnalysisRecord):
    """Each table is a DataFrame by its name, as in `results.verdicts`."""

    @staticmethod
    def of(record: AnalysisRecord) -> "Results":
        return Results(record.settings, record.network, record.scale, record.run, record.tables)

    def write(self, out: str | PathLike[str]) -> list[Path]:
        """Write the report and its tables into the folder `out`, and return the paths of the report's files."""
        from nmareport.report.write import write_report

        return write_report(self, Path(out))

    def figure(self, name: str) -> "Figure":
        """Draw one of the report's figures with Matplotlib. Its name is that of its file in `figures/`, as "forest"."""
        return report_figure(self, name)

    def draws(self, analysis: str | None = None) -> pd.DataFrame:
        """Return 4,000 equally weighted posterior draws of an analysis, by default the primary one.

        The columns are `tau` (or the arm-based model's `sd`) and each treatment's effect against the reference, as in
        "Aspirin vs Placebo". Effects are on the scale of the table `effects`, so a ratio is given as its logarithm.
        """
        return posterior_draws(self, analysis or self.run.primary)

    def _repr_html_(self) -> str:
        from nmareport.report.terminal import summary_lines

        return summary_html(summary_lines(self), self.tables)


def analyze(
    data: Data,
    *,
    config: str | PathLike[str] | None = None,
    jobs: int | None = None,
    quiet: bool = False,
    **settings: Any,
) -> Results:
    """Fit the prior matrix to a file or a DataFrame.

    The keywords are the options of `nmareport analyze`, as in `outcome_type="mortality"` or `threshold=[0.8]`.
    The result has the tables as DataFrames, and `write(folder)` for the report.
    """
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise InputError("jobs is a whole number, 1 or more.")
    stored = read_config(Path(config)) if config else {}
    plan = make_plan(data, make_settings(combined(stored, settings)))
    plan.network.log_notes()
    cached = cached_record(plan)
    get_ready(not (cached or plan.network.outcome.exact), formats=())
    return Results.of(cached or carry_out(plan, jobs, quiet))


def load_results(path: Path) -> Results:
    """Open a `results.json`, or the output folder that holds one."""
    file = path / "results.json" if path.is_dir() else path
    try:
        return from_json(file.read_bytes(), Results)
    except (OSError, ValueError, KeyError, TypeError, msgspec.MsgspecError) as error:
        raise InputError(f"Cannot open {file} as nmareport's results: {error}") from error
