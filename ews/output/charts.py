"""SVG chart parts for reports and pages. Series differ in dash as well as in colour.

WeasyPrint lays out SVG text letter by letter, so labels are few and titles are left to the HTML.
"""

import math
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from markupsafe import Markup, escape

from ews.output.axes import Axis, Scale, fit

NAVY, RUST, TEAL, GREY, PLUM = "#16365c", "#b4451f", "#2a7f86", "#5d6875", "#7b4f9d"
CRIMSON, AMBER, GREEN = "#8c1420", "#8a6100", "#2d6a31"
BAND, GRID = "#d5e0ec", "#dde1e6"
PENS = ((NAVY, ""), (RUST, "6 2.5"), (TEAL, "1.5 2"), (GREY, "3 2"), (PLUM, "7 2 1.5 2"))
# These are kept for the lines that a series is held to. The stylesheet has their colours too.
LIMIT_PEN, WARNING_PEN, TARGET_PEN = -1, -2, -3
HELD_TO_PENS = {LIMIT_PEN: (CRIMSON, ""), WARNING_PEN: (AMBER, "1 1.5"), TARGET_PEN: (GREEN, "8 3")}
FONT = "'Source Sans 3',sans-serif"
FONT_SIZE = 9.5
# In ems. Other letters are about as wide as a digit.
DIGIT_WIDTH = 0.497
LETTER_WIDTHS = dict.fromkeys(" \xa0.,:-ijlftrI", 0.27) | dict.fromkeys("%mwMWжмфшщыю", 0.8)
LINE_HEIGHT = 13
# In digits, and narrower than the stylesheet's tab stops.
COLUMN_WIDTH = 9
# The stylesheet has a class for each multiple of this width.
METER_STEP = 5
# The percentiles that are shown as 50, 75, 90 and 95.
HEAT_STEPS = (0.495, 0.745, 0.895, 0.945)

Values = Sequence[float | None]
Place = Callable[[float], float]


@dataclass(frozen=True)
class Line:
    """A missing value leaves a gap. `pen` picks one of PENS."""

    xs: Values
    ys: Values
    label: str = ""
    pen: int = 0
    width: float = 1.6

    def draw(self, x: Place, y: Place) -> str:
        runs = [[f"{x(a)} {y(b)}" for a, b in run] for run in _unbroken(self.xs, self.ys)]
        return self.stroke("".join("M" + "L".join(run) for run in runs)) if runs else ""

    def stroke(self, path: str) -> str:
        colour, dash = _pen(self.pen)
        dashes = f' stroke-dasharray="{dash}"' if dash else ' stroke-linejoin="round"'
        return (
            f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{self.width}"{dashes}/>'
        )

    def swatch(self, left: float, middle: float) -> str:
        return self.stroke(f"M{left} {middle}h16")


@dataclass(frozen=True)
class Dots:
    xs: Values
    ys: Values
    label: str = ""
    pen: int = 0

    def draw(self, x: Place, y: Place) -> str:
        runs = _unbroken(self.xs, self.ys)
        return "".join(self._dot(x(a), y(b)) for run in runs for a, b in run)

    def swatch(self, left: float, middle: float) -> str:
        return self._dot(left + 8, middle)

    def _dot(self, x: float, y: float) -> str:
        return f'<circle cx="{x}" cy="{y}" r="2.4" fill="{_pen(self.pen)[0]}"/>'


@dataclass(frozen=True)
class Band:
    """The area between `lows` and `highs`."""

    xs: Values
    lows: Values
    highs: Values
    label: str = ""

    @property
    def ys(self) -> Values:
        return [*self.lows, *self.highs]

    def draw(self, x: Place, y: Place) -> str:
        path = ""
        for run in _unbroken(self.xs, self.lows, self.highs):
            # A lone point would have no area, so it is drawn as a narrow column.
            shifts = (-4, 4) if len(run) == 1 else (0,)
            edge = [(x(a) + shift, y(low), y(high)) for a, low, high in run for shift in shifts]
            outline = [f"{a} {low}" for a, low, _ in edge]
            outline += [f"{a} {high}" for a, _, high in reversed(edge)]
            path += "M" + "L".join(outline) + "Z"
        return f'<path d="{path}" fill="{BAND}"/>' if path else ""

    def swatch(self, left: float, middle: float) -> str:
        return f'<path d="M{left} {middle - 4}h16v8h-16Z" fill="{BAND}"/>'


