"""Writes a document into an output folder, in each of the formats that were asked for."""

import gc
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePosixPath

from nmareport.publish.figures.formats import Picture, pdf_of, pictures_of
from nmareport.publish.folder import DOCUMENTS, staged
from nmareport.publish.pasting import text_for_paper
from nmareport.publish.pdf import PdfError, PdfPress
from nmareport.publish.placing import with_figures
from nmareport.publish.render import Renderer
from nmareport.publish.sections import Document, Drawing
from nmareport.runtime.pango import can_set_pdf

Source = Document | Callable[[], Document]  # a function is called while the typesetter loads


def publish(
    source: Source,
    out: Path,
    formats: Collection[str],
    settings_were_read: bool = False,
    figure_formats: Collection[str] = (),
) -> list[Path]:
    """Replace the last run's files in `out`, and return the paths of the documents."""
    with staged(out, settings_were_read) as stage:
        written = write_into(source, stage, formats, figure_formats)
    return [out / path.name for path in written]


@contextmanager
def _seldom_collected() -> Iterator[None]:
    """A report is millions of objects that all stay alive, so looking for garbage only costs time."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_seldom_collected()
def write_into(
    source: Source, folder: Path, formats: Collection[str], figure_formats: Collection[str] = ()
) -> list[Path]:
    """The PDF is set in another process while the rest is written. If it fails, the HTML is written in its place."""
    reports: dict[str, bytes] = {}
    with PdfPress() if "pdf" in formats and can_set_pdf() else nullcontext() as press:
        document = source() if callable(source) else source
        files, attached = _files(document)
        pictures = {name: pictures_of(chart.draw()) for name, chart in document.charts.items()}
        renderer = Renderer(document, pictures)
        if press:
            press.submit(renderer.for_print(attached))
        _write(folder, files)
        _write(folder / "figures", dict(_figure_files(pictures, figure_formats)))
        if "html" in formats:
            reports["report.html"] = renderer.for_screen().encode()
        if "docx" in formats:
            from nmareport.publish.word.manuscript import manuscript

            reports["manuscript.docx"] = manuscript(document, pictures)
        if "xlsx" in formats:
            from nmareport.publish.workbook import workbook

            reports["tables.xlsx"] = workbook(document)
        if press:
            figures = pdf_of([part for parts in pictures.values() for part in parts])
            try:
                reports["report.pdf"] = with_figures(press.collect(), figures)
            except PdfError as error:
                logging.getLogger("nmareport").warning("%s The HTML report and the tables are written.", error)
    if "pdf" in formats and not reports.keys() & {"report.html", "report.pdf"}:
        reports["report.html"] = renderer.for_screen().encode()
    return _write(folder, {name: reports[name] for name in DOCUMENTS.values() if reports.get(name)})


def write_figures(drawings: Mapping[str, Drawing], folder: Path, formats: Collection[str] = ()) -> list[Path]:
    return _write(folder, dict(_figure_files({name: pictures_of(draw()) for name, draw in drawings.items()}, formats)))


def _files(document: Document) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Return the files for the folder, and those that are attached to the PDF."""
    files, attached = dict(document.files), dict(document.attached)
    for section in document.sections:
        files |= section.files
        attached |= {PurePosixPath(path).name: content for path, content in section.files.items()}
        attached |= section.attached
    if document.pasted:
        files["text-for-paper.txt"] = text_for_paper(document).encode()
    return files, attached


def _figure_files(pictures: Mapping[str, Sequence[Picture]], formats: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """Yield each figure's files, such as NAME.svg and NAME.png. A figure in parts has NAME-1.svg and so on."""
    for name, parts in pictures.items():
        for number, part in enumerate(parts, 1):
            stem = name if len(parts) == 1 else f"{name}-{number}"
            yield f"{stem}.svg", part.svg.encode()
            yield from ((f"{stem}.{format}", getattr(part, format)) for format in ("png", *formats))


def _write(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [folder / name for name in files]
