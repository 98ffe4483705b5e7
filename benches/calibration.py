"""Compares alpha="auto" with an exact search at every α of a grid, and with fixed rules for ties.

The winner of a grid is the best set, of any α, that has the most evidence.
"""

import argparse
import itertools
import math
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

import infosift
from planted import CASES, is_numeric, tables, top
from synthetic import Planted, Rng

Grid = Callable[[Planted], Sequence[float]]
# Given a table, the search to time.
Search = Callable[[Planted], Callable[[], infosift.Dependency]]


def hidden_interaction(rng: Rng, rows: int) -> Planted:
    """Four parents with no effect in smaller sets, which no beam finds, beside a weak decoy."""
    x = rng.integers(4, size=(24, rows))
    y = (x[:4].sum(axis=0) % 4 < 2) ^ (rng.random(rows) < 0.1)
    return Planted.of(rng, [*x, y ^ (rng.random(rows) < 0.35)], y, 4)


def tall_numbers(rng: Rng, rows: int) -> Planted:
    x = rng.normal(size=(20, rows))
    return Planted.of(rng, x, x[0] + x[1] + rng.normal(size=rows) > 0, 2)


def faint_pair(rng: Rng, rows: int) -> Planted:
    """Distinct rows with their counts. The signal shrinks as they grow, so its evidence stays."""
    cells = np.array(list(itertools.product(range(3), repeat=8)))
    sizes = rng.multinomial(rows, np.full(len(cells), 1 / len(cells)))
    planted_cells = (cells[:, 0] > 0) & (cells[:, 1] == 0)
    ones = rng.binomial(sizes, 0.5 + planted_cells * 20 / np.sqrt(rows))
    planted = Planted.of(rng, np.tile(cells.T, 2), np.repeat([1, 0], len(cells)), 2)
    return Planted(planted.table | {"n": np.concatenate([ones, sizes - ones])}, planted.parents)


def our_grid(planted: Planted) -> list[float]:
    """The grid of `search/auto.rs`."""
    y = planted.table["y"]
    rows = int(planted.table["n"].sum()) if "n" in planted.table else len(y)
    classes = 2 * max(round(rows ** (1 / 6)), 2) if is_numeric(y) else len(np.unique(y))
    lowest = math.floor(-math.log2(classes))
    return [2.0 ** (lowest + step) for step in range(round(math.log2(rows)))]


def winning_alphas(planted: Planted, grid: Sequence[float], **options: Any) -> list[float]:
    """The values of α at which the grid's winner comes first."""
    winners = {alpha: top(planted, alpha=alpha, prior="marginal", **options) for alpha in grid}
    best = max(winners.values(), key=lambda winner: winner.evidence)
    return [a for a, w in winners.items() if (w.columns, w.edges) == (best.columns, best.edges)]


def at_end(end: int, grid: Grid = our_grid, **options: Any) -> Search:
    """An exact search at one end of the winning values of α. Only that search is timed."""

    def prepare(planted: Planted) -> Callable[[], infosift.Dependency]:
        alpha = winning_alphas(planted, grid(planted), **options)[end]
        return partial(top, planted, alpha=alpha, prior="marginal", weights=options.get("weights"))

    return prepare


def auto(**options: Any) -> Search:
    return lambda planted: partial(top, planted, **options)


def report(label: str, sample: Sequence[Planted], prepare: Search) -> None:
    searches = [prepare(planted) for planted in sample]
    start = time.process_time()
    found = [search() for search in searches]
    milliseconds = 1000 * (time.process_time() - start) / len(sample)
    overlap = np.mean([t.overlap(best.columns) for t, best in zip(sample, found, strict=True)])
    print(f"  {label:16} overlap {overlap:.2f}  {milliseconds:6.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=10, help="tables of each kind")
    count = parser.parse_args().tables
    warnings.simplefilter("ignore", infosift.InfosiftWarning)
    suite = [
        planted
        for name, (generate, sizes) in CASES.items()
        for rows in sizes
        if 500 <= rows <= 2000
        for planted in tables(name, generate, rows, count, 0)
    ]
    print(f"The way to the winner, on {len(suite)} planted tables")
    report("auto", suite, auto())
    report("exact searches", suite, lambda planted: lambda: at_end(0)(planted)())

    hidden = list(tables("Hidden", hidden_interaction, 5000, count, 0))
    tall = list(tables("Tall", tall_numbers, 100_000, 2, 0))
    for title, sample in {"hidden interactions": hidden, "tall tables": tall}.items():
        print(f"The values of α that share a beam's winner, on {len(sample)} {title}")
        report("smallest", sample, at_end(0, method="beam", width=4))
        report("auto", sample, auto())
        report("largest", sample, at_end(-1, method="beam", width=4))

    name = "The paper's, 5 parents"
    ends = [(name, CASES[name][0], 1000, {})]
    ends += [("Faint pair", faint_pair, 10**power, {"weights": "n"}) for power in (4, 6, 8)]
    for name, generate, rows, options in ends:
        print(f"The grid, on: {name}, {rows:,} rows")
        sample = list(tables(name, generate, rows, count, 0))
        report("1 to 512", sample, at_end(0, lambda _: 2.0 ** np.arange(10), **options))
        report("auto", sample, auto(**options))


if __name__ == "__main__":
    main()
