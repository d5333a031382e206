"""The drawing kit: ticks, and marks in the places that their data give."""

import math
from io import BytesIO
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from nmareport.outcomes.scales import HAZARD_RATIO, MEAN_DIFFERENCE
from nmareport.publish.drawing import Axis, PlottedPrior, Sheet, wrap
from nmareport.publish.drawing.axis import ticks_of
from nmareport.publish.drawing.picture import Picture, pictures_of
from nmareport.publish.fonts import text_width

RED = "#ff0000"
quickly = settings(max_examples=150, deadline=None, derandomize=True, database=None)


def read(label):
    return float(label.replace("−", "-").replace(",", ""))


def labels(axis, length=40):
    return [label for _, label in ticks_of(axis, length)]


def plot_of(x=None, y=None):
    return Sheet(50, 100).plot(10, 10, 80, 30, x or Axis(0, 8, hidden=True), y or Axis(0, 3, hidden=True))


def red_box(sheet):
    """The left, top, right and bottom of what is red in the PNG, in mm."""
    pixels = np.asarray(Image.open(BytesIO(Picture.whole(sheet).png)))
    rows, columns = np.nonzero((pixels[..., 0] > 200) & (pixels[..., 1] < 128))
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / 300 * 25.4


def test_the_scale_decides_how_an_axis_reads():
    assert labels(Axis.of_effect(HAZARD_RATIO, -1.7, 1.7)) == ["0.2", "0.5", "1", "2", "5"]
    assert labels(Axis.of_effect(MEAN_DIFFERENCE, -2.7, 1.7)) == ["−2", "−1", "0", "1"]


@quickly
@given(st.floats(-12, 12), st.floats(0.02, 25), st.floats(20, 120), st.booleans(), st.integers(-5, 5))
def test_ticks_say_where_they_are_and_never_touch(low, span, length, logarithmic, power):
    unit = 1 if logarithmic else 10.0**power
    axis = Axis(low * unit, (low + span) * unit, logarithmic=logarithmic)
    ticks = ticks_of(axis, length)
    assert ticks
    for value, label in ticks:
        assert -1e-6 <= axis.share(value) <= 1 + 1e-6
        assert read(label) == pytest.approx(math.exp(value) if logarithmic else value, rel=1e-9, abs=0)
    for (first, first_label), (second, second_label) in pairwise(ticks):
        distance = (axis.share(second) - axis.share(first)) * length
        assert distance > (text_width(first_label, 6.5) + text_width(second_label, 6.5)) / 2


@quickly
@given(st.floats(0.02, 7), st.floats(0.02, 7), st.floats(20, 120), st.booleans())
def test_an_axis_across_the_null_has_a_tick_there(below, above, length, logarithmic):
    assert ("1" if logarithmic else "0") in labels(Axis(-below, above, logarithmic=logarithmic), length)


@pytest.mark.parametrize("values", [[], [math.nan], [0, 0], [5, 5, math.inf]])
def test_an_axis_round_nothing_or_one_value_has_a_length(values):
    axis = Axis.around(values)
    assert axis.low < axis.high
    assert labels(axis)


def test_a_point_is_drawn_where_its_axes_say():
    plot = plot_of()
    plot.points([2, 9, math.nan], [1, 1, 1], RED, size=2)
    assert red_box(plot.sheet) == pytest.approx([29, 29, 31, 31], abs=0.1)


def test_a_curve_stops_at_the_frame():
    plot = plot_of()
    plot.curve([-8, 4, 4], [1.5, 1.5, 30], RED)
    assert red_box(plot.sheet) == pytest.approx([10, 10, 50, 25], abs=0.3)


@pytest.mark.parametrize(("upper", "right", "is_arrow"), [(6, 70, False), (60, 90, True), (math.inf, 90, True)])
def test_an_interval_that_runs_off_its_axis_ends_in_an_arrow(upper, right, is_arrow):
    plot = plot_of()
    plot.intervals([(1.5, 3, 2, upper), (1, math.nan, math.nan, math.nan)], RED, marker=None)
    left, top, end, bottom = red_box(plot.sheet)
    assert (left, end) == pytest.approx((30, right), abs=0.2)
    assert (bottom - top > 1) == is_arrow


@pytest.mark.parametrize("angle", [0, 50, -90])
def test_trimming_cuts_no_text(angle):
    sheet = Sheet(60, 100)
    sheet.text(50, 30, "Варфарин, 阿哌沙班 and Warfarin", align="right", colour=RED, bold=True, angle=angle)
    left, _, right, _ = red_box(sheet)
    (picture,) = pictures_of([sheet])
    assert left - 3 < picture.view.left < left
    assert right < picture.view.left + picture.view.width < right + 3


def test_text_is_text_in_the_svg():
    sheet = Sheet(10)
    sheet.text(5, 5, name := '</text><script>&amp; "x"')
    assert [text.text for text in ElementTree.fromstring(Picture.whole(sheet).standalone).iterfind("{*}text")] == [name]


@pytest.mark.parametrize(("count", "bitmaps"), [(500, 0), (20_000, 1)])
def test_only_dense_data_are_a_bitmap_in_the_svg(count, bitmaps):
    plot = plot_of(Axis(0, 1), Axis(0, 1))
    plot.points(*np.random.default_rng(1).random((2, count)), RED)
    svg = ElementTree.fromstring(Picture.whole(plot.sheet).standalone)
    assert len(svg.findall("{*}image")) == bitmaps
    assert len(svg.findall("{*}path")) == 3 - bitmaps
    assert "0.2" in [text.text for text in svg.iterfind("{*}text")]


def test_a_long_name_keeps_both_its_ends():
    short = wrap("Dabigatran " * 8 + "150mg", 30, lines=1)
    assert short.startswith("Dabig")
    assert short.endswith("150mg")
    assert text_width(short, 7, bold=True) <= 30


def test_a_new_family_of_priors_has_a_look():
    assert PlottedPrior("cb-x", "x", "half-cauchy").look.name == "Half-cauchy"
