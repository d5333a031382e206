"""The figures: their ticks, their marks and names, their files, and what a notebook's user gets."""

import math
import subprocess
import sys
from functools import cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pikepdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image
from report_text import analyse, star

from nmareport.outcomes.scales import HAZARD_RATIO, MEAN_DIFFERENCE, ODDS_RATIO
from nmareport.priors.tau import VAGUE_PRIORS
from nmareport.publish.direction import LEFT_TO_RIGHT, confined
from nmareport.publish.figures.formats import Picture, pdf_of
from nmareport.publish.figures.labels import wrap
from nmareport.publish.figures.plotting import add_axes, intervals, name_rows, new_figure, points, styled, write
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import PlottedPrior
from nmareport.publish.fonts import text_width
from nmareport.report.document import report_charts
from nmareport.report.priors.figure import implied_spread, spread_sentence
from nmareport.report.view import View

RED = "#ff0000"
HEBREW, ARABIC = "מינון 5 (גבוה)", "دواء وهمي"
quickly = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def read(label):
    return float(label.replace("−", "-").replace(",", ""))


def labels(span, length=40):
    return [label for _, label in span.ticks(length)]


@styled()
def axes_of(x=None, hide="xy"):
    return add_axes(new_figure(50, 100), (10, 10, 80, 30), x or Span(0, 8), Span(0, 3), hide=hide)


def pixels(png):
    return np.asarray(Image.open(BytesIO(png)).convert("RGB"))


def red_box(axes):
    """The left, top, right and bottom of what is red in the PNG, in mm."""
    image = pixels(Picture(axes.figure).png)
    rows, columns = np.nonzero((image[..., 0] > 200) & (image[..., 1] < 128))
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / 300 * 25.4


@styled()
def lettered(text):
    figure = new_figure(8, 70)
    write(figure, 2, 4, text, ha="left")
    return Picture(figure)


def test_the_scale_decides_how_an_axis_reads():
    assert labels(Span.of_effect(HAZARD_RATIO, -1.7, 1.7)) == ["0.2", "0.5", "1", "2", "5"]
    assert labels(Span.of_effect(MEAN_DIFFERENCE, -2.7, 1.7)) == ["−2", "−1", "0", "1"]


@quickly
@given(st.floats(-12, 12), st.floats(0.02, 25), st.floats(20, 120), st.booleans(), st.integers(-5, 5))
def test_ticks_say_where_they_are_and_never_touch(low, width, length, logarithmic, power):
    unit = 1 if logarithmic else 10.0**power
    span = Span(low * unit, (low + width) * unit, logarithmic=logarithmic)
    ticks = span.ticks(length)
    assert ticks
    for value, label in ticks:
        assert -1e-6 <= span.share(value) <= 1 + 1e-6
        assert read(label) == pytest.approx(math.exp(value) if logarithmic else value, rel=1e-9, abs=0)
    for (first, first_label), (second, second_label) in pairwise(ticks):
        distance = (span.share(second) - span.share(first)) * length
        assert distance > (text_width(first_label, 6.5) + text_width(second_label, 6.5)) / 2


@quickly
@given(st.floats(0.02, 7), st.floats(0.02, 7), st.floats(20, 120), st.booleans())
def test_an_axis_across_the_null_has_a_tick_there(below, above, length, logarithmic):
    assert ("1" if logarithmic else "0") in labels(Span(-below, above, logarithmic=logarithmic), length)


@pytest.mark.parametrize("values", [[], [math.nan], [0, 0], [5, 5, math.inf]])
def test_an_axis_round_nothing_or_one_value_has_a_length(values):
    span = Span.around(values)
    assert span.low < span.high
    assert labels(span)


def test_a_point_is_drawn_where_its_axes_say():
    axes = axes_of()
    points(axes, [2, 9, math.nan], 1, RED, size=2, markeredgewidth=0)
    assert red_box(axes) == pytest.approx([29, 29, 31, 31], abs=0.15)


@pytest.mark.parametrize("logarithmic", [False, True])
@pytest.mark.parametrize(("upper", "right", "is_arrow"), [(6, 70, False), (60, 90, True), (math.inf, 90, True)])
def test_an_interval_that_runs_off_its_axis_ends_in_an_arrow(upper, right, is_arrow, logarithmic):
    axes = axes_of(span := Span(0, 8, logarithmic=logarithmic))
    with styled():
        intervals(axes, span, [(1.5, 3, 2, upper), (1, math.nan, math.nan, math.nan)], RED, marker="")
    left, top, end, bottom = red_box(axes)
    assert (left, end) == pytest.approx((30, right), abs=0.3)
    assert (bottom - top > 1) == is_arrow


