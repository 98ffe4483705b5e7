"""Times the same calls on each level of vector instructions, in CPU seconds on one thread.

The levels must be ones that the processor has, and the others are compared with the first.
"""

import argparse
import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import infosift
import stopping
from harness import Install, Results, Timing, race, timed
from wide import discover, variants


def sets(table: Any, size: int, **options: Any) -> Timing:
    return timed(lambda: [(one.columns, one.score) for one in discover(table, size, **options)])


def long_search() -> Timing:
    rng = np.random.default_rng(0)
    table = rng.integers(0, 3, (3000, 27), np.int8)
    table[:, -1] = table[:, :8].sum(axis=1) + rng.normal(0, 2, len(table)) > 8
    return sets(table, 6, alpha=1, bins=None)


def binned_search() -> Timing:
    return stopping.search("20,000 × 60", max_size=3, time_limit=None)


def wide_scan(rows: int, columns: int, size: int) -> Timing:
    return sets(variants(rows, columns, size), size, score="plugin")


def permutation_test() -> Timing:
    table = dict(zip("xyz", np.random.default_rng(0).normal(size=(3, 2000)), strict=True))
    test = partial(
        infosift.ci_test, table, "x", "y", ["z"], permutations=199, refine=False, threads=1, rng=0
    )
    return timed(lambda: test().pvalue)


JOBS: dict[str, Callable[[], Timing]] = {
    "Sets of up to 6 of 26 columns, 3,000 rows": long_search,
    "Triples of 60 binned columns, 20,000 rows": binned_search,
    "Pairs of 4,000 columns, 2,048 rows": partial(wide_scan, 2048, 4000, 2),
    "Triples of 300 columns, 2,048 rows": partial(wide_scan, 2048, 300, 3),
    "199 permutations of the paper's test, 2,000 rows": permutation_test,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="+", choices=["plain", "sse", "avx2", "avx512", "neon"])
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    installs = {}
    for level in args.levels:
        os.environ["INFOSIFT_TEST_LEVEL"] = level
        installs[level] = Install()
    results = Results("levels")
    for name, job in JOBS.items():
        runs = race({level: partial(there, job) for level, there in installs.items()}, args.runs)
        first = runs.pop(args.levels[0])
        assert all(run.result == first.result for run in runs.values())
        gains = {f"Gain of {level}": first.cpu / run.cpu for level, run in runs.items()}
        results.add({"Call": name, f"{args.levels[0]}, s": first.cpu} | gains)


if __name__ == "__main__":
    main()
