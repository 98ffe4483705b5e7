"""Draws a graph as SVG, with no script and no reference to anything else."""

from collections.abc import Sequence
from itertools import pairwise

from infosift._present.graph import layout
from infosift._present.graph.layout import ARROWHEAD, LINE_COLOR, Box, Layout, Line
from infosift._present.html import html_paragraph, html_text

# A wide picture shrinks to fit the page, but no further than this; then it scrolls.
_LEAST_SCALE = 0.65


def svg(placed: Layout, title: str, captions: Sequence[str]) -> str:
    width, height = f"{placed.width:.0f}", f"{placed.height:.0f}"
    fit = f"max-width:100%;min-width:{_LEAST_SCALE * placed.width:.0f}px;height:auto"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{html_text(title)}" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" style="{fit}" '
        f'font-family="{layout.FONT}" font-size="{layout.FONT_SIZE}" text-anchor="middle">'
        f"{''.join(map(_line, placed.lines))}{''.join(map(_box, placed.boxes))}</svg>"
    ) + (html_paragraph(" ".join(captions)) if captions else "")


def _line(line: Line) -> str:
    path = "M{:.1f} {:.1f}".format(*line.points[0])
    for (left, start), (right, end) in pairwise(line.points):
        middle = (left + right) / 2
        path += f"C{middle:.1f} {start:.1f} {middle:.1f} {end:.1f} {right:.1f} {end:.1f}"
    head, dashes = "", ' stroke-dasharray="6 3"'
    if line.link.directed:
        (x, y), half = line.points[-1], ARROWHEAD / 2
        outline = f"M{x:.1f} {y - half:.1f}v{ARROWHEAD}l{ARROWHEAD} {-half}z"
        head, dashes = f'<path d="{outline}" fill="{line.link.color}"/>', ""
    return (
        f"<g><title>{html_text(str(line.link))}</title>"
        f'<path d="{path}" fill="none" stroke="{line.link.color}" '
        f'stroke-width="{line.link.width}"{dashes}/>{head}</g>'
    )


def _box(box: Box) -> str:
    return (
        f"<g><title>{html_text(box.name)}</title>"
        f'<rect x="{box.x:.1f}" y="{box.y:.1f}" width="{box.width:.1f}" height="{box.height}" '
        f'rx="5" fill="{box.color}" stroke="{LINE_COLOR}"/>'
        f'<text x="{box.x + box.width / 2:.1f}" y="{box.y + box.height / 2:.1f}" dy="0.35em" '
        f'fill="{layout.TEXT_COLOR}">{html_text(box.label)}</text></g>'
    )
