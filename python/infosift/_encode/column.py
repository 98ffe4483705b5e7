"""One column as NumPy arrays.

Only eager Series methods are used here. Polars' query engine hangs in a forked child, and costs
more per call than a whole small search.
"""

import math
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._exceptions import InputError

Mask: TypeAlias = NDArray[np.bool_]

_NUMPY_TYPES = {pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.Float32, pl.Float64}
# To gather rows costs Polars as much as to fetch so many one by one.
_FEW_ROWS = 100
_PYTHON_SPANS = (timedelta.min, timedelta.max)
_PYTHON_DATES = (date.min - date(1970, 1, 1), date.max - date(1970, 1, 1))


# Not frozen, which would make each of a wide table's columns twice as slow to build.
@dataclass(slots=True)
class Column:
    """`values` are equal where the user's are, and for an `ordered` column sort as they do.

    They may be a view of the caller's memory, and are arbitrary where `missing`.
    """

    name: str
    values: NDArray[Any]
    missing: Mask | None
    ordered: bool
    source: pl.Series
    # The values are only the ranks, from 0, of values that NumPy cannot hold.
    holds_ranks: bool = False
    source_rows: NDArray[np.intp] | None = None

    def __len__(self) -> int:
        return len(self.values)

    def present(self) -> NDArray[Any]:
        return self.values if self.missing is None else self.values[~self.missing]

    def in_source(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """The rows' positions in the user's table."""
        return rows if self.source_rows is None else self.source_rows[rows]

    def present_rows(self) -> NDArray[np.intp]:
        return np.arange(len(self)) if self.missing is None else np.flatnonzero(~self.missing)

    def labels_by_value(self) -> dict[int, Any]:
        """What each value stands for, rising, in a column of text or of ranks."""
        first = first_places(present := self.present())
        values = np.flatnonzero(first < len(present))
        rows = first[values] if self.missing is None else self.present_rows()[first[values]]
        return dict(zip(values.tolist(), self.labels_at(rows), strict=True))

    def labels_at(self, rows: NDArray[np.intp]) -> list[Any]:
        """The user's own values, in a column that holds no times."""
        rows = self.in_source(rows)
        if len(rows) < _FEW_ROWS:
            return [self.source[row] for row in rows.tolist()]
        return self.source[rows].to_list()

    def head(self, rows: int) -> Self:
        missing = None if self.missing is None else self.missing[:rows]
        return replace(self, values=self.values[:rows], missing=missing)

    def take(self, rows: NDArray[np.intp]) -> Self:
        missing = None if self.missing is None else self.missing[rows]
        return replace(
            self,
            values=self.values[rows],
            missing=missing if missing is not None and missing.any() else None,
            source_rows=self.in_source(rows),
        )

    def label(self, row: int) -> Any:
        """The user's own value in a row, or None where it is missing."""
        if self.missing is not None and self.missing[row]:
            return None
        at = int(row if self.source_rows is None else self.source_rows[row])
        is_time = self.source.dtype.is_temporal()
        return python_values(self.source[at : at + 1])[0] if is_time else self.source[at]


def first_places(codes: NDArray[Any]) -> NDArray[np.intp]:
    """Where each number from 0 first occurs, or the length if it never does."""
    first = np.full(int(codes.max(initial=0)) + 1, len(codes))
    # All tend to occur early.
    for start, end in pairwise((0, 1 << 10, 1 << 15, len(codes))):
        part = codes[start:end]
        np.minimum.at(first, part, np.arange(start, start + len(part)))
        if first.max() < len(codes):
            break
    return first


def as_column(series: pl.Series) -> Column:
    dtype = series.dtype
    if type(dtype) in _NUMPY_TYPES:
        return Column(series.name, *_arrays(series), True, series)
    if dtype.is_nested() or isinstance(dtype, pl.Object):
        raise InputError(
            f"column {series.name!r} holds {dtype} values, which cannot be compared; "
            "unnest it, cast it to text, or leave it out"
        )
    # Polars takes a name such as "^a$" for a pattern.
    physical = _physical(series.alias(""))
    arrays = _arrays(_ranks(series) if physical is None else physical)
    ordered = dtype.is_numeric() or dtype.is_temporal()
    return Column(series.name, *arrays, ordered, series, holds_ranks=physical is None)


def _arrays(numbers: pl.Series) -> tuple[NDArray[Any], Mask | None]:
    values = numbers.to_numpy()
    # The least of some floats is NaN if any is.
    if values.dtype.kind != "f" or not math.isnan(np.minimum.reduce(values, initial=0)):
        return values, None
    missing = np.isnan(values)
    if numbers.dtype.is_integer():
        # NumPy has no missing integer, and floats would merge large IDs.
        values = numbers.clone().scatter(np.flatnonzero(missing), 0).to_numpy()
    return values, missing


def python_values(series: pl.Series) -> list[Any]:
    """Dates and times are NumPy's if one lies beyond Python's years, as a mark for "never" may."""
    if not beyond_python(series).any():
        return series.to_list()
    # NumPy takes the least tick, a database's -infinity, for a missing value.
    times = series.to_numpy()
    times = np.maximum(times.view(np.int64), -(2**63) + 1).view(times.dtype)
    return [None if gap else time for time, gap in zip(times, series.is_null(), strict=True)]


def beyond_python(series: pl.Series) -> Mask:
    """Which cells hold a date or a duration that Python's own types cannot."""
    if series.dtype not in (pl.Date, pl.Datetime, pl.Duration):
        return np.zeros(len(series), bool)
    times = series.to_numpy()
    days = times.astype(f"{times.dtype.kind}8[D]").view(np.int64)
    least, most = _PYTHON_SPANS if series.dtype == pl.Duration else _PYTHON_DATES
    # A zone may carry a moment over the edge.
    margin = int(getattr(series.dtype, "time_zone", None) not in (None, "UTC"))
    is_within = (days >= least.days + margin) & (days <= most.days - margin)
    return np.asarray(~is_within & series.is_not_null().to_numpy())


def _physical(series: pl.Series) -> pl.Series | None:
    """Numbers of a type that the core takes, if any keeps the values apart."""
    dtype = series.dtype
    if dtype == pl.String:
        # A private mapping keeps the ids small and lets them be freed.
        return series.cast(pl.Categorical(pl.Categories.random())).to_physical()
    if dtype in (pl.Boolean, pl.Null):
        return series.cast(pl.UInt8)
    if dtype in (pl.Int128, pl.UInt128):
        narrowed = (series.cast(narrow, strict=False) for narrow in (pl.Int64, pl.UInt64))
        return next((fit for fit in narrowed if fit.null_count() == series.null_count()), None)
    if dtype.is_decimal():
        floats = {value: None if value is None else float(value) for value in series.to_list()}
        if len(set(floats.values())) == len(floats):
            return pl.Series([floats[value] for value in series.to_list()], dtype=pl.Float64)
        return None
    if dtype.is_float():
        return series.cast(pl.Float32)
    return None if dtype == pl.Binary else series.to_physical()


def _ranks(series: pl.Series) -> pl.Series:
    values = series.to_list()
    rank = {value: position for position, value in enumerate(sorted(set(values) - {None}))}
    return pl.Series([rank.get(value) for value in values], dtype=pl.Int64)
