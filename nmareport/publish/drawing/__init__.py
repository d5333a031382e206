"""The kit that every figure is drawn with.

A figure is a list of sheets, its parts. A sheet is a list of marks, placed in mm, from which the SVG, the PDF and the
PNG are all made. Matplotlib's own axes take many times as long, nearly all of it on laying out text.
"""

from nmareport.publish.drawing.axis import Axis
from nmareport.publish.drawing.labels import label_height, label_width, wrap
from nmareport.publish.drawing.panels import Panels, PriorRows
from nmareport.publish.drawing.sheet import Figure, Plot, Sheet
from nmareport.publish.drawing.strip import IntervalStrip
from nmareport.publish.drawing.style import LOOKS, Key, Look, PlottedPrior, family_keys

__all__ = [
    "LOOKS",
    "Axis",
    "Figure",
    "IntervalStrip",
    "Key",
    "Look",
    "Panels",
    "Plot",
    "PlottedPrior",
    "PriorRows",
    "Sheet",
    "family_keys",
    "label_height",
    "label_width",
    "wrap",
]
