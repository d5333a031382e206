"""Progress and the time left, on standard error."""

import sys
import threading
import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

_SECONDS_BETWEEN_LINES = 10


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Progress:
    """Shows a bar on a terminal, and elsewhere a line now and then. Work is in any unit, and may grow on the way."""

    def __init__(self, title: str = "", quiet: bool = False) -> None:
        self._title, self._quiet = title, quiet
        self._lock = threading.Lock()
        self._expected: dict[str, float] = {}
        self._done = 0.0
        self._ended = threading.Event()
        self._started = self._last_line = time.monotonic()
        self._bar = Bar(
            TextColumn(title, markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=2,
        )
        self._task = self._bar.add_task("", total=None)
        self._live = not quiet and sys.stderr.isatty()

    def __enter__(self) -> Self:
        self._started = self._last_line = time.monotonic()  # a first run compiles in between
        if self._live:
            self._bar.reset(self._task)
            self._bar.start()
        elif not self._quiet:
            print(self._title, file=sys.stderr, flush=True)
            threading.Thread(target=self._break_silences, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._ended.set()
        if self._live:
            self._bar.stop()

    def _break_silences(self) -> None:
        """Print a line during a long step that cannot tell how far it has got, such as one slow chain."""
        while not self._ended.wait(_SECONDS_BETWEEN_LINES / 2):
            now = time.monotonic()
            if now - self._last_line > max(2 * _SECONDS_BETWEEN_LINES, (now - self._started) / 3):
                self._last_line = now
                print(f"  still working, after {duration(now - self._started)}", file=sys.stderr, flush=True)

    def expect(self, name: str, work: float) -> None:
        """Set how much work the step called `name` probably has left."""
        with self._lock:
            self._expected[name] = work

    def spend(self, name: str, work: float) -> None:
        with self._lock:
            self._done += work
            # A step that overruns its expected work probably has a little more to do.
            self._expected[name] = max(self._expected.get(name, 0) - work, work)
            share = self._done / (self._done + sum(self._expected.values())) if self._done else 0.0
        self.reach(share)

    def reach(self, share: float) -> None:
        """Show that this share of the work is done."""
        if self._quiet or not 0 < share < 1:
            return
        now = time.monotonic()
        left = f"about {duration((now - self._started) * (1 - share) / share)} left"
        self._bar.update(self._task, total=1, completed=share, description=left)
        if not self._live and now - self._last_line > max(_SECONDS_BETWEEN_LINES, (now - self._started) / 4):
            self._last_line = now
            print(f"  {share:.0%}, {left}", file=sys.stderr, flush=True)


class Overall(Progress):
    """The progress of several jobs together."""

    def __init__(self, title: str, quiet: bool) -> None:
        super().__init__(title, quiet)
        self._parts: list[Part] = []

    def part(self, weight: float) -> "Part":
        self._parts.append(Part(self, weight))
        return self._parts[-1]

    def add_up(self) -> None:
        self.reach(sum(part.weight * part.share for part in self._parts) / sum(part.weight for part in self._parts))


class Part(Progress):
    """The progress of one job, counted in its own unit. `weight` is its size relative to the other jobs."""

    def __init__(self, whole: Overall, weight: float) -> None:
        super().__init__(quiet=True)
        self._whole, self.weight, self.share = whole, weight, 0.0

    def reach(self, share: float) -> None:
        self.share = share
        self._whole.add_up()
