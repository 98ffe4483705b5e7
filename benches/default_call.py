"""Times the default call on raw tables, and the coding of a wide one, in CPU seconds."""

import argparse
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import polars as pl

import infosift
from harness import Install, Results, Timing, race, timed
from harness.tables import flights


def numbers(rows: int) -> pl.DataFrame:
    x = np.random.default_rng(0).normal(size=(21, rows))
    return pl.DataFrame(x[:20].T).with_columns(y=x[0] + x[1] + x[20] > 0)


def mixed(rows: int) -> pl.DataFrame:
    """Eight columns each of text, small integers and floats with gaps."""
    rng, columns = np.random.default_rng(1), {}
    for at in range(8):
        labels = pl.Series([f"label {code}" for code in range(3 + 2 * at)])
        columns[f"text{at}"] = labels.gather(rng.integers(len(labels), size=rows))
        columns[f"count{at}"] = pl.Series(rng.poisson(1 + at / 2, rows))
        amounts = np.where(rng.random(rows) < 0.05, np.nan, rng.lognormal(size=rows))
        columns[f"amount{at}"] = pl.Series(amounts).fill_nan(None)
    signal = (pl.col("text0") == "label 0") ^ (pl.col("count1") > 1) | (pl.col("amount2") > 3)
    noise = pl.Series(rng.random(rows) < 0.1)
    return pl.DataFrame(columns).with_columns(y=signal.fill_null(False) ^ noise)


def late_flights() -> pl.DataFrame:
    return flights().with_columns(y=pl.col("arr_delay") > 15).drop("arr_delay")


def wide() -> pl.DataFrame:
    x = np.random.default_rng(2).normal(size=(20_000, 1000))
    return pl.DataFrame(x.T).with_columns(y=x[0] > 0)


CASES: dict[str, tuple[Callable[[], pl.DataFrame], dict[str, Any]]] = {
    "100,000 × 20 numbers": (lambda: numbers(100_000), {}),
    "1,000,000 × 20 numbers": (lambda: numbers(1_000_000), {}),
    "100,000 × 24 mixed": (lambda: mixed(100_000), {}),
    "1,000,000 × 24 mixed": (lambda: mixed(1_000_000), {}),
    "Flights": (late_flights, {}),
    "Coding 1,000 × 20,000 floats": (wide, {"alpha": 1, "max_size": 1}),
}


@lru_cache(maxsize=1)
def table_of(case: str) -> pl.DataFrame:
    return CASES[case][0]()


def search(case: str) -> Timing:
    table = table_of(case)

    def proven_size() -> str:
        found = infosift.discover(table, "y", threads=1, **CASES[case][1])
        return "all" if found.exact else str(found.proven_size)

    return timed(proven_size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="part of a case's name")
    parser.add_argument("--repeats", type=int, default=3, help="the least time counts")
    Install.add_flag(parser)
    options = parser.parse_args()
    results = Results("default-call", options.baseline)
    for case in (case for case in CASES if options.only in case):
        calls = {"Seconds": partial(search, case)}
        if options.baseline:
            calls["Baseline"] = partial(options.baseline, search, case)
        runs = race(calls, options.repeats)
        seconds = {who: run.cpu for who, run in runs.items()}
        results.add({"Table": case, "Proven size": runs["Seconds"].result, **seconds})


if __name__ == "__main__":
    main()
