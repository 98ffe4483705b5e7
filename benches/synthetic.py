"""Tables whose target `y` depends on known columns, for the benchmarks that must find them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from scipy.stats import entropy

Rng = np.random.Generator
Array = NDArray[Any]

COLUMNS = 8
SKEWED = (0.85, 0.10, 0.05)
UNIFORM = (1 / 3, 1 / 3, 1 / 3)


@dataclass(frozen=True)
class Planted:
    table: dict[str, Array]
    parents: frozenset[str]

    @classmethod
    def of(cls, rng: Rng, columns: Iterable[Array], y: Array, parents: int) -> Self:
        """The first columns are the parents. All are shuffled, so that no tie favours them."""
        named = [(f"x{i}", column) for i, column in enumerate(columns)]
        table = dict(named[i] for i in rng.permutation(len(named)))
        return cls(table | {"y": y}, frozenset(name for name, _ in named[:parents]))

    def overlap(self, found: Iterable[str]) -> float:
        found = set(found)
        return len(found & self.parents) / max(len(found), len(self.parents))


def pair(
    rng: Rng, rows: int, shares: tuple[float, ...], rates: tuple[float, float], ids: bool = False
) -> Planted:
    """A binary target that has the second rate where x0 > 0 and x1 = 0, and elsewhere the first."""
    x = list(rng.choice(len(shares), size=(COLUMNS, rows), p=shares))
    y = rng.random(rows) < np.where((x[0] > 0) & (x[1] == 0), rates[1], rates[0])
    if ids:
        x[-1] = rng.permutation(rows).astype(str)
    return Planted.of(rng, x, y, 2)


@dataclass(frozen=True)
class PaperModel:
    """The paper's generator: ten columns and a target of four values, all from flat Dirichlets."""

    shares: Array
    conditional: Array
    parents: int

    @classmethod
    def draw(cls, rng: Rng, parents: int) -> Self:
        """A model whose parents carry from 20% to 30% of the target's entropy."""
        while True:
            shares = rng.dirichlet(np.ones(4), size=10)
            conditional = rng.dirichlet(np.ones(4), size=4**parents)
            cells = np.prod(np.meshgrid(*shares[:parents], indexing="ij"), axis=0).ravel()
            explained = 1 - cells @ entropy(conditional, axis=1) / entropy(cells @ conditional)
            if 0.2 <= explained <= 0.3:
                return cls(shares, conditional, parents)

    def sample(self, rng: Rng, rows: int) -> Planted:
        x = [_draw(rng, shares, rows) for shares in self.shares]
        cell = np.ravel_multi_index(x[: self.parents], (4,) * self.parents)
        return Planted.of(rng, x, _draw(rng, self.conditional[cell], rows), self.parents)


def _draw(rng: Rng, shares: Array, rows: int) -> Array:
    return (rng.random((rows, 1)) > shares.cumsum(axis=-1)[..., :-1]).sum(axis=1)


def _mixed_noise(rng: Rng, rows: int, count: int) -> list[Array]:
    kinds = (
        lambda: rng.normal(size=rows),
        lambda: rng.integers(3, size=rows),
        lambda: rng.lognormal(size=rows),
        lambda: rng.choice(3, size=rows, p=SKEWED),
        lambda: rng.poisson(40, size=rows),
        lambda: rng.integers(12, size=rows),
    )
    return [kinds[i % len(kinds)]() for i in range(count)]


def _among_noise(rng: Rng, parents: list[Array], y: Array, decoys: Iterable[Array] = ()) -> Planted:
    columns = [*parents, *decoys]
    noise = _mixed_noise(rng, len(y), COLUMNS - len(columns))
    return Planted.of(rng, columns + noise, y, len(parents))


def logistic(log_odds: Callable[..., Array], parents: int) -> Callable[[Rng, int], Planted]:
    """A binary target with the given log odds of standard normal parents."""

    def generate(rng: Rng, rows: int) -> Planted:
        x = list(rng.normal(size=(parents, rows)))
        return _among_noise(rng, x, rng.random(rows) < expit(log_odds(*x)))

    return generate


def slope_by_group(rng: Rng, rows: int) -> Planted:
    group, amount = rng.integers(3, size=rows), rng.lognormal(size=rows)
    y = rng.random(rows) < expit(1.5 * (group - 1) * np.log(amount))
    return _among_noise(rng, [group, amount], y)


def close_difference(rng: Rng, rows: int) -> Planted:
    """Whether one time passes another that it follows closely: only fine bins can tell."""
    planned = rng.uniform(0, 24, size=rows)
    actual = planned + rng.normal(size=rows)
    return _among_noise(rng, [planned, actual], actual - planned > 0.5)


def noisy_copy(rng: Rng, rows: int) -> Planted:
    """Beside two parents stands a blurred sum of them, which alone is the best single column."""
    a, b = rng.normal(size=(2, rows))
    y = rng.random(rows) < expit(2 * (a + b))
    return _among_noise(rng, [a, b], y, decoys=[a + b + rng.normal(size=rows)])


def mostly_zero(rng: Rng, rows: int) -> Planted:
    """Only the larger values of an amount that is zero in 94% of rows matter."""
    amount, group = rng.lognormal(size=rows) * (rng.random(rows) < 0.06), rng.integers(3, size=rows)
    y = rng.random(rows) < np.where((amount > 2) & (group > 0), 0.8, 0.05)
    return _among_noise(rng, [amount, group], y)


def numeric_target(rng: Rng, rows: int) -> Planted:
    a, b = rng.normal(size=(2, rows))
    return _among_noise(rng, [a, b], a * b + rng.normal(size=rows))


def no_signal(rng: Rng, rows: int) -> Planted:
    """Mixed columns, an ID at times, and a target of any usual shape that depends on none."""
    columns = _mixed_noise(rng, rows, rng.choice([4, 8, 16]))
    if rng.random() < 0.5:
        columns.append(rng.permutation(rows).astype(str))
    shares = ((0.5, 0.5), (0.95, 0.05), SKEWED, (0.125,) * 8)[rng.integers(4)]
    y = rng.choice(len(shares), size=rows, p=shares)
    y[:2] = 0, 1
    return Planted.of(rng, columns, y, 0)
