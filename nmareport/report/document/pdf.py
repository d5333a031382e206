"""HTML to PDF/A-3."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

from nmareport.engine.pango import load_weasyprint


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes
    description: str = ""


def html_to_pdf(html: str, attachments: Sequence[Attachment]) -> bytes:
    weasyprint = load_weasyprint()
    from weasyprint.text.fonts import FontConfiguration

    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    attached = [
        weasyprint.Attachment(
            file_obj=BytesIO(item.content), name=item.name, description=item.description, relationship="Data"
        )
        for item in attachments
    ]
    relay = _Relay(logging.WARNING)
    logging.getLogger("weasyprint").addHandler(relay)
    try:
        return weasyprint.HTML(string=html, url_fetcher=fetcher).write_pdf(
            font_config=FontConfiguration(), pdf_variant="pdf/a-3u", attachments=attached
        )
    finally:
        logging.getLogger("weasyprint").removeHandler(relay)


class _Relay(logging.Handler):
    """WeasyPrint's logger is silent by default, even about a picture or a glyph that it left out."""

    def emit(self, record: logging.LogRecord) -> None:
        logging.getLogger("nmareport").warning("While setting the PDF: %.300s", record.getMessage())
