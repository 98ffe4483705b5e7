"""The CPU time to read a CSV with `read_table`, as a ratio to Polars told the format.

Arguments choose the cases whose names hold them.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import infosift
from harness import Results, race

TALL, WIDE = 2_000_000, (100, 20_000)
DECIMAL_COMMA = {"separator": ";", "decimal_comma": True}
ROUNDS = 2


def sales() -> pl.DataFrame:
    rng = np.random.default_rng(0)
    columns = {}
    for copy in range(3):
        columns[f"count{copy}"] = rng.integers(0, 1000, TALL)
        columns[f"amount{copy}"] = rng.normal(0, 100, TALL).round(2)
        columns[f"city{copy}"] = pl.Series(["Lyon", "Oslo", "New York"])[rng.integers(0, 3, TALL)]
    days = np.datetime64("2024-01-01") + rng.integers(0, 366, TALL)
    return pl.DataFrame(columns | {"day": days})


def events() -> pl.DataFrame:
    """Nearly every value is distinct, and a tenth of the readings are missing."""
    rng = np.random.default_rng(0)
    readings = np.where(rng.random(TALL) < 0.1, np.nan, rng.normal(size=TALL))
    return pl.DataFrame(
        {
            "id": "user-" + pl.Series(rng.permutation(TALL)).cast(pl.String),
            "time": np.datetime64("2024-01-01", "us") + rng.integers(0, 10**13, TALL),
            "reading": pl.Series(readings, nan_to_null=True),
        }
    )


def wide(draw: Callable[[np.random.Generator], np.ndarray]) -> pl.DataFrame:
    return pl.DataFrame(draw(np.random.default_rng(0)))


def reals(places: int) -> pl.DataFrame:
    return wide(lambda rng: rng.normal(0, 100, WIDE).round(places))


CASES = {
    "tall, sales": (sales, {}),
    "tall, sales, decimal comma": (sales, DECIMAL_COMMA),
    "tall, events": (events, {}),
    "wide, whole numbers": (partial(wide, lambda rng: rng.integers(0, 3, WIDE)), {}),
    "wide, four decimals": (partial(reals, 4), {}),
    "wide, four decimals, decimal comma": (partial(reals, 4), DECIMAL_COMMA),
    "wide, one decimal, decimal comma": (partial(reals, 1), DECIMAL_COMMA),
    "wide, three fixed decimals": (
        partial(wide, lambda rng: rng.uniform(2, 14, WIDE).round(3)),
        {"float_precision": 3},
    ),
    "wide, words": (partial(wide, lambda rng: rng.choice(["AA", "AG", "GG"], WIDE)), {}),
}


def main() -> None:
    results = Results("reading")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, (make, form) in CASES.items():
            if not all(word in name for word in sys.argv[1:]):
                continue
            table = make()
            table.write_csv(path, **form)
            has_dates = any(dtype.is_temporal() for dtype in table.dtypes)
            form = DECIMAL_COMMA if "decimal_comma" in form else {}
            readers = {
                "ours": partial(infosift.read_table, path),
                "told": partial(pl.read_csv, path, try_parse_dates=has_dates, **form),
            }
            ours, told = race(readers, ROUNDS).values()
            assert ours.result.equals(table) and told.result.equals(table)
            results.add(
                {
                    "File": name,
                    "Seconds": ours.cpu,
                    "Polars": told.cpu,
                    "Ratio": ours.cpu / told.cpu,
                }
            )


if __name__ == "__main__":
    main()
