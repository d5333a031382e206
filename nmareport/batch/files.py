"""The files of a batch, each with its name and its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nmareport.errors import InputError
from nmareport.publish.folder import DOCUMENTS
from nmareport.settings import Settings, combined, make_settings

POOLED = "all"
RESERVED_FOLDERS = (".", "..", "tables", "figures", *DOCUMENTS.values())


@dataclass(frozen=True, eq=False)
class File:
    path: Path
    settings: Settings

    @property
    def folder(self) -> str:
        return self.path.stem

    @property
    def name(self) -> str:
        """The file's name in the tables, which is never "all", since that stands for the pooled rows."""
        return self.path.name if self.folder == POOLED else self.folder


def batch_files(
    paths: Sequence[Path], config: Mapping[str, Any], typed: Mapping[str, Any]
) -> tuple[Settings, list[File]]:
    """Return the pooled report's settings, and the files with theirs.

    A file's own table in `config` overrides the `typed` options, which override the rest of `config`.
    """
    shared = combined({key: value for key, value in config.items() if key != "files"}, typed)
    own = config.get("files", {})
    if not isinstance(own, dict) or not all(isinstance(values, dict) for values in own.values()):
        raise InputError('In --config, give each file a table of its own, such as [files."stroke.csv"].')
    if strangers := own.keys() - {name for path in paths for name in (path.name, path.stem)}:
        raise InputError(f"--config has settings for {', '.join(sorted(strangers))}, but no such data file is given.")

    seen: dict[str, Path] = {}
    files = []
    for path in paths:
        folder = path.stem.casefold()
        if folder in seen or folder in RESERVED_FOLDERS:
            rival = seen.get(folder, "the pooled report")
            raise InputError(
                f"{path} and {rival} would both be written to {path.stem}. Rename the file, or give it once."
            )
        seen[folder] = path
        values = own.get(path.stem, {}) | own.get(path.name, {})
        try:
            files.append(File(path, make_settings(combined(shared, values))))
        except InputError as error:
            raise InputError(f"For {path.name}: {error}" if values else str(error)) from None
    # The other shared settings may make sense only together with a file's own, so they are not checked here.
    return make_settings({key: shared.get(key) for key in ("title", "format", "figure_format")}), files
