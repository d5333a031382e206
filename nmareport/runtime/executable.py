"""Runs a compiled program, and says why it stopped if it fails."""

import logging
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from nmareport.errors import NmaReportError

_KILLED = "it was killed, by a person or by the system for lack of memory, in which case --jobs 1 may help"
_CAUSES = {
    -9: _KILLED,
    # Windows's status codes
    0xC0000135: "a library (DLL) that it needs was not found",
    0xC0000139: "Windows found the wrong version of a library (DLL) that it needs",
}
_LONGEST_QUOTE = 300


class Stopped(NmaReportError):
    """A program failed. The message gives the cause as a clause, to end a sentence with."""

    def __init__(self, cause: str, output: str = "") -> None:
        super().__init__(cause)
        self.output = output


def run(command: Sequence[str | Path], folder: Path | None, environment: Mapping[str, str] | None = None) -> str:
    """Run a program to its end, and return all that it printed."""
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise Stopped(f"{Path(command[0]).name} could not be started ({error.strerror})") from error
    output = done.stdout + done.stderr
    if done.returncode:
        logging.getLogger("nmareport").debug("%s printed:\n%s", command[0], output)
        raise Stopped(cause_of(done.returncode, done.stderr), output)
    return output


def cause_of(code: int, complaints: str) -> str:
    """Say why a program ended with this exit code, as a clause."""
    if "bad_alloc" in complaints:
        return "it ran out of memory, and --jobs 1 may help"
    if code in _CAUSES:
        return _CAUSES[code]
    if code < 0:
        return f"it was ended by a signal ({signal.strsignal(-code)})"
    if code >= 0xC0000000:
        return f"Windows ended it with the status 0x{code:X}"
    if lines := complaints.strip().splitlines():
        return f'its last words were "{lines[-1].strip()[:_LONGEST_QUOTE]}"'
    return f"it ended with the code {code}, and gave no reason"
