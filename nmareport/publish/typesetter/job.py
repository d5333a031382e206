"""What the typesetter is sent."""

import msgspec

FIRST_PAGE = "<!-- page one -->"
WARNING = "While setting the PDF: "  # starts each line of standard error that the user should see


class Lettering(msgspec.Struct, frozen=True):
    text: str
    bold: bool
    colour: tuple[float, float, float]
    matrix: tuple[float, ...]  # from em, upwards from the start of the baseline, to the picture


class Drawing(msgspec.Struct, frozen=True):
    """In mm from its top left. Each of the `shapes` is an opacity, and operators of the PDF."""

    width: float
    height: float
    shapes: list[tuple[float, str]]
    labels: list[Lettering]
    fonts: list[str]


class Job(msgspec.Struct, frozen=True):
    html: str
    css: str = ""
    first_pages: list[str] = []  # the first of these that fits a page takes the place of FIRST_PAGE in `html`
    attached: dict[str, bytes] = {}
