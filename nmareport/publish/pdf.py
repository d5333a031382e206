"""Runs the typesetter. It has a process of its own, so that it can load and work while this one does other things."""

import atexit
import logging
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Self

import msgspec

from nmareport.errors import NmaReportError
from nmareport.publish.typesetter.job import WARNING, Job


class PdfError(NmaReportError):
    pass


class _Process:
    def __init__(self) -> None:
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.popen = subprocess.Popen(
            [sys.executable, "-P", "-W", "ignore", "-m", "nmareport.publish.typesetter"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONIOENCODING": "utf-8"},
        )

    def end(self) -> None:
        self.popen.kill()
        with suppress(OSError), self.errors, self.popen:  # closes the pipes, one of which may be broken
            pass


_waiting: list[_Process] = []


def warm_up() -> None:
    """Has a typesetter load now, for the next PDF. Call it only once Pango is there."""
    if not _waiting:
        _waiting.append(process := _Process())
        atexit.register(process.end)


class PdfPress:
    """Sets one PDF: `submit` hands it over, and `collect` waits for it. Leaving the block ends the process."""

    def __enter__(self) -> Self:
        self._process = _waiting.pop() if _waiting else _Process()
        return self

    def __exit__(self, *error: object) -> None:
        self._process.end()

    def submit(self, job: Job) -> None:
        pipe = self._process.popen.stdin
        assert pipe
        with suppress(OSError), pipe:  # if the process has ended, `collect` says why
            pipe.write(msgspec.msgpack.encode(job))

    def collect(self) -> bytes:
        assert self._process.popen.stdout
        pdf, code = self._process.popen.stdout.read(), self._process.popen.wait()
        self._process.errors.seek(0)
        messages = self._process.errors.read().decode(errors="replace").strip().splitlines()
        if code:
            cause = (
                messages[-1][:400] if messages and code > 0 else "its process was stopped, perhaps for lack of memory"
            )
            raise PdfError(f"The PDF could not be made: {cause.rstrip('.')}.")
        for message in messages:
            if message.startswith(WARNING):
                logging.getLogger("nmareport").warning("%.300s", message)
        return pdf


def set_pdf(html: str) -> bytes:
    with PdfPress() as press:
        press.submit(Job(html))
        return press.collect()