def test_the_forest_plot_has_the_tables_numbers_on_a_real_log_axis():
    results = star(only=["cb-u-2"])
    (figure,) = report_charts(results)["forest"].draw()
    axes = next(axes for axes in figure.axes if axes.get_title() == "B vs A")
    median, lower, upper = np.exp(View(results).effect("cb-u-2", ("B", "A"))[:3])
    assert axes.get_xscale() == "log"
    drawn = [line.get_xdata()[np.isfinite(line.get_xdata())].tolist() for line in axes.lines]
    assert pytest.approx([median]) in drawn
    assert pytest.approx([lower, upper]) in drawn


def test_ticks_follow_a_users_new_limits():
    axes = axes_of(Span(-1, 1, logarithmic=True), hide="y")
    axes.set_xlim(0.01, 100)
    assert [label.get_text() for label in axes.get_xticklabels()] == ["0.01", "0.1", "1", "10", "100"]


@pytest.mark.filterwarnings("error")
def test_a_figure_keeps_its_look_under_a_users_settings_and_leaves_them_alone():
    @styled()
    def draw():
        axes = add_axes(new_figure(30, 70), (20, 6, 45, 15), Span(-1, 2, "针灸", True), Span(0, 3), ARABIC, hide="y")
        name_rows(axes, [1, 2], ["针灸", "$5 or $10"])
        return axes.figure

    expected = pixels(Picture(draw()).png)
    with matplotlib.rc_context({"font.size": 20, "font.family": "serif", "xtick.color": "r", "xtick.major.size": 9}):
        before, figure = dict(matplotlib.rcParams.copy()), draw()
        with matplotlib.rc_context({"text.hinting": "none"}):
            figure.savefig(file := BytesIO(), dpi=300)
        assert Picture(figure).svg
        assert dict(matplotlib.rcParams.copy()) == before
    assert np.array_equal(pixels(file.getvalue()), expected)