@dataclass(frozen=True)
class Bars:
    """Columns from zero or from their `bases`, each `width` wide in the units of the x axis."""

    xs: Sequence[float]
    heights: Values
    label: str = ""
    pen: int = 0
    width: float = 0.7
    bases: Sequence[float] = ()

    @property
    def ys(self) -> Values:
        return [0, *self.heights]

    def draw(self, x: Place, y: Place) -> str:
        half = self.width / 2
        bases = self.bases or [0] * len(self.xs)
        bars = (bar for run in _unbroken(self.xs, self.heights, bases) for bar in run)
        return self._fill(
            "".join(f"M{x(a - half)} {y(c)}V{y(b)}H{x(a + half)}V{y(c)}Z" for a, b, c in bars)
        )

    def swatch(self, left: float, middle: float) -> str:
        return self._fill(f"M{left} {middle - 4}h16v8h-16Z")

    def _fill(self, path: str) -> str:
        return f'<path d="{path}" fill="{_pen(self.pen)[0]}"/>'


@dataclass(frozen=True)
class Guide:
    """A thin line right across the chart, at one x or one y."""

    x: float | None = None
    y: float | None = None
    label: str = ""
    pen: int = 3

    @property
    def xs(self) -> Values:
        return [self.x]

    @property
    def ys(self) -> Values:
        return [self.y]

    def draw(self, x: Place, y: Place) -> str:
        left, right = (x(-math.inf), x(math.inf)) if self.x is None else (x(self.x),) * 2
        bottom, top = (y(-math.inf), y(math.inf)) if self.y is None else (y(self.y),) * 2
        return Line([], [], pen=self.pen, width=0.9).stroke(f"M{left} {bottom}L{right} {top}")

    def swatch(self, left: float, middle: float) -> str:
        return Line([], [], pen=self.pen, width=0.9).swatch(left, middle)


@dataclass(frozen=True)
class Steps:
    """Each y holds from its x until the next, and the last to the chart's edge."""

    xs: Sequence[float]
    ys: Values
    label: str = ""
    pen: int = LIMIT_PEN

    def draw(self, x: Place, y: Place) -> str:
        edges, path, before = [*map(x, self.xs), x(math.inf)], "", None
        for (start, end), value in zip(pairwise(edges), self.ys, strict=True):
            if value is not None:
                # A step at the very edge would have no length.
                path += f"{'M' if before is None else 'L'}{start} {y(value)}H{max(end, start + 4)}"
            before = value
        return Line([], [], pen=self.pen, width=1).stroke(path) if path else ""

    def swatch(self, left: float, middle: float) -> str:
        return Line([], [], pen=self.pen, width=1).swatch(left, middle)


Layer = Line | Dots | Band | Bars | Guide | Steps


