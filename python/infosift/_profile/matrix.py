"""Rules as a matrix of left sides by targets."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from infosift._extras import require
from infosift._present.text import printable
from infosift._profile.result import Rule, score_text

if TYPE_CHECKING:
    import altair as alt
else:
    alt = require("altair", extra="plot")


def matrix(rules: Sequence[Rule], title: str, min_score: float) -> "alt.LayerChart":
    values = [
        {
            "columns": printable(", ".join(rule.columns)),
            "target": printable(rule.target),
            "score": rule.score,
            "label": score_text(rule),
            "violations": rule.violations,
        }
        for rule in rules
    ]
    top = alt.Axis(orient="top", labelAngle=-40, labelAlign="left", grid=True, tickBand="extent")
    left = alt.Axis(labelLimit=320, grid=True, tickBand="extent")
    base = alt.Chart({"values": values}).encode(
        x=alt.X("target:N", sort=None, axis=top),
        y=alt.Y("columns:N", sort=None, axis=left),
        tooltip=["columns:N", "target:N", "score:Q", "violations:Q"],
    )
    scale = alt.Scale(domain=[min_score, 1], range=["#deebf7", "#6baed6"], interpolate="rgb")
    cells = base.mark_rect().encode(color=alt.Color("score:Q", scale=scale, legend=None))
    labels = base.mark_text(fontSize=10).encode(text="label:N")
    return alt.LayerChart(
        layer=[cells, labels], title=title, width=alt.Step(38), height=alt.Step(20)
    )
