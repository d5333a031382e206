"""What a topic hands to the report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from nmareport.publish.drawing import Figure


@dataclass(frozen=True)
class Caution:
    """A warning: one for each cause, however many findings it led to.

    Page one has the `title` and the `advice`, so they are in a clinician's words. The `facts` join them in the
    `section` that has the evidence. A `minor` one is in that section only.
    """

    title: str
    facts: str
    advice: str
    section: str
    minor: bool = False


@dataclass(frozen=True)
class Content:
    """The template has the `values` as `this`. `files` go into the folder and the PDF, and `attached` into the PDF."""

    values: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    cautions: Sequence[Caution] = ()
    files: dict[str, bytes] = field(default_factory=dict)
    attached: dict[str, pd.DataFrame] = field(default_factory=dict)
