"""Writes any report: a template, its context, figures and files in; an output folder out."""

import gc
import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nmareport.publish.drawing import Figure
from nmareport.publish.drawing.picture import Picture, pictures_of
from nmareport.publish.folder import staged
from nmareport.publish.pdf import PdfError, PdfPress
from nmareport.publish.render import Renderer
from nmareport.runtime.pango import can_set_pdf


@dataclass(frozen=True)
class Document:
    """`template` extends base.html, and `context` has at least its `title`.

    The template places a figure by its key, which is never users' text. `files` go into the folder, by their paths
    there. `attached` files go into the PDF, by their names.
    """

    template: str
    context: Mapping[str, Any]
    figures: Mapping[str, Figure] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    attached: Mapping[str, bytes] = field(default_factory=dict)


Source = Document | Callable[[], Document]  # a function is called while the typesetter loads


def publish(source: Source, out: Path, formats: Collection[str], settings_were_read: bool = False) -> list[Path]:
    """Replace the last run's files in `out`, and return the paths of the HTML and the PDF."""
    with staged(out, settings_were_read) as stage:
        written = write_into(source, stage, formats)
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
def write_into(source: Source, folder: Path, formats: Collection[str]) -> list[Path]:
    """A PDF that cannot be set is a warning, and then the HTML is written whether or not it was asked for."""
    reports: dict[str, bytes] = {}
    with PdfPress() if "pdf" in formats and can_set_pdf() else nullcontext() as press:
        document = source() if callable(source) else source
        pictures = {name: pictures_of(figure) for name, figure in document.figures.items() if figure}
        renderer = Renderer(document.template, document.context, pictures)
        if press:
            press.submit(renderer.for_print(document.attached))
        _write(folder, document.files)
        _write(folder / "figures", dict(_figure_files(pictures)))
        if "html" in formats:
            reports["report.html"] = renderer.for_screen().encode()
        if press:
            try:
                reports["report.pdf"] = press.collect()
            except PdfError as error:
                logging.getLogger("nmareport").warning("%s The HTML report and the tables are written.", error)
    return _write(folder, reports or {"report.html": renderer.for_screen().encode()})


def write_figures(figures: Mapping[str, Figure], folder: Path) -> list[Path]:
    return _write(folder, dict(_figure_files({name: pictures_of(figure) for name, figure in figures.items()})))


def _figure_files(pictures: Mapping[str, Sequence[Picture]]) -> Iterator[tuple[str, bytes]]:
    """NAME.svg and NAME.png, or NAME-1.svg and so on for a figure in parts."""
    for name, parts in pictures.items():
        for number, part in enumerate(parts, 1):
            stem = name if len(parts) == 1 else f"{name}-{number}"
            yield f"{stem}.svg", part.standalone.encode()
            yield f"{stem}.png", part.png


def _write(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [folder / name for name in files]
