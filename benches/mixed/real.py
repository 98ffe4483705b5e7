"""Nulls whose z are columns of published tables, with their ties, skew and order.

The test was tuned on the first three sets of rules. The fresh one was written after it was fixed.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain

import numpy as np
import polars as pl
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


def _by_value(column: Z) -> Z:
    """Nothing, unless values repeat: an effect of each single row is a link like any other."""
    values, codes = np.unique(column, return_inverse=True)
    return np.random.default_rng(0).normal(size=len(values))[codes] * (2 * len(values) < len(codes))


# Each has its number of columns.
Signals = dict[str, tuple[int, Callable[[Z], Z]]]
SIGNALS: Signals = {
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
MORE_SIGNALS: Signals = {
    "account effect and slope": (2, lambda z: _by_value(z[0]) * (1 + _standard(z[1]) / 3)),
    "rate card": (2, lambda z: (7 * _band(z[0], 4) + 3 * _band(z[1], 3)) % 5),
    "capped product": (
        3,
        lambda z: np.clip(_standard(z[0]) * _standard(z[1]), -1, 1) + _band(z[2], 2),
    ),
    "any alarm": (4, lambda z: np.any([_above(column, 0.85) for column in z], axis=0)),
    "shifts": (1, lambda z: _band(z[0], 45) % 3 == 0),
    "weakest link": (3, lambda z: np.min([_band(column, 10) for column in z], axis=0)),
    "distance from a depot": (2, lambda z: np.log1p(np.hypot(*map(_standard, z)) * 4)),
    "triage": (3, lambda z: np.where(_above(z[0], 0.7), 2 + _above(z[1], 0.5), _above(z[2], 0.3))),
    "ahead or behind": (2, lambda z: _band(z[0], 20) > _band(z[1], 20)),
    "damped swing": (4, lambda z: np.sin(sum(map(_standard, z))) / (1 + _standard(z[0]) ** 2)),
}
STILL_MORE_SIGNALS: Signals = {
    "tax brackets": (1, lambda z: sum((z[0] - np.quantile(z[0], q)).clip(0) for q in (0.3, 0.8))),
    "bulk discount": (2, lambda z: _standard(z[1]) * np.take([3, 2, 1.5, 0], _band(z[0], 4))),
    "within tolerance": (2, lambda z: abs(_standard(z[0]) - _standard(z[1])) < 0.5),
    "branch effect and curve": (3, lambda z: _by_value(z[1]) + np.tanh(_standard(z[0] * z[2]))),
    "exactly two flags": (4, lambda z: sum(_above(column, 0.55) for column in z) == 2),
    "middle bid": (3, lambda z: np.median([_standard(column) for column in z], axis=0).round()),
    "delivery zones": (2, lambda z: np.ceil(2 * sum(abs(_standard(c)) for c in z)).clip(0, 6)),
    "season and growth": (2, lambda z: np.sin(_band(z[0], 200) / 6) * (1 + _band(z[1], 10) / 5)),
    "waiting time": (3, lambda z: (1 + _band(z[0], 8)) / (2 + _band(z[1], 5) + _band(z[2], 5))),
    "override": (
        4,
        lambda z: np.where(
            _above(z[0], 0.75) | ~_above(z[1], 0.2), -2, _band(z[2], 3) * _above(z[3], 0.4)
        ),
    ),
}
FRESH_SIGNALS: Signals = {
    "sweet spot": (1, lambda z: _above(z[0], 0.35) & ~_above(z[0], 0.55)),
    "loyalty tier": (2, lambda z: np.maximum(_band(z[0], 5), _band(z[1], 3) + 1)),
    "deductible": (2, lambda z: (_standard(z[0]) - _standard(z[1]) / 2).clip(0.2, 1.5)),
    "supplier effect and flag": (2, lambda z: _by_value(z[1]) + 1.5 * _above(z[0], 0.6)),
    "widest gap": (3, lambda z: np.ptp([_band(column, 10) for column in z], axis=0)),
    "all in spec": (4, lambda z: np.all([abs(_standard(c)) < 1.2 for c in z], axis=0)),
    "dose and age": (2, lambda z: np.log1p(_band(z[0], 30)) / (1 + np.exp(-2 * _standard(z[1])))),
    "top seller": (3, lambda z: np.argmax([_standard(column) for column in z], axis=0)),
    "cartons": (3, lambda z: np.ceil((1 + _band(z[0], 12)) * (1 + _band(z[2], 4)) / 10)),
    "weighted grade": (4, lambda z: _band(sum(_standard(c) / k for k, c in enumerate(z, 1)), 5)),
}


def _null(z: Z, signal: Z, style: int, rng: Generator, _rows: int, link: float = 0) -> Draw:
    """The styles are plain noise, little noise with a curve in y, and a flag for y.

    `link` is a correlation between the noises, which makes it no null.
    """
    a, b = rng.normal(0, (0.7, 0.3, 0.7)[style], (2, len(signal)))
    x, y = signal + a, signal + link * a + np.sqrt(1 - link**2) * b
    y = (y, np.exp(y.clip(-6, 6) / 2), y > 0)[style]
    return typed("t" + "ttl"[style] + "t" * len(z), x, y, *z)


@cache
def nulls(remainder: int) -> list[dict[str, Case]]:
    """For each set of rules, one for each further table, from its first thousand complete rows.

    Only the noise is drawn anew.
    """
    sizes = (300, 5000), (5001, 200_000)
    tables = chain(*(real_tables(remainder, rows=rows, columns=(4, 30)) for rows in sizes))
    sets = SIGNALS, MORE_SIGNALS, STILL_MORE_SIGNALS, FRESH_SIGNALS
    return [_planted(signals, tables) for signals in sets]


def _planted(signals: Signals, tables: Iterator[tuple[str, pl.DataFrame]]) -> dict[str, Case]:
    cases: dict[str, Case] = {}
    for name, table in tables:
        style, form = divmod(len(cases), len(signals))
        rule, (count, signal) = list(signals.items())[form]
        numbers = [c.name for c in table if c.dtype.is_numeric() and c.n_unique() > 20]
        z = table.select(numbers[-count:]).drop_nulls().head(1000).to_numpy().T.astype(float)
        if len(numbers) >= count and z.shape[1] >= 300 and np.ptp(values := 1.0 * signal(z)) > 0:
            cases[f"{name}, {rule}"] = partial(_null, z, _standard(values), style)
        if len(cases) == COUNT:
            break
    return cases
