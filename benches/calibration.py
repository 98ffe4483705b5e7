"""Measures the choices behind alpha="auto" by swapping each for its alternatives.

1. Which α to keep among the rungs that share a winner.
2. Whether beams choose as well as an exact search at every rung.
3. How far the ladder must reach, at both ends.
"""

import argparse
import itertools
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any
from unittest.mock import patch

import numpy as np

import infosift
from infosift._encode.bins import target_bins
from infosift._search import calibration
from planted import CASES, is_numeric, tables, top
from synthetic import Planted, Rng

TIE_RULES = {
    "smallest": lambda shared, *_: shared[0],
    "ours": calibration.settle,
    "largest": lambda shared, *_: shared[-1],
}
LADDERS = {"1 to 512": lambda *_: [2.0**power for power in range(10)], "ours": calibration.ladder}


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


def by_exact_searches(planted: Planted) -> infosift.Dependency:
    y = planted.table["y"]
    classes = target_bins(len(y)) if is_numeric(y) else len(np.unique(y))
    winners = (top(planted, alpha=a, prior="marginal") for a in calibration.ladder(len(y), classes))
    return max(winners, key=lambda winner: winner.evidence)


def report(label: str, sample: Sequence[Planted], find: Callable[[Planted], Any]) -> None:
    start = time.process_time()
    found = [find(planted) for planted in sample]
    milliseconds = 1000 * (time.process_time() - start) / len(sample)
    overlap = np.mean([t.overlap(best.columns) for t, best in zip(sample, found, strict=True)])
    score = np.mean([best.score for best in found])
    print(
        f"  {label:24} overlap {overlap:.3f}  score {score:.3f}  {milliseconds:6.0f} ms", flush=True
    )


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
    tall = list(tables("Tall", tall_numbers, 100_000, 2, 0))
    hidden = list(tables("Hidden", hidden_interaction, 5000, count, 0))

    samples = {"planted tables": suite, "hidden interactions": hidden, "tall tables": tall}
    for title, sample in samples.items():
        print(f"Rungs that share a winner, on {len(sample)} {title}")
        for label, rule in TIE_RULES.items():
            with patch.object(calibration, "settle", rule):
                report(label, sample, lambda t: infosift.discover(t.table, "y", threads=1)[0])

    print(f"The way to each rung's winner, on {len(suite)} planted tables")
    report("beams", suite, top)
    report("exact searches", suite, by_exact_searches)

    name = "The paper's, 5 parents"
    ends = [(name, CASES[name][0], 1000, {})]
    ends += [("Faint pair", faint_pair, 10**power, {"weights": "n"}) for power in (4, 6, 8)]
    for name, generate, rows, options in ends:
        print(f"The ladder, on: {name}, {rows:,} rows")
        sample = list(tables(name, generate, rows, 3 * count, 0))
        for label, ladder in LADDERS.items():
            with patch.object(calibration, "ladder", ladder):
                report(label, sample, lambda planted, options=options: top(planted, **options))


if __name__ == "__main__":
    main()
