"""Finds what `nmareport open` is to open, and serves the page for it on the loopback address."""

import logging
from collections.abc import Callable
from pathlib import Path

import platformdirs
from waitress import create_server

from nmareport.errors import InputError
from nmareport.page.app import create_app
from nmareport.page.folder import REVIEW_FILE, TOO_LARGE, ReviewFolder, Shelf, begin_review, check_spreadsheet
from nmareport.page.guard import Guard
from nmareport.page.spreadsheets import add_spreadsheet, correct_spreadsheet
from nmareport.reading import limits

_LOOPBACK = "127.0.0.1"
# Waitress keeps this much in memory, so that no upload reaches the disk before it has been checked. It is well above
# the limit on a file, so that a file past that limit gets the page's own explanation.
_LARGEST_REQUEST = 4 * limits.FILE_BYTES


def shelf_for(target: Path | None) -> Shelf:
    """`target` is a spreadsheet, a review.toml, a review's folder, or a folder in which to keep reviews."""
    if target is None:
        target = Path() if Path(REVIEW_FILE).is_file() else platformdirs.user_documents_path() / "nmareport reviews"
    elif target.suffix and not target.exists():
        raise InputError(f"There is no file {target}.")
    target = target.resolve()
    if (target / REVIEW_FILE).is_file():
        target /= REVIEW_FILE
    if not target.is_file():
        return Shelf(target)
    review = ReviewFolder(target) if target.suffix.lower() == ".toml" else _review_of(target)
    return Shelf(review.path, review)


def _review_of(spreadsheet: Path) -> ReviewFolder:
    """A spreadsheet's review is in a folder beside it. A spreadsheet that has changed is taken as corrected."""
    if spreadsheet.stat().st_size > limits.FILE_BYTES:
        raise InputError(TOO_LARGE)
    check_spreadsheet(spreadsheet.name, content := spreadsheet.read_bytes())
    folder = spreadsheet.with_name(f"{spreadsheet.stem}-review")
    review = ReviewFolder(folder / REVIEW_FILE) if (folder / REVIEW_FILE).is_file() else begin_review(folder)
    if not (files := review.read().files):
        add_spreadsheet(review, spreadsheet.name, content)
    elif not review.has_copy_of(content):
        if Path(files[0]).suffix.lower() == spreadsheet.suffix.lower():
            correct_spreadsheet(review, files[0], spreadsheet.name, content)
        else:
            add_spreadsheet(review, spreadsheet.name, content)
    return review


def serve(shelf: Shelf, announce: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `announce` is given the page's address as soon as the server listens."""
    guard = Guard(create_app(shelf))
    logging.getLogger("waitress").setLevel(logging.ERROR)  # it warns whenever a request has to wait its turn
    server = create_server(
        guard,
        host=_LOOPBACK,
        port=0,
        threads=6,
        max_request_body_size=_LARGEST_REQUEST,
        inbuf_overflow=_LARGEST_REQUEST,
        outbuf_overflow=_LARGEST_REQUEST,
    )
    try:
        announce(f"http://{_LOOPBACK}:{server.effective_port}/{guard.token}/")
        server.run()
    finally:
        shelf.stop_all()
