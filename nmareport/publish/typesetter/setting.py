"""Makes the PDF with WeasyPrint. Pango must be loaded before this module is imported."""

import logging
from io import BytesIO
from typing import Any

from weasyprint import CSS, HTML, Attachment, URLFetcher
from weasyprint.text.fonts import FontConfiguration

from nmareport.publish.typesetter.job import FIRST_PAGE, WARNING, Job

_FIRST_PAGE_HEIGHT = 262.5 * 96 / 25.4  # in pixels, just within the margins of print.css
_LEAST_SCALE = 0.92
# Page one is measured alone on a very long page, with stand-ins for the page numbers that it cites.
_TRIAL = '@page { size: 210mm 5000mm } .page::after { content: ", p.\xa000" !important }'


class Typesetter:
    def __init__(self) -> None:
        self._fonts = FontConfiguration()
        self._fetcher = URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
        self._page("<p>A first page is slow, so one is set while the job is awaited.").write_pdf()

    def pdf(self, job: Job) -> bytes:
        options = {"stylesheets": [self._style(job.css)], "font_config": self._fonts, "cache": {}}
        html = job.html.replace(FIRST_PAGE, self._first_page(job.first_pages, options)) if job.first_pages else job.html
        # WeasyPrint's logger is silent by default, even about a picture or a glyph that it left out.
        logging.basicConfig(level=logging.WARNING, format=f"{WARNING}%(message)s")
        attachments = [
            Attachment(file_obj=BytesIO(content), name=name, description=name, relationship="Data")
            for name, content in job.attached.items()
        ]
        return self._page(html).write_pdf(**options, pdf_variant="pdf/a-3u", pdf_tags=True, attachments=attachments)

    def _first_page(self, versions: list[str], options: dict[str, Any]) -> str:
        """Return the longest version of page one that fits once its type is shrunk a little.

        If none does, the shortest is shrunk as far as it needs.
        """
        options = options | {"stylesheets": [*options["stylesheets"], self._style(_TRIAL)]}
        for version in versions:
            trial = self._page(f'<div id="top"></div><div class="one-page">{version}</div><div id="end"></div>')
            anchors = trial.render(**options).pages[0].anchors
            scale = min(1, _FIRST_PAGE_HEIGHT / (anchors["end"][1] - anchors["top"][1]))
            if scale >= _LEAST_SCALE:
                break
        shrunk = f"width: {100 / scale:.2f}%; transform: scale({scale:.4f})"
        return f'<div class="first-page"><div class="one-page" style="{shrunk}">{version}</div></div>'

    def _page(self, html: str) -> Any:
        return HTML(string=html, url_fetcher=self._fetcher)

    def _style(self, css: str) -> Any:
        return CSS(string=css, font_config=self._fonts, url_fetcher=self._fetcher)
