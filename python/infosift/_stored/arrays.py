"""Arrays, series and frames as Python's own values, which outlast any library's format."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Description = tuple[Any, ...]


def _array(dtype: str, shape: tuple[int, ...], values: list[Any]) -> NDArray[Any]:
    return np.array(values, dtype).reshape(shape)


def _series(name: str, description: Description, values: list[Any]) -> pl.Series:
    dtype = _dtype(description)
    if dtype.is_temporal():
        return pl.Series(name, values, pl.Int32 if dtype == pl.Date else pl.Int64).cast(dtype)
    return pl.Series(name, values, dtype)


def _frame(columns: list[Any]) -> pl.DataFrame:
    return pl.DataFrame({column[0]: _series(*column) for column in columns})


BUILDERS: dict[str, Callable[..., object]] = {"array": _array, "series": _series, "frame": _frame}


def plain_form(value: object) -> tuple[Any, ...] | None:
    """The name of a builder and its arguments; None for any other kind of value."""
    if isinstance(value, np.ndarray):
        return "array", value.dtype.str, value.shape, value.ravel().tolist()
    if isinstance(value, pl.Series):
        return "series", *_column(value)
    if isinstance(value, pl.DataFrame):
        return "frame", list(map(_column, value.get_columns()))
    return None


def _column(series: pl.Series) -> tuple[str, Description, list[Any]]:
    # Python's dates and times have neither nanoseconds nor years beyond 9999.
    values = series.to_physical() if series.dtype.is_temporal() else series
    return series.name, _description(series.dtype), values.to_list()


def _description(dtype: Any) -> Description:
    name = dtype.base_type().__name__
    match dtype:
        case pl.Datetime():
            return name, dtype.time_unit, dtype.time_zone
        case pl.Duration():
            return name, dtype.time_unit
        case pl.Decimal():
            return name, dtype.precision, dtype.scale
        case pl.Enum():
            return name, dtype.categories.to_list()
        case pl.Categorical():
            own = dtype.categories
            return name, own.name(), own.namespace(), _description(own.physical())
        case pl.List():
            return name, _description(dtype.inner)
    return (name,)


def _dtype(description: Description) -> pl.DataType:
    match description:
        case "List", inner:
            return pl.List(_dtype(inner))
        case "Categorical", name, namespace, physical:
            return pl.Categorical(pl.Categories(name, namespace, _dtype(physical)))
    dtype: pl.DataType = getattr(pl, description[0])(*description[1:])
    return dtype
