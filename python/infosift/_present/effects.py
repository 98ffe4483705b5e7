"""The picture of a term, as an Altair chart and as SVG that needs no script."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from infosift._base.extras import require
from infosift._present.charts import chart_text, records
from infosift._present.html import html_text
from infosift._present.words import MISSING, shortened

if TYPE_CHECKING:
    import altair

_LINES = ("#4c78a8", "#f58518", "#54a24b", "#e45756", "#72b7b2", "#b279a2", "#9d755d", "#eeca3b")
_RISES, _FALLS, _PAPER = "#b2182b", "#2166ac", "#f2f2f2"
_WIDTH, _HEIGHT, _ROW, _LETTER, _LONGEST_LABEL = 380, 170, 15, 6.2, 24


class Mark(NamedTuple):
    """A curve's point has an `x`, or none for the missing; a bar has a `y`; a cell has both."""

    panel: str
    x: Any
    y: str
    # None where no row was fitted.
    effect: float | None


class Picture(NamedTuple):
    kind: Literal["curve", "bars", "heat", "losses"]
    # For a heat map, those down and across, and then that of its panels.
    columns: Sequence[str]
    # What the effects are added to.
    unit: str
    marks: Sequence[Mark]

    def panels(self) -> dict[str, list[Mark]]:
        found: dict[str, list[Mark]] = {}
        for mark in self.marks:
            found.setdefault(mark.panel, []).append(mark)
        return found

    def largest(self) -> float:
        return max((abs(mark.effect or 0) for mark in self.marks), default=0) or 1.0


def chart(picture: Picture) -> "altair.TopLevelMixin":
    alt = require("altair", extra="plot")
    kind, columns, unit, marks = picture
    first, effect = chart_text(columns[0]), chart_text(f"effect on {unit}")
    is_time = kind == "curve" and isinstance(marks[0].x, date | np.datetime64)
    plain = (m._replace(x=str(m.x).replace(" ", "T")) if is_time and m.x else m for m in marks)
    base = alt.Chart(alt.Data(**records("panel x y effect", plain)))
    panels, tips = list(map(chart_text, picture.panels())), [alt.Tooltip("effect:Q", format=".3~r")]

    def in_order(field: str) -> list[str]:
        return list(dict.fromkeys(chart_text(getattr(mark, field)) for mark in marks))

    if kind == "curve":
        colour = alt.Color(
            "panel:N", sort=panels, legend=alt.Legend(title=None) if panels[0] else None
        )
        base = base.encode(y=alt.Y("effect:Q", title=effect), color=colour, tooltip=tips)
        x = (
            alt.X("x:T", title=first)
            if is_time
            else alt.X("x:Q", title=first, scale={"zero": False})
        )
        layers = [base.transform_filter("isValid(datum.x)").mark_line().encode(x=x)]
        if any(mark.x is None for mark in marks):
            gaps = base.transform_filter("!isValid(datum.x)")
            label = gaps.mark_text(text=MISSING, align="left", dx=4).encode(x=alt.value(_WIDTH))
            layers += [gaps.mark_rule(strokeDash=[4, 4]), label]
        drawn = alt.layer(*layers, width=_WIDTH, height=240)
    else:
        y = alt.Y("y:N", sort=in_order("y"), title=first)
        base = base.transform_filter("isValid(datum.effect)")
        if kind == "bars":
            drawn = base.mark_bar().encode(x=alt.X("effect:Q", title=effect), y=y, tooltip=tips)
        else:
            most = picture.largest()
            scale = alt.Scale(
                domain=[-most, 0, most], range=[_FALLS, _PAPER, _RISES], interpolate="rgb"
            )
            x = alt.X("x:N", sort=in_order("x"), title=chart_text(columns[1]))
            colour = alt.Color("effect:Q", scale=scale, title=effect)
            drawn = base.mark_rect().encode(x=x, y=y, color=colour, tooltip=["x:N", "y:N", *tips])
        if len(panels) > 1:
            drawn = drawn.encode(facet=alt.Facet("panel:N", sort=panels, title=None, columns=3))
    titled: altair.TopLevelMixin = drawn.properties(title=chart_text(", ".join(columns)))
    return titled


