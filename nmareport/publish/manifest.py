"""The hidden list of the files that nmareport wrote in an output folder."""

import hashlib
import json
from pathlib import Path, PureWindowsPath

MANIFEST = ".nmareport-files.json"


def checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def files_under(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # splits at both kinds of slash
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def write_manifest(folder: Path) -> None:
    files = {name: checksum(folder / name) for name in files_under(folder) if name != MANIFEST}
    (folder / MANIFEST).write_text(json.dumps({"files": files}, indent=1), encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, str]:
    """Each file's checksum when it was written. Without a sound manifest, nothing counts as ours."""
    try:
        files = json.loads((folder / MANIFEST).read_bytes())["files"]
        return {name: digest for name, digest in files.items() if stays_inside(name)}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}
