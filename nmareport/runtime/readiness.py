"""What a run needs is found, fetched or compiled before the wait, not after it."""

import threading
from collections.abc import Collection

from nmareport.runtime.pango import can_set_pdf
from nmareport.runtime.toolchain import programs


def get_ready(sampler: bool, formats: Collection[str]) -> None:
    """A run that needs the `sampler` stops here if it cannot have it. One that cannot have its PDF goes on."""
    # A daemon, so that Ctrl-C need not wait for a download.
    fetching = threading.Thread(target=can_set_pdf if "pdf" in formats else None, daemon=True)
    fetching.start()
    if sampler:
        programs()
    fetching.join()
