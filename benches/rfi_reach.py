"""Why `rfi` does not finish on some tables: the share of random sets that purity cannot rule out.

Each table is a CSV of category codes whose last column is the target. A set's supersets are ruled
out when its purity bound is under the 100th score, here that of a beam search.
"""

import argparse
import math
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import gammaln, xlogy
from scipy.stats import entropy

import infosift

SAMPLES = 100


def describe(path: Path) -> None:
    frame = pl.read_csv(path)
    codes, target = frame[:, :-1].to_numpy(), frame[:, -1].to_numpy()
    (rows, width), classes = codes.shape, np.unique_counts(target).counts
    options = {"score": "rfi", "method": "beam", "bins": None, "time_limit": None}
    found = infosift.discover(frame, frame.columns[-1], k=100, **options)
    log_factorial = gammaln(np.arange(rows + 1) + 1)

    def log_choose(n: int, k: np.ndarray | int) -> np.ndarray:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    @cache
    def entropy_by_chance(size: int) -> float:
        """The mean of size × H(Y) in a cell of shuffled rows."""
        total = xlogy(size, size)
        for marked in classes:
            k = np.arange(max(size + marked - rows, 0), min(size, marked) + 1)
            ways = log_choose(marked, k) + log_choose(rows - marked, size - k)
            total -= np.exp(ways - log_choose(rows, size)) @ xlogy(k, k)
        return total

    def purity_bound(columns: np.ndarray) -> float:
        keys = np.ravel_multi_index(
            [*codes.T[columns], target], [*(codes.max(0)[columns] + 1), rows]
        )
        return sum(map(entropy_by_chance, np.unique_counts(keys).counts)) / rows

    last, rng = found[-1].score, np.random.default_rng(0)
    print(f"{path.stem}: H(Y) {entropy(classes):.3f}, 100th score {last:.3f}")
    for size in range(3, 11):
        bounds = [purity_bound(rng.choice(width, size, replace=False)) for _ in range(SAMPLES)]
        share = np.mean(np.greater(bounds, last))
        print(f"  size {size}: {share:4.0%} of {math.comb(width, size):.1e} sets are not ruled out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+")
    for path in parser.parse_args().tables:
        describe(path)


if __name__ == "__main__":
    main()
