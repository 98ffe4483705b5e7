"""Where each box and line of a graph goes, in pixels. Arrows point to the right."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from infosift._present.graph.layers import Slot, depths, heights, neighbors, untangled
from infosift._present.text import display_width, printable

FONT = "DejaVu Sans Mono, Menlo, Consolas, monospace"
FONT_SIZE = 12
ARROWHEAD = 10
BOX_COLOR, LINE_COLOR, TEXT_COLOR = "#deebf7", "#4c78a8", "#1b2733"
LEGEND = (
    "A wider line is stronger, and a dashed one has no direction.",
    "Blue rises, orange falls, and grey does neither.",
)
_PAST_COLOR = "#ffffff"
_SIGN_COLORS = {None: LINE_COLOR, 1: "#2b6cb0", -1: "#dd6b20", 0: "#858585"}
_CHARACTER_WIDTH = 0.61 * FONT_SIZE
_LONGEST_LABEL = 28
_BOX_HEIGHT = 24
_PADDING = 7
_LAYER_GAP = 48
_BOX_GAP = 12
_LINE_GAP = 10
_LEAST_WIDTH = 640


class Link(NamedTuple):
    source: str
    target: str
    directed: bool
    remark: str
    strength: float | None = None
    sign: int | None = None

    @property
    def width(self) -> float:
        return 1.4 if self.strength is None else round(0.6 + 5 * sqrt(self.strength), 1)

    @property
    def color(self) -> str:
        return _SIGN_COLORS[self.sign]

    def __str__(self) -> str:
        return f"{self.source} {'→' if self.directed else '—'} {self.target}, {self.remark}"


class Box(NamedTuple):
    name: str
    label: str
    x: float
    y: float
    width: float
    height: float
    color: str


@dataclass(frozen=True)
class Line:
    link: Link
    # From left to right. The line is level at each of them, and an arrowhead follows the last.
    points: Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Layout:
    boxes: Sequence[Box]
    lines: Sequence[Line]
    width: float
    height: float


def lay_out(
    names: Sequence[str], links: Sequence[Link], lags: Mapping[str, int] | None = None
) -> Layout:
    """Lays out each connected part, and sets the parts in rows, the largest first.

    The nodes that have `lags` are white, and each lag is a layer before all other nodes.
    """
    largest_first = sorted(_parts(names, links), key=len, reverse=True)
    parts = [_connected(part, links, lags or {}) for part in largest_first]
    most = max(_LEAST_WIDTH, *(part.width for part in parts))
    boxes: list[Box] = []
    lines: list[Line] = []
    left = top = width = height = 0.0
    for part in parts:
        if left + part.width > most:
            left, top = 0, height
        boxes += (box._replace(x=box.x + left, y=box.y + top) for box in part.boxes)
        lines += (
            replace(line, points=[(x + left, y + top) for x, y in line.points])
            for line in part.lines
        )
        width, height = max(width, left + part.width), max(height, top + part.height)
        left += part.width + _BOX_GAP
    return Layout(boxes, lines, width, height)


def _parts(names: Sequence[str], links: Sequence[Link]) -> Iterator[list[str]]:
    """The connected parts, each breadth first from its node with the most edges."""
    joined: dict[str, list[str]] = {name: [] for name in names}
    for link in links:
        joined[link.source].append(link.target)
        joined[link.target].append(link.source)
    seen: set[str] = set()
    for start in sorted(names, key=lambda name: -len(joined[name])):
        if start not in seen:
            part = [start]
            seen.add(start)
            for name in part:
                part += [other for other in joined[name] if other not in seen]
                seen.update(joined[name])
            yield part


def _causes_first(names: Sequence[str], links: Sequence[Link]) -> list[str]:
    causes, _ = neighbors((link.source, link.target) for link in links if link.directed)
    waiting, order = dict.fromkeys(names), []
    while waiting:
        ready = (name for name in waiting if waiting.keys().isdisjoint(causes[name]))
        order.append(next(ready, next(iter(waiting))))
        del waiting[order[-1]]
    return order


def _connected(names: Sequence[str], links: Sequence[Link], lags: Mapping[str, int]) -> Layout:
    members = set(names)
    links = [link for link in links if link.source in members]
    order = _causes_first(names, links)
    ends = [sorted(link[:2], key=order.index) for link in links]
    past = sorted({lags[name] for name in names if name in lags}, reverse=True)
    depth = depths(order, [(left, right) for left, right in ends if left not in lags])
    depth = {n: past.index(lags[n]) if n in lags else len(past) + at for n, at in depth.items()}
    paths: list[list[Slot]] = [
        [left, *((number, at) for at in range(depth[left] + 1, depth[right])), right]
        for number, (left, right) in enumerate(ends)
    ]
    layers: list[list[Slot]] = [[] for _ in range(max(depth.values()) + 1)]
    for slot in dict.fromkeys([*order, *(slot for path in paths for slot in path)]):
        layers[depth[slot] if isinstance(slot, str) else slot[1]].append(slot)
    before, after = neighbors(pair for path in paths for pair in pairwise(path))
    layers = untangled(layers, before, after)

    # A box is tall enough for its arrowheads to lie side by side.
    tall = {n: max(_BOX_HEIGHT, (ARROWHEAD + 1) * len(before[n]), 6 * len(after[n])) for n in names}
    sizes: dict[Slot, float] = defaultdict(lambda: _LINE_GAP)
    sizes.update((name, tall[name] + _BOX_GAP) for name in names)
    middle = heights(layers, (before, after), sizes)

    boxes: dict[Slot, Box] = {}
    spans: dict[Slot, tuple[float, float]] = {}
    left = 1.0
    for layer in layers:
        labels = {slot: _label(slot) for slot in layer if isinstance(slot, str)}
        cells = max(map(display_width, labels.values()), default=0)
        width = cells * _CHARACTER_WIDTH + 2 * _PADDING
        for name, label in labels.items():
            top, color = middle[name] - tall[name] / 2, _PAST_COLOR if name in lags else BOX_COLOR
            boxes[name] = Box(name, label, left, top, width, tall[name], color)
        spans |= dict.fromkeys(layer, (left, left + width))
        left += width + _LAYER_GAP

    def port(slot: Slot, toward: Slot, among: Sequence[Slot]) -> float:
        rank = sorted(among, key=middle.__getitem__).index(toward)
        return boxes[slot].y + boxes[slot].height * (rank + 0.5) / len(among)

    lines = []
    for link, path in zip(links, paths, strict=True):
        first, *passed, last = path
        end = spans[last][0] - (ARROWHEAD if link.directed else 0)
        points = [
            (spans[first][1], port(first, path[1], after[first])),
            *((x, middle[slot]) for slot in passed for x in spans[slot]),
            *(
                (x, port(last, path[-2], before[last]))
                for x in (spans[last][0] - ARROWHEAD - 2, end)
            ),
        ]
        lines.append(Line(link, points))
    height = max(middle[slot] + sizes[slot] / 2 for slot in middle)
    return Layout(list(boxes.values()), lines, left - _LAYER_GAP + 1, height)


def _label(name: str) -> str:
    """A long name keeps both ends, since names often differ only in one."""
    text, half = printable(name), _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"
