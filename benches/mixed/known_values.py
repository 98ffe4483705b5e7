"""Tables whose conditional mutual information is known, for three strengths of the link.

The strength is a correlation, or plays its part. Columns are x, y and any that start with z.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import entr, ndtr, ndtri

from harness import real_table

STRENGTHS = (0.0, 0.6, 0.93)
FINE = np.linspace(-9, 9, 451)
GRID = np.linspace(-4.5, 4.5, 91)
NORMAL = np.exp(-(GRID**2) / 2) / np.exp(-(GRID**2) / 2).sum()

Table = dict[str, Any]


def gaussian(rho: float) -> float:
    return float(-np.log1p(-(rho**2)) / 2)


class Case(NamedTuple):
    draw: Callable[[float, Generator, int], Table]
    truth: Callable[[float], float] = gaussian
    options: dict[str, Any] | None = None


def table(x: np.ndarray, y: np.ndarray, *z: np.ndarray) -> Table:
    return {"x": x, "y": y} | {f"z{number}": column for number, column in enumerate(z)}


def pair(rho: Any, rng: Generator, n: int) -> np.ndarray:
    a, b = rng.normal(size=(2, n))
    return np.array([a, rho * a + np.sqrt(1 - rho**2) * b])


def information(joint: np.ndarray) -> float:
    return float(entr(joint.sum(0)).sum() + entr(joint.sum(1)).sum() - entr(joint).sum())


def shifted(columns: int, effect: Callable[[np.ndarray], Any], noise: float = 1) -> Case:
    def draw(rho: float, rng: Generator, n: int) -> Table:
        z = rng.normal(size=(columns, n))
        return table(*(effect(z) + noise * pair(rho, rng, n)), *z)

    return Case(draw)


def skewed(rho: float, rng: Generator, n: int) -> Table:
    z = rng.normal(size=(2, n))
    x, y = z.sum(0) + pair(rho, rng, n)
    return table(np.exp(x), y**3, *np.exp(z))


def skewed_noise(rho: float, rng: Generator, n: int) -> Table:
    z, noise = rng.uniform(-2, 2, (3, n)), -np.log(ndtr(pair(rho, rng, n)))
    return table(z[0] + z[1] + noise[0], z[1] - z[2] + noise[1], *z)


def spread(rho: float, rng: Generator, n: int) -> Table:
    z = rng.normal(size=(3, n))
    return table(*(z[0] + np.exp(z.sum(0) / 3) * pair(rho, rng, n)), *z)


def flipped(rho: float, rng: Generator, n: int) -> Table:
    z = rng.normal(size=(2, n))
    return table(*(z[1] + pair(rho * np.sign(z[0]), rng, n)), *z)


def start_and_end(rho: float, rng: Generator, n: int) -> Table:
    start, length = rng.uniform(0, 1000, n), rng.exponential(10, n)
    return table(*(length + 5 * pair(rho, rng, n)), start, start + length)


def strata(levels: tuple[int, ...], rho: float, rng: Generator, n: int) -> Table:
    z = [rng.integers(count, size=n) for count in levels]
    effect = sum(rng.normal(size=count)[c] for count, c in zip(levels, z, strict=True))
    return table(*(effect + pair(rho, rng, n)), *(column.astype(str) for column in z))


def store(rho: float, rng: Generator, n: int) -> Table:
    number = rng.integers(50, size=n)
    return table(*(rng.normal(size=50)[number] + pair(rho, rng, n)), number)


def parabola(rho: float, rng: Generator, n: int) -> Table:
    x, noise, *z = rng.normal(size=(4, n))
    return table(x + z[0], 2 * rho**3 * x**2 + noise + z[0] - z[1], *z)


def parabola_truth(rho: float) -> float:
    edges = np.linspace(-6, 40, 2301)[:, None]
    return information(np.diff(ndtr(edges - 2 * rho**3 * GRID**2), axis=0) * NORMAL)


def band(rho: float, rng: Generator, n: int) -> Table:
    x, noise, z = rng.random((3, n))
    return table(x + z, 2 * rho**2 * x + noise - z**2, z)


def band_truth(rho: float) -> float:
    width = 2 * rho**2
    return width / 2 if width <= 1 else float(np.log(width) + 1 / (2 * width))


def cut(x_edges: np.ndarray, y_edges: np.ndarray, columns: int) -> Case:
    """Normal columns that are known only by their bins. With `FINE` they stay as they are."""

    def binned(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
        return values.clip(edges[0]) if len(edges) > 100 else np.digitize(values, edges)

    def draw(rho: float, rng: Generator, n: int) -> Table:
        z = rng.normal(size=(columns, n))
        x, y = z.sum(0) / np.sqrt(max(columns, 1)) + pair(rho, rng, n)
        return table(binned(x, x_edges), binned(y, y_edges), *z)

    def given(rho: float, effect: float) -> float:
        means, noise = effect + np.sqrt(rho) * GRID, np.sqrt(1 - rho)
        x, y = (
            np.diff(ndtr((edges[:, None] - means) / noise), axis=0, prepend=0, append=1)
            for edges in (x_edges, y_edges)
        )
        return information(((x * NORMAL) @ y.T).clip(0))

    def truth(rho: float) -> float:
        if not columns:
            return given(rho, 0)
        return float(np.average([given(rho, z) for z in GRID[::5]], weights=NORMAL[::5]))

    return Case(draw, truth)


def labels(chances: Callable[[float], np.ndarray], kind: type, levels: int = 0) -> Case:
    """`chances` gives the joint distribution. A condition of some `levels` renames x and y."""

    def draw(rho: float, rng: Generator, n: int) -> Table:
        joint, z = chances(rho), rng.integers(max(levels, 1), size=n)
        cells = np.divmod(rng.choice(joint.size, n, p=joint.ravel()), len(joint))
        x, y = ((np.array(cells) + z) % len(joint)).astype(kind)
        return table(x, y, *([z.astype(str)] if levels else []))

    return Case(draw, lambda rho: information(chances(rho)))


def noisy_copy(levels: int, most: float, rho: float) -> np.ndarray:
    return (most * rho * np.eye(levels) + (1 - most * rho) / levels) / levels


def near_copy(rho: float) -> np.ndarray:
    width = round(20 * np.sqrt(1 - rho**2) + 0.3)
    return sum(np.roll(np.eye(20), step, 1) for step in range(width)) / (20 * width)


@cache
def real_columns(name: str, *columns: str) -> np.ndarray:
    return real_table(name).select(columns).drop_nulls().to_numpy().astype(float).T


def planted(name: str, *columns: str) -> Case:
    """z is real, and x and y follow curves and a threshold in it."""

    def draw(rho: float, rng: Generator, n: int) -> Table:
        real = real_columns(name, *columns)
        z = real[:, rng.choice(real.shape[1], n, replace=n > real.shape[1])]
        a, b, c = (z - real.mean(1, keepdims=True)) / real.std(1, keepdims=True)
        x, y = np.tanh(a) + (b > 0) + pair(rho, rng, n) * 0.7
        return table(x + np.log1p(abs(c)), np.exp(y - np.tanh(c)), *z)

    return Case(draw)


def patients(rho: float, rng: Generator, n: int) -> Table:
    unit = rng.permutation(n) // 5
    x, y = 0.9 * pair(rho, rng, n)[:, unit] + 0.3 * pair(rho, rng, n)
    return table(x, y) | {"unit": unit}


def series(rho: float, rng: Generator, n: int) -> Table:
    values = pair(rho, rng, n)
    for row in range(1, n):
        values[:, row] = 0.9 * values[:, row - 1] + np.sqrt(0.19) * values[:, row]
    return table(*values)


RATING, HALVES = np.array([-1.5, -0.5, 0.5, 1.5]), np.zeros(1)
MANY = ndtri(np.arange(1, 40) / 40)
CASES: dict[str, Case] = {
    "Two normals": shifted(0, lambda z: 0),
    "Given one normal": shifted(1, lambda z: z[0]),
    "Given three normals": shifted(3, lambda z: z.sum(0)),
    "z explains 99%": shifted(1, lambda z: z[0], 0.1),
    "Curves in three z": shifted(3, lambda z: np.sin(2 * z[0]) + abs(z[1]) + z[1] * z[2] / 2, 0.7),
    "A chessboard in two z": shifted(2, lambda z: np.sign(z[0] * z[1])),
    "Skewed columns, two z": Case(skewed),
    "Skewed noise, three z": Case(skewed_noise),
    "Spread follows three z": Case(spread),
    "z flips the link": Case(flipped),
    "Given a start and an end": Case(start_and_end),
    "Given three categories": Case(partial(strata, (2, 3, 4))),
    "Given a store's number": Case(store),
    "A parabola, two z": Case(parabola, parabola_truth),
    "A uniform band, one z": Case(band, band_truth),
    "Ratings": cut(RATING, RATING, 0),
    "Ratings, two z": cut(RATING, RATING, 2),
    "Two bits, three z": cut(HALVES, HALVES, 3),
    "A bit and a number, three z": cut(HALVES, FINE, 3),
    "Whole numbers of 40 values": cut(MANY, MANY, 0),
    "The same, one z": cut(MANY, MANY, 1),
    "Half zeros": cut(FINE[225:], FINE[225:], 0),
    "Half zeros, two z": cut(FINE[225:], FINE[225:], 2),
    "Two bits": labels(partial(noisy_copy, 2, 0.9), str),
    "Five labels, given four": labels(partial(noisy_copy, 5, 0.88), str, 4),
    "20 labels, a noisy copy": labels(partial(noisy_copy, 20, 0.56), str),
    "20 whole numbers, a near copy": labels(near_copy, int),
    "Real z: diamonds": planted("ggplot2/diamonds", "carat", "depth", "price"),
    "Real z: wages": planted("AER/CPS1988", "wage", "education", "experience"),
    "Real z: blood": planted("survival/flchain", "age", "kappa", "lambda"),
}
DEPENDENT_ROWS: dict[str, Case] = {
    "Units of five rows": Case(patients, options={"groups": "unit"}),
    "Slow series": Case(series),
}
