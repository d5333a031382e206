"""The hidden list of the files that nmareport wrote in an output folder."""

import hashlib
import json
from pathlib import Path, PureWindowsPath

MANIFEST = ".nmareport-files.json"


def checksum(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def write_manifest(folder: Path) -> list[str]:
    """Record every file under `folder`, and return their names."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    files = {name: checksum(folder / name) for name in names}
    (folder / MANIFEST).write_text(json.dumps({"files": files}, indent=1), encoding="utf-8")
    return names


def read_manifest(folder: Path) -> dict[str, str]:
    """Return the recorded files that are still there, with their checksums. A missing or damaged list gives none."""
    try:
        files = json.loads((folder / MANIFEST).read_bytes())["files"]
        return {name: digest for name, digest in files.items() if _stays_inside(name) and (folder / name).is_file()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # splits at both kinds of slash
    return not path.anchor and ".." not in path.parts
