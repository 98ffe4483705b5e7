"""Tables held by pandas, pyarrow, NumPy or a dict, converted one column at a time.

Polars' own converters lose pandas' integer categories, need pyarrow, and use the query engine.
"""

import datetime
import decimal
import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from infosift._errors import InputError, warn
from infosift._read import decimals, times

_PLAIN_TYPES = (
    *(str, bytes, bool, int, float, decimal.Decimal),
    *(datetime.datetime, datetime.date, datetime.time, datetime.timedelta),
)
_TYPES_WITH_NAN = (float, np.floating, *times.TYPES)


def from_memory(data: Any) -> pl.DataFrame:
    named = _named_columns(data)
    counts = Counter(str(name) for name, _ in named)
    if len(counts) < len(named):
        name, count = counts.most_common(1)[0]
        raise InputError(f"{count} columns are named {name!r}; give each its own name")
    try:
        columns = [as_series(str(name), values) for name, values in named]
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object!r} is not valid text; decode it again") from None
    for column in columns:
        if len(column) != len(columns[0]):
            raise InputError(
                f"columns must have the same length, but {columns[0].name!r} has "
                f"{len(columns[0]):,} rows and {column.name!r} has {len(column):,}"
            )
    return pl.DataFrame({column.name: column for column in columns})


def warn_of_unaligned_indexes(parts: Collection[Any]) -> None:
    indexes = [part.index for part in parts if is_instance(part, "pandas", "Series", "DataFrame")]
    if not all(index.equals(indexes[0]) for index in indexes):
        warn("the pandas indexes differ; rows are paired by position, not by index")


def is_instance(value: object, library: str, *classes: str) -> bool:
    """`isinstance` for the classes of an optional library, without importing it."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def _named_columns(data: Any) -> list[tuple[object, Any]]:
    if isinstance(data, Mapping):
        warn_of_unaligned_indexes(data.values())
        return list(data.items())
    if is_instance(data, "pandas", "DataFrame"):
        return list(data.items())
    if is_instance(data, "pyarrow", "Table", "RecordBatch"):
        return list(zip(data.schema.names, data.columns, strict=True))
    if not isinstance(data, np.ndarray):
        raise InputError(
            "data must be a Polars or pandas frame, a pyarrow Table, a dict of columns, "
            f"a 2-D NumPy array or a file path, not {type(data).__name__}"
        )
    if data.dtype.names and data.ndim == 1:
        return [(name, data[name]) for name in data.dtype.names]
    if data.ndim != 2:
        raise InputError(f"an array must be 2-D, rows by columns; this one has shape {data.shape}")
    rows = np.asarray(data) if isinstance(data, np.matrix) else data
    return [(f"x{position}", column) for position, column in enumerate(rows.T)]


def as_series(name: str, values: Any) -> pl.Series:
    """One column. Values that cannot be compared arrive as objects, refused only if used."""
    if isinstance(values, pl.Series):
        return values.alias(name)
    if isinstance(values, np.ndarray):
        return _from_numpy(name, values)
    if is_instance(values, "pandas", "Series", "Index", "Categorical") or is_instance(
        values, "pandas.api.extensions", "ExtensionArray"
    ):
        return _from_pandas(name, sys.modules["pandas"].Series(values, copy=False))
    if is_instance(values, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(name, values)
    if isinstance(values, Sequence) and not isinstance(values, str | bytes):
        return _from_objects(name, values)
    raise InputError(
        f"column {name!r} must be a list, an array or a Series, not {type(values).__name__}"
    )


def _from_numpy(name: str, values: NDArray[Any]) -> pl.Series:
    if values.ndim != 1:
        raise InputError(f"column {name!r} must be 1-D, but has shape {values.shape}")
    if isinstance(values, np.ma.MaskedArray):
        rows = np.where(np.ma.getmaskarray(values), -1, np.arange(len(values)))
        return take(_from_numpy(name, values.data), rows)
    if values.dtype.kind in "mM":
        return times.from_array(name, values)
    if values.dtype.kind not in "biuf":
        return _from_objects(name, values.tolist())
    dtype = values.dtype.newbyteorder("=")
    if dtype.kind == "f" and dtype != np.float32:
        dtype = np.dtype(np.float64)
    return pl.Series(name, np.ascontiguousarray(values, dtype))


def _from_pandas(name: str, values: Any) -> pl.Series:
    pandas, dtype = sys.modules["pandas"], values.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        labels = [str(label) for label in dtype.categories]
        if len(set(labels)) < len(labels):
            labels = [repr(label) for label in dtype.categories]
        return take(pl.Series(name, labels, pl.Enum(labels)), values.cat.codes.to_numpy())
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return _from_numpy(name, values.dt.tz_convert(None).to_numpy())
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_numpy(name, values.to_numpy())
    try:
        codes, distinct = pandas.factorize(values)
    except (TypeError, ValueError, NotImplementedError):  # pandas cannot hash some value.
        return _from_objects(name, values.tolist())
    return take(_from_objects(name, distinct.tolist()), codes)


def _from_arrow(name: str, values: Any) -> pl.Series:
    arrow = sys.modules["pyarrow"]
    if arrow.types.is_dictionary(values.type):
        values = values.cast(arrow.dictionary(arrow.int32(), arrow.large_string()))
    return pl.Series(name, values).alias(name)


def _from_objects(name: str, values: Sequence[Any]) -> pl.Series:
    types = set(map(type, values))
    if types - {type(None)} not in ({str}, {int}, {float}, {bool}):
        has_times = any(issubclass(kind, times.TYPES) for kind in types.difference(_PLAIN_TYPES))
        if has_times:
            if (series := times.from_list(name, list(map(_none_if_missing, values)))) is not None:
                return series
            values = list(map(times.as_plain, values))
        values = list(map(_plain, values))
        types = set(map(type, values))
    kinds = {
        next((plain for plain in _PLAIN_TYPES if issubclass(kind, plain)), kind)
        for kind in types - {type(None)}
    }
    if any(issubclass(kind, Collection | complex) for kind in kinds - {str, bytes}):
        return pl.Series(name, values, pl.Object)
    try:
        if kinds == {decimal.Decimal}:
            return decimals.from_list(name, values)
        if float in kinds and kinds <= {int, float, bool}:
            return pl.Series(name, values, pl.Float64)
        if len(kinds) <= 1 and kinds.issubset(_PLAIN_TYPES):
            return pl.Series(name, values)
    except (OverflowError, TypeError, UnicodeError, pl.exceptions.InvalidOperationError):
        pass  # Integers and times that no dtype holds are codes, like values of mixed types.
    return pl.Series(name, [None if v is None else _as_text(v) for v in values], pl.String)


def _plain(value: Any) -> Any:
    is_scalar = isinstance(value, np.generic) and not isinstance(value, times.TYPES)
    return _none_if_missing(value.item() if is_scalar else value)


def _none_if_missing(value: Any) -> Any:
    if isinstance(value, decimal.Decimal):  # Comparing a signalling NaN would raise.
        return None if value.is_nan() else value
    is_nan = isinstance(value, _TYPES_WITH_NAN) and value != value
    return None if is_nan or type(value).__name__ == "NAType" else value


def _as_text(value: object) -> str:
    return str(value).encode(errors="backslashreplace").decode()


def take(values: pl.Series, rows: NDArray[np.integer]) -> pl.Series:
    """The values at the rows, and null where a row is -1."""
    with_null = values.alias("").append(pl.Series([None], dtype=values.dtype)).rechunk()
    taken = with_null.gather(np.where(rows < 0, len(values), rows.astype(np.int64)))
    return taken.alias(values.name)
