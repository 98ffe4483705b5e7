"""Draws a graph as an Altair chart."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from infosift._base.extras import require
from infosift._present.charts import records
from infosift._present.graph import layout
from infosift._present.graph.layout import ARROWHEAD, LINE_COLOR, Layout

if TYPE_CHECKING:
    import altair


def chart(placed: Layout, title: str, captions: Sequence[str]) -> "altair.LayerChart":
    alt = require("altair", extra="plot")
    # Without a scale, a field's values are pixels.
    at = {"x": alt.X("x:Q", scale=None, axis=None), "y": alt.Y("y:Q", scale=None, axis=None)}
    color, width = alt.Color("color:N", scale=None), alt.StrokeWidth("width:Q", scale=None)

    def lines(*, directed: bool, **style: object) -> "altair.Chart":
        points = (
            (number, str(line.link), line.link.color, line.link.width, *point)
            for number, line in enumerate(placed.lines)
            if line.link.directed == directed
            for point in line.points
        )
        drawn: altair.Chart = alt.Chart(records("number edge color width x y", points)).mark_line(
            interpolate="monotone", **style
        )
        return drawn.encode(
            **at, color=color, strokeWidth=width, detail="number:N", tooltip="edge:N"
        )

    tips = ((line.link.color, *line.points[-1]) for line in placed.lines if line.link.directed)
    heads = alt.Chart(records("color x y", tips)).mark_point(
        shape="M0 -1L2 0L0 1Z", size=ARROWHEAD**2, filled=True, opacity=1
    )
    corners = ((b.name, b.color, b.x, b.y, b.x + b.width, b.y + b.height) for b in placed.boxes)
    boxes = alt.Chart(records("column color x y x2 y2", corners)).mark_rect(
        stroke=LINE_COLOR, strokeWidth=1, cornerRadius=5
    )
    middles = ((b.name, b.label, b.x + b.width / 2, b.y + b.height / 2) for b in placed.boxes)
    labels = alt.Chart(records("column label x y", middles)).mark_text(
        font=layout.FONT, fontSize=layout.FONT_SIZE, color=layout.TEXT_COLOR
    )
    picture: altair.LayerChart = alt.layer(
        lines(directed=True),
        lines(directed=False, strokeDash=[6, 3]),
        heads.encode(**at, color=color),
        boxes.encode(**at, color=color, x2="x2:Q", y2="y2:Q", tooltip="column:N"),
        labels.encode(**at, text="label:N", tooltip="column:N"),
        title=alt.Title(title, subtitle=list(captions)),
        width=placed.width,
        height=placed.height,
        view=alt.ViewBackground(stroke=None),
    )
    return picture