def plot(
    *layers: Layer,
    x: Axis | None = None,
    y: Axis | None = None,
    width: int = 320,
    height: int = 190,
    description: str = "",
) -> Markup:
    """Draw layers in order on shared axes. Those with a label make the legend."""
    x, y = x or Axis(), y or Axis()
    across = fit(x, _finite(layer.xs for layer in layers), width // 60)
    up = fit(y, _finite(layer.ys for layer in layers), max(3, height // 32))
    legend, legend_height = _legend([layer for layer in layers if layer.label], width)
    top = legend_height + 6 + (LINE_HEIGHT if y.title else 0)
    further_lines = max((label.count("\n") for _, label in across.ticks), default=0)
    bottom = height - 16 - LINE_HEIGHT * (bool(x.title) + further_lines)
    left = round(max((width_of(label) for _, label in up.ticks), default=0) + 6)
    right = width - 5
    place_x, place_y = across.onto(left, right), up.onto(bottom, top)
    grid = "".join(f"M{left} {place_y(value)}H{right}" for value, _ in up.ticks)
    parts = [
        *(layer.draw(place_x, place_y) for layer in layers if isinstance(layer, Band)),
        f'<path d="{grid}" fill="none" stroke="{GRID}" stroke-width="0.6"/>',
        *(layer.draw(place_x, place_y) for layer in layers if not isinstance(layer, Band)),
        *(text(left - 4, place_y(value) + 3, label, "end") for value, label in up.ticks),
        _x_labels(across, place_x, bottom + 13, left, width),
        text(0, legend_height + 9, y.title),
        text((left + right) / 2, height - 3, x.title, "middle"),
        legend,
    ]
    return svg(width, height, parts, description)


def swatch(layer: Layer) -> Markup:
    """Draw a layer's key, for a legend that is written in HTML."""
    drawn = layer.swatch(0, 4)
    return Markup(f'<svg class="swatch" viewBox="0 0 16 8" aria-hidden="true">{drawn}</svg>')


def meter(fraction: float | None, *, alarming: bool = False) -> Markup:
    """Draw a share from 0 to 1 as a bar that fills its table cell."""
    if fraction is None:
        return Markup()
    classes = "meter alarming" if alarming else "meter"
    width = min(100, max(METER_STEP, round(fraction * 100 / METER_STEP) * METER_STEP))
    return Markup(f'<div class="{classes} w{width}"></div>')


def heat(percentile: float | None) -> int:
    """Return how deep its shade is, from 0 to 4."""
    return sum((percentile or 0) >= step for step in HEAT_STEPS)


def svg(width: float, height: float, parts: Iterable[str], description: str) -> Markup:
    """Wrap drawn parts, whose text must be escaped already, as a chart that fits its container."""
    return Markup(
        f'<svg class="chart" viewBox="0 0 {width} {height}" role="img"'
        f' aria-label="{escape(description)}" font-family="{FONT}" font-size="{FONT_SIZE}"'
        f' fill="{GREY}">{"".join(parts)}</svg>'
    )


def as_picture(chart: Markup) -> Markup:
    """For paper. A chart that is not part of the HTML is quicker to parse, and takes no styles."""
    alone = str(chart).replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
    address = f"data:image/svg+xml;base64,{b64encode(alone.encode()).decode()}"
    return Markup(f'<img class="chart" src="{address}">')


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    """Place text by its start, middle or end. SVG's own anchors would cost a PDF object each."""
    left = x - width_of(content) * {"start": 0, "middle": 0.5, "end": 1}[anchor]
    return f'<text x="{left:.1f}" y="{y:g}">{escape(content)}</text>' if content else ""


def labelled(
    chart: Markup, width: float, height: float, labels: Iterable[tuple[float, float, str]]
) -> Markup:
    """Lay users' words over a chart as HTML. Letter by letter, Arabic and Thai would be garbled."""
    span = Markup(
        '<span style="position: absolute; left: {:.2%}; top: {:.2%}; white-space: nowrap">{}</span>'
    )
    spans = Markup().join(
        span.format(x / width, (y - FONT_SIZE) / height, content) for x, y, content in labels
    )
    return Markup('<div style="position: relative; color: {}; font-size: {}px">{}{}</div>').format(
        NAVY, FONT_SIZE, chart, spans
    )


def width_of(content: str) -> float:
    return FONT_SIZE * sum(LETTER_WIDTHS.get(letter, DIGIT_WIDTH) for letter in content)


def in_columns(figures: Iterable[str]) -> str:
    """Set figures at tab stops, each flush right. A figure space is a digit wide."""

    def padded(figure: str) -> str:
        halves = round(2 * (COLUMN_WIDTH - width_of(figure) / width_of("0")))
        whole, half = divmod(max(halves, 0), 2)
        return "\u2007" * whole + "\xa0" * half + figure

    return "\t".join(map(padded, figures))


def _pen(number: int) -> tuple[str, str]:
    return HELD_TO_PENS.get(number) or PENS[number % len(PENS)]


def _x_labels(scale: Scale, place: Place, baseline: float, left: float, width: float) -> str:
    labels = []
    for value, label in scale.ticks:
        for number, line in enumerate(label.split("\n")):
            x, half = place(value), width_of(line) / 2
            anchor = "end" if x + half > width else "start" if x - half < left - 10 else "middle"
            labels.append(text(x, baseline + number * LINE_HEIGHT, line, anchor))
    return "".join(labels)


def _legend(layers: Sequence[Layer], width: float) -> tuple[str, int]:
    drawn, left, row = "", 0.0, 0
    for layer in layers:
        needed = 21 + width_of(layer.label)
        if left and left + needed > width:
            left, row = 0.0, row + 1
        middle = row * LINE_HEIGHT + 6
        drawn += layer.swatch(left, middle) + text(left + 21, middle + 3, layer.label)
        left = round(left + needed + 12)
    return drawn, (row + 1) * LINE_HEIGHT + 2 if layers else 0


def _is_known(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def _finite(series: Iterable[Values]) -> list[float]:
    return [
        value for values in series for value in values if value is not None and _is_known(value)
    ]


def _unbroken(*columns: Values) -> list[list[tuple[float, ...]]]:
    """Split points into the runs that have no missing coordinate."""
    runs = groupby(zip(*columns, strict=True), lambda point: all(map(_is_known, point)))
    return [list(run) for complete, run in runs if complete]
