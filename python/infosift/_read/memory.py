"""Tables held by other libraries, whose columns are fetched only when they are used."""

import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from infosift._doubts import warn_of
from infosift._exceptions import InputError
from infosift._read.engine import POLARS_FAILURES, first_line
from infosift._read.series import converter_for, is_instance

# From names to those columns, in any form that `as_series` takes.
Fetch: TypeAlias = Callable[[Sequence[str]], Iterable[Any]]


def from_memory(data: Any) -> tuple[Collection[str], Fetch]:
    if is_instance(data, "pyarrow.dataset", "Dataset"):
        return data.schema.names, lambda names: data.to_table(columns=list(names)).columns
    if is_instance(data, "ibis", "Table"):
        return data.columns, lambda names: data.select(*names).to_pyarrow().columns
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(data) and data.ndim == 2:
        matrix, at = data.tocsc(), {f"x{position}": position for position in range(data.shape[1])}
        return at, lambda names: (matrix[:, [at[name]]].toarray().ravel() for name in names)
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        keys = _by_name({key: key for row in data for key in row}.items())
        return keys, lambda names: ([row.get(keys[name]) for row in data] for name in names)
    columns = _by_name(_named_columns(data))
    for name, values in columns.items():
        converter_for(name, values)
        if len(values) != len(columns[first := next(iter(columns))]):
            what = f"{first!r} has {len(columns[first]):,} rows and {name!r} has {len(values):,}"
            raise InputError(f"columns must have the same length, but {what}")
    return columns, lambda names: map(columns.get, names)


def warn_of_unaligned_indexes(parts: Collection[Any]) -> None:
    indexes = [part.index for part in parts if is_instance(part, "pandas", "Series", "DataFrame")]
    if not all(index.equals(indexes[0]) for index in indexes):
        warn_of("unaligned_indexes")


def _by_name(pairs: Collection[tuple[object, Any]]) -> dict[str, Any]:
    for name, count in Counter(str(key) for key, _ in pairs).most_common(1):
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}; give each its own name")
    return {str(key): value for key, value in pairs}


def _named_columns(data: Any) -> list[tuple[object, Any]]:
    if isinstance(data, Mapping) or is_instance(data, "pandas", "DataFrame"):
        warn_of_unaligned_indexes(data.values() if isinstance(data, Mapping) else ())
        return list(data.items())
    if is_instance(data, "pyarrow", "Table", "RecordBatch"):
        return list(zip(data.schema.names, data.columns, strict=True))
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        try:  # A stream may be read only once. pyarrow can hold its columns unconverted.
            if find_spec("pyarrow") is None:
                return list(pl.DataFrame(data).to_dict().items())
            table = import_module("pyarrow").RecordBatchReader.from_stream(data).read_all()
        except (*POLARS_FAILURES, OSError, TypeError, ValueError) as error:
            raise InputError(f"the Arrow stream cannot be read: {first_line(error)}") from error
        return _named_columns(table)
    if not isinstance(data, np.ndarray):
        kinds = "a frame, an Arrow stream, a dict of columns, a list of dicts, an array or a path"
        raise InputError(f"data must be {kinds}, not {type(data).__name__}")
    if data.dtype.names and data.ndim == 1:
        return [(name, data[name]) for name in data.dtype.names]
    if data.ndim != 2:
        raise InputError(f"an array must be 2-D, rows by columns; this one has shape {data.shape}")
    rows = np.asarray(data) if isinstance(data, np.matrix) else data
    return [(f"x{position}", column) for position, column in enumerate(rows.T)]
