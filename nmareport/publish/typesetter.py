"""The process behind `PdfPress`: a page and its attachments on standard input, the PDF on standard output."""

import gc
import logging
import pickle
import sys
from io import BytesIO
from logging.handlers import BufferingHandler

from nmareport.publish.garbage import seldom_collected
from nmareport.runtime.pango import load_weasyprint


@seldom_collected()
def main() -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # nothing that a library prints may get into the PDF
    weasyprint = load_weasyprint()
    from weasyprint.text.fonts import FontConfiguration

    fonts = FontConfiguration()
    # WeasyPrint's logger is silent by default, even about a picture or a glyph that it left out.
    log = BufferingHandler(sys.maxsize)
    log.setLevel(logging.WARNING)
    logging.getLogger("weasyprint").addHandler(log)

    html, attachments = pickle.load(sys.stdin.buffer)
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    attached = [
        weasyprint.Attachment(file_obj=BytesIO(content), name=name, description=description, relationship="Data")
        for name, content, description in attachments
    ]
    page = weasyprint.HTML(string=html, url_fetcher=fetcher)
    pdf = page.write_pdf(font_config=fonts, pdf_variant="pdf/a-3u", attachments=attached)
    pickle.dump((pdf, [record.getMessage() for record in log.buffer]), output)
    output.flush()


if __name__ == "__main__":
    main()
    gc.freeze()  # or the interpreter would walk every box of every page on its way out
