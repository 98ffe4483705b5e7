"""Tables that strain a test's level, and links of many forms for its power.

The analytic test was tuned on other draws of these cases.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from mixed.generators import Case, Draw, typed

UNITS = 40


def shared(
    signal: Callable[[np.ndarray], np.ndarray], columns: int, rng: Generator, n: int
) -> Draw:
    """x and y are each a function of z plus noise."""
    z = rng.normal(size=(columns, n))
    return typed("tt" + "t" * columns, *rng.normal(signal(z), 0.5, (2, n)), *z)


def noisy(noise: Callable[..., np.ndarray], rng: Generator, n: int) -> Draw:
    z = rng.normal(size=n)
    return typed("ttt", *(z + noise(rng, (2, n))), z)


def heavy_z(rng: Generator, n: int) -> Draw:
    z = rng.standard_t(2, (2, n))
    return typed("tttt", *(z.sum(axis=0) + rng.standard_t(3, (2, n))), *z)


def unequal_spread(rng: Generator, n: int) -> Draw:
    z = rng.normal(size=n)
    return typed("ttt", *rng.normal(z, np.exp(0.8 * z), (2, n)), z)


def thin_strata(kinds: str, strata: int, rng: Generator, n: int) -> Draw:
    z = rng.integers(strata, size=n)

    def column(kind: str) -> np.ndarray:
        if kind == "t":
            return rng.normal(rng.normal(size=strata)[z], rng.uniform(0.5, 2, strata)[z])
        return np.argmax(rng.normal(size=(strata, 4))[z] + rng.gumbel(size=(n, 4)), axis=1)

    return typed(kinds + "l", *map(column, kinds), z)


def rare_events(kind: str, rng: Generator, n: int) -> Draw:
    z = rng.normal(size=n) if kind == "t" else rng.integers(-1, 2, size=n)
    return typed("ll" + kind, *(rng.logistic(z, size=(2, n)) > 3.5), z)


def many_levels(rng: Generator, n: int) -> Draw:
    return typed("ll", *rng.geometric(0.15, (2, n)))


def zero_inflated(rng: Generator, n: int) -> Draw:
    z = rng.normal(size=n)
    return typed("ttt", *rng.normal(z, 0.5, (2, n)).clip(0), z)


def autoregressive(rng: Generator, n: int, memory: float = 0.9) -> np.ndarray:
    weights = np.sqrt(1 - memory**2) * memory ** np.arange(200)
    return np.convolve(rng.normal(size=n + 199), weights, "valid")


def series(has_z: bool, link: float, rng: Generator, n: int) -> Draw:
    x, y, z = (autoregressive(rng, n) for _ in range(3))
    y += link * x
    return typed("ttt", x + z, y + z, z) if has_z else typed("tt", x, y)


def units(own: float, has_z: bool, link: float, rng: Generator, _rows: int) -> Draw:
    """40 units of 25 rows. `own` is the spread within a unit, where that between them is 1."""
    unit = np.arange(UNITS).repeat(25)
    x, y, z = rng.normal(rng.normal(size=(3, UNITS))[:, unit], own)
    y += link * x
    table = typed("ttt", x + z, y + z, z) if has_z else typed("tt", x, y)
    return Draw(table.columns | {"unit": unit}, ["unit"])


def linked(link: Callable[..., np.ndarray], columns: int, rng: Generator, n: int) -> Draw:
    """x is z and noise. y is z and `link` of x, x's own noise, the first z and fresh noise."""
    z, (own, fresh) = rng.normal(size=(columns, n)), rng.normal(size=(2, n))
    signal = z.sum(axis=0) / np.sqrt(columns)
    x = signal + 0.5 * own
    return typed("tt" + "t" * columns, x, signal + 0.5 * link(x, own, z[0], fresh), *z)


def ring(rng: Generator, n: int) -> Draw:
    z, angle = rng.normal(size=n), rng.uniform(0, 2 * np.pi, n)
    return typed("ttt", *rng.normal(z + np.array([np.cos(angle), np.sin(angle)]), 0.55), z)


NULLS: dict[str, Case] = {
    "thin strata lll": partial(thin_strata, "ll", 100),
    "thinner strata lll": partial(thin_strata, "ll", 250),
    "thin strata tll": partial(thin_strata, "tl", 150),
    "thin strata ttl": partial(thin_strata, "tt", 150),
    "rare events lll": partial(rare_events, "l"),
    "rare events llt": partial(rare_events, "t"),
    "many levels ll": many_levels,
    "t(3) noise": partial(noisy, lambda rng, size: rng.standard_t(3, size)),
    "Cauchy noise": partial(noisy, Generator.standard_cauchy),
    "lognormal noise": partial(noisy, lambda rng, size: rng.lognormal(size=size)),
    "noise of 0.01": partial(noisy, lambda rng, size: rng.normal(0, 0.01, size)),
    "heavy tails in z": heavy_z,
    "unequal spread": unequal_spread,
    "half zeros": zero_inflated,
}
HARD_NULLS: dict[str, Case] = {
    "sin 10z": partial(shared, lambda z: np.sin(10 * z[0]), 1),
    "sin of a sum of 5": partial(shared, lambda z: np.sin(z.sum(axis=0)), 5),
    "faint curves in 3": partial(shared, lambda z: 0.1 * (np.sin(2 * z[0]) + abs(z[1] * z[2])), 3),
    "faint ridge in 5": partial(shared, lambda z: 0.3 * abs(z.sum(axis=0)) / 5**0.5, 5),
    "product of 3": partial(shared, lambda z: z.prod(axis=0), 3),
}
DEPENDENT_ROWS: dict[str, Case] = {
    "series": partial(series, False, 0),
    "series with z": partial(series, True, 0),
    "series, linked": partial(series, True, 0.45),
    "units": partial(units, 0.5, False, 0),
    "units, constant within": partial(units, 0, False, 0),
    "units with z": partial(units, 0.5, True, 0),
    "units, linked": partial(units, 0.5, True, 0.4),
}
LINEAR_LINKS: dict[str, Case] = {
    "linear, one z": partial(linked, lambda x, own, z, e: e + 0.14 * own, 1),
    "linear, five z": partial(linked, lambda x, own, z, e: e + 0.14 * own, 5),
    "linear, weaker": partial(linked, lambda x, own, z, e: e + 0.09 * own, 1),
}
CURVED_LINKS: dict[str, Case] = {
    "square of x": partial(linked, lambda x, own, z, e: e + 0.15 * x**2, 1),
    "square of x's noise": partial(linked, lambda x, own, z, e: e + 0.12 * own**2, 1),
    "|x|, three z": partial(linked, lambda x, own, z, e: e + 0.45 * abs(x), 3),
    "sin 4x": partial(linked, lambda x, own, z, e: e + 0.32 * np.sin(4 * x), 1),
    "x times z": partial(linked, lambda x, own, z, e: e + 0.17 * own * z, 1),
    "spread with x": partial(linked, lambda x, own, z, e: e * np.exp(0.13 * own), 1),
    "ring": ring,
}
