"""HTML to PDF/A-3. WeasyPrint runs in a process of its own, so that this one can draw the bitmaps meanwhile."""

import logging
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from typing import Self

from nmareport.errors import NmaReportError
from nmareport.runtime.pango import pango_prefix


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes
    description: str = ""


class PdfPress:
    """Sets one PDF: `submit` returns at once, and `collect` waits. Leaving the block ends the process."""

    def __enter__(self) -> Self:
        pango_prefix()  # here, where the user can see a download
        self._errors = tempfile.TemporaryFile()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "nmareport.publish.typesetter"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        return self

    def __exit__(self, *error: object) -> None:
        self._process.kill()
        with suppress(OSError), self._errors, self._process:  # closes the pipes, one of which may be broken
            pass

    def submit(self, html: str, attachments: Sequence[Attachment]) -> None:
        assert self._process.stdin
        with suppress(OSError):  # if the process has ended, `collect` says why
            pickle.dump((html, [astuple(item) for item in attachments]), self._process.stdin)
            self._process.stdin.close()

    def collect(self) -> bytes:
        assert self._process.stdout
        output = self._process.stdout.read()
        if code := self._process.wait():
            self._errors.seek(0)
            lines = self._errors.read().decode(errors="replace").strip().splitlines()
            cause = lines[-1][:400] if lines and code > 0 else "its process was stopped, perhaps for lack of memory"
            raise NmaReportError(f"The PDF could not be made: {cause.rstrip('.')}. --format html does without it.")
        pdf, warnings = pickle.loads(output)
        for warning in warnings:
            logging.getLogger("nmareport").warning("While setting the PDF: %.300s", warning)
        return pdf
