"""The command that repeats a run."""

import shlex

import msgspec

from nmareport.settings import Settings


def command(settings: Settings, data: str) -> str:
    """Quoted for a POSIX shell. Defaults are left out, except the seed."""
    words = ["nmareport", "analyze", shlex.quote(f"./{data}" if data.startswith("-") else data)]
    defaults = Settings()
    for name, value in msgspec.structs.asdict(settings).items():
        if value == getattr(defaults, name) and name != "seed":
            continue
        option = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(option)
            continue
        if name in ("only", "format"):
            value = ",".join(value)
        elif name == "column":
            value = tuple(f"{role}={header}" for role, header in value.items())
        for item in value if isinstance(value, tuple) else (value,):
            words += [option, shlex.quote(str(item))]
    return " ".join(words)
