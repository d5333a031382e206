"""Work that the page hands to a process of its own, as the server sees it. `worker.py` is the other end."""

import os
import subprocess
import sys
import threading
from typing import Literal

import msgspec

_SECONDS_TO_STOP = 15
_VANISHED = "It ended without warning. The computer may have run out of memory, or another program may have ended it."


class AnalysisStatus(msgspec.Struct):
    name: str
    share: float = 0.0
    state: str = "waiting"
    problem: str = ""


class Status(msgspec.Struct):
    """All that the page shows of the work. The worker sends a whole one several times a second."""

    state: Literal["running", "done", "failed", "stopped"] = "running"
    doing: str = "Starting"
    share: float = 0.0
    seconds_left: float | None = None
    analyses: list[AnalysisStatus] = []
    warnings: list[str] = []
    problem: str = ""


class Background:
    """Starts a worker and listens to it.

    A worker ends itself and its samplers as soon as nobody listens. So Stop and a server that is killed are one case,
    and it needs no signal, of which Windows has none.
    """

    def __init__(self, *arguments: str) -> None:
        self.status = Status()
        self._stopping = threading.Event()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "nmareport.page.worker", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("NMAREPORT_DEBUG") else subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @property
    def running(self) -> bool:
        return self.status.state == "running"

    def stop(self) -> None:
        """Return when the worker and its samplers have ended."""
        self._stopping.set()
        self._listener.join(_SECONDS_TO_STOP)

    def _listen(self) -> None:
        assert self._process.stdout
        last = self.status
        with self._process.stdout as lines:
            for line in lines:
                if line.endswith(b"\n"):  # a worker that is killed may leave half a line
                    last = msgspec.json.decode(line, type=Status)
                if last.state != "running" or self._stopping.is_set():
                    break
                self.status = last
        self._process.wait()
        if last.state == "running":
            last.state, last.problem = ("stopped", "") if self._stopping.is_set() else ("failed", _VANISHED)
        self.status = last
