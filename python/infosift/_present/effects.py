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
        legend = alt.Legend(title=None) if panels[0] else None
        colour = alt.Color("panel:N", sort=panels, legend=legend)
        base = base.encode(y=alt.Y("effect:Q", title=effect), color=colour, tooltip=tips)
        x = (alt.X("x:T") if is_time else alt.X("x:Q", scale={"zero": False})).title(first)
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
            most, shades = picture.largest(), [_FALLS, _PAPER, _RISES]
            scale = alt.Scale(domain=[-most, 0, most], range=shades, interpolate="rgb")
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
    return "".join(_panel(picture, title, marks) for title, marks in picture.panels().items())


def _panel(picture: Picture, title: str, marks: list[Mark]) -> str:
    """Bars or a heat map, beside the labels of their rows."""
    heading, labels = _short(picture.columns[0]), dict.fromkeys(mark.y for mark in marks)
    left = 12 + _LETTER * max(map(len, [*map(_short, labels), heading]))
    row = min(26, max(11, _HEIGHT // len(labels))) if picture.kind == "heat" else _ROW
    tops = {y: 20 + row * at for at, y in enumerate(labels)}
    parts = [_text(left - 4, 12, heading, "end"), _text(left + 8, 12, title, "start")]
    parts += [_text(left - 4, top + row / 2 + 4, _short(y), "end") for y, top in tops.items()]
    bottom = 20 + row * len(labels)

    if picture.kind == "bars":
        effects = [0, *(mark.effect or 0 for mark in picture.marks)]
        scale, width, below = 200 / ((max(effects) - min(effects)) or 1), 260.0, 6.0
        for mark in marks:
            effect, top = mark.effect or 0, tops[mark.y]
            start, length = left + scale * (min(effect, 0) - min(effects)), scale * abs(effect)
            fill = _RISES if effect > 0 else _FALLS
            parts.append(_box(start, top + 1, length, row - 2, fill, mark))
            parts.append(_text(start + length + 4, top + row / 2 + 4, _signed(effect), "start"))
    else:
        across, most = dict.fromkeys(mark.x for mark in marks), picture.largest()
        step = min(34, max(11, 280 // len(across)))
        lefts = {x: left + step * at for at, x in enumerate(across)}
        for mark in marks:
            if mark.effect is not None:
                fill = _shade(mark.effect / most)
                parts.append(_box(lefts[mark.x], tops[mark.y], step, row, fill, mark))
        for at, x in enumerate(across):
            parts.append(_upright(left + step * (at + 0.5) + 4, bottom + 4, _short(x)))
        below, right = 22 + _LETTER * max(len(_short(x)) for x in across), left + step * len(across)
        parts.append(_text((left + right) / 2, bottom + below - 3, picture.columns[1]))
        for at, effect in enumerate((most, 0, -most)):
            parts.append(_box(right + 10, 20 + 14 * at, 12, 12, _shade(effect / most)))
            parts.append(_text(right + 26, 30 + 14 * at, _signed(effect), "start"))
        width = max(right - left + 80, _LETTER * len(picture.columns[1]))
        below = max(below, 64 - bottom)
    return _image(picture, left + max(width, _LETTER * len(title)), bottom + below, parts)


def _curves(picture: Picture, marked: int | None) -> Iterator[str]:
    xs, left, top = [mark.x for mark in picture.marks if mark.x is not None], 52, 10
    is_signed, right, bottom = picture.kind == "curve", left + _WIDTH, top + _HEIGHT
    effects = [mark.effect or 0 for mark in picture.marks] + ([0] if is_signed else [])
    low, high, first, last = min(effects), max(effects), min(xs), max(xs)

    def x_of(value: Any) -> Any:
        return left + _WIDTH * ((value - first) / ((last - first) or 1))

    def y_of(effect: float | None) -> float:
        return top + _HEIGHT * (high - (effect or 0)) / ((high - low) or 1)

    for effect in sorted({low, 0 if is_signed else low, high}):
        y, label = y_of(effect), _signed(effect) if is_signed else f"{effect:.4g}"
        yield _line([(left, y), (right, y)], "#8886", 1)
        if effect == 0 or abs(y - y_of(0)) > 11:
            yield _text(left - 4, y + 4, label, "end")
    if marked is not None:
        x = left + _WIDTH * marked / last
        yield _line([(x, top), (x, bottom)], _RISES, 1)
        yield _text(x + 4, top + 14, f"{marked} kept", "start", _RISES)
    for share in (0, 0.25, 0.5, 0.75, 1):
        x = first + (last - first) * share if is_signed else round(last * share)
        tick = f"{x:,.4g}" if isinstance(x, float) and abs(x) < 1e4 else x
        tick = f"{x:,.0f}" if isinstance(tick, float) else tick
        is_long = isinstance(x, datetime) and (last - first).days > 4
        yield _text(x_of(x), bottom + 16, str(x.date() if is_long else tick)[:16])
    yield _text(left + _WIDTH / 2, bottom + 34, picture.columns[0])
    for at, (panel, marks) in enumerate(picture.panels().items()):
        colour = _LINES[at % len(_LINES)]
        yield _line([(x_of(m.x), y_of(m.effect)) for m in marks if m.x is not None], colour, 2)
        yield _text(right + 6, top + 10 + 13 * at, _short(panel)[:12], "start", colour)
        for y in (y_of(mark.effect) for mark in marks if mark.x is None):
            yield _line([(left, y), (right, y)], colour, 1, ' stroke-dasharray="4 4"')
            yield _text(right + 6, y + 4, "" if panel else MISSING, "start", colour)


def _image(picture: Picture, width: float, height: float, parts: Any) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" font-size="11" fill="currentColor" '
        f'aria-label="{html_text(", ".join(picture.columns))}" width="{width:.0f}" '
        f'height="{height:.0f}" style="vertical-align:top;overflow:visible">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle", fill: str = "currentColor") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{fill}"'
    return text and f"<text {place}>{html_text(text)}</text>"


def _upright(x: float, y: float, text: str) -> str:
    turn = f"translate({x:.0f} {y:.0f}) rotate(-90)"
    return f'<g transform="{turn}">{_text(0, 0, text, "end")}</g>'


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
