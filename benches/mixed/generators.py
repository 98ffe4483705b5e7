"""Simulated tables whose information and independences are known.

`t` is a quantitative column and `l` a qualitative one; `tll` gives the kinds of x, y and z.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

EULER = 0.5772156649015329


@dataclass(frozen=True)
class Draw:
    """A table with columns x, y and any number that start with z."""

    columns: dict[str, np.ndarray]
    categorical: list[str]

    @property
    def z(self) -> list[str]:
        return [name for name in self.columns if name.startswith("z")]

    @property
    def kinds(self) -> dict[str, list[str]]:
        numeric = [name for name in self.columns if name not in self.categorical]
        return {"categorical": self.categorical, "numeric": numeric}

    def matrix(self) -> np.ndarray:
        return np.column_stack(list(self.columns.values())).astype(float)


def typed(kinds: str, *values: np.ndarray) -> Draw:
    names = ["x", "y", *(f"z{i}" for i in range(len(values) - 2))]
    categorical = [name for name, kind in zip(names, kinds, strict=True) if kind == "l"]
    return Draw(dict(zip(names, values, strict=True)), categorical)


def scenario(number: int, rng: Generator, n: int) -> Draw:
    """The nine scenarios on which the paper compares estimators."""
    if number in (4, 5, 6):
        pair = scenario(number - 3, rng, n)
        return Draw(pair.columns | {"z0": rng.binomial(3, 0.5, n)}, [*pair.categorical, "z0"])
    if number == 1:
        x = rng.normal(size=n)
        return typed("tt", x, 0.6 * x + 0.8 * rng.normal(size=n))
    if number == 2:
        x = rng.integers(5, size=n)
        return typed("lt", x, rng.uniform(x, x + 2))
    if number == 3:
        x = rng.exponential(size=n)
        return typed("tl", x, rng.poisson(x) * (rng.random(n) >= 0.15))
    if number == 7:
        z = rng.binomial(9, 0.5, n)
        return typed("ttl", rng.normal(z), rng.normal(z), z)
    if number == 8:
        z = rng.integers(5, size=n)
        return typed("tll", rng.uniform(z, z + 2), rng.binomial(z, 0.5), z)
    x = rng.exponential(0.1, n)
    z = rng.poisson(x)
    return typed("tll", x, rng.binomial(z + 5, 0.5), z)


def true_information(number: int) -> float:
    p, q, r = 0.15, 0.85, 0.575
    plain_poisson = 2 * np.log(2) - EULER - sum(np.log(j) / 2**j for j in range(1, 60))
    zero_inflated = (
        q * (plain_poisson - np.log(2) / 2 + 0.25)
        + ((p**2 - 1) / 4 - p**2 * np.log(p) / 2) / q
        - r * np.log(r)
    )
    values = [-np.log(0.64) / 2, np.log(5) - 0.8 * np.log(2), zero_inflated]
    return float(values[(number - 1) % 3]) if number <= 6 else 0.0


def _skewed(rng: Generator, n: int) -> np.ndarray:
    return rng.choice(5, n, p=[0.6, 0.1, 0.1, 0.1, 0.1])


def _garbled(rng: Generator, values: np.ndarray) -> np.ndarray:
    shift = rng.choice(5, len(values), p=[0.9, 0.025, 0.025, 0.025, 0.025])
    return (values + shift) % 5


def _whole(values: np.ndarray) -> np.ndarray:
    return np.rint(values).astype(int)


def _count(rng: Generator, kind: str, size: np.ndarray) -> np.ndarray:
    return rng.binomial(size, 0.5) if kind == "l" else rng.poisson(size)


def chain(kinds: str, rng: Generator, n: int) -> Draw:
    if kinds == "llt":
        x = _skewed(rng, n)
        z = rng.normal(np.take([1, 3, 0, 2, 4], x), 2)
        return typed(kinds, x, _whole(rng.normal(z)) % 4, z)
    if kinds == "lll":
        x = _skewed(rng, n)
        z = _garbled(rng, np.take([1, 4, 0, 2, 3], x))
        return typed(kinds, x, _garbled(rng, np.take([3, 4, 1, 0, 2], z)), z)
    x = rng.uniform(0, 100, n)
    z = rng.normal(x) if kinds[2] == "t" else _whole(x) + rng.integers(3, size=n)
    return typed(kinds, x, _count(rng, kinds[1], abs(_whole(z))), z)


def fork(kinds: str, rng: Generator, n: int) -> Draw:
    if kinds == "llt":
        z = rng.exponential(10, n)
        return typed(kinds, _whole(rng.normal(z)) % 4, _whole(rng.normal(z)) % 3, z)
    if kinds == "lll":
        z = _skewed(rng, n)
        x = _garbled(rng, np.take([2, 0, 3, 4, 1], z))
        return typed(kinds, x, _garbled(rng, np.take([3, 4, 1, 0, 2], z)), z)
    z = rng.uniform(0, 100, n) if kinds[2] == "t" else rng.integers(101, size=n)
    return typed(kinds, rng.normal(z), _count(rng, kinds[1], _whole(z)), z)


def collider(kinds: str, rng: Generator, n: int) -> Draw:
    if kinds[0] == "l":
        x, y = _skewed(rng, n), _skewed(rng, n)
        z = rng.normal(5 * x + y) if kinds == "llt" else _garbled(rng, (5 * x + y + 2) // 5 % 5)
        return typed(kinds, x, y, z)
    x, y = rng.normal(50, 25, n), _count(rng, kinds[1], np.full(n, 100))
    z = rng.normal(x + y)
    return typed(kinds, x, y, z if kinds[2] == "t" else rng.binomial(abs(_whole(z)), 0.5))


def _common_cause(rng: Generator, signal: np.ndarray, kinds: str, *z: np.ndarray) -> Draw:
    return typed("tt" + kinds, rng.normal(signal, 0.5), rng.normal(signal, 0.5), *z)


def linear_fork(columns: int, rng: Generator, n: int) -> Draw:
    z = rng.normal(size=(columns, n))
    return _common_cause(rng, z.sum(axis=0) / np.sqrt(columns), "t" * columns, *z)


def fork_with_levels(rng: Generator, n: int) -> Draw:
    z, level = rng.normal(size=n), rng.integers(50, size=n)
    return _common_cause(rng, z + rng.normal(size=50)[level], "tl", z, level)


def curved_fork(rng: Generator, n: int) -> Draw:
    z = rng.normal(size=(3, n))
    return _common_cause(rng, np.sin(2 * z[0]) + abs(z[1]) + np.tanh(z[1] * z[2]), "ttt", *z)


def ridge_fork(rng: Generator, n: int) -> Draw:
    z = rng.normal(size=(3, n))
    return _common_cause(rng, np.cos(z.sum(axis=0)) + np.exp(-(z**2).sum(axis=0) / 2), "ttt", *z)


def wide_ridge_fork(rng: Generator, n: int) -> Draw:
    z, direction = rng.normal(size=(5, n)), rng.normal(size=5)
    index = direction @ z / np.linalg.norm(direction)
    return _common_cause(rng, np.sin(1.7 * index + rng.uniform(0, 2 * np.pi)), "t" * 5, *z)


def fork_in_spread(rng: Generator, n: int) -> Draw:
    z = rng.normal(size=(3, n))
    spread = np.exp(z.sum(axis=0) / 3)
    return typed("ttttt", rng.normal(z[0], spread), rng.normal(z[1], spread), *z)


def graded_fork(kind: str, rng: Generator, n: int) -> Draw:
    """x, and y if it is categorical, is a noisy grade of z. The extreme grades are rare."""
    z = rng.normal(size=n)
    x, y = rng.normal(2 * z, 0.7, size=(2, n))
    return typed(f"l{kind}t", _whole(x), _whole(y) if kind == "l" else y, z)


def tight_fork(rng: Generator, n: int) -> Draw:
    z = rng.normal(size=n)
    return typed("ttt", rng.normal(z, 0.1), rng.normal(z, 0.1), z)


def weak_link(kind: str, power: int, rng: Generator, n: int) -> Draw:
    """The noise of x leaks into y, as itself or squared."""
    z, spread = (rng.integers(4, size=n), 1.0) if kind == "l" else (rng.normal(size=n), 0.5)
    weight = 0.3 if power == 2 else 0.15 if kind == "l" else 0.2
    noise = rng.normal(size=n)
    return typed("tt" + kind, z + spread * noise, z + spread * rng.normal(weight * noise**power), z)


Case = Callable[[Generator, int], Draw]

PAPER_CASES: dict[str, Case] = {
    f"{shape.__name__} {kinds}": partial(shape, kinds)
    for shape in (chain, fork, collider)
    for kinds in ("tlt", "ttt", "llt", "tll", "ttl", "lll")
}
HARDER_CASES: dict[str, Case] = {
    "fork, 3 numeric z": partial(linear_fork, 3),
    "fork, 5 numeric z": partial(linear_fork, 5),
    "fork, 3 numeric z, n/5": lambda rng, n: linear_fork(3, rng, n // 5),
    "fork, 50 levels": fork_with_levels,
    "fork, curved": curved_fork,
    "fork, ridge": ridge_fork,
    "fork, ridge of 5": wide_ridge_fork,
    "fork, shared spread": fork_in_spread,
    "fork, rare levels llt": partial(graded_fork, "l"),
    "fork, rare levels ltt": partial(graded_fork, "t"),
    "fork, little noise": tight_fork,
    "weak linear ttl": partial(weak_link, "l", 1),
    "weak square ttl": partial(weak_link, "l", 2),
    "weak linear ttt": partial(weak_link, "t", 1),
    "weak square ttt": partial(weak_link, "t", 2),
}


def draw(case: str, run: int, n: int = 500, cases: dict[str, Case] | None = None) -> Draw:
    """The same case, run and size always give the same table."""
    rng = np.random.default_rng([run, *case.encode()])
    return (cases or PAPER_CASES | HARDER_CASES)[case](rng, n)
