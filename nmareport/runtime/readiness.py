"""What a run needs is found, fetched or compiled before the wait, not after it."""

import threading
from collections.abc import Collection
from importlib import import_module

from nmareport.runtime.pango import can_set_pdf, try_loading
from nmareport.runtime.toolchain import programs


def get_ready(sampler: bool, formats: Collection[str], modules: Collection[str] = ()) -> None:
    """A run that needs the `sampler` stops here if it cannot have it. One that cannot have its PDF goes on.

    The PDF is tried in another process, so `modules` that the run will need are imported during that wait.
    """

    def prepare_pdf() -> None:
        # Without sampling, the PDF itself is tried within seconds.
        if "pdf" in formats and can_set_pdf() and sampler:
            try_loading()

    fetching = threading.Thread(target=prepare_pdf, daemon=True)  # so that Ctrl-C need not wait for a download
    fetching.start()
    try:
        if sampler:
            programs()
            for name in ("cmdstanpy", *modules):
                import_module(name)
    except Exception:
        fetching.join()  # or the download would go on without its lock
        raise
    fetching.join()
