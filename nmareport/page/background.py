"""Work that the page hands to a process of its own, as the server sees it. `worker.py` is the other end."""

import os
import subprocess
import sys
import threading
from typing import Literal

import msgspec

from nmareport.reviews.status import Status

_SECONDS_TO_STOP = 15
_VANISHED = "It ended without warning. The computer may have run out of memory, or another program may have ended it."


class News(msgspec.Struct):
    """All that the page shows of the work. The worker sends the whole of it several times a second."""

    state: Literal["running", "done", "failed", "stopped"] = "running"
    status: Status = Status()
    remark: str = ""  # the latest line of the log, such as what is being fetched
    warnings: list[str] = []
    problem: str = ""


class Background:
    """Starts a worker and listens to it.

    A worker ends itself and its samplers as soon as nobody listens. So Stop and a server that is killed are one case,
    and neither needs a signal, which Windows lacks.
    """

    def __init__(self, *arguments: str) -> None:
        self.news = News()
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
        return self.news.state == "running"

    def stop(self) -> None:
        """Return when the worker and its samplers have ended."""
        self._stopping.set()
        self._listener.join(_SECONDS_TO_STOP)

    def _listen(self) -> None:
        assert self._process.stdout
        last = News()
        with self._process.stdout as lines:
            for line in lines:
                if line.endswith(b"\n"):  # a worker that is killed may leave half a line
                    last = msgspec.json.decode(line, type=News)
                if last.state != "running" or self._stopping.is_set():
                    break
                self.news = last
        self._process.wait()
        if last.state == "running":
            state, problem = ("stopped", "") if self._stopping.is_set() else ("failed", _VANISHED)
            last = msgspec.structs.replace(last, state=state, problem=problem)
        self.news = last
