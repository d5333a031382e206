"""Stand-ins for tools that cannot be had on every test machine, each following its original's source."""

import io
import json
import os
import sys
import tarfile
from pathlib import Path

WINDOWS = sys.platform == "win32"
PYTHON = Path(sys.base_prefix, "python.exe") if WINDOWS else Path(sys.executable).resolve()

# A compiled model is a copy of Python, which runs the script `info` when asked for its info. On Windows it finds its
# DLL only on the PATH, just as a model finds tbb.dll. It prints what CmdStan's write_stan.hpp does.
_MAKE = """
import os, shutil, sys, tempfile
from pathlib import Path

with open("calls", "a") as calls:
    print(*sys.argv[1:], file=calls)
if not tempfile.gettempdir().isascii():  # as MinGW's assembler, with a name outside the code page
    sys.exit("Fatal error: can't create a temporary file")
if os.path.exists("broken"):
    sys.exit("model.hpp:1: error: no such header\\nmake: *** [make/program:79] Error 1")
for target in (Path(word) for word in sys.argv[1:] if "=" not in word and not word.startswith("-")):
    (shutil.copy if os.name == "nt" else os.symlink)(os.path.realpath({python!r}), target)
    version = "stan_version_major = 2\\nstan_version_minor = 39\\nstan_version_patch = 1"
    target.with_name("info").write_text(f"print({{version!r}})")
"""


def cmdstan(folder, version="2.39.1"):
    """A CmdStan with a `make` of its own, which is returned."""
    folder.mkdir(parents=True)
    (folder / "makefile").write_text(f"CMDSTAN_VERSION := {version}\n")
    (folder / "make.py").write_text(_MAKE.format(python=str(PYTHON)), encoding="utf-8")
    make = folder / ("make.bat" if WINDOWS else "make")
    make.write_text(f'@"{PYTHON}" -S make.py %*' if WINDOWS else f'#!/bin/sh\nexec "{PYTHON}" -S make.py "$@"')
    make.chmod(0o755)
    return make


def compilations(folder):
    return len((folder / "calls").read_text().splitlines()) if (folder / "calls").exists() else 0


def conda_cmdstan(prefix):
    """As conda-forge's recipe lays it out: only activation names it, and puts make and its libraries on the PATH."""
    tools = prefix / "Library" / "bin" if WINDOWS else prefix / "bin"
    make = cmdstan(tools / "cmdstan")
    make.rename(tools / make.name)
    scripts = prefix / "etc" / "conda" / "activate.d"
    scripts.mkdir(parents=True)
    (scripts / "cmdstan_activate.sh").write_text(f"export CMDSTAN={make.parent}\n")
    (scripts / "cmdstan_activate.bat").write_text(f"SET CMDSTAN={make.parent}\\\nSET PATH={PYTHON.parent};%PATH%\n")
    return make.parent


def conda_channel(folder, name):
    """A channel with one package, which has the file share/proof.txt."""
    index = {"name": name, "version": "1", "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
    paths = {"paths": [{"_path": "share/proof.txt", "path_type": "hardlink"}], "paths_version": 1}
    files = {"info/index.json": json.dumps(index), "info/paths.json": json.dumps(paths), "share/proof.txt": "fetched"}
    (folder / "noarch").mkdir(parents=True)
    with tarfile.open(folder / "noarch" / f"{name}-1-0.tar.bz2", "w:bz2") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    (folder / "noarch" / "repodata.json").write_text(json.dumps({"packages": {f"{name}-1-0.tar.bz2": index}}))
    return folder.as_uri()


def bare_machine(folder):
    """The environment of a machine with no compiler, no CmdStan, no Pango and no way to fetch them."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("NMAREPORT", "CMDSTAN"))}
    return kept | {
        "PATH": str(folder / "no programs"),
        "NMAREPORT_CACHE": str(folder / "cache"),
        "NMAREPORT_TOOLCHAIN": "conda-forge",
        "NMAREPORT_CHANNEL": (folder / "no channel").as_uri(),
    }
