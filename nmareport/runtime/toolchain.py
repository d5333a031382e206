"""Compiles the Stan programs once, with the user's CmdStan if it works and otherwise conda-forge's."""

import hashlib
import logging
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cmdstanpy
import psutil
from filelock import FileLock, Timeout

from nmareport import resources
from nmareport.errors import NmaReportError
from nmareport.runtime.conda import Package, activated_environment, ignore_system_tools
from nmareport.runtime.directories import toolchain_directory

log = logging.getLogger("nmareport")
# cmdstanpy prints its own log unless its logger already has a handler.
logging.getLogger("cmdstanpy").addHandler(logging.NullHandler())
logging.getLogger("cmdstanpy").propagate = False

PROGRAMS = ("contrast_based", "arm_based")
_OLDEST_CMDSTAN = (2, 37)
_CMDSTAN = Package(
    "cmdstan",
    "cmdstan 2.39.*",
    "CmdStan with its C++ compiler",
    "install CmdStan 2.37 or later yourself and set CMDSTAN to its folder.",
)
_EXTENSION = ".exe" if sys.platform == "win32" else ""
_MEMORY_PER_COMPILER = 3 * 2**30


@dataclass(frozen=True)
class Programs:
    directory: Path
    cmdstan: str  # the folder of the CmdStan that built them
    stan_version: str

    def executable(self, name: str) -> Path:
        return self.directory / f"{name}{_EXTENSION}"

    @property
    def fingerprint(self) -> str:
        return f"{self.directory.name} {self.stan_version} {self.cmdstan}"


class _BuildError(NmaReportError):
    pass


@cache
def programs() -> Programs:
    """The compiled programs; the first call on a machine gets the toolchain and compiles."""
    directory = toolchain_directory() / f"programs-{_source_digest()}"
    if found := _working(directory):
        return found
    lock = FileLock(toolchain_directory() / "programs.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another nmareport that is compiling the models")
        lock.acquire()
    try:
        return _working(directory) or _build_with_any_cmdstan(directory)
    finally:
        lock.release()


def _source_digest() -> str:
    digest = hashlib.sha256(platform.machine().encode())
    for file in sorted(resources.STAN.rglob("*.stan")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _working(directory: Path) -> Programs | None:
    try:
        cmdstan = (directory / "built-with").read_text(encoding="utf-8")
        models = [cmdstanpy.CmdStanModel(exe_file=directory / f"{name}{_EXTENSION}") for name in PROGRAMS]
        info = [model.exe_info() for model in models][-1]
    except (OSError, ValueError, RuntimeError):
        return None
    return Programs(directory, cmdstan, ".".join(info[f"stan_version_{part}"] for part in ("major", "minor", "patch")))


def _users_cmdstan() -> Path | None:
    version = None if ignore_system_tools() else cmdstanpy.cmdstan_version()
    return Path(cmdstanpy.cmdstan_path()) if version and version >= _OLDEST_CMDSTAN else None


def _build_with_any_cmdstan(directory: Path) -> Programs:
    if cmdstan := _users_cmdstan():
        try:
            return _build(directory, cmdstan, os.environ)
        except _BuildError as error:
            log.info("%s Trying conda-forge's CmdStan instead.", error)
    environment = activated_environment(_CMDSTAN.install())
    return _build(directory, Path(environment["CMDSTAN"]), environment)


def _build(directory: Path, cmdstan: Path, environment: Mapping[str, str]) -> Programs:
    log.info("Compiling the two Stan models with %s: once, for a minute or two", cmdstan)
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(resources.STAN, directory, copy_function=shutil.copyfile)
    directory.chmod(0o700)  # copytree copies the mode of a read-only installation
    side_by_side = psutil.virtual_memory().available > len(PROGRAMS) * _MEMORY_PER_COMPILER
    command = [
        shutil.which(environment.get("MAKE", "make"), path=environment.get("PATH")) or "mingw32-make",
        f"-j{len(PROGRAMS) if side_by_side else 1}",
        "PRECOMPILED_HEADERS=false",  # it takes longer to make than it saves on two programs
        # As a flag, not as make's own switch, which would rebuild CmdStan itself.
        "CXXFLAGS_NO_RANGE_CHECKS=-DSTAN_NO_RANGE_CHECKS",
        f"STANCFLAGS=--include-paths={directory.as_posix()}",
        *((directory / f"{name}{_EXTENSION}").as_posix() for name in PROGRAMS),
    ]
    build_log = directory.with_name("compile.log")
    with build_log.open("wb") as output:
        try:
            failed = subprocess.run(command, cwd=cmdstan, env=environment, stdout=output, stderr=output).returncode
        except OSError as error:
            raise _BuildError(f"The CmdStan in {cmdstan} could not run make ({error.strerror}).") from error
    if not failed:
        (directory / "built-with").write_text(str(cmdstan), encoding="utf-8")  # last, as the mark of a whole build
    if built := _working(directory):
        return built
    raise _BuildError(f"The CmdStan in {cmdstan} could not compile the models; its log is in {build_log}.")
