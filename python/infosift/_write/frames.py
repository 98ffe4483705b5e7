"""A repaired copy of a table in memory: pandas for pandas, and Polars for all else."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from infosift._doubts import warn_of
from infosift._encode.column import python_values
from infosift._exceptions import InputError
from infosift._read import Data, Table
from infosift._read.series import as_series, is_instance
from infosift._write.changes import Changes


def repaired_copy(data: Data, table: Table, changes: Mapping[str, Changes]) -> Any:
    """`table` is what `Table.fetched` made of `data`."""
    if is_instance(data, "pandas", "DataFrame"):
        copy = data.copy()
        for position, name in enumerate(map(str, data.columns)):
            if name in changes:
                copy.isetitem(position, _repaired_pandas(data.iloc[:, position], changes[name]))
        return copy
    frame: Any = table.frame
    columns = frame.get_columns() if isinstance(frame, pl.DataFrame) else frame(table.names)
    pairs = zip(table.names, columns, strict=True)
    return pl.DataFrame({name: _as_polars(name, cells, changes.get(name)) for name, cells in pairs})


def _repaired_pandas(column: Any, changes: Changes) -> Any:
    pandas, positions = sys.modules["pandas"], changes.positions()
    parts, is_unfit = [column], np.zeros(len(column), bool)
    for at, value in enumerate(_novel_objects(changes, column)):
        try:
            parts.append(_pandas_cell(value, changes.novel[at : at + 1], column.dtype))
        except (ArithmeticError, NotImplementedError, TypeError, ValueError):
            parts.append(column.iloc[:1])
            is_unfit |= positions == len(column) + at
    if unfit := int(is_unfit.sum()):
        warn_of("unfit_repairs", column=changes.column.name, cells=unfit, dtype=column.dtype)
    positions[is_unfit] = np.flatnonzero(is_unfit)
    cells = type(column.array)._concat_same_type([part.array for part in parts]).take(positions)
    return pandas.Series(cells, index=column.index, dtype=column.dtype)


def _pandas_cell(value: Any, read: pl.Series, dtype: Any) -> Any:
    """A Series of the one value, which was `read` from a column of this type. It may raise."""
    pandas = sys.modules["pandas"]
    if isinstance(dtype, pandas.CategoricalDtype):
        code = -1 if value is None else read.to_physical()[0]
        return pandas.Series(pandas.Categorical.from_codes([code], dtype=dtype))
    if read.dtype in (pl.Datetime, pl.Duration) and dtype != np.dtype(object):
        cell = pandas.Series(read.to_numpy())
        if isinstance(dtype, pandas.PeriodDtype):
            cell = cell.dt.to_period(dtype.freq)
        elif getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None) is not None:
            cell = cell.dt.tz_localize("UTC")
        cell = cell.astype(dtype)
    else:
        cell = pandas.Series([value], dtype=dtype)
    if dtype != np.dtype(object) and python_values(as_series("", cell)) != python_values(read):
        raise ValueError
    return cell


def _novel_objects(changes: Changes, cells: Iterable[Any]) -> list[Any]:
    """Numbers with a few words among them are read as text, but get numbers as repairs."""
    values = python_values(changes.novel)
    if not values or changes.novel.dtype != pl.String:
        return values
    numbers = sum(isinstance(cell, Real) and cell == cell for cell in cells)
    is_numeric = 2 * numbers > changes.column.count()
    return list(map(_as_number, values)) if is_numeric else values


def _as_number(text: Any) -> object:
    for kind in (int, float):
        with suppress(TypeError, ValueError):
            if str(number := kind(text)) == text:
                return number
    return text


def _as_polars(name: str, cells: Any, changes: Changes | None) -> pl.Series:
    if isinstance(cells, pl.Series):
        if changes is None:
            return cells
        if cells.dtype == pl.Object:
            return pl.Series(_repaired_objects(cells.to_list(), changes), dtype=pl.Object)
        is_extension = isinstance(cells.dtype, pl.BaseExtension)
        series = changes.repaired()
        return series.alias("").ext.to(cells.dtype) if is_extension else series
    own = None
    with suppress(InputError):
        series = as_series(name, cells) if changes is None else changes.column
        if _is_read_exactly(cells, series) or _holds(series, own := _objects(cells)):
            return _with_zone(series if changes is None else changes.repaired(), cells)
    own = _objects(cells) if own is None else own
    own = own if changes is None else _repaired_objects(own, changes)
    with suppress(Exception, pl.exceptions.PanicException):  # Polars refuses in many ways.
        if _holds(series := pl.Series(own), own):
            return series
    return pl.Series(own, dtype=pl.Object)


def _repaired_objects(cells: list[Any], changes: Changes) -> list[Any]:
    pool = cells + _novel_objects(changes, cells)
    return [pool[position] for position in changes.positions()]


def _is_read_exactly(cells: Any, series: pl.Series) -> bool:
    """Whether the column's type vouches for it, so that no cell need be compared."""
    if is_instance(cells, "pyarrow", "Array", "ChunkedArray"):
        return series.dtype.is_numeric() or series.dtype.is_temporal()
    kind = getattr(getattr(cells, "dtype", None), "kind", "O")
    return kind in "biuf" or (kind in "mM" and series.dtype.is_temporal())


def _with_zone(series: pl.Series, cells: Any) -> pl.Series:
    """pandas' moments are read in UTC, without their zone."""
    zone = getattr(getattr(cells, "dtype", None), "tz", None)
    if zone is None or not isinstance(series.dtype, pl.Datetime):
        return series
    # Polars knows zones by name only.
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC"
    return series.alias("").to_physical().cast(pl.Datetime(series.dtype.time_unit, name))


def _objects(cells: Any) -> list[Any]:
    if is_instance(cells, "pyarrow", "Array", "ChunkedArray"):
        return list(cells.to_pylist())
    is_times = isinstance(cells, np.ndarray) and cells.dtype.kind in "mM"
    return list(cells) if is_times or isinstance(cells, Sequence) else list(cells.tolist())


def _holds(series: pl.Series, own: list[Any]) -> bool:
    return series.dtype != pl.Object and all(map(_is_same, python_values(series), own))


def _is_same(held: Any, own: Any) -> bool:
    """1 and 1.0 are the same, and so are all marks of a missing value."""
    if held is own:
        return True
    if held is None or held != held:
        return own is None or type(own).__name__ == "NAType" or bool(own != own)
    is_equal = held == own
    same_kind = isinstance(held, bool) == isinstance(own, bool | np.bool_)
    return same_kind and isinstance(is_equal, bool | np.bool_) and bool(is_equal)
