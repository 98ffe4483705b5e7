"""Nulls in which z acts as it does in business data: by thresholds, codes, calendars and ratios.

The allowance for what the regression misses was tuned on other draws of these cases.
"""

from functools import partial

import numpy as np
from numpy.random import Generator

from mixed.generators import Case, Draw, typed
from mixed.stress import shared


def _both(rng: Generator, signal: np.ndarray, noise: float, *z: np.ndarray) -> Draw:
    return typed("tt" + "t" * len(z), *rng.normal(signal, noise, (2, len(signal))), *z)


def start_and_end(rng: Generator, n: int) -> Draw:
    start, length = rng.uniform(0, 1000, n), rng.exponential(10, n)
    return _both(rng, length, 5, start, start + length)


def cost_and_revenue(rng: Generator, n: int) -> Draw:
    revenue, share = rng.lognormal(4, 1, n), rng.uniform(0.5, 0.9, n)
    return _both(rng, share, 0.1, revenue, revenue * share)


def gaps_in_z(rng: Generator, n: int) -> Draw:
    z = rng.normal(size=n)
    return _both(rng, z, 1, np.where(rng.random(n) < 0.2, np.nan, z))


def store_number(others: int, rng: Generator, n: int) -> Draw:
    store, z = rng.integers(200, size=n), rng.normal(size=(others, n))
    return _both(rng, rng.normal(size=200)[store] + z.sum(axis=0), 1, store, *z)


def weekends(days: int, rng: Generator, n: int) -> Draw:
    day = rng.integers(days, size=n)
    return _both(rng, 2.0 * (day % 7 >= 5), 1, day)


def weekends_by_the_second(rng: Generator, n: int) -> Draw:
    second = rng.integers(730 * 86_400, size=n)
    return _both(rng, 2.0 * (second // 86_400 % 7 >= 5), 1, second)


def rule(z: np.ndarray) -> np.ndarray:
    return 2.0 * ((z[0] > 0) & (z[1] > 0.3) | (z[2] < -1))


def sharp_rule(rng: Generator, n: int) -> Draw:
    z = rng.normal(size=(3, n))
    return _both(rng, rule(z), 0.1, *z)


def flags_by_rule(rng: Generator, n: int) -> Draw:
    z = rng.normal(size=(3, n))
    return typed("llttt", *(rng.random((2, n)) < 0.1 + 0.4 * rule(z)), *z)


NULLS: dict[str, Case] = {
    "end - start": start_and_end,
    "cost / revenue": cost_and_revenue,
    "a fifth of z missing": gaps_in_z,
    "a store's number": partial(store_number, 0),
    "a store's number and a slope": partial(store_number, 1),
    "weekends of two years": partial(weekends, 730),
    "weekends of ten years": partial(weekends, 3650),
    "weekends, in timestamps": weekends_by_the_second,
    "disc": partial(shared, lambda z: 2.0 * (np.hypot(*z) < 1.2), 2),
    "stairs": partial(shared, lambda z: np.floor(z[0] + z[1]), 2),
    "rule on three": partial(shared, rule, 3),
    "rule on three, little noise": sharp_rule,
    "rule on three, for flags": flags_by_rule,
    "score card on four": partial(shared, lambda z: np.digitize(z, [-0.4, 0.4]).sum(0) // 2, 4),
}
