"""Cells as text, and new values written into a copy of their column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._base.words import counted
from infosift._encode.column import python_values
from infosift._errors import InputError, warn


def is_text(series: pl.Series) -> bool:
    return series.dtype in (pl.String, pl.Categorical, pl.Enum)


def as_text(series: pl.Series) -> pl.Series:
    """NaN is missing, as it is everywhere."""
    if series.dtype in (pl.Duration, pl.Binary):
        texts = [None if value is None else str(value) for value in python_values(series)]
        return pl.Series(texts, dtype=pl.String)
    text = series.alias("").cast(pl.String)
    if series.dtype.is_float():
        text = pl.Series([None if one == "NaN" else one for one in text], dtype=pl.String)
    return text


def texts_at(series: pl.Series, rows: Sequence[int] | NDArray[np.integer]) -> list[str | None]:
    return as_text(series[np.asarray(rows, np.uint32)]).to_list()


@dataclass(frozen=True)
class Repairs:
    """The cells of one column that have a repair: what each held, and what it should."""

    rows: NDArray[np.intp]
    probabilities: NDArray[np.float64]
    old: list[str | None]
    new: pl.Series

    def applied(self, series: pl.Series, least: float) -> pl.Series:
        for row, old, now in zip(self.rows, self.old, texts_at(series, self.rows), strict=True):
            if now != old:
                raise InputError(
                    f"column {series.name!r} holds {now!r} in row {row}, not {old!r}; "
                    "apply the errors to the table in which they were found"
                )
        new, fits = _converted(self.new, series.dtype)
        is_likely = self.probabilities >= least
        if left_out := int((is_likely & ~fits).sum()):
            warn(
                f"column {series.name!r} cannot hold {counted(left_out, 'suggestion')} as "
                f"{series.dtype}; cast it to a wider type to repair those cells"
            )
        chosen = np.flatnonzero(is_likely & fits)
        positions = np.arange(len(series))
        positions[self.rows[chosen]] = len(series) + chosen
        return series.clone().append(new)[positions]


def _converted(values: pl.Series, dtype: pl.DataType) -> tuple[pl.Series, NDArray[np.bool_]]:
    """The values in the type, and which of them it holds without loss."""
    if values.dtype == dtype:
        return values, np.ones(len(values), bool)
    if dtype == pl.Null or (dtype == pl.Boolean and values.dtype == pl.String):
        truths = {"true": True, "false": False} if dtype == pl.Boolean else {}
        new = pl.Series([truths.get(value) for value in values], dtype=dtype)
    else:
        new = values.cast(dtype, strict=False)
    pairs = zip(as_text(values), as_text(new.cast(values.dtype, strict=False)), strict=True)
    return new, np.array([wanted == held for wanted, held in pairs], bool)
