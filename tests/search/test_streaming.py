"""A lazy table too large to load gives what loading it would."""

import numpy as np
import polars as pl
import pytest

import infosift
from infosift._prepare import streaming


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    rows = 3000
    amount = np.where(rng.random(rows) < 0.4, 0, rng.exponential(size=rows))
    frame = pl.DataFrame(
        {
            "amount": np.where(rng.random(rows) < 0.05, np.nan, amount),
            "^day$": pl.Series(rng.integers(0, 900, rows), dtype=pl.Int32).cast(pl.Date),
            "count": rng.integers(0, 4, rows),
            "stars": rng.integers(1, 11, rows),
            "level": pl.Series(rng.choice(["z", "a"], rows), dtype=pl.Enum(["z", "a"])),
            "blank": pl.Series([None] * rows, dtype=pl.Float64),
            "text": rng.choice(["a", "b", "c"], rows),
            "row": np.arange(rows),
            "name": [f"n{row}" for row in range(rows)],
            "y": (amount > 0.7) ^ (rng.random(rows) < 0.1),
        }
    )
    return frame.with_columns(
        pl.when(pl.Series(rng.random(rows) > 0.03)).then(pl.col(name)) for name in ("text", "y")
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"nulls": "drop", "exclude": "blank"},
        {"bins": 5, "alpha": 1},
        {"bins": {"amount": [0.5, 1.0]}},
        {"counts": "count"},
        {"weights": "count"},
        {"columns": ["row", "amount"]},
        {"target": "amount"},
    ],
)
def test_streamed_and_loaded_agree(frame, options, tmp_path, monkeypatch):
    monkeypatch.setattr(streaming, "MOST_VALUES_LOADED", 0)
    monkeypatch.setattr(streaming, "_BATCH_ROWS", 500)
    frame.write_parquet(tmp_path / "table.parquet")
    options = {"target": "y", **options}
    assert infosift.discover(tmp_path / "table.parquet", **options) == infosift.discover(
        frame, **options
    )
