"""Drawn columns that are unrelated to each other, in rows that may depend on each other.

Each generator returns standard normal columns, as an array of rows by columns, and each row's unit
if the rows have units.
"""

from collections.abc import Callable

import numpy as np

Drawn = tuple[np.ndarray, np.ndarray | None]
VISITS = 8


def independent(rng: np.random.Generator, rows: int, columns: int) -> Drawn:
    return rng.normal(size=(rows, columns)), None


def slow_series(rng: np.random.Generator, rows: int, columns: int, memory: float = 0.9) -> Drawn:
    values = rng.normal(size=(rows, columns))
    for row in range(1, rows):
        values[row] = memory * values[row - 1] + np.sqrt(1 - memory**2) * values[row]
    return values, None


def random_walks(rng: np.random.Generator, rows: int, columns: int) -> Drawn:
    walks = rng.normal(size=(rows, columns)).cumsum(axis=0)
    return (walks - walks.mean(axis=0)) / walks.std(axis=0), None


def panel(rng: np.random.Generator, rows: int, columns: int, stable: float = 0.85) -> Drawn:
    """Each unit's visits follow one another, and the unit has `stable` of the variance."""
    units = np.arange(rows) // VISITS
    own = rng.normal(size=(units[-1] + 1, columns))[units]
    return np.sqrt(stable) * own + np.sqrt(1 - stable) * rng.normal(size=(rows, columns)), units


def copied_rows(rng: np.random.Generator, rows: int, columns: int) -> Drawn:
    """Each row stands several times, in no order."""
    values, units = panel(rng, rows, columns, stable=1)
    order = rng.permutation(rows)
    return values[order], units[order]


ROWS: dict[str, Callable[[np.random.Generator, int, int], Drawn]] = {
    "Independent": independent,
    "AR(0.9)": slow_series,
    "Random walks": random_walks,
    "Panel in order": panel,
    "Copied rows": copied_rows,
}


def ratings(values: np.ndarray, levels: int) -> np.ndarray:
    """Standard normal values, rounded to a scale from 1 to `levels`."""
    scaled = np.round((levels + 1) / 2 + values * levels / 4.5)
    return np.clip(scaled, 1, levels).astype(int)


def codes(values: np.ndarray, levels: int, rng: np.random.Generator) -> np.ndarray:
    """The ratings of one column, with their numbers in no order."""
    return 1 + rng.permutation(levels)[ratings(values, levels) - 1]
