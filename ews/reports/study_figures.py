"""A study's figures as SVG: its curves, and a classification tree."""

from collections.abc import Iterator

from markupsafe import Markup

from ews.language import tr, trc, trn
from ews.language.recorded import localised
from ews.models.estimators.trees import TreeNode
from ews.output import charts, words
from ews.output.axes import Axis
from ews.reports.study_tables import significant
from ews.studies.results import Chart

PAGE_WIDTH = 660
HEIGHTS = {1: 250, 2: 230, 3: 130}
INDENT, NODE_HEIGHT, LONGEST_NAME = 14, 17, 60
BAR_LEFT, BAR_WIDTH = 520, 70


def draw_curves(curves: Chart, across: int) -> Markup:
    """Draw one of so many charts that share a row of the page."""
    lines = [
        charts.Line(xs, ys, localised(label), pen)
        for pen, (label, (xs, ys)) in enumerate(curves.lines.items())
    ]
    return charts.plot(
        *lines,
        x=Axis(localised(curves.x_title)),
        y=Axis(localised(curves.y_title), high=curves.y_high),
        width=PAGE_WIDTH // across,
        height=HEIGHTS[across],
        description=localised(curves.title or curves.y_title),
    )


def draw_tree(root: TreeNode) -> Markup:
    """Draw a node a line, indented under its parent, so that long names and deep trees fit."""
    parts, conditions, latest_at_depth = [], [], {}
    for line, (depth, condition, node) in enumerate(_nodes(root, 0, tr("All training rows"))):
        x, y = 5 + depth * INDENT, 9 + line * NODE_HEIGHT
        latest_at_depth[depth] = y
        if depth:
            elbow = f"M{x - INDENT} {latest_at_depth[depth - 1] + 3}V{y}H{x}"
            parts.append(
                f'<path d="{elbow}" fill="none" stroke="{charts.GREY}" stroke-width=".7"/>'
            )
        parts += _node(node, x, y)
        conditions.append((x + 7, y + 3, condition))
    tree = charts.svg(PAGE_WIDTH, y + 10, parts, tr("A classification tree"))
    return charts.labelled(tree, PAGE_WIDTH, y + 10, conditions)


def _nodes(node: TreeNode, depth: int, condition: str) -> Iterator[tuple[int, str, TreeNode]]:
    yield depth, condition, node
    if "variable" not in node:
        return
    name, threshold = node["variable"][:LONGEST_NAME], significant(node["threshold"])
    low, high = f"{name} ≤ {threshold}", f"{name} > {threshold}"
    if " = " in name and node["threshold"] == 0.5:
        column, _, category = name.partition(" = ")
        low = tr("{column} is not {text}", column=column, text=category)
        high = tr("{column} is {text}", column=column, text=category)
    yield from _nodes(node["low"], depth + 1, low)
    yield from _nodes(node["high"], depth + 1, high)


def _node(node: TreeNode, x: int, y: int) -> list[str]:
    is_leaf = "variable" not in node
    colour = (charts.RUST if node["flagged"] else charts.TEAL) if is_leaf else charts.GREY
    filled = BAR_WIDTH * node["cases"] / node["rows"]
    counts = trn(
        "{count} case of {number}",
        "{count} cases of {number}",
        node["cases"],
        number=words.number(node["rows"]),
    )
    call = (
        (trc("leaf of a tree", "Flagged") if node["flagged"] else trc("leaf of a tree", "Cleared"))
        if is_leaf
        else ""
    )
    return [
        f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>',
        f'<path d="M{x + 7} {y + 8}H{PAGE_WIDTH}" stroke="{charts.GRID}" stroke-width=".4"/>',
        charts.text(BAR_LEFT - 8, y + 3, counts, "end"),
        f'<path d="M{BAR_LEFT} {y - 4}h{BAR_WIDTH}v8H{BAR_LEFT}Z" fill="{charts.BAND}"/>',
        f'<path d="M{BAR_LEFT} {y - 4}h{filled:.1f}v8H{BAR_LEFT}Z" fill="{colour}"/>',
        f'<g fill="{colour}">{charts.text(BAR_LEFT + BAR_WIDTH + 10, y + 3, call)}</g>',
    ]
