"""What the user sees on the terminal when something happens: notes, errors and exit codes."""

import io
import logging
import os
import signal
import sys
from collections.abc import Iterable
from typing import Any

import click

from nmareport.errors import InputError, explanation


def say(lines: Iterable[object]) -> None:
    for line in lines:
        click.echo(line)


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


def _debugging() -> bool:
    return bool(os.environ.get("NMAREPORT_DEBUG"))


def set_quiet(quiet: bool) -> None:
    """Warnings are shown even then."""
    level = logging.DEBUG if _debugging() else logging.WARNING if quiet else logging.INFO
    logging.getLogger("nmareport").setLevel(level)


def _write_any_character(stream: object) -> None:
    """A file or a pipe gets UTF-8, not Windows's code page. A name that a terminal lacks must not end a run."""
    if isinstance(stream, io.TextIOWrapper):
        chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
        stream.reconfigure(encoding=stream.encoding if chosen else "utf-8", errors="backslashreplace")


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            _write_any_character(stream)
        logger, handler = logging.getLogger("nmareport"), _ToStandardError()
        logger.addHandler(handler)
        set_quiet(False)
        # Ending by exception stops the samplers and keeps the earlier report.
        names = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
        caught = [name for name in names if signal.getsignal(name) == signal.SIG_DFL]
        for name in caught:
            signal.signal(name, signal.default_int_handler)
        try:
            return super().invoke(context)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (Exception, KeyboardInterrupt) as error:
            if _debugging():
                raise
            click.echo(("" if isinstance(error, KeyboardInterrupt) else "Error: ") + explanation(error), err=True)
            context.exit(2 if isinstance(error, InputError) else 1)
        finally:
            logger.removeHandler(handler)
            for name in caught:
                signal.signal(name, signal.SIG_DFL)
