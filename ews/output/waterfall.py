"""A chart of how one amount becomes another, step by step."""

import textwrap
from collections.abc import Sequence
from itertools import accumulate

from markupsafe import Markup

from ews.output.axes import Axis
from ews.output.charts import Bars, Guide, plot

TOTAL_PEN, FALL_PEN, RISE_PEN = 0, 1, 2
WIDTH_OF_A_STEP, LEAST_WIDTH = 66, 400
LETTERS_IN_A_LINE = 11


def waterfall(steps: Sequence[tuple[str, float]], unit: str, description: str) -> Markup:
    """The first and last are totals, and those between are changes."""
    first, *changes, last = (amount for _, amount in steps)
    levels = list(accumulate(changes, initial=first))
    bars = (
        Bars([place], [base + change], pen=RISE_PEN if change > 0 else FALL_PEN, bases=[base])
        for place, (base, change) in enumerate(zip(levels, changes, strict=False), start=1)
    )
    labels = (textwrap.fill(each, LETTERS_IN_A_LINE, break_long_words=False) for each, _ in steps)
    return plot(
        Bars([0, len(steps) - 1], [first, last], pen=TOTAL_PEN),
        *bars,
        Guide(y=0, pen=TOTAL_PEN),
        x=Axis(low=-0.5, high=len(steps) - 0.5, ticks=list(enumerate(labels))),
        y=Axis(title=unit),
        width=max(LEAST_WIDTH, WIDTH_OF_A_STEP * len(steps)),
        height=180,
        description=description,
    )
