"""A square map of shares, as an Altair chart or as SVG for a page without scripts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from infosift._base.extras import require
from infosift._present.charts import chart_text, records
from infosift._present.html import html_text
from infosift._present.words import shortened

if TYPE_CHECKING:
    import altair

_CELL = 24
_LETTER = 7
_LONGEST_NAME = 32
_DARK = "#08519c"
# Shades follow the square root of a share, so that weak links show. Above this, text is white.
_DARK_FROM = 0.4


@dataclass(frozen=True)
class HeatMap:
    title: str
    names: Sequence[str]
    # Each has the names of its row and its column, its share, and its evidence.
    cells: Sequence[tuple[str, str, float, float]]

    def chart(self) -> "altair.LayerChart":
        alt = require("altair", extra="plot")
        rows = ((*cell, _label(cell[2])) for cell in self.cells)
        names = alt.Scale(domain=list(map(chart_text, self.names)))
        grid = {"grid": True, "tickBand": "extent", "labelLimit": _LONGEST_NAME * _LETTER}
        top = alt.Axis(orient="top", labelAngle=-45, labelAlign="left", **grid)
        base = alt.Chart(records("column target explained evidence label", rows)).encode(
            x=alt.X("target:N", scale=names, axis=top),
            y=alt.Y("column:N", scale=names, axis=alt.Axis(**grid)),
            tooltip=[
                "column:N",
                "target:N",
                alt.Tooltip("explained:Q", format=".1%"),
                alt.Tooltip("evidence:Q", format=",.1f"),
            ],
        )
        shades = alt.Scale(type="sqrt", domain=[0, 1], range=["white", _DARK], interpolate="rgb")
        shade = alt.Color("explained:Q", scale=shades, legend=alt.Legend(format="%"))
        ink = alt.condition(
            alt.datum.explained > _DARK_FROM, alt.value("white"), alt.value("black")
        )
        layers = [
            base.mark_rect().encode(color=shade),
            base.mark_text(fontSize=10).encode(text="label:N", color=ink),
        ]
        chart: altair.LayerChart = alt.LayerChart(
            layer=layers, title=self.title, width=alt.Step(_CELL), height=alt.Step(_CELL)
        )
        return chart

    def svg(self) -> str:
        labels = [shortened(name, _LONGEST_NAME) for name in self.names]
        margin, side = _LETTER * max(map(len, labels)) + 8, _CELL * len(labels)
        place = {name: _CELL * at + _CELL // 2 for at, name in enumerate(self.names)}
        parts = [f'<rect width="{side}" height="{side}" fill="white" stroke="#888"/>']
        for label, at in zip(map(html_text, labels), place.values(), strict=True):
            parts += [
                f'<path d="M0 {at}H{side}M{at} 0V{side}" stroke="#eee"/>',
                f'<text x="-5" y="{at + 4}" text-anchor="end">{label}</text>',
                f'<text transform="translate({at + 4} -5) rotate(-90)">{label}</text>',
            ]
        for row, column, share, _ in self.cells:
            x, y = place[column], place[row]
            box = f'x="{x - _CELL // 2}" y="{y - _CELL // 2}" width="{_CELL}" height="{_CELL}"'
            ink, text = "white" if share > _DARK_FROM else "black", html_text(_label(share))
            parts.append(
                f"<g><title>{html_text(f'{row} explains {share:.1%} of {column}')}</title>"
                f'<rect {box} fill="{_DARK}" opacity="{share**0.5:.2f}"/><text x="{x}" y="{y + 4}" '
                f'text-anchor="middle" font-size="10" fill="{ink}">{text}</text></g>'
            )
        size = margin + side + 1
        return (
            f'<p>{self.title}.</p><svg width="{size}" height="{size}" role="img" '
            f'viewBox="{-margin} {-margin} {size} {size}" font-family="sans-serif" font-size="12" '
            f'fill="currentColor">{"".join(parts)}</svg>'
        )


def _label(share: float) -> str:
    return f"{100 * share:.0f}" if share >= 0.005 else "<1"
