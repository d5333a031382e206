"""Whom a part of a report is for, which decides the files that it goes into."""

from enum import Flag


class Audience(Flag):
    """The HTML report has everything. The PDF has what is for readers, and the Word file what is for authors."""

    SCREEN = 0
    READERS = 1
    AUTHORS = 2
    BOTH = 3


SCREEN, READERS, AUTHORS, BOTH = Audience.SCREEN, Audience.READERS, Audience.AUTHORS, Audience.BOTH
