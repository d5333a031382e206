"""A warning for the reader: one for each cause, however many findings it led to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caution:
    """`title` and `facts` go on page one; `advice` joins them in the `section` that has the evidence."""

    title: str
    facts: str
    advice: str = ""
    section: str = "dominance"
