"""Writing an output folder without harming an earlier report or anyone else's files."""

import errno
import os
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nmareport.errors import InputError, NmaReportError
from nmareport.publish.exports import TABLE_FILES
from nmareport.publish.manifest import MANIFEST, checksum, files_under, read_manifest, write_manifest
from nmareport.publish.swap import half_changed, swap_in, undo_abandoned_swaps
from nmareport.reading.phrases import listing

_SETTINGS = "settings.toml"  # the one file that users are meant to edit between runs
_USUAL_FILES = ("report.html", "report.pdf", "text-for-paper.txt", "results.json", _SETTINGS, *TABLE_FILES)
# Each command's report has a file that no other's has. A report never takes the place of one of another kind.
_SIGNATURES = {"results.json": "analyze", "tables/networks.csv": "batch", "tables/simulation.csv": "simulate"}
_USUAL_FOLDERS = ("tables", "figures")
_ANOTHER_FOLDER = "choose another folder with --out"


class WritingInterrupted(NmaReportError, KeyboardInterrupt):
    """Ctrl-C while writing: it has a message for the user, and is still a KeyboardInterrupt."""


def check_destination(out: Path, protected: Iterable[Path] = (), command: str = "analyze") -> None:
    """Refuse a folder that cannot be written, or where a report would replace a `protected` file or a user's own."""
    try:
        nearest = next(folder for folder in (out, *out.absolute().parents) if folder.is_symlink() or folder.exists())
        if not nearest.is_dir():
            raise InputError(f"Cannot write the report in {out}: {nearest} is not a folder. Choose another with --out.")
        with tempfile.TemporaryFile(dir=nearest):
            pass
        undo_abandoned_swaps(out)
        ours = read_manifest(out)
        signature = next(name for name, whose in _SIGNATURES.items() if whose == command)
        files = _USUAL_FILES if command == "analyze" else ("report.html", "report.pdf", signature)
        replaced = [out / name for name in {*files, *ours} - ({_SETTINGS} & ours.keys())]
        inputs = [file for file in protected if file.exists()]
        for file in inputs:
            if any(path.exists() and path.samefile(file) for path in replaced):
                raise InputError(f"A report in {out} would replace its own input, {file}: {_ANOTHER_FOLDER}.")
        # Edits to the settings survive only in a run that reads them.
        read = (out / _SETTINGS).exists() and any(map((out / _SETTINGS).samefile, inputs))
        _refuse_to_replace_others(out, files, _USUAL_FOLDERS, read)
    except OSError as error:
        raise InputError(f"Cannot write the report in {out}: {_cause(error)}. Choose another with --out.") from error


@contextmanager
def staged(out: Path, settings_were_read: bool = False) -> Iterator[Path]:
    """An empty folder to write in. If the block succeeds, its files replace those of the last run in `out`."""
    made = [folder for folder in (out, *out.parents) if not os.path.lexists(folder)]
    outgoing: list[str] = []
    written = False
    try:
        out.mkdir(parents=True, exist_ok=True)
        undo_abandoned_swaps(out)
        with swap_in(out) as swap:
            yield swap.new
            incoming = files_under(swap.new)
            folders = {folder.as_posix() for name in incoming for folder in Path(name).parents[:-1]}
            _refuse_to_replace_others(out, incoming, folders, settings_were_read)
            made += [out / folder for folder in folders if not (out / folder).exists()]
            outgoing = [name for name in (*read_manifest(out), MANIFEST) if (out / name).is_file()]
            write_manifest(swap.new)
            swap.apply(outgoing)
            written = True
        made += [out / folder for name in outgoing for folder in Path(name).parents[:-1]]
    except KeyboardInterrupt:
        raise WritingInterrupted(f"Interrupted while writing the report. {_state(out, written)}") from None
    except OSError as error:
        raise NmaReportError(f"Cannot write the report in {out}: {_cause(error)}. {_state(out, written)}") from error
    finally:
        for folder in sorted(made, reverse=True):
            with suppress(OSError):  # only an empty folder can go
                folder.rmdir()


def _refuse_to_replace_others(
    out: Path, files: Collection[str], folders: Iterable[str], settings_were_read: bool
) -> None:
    ours = read_manifest(out)
    for name, command in _SIGNATURES.items():
        if name in ours and name not in files and (out / name).exists():
            raise InputError(f"{out} holds a report of `nmareport {command}`, which would be lost: {_ANOTHER_FOLDER}.")
    in_the_way = [name for name in folders if os.path.lexists(out / name) and not (out / name).is_dir()]
    changed = []
    for name in sorted({*files, *ours}):
        path = out / name
        if not os.path.lexists(path):
            continue
        if name not in ours or path.is_symlink() or not path.is_file():
            in_the_way.append(name)
        elif not (name == _SETTINGS and settings_were_read) and checksum(path) != ours[name]:
            changed.append(name)
    for names, reason in ((in_the_way, "which nmareport has no record of writing"), (changed, "edited since that run")):
        if names:
            whose = " of an earlier run" if names is changed else ""
            raise InputError(
                f"A report in {out} would replace {listing(names)}{whose}, {reason}. "
                f"Move or rename {'it' if len(names) == 1 else 'them'}, or {_ANOTHER_FOLDER}."
            )


def _cause(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full"
    if isinstance(error, PermissionError):
        return "permission was denied (the folder may be read-only, or a file in it open in another program)"
    return error.strerror or str(error)


def _state(out: Path, written: bool) -> str:
    if written:
        return f"The new report in {out} is complete."
    if half_changed(out):
        return f"The earlier report's files are kept in a hidden folder in {out}; the next run there puts them back."
    return f"The earlier report in {out} is unchanged." if read_manifest(out) else "Nothing was written."
