"""Installs conda-forge packages into the user's cache, for machines that lack them."""

import json
import logging
import os
import shutil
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
        """Written last, so that an interrupted installation is never taken for a whole one."""
        return self.prefix / "nmareport-installed"

    def is_installed(self) -> bool:
        return self._marker.exists() and self._marker.read_text() == self.spec

    def refresh(self) -> None:
        if self.is_installed():
            self.install("go on with the copy that you have.", afresh=True)

    def install(self, by_hand: str, afresh: bool = False) -> Path:
        """`by_hand` ends the sentence that tells the user how to do without fetching."""
        with locked(self.prefix, f"Waiting for another nmareport that is fetching {self.description}"):
            if afresh or not self.is_installed():
                source = channel()
                try:
                    _run_in_own_loop(self, source)
                except Exception as error:  # rattler's errors share no base class
                    raise NmaReportError(
                        f"{self.description} could not be fetched from {_named(source)} "
                        f"({str(error).strip().partition(chr(10))[0]}).\n"
                        "Connect to the internet, and run once:\n    nmareport setup\n"
                        "Or first name your institution's mirror of conda-forge:\n"
                        f"    {shell.assignment('NMAREPORT_CHANNEL', 'ADDRESS')}\nOr {by_hand}"
                    ) from error
                self._marker.write_text(self.spec)
        return self.prefix


def _named(source: str) -> str:
    """Never a mirror's address, which may hold a password."""
    return source if source == "conda-forge" else "your mirror of conda-forge"


def _run_in_own_loop(package: Package, source: str) -> None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        asyncio.run(_fetch(package, source))
    else:  # a notebook already runs a loop in this thread
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _fetch(package, source)).result()


async def _fetch(package: Package, source: str) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = package.prefix.with_name(f"{package.name}-downloads")
    log.info("Looking for %s on %s", package.description, _named(source))
    records = await solve(
        [source], [package.spec], Gateway(downloads / "index"), virtual_packages=VirtualPackage.detect()
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    log.info("Fetching %s: %.0f MB, once, into %s", package.description, megabytes, package.prefix)
    shutil.rmtree(package.prefix, ignore_errors=True)  # only now that another copy is within reach
    await install(records, package.prefix, cache_dir=downloads / "packages", show_progress=False)
    shutil.rmtree(downloads, ignore_errors=True)


def activated_environment(prefix: Path) -> dict[str, str]:
    """The environment variables of a shell in which `prefix` is activated."""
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
