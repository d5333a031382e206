"""Compiles the Stan programs once: with the CmdStan that `CMDSTAN` names, or else with conda-forge's."""

import hashlib
import logging
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nmareport import resources, shell
from nmareport.errors import NmaReportError
from nmareport.runtime import executable
from nmareport.runtime.conda import Package, activated_environment, ignore_system_tools
from nmareport.runtime.directories import locked, toolchain_directory

log = logging.getLogger("nmareport")

PROGRAMS = ("contrast_based", "arm_based")
_OLDEST_CMDSTAN = (2, 39)  # 2.37 compiles the programs, but they then stop on a fault in its library
CMDSTAN = Package("cmdstan", "cmdstan {}.{}.*".format(*_OLDEST_CMDSTAN), "CmdStan with its C++ compiler")
_MEMORY_PER_COMPILER = 3 * 2**30
_BUILT_WITH = "built-with"  # written last, as the mark of a whole build
_SEARCH_PATH = "search-path"
_NEWER_SDK = (
    "On macOS the known cause is that Apple's SDK is newer than conda-forge's linker can read. Name an older one from\n"
    "/Library/Developer/CommandLineTools/SDKs, and then run this again. For example:\n"
    "    export SDKROOT=/Library/Developer/CommandLineTools/SDKs/MacOSX15.sdk\n"
)


@dataclass(frozen=True)
class Programs:
    directory: Path

    @property
    def cmdstan(self) -> str:
        """The folder of the CmdStan that built them."""
        return (self.directory / _BUILT_WITH).read_text(encoding="utf-8")

    @property
    def stan_version(self) -> str:
        return _stan_version(self, PROGRAMS[0])

    def executable(self, name: str) -> Path:
        return self.directory / (f"{name}.exe" if sys.platform == "win32" else name)

    def put_libraries_on_path(self) -> None:
        """A Windows program finds its libraries on the PATH, and cmdstanpy starts it with this process's own."""
        if sys.platform == "win32":
            folders = f"{(self.directory / _SEARCH_PATH).read_text(encoding='utf-8')};{os.environ.get('PATH', '')}"
            os.environ["PATH"] = ";".join(dict.fromkeys(folders.split(";")))


@cache
def programs() -> Programs:
    """Return the compiled programs, once they are seen to start. The first call on a machine compiles them."""
    built = Programs(toolchain_directory() / build_name())
    if not (built.directory / _BUILT_WITH).exists():
        with locked(built.directory, "Waiting for another nmareport that is compiling the models"):
            if not (built.directory / _BUILT_WITH).exists():
                _compile(built, *_cmdstan_and_environment())
    built.put_libraries_on_path()
    try:
        for name in PROGRAMS:
            _stan_version(built, name)
    except executable.Stopped as error:
        raise NmaReportError(
            f"The compiled model in {built.directory} does not start: {error}.\n"
            f"{way_on()}\nIf programs may not run from that folder, name another first:\n"
            f"    {shell.assignment('NMAREPORT_CACHE', 'FOLDER')}"
        ) from error
    return built


@cache
def _stan_version(built: Programs, name: str) -> str:
    info = executable.run([built.executable(name), "info"], built.directory)
    return ".".join(re.findall(r"stan_version_\w+ = (\d+)", info))


@cache
def build_name() -> str:
    """Name the build after the Stan programs, the CmdStan and the processor, without needing a toolchain."""
    own = _users_cmdstan()
    cmdstan = f"{own} {_cmdstan_version(own)}" if own else CMDSTAN.spec
    identity = f"{resources.fingerprint(resources.STAN.rglob('*.stan'))} {cmdstan} {platform.machine()}"
    return f"programs-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]}"


def _cmdstan_version(folder: Path) -> tuple[int, ...]:
    """Return the version of the CmdStan in a folder, or () if it holds none."""
    makefile = folder / "makefile"
    found = makefile.is_file() and re.search(rb"CMDSTAN_VERSION := (\d+)\.(\d+)\.(\d+)", makefile.read_bytes())
    return tuple(map(int, found.groups())) if found else ()


