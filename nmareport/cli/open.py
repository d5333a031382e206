"""`nmareport open`."""

import threading
import webbrowser
from pathlib import Path

import click

from nmareport.cli import options
from nmareport.cli.console import say


@click.command("open", short_help="Do a whole review in your browser, on this computer.")
@click.argument("target", type=options.PATH, metavar="[FILE or FOLDER]", required=False)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def open_page(target: Path | None, no_browser: bool) -> None:
    """Open a page that takes you from a spreadsheet to the report. Nothing leaves this computer.

    Name a spreadsheet to start a review beside it, or a review's folder to go on with it. Otherwise the page keeps
    your reviews in the folder that you name, or in "nmareport reviews" among your documents.
    """
    from nmareport.page.server import serve, shelf_for

    shelf = shelf_for(target)

    def announce(address: str) -> None:
        say(
            [
                "nmareport is open at this address, for this computer only:",
                f"  {address}",
                f"Your work is saved as you go, in {shelf.path}",
                "Leave this window open while you use the page. To finish, close it or press Ctrl+C.",
            ]
        )
        if not no_browser:  # some browsers keep the caller waiting until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(shelf, announce)
