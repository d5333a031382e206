"""HTML to tagged PDF/A-3, as a program: a `Job` on standard input, and the PDF on standard output."""

import gc
import logging
import sys
from io import BytesIO
from typing import Any

import msgspec

from nmareport.publish.garbage import seldom_collected
from nmareport.runtime.pango import load_weasyprint

FIRST_PAGE = "<!-- page one -->"
WARNING = "While setting the PDF: "
_FIRST_PAGE_HEIGHT = 263 / 25.4 * 96  # px, between the margins of print.css
_LEAST_SCALE = 0.92


class Job(msgspec.Struct, frozen=True):
    """The first of `first_pages` that fits a page takes the place of FIRST_PAGE in `html`."""

    html: str
    css: str = ""
    first_pages: list[str] = []
    attached: dict[str, bytes] = {}


class _Typesetter:
    def __init__(self) -> None:
        self._weasyprint = load_weasyprint()
        from weasyprint.text.fonts import FontConfiguration

        from nmareport.publish.svg_text import set_labels_whole

        set_labels_whole()
        self._fonts = FontConfiguration()
        self._fetcher = self._weasyprint.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)

    def pdf(self, job: Job) -> bytes:
        style = self._style(job.css)
        html = job.html.replace(FIRST_PAGE, self._first_page(job.first_pages, style)) if job.first_pages else job.html
        # WeasyPrint's logger is silent by default, even about a picture or a glyph that it left out.
        logging.basicConfig(level=logging.WARNING, format=f"{WARNING}%(message)s")
        attachments = [
            self._weasyprint.Attachment(file_obj=BytesIO(content), name=name, description=name, relationship="Data")
            for name, content in job.attached.items()
        ]
        return self._page(html).write_pdf(
            stylesheets=[style], font_config=self._fonts, pdf_variant="pdf/a-3u", pdf_tags=True, attachments=attachments
        )

    def _first_page(self, versions: list[str], style: Any) -> str:
        """The first that fits with its type shrunk a little at most; failing that, the last, shrunk until it fits."""
        endless = self._style("@page { size: 210mm 5000mm } .one-page { break-after: auto }")
        for version in versions:
            trial = self._page(f'<div id="top"></div><div class="one-page">{version}</div><div id="end"></div>')
            anchors = trial.render(stylesheets=[style, endless], font_config=self._fonts).pages[0].anchors
            scale = _FIRST_PAGE_HEIGHT / (anchors["end"][1] - anchors["top"][1])
            if scale >= _LEAST_SCALE:
                break
        if scale >= 1:
            return f'<div class="one-page">{version}</div>'
        shrunk = f"width: {100 / scale:.2f}%; transform: scale({scale:.4f})"
        return f'<div class="shrunk"><div class="one-page" style="{shrunk}">{version}</div></div>'

    def _page(self, html: str) -> Any:
        return self._weasyprint.HTML(string=html, url_fetcher=self._fetcher)

    def _style(self, css: str) -> Any:
        return self._weasyprint.CSS(string=css, font_config=self._fonts, url_fetcher=self._fetcher)


@seldom_collected()
def main() -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # nothing that a library prints may get into the PDF
    typesetter = _Typesetter()
    output.write(typesetter.pdf(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Job)))
    output.flush()


if __name__ == "__main__":
    main()
    gc.freeze()  # or the interpreter would walk every box of every page on its way out
