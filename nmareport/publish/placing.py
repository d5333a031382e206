"""Puts Matplotlib's own PDF of each figure into the typeset report.

WeasyPrint is slow to read SVG, and does not join Arabic letters in it. So it lays out a blank bitmap of each figure's
size, even while the figure is being drawn, and the bitmap is replaced afterwards.
"""

import base64
from io import BytesIO

import pikepdf
from PIL import Image


def placeholder(number: int) -> str:
    """The address of a bitmap that is one pixel high, and whose width says which figure it stands for."""
    Image.new("RGB", (number + 1, 1), "white").save(file := BytesIO(), "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def with_figures(report: bytes, figures: bytes) -> bytes:
    """The report with each placeholder replaced by the page of `figures` that has its number."""
    if not figures:
        return report
    with pikepdf.open(BytesIO(report)) as pdf, pikepdf.open(BytesIO(figures)) as drawn:
        for page in pdf.pages:
            pictures = page.resources.get("/XObject", pikepdf.Dictionary())
            for name, picture in list(pictures.items()):
                if picture.Subtype == "/Image" and picture.Height == 1:
                    figure = drawn.pages[int(picture.Width) - 1]
                    form = pictures[name] = pdf.copy_foreign(figure.as_form_xobject())
                    # A page draws a bitmap in the unit square, so the figure is scaled to that.
                    form.Matrix = [1 / float(figure.mediabox[2]), 0, 0, 1 / float(figure.mediabox[3]), 0, 0]
        pdf.save(file := BytesIO(), fix_metadata_version=False, deterministic_id=True)
    return file.getvalue()
