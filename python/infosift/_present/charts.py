"""Altair charts of plain values."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from infosift._base.extras import require
from infosift._present.text import printable

if TYPE_CHECKING:
    import altair

_VERDICTS = ("stands out", "may be chance")
_HISTOGRAM_BARS = 40


def chart_text(text: str) -> str:
    """Altair writes a chart into a script element unescaped, where "</" or "<!" would break out.

    A word joiner, which has no width, keeps them apart in every page that a chart is put into.
    """
    return re.sub("<(?=[/!])", "<\N{WORD JOINER}", printable(text))


def records(fields: str, rows: Iterable[Iterable[Any]]) -> dict[str, Any]:
    """A chart's data. `fields` names the parts of a row, with spaces between."""
    texts = ([chart_text(v) if isinstance(v, str) else v for v in row] for row in rows)
    return {"values": [dict(zip(fields.split(), row, strict=True)) for row in texts]}


def score_bars(
    bars: Iterable[tuple[str, float, float, float, bool]], title: str, unit: str
) -> "altair.Chart":
    """Each bar has a label, a score, an explained share, evidence, and whether it may be chance."""
    alt = require("altair", extra="plot")
    rows = ((*bar[:-1], _VERDICTS[bar[-1]]) for bar in bars)
    data = records("columns score explained evidence verdict", rows)
    colours = alt.Scale(domain=_VERDICTS, range=["#4c78a8", "#bab0ac"])
    chart: altair.Chart = alt.Chart(data, title=chart_text(title)).mark_bar()
    return chart.encode(
        x=alt.X("score:Q", title=unit),
        y=alt.Y("columns:N", sort=None, title=None, axis=alt.Axis(labelLimit=480)),
        color=alt.Color("verdict:N", scale=colours, legend=alt.Legend(title=None, orient="bottom")),
        tooltip=[
            alt.Tooltip("columns:N"),
            alt.Tooltip("score:Q", format=".4f"),
            alt.Tooltip("explained:Q", format=".1%"),
            alt.Tooltip("evidence:Q", format=",.1f"),
        ],
    )


def rule_matrix(
    cells: Iterable[tuple[str, str, float, str, int]], title: str, min_score: float
) -> "altair.LayerChart":
    """Each cell has a left side, a target, a score, that score as text, and its violations."""
    alt = require("altair", extra="plot")
    top = alt.Axis(orient="top", labelAngle=-40, labelAlign="left", grid=True, tickBand="extent")
    left = alt.Axis(labelLimit=320, grid=True, tickBand="extent")
    base = alt.Chart(records("columns target score label violations", cells)).encode(
        x=alt.X("target:N", sort=None, axis=top),
        y=alt.Y("columns:N", sort=None, axis=left),
        tooltip=["columns:N", "target:N", "score:Q", "violations:Q"],
    )
    scale = alt.Scale(domain=[min_score, 1], range=["#deebf7", "#6baed6"], interpolate="rgb")
    shades = base.mark_rect().encode(color=alt.Color("score:Q", scale=scale, legend=None))
    labels = base.mark_text(fontSize=10).encode(text="label:N")
    chart: altair.LayerChart = alt.LayerChart(
        layer=[shades, labels], title=chart_text(title), width=alt.Step(38), height=alt.Step(20)
    )
    return chart


def null_histogram(
    null: NDArray[np.float64], observed: float, title: str, counted: str
) -> "altair.LayerChart":
    alt = require("altair", extra="plot")
    counts, edges = np.histogram(null.round(9), _HISTOGRAM_BARS)
    rows = zip(edges[:-1].tolist(), edges[1:].tolist(), counts.tolist(), strict=True)
    axis = alt.X("statistic:Q", title="statistic", scale=alt.Scale(zero=False))
    bars = alt.Chart(alt.Data(**records("statistic end permutations", rows))).mark_bar()
    line = alt.Chart(alt.Data(**records("statistic", [[observed]])))
    chart: altair.LayerChart = alt.layer(
        bars.encode(x=axis, x2="end:Q", y=alt.Y("permutations:Q", title=counted), y2=alt.datum(0)),
        line.mark_rule(color="firebrick", size=2).encode(x=axis),
        title=chart_text(title),
    )
    return chart
