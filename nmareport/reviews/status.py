"""How far the run of a review has come, for whoever follows it. This module imports nothing heavy."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import Literal

import msgspec

Stage = Literal["checking", "preparing", "fitting", "writing", "done", "stopped", "failed"]
_SECONDS_FOR_A_REPORT = 8.0


class AnalysisStatus(msgspec.Struct, frozen=True):
    outcome: str
    variant: str = "main"
    share: float = 0.0
    error: str = ""  # empty unless it failed


class Status(msgspec.Struct, frozen=True):
    """`share` is that of the whole run. When it is done, `message` has the report's headline."""

    stage: Stage = "checking"
    share: float = 0.0
    seconds_left: float | None = None
    message: str = ""
    analyses: list[AnalysisStatus] = []


class Tracker:
    """Adds up the progress of a review's fits and of its writing, and tells `watch` of every step."""

    def __init__(self, watch: Callable[[Status], None] | None = None) -> None:
        self._watch, self._lock = watch, threading.Lock()
        self._stage: Stage = "checking"
        self._analyses: dict[tuple[str, str], AnalysisStatus] = {}
        self._work: dict[tuple[str, str], float] = {}
        self._writing_work, self._written, self._started = 1.0, 0.0, time.monotonic()

    def expect(self, fits: Mapping[tuple[str, str], float], reports: int) -> None:
        """Give the likely CPU seconds of each (outcome, variant), and the number of reports to write."""
        self._work, self._writing_work = dict(fits), _SECONDS_FOR_A_REPORT * reports
        self._analyses = {key: AnalysisStatus(*key) for key in fits}

    def begin(self, stage: Stage, message: str = "") -> None:
        self._stage = stage
        self._tell(message)

    def fitted(self, analysis: tuple[str, str], state: float | str) -> None:
        """`state` is the share that is done, or else why the analysis failed."""
        share, error = (1.0, state) if isinstance(state, str) else (state, "")
        if self._stage != "fitting" and not error:  # the time spent on the toolchain says nothing about the rest
            self._stage, self._started = "fitting", time.monotonic()
        if share == 1 and not self._analyses[analysis].share:  # it was cached or refused, and took next to no time
            self._work[analysis] = 0.0
        self._analyses[analysis] = AnalysisStatus(*analysis, share, error)
        self._tell()

    def written(self, share: float) -> None:
        self._written = share
        self._tell()

    def _tell(self, message: str = "") -> None:
        if not self._watch:
            return
        with self._lock:  # the fits report from threads of their own
            done = sum(self._work[key] * each.share for key, each in self._analyses.items())
            share = (done + self._writing_work * self._written) / (sum(self._work.values()) + self._writing_work)
            left = (time.monotonic() - self._started) * (1 - share) / share if share else None
            self._watch(Status(self._stage, share, left, message, list(self._analyses.values())))
