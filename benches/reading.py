"""The CPU time to read a CSV with `read_table`, as a ratio to Polars told the format."""

import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import infosift


def sales(rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    columns = {}
    for copy in range(3):
        columns[f"count{copy}"] = rng.integers(0, 1000, rows)
        columns[f"amount{copy}"] = rng.normal(0, 100, rows).round(2)
        columns[f"city{copy}"] = rng.choice(["Lyon", "Oslo", "New York"], rows)
    days = np.datetime64("2024-01-01") + rng.integers(0, 366, rows)
    return pl.DataFrame(columns | {"day": days})


def seconds(read: Callable[[], pl.DataFrame], expected: pl.DataFrame) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        table = read()
        times.append(time.process_time() - started)
        assert table.equals(expected)
    return min(times)


def main() -> None:
    warnings.simplefilter("ignore", infosift.InfosiftWarning)
    wide = pl.DataFrame(np.random.default_rng(0).integers(0, 3, (1000, 2000)))
    cases = {
        "plain": (sales(1_000_000), {}),
        "semicolons, decimal commas": (sales(1_000_000), {"separator": ";", "decimal_comma": True}),
        "wide": (wide, {}),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, (table, form) in cases.items():
            table.write_csv(path, **form)
            ours = seconds(partial(infosift.read_table, path), table)
            told = seconds(partial(pl.read_csv, path, try_parse_dates=True, **form), table)
            shape = f"{table.height:,} × {table.width:,}"
            print(f"{name}, {shape}: {ours:.2f} s, {ours / told:.1f} times Polars' {told:.2f} s")


if __name__ == "__main__":
    main()
