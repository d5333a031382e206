"""What a topic hands to the report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from nmareport.publish.drawing import Figure
from nmareport.publish.sections import Caution

__all__ = ["Caution", "Content"]


@dataclass(frozen=True)
class Content:
    """The template has the `values` as `this`. `files` go into the folder and the PDF, and `attached` into the PDF."""

    values: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    cautions: Sequence[Caution] = ()
    files: dict[str, bytes] = field(default_factory=dict)
    attached: dict[str, pd.DataFrame] = field(default_factory=dict)
