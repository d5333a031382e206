"""A finished figure, in each of the formats that it is published in."""

import html
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from nmareport.publish import fonts
from nmareport.publish.figures.plotting import size_of, styled

DPI, TIFF_DPI = 300, 600  # journals ask for 600 where a figure has lines and type
# With more markers than this, the data of a vector file are a bitmap, or the file would be slow to show.
_MOST_MARKERS = 4000
# A file has no date in it, so that the same results always give the same bytes.
_NO_SVG_METADATA = dict.fromkeys(["Date", "Creator", "Format", "Type"])
_NO_PDF_DATE = {"CreationDate": None}


class Picture:
    """One part of a figure. Its `width` and `height` are in mm, and each format is made when it is first asked for."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.width, self.height = size_of(figure)
        # Both of these save time. Matplotlib would embed a PDF's font a second time for the joined letters "fi", and
        # it looks up every fallback font whenever it measures a text, whether or not the text needs them.
        for text in figure.findobj(Text):
            text.set_fontfeatures(["-liga"])
            if fonts.faces_for(text.get_text().replace("\n", "")) <= {fonts.SANS}:
                text.set_fontfamily(fonts.SANS.family)
        marked = [line for axes in figure.axes for line in axes.lines if line.get_linestyle() == "None"]
        if sum(np.size(line.get_xdata()) for line in marked) > _MOST_MARKERS:
            for line in marked:
                line.set_rasterized(True)

    @cached_property
    def text(self) -> str:
        """All the words and numbers that it shows."""
        return " ".join(map(html.unescape, re.findall(r">([^<]*)</text>", self._svg)))

    @cached_property
    def svg(self) -> str:
        """An SVG file that carries its own fonts."""
        return self._svg.replace("</style>", f"{fonts.font_face_rules(self.text, fonts.FIGURE_FACES)}</style>", 1)

    @cached_property
    def png(self) -> bytes:
        return self._saved("png", pil_kwargs={"compress_level": 2})

    @cached_property
    def pdf(self) -> bytes:
        return pdf_of([self])

    @cached_property
    def tiff(self) -> bytes:
        """Journals refuse the transparency that Matplotlib's TIFF has, so that is taken out."""
        image = Image.open(BytesIO(self._saved("tiff", dpi=TIFF_DPI)))
        image.convert("RGB").save(file := BytesIO(), "tiff", compression="tiff_lzw", dpi=(TIFF_DPI, TIFF_DPI))
        return file.getvalue()

    @cached_property
    def _svg(self) -> str:
        return self._saved("svg", metadata=_NO_SVG_METADATA).decode()

    def _saved(self, kind: str, dpi: int = DPI, **options: Any) -> bytes:
        with styled():
            self.figure.savefig(file := BytesIO(), format=kind, dpi=dpi, **options)
        return file.getvalue()


def pictures_of(figures: Iterable[Figure]) -> list[Picture]:
    return list(map(Picture, figures))


def pdf_of(pictures: Sequence[Picture]) -> bytes:
    """One PDF with a page for each picture, which is quicker and smaller than a file each because they share fonts."""
    # TrueType is the sharper on screen, but Matplotlib can embed the Chinese font, which is OpenType, only as Type 3.
    font_type = 3 if fonts.CJK in fonts.faces_for("".join(picture.text for picture in pictures)) else 42
    # Matplotlib's PDF also consults the setting for PostScript, and embeds each font twice if the two differ.
    settings, file = {"pdf.fonttype": font_type, "ps.fonttype": font_type}, BytesIO()
    with styled(settings), PdfPages(file, metadata=_NO_PDF_DATE) as pages:
        for picture in pictures:
            pages.savefig(picture.figure, dpi=DPI)
    return file.getvalue()