@pytest.mark.slow
def test_drawing_does_not_load_pyplot():
    code = (
        "import sys; from report_text import star, report_document\n"
        "[chart.draw() for chart in report_document(star()).charts.values()]\n"
        "assert 'matplotlib.figure' in sys.modules and 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)


def test_a_notebook_can_show_a_figure():
    png, shown = axes_of().figure._repr_png_()
    assert Image.open(BytesIO(png)).width == pytest.approx(2 * shown["width"], abs=2)


def test_each_format_has_the_figures_size_and_the_same_bytes_every_time():
    first, second = lettered("Warfarin"), lettered("Warfarin")
    assert (first.svg, first.png, first.pdf) == (second.svg, second.png, second.pdf)
    tiff = Image.open(BytesIO(first.tiff))
    assert (tiff.mode, tiff.info["dpi"], tiff.width) == ("RGB", (600, 600), int(70 / 25.4 * 600))
    with pikepdf.open(BytesIO(pdf_of([first, Picture(axes_of().figure)]))) as pdf:
        assert [float(page.mediabox[2]) / 72 * 25.4 for page in pdf.pages] == pytest.approx([70, 100])


def test_text_is_text_in_the_svg():
    name = '</text></style><script>&amp; "x" $x_1$'
    assert [text.text for text in ElementTree.fromstring(lettered(name).svg).iterfind(".//{*}text")] == [name]


@pytest.mark.parametrize(("count", "bitmaps"), [(500, 0), (6000, 1)])
def test_only_dense_data_are_a_bitmap_in_the_svg(count, bitmaps):
    axes = axes_of(Span(0, 1), hide="")
    points(axes, *np.random.default_rng(1).random((2, count)), RED)
    svg = ElementTree.fromstring(Picture(axes.figure).svg)
    assert len(svg.findall(".//{*}image")) == bitmaps
    assert "0.2" in [text.text for text in svg.iterfind(".//{*}text")]


def test_a_long_name_keeps_both_its_ends():
    short = wrap("Dabigatran " * 8 + "150mg", 30, lines=1)
    assert short.startswith("Dabig")
    assert short.endswith("150mg")
    assert text_width(short, 7, bold=True) <= 30


def test_a_new_family_of_priors_has_a_look():
    assert PlottedPrior("cb-x", "x", "half-cauchy").look.name == "Half-cauchy"


@pytest.mark.parametrize(
    "marked",
    [
        f"{HEBREW}| vs {ARABIC}|: MD −4.4",
        "أحمد 2001| (160 of 293)",
        f"{ARABIC}| (0.62, 0.45 to 0.88)",
        f"{ARABIC}| 0.62 (0.45 to 0.88)",
        f"{ARABIC}| 12 (8 to 15)",
        f"{ARABIC}|, {HEBREW}| and 3 others",
        f"أحمد 2001| ({ARABIC}|, 3.4)",
        "אספירין 100 מ&#34;ג [פומי] ליום|</td>",
        "כהן (2004)|: 3",
    ],
)
def test_a_right_to_left_name_is_closed_after_its_end_and_not_within_it(marked):
    expected = marked.replace("|", LEFT_TO_RIGHT)
    assert confined(marked.replace("|", "")) == expected
    assert confined(expected) == expected


def ink_groups(picture):
    """The widths in mm of the runs of ink along a line of text, which a gap as wide as a space ends."""
    columns = np.flatnonzero((pixels(picture.png).min(axis=2) < 128).any(axis=0))
    return [(run[-1] - run[0]) / 300 * 25.4 for run in np.split(columns, np.flatnonzero(np.diff(columns) > 7) + 1)]


def test_a_figure_shows_a_right_to_left_name_as_typed_and_first():
    """From the left: the bracket, the dose and the name's first word, and only then the rest of the title."""
    expected = [width for word in ("(גבוה)", "5", "מינון", "vs", "X") for width in ink_groups(lettered(word))]
    assert ink_groups(lettered(wrap(f"{HEBREW} vs X", 70))) == pytest.approx(expected, abs=0.2)


def test_arabic_letters_are_joined():
    """Each letter of this name joins the next, so no blank column of pixels lies within it."""
    columns = np.flatnonzero((pixels(lettered(wrap("مصطفى", 70)).png).min(axis=2) < 128).any(axis=0))
    assert set(np.diff(columns)) == {1}


@cache
def awkward():
    """Long names in several scripts, with every option that adds a figure."""
    names = ["Placebo", "Cognitive behavioural therapy with weekly telephone support " * 2, HEBREW, "针灸 $x^$ ก"]
    rng, rows = np.random.default_rng(3), []
    for number in range(15):
        about = (
            1990 + number,
            ["low", "unclear", "high"][number % 3],
            ["a very long name of a setting", "b"][number % 2],
        )
        for name in (names[0], names[1 + number % 3]) if number < 13 else names[1:3]:
            rows.append(
                (
                    f"Trial with a rather long name {number}",
                    name,
                    rng.normal(name != names[0], 0.5),
                    2,
                    20 + 9 * number,
                    *about,
                )
            )
    data = pd.DataFrame(rows, columns=["study", "treatment", "mean", "sd", "total", "year", "rob", "setting"])
    options = {"covariate": ["year", "setting"], "risk_of_bias": "rob", "threshold": [0.5], "better": "lower"}
    return analyse(data, measure="md", unit="$ a day ($)", only=["cb-u-2", "cb-ig-0.001"], **options)


def assert_all_text_is_inside(figure, name):
    with styled():
        FigureCanvasAgg(figure).draw()
        unseen = {id(text) for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) for text in axis.findobj(Text)}
        texts = [text for text in figure.findobj(Text) if id(text) not in unseen and text.get_visible()]
        boxes = {text.get_text(): text.get_window_extent() for text in texts if text.get_text()}
        boxes |= {axis.axis_name: axis.get_tightbbox() for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)}
    page = figure.bbox.padded(1.5)
    outside = [text for text, box in boxes.items() if box and not (page.contains(*box.min) and page.contains(*box.max))]
    assert not outside, name


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_no_figure_cuts_off_its_text_or_lacks_a_glyph():
    charts = report_charts(awkward())
    assert {"trials", "funnel", "covariate-1", "covariate-2-spread", "network-bias", "contributions-bias"} < set(charts)
    for name, chart in charts.items():
        figures = chart.draw()
        assert figures
        for figure in figures:
            assert_all_text_is_inside(figure, name)


def test_what_a_prior_implies_is_said_and_drawn_with_the_same_numbers():
    prior = next(prior for prior in VAGUE_PRIORS if prior.id == "cb-u-2")
    # The median of τ is 1, and exp(1.96) is 7.10.
    assert "in the range 0.14 to 7.10" in spread_sentence(prior, ODDS_RATIO)
    (figure,) = implied_spread(prior, ODDS_RATIO)
    assert "0.14 to 7.10" in Picture(figure).text
    assert_all_text_is_inside(figure, "spread")
