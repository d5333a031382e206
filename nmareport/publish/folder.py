"""Writing an output folder without harming an earlier report or anyone else's files."""

import errno
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nmareport.errors import InputError, NmaReportError
from nmareport.publish.exports import TABLE_FILES
from nmareport.publish.manifest import MANIFEST, checksum, read_manifest, write_manifest
from nmareport.publish.swap import hidden_folder, swap
from nmareport.words import agree, join

# Each command writes a file that tells its folders apart. One command never replaces another's output.
_SIGNATURES = {
    "review": "tables/outcomes.csv",
    "batch": "tables/networks.csv",
    "simulate": "tables/simulation.csv",
    "priors": "priors.csv",
    "analyze": "results.json",
}
DOCUMENTS = {"html": "report.html", "pdf": "report.pdf", "docx": "manuscript.docx", "xlsx": "tables.xlsx"}
_SETTINGS = "settings.toml"  # the one file that users are meant to edit between runs
_ANOTHER_FOLDER = "choose another folder with --out"


class WritingInterrupted(NmaReportError, KeyboardInterrupt):
    """Ctrl-C while writing: it has a message for the user, and is still a KeyboardInterrupt."""


def check_destination(
    out: Path, protected: Iterable[Path] = (), command: str = "analyze", formats: Iterable[str] = ()
) -> None:
    """Refuse a folder that cannot be written, or where a report would replace a `protected` file or a user's own."""
    files = [*(DOCUMENTS[each] for each in dict.fromkeys(["html", "pdf", *formats])), _SIGNATURES[command]]
    if command == "analyze":
        files += ["text-for-paper.txt", _SETTINGS, *TABLE_FILES]
    try:
        nearest = next(folder for folder in (out, *out.absolute().parents) if os.path.lexists(folder))
        if not nearest.is_dir():
            raise InputError(f"Cannot write the report in {out}: {nearest} is not a folder. Choose another with --out.")
        with hidden_folder(nearest):
            pass
        ours = read_manifest(out)
        inputs = {file.resolve() for file in protected}
        read = [name for name in {*files, *ours} if (out / name).resolve() in inputs]
        for name in read:
            if not (name == _SETTINGS and name in ours):
                raise InputError(f"A report in {out} would replace its own input, {out / name}: {_ANOTHER_FOLDER}.")
        _refuse_to_replace_others(out, files, {"tables", "figures"}, settings_were_read=_SETTINGS in read)
        for name in ours:
            (out / name).rename(out / name)  # fails on Windows while Excel or a PDF viewer has the file open
    except OSError as error:
        raise InputError(
            f"Cannot write the report in {out}: {_cause(error)}. Mend that, or {_ANOTHER_FOLDER}."
        ) from error


@contextmanager
def staged(out: Path, settings_were_read: bool = False) -> Iterator[Path]:
    """Give an empty folder to write in. If the block succeeds, its files replace those of the last run in `out`."""
    needless_if_empty = {folder for folder in (out, *out.parents) if not os.path.lexists(folder)}
    before = read_manifest(out)
    try:
        out.mkdir(parents=True, exist_ok=True)
        with hidden_folder(out) as stage:
            yield stage
            incoming, outgoing = write_manifest(stage), list(read_manifest(out))
            _refuse_to_replace_others(out, incoming, _folders(incoming), settings_were_read)
            needless_if_empty |= {out / folder for folder in _folders([*incoming, *outgoing])}
            # In this order the manifest lists every file of ours at every moment, even if the process is killed.
            swap(out, outgoing + [MANIFEST] * (out / MANIFEST).is_file(), stage, [MANIFEST, *incoming])
    except KeyboardInterrupt:
        raise WritingInterrupted(f"Interrupted while writing the report. {_state(out, before)}") from None
    except OSError as error:
        raise NmaReportError(f"Cannot write the report in {out}: {_cause(error)}. {_state(out, before)}") from error
    finally:
        for folder in sorted(needless_if_empty, reverse=True):
            with suppress(OSError):
                folder.rmdir()


def _folders(files: Iterable[str]) -> set[str]:
    return {folder.as_posix() for name in files for folder in Path(name).parents[:-1]}


def _command(files: Collection[str]) -> str | None:
    return next((command for command, signature in _SIGNATURES.items() if signature in files), None)


def _refuse_to_replace_others(out: Path, files: Collection[str], folders: set[str], settings_were_read: bool) -> None:
    ours = read_manifest(out)
    if (earlier := _command(ours)) not in (None, _command(files)):
        raise InputError(f"{out} holds the output of `nmareport {earlier}`, which would be lost: {_ANOTHER_FOLDER}.")
    unknown = [name for name in sorted(folders) if os.path.lexists(out / name) and not (out / name).is_dir()]
    unknown += [name for name in files if name not in ours and os.path.lexists(out / name)]
    edited = [name for name in ours if (out / name).is_symlink() or checksum(out / name) != ours[name]]
    if settings_were_read and _SETTINGS in edited:  # the new report holds the edits
        edited.remove(_SETTINGS)
    for names, reason in (
        (unknown, ", which nmareport has no record of writing"),
        (edited, " of an earlier run, edited since"),
    ):
        if names:
            raise InputError(
                f"A report in {out} would replace {join(names, limit=5)}{reason}. "
                f"Move or rename {agree(len(names), 'it', 'them')}, or {_ANOTHER_FOLDER}."
            )


def _cause(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full"
    if isinstance(error, PermissionError) and error.filename2:  # only a move has a second file name
        return f"{Path(error.filename).name} is open in another program, or its folder is read-only"
    return (error.strerror or str(error)).rstrip(".")


def _state(out: Path, before: dict[str, str]) -> str:
    if read_manifest(out) != before:
        return f"The new report in {out} is complete."
    return f"The earlier report in {out} is unchanged." if before else "Nothing was written."
