"""Runs the typesetter. It has a process of its own, so that it loads and works while this one does other things."""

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


class PdfPress:
    """Makes one PDF: `submit` hands it over, and `collect` waits for it. Leaving the block ends the process."""

    def __enter__(self) -> Self:
        self._errors = tempfile.TemporaryFile()
        self._scratch = tempfile.TemporaryDirectory(prefix="nmareport-", ignore_cleanup_errors=True)  # for its fonts
        own = {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONIOENCODING": "utf-8", "TMPDIR": self._scratch.name}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "nmareport.publish.typesetter"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=os.environ | own,
        )
        return self

    def __exit__(self, *error: object) -> None:
        self._process.kill()
        with suppress(OSError), self._scratch, self._errors, self._process:  # closes the pipes; one may be broken
            pass

    def submit(self, job: Job) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin:  # if the process has ended, `collect` says why
            self._process.stdin.write(msgspec.msgpack.encode(job))

    def collect(self) -> bytes:
        assert self._process.stdout
        pdf, code = self._process.stdout.read(), self._process.wait()
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        if code:
            cause = lines[-1][:400] if lines and code > 0 else "its process was stopped, perhaps for lack of memory"
            raise PdfError(f"The PDF could not be made: {cause.rstrip('.')}.")
        for line in lines:
            if line.startswith(WARNING):
                logging.getLogger("nmareport").warning("%.300s", line)
        return pdf


def set_pdf(html: str) -> bytes:
    with PdfPress() as press:
        press.submit(Job(html))
        return press.collect()
