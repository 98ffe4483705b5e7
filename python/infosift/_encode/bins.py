"""Bins for numeric columns. A bin holds the values above one edge and up to the next."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._core import native
from infosift._core.requests import Weights
from infosift._encode.categories import Codes, below, dense, with_missing
from infosift._encode.column import Column, python_values
from infosift._errors import InputError

# Its square, and a code for missing values, fit in a byte.
_MOST_COARSE_BINS = 15


@dataclass(frozen=True)
class Coding:
    """One way to code a column. If it is binned, code i holds the values up to `edges[i]`."""

    codes: Codes
    edges: NDArray[Any] | None = None


def resolutions(rows: int) -> list[int]:
    """The nested bin counts among which a search chooses.

    The fine one is near the cube root of the rows, so that a pair of columns still has rows in its
    cells. The coarse one is its square root. Anything coarser would let sets grow so large that
    the search could seldom finish.
    """
    coarse = min(max(round(rows ** (1 / 6)), 2), _MOST_COARSE_BINS)
    return [coarse, coarse**2]


def target_bins(rows: int) -> int:
    """Scores are comparable only against one target, so it gets one count, between the two."""
    return 2 * resolutions(rows)[0]


def equal_frequency(column: Column, counts: Sequence[int], weights: Weights | None) -> list[Coding]:
    """A coding for each of the rising bin counts, each of which divides the next.

    Equal values share a bin, so there may be fewer bins than asked; equal codings come once.
    """
    values = column.present()
    if weights is not None and column.missing is not None:
        weights = weights[~column.missing]
    # The core takes two types. Flipping the top bit keeps the order of unsigned values.
    flip = np.uint64(2**63) if values.dtype == np.uint64 else None
    wide = np.float64 if values.dtype.kind == "f" else np.int64
    plain = np.ascontiguousarray(values, wide) if flip is None else (values ^ flip).view(np.int64)
    ladder = {
        len(edges): (edges, array)
        for edges, array in native.equal_frequency(plain, weights, counts)
    }
    return [
        Coding(
            with_missing(Codes(array, len(edges) + (len(values) > 0)), column.missing),
            edges.astype(values.dtype) if flip is None else edges.view(np.uint64) ^ flip,
        )
        for edges, array in ladder.values()
    ]


def at_edges(column: Column, edges: Sequence[Any]) -> Coding:
    """The user's own edges. Those of empty bins are dropped, as only seen values count."""
    physical = _physical_edges(column, edges)
    bins = below(column.present(), physical)
    occupied = np.flatnonzero(np.bincount(bins))
    return Coding(with_missing(dense(bins), column.missing), physical[occupied[:-1]])


def _physical_edges(column: Column, edges: Sequence[Any]) -> NDArray[Any]:
    dtype = column.source.dtype
    try:
        if column.holds_ranks:
            return _rank_edges(column, edges)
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
    return physical


def _rank_edges(column: Column, edges: Sequence[Any]) -> NDArray[Any]:
    """For each edge, the rank of the largest value up to it. Ranks start at 1."""
    rows = np.arange(len(column)) if column.missing is None else np.flatnonzero(~column.missing)
    ranks, first = np.unique(column.values[rows], return_index=True)
    counts = [bisect_right(rows[first], edge, key=column.label) for edge in edges]
    return np.unique(np.r_[0, ranks][counts])


def edge_labels(column: Column, edges: NDArray[Any]) -> tuple[Any, ...]:
    """The edges as values of the user's own type."""
    if column.holds_ranks:
        return tuple(column.label(int(np.argmax(column.values == edge))) for edge in edges)
    dtype = column.source.dtype
    if not dtype.is_temporal():
        return tuple(edges.tolist())
    series = pl.Series(edges).cast(dtype)
    if (dtype == pl.Time or getattr(dtype, "time_unit", None) == "ns") and (edges % 1000).any():
        # Python's own types stop at microseconds.
        return tuple(edges.astype("m8[ns]") if dtype == pl.Time else series.to_numpy())
    return tuple(python_values(series))
