"""Commands that can be pasted into a terminal, whatever the user's text in them."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence

_PLAIN = re.compile(r"[\w./=:+-]+")


def _posix(word: str) -> str:
    return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'


def _cmd(word: str) -> str:
    word = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    # %NAME% is expanded even inside quotes, but not if the quotes close and open within it.
    return '"' + re.sub(r"(\\*)%", r'\1\1"%"', word) + '"' if word.count("%") > 1 else f'"{word}"'


def _powershell(word: str) -> str:
    # PowerShell treats typographic quotes as plain ones.
    if re.search('["“”„$`]', word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'


_SHELLS = {"macOS and Linux": _posix, "Command Prompt": _cmd, "PowerShell": _powershell}


def _line(words: Sequence[str], quoting: Callable[[str], str]) -> str:
    # cmd.exe cannot be given a line break, and a printed one would be taken for the end of the command.
    return " ".join(word if _PLAIN.fullmatch(word) else quoting(re.sub(r"[\r\n]+", " ", word)) for word in words)


def quote(word: str) -> str:
    """Quote one word of a command for this system's shell."""
    return _line([word], _cmd if sys.platform == "win32" else _posix)


def command_lines(words: Sequence[str]) -> dict[str, str]:
    """Return the command as each shell takes it, by the shell's name. If one line serves all, its key is ""."""
    lines = {shell: _line(words, quoting) for shell, quoting in _SHELLS.items()}
    different = set(lines.values())
    return lines if len(different) > 1 else {"": different.pop()}


def assignment(variable: str, value: str) -> str:
    """Return the line that sets an environment variable in this system's shell."""
    if sys.platform != "win32":
        return f"export {variable}={quote(value)}"
    # The Command Prompt sets PROMPT, and PowerShell does not.
    return f'set "{variable}={value}"' if "PROMPT" in os.environ else f"$env:{variable} = {_powershell(value)}"
