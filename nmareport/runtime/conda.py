"""Installs conda-forge packages into the user's cache, for machines that lack them."""

import asyncio
import json
import logging
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from nmareport.errors import NmaReportError
from nmareport.runtime.directories import toolchain_directory

log = logging.getLogger("nmareport")


def ignore_system_tools() -> bool:
    return os.environ.get("NMAREPORT_TOOLCHAIN") == "conda-forge"


@dataclass(frozen=True)
class Package:
    name: str
    spec: str
    description: str
    by_hand: str

    @property
    def prefix(self) -> Path:
        return toolchain_directory() / self.name

    @property
    def _marker(self) -> Path:
        """Written last, so that an interrupted installation is never taken for a whole one."""
        return self.prefix / "nmareport-installed"

    def is_installed(self) -> bool:
        return self._marker.exists() and self._marker.read_text() == self.spec

    def install(self) -> Path:
        with FileLock(f"{self.prefix}.lock"):
            if not self.is_installed():
                shutil.rmtree(self.prefix, ignore_errors=True)
                try:
                    _run_in_own_loop(self)
                except Exception as error:  # rattler's errors share no base class
                    raise NmaReportError(
                        f"{self.description} is missing, and could not be fetched from conda-forge "
                        f"({str(error).strip().partition(chr(10))[0]}).\n"
                        f"Connect to the internet and run `nmareport setup` once, or {self.by_hand}"
                    ) from error
                self._marker.write_text(self.spec)
        return self.prefix


def _run_in_own_loop(package: Package) -> None:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        asyncio.run(_fetch(package))
    else:  # a notebook already runs a loop in this thread
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _fetch(package)).result()


async def _fetch(package: Package) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = package.prefix.with_name(f"{package.name}-downloads")
    records = await solve(
        ["conda-forge"], [package.spec], Gateway(downloads / "index"), virtual_packages=VirtualPackage.detect()
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    log.info("Fetching %s from conda-forge: %.0f MB, once, into %s", package.description, megabytes, package.prefix)
    await install(records, package.prefix, cache_dir=downloads / "packages", show_progress=False)
    shutil.rmtree(downloads, ignore_errors=True)


def activated_environment(prefix: Path) -> dict[str, str]:
    """The environment variables of a shell in which `prefix` is activated."""
    from rattler.shell import ActivationVariables, Shell, activate

    windows = sys.platform == "win32"
    variables = ActivationVariables(current_path=os.environ.get("PATH", os.defpath).split(os.pathsep))
    script = activate(prefix, variables, Shell.cmd_exe if windows else Shell.bash).script
    script += f'\n"{sys.executable}" -c "import json, os; print(); print(json.dumps(dict(os.environ)))"\n'
    file = prefix / ("nmareport-activate.bat" if windows else "nmareport-activate.sh")
    file.write_text(script, encoding="utf-8")
    # Flags meant for another compiler would be carried into the build.
    inherited = {
        key: value
        for key, value in os.environ.items()
        if not key.endswith("FLAGS") and not key.startswith("CONDA_") and key not in ("CC", "CXX", "CMDSTAN")
    }
    shell = ["cmd", "/c"] if windows else ["bash"]
    output = subprocess.run([*shell, str(file)], env=inherited, capture_output=True, check=True).stdout
    return json.loads(output.splitlines()[-1])
