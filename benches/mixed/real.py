"""Nulls whose z are columns of published tables, with their ties, skew and order.

The rules and curves were written after the test was fixed, and changed nothing in it.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from harness import real_tables
from mixed.generators import Case, Draw, typed

COUNT = 30
Z = np.ndarray


def _above(column: Z, share: float) -> Z:
    return column > np.quantile(column, share)


def _standard(column: Z) -> Z:
    return (column - column.mean()) / column.std()


def _band(column: Z, bands: int) -> Z:
    return np.searchsorted(np.quantile(column, np.arange(1, bands) / bands), column)


# Each has its number of columns.
SIGNALS: dict[str, tuple[int, Callable[[Z], Z]]] = {
    "tariff": (1, lambda z: np.take([0, 3, 1, 4, 2, 6], _band(z[0], 6))),
    "exactly one high": (2, lambda z: _above(z[0], 0.6) ^ _above(z[1], 0.4)),
    "saturation": (2, lambda z: np.tanh(2 * _standard(z[0]) - _standard(z[1]))),
    "two of three": (3, lambda z: sum(_above(column, 0.5) for column in z) >= 2),
    "share": (2, lambda z: (1 + z[0] - z[0].min()) / (2 + (z.T - z.min(axis=1)).sum(axis=1))),
    "slope by band": (3, lambda z: (_band(z[0], 3) - 1) * _standard(z[1]) + _above(z[2], 0.8)),
    "effect of each value": (2, lambda z: np.sin(997 * np.unique(z[0], return_inverse=True)[1])),
    "bump": (3, lambda z: np.exp(-sum(_standard(column) ** 2 for column in z) / 2)),
    "score card": (4, lambda z: sum(_band(column, 3) for column in z) // 2),
    "wave and hinge": (2, lambda z: np.cos(3 * _standard(z[0])) + _standard(z[1]).clip(0, 2)),
}


def _null(z: Z, signal: Z, style: int, rng: Generator, _rows: int) -> Draw:
    """The styles are plain noise, little noise with a curve in y, and a flag for y."""
    x, y = rng.normal(signal, (0.7, 0.3, 0.7)[style], (2, len(signal)))
    y = (y, np.exp(y.clip(-6, 6) / 2), y > 0)[style]
    return typed("t" + "ttl"[style] + "t" * len(z), x, y, *z)


def nulls(remainder: int) -> dict[str, Case]:
    """One for each table, from its first thousand complete rows. Only the noise is drawn anew."""
    cases: dict[str, Case] = {}
    for name, table in real_tables(remainder, rows=(300, 5000), columns=(4, 30)):
        style, form = divmod(len(cases), len(SIGNALS))
        rule, (count, signal) = list(SIGNALS.items())[form]
        numbers = [c.name for c in table if c.dtype.is_numeric() and c.n_unique() > 20]
        z = table.select(numbers[-count:]).drop_nulls().head(1000).to_numpy().T.astype(float)
        if len(numbers) >= count and z.shape[1] >= 300 and np.ptp(values := 1.0 * signal(z)) > 0:
            cases[f"{name}, {rule}"] = partial(_null, z, _standard(values), style)
        if len(cases) == COUNT:
            break
    return cases
