"""Cells as text."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._encode.column import beyond_python, python_values


def is_text(series: pl.Series) -> bool:
    return isinstance(series.dtype, pl.String | pl.Categorical | pl.Enum)


def as_text(series: pl.Series) -> pl.Series:
    """NaN is missing, as it is everywhere."""
    series = series.alias("")
    if series.dtype in (pl.Duration, pl.Binary):
        texts = [None if value is None else str(value) for value in python_values(series)]
        return pl.Series(texts, dtype=pl.String)
    if len(distant := np.flatnonzero(beyond_python(series))):
        # Polars panics on these.
        texts = as_text(series.clone().scatter(distant, None)).to_list()
        for row, time in zip(distant, python_values(series[distant]), strict=True):
            texts[row] = str(time).replace("T", " ")
        return pl.Series(texts, dtype=pl.String)
    text = series.cast(pl.String)
    if series.dtype.is_float():
        text = pl.Series([None if one == "NaN" else one for one in text], dtype=pl.String)
    return text


def texts_at(series: pl.Series, rows: Sequence[int] | NDArray[np.integer]) -> list[str | None]:
    return as_text(series[np.asarray(rows, np.uint32)]).to_list()