def _users_cmdstan() -> Path | None:
    if ignore_system_tools() or not os.environ.get("CMDSTAN"):
        return None
    folder = Path(os.environ["CMDSTAN"]).expanduser().absolute()
    return folder if _cmdstan_version(folder) >= _OLDEST_CMDSTAN else None


def _cmdstan_and_environment() -> tuple[Path, Mapping[str, str]]:
    if sys.platform == "darwin" and subprocess.run(["xcode-select", "-p"], capture_output=True).returncode:
        raise NmaReportError(
            "Compiling the models needs Apple's Command Line Tools. Install them, and then run this again:\n"
            "    xcode-select --install"
        )
    if own := _users_cmdstan():
        return own, os.environ
    if sysconfig.get_platform() == "win-arm64":
        raise NmaReportError(
            "conda-forge has no CmdStan for Windows on Arm. Install the x64 build of Python, which Windows runs there "
            "too, and install nmareport with it."
        )
    oldest = "CmdStan {}.{} or later".format(*_OLDEST_CMDSTAN)
    if os.environ.get("CMDSTAN") and not ignore_system_tools():
        log.warning("CMDSTAN names %s, which is not %s. Using conda-forge's.", os.environ["CMDSTAN"], oldest)
    by_hand = f"name the folder of your own {oldest}:\n    {shell.assignment('CMDSTAN', 'FOLDER')}"
    environment = activated_environment(CMDSTAN.install(by_hand))
    return Path(environment["CMDSTAN"]), environment


def _compile(built: Programs, cmdstan: Path, environment: Mapping[str, str]) -> None:
    import psutil

    log.info("Compiling the two Stan models with %s: once, for a few minutes", cmdstan)
    directory = built.directory
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(resources.STAN, directory, copy_function=shutil.copyfile)
    directory.chmod(0o700)  # copytree copies the mode of a read-only installation
    side_by_side = psutil.virtual_memory().available > len(PROGRAMS) * _MEMORY_PER_COMPILER
    make = environment.get("MAKE", "make")
    command = [
        shutil.which(make, path=environment.get("PATH")) or make,
        f"-j{len(PROGRAMS) if side_by_side else 1}",
        "PRECOMPILED_HEADERS=false",  # they take longer to make than they save on two programs
        # This is given as a compiler flag, because make's own switch would rebuild CmdStan itself.
        "CXXFLAGS_NO_RANGE_CHECKS=-DSTAN_NO_RANGE_CHECKS",
        # With --O1 a vector is differentiated as a whole, which the programs are written for.
        f"STANCFLAGS=--O1 --include-paths={directory.as_posix()}",
        *(built.executable(name).as_posix() for name in PROGRAMS),
    ]
    # Windows's temporary folder has the user's name in its path, which the compiler may be unable to spell.
    temporary = dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(directory))
    try:
        executable.run(command, cmdstan, {**environment, **temporary})
    except executable.Stopped as error:
        (directory / "compile.log").write_text(error.output or str(error), encoding="utf-8")
        raise NmaReportError(
            f"The CmdStan in {cmdstan} could not compile the models: {error}.\n"
            f"Compiling needs {_MEMORY_PER_COMPILER // 2**30} GB of free memory. "
            f"The log is {directory / 'compile.log'}.\n{_NEWER_SDK if sys.platform == 'darwin' else ''}{way_on()}"
        ) from error
    tbb = cmdstan / "stan" / "lib" / "stan_math" / "lib" / "tbb"
    (directory / _SEARCH_PATH).write_text(f"{tbb}{os.pathsep}{environment.get('PATH', '')}", encoding="utf-8")
    (directory / _BUILT_WITH).write_text(str(cmdstan), encoding="utf-8")


def way_on() -> str:
    """Return advice on what to type if the programs do not compile or do not work."""
    if _users_cmdstan():
        choice = shell.assignment("NMAREPORT_TOOLCHAIN", "conda-forge")
        return f"To use conda-forge's CmdStan in place of yours:\n    {choice}\n    nmareport setup"
    return "To fetch and compile afresh:\n    nmareport setup --afresh"


def forget_build() -> None:
    """Make the next analysis compile the programs again."""
    (toolchain_directory() / build_name() / _BUILT_WITH).unlink(missing_ok=True)
