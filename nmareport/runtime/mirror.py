"""Where conda-forge's packages come from. Rattler, which fetches them, does not read conda's settings."""

import os
import sys
from pathlib import Path
from typing import Any

from nmareport.errors import NmaReportError

_NAME = "conda-forge"


def channel() -> str:
    """Return `NMAREPORT_CHANNEL`, or else the mirror that conda itself would use, or else conda-forge by name."""
    if named := os.environ.get("NMAREPORT_CHANNEL"):
        return named
    settings = _conda_settings()
    for listed in map(str, settings.get("channels") or ()):
        if listed.rstrip("/").endswith(f"/{_NAME}"):
            return listed
    host = (settings.get("custom_channels") or {}).get(_NAME) or settings.get("channel_alias")
    return f"{host.rstrip('/')}/{_NAME}" if host else _NAME


def _conda_settings() -> dict[str, Any]:
    import yaml

    machine = Path("C:/ProgramData/conda" if sys.platform == "win32" else "/etc/conda")
    folders = (machine, Path.home() / ".config" / "conda", Path.home() / ".conda", Path.home())
    files = [*(folder / ".condarc" for folder in folders), Path(os.environ.get("CONDARC", ""))]
    settings: dict[str, Any] = {}
    for file in filter(Path.is_file, files):  # in conda's order: the later overrides the earlier
        try:
            settings |= yaml.safe_load(file.read_bytes()) or {}
        except (OSError, ValueError, TypeError, yaml.YAMLError) as error:
            raise NmaReportError(
                f"Cannot read conda's settings in {file}. Mend it, or set NMAREPORT_CHANNEL."
            ) from error
    return settings