def svg(picture: Picture, marked: int | None = None) -> str:
    """One image for all curves, with a line at `marked`; or one for each panel of the others."""
    if picture.kind in ("curve", "losses"):
        return _image(picture, _WIDTH + 130, _HEIGHT + 50, _curves(picture, marked))
    images = []
    for panel, marks in picture.panels().items():
        downs = {y: at for at, y in enumerate(dict.fromkeys(mark.y for mark in marks))}
        left = 12 + _LETTER * max(len(_short(y)) for y in [*downs, picture.columns[0]])
        row = min(26, max(11, _HEIGHT // len(downs))) if picture.kind == "heat" else _ROW
        parts = [
            _text(left - 4, 12, _short(picture.columns[0]), "end"),
            _text(left + 8, 12, panel, "start"),
        ]
        parts += [
            _text(left - 4, 24 + row * (at + 0.5), _short(y), "end") for y, at in downs.items()
        ]
        tops = [20 + row * downs[mark.y] for mark in marks]
        draw = _bars if picture.kind == "bars" else _heat
        width, below = draw(picture, marks, (left, row, tops), parts)
        images.append(
            _image(
                picture,
                max(left + width, left + _LETTER * len(panel)),
                max(tops) + row + below,
                parts,
            )
        )
    return "".join(images)


_Rows = tuple[float, float, list[int]]


def _bars(
    picture: Picture, marks: list[Mark], rows: _Rows, parts: list[str]
) -> tuple[float, float]:
    """Adds the bars to `parts`. Returns their width, and the room that they need below."""
    (left, row, tops), effects = rows, [0, *(mark.effect or 0 for mark in picture.marks)]
    scale = 200 / ((max(effects) - min(effects)) or 1)
    for mark, top in zip(marks, tops, strict=True):
        effect = mark.effect or 0
        start, length = left + scale * (min(effect, 0) - min(effects)), scale * abs(effect)
        parts.append(_box(start, top + 1, length, row - 2, _RISES if effect > 0 else _FALLS, mark))
        parts.append(_text(start + length + 4, top + row / 2 + 4, _signed(effect), "start"))
    return 260, 6


def _heat(
    picture: Picture, marks: list[Mark], rows: _Rows, parts: list[str]
) -> tuple[float, float]:
    """As `_bars`."""
    (left, row, tops), most = rows, picture.largest()
    across = {x: at for at, x in enumerate(dict.fromkeys(mark.x for mark in marks))}
    step, bottom = min(34, max(11, 280 // len(across))), max(tops) + row
    for mark, top in zip(marks, tops, strict=True):
        if mark.effect is not None:
            parts.append(
                _box(left + step * across[mark.x], top, step, row, _shade(mark.effect / most), mark)
            )
    for x, at in across.items():
        parts.append(_upright(left + step * (at + 0.5) + 4, bottom + 4, _short(x), "end"))
    below, right = 22 + _LETTER * max(len(_short(x)) for x in across), left + step * len(across)
    parts.append(_text((left + right) / 2, bottom + below - 3, picture.columns[1]))
    for at, effect in enumerate((most, 0, -most)):
        parts.append(_box(right + 10, 20 + 14 * at, 12, 12, _shade(effect / most)))
        parts.append(_text(right + 26, 30 + 14 * at, _signed(effect), "start"))
    return max(right - left + 80, _LETTER * len(picture.columns[1])), max(below, 64 - bottom)


def _curves(picture: Picture, marked: int | None) -> Iterator[str]:
    xs, left, top = [mark.x for mark in picture.marks if mark.x is not None], 52, 10
    is_signed = picture.kind == "curve"
    effects = [mark.effect or 0 for mark in picture.marks] + [0] * is_signed
    low, high, first, last = min(effects), max(effects), min(xs), max(xs)

    def y_of(effect: float | None) -> float:
        return top + _HEIGHT * (high - (effect or 0)) / ((high - low) or 1)

    for effect in sorted({low, 0 if is_signed else low, high}):
        yield _line([(left, y_of(effect)), (left + _WIDTH, y_of(effect))], "#8886", 1)
        if effect == 0 or abs(y_of(effect) - y_of(0)) > 11:
            yield _text(
                left - 4, y_of(effect) + 4, _signed(effect) if is_signed else f"{effect:.4g}", "end"
            )
    if marked is not None:
        x = left + _WIDTH * marked / last
        yield _line([(x, top), (x, top + _HEIGHT)], _RISES, 1)
        yield _text(x + 4, top + 14, f"{marked} kept", "start", _RISES)
    for share in (0, 0.25, 0.5, 0.75, 1):
        x = first + (last - first) * share if is_signed else round(last * share)
        share = (x - first) / ((last - first) or 1)
        label = f"{x:,.4g}" if isinstance(x, float) and abs(x) < 1e4 else x
        label = f"{x:,.0f}" if isinstance(label, float) else label
        is_long = isinstance(x, datetime) and (last - first).days > 4
        yield _text(
            left + _WIDTH * share, top + _HEIGHT + 16, str(x.date() if is_long else label)[:16]
        )
    yield _text(left + _WIDTH / 2, top + _HEIGHT + 34, picture.columns[0])
    for at, (panel, marks) in enumerate(picture.panels().items()):
        colour, right = _LINES[at % len(_LINES)], left + _WIDTH
        known = [mark for mark in marks if mark.x is not None]
        yield _line(
            [
                (left + _WIDTH * ((m.x - first) / ((last - first) or 1)), y_of(m.effect))
                for m in known
            ],
            colour,
            2,
        )
        yield _text(right + 6, top + 10 + 13 * at, _short(panel)[:12], "start", colour)
        for gap in (mark for mark in marks if mark.x is None):
            ends = [(left, y_of(gap.effect)), (right, y_of(gap.effect))]
            yield _line(ends, colour, 1, ' stroke-dasharray="4 4"')
            yield _text(right + 6, y_of(gap.effect) + 4, "" if panel else MISSING, "start", colour)


def _image(picture: Picture, width: float, height: float, parts: Any) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" font-size="11" fill="currentColor" '
        f'aria-label="{html_text(", ".join(picture.columns))}" width="{width:.0f}" '
        f'height="{height:.0f}" style="vertical-align:top;overflow:visible">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle", fill: str = "currentColor") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{fill}"'
    return text and f"<text {place}>{html_text(text)}</text>"


def _upright(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<g transform="translate({x:.0f} {y:.0f}) rotate(-90)">{_text(0, 0, text, anchor)}</g>'


def _line(points: Sequence[tuple[float, float]], colour: str, width: int, more: str = "") -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{more}/>'


def _box(
    x: float, y: float, width: float, height: float, fill: str, mark: Mark | None = None
) -> str:
    tip = mark and f"{', '.join(filter(None, [mark.y, mark.x]))}: {_signed(mark.effect or 0)}"
    return (
        f'<rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{height:.0f}" fill="{fill}">'
        f"{f'<title>{html_text(tip)}</title>' if tip else ''}</rect>"
    )


def _shade(share: float) -> str:
    ends = (bytes.fromhex(colour[1:]) for colour in (_PAPER, _RISES if share > 0 else _FALLS))
    return "#" + bytes(round(a + (b - a) * abs(share)) for a, b in zip(*ends, strict=True)).hex()


def _signed(effect: float) -> str:
    return "0" if effect == 0 else f"{effect:+,.0f}" if abs(effect) >= 100 else f"{effect:+.2g}"


def _short(label: str) -> str:
    return shortened(label, _LONGEST_LABEL)
