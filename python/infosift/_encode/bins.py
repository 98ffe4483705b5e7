"""The edges of bins, between the user's values and the core's numbers."""

from bisect import bisect_right
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from infosift._encode.column import Column, python_values
from infosift._exceptions import InputError


def physical_edges(column: Column, edges: Sequence[Any]) -> list[float]:
    dtype = column.source.dtype
    try:
        if column.holds_ranks:
            return _rank_edges(column, edges)
        if isinstance(dtype, pl.Enum):
            edges = list(map(dtype.categories.to_list().index, edges))
        is_numpy_time = any(isinstance(edge, np.datetime64 | np.timedelta64) for edge in edges)
        plain = [float(edge) if isinstance(edge, Decimal) else edge for edge in edges]
        series = pl.Series(np.array(edges) if is_numpy_time else plain, strict=False)
        if dtype == pl.Time and series.dtype == pl.Duration:
            series = series.cast(pl.Duration("ns")).to_physical()
        series = series.cast(dtype).to_physical() if dtype.is_temporal() else series
    except (ArithmeticError, TypeError, ValueError, pl.exceptions.PolarsError):
        series = pl.Series([None])
    physical = series.to_numpy() if len(series) else np.empty(0)
    usable = physical.ndim == 1 and physical.dtype.kind in "iuf" and not np.isnan(physical).any()
    if not usable or not (physical[:-1] < physical[1:]).all():
        raise InputError(
            f"bins for column {column.name!r} must be a count, or rising edges that fit its "
            f"{dtype} values; got {edges!r}"
        )
    return list(physical.tolist())


def _rank_edges(column: Column, edges: Sequence[Any]) -> list[float]:
    """For each edge, the rank of the largest value up to it; below every rank if there is none."""
    if list(edges) != sorted(set(edges)):
        raise ValueError
    labels = column.labels_by_value()
    ranks, values = [-1, *labels], list(labels.values())
    return sorted({ranks[bisect_right(values, edge)] for edge in edges})


def edge_labels(column: Column, edges: Sequence[float]) -> tuple[Any, ...]:
    """The edges as values of the user's own type."""
    if column.holds_ranks:
        return tuple(map(column.labels_by_value().__getitem__, map(int, edges)))
    dtype = column.source.dtype
    if isinstance(dtype, pl.Enum):
        return tuple(dtype.categories.gather(list(map(int, edges))))
    if not dtype.is_temporal() or not edges:
        return tuple(edges)
    ticks = np.array(edges)
    series = pl.Series(ticks).cast(dtype)
    if (dtype == pl.Time or getattr(dtype, "time_unit", None) == "ns") and (ticks % 1000).any():
        # Python's own types stop at microseconds.
        return tuple(ticks.astype("m8[ns]") if dtype == pl.Time else series.to_numpy())
    return tuple(python_values(series))
