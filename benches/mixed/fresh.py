"""Cases that were written after the parts of the analytic test were tuned."""

from functools import partial

import numpy as np
from numpy.random import Generator

from mixed.generators import Case, Draw, typed
from mixed.stress import autoregressive, linked, shared


def skewed_sum(rng: Generator, n: int) -> Draw:
    z = rng.exponential(size=(3, n))
    return typed("ttttt", *(z.sum(axis=0) + 0.5 * rng.exponential(size=(2, n))), *z)


def counts(rng: Generator, n: int) -> Draw:
    z = rng.uniform(-1, 1, (2, n))
    return typed("tttt", *rng.poisson(np.exp(1.5 + z[0] - z[1]), (2, n)), *z)


def slope_by_level(rng: Generator, n: int) -> Draw:
    z, level = rng.normal(size=n), rng.integers(6, size=n)
    signal = rng.normal(size=6)[level] * z
    return typed("tltl", rng.laplace(signal), rng.logistic(2 * signal) > 0, z, level)


def three_categories(rng: Generator, n: int) -> Draw:
    z = rng.integers(5, size=(3, n))
    return typed("lllll", *rng.binomial(3, (1 + z.sum(axis=0)) / 14, (2, n)), *z)


def with_gaps(rng: Generator, n: int) -> Draw:
    z = rng.normal(size=n)
    x, y = np.where(rng.random((2, n)) < 0.15, np.nan, rng.normal(np.tanh(z), 0.4, (2, n)))
    return typed("ttt", x, y, z)


def noisy_series(rng: Generator, n: int) -> Draw:
    x, y = (rng.normal(autoregressive(rng, n, 0.95), 0.7) for _ in range(2))
    return typed("tl", x, y > 0)


def uneven_units(rng: Generator, _rows: int) -> Draw:
    unit = np.arange(40).repeat(rng.geometric(1 / 25, 40))
    x, y = rng.normal(size=(2, 40))[:, unit]
    table = typed("lt", x > 0.5, rng.normal(y, 0.7))
    return Draw(table.columns | {"unit": unit}, ["x", "unit"])


NULLS: dict[str, Case] = {
    "sum of skewed z": skewed_sum,
    "Poisson counts": counts,
    "slope by level": slope_by_level,
    "three categories in z": three_categories,
    "missing values": with_gaps,
}
HARD_NULLS: dict[str, Case] = {
    "cos(7a - 4b)": partial(shared, lambda z: np.cos(7 * z[0] - 4 * z[1]), 2),
    "two waves in 4": partial(shared, lambda z: np.sin(z.sum(0)) + np.cos(2 * (z[0] - z[3])), 4),
    "largest of 3": partial(shared, lambda z: z.max(axis=0), 3),
    "chessboard": partial(shared, lambda z: np.sign(z[0] * z[1]), 2),
    "sin 6z²": partial(shared, lambda z: np.sin(6 * z[0] ** 2), 1),
}
DEPENDENT_ROWS: dict[str, Case] = {"series in noise": noisy_series, "uneven units": uneven_units}
CURVED_LINKS: dict[str, Case] = {
    "cube of x": partial(linked, lambda x, own, z, e: e + 0.06 * x**3, 1),
    "bump in x": partial(linked, lambda x, own, z, e: e + 0.7 * np.exp(-4 * x**2), 1),
    "cos 2x, two z": partial(linked, lambda x, own, z, e: e + 0.3 * np.cos(2 * x), 2),
    "step in x": partial(linked, lambda x, own, z, e: e + 0.55 * (x > 0.5), 1),
    "x times the sign of z": partial(linked, lambda x, own, z, e: e + 0.17 * own * np.sign(z), 1),
    "spread with |x|": partial(linked, lambda x, own, z, e: e * (1 + 0.35 * abs(own)), 1),
}
