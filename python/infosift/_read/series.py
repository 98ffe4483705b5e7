"""One column of NumPy, pandas, pyarrow or Python as a Polars Series.

Polars' own converters lose pandas' integer categories, need pyarrow, and use the query engine.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._exceptions import InputError
from infosift._read.engine import POLARS_FAILURES, first_line
from infosift._read.objects import from_objects, from_times

# Polars panics on some of Arrow's other types, so those go through Python's objects.
_ARROW_TYPES = "null bool int uint float double date time duration string large_string decimal128"


class OrderedCategories(pl.Series):
    """An Enum made of pandas' ordered categories, for which Polars has no type of its own."""


def is_instance(value: object, library: str, *classes: str) -> bool:
    """`isinstance` for the classes of an optional library, without importing it."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def converter_for(name: str, values: Any) -> Callable[[str, Any], pl.Series]:
    """Refuses what is no column, without looking at its values."""
    if isinstance(values, np.ndarray):
        if values.ndim != 1:
            raise InputError(f"column {name!r} must be 1-D, but has shape {values.shape}")
        return _from_numpy
    is_array = is_instance(values, "pandas.api.extensions", "ExtensionArray")
    if is_array or is_instance(values, "pandas", "Series", "Index"):
        return _from_pandas
    if is_instance(values, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow
    if isinstance(values, Sequence | pl.Series) and not isinstance(values, str | bytes):
        return from_objects
    raise InputError(f"column {name!r} must be a list or an array, not {type(values).__name__}")


def as_series(name: str, values: Any) -> pl.Series:
    convert = None if isinstance(values, pl.Series) else converter_for(name, values)
    try:
        series: pl.Series = convert(name, values) if convert else values
        dtype = series.dtype
        if not convert and isinstance(dtype, pl.Object):
            series = from_objects(name, series.to_list())
        elif isinstance(dtype, pl.BaseExtension):
            series = series.alias("").ext.storage()
        return series if series.name == name else series.alias(name)
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object!r} is not valid text; decode it again") from None
    except (*POLARS_FAILURES, ArithmeticError, NotImplementedError, TypeError, ValueError) as error:
        what = f"column {name!r} cannot be converted ({first_line(error)})"
        raise InputError(f"{what}; cast it, or leave it out") from error


def _from_numpy(name: str, values: NDArray[Any]) -> pl.Series:
    if isinstance(values, np.ma.MaskedArray):
        rows = np.where(np.ma.getmaskarray(values), -1, np.arange(len(values)))
        return take(_from_numpy(name, values.data), rows)
    if values.dtype.kind not in "biuf":
        is_times = values.dtype.kind in "mM"
        return from_times(values) if is_times else from_objects(name, values.tolist())
    dtype = values.dtype.newbyteorder("=")
    is_odd_float = dtype.kind == "f" and dtype != np.float32
    return pl.Series(name, np.ascontiguousarray(values, np.float64 if is_odd_float else dtype))


def _from_pandas(name: str, values: Any) -> pl.Series:
    pandas = sys.modules["pandas"]
    values, dtype = pandas.Series(values, copy=False), values.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        labels = [str(label) for label in dtype.categories]
        labels = labels if len(set(labels)) == len(labels) else list(map(repr, dtype.categories))
        series = take(pl.Series(labels, dtype=pl.Enum(labels)), values.cat.codes.to_numpy())
        return OrderedCategories(series) if dtype.ordered else series
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return from_times(values.dt.tz_convert(None).to_numpy())
    # Of equal objects of different types, such as 1 and 1.0, pandas would keep the first.
    if isinstance(dtype, np.dtype) and pandas.api.types.infer_dtype(values) != "string":
        return _from_numpy(name, values.to_numpy())
    try:
        codes, distinct = pandas.factorize(values)
    except (TypeError, ValueError, NotImplementedError):  # pandas cannot hash some value.
        return from_objects(name, values.tolist())
    return take(from_objects(name, distinct.tolist()), codes)


def _from_arrow(name: str, values: Any) -> pl.Series:
    arrow, kind = sys.modules["pyarrow"], values.type
    if isinstance(kind, arrow.BaseExtensionType):
        return _from_arrow(name, values.cast(kind.storage_type))
    if arrow.types.is_dictionary(kind):
        try:
            return pl.Series(values.cast(arrow.dictionary(arrow.int32(), arrow.large_string())))
        except NotImplementedError:
            return from_objects(name, [v if v is None else str(v) for v in values.to_pylist()])
    if arrow.types.is_timestamp(kind) and (kind.tz or "").startswith(("+", "-")):
        values = values.cast(arrow.timestamp(kind.unit, "UTC"))
    is_plain = str(kind).startswith(tuple(_ARROW_TYPES.split()))
    return pl.Series(values) if is_plain else from_objects(name, values.to_pylist())


def take(values: pl.Series, rows: NDArray[np.integer]) -> pl.Series:
    """The values at the rows, and null where a row is -1."""
    with_null = values.alias("").append(pl.Series([None], dtype=values.dtype)).rechunk()
    taken = with_null[np.where(rows < 0, len(values), rows.astype(np.int64))]
    return taken.alias(values.name)
