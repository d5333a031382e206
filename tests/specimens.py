"""Small documents that try the publishing kit by itself, and reading a PDF's pages as pictures."""

import shutil
import subprocess
from io import BytesIO
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

from nmareport.publish import render
from nmareport.publish.document import Document, publish
from nmareport.publish.drawing import Sheet

_FRAME = """{% extends "base.html" %}{% block body %}
{% from "macros.html" import figure, one_page, printed_contents, see, subset_link, table %}BODY{% endblock %}"""
_DPI, _TOP, _BOTTOM = 50, 19, 297 - 18  # the page's text, in mm


def published(folder, body, formats=("html", "pdf"), figures=None, **context):
    """The output folder of a document whose template is `body`."""
    (folder / "specimen.html").write_text(_FRAME.replace("BODY", body), encoding="utf-8")
    document = Document("specimen.html", {"title": "Specimen", **context}, figures or {}, {"tables/kept.csv": b"a\n"})
    with patch.object(render, "TEMPLATE_FOLDERS", [*render.TEMPLATE_FOLDERS, folder]):
        publish(document, folder / "out", formats)
    return folder / "out"


def slab(height, label):
    sheet = Sheet(height)
    sheet.boxes([(10, 0, 160, height)], "#cccccc")
    sheet.text(20, 5, label)
    return sheet


def page_pictures(out, dpi=_DPI, colour=False):
    if not shutil.which("pdftoppm"):
        pytest.skip("pdftoppm, from Poppler, is not on PATH")
    command = ["pdftoppm", "-r", str(dpi), "-png", *([] if colour else ["-gray"]), out / "report.pdf"]
    stream = subprocess.run(command, capture_output=True, check=True).stdout
    return [Image.open(BytesIO(b"\x89PNG" + page)) for page in stream.split(b"\x89PNG")[1:]]


def empty_shares(out):
    """For each page, how much of its text area is below the last ink."""
    shares = []
    for page in page_pictures(out):
        area = np.asarray(page.convert("L"))[round(_TOP / 25.4 * _DPI) : round(_BOTTOM / 25.4 * _DPI)]
        shares.append(1 - np.flatnonzero((area < 250).any(axis=1)).max(initial=0) / len(area))
    return shares
