"""The command that repeats a run."""

from collections.abc import Iterator

import msgspec

from nmareport.report.section import Content
from nmareport.report.view import View
from nmareport.settings import Settings
from nmareport.shell import command_lines


def build(view: View) -> Content:
    data = view.network.source.name
    words = ["nmareport", "analyze", f"./{data}" if data.startswith("-") else data, *_options(view.settings)]
    return Content({"commands": command_lines(words)})


def _options(settings: Settings) -> Iterator[str]:
    """Defaults are left out, except the seed."""
    defaults = Settings()
    for name, value in msgspec.structs.asdict(settings).items():
        if value == getattr(defaults, name) and name != "seed":
            continue
        option = f"--{name.replace('_', '-')}"
        if value is True:
            yield option
            continue
        if name in ("only", "format"):
            value = ",".join(value)
        elif isinstance(value, dict):
            value = tuple(f"{key}={item}" for key, item in value.items())
        for item in value if isinstance(value, tuple) else (value,):
            yield from (option, str(item))
