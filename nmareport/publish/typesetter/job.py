"""The message that the typesetter's process is sent."""

import msgspec

FIRST_PAGE = "<!-- page one -->"
WARNING = "While setting the PDF: "  # starts each line of standard error that the user should see


class Job(msgspec.Struct, frozen=True):
    html: str
    css: str = ""
    first_pages: list[str] = []  # the first of these that fits a page takes the place of FIRST_PAGE in `html`
    attached: dict[str, bytes] = {}
