"""Installs conda-forge packages into the user's cache, for machines that lack them."""

import json
import logging
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from nmareport import shell
from nmareport.errors import NmaReportError
from nmareport.runtime import executable
from nmareport.runtime.directories import locked, toolchain_directory
from nmareport.runtime.mirror import channel

log = logging.getLogger("nmareport")


def ignore_system_tools() -> bool:
    return os.environ.get("NMAREPORT_TOOLCHAIN") == "conda-forge"


@dataclass(frozen=True)
class Package:
    name: str
    spec: str
    description: str

    @property
    def prefix(self) -> Path:
        return toolchain_directory() / self.name

    @property
    def _marker(self) -> Path:
        """A file that is written last, so that an interrupted installation is never taken for a whole one."""
        return self.prefix / "nmareport-installed"

    def is_installed(self) -> bool:
        return self._marker.exists() and self._marker.read_text() == self.spec

    def refresh(self) -> None:
        if self.is_installed():
            self.install("go on with the copy that you have.", afresh=True)

    def install(self, by_hand: str, afresh: bool = False) -> Path:
        """Install the package, and return its folder. If that fails, `by_hand` tells the user what to do instead."""
        with locked(self.prefix, f"Waiting for another nmareport that is fetching {self.description}"):
            if afresh or not self.is_installed():
                self._fetch(channel(), by_hand)
                self._marker.write_text(self.spec)
        return self.prefix

    def _fetch(self, source: str, by_hand: str) -> None:
        log.info("Looking for %s on %s", self.description, _named(source))
        with subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("fetch.py"), self.spec, self.prefix],
            env=os.environ | {"NMAREPORT_CHANNEL": source, "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process:
            assert process.stdout and process.stderr
            if megabytes := process.stdout.readline().strip():
                log.info("Fetching %s: %s MB, once, into %s", self.description, megabytes, self.prefix)
            cause = process.stderr.read().strip().partition("\n")[0]
        if process.returncode:
            raise NmaReportError(
                f"{self.description} could not be fetched from {_named(source)} ({cause or 'it was stopped'}).\n"
                "Connect to the internet, and run once:\n    nmareport setup\n"
                "Or first name your institution's mirror of conda-forge:\n"
                f"    {shell.assignment('NMAREPORT_CHANNEL', 'ADDRESS')}\nOr {by_hand}"
            )


def _named(source: str) -> str:
    """Name a source for a message. A mirror's address is never shown, because it may hold a password."""
    return source if source == "conda-forge" else "your mirror of conda-forge"


def activated_environment(prefix: Path) -> dict[str, str]:
    """Return the environment variables of a shell in which `prefix` is activated."""
    from rattler.shell import ActivationVariables, PathModificationBehavior, Shell, activate

    windows = sys.platform == "win32"
    # By default rattler writes the present PATH twice, and cmd.exe takes 8,191 characters on a line.
    variables = ActivationVariables(path_modification_behavior=PathModificationBehavior.Replace)
    script = activate(prefix, variables, Shell.cmd_exe if windows else Shell.bash).script
    show = "import json, os; print(); print(json.dumps(dict(os.environ)))"
    file = prefix / ("nmareport-activate.bat" if windows else "nmareport-activate.sh")
    file.write_text(f'{script}\n{shell.quote(sys.executable)} -I -c "{show}"\n', encoding="utf-8")
    # Flags meant for another compiler would be carried into the build.
    inherited = {
        key: value
        for key, value in os.environ.items()
        if not key.endswith("FLAGS") and not key.startswith("CONDA_") and key not in ("CC", "CXX", "CMDSTAN", "MAKE")
    }
    try:
        output = executable.run(["cmd", "/d", "/c", file] if windows else ["bash", file], prefix, inherited)
    except executable.Stopped as error:
        raise NmaReportError(f"The script that prepares the compiler, {file}, failed: {error}.") from error
    return json.loads(next(line for line in output.splitlines() if line.startswith("{")))
