"""Tables held by other libraries, whose columns are fetched only when they are used."""

import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from infosift._base.extras import require
from infosift._errors import InputError, warn
from infosift._read.engine import POLARS_FAILURES, first_line
from infosift._read.series import is_instance, length_of

# From names to those columns, in any form that `as_series` takes.
Fetch: TypeAlias = Callable[[Sequence[str]], Iterable[Any]]


def from_memory(data: Any) -> tuple[tuple[str, ...], Fetch]:
    if is_instance(data, "pyarrow.dataset", "Dataset"):
        return _names(data.schema.names), lambda names: data.to_table(columns=list(names)).columns
    if is_instance(data, "ibis", "Table"):
        return _names(data.columns), lambda names: data.select(*names).to_pyarrow().columns
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(data) and data.ndim == 2:
        matrix, at = data.tocsc(), {f"x{position}": position for position in range(data.shape[1])}
        return tuple(at), lambda names: (matrix[:, [at[n]]].toarray().ravel() for n in names)
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        keys = dict.fromkeys(key for row in data for key in row)
        key_of = dict(zip(_names(keys), keys, strict=True))
        return tuple(key_of), lambda names: ([row.get(key_of[n]) for row in data] for n in names)
    named = _named_columns(data)
    columns = dict(zip(_names(name for name, _ in named), (v for _, v in named), strict=True))
    lengths = {length_of(name, values): name for name, values in reversed(columns.items())}
    if len(lengths) > 1:
        (other_rows, other), (rows, name) = list(lengths.items())[-2:]
        raise InputError(
            f"columns must have the same length, but {name!r} has {rows:,} rows and {other!r} "
            f"has {other_rows:,}"
        )
    return tuple(columns), lambda names: map(columns.get, names)


def warn_of_unaligned_indexes(parts: Collection[Any]) -> None:
    indexes = [part.index for part in parts if is_instance(part, "pandas", "Series", "DataFrame")]
    if not all(index.equals(indexes[0]) for index in indexes):
        warn("the pandas indexes differ; rows are paired by position, not by index")


def _names(keys: Iterable[object]) -> tuple[str, ...]:
    counts = Counter(map(str, keys))
    for name, count in counts.items():
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}; give each its own name")
    return tuple(counts)


def _named_columns(data: Any) -> list[tuple[object, Any]]:
    if isinstance(data, Mapping):
        warn_of_unaligned_indexes(data.values())
        return list(data.items())
    if is_instance(data, "pandas", "DataFrame"):
        return list(data.items())
    if is_instance(data, "pyarrow", "Table", "RecordBatch"):
        return list(zip(data.schema.names, data.columns, strict=True))
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        return _named_columns(_drained(data))
    if not isinstance(data, np.ndarray):
        raise InputError(
            "data must be a Polars or pandas frame, an Arrow table or stream, a dict of columns, a "
            f"list of dicts, a 2-D NumPy array or a file path, not {type(data).__name__}"
        )
    if data.dtype.names and data.ndim == 1:
        return [(name, data[name]) for name in data.dtype.names]
    if data.ndim != 2:
        raise InputError(f"an array must be 2-D, rows by columns; this one has shape {data.shape}")
    rows = np.asarray(data) if isinstance(data, np.matrix) else data
    return [(f"x{position}", column) for position, column in enumerate(rows.T)]


def _drained(stream: Any) -> Any:
    """A stream may be read only once. pyarrow can hold its columns unconverted."""
    try:
        if find_spec("pyarrow") is None:
            return pl.DataFrame(stream).to_dict()
        return require("pyarrow", extra="pandas").RecordBatchReader.from_stream(stream).read_all()
    except (*POLARS_FAILURES, OSError, TypeError, ValueError) as error:
        raise InputError(f"the Arrow stream cannot be read: {first_line(error)}") from error
