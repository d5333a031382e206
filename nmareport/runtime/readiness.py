"""What a run needs is found, fetched or compiled before the wait, not after it."""

import contextlib
import logging
import threading
from collections.abc import Collection

from nmareport.errors import NmaReportError
from nmareport.runtime.pango import pango_prefix
from nmareport.runtime.toolchain import programs


def get_ready(sampler: bool, formats: Collection[str]) -> None:
    """A run that needs the `sampler` stops here if it cannot have it. One that cannot have its PDF goes on."""
    # A daemon, so that Ctrl-C need not wait for a download.
    fetching = threading.Thread(target=_fetch_pango, daemon=True)
    if "pdf" in formats:
        fetching.start()
    if sampler:
        programs()
    if "pdf" in formats:
        fetching.join()
        try:
            pango_prefix()
        except NmaReportError as error:
            logging.getLogger("nmareport").warning("This run will write no PDF, only the HTML and tables. %s", error)


def _fetch_pango() -> None:
    with contextlib.suppress(NmaReportError):  # asked again, it raises the same
        pango_prefix()
