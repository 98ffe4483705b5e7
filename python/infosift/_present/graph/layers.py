"""Puts a connected graph's nodes in layers, and orders each so that few edges cross (Sugiyama)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import TypeAlias

# A node's name, or where an edge passes a layer: the edge's number and the layer's.
Slot: TypeAlias = str | tuple[int, int]
Neighbors: TypeAlias = Mapping[Slot, Sequence[Slot]]

_SWEEPS = 12


def depths(order: Sequence[str], pairs: Sequence[tuple[str, str]]) -> dict[str, int]:
    """Each node's layer. Every pair follows the order, and leads to a deeper layer."""
    before, after = neighbors(pairs)
    depth: dict[Slot, int] = {}
    for name in order:
        depth[name] = 1 + max((depth[other] for other in before[name]), default=-1)
    # Moving a node toward the side with more of its edges shortens them.
    for name in reversed(order):
        if after[name] and len(after[name]) >= len(before[name]):
            depth[name] = min(depth[other] for other in after[name]) - 1
    return {name: depth[name] for name in order}


def neighbors(pairs: Iterable[tuple[Slot, Slot]]) -> tuple[Neighbors, Neighbors]:
    """What comes before each slot, and what comes after it."""
    before, after = defaultdict(list), defaultdict(list)
    for left, right in pairs:
        before[right].append(left)
        after[left].append(right)
    return before, after


def untangled(layers: list[list[Slot]], before: Neighbors, after: Neighbors) -> list[list[Slot]]:
    """Sorts each layer by the mean place of its neighbours, to and fro, and keeps the best."""
    place = {slot: at for layer in layers for at, slot in enumerate(layer)}

    def crossings(upper: Slot, lower: Slot, sides: Iterable[Neighbors]) -> int:
        return sum(place[a] > place[b] for side in sides for a in side[upper] for b in side[lower])

    tried = []
    for sweep in range(_SWEEPS):
        side, step = (after, -1) if sweep % 2 else (before, 1)
        for layer in layers[::step]:
            mean = {slot: fmean(place[near] for near in side[slot] or [slot]) for slot in layer}
            layer.sort(key=mean.__getitem__)
            place |= {slot: at for at, slot in enumerate(layer)}
        for layer in layers[::-step]:
            for above, below in pairwise(range(len(layer))):
                a, b = layer[above], layer[below]
                if crossings(b, a, (before, after)) < crossings(a, b, (before, after)):
                    layer[above], layer[below], place[a], place[b] = b, a, below, above
        pairs = (pair for layer in layers for pair in combinations(layer, 2))
        tried.append((sum(crossings(*pair, [after]) for pair in pairs), [*map(list, layers)]))
        if tried[-1][0] == 0:
            break
    return min(tried, key=lambda attempt: attempt[0])[1]


def heights(
    layers: list[list[Slot]], sides: Sequence[Neighbors], sizes: Mapping[Slot, float]
) -> dict[Slot, float]:
    """Each slot's middle: near those of its neighbours, in order, and clear of the others."""
    height = {slot: 0.0 for layer in layers for slot in layer}
    for sweep in range(2 * _SWEEPS):
        for layer in layers[:: -1 if sweep % 2 else 1]:
            near = ([other for side in sides for other in side[slot]] or [slot] for slot in layer)
            wished = [fmean(height[other] for other in others) for others in near]
            height |= zip(layer, _spaced(wished, [sizes[slot] for slot in layer]), strict=True)
    top = min(height[slot] - sizes[slot] / 2 for slot in height)
    return {slot: middle - top for slot, middle in height.items()}


def _spaced(wished: Sequence[float], sizes: Sequence[float]) -> list[float]:
    """The nearest middles that do not overlap, by pooling adjacent violators."""
    offsets, filled = [], 0.0
    pools: list[list[float]] = []
    for wish, size in zip(wished, sizes, strict=True):
        offsets.append(filled + size / 2)
        filled += size
        pools.append([wish - offsets[-1]])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    shifts = (shift for pool in pools for shift in [fmean(pool)] * len(pool))
    return [offset + shift for offset, shift in zip(offsets, shifts, strict=True)]
