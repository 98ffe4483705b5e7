"""Times the default call on raw tables, and the coding of a wide one, in CPU seconds.

Run it with two installations in turn to compare them. The tables are in memory.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

import infosift
from flights import flights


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="part of a case's name")
    parser.add_argument("--repeats", type=int, default=3, help="the least time counts")
    options = parser.parse_args()
    warnings.simplefilter("ignore", infosift.InfosiftWarning)
    for name, (make, keywords) in CASES.items():
        if options.only in name:
            table, times = make(), []
            for _ in range(options.repeats):
                start = time.process_time()
                found = infosift.discover(table, "y", threads=1, time_limit=None, **keywords)
                times.append(time.process_time() - start)
            print(f"{name:30} {min(times):6.2f} s  α {found.alpha:g}, {found[0].score:.6f}")


if __name__ == "__main__":
    main()
